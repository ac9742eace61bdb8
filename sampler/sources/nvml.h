/* The part of NVIDIA's management library that we use, loaded at run time so that the build needs
 * no CUDA. The layouts and numbers are its stable ABI. */
#pragma once

#include "common/error.h"

enum {
    NVML_SUCCESS = 0,
    NVML_NOT_SUPPORTED = 3,
    NVML_NO_PERMISSION = 4,
    NVML_NOT_FOUND = 6,
    NVML_DRIVER_NOT_LOADED = 9,
    NVML_FUNCTION_NOT_FOUND = 13,
    NVML_GPU_IS_LOST = 15
};

enum {
    NVML_USE_SAMPLES = 1,
    NVML_VALUE_UNSIGNED = 1,
    NVML_CORE_SENSOR = 0,
    /* The power cap, the hardware's slowdown, heat (twice) and the power brake. */
    NVML_THROTTLING_REASONS = 0x4 | 0x8 | 0x20 | 0x40 | 0x80
};

typedef struct nvml_device *nvml_handle;

struct nvml_pci {
    char legacy_id[16];
    unsigned domain, bus, device, device_id, subsystem_id;
    char id[32];
};

struct nvml_memory {
    unsigned long long total, free, used;
};

/* Here `used` leaves out what the driver reserves, as nvidia-smi does. */
struct nvml_memory_v2 {
    unsigned version;
    unsigned long long total, reserved, free, used;
};
#define NVML_MEMORY_V2 ((unsigned)sizeof(struct nvml_memory_v2) | 2U << 24)

struct nvml_use {
    unsigned percent, memory_percent;
};

struct nvml_sample {
    unsigned long long time_us;
    union {
        unsigned percent;
        double widest;
    };
};

/* NVML_CALL(our name, its name, parameters) */
#define NVML_CALLS                                                                                 \
    NVML_CALL(start, nvmlInit_v2, (void))                                                          \
    NVML_CALL(count, nvmlDeviceGetCount_v2, (unsigned *))                                          \
    NVML_CALL(by_index, nvmlDeviceGetHandleByIndex_v2, (unsigned, nvml_handle *))                  \
    NVML_CALL(by_uuid, nvmlDeviceGetHandleByUUID, (const char *, nvml_handle *))                   \
    NVML_CALL(parent, nvmlDeviceGetDeviceHandleFromMigDeviceHandle, (nvml_handle, nvml_handle *))  \
    NVML_CALL(uuid, nvmlDeviceGetUUID, (nvml_handle, char *, unsigned))                            \
    NVML_CALL(name, nvmlDeviceGetName, (nvml_handle, char *, unsigned))                            \
    NVML_CALL(pci, nvmlDeviceGetPciInfo_v3, (nvml_handle, struct nvml_pci *))                      \
    NVML_CALL(memory, nvmlDeviceGetMemoryInfo, (nvml_handle, struct nvml_memory *))                \
    NVML_CALL(memory_v2, nvmlDeviceGetMemoryInfo_v2, (nvml_handle, struct nvml_memory_v2 *))       \
    NVML_CALL(use, nvmlDeviceGetUtilizationRates, (nvml_handle, struct nvml_use *))                \
    NVML_CALL(samples, nvmlDeviceGetSamples,                                                       \
              (nvml_handle, int, unsigned long long, int *, unsigned *, struct nvml_sample *))     \
    NVML_CALL(power_mw, nvmlDeviceGetPowerUsage, (nvml_handle, unsigned *))                        \
    NVML_CALL(energy_mj, nvmlDeviceGetTotalEnergyConsumption, (nvml_handle, unsigned long long *)) \
    NVML_CALL(temperature_c, nvmlDeviceGetTemperature, (nvml_handle, int, unsigned *))             \
    NVML_CALL(clock_reasons, nvmlDeviceGetCurrentClocksThrottleReasons,                            \
              (nvml_handle, unsigned long long *))

struct nvml {
#define NVML_CALL(ours, theirs, parameters) int(*ours) parameters; /* NOLINT */
    NVML_CALLS
#undef NVML_CALL
    const char *(*explain)(int result);
};

/* An old driver lacks some of the functions. */
#define NVML(nvml, call, ...) ((nvml)->call ? (nvml)->call(__VA_ARGS__) : NVML_FUNCTION_NOT_FOUND)

/* Loads and starts the library, for the life of the process. Returns 1, or 0 where the node has no
 * driver, or -1. */
int nvml_load(struct nvml *nvml, struct error *error);
