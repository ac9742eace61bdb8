# `make bench` measures what profit costs; `make bench ROWS="day summary"` takes only those rows.
BENCH_PROGRAMS = $(addprefix $(BUILD)/bench/,simulate crowd month)

$(BUILD)/bench/simulate: $(call objects,tests/bench/machine.c)
$(BUILD)/bench/%: $(BUILD)/obj/tests/bench/%.o $(ARCHIVE)
	@mkdir -p $(@D); echo "  LD $(@F)"
	$(V)$(CC) $(ALL_LDFLAGS) -o $@ $(filter %.o,$^) $(ARCHIVE) $(LIBS)

.PHONY: bench
testable: $(BENCH_PROGRAMS)
bench: testable
	$(V)$(SUDO) env PATH="$$PATH" PROFIT_BUILD=$(abspath $(BUILD)) $(foreach name,$(BENCH_SETTINGS),\
		$(if $($(name)),$(name)=$($(name)))) tests/bench/bench $(ROWS)
BENCH_SETTINGS = WINDOW_S PAIRS STEPS NODES
