# `make bench` measures what profit costs; `make bench ROWS="day summary"` takes only those rows.
BENCH_SETTINGS = WINDOW_S PAIRS RUN_S STEPS NODES
SIMULATE = $(BUILD)/bench/root$(bindir)/simulate

$(BUILD)/bench/%: $(BUILD)/obj/tests/bench/%.o $(ARCHIVE)
	$(link)

# It finds the rules as profit does, so it lies in a tree like profit's.
$(SIMULATE): $(call objects,tests/bench/simulate.c tests/bench/machine.c) $(ARCHIVE)
	$(link)
$(BUILD)/bench/simulate: $(SIMULATE) $(SETTINGS)
	$(V)mkdir -p $(BUILD)/bench/root$(sysconfdir)
	$(V)ln -sfnr $(ROOT)$(sysconfdir)/profit $(BUILD)/bench/root$(sysconfdir)/profit
	$(V)ln -sfr $(SIMULATE) $@

.PHONY: bench
testable: $(addprefix $(BUILD)/bench/,simulate crowd month)
bench: testable
	$(V)$(SUDO) env PATH="$$PATH" PROFIT_BUILD=$(abspath $(BUILD)) \
		$(foreach name,$(BENCH_SETTINGS),$(name)=$($(name))) tests/bench/bench $(ROWS)
