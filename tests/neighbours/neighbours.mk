# Other people's code that shares a process or an environment with ours. It lies beside the
# workloads, so that the test cluster's users can read it.
NEIGHBOURS = $(patsubst tests/neighbours/%.c,$(BUILD)/workloads/%.so,$(wildcard tests/neighbours/*.c))

$(NEIGHBOURS): $(BUILD)/workloads/%.so: tests/neighbours/%.c
	@mkdir -p $(@D); echo "  CC $(@F)"
	$(V)$(CC) -std=c11 $(ALL_CPPFLAGS) $(WARNINGS) -shared -fPIC -o $@ $<

testable: $(NEIGHBOURS)
