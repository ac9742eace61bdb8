# `make fuzz` runs each tests/fuzz/fuzz_NAME.c under libFuzzer for FUZZ_S seconds. What it learns
# stays in build/fuzz/NAME.corpus, and an input that fails is saved beside that.
FUZZ_S = 5
FUZZERS = $(patsubst tests/fuzz/%.c,$(BUILD)/%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZED = $(filter-out %/papi.c,$(wildcard sampler/sources/*.c sampler/cgroup*.c)) \
	sampler/file.c sampler/proc.c \
	sampler/readers/reading.c sampler/readers/counter.c store/rows.c store/metrics.c \
	common/array.c common/error.c

.PHONY: fuzz fuzzers
fuzz:
	$(V)$(MAKE) -f build.mk fuzzers BUILD=$(BUILD)/fuzz CC=clang CFLAGS='-O1 -g' WARNINGS= \
		SANITIZE=fuzzer-no-link,address,undefined,float-cast-overflow
	$(V)tests/fuzz/run.sh $(BUILD)/fuzz $(FUZZ_S)

fuzzers: $(FUZZERS)
$(BUILD)/fuzz_%: LIBS += -fsanitize=fuzzer
$(BUILD)/fuzz_%: $(BUILD)/obj/tests/fuzz/fuzz_%.o $(call objects,$(FUZZED))
	$(link)
