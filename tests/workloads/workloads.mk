# Each tests/workloads/NAME.c becomes $(BUILD)/workloads/NAME, which test jobs find on their PATH.
WORKLOADS = $(patsubst tests/%.c,$(BUILD)/%,$(wildcard tests/workloads/*.c))

$(BUILD)/workloads/%: LIBS = -lm
$(BUILD)/workloads/%: $(BUILD)/obj/tests/workloads/%.o
	$(link)

.PHONY: workloads
workloads: $(WORKLOADS)
