$(BUILD)/bench/simulate: $(call objects,tests/bench/simulate.c tests/bench/machine.c) $(ARCHIVE)
	$(link)
