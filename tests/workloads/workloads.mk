# Each tests/workloads/NAME.c becomes $(BUILD)/workloads/NAME, which test jobs find on their PATH.
WORKLOADS = $(patsubst tests/%.c,$(BUILD)/%,$(wildcard tests/workloads/*.c))

$(BUILD)/workloads/%: LIBS = -lm
$(BUILD)/workloads/%: $(BUILD)/obj/tests/workloads/%.o
	$(link)

$(BUILD)/workloads/appender: $(call objects,launch/append.c launch/nfs.c)

.PHONY: workloads
workloads: $(WORKLOADS)
