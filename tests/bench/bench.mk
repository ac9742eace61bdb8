# `make bench` measures what profit costs; `make bench ROWS="day summary"` takes only those rows.
BENCH_SETTINGS = WINDOW_S PAIRS RUN_S STEPS NODES LOADS

$(BUILD)/bench/%: $(BUILD)/obj/tests/bench/%.o $(ARCHIVE)
	$(link)

$(BUILD)/bench/paced: tests/bench/paced.c
	@mkdir -p $(@D); echo "  CC $(@F)"
	$(V)$(MPICH_CC) -std=c11 -D_GNU_SOURCE -O2 $(WARNINGS) -o $@ $<

.PHONY: bench
testable: $(addprefix $(BUILD)/bench/,crowd month $(if $(MPICH_CC),paced))
bench: testable
	$(V)$(SUDO) env PATH="$$PATH" PROFIT_BUILD=$(abspath $(BUILD)) \
		$(foreach name,$(BENCH_SETTINGS),$(name)="$($(name))") tests/bench/bench $(ROWS)
