# One Check program for each tests/unit/test_*.c. `make check-unit UNIT=merge` runs one of them.
UNIT = *
UNIT_TESTS = $(patsubst tests/unit/%.c,$(BUILD)/tests/%,$(wildcard tests/unit/test_$(UNIT).c))
UNIT_SUPPORT = $(call objects,$(filter-out tests/unit/test_%,$(wildcard tests/unit/*.c)))

$(BUILD)/tests/test_%: LIBS += $(shell pkg-config --libs check)
$(BUILD)/tests/test_%: $(BUILD)/obj/tests/unit/test_%.o $(UNIT_SUPPORT) $(ARCHIVE)
	$(link)

.PHONY: check-unit
check-unit: $(UNIT_TESTS)
	@failed=0; for test in $(UNIT_TESTS); do $$test || failed=1; done; exit $$failed
