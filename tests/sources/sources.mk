# Lies beside the workloads, so that the test cluster's users can read it.
FAKE_NVML = $(BUILD)/workloads/nvml/libnvidia-ml.so.1

$(FAKE_NVML): LIBS = -shared
$(FAKE_NVML): $(BUILD)/obj/tests/sources/nvml.o
	$(link)

testable: $(FAKE_NVML)
