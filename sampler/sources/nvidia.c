/* NVIDIA GPUs and their MIG slices, through NVML. */
#include "sampler/sources/gpus.h"
#include "sampler/sources/nvml.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SAMPLES_MOST = 512
};

struct gpu {
    nvml_handle handle;
    nvml_handle board; /* the same, unless it is a MIG slice */
    char uuid[96], model[96], address[32];
    unsigned long long seen_us[NVML_MEMORY_ACCESS_SAMPLES + 1]; /* the newest of each kind */
};

struct nvidia {
    struct nvml nvml;
    bool present;
    struct gpu gpus[GPUS_MOST];
    size_t count;
};

static void gpu_add(struct nvidia *nvidia, nvml_handle handle)
{
    const struct nvml *nvml = &nvidia->nvml;
    struct gpu gpu = {.handle = handle};
    struct nvml_pci pci;
    if (NVML(nvml, uuid, handle, gpu.uuid, sizeof gpu.uuid) != NVML_SUCCESS)
        return;
    for (size_t i = 0; i < nvidia->count; i++)
        if (strcmp(nvidia->gpus[i].uuid, gpu.uuid) == 0)
            return;
    if (NVML(nvml, parent, handle, &gpu.board) != NVML_SUCCESS)
        gpu.board = handle;
    NVML(nvml, name, handle, gpu.model, sizeof gpu.model);
    if (NVML(nvml, pci, gpu.board, &pci) == NVML_SUCCESS)
        snprintf(gpu.address, sizeof gpu.address, "%04x:%02x:%02x.0", pci.domain, pci.bus,
                 pci.device);
    nvidia->gpus[nvidia->count++] = gpu;
}

/* CUDA also accepts the start of a UUID. */
static nvml_handle handle_by_uuid(const struct nvml *nvml, const char *wanted,
                                  const nvml_handle *usable, size_t count)
{
    char uuid[96];
    nvml_handle handle;
    for (size_t i = 0; i < count; i++)
        if (NVML(nvml, uuid, usable[i], uuid, sizeof uuid) == NVML_SUCCESS &&
            strncmp(uuid, wanted, strlen(wanted)) == 0)
            return usable[i];
    return NVML(nvml, by_uuid, wanted, &handle) == NVML_SUCCESS ? handle : NULL;
}

static void gpus_find(struct nvidia *nvidia, const struct source_input *input,
                      struct reading *reading)
{
    const struct nvml *nvml = &nvidia->nvml;
    nvml_handle usable[GPUS_MOST];
    size_t count = 0;
    unsigned total = 0;
    NVML(nvml, count, &total);
    for (unsigned i = 0; i < total && count < GPUS_MOST; i++) {
        int result = NVML(nvml, by_index, i, &usable[count]);
        /* A broken GPU keeps its number. One that a cgroup hides has none. */
        if (result != NVML_SUCCESS)
            usable[count] = NULL;
        count += result != NVML_NO_PERMISSION;
    }
    struct gpu_choice choice;
    gpus_choose(&choice, "CUDA_VISIBLE_DEVICES", count, input);
    for (size_t i = 0; i < choice.count; i++) {
        int index = choice.gpus[i].index;
        nvml_handle handle = NULL;
        if (index < 0)
            handle = handle_by_uuid(nvml, choice.gpus[i].uuid, usable, count);
        else if ((size_t)index < count)
            handle = usable[index];
        if (handle)
            gpu_add(nvidia, handle);
        else
            reading_note(reading, "missing", "the driver does not show one of the job's GPUs");
    }
}

/* The driver keeps several samples a second. Their mean is right for work that comes in bursts,
 * where one glance at each reading is not. NAN if there is no new one. */
static double samples_mean(const struct nvml *nvml, struct gpu *gpu, int kind)
{
    struct nvml_sample samples[SAMPLES_MOST];
    unsigned count = SAMPLES_MOST;
    int type;
    unsigned long long since_us = gpu->seen_us[kind];
    if (NVML(nvml, samples, gpu->handle, kind, since_us, &type, &count, samples) != NVML_SUCCESS ||
        type != NVML_VALUE_UNSIGNED)
        return NAN;
    double sum = 0, fresh = 0;
    for (unsigned i = 0; i < count && i < SAMPLES_MOST; i++) {
        if (samples[i].time_us <= since_us || samples[i].percent > 100)
            continue;
        sum += samples[i].percent;
        fresh++;
        if (samples[i].time_us > gpu->seen_us[kind])
            gpu->seen_us[kind] = samples[i].time_us;
    }
    /* The first batch reaches back before the job. */
    return since_us && fresh > 0 ? sum / fresh / 100 : NAN;
}

static void use_read(const struct nvml *nvml, struct gpu *gpu, struct reading *reading)
{
    double use = samples_mean(nvml, gpu, NVML_USE_SAMPLES);
    double access = samples_mean(nvml, gpu, NVML_MEMORY_ACCESS_SAMPLES);
    if (isnan(use) || isnan(access)) {
        struct nvml_use glance;
        int result = NVML(nvml, use, gpu->handle, &glance);
        if (result == NVML_SUCCESS && glance.percent <= 100) {
            use = isnan(use) ? glance.percent / 100.0 : use;
            access = isnan(access) ? glance.memory_percent / 100.0 : access;
        } else if (result != NVML_SUCCESS && isnan(use)) {
            reading_note(reading, result == NVML_NOT_SUPPORTED ? "absent" : "failed",
                         "the driver does not tell how busy %s is: %s", gpu->uuid,
                         nvml->explain(result));
        }
    }
    reading_value(reading, METRIC_GPU_USE, gpu->uuid, use);
    reading_value(reading, METRIC_GPU_MEMORY_ACCESS, gpu->uuid, access);
}

static void power_read(const struct nvml *nvml, const struct gpu *gpu, double span_s,
                       struct reading *reading)
{
    unsigned power_mw;
    unsigned long long energy_mj, reasons;
    double power_w =
        NVML(nvml, power_mw, gpu->handle, &power_mw) == NVML_SUCCESS ? power_mw / 1e3 : NAN;
    reading_value(reading, METRIC_GPU_POWER, gpu->uuid, power_w);
    int result = NVML(nvml, energy_mj, gpu->handle, &energy_mj);
    if (result == NVML_SUCCESS)
        reading_counter(reading, METRIC_GPU_ENERGY, gpu->uuid, (double)energy_mj / 1e3);
    else if (result == NVML_NOT_SUPPORTED || result == NVML_FUNCTION_NOT_FOUND)
        reading_value(reading, METRIC_GPU_ENERGY, gpu->uuid, power_w * span_s);
    if (NVML(nvml, clock_reasons, gpu->handle, &reasons) == NVML_SUCCESS) {
        bool throttled = reasons & NVML_THROTTLING_REASONS;
        reading_value(reading, METRIC_GPU_THROTTLED, gpu->uuid, throttled * span_s);
        reading_detail(reading, gpu->uuid, "throttled", throttled);
    }
}

static void gpu_read(const struct nvml *nvml, struct gpu *gpu, double span_s,
                     struct reading *reading)
{
    struct nvml_memory_v2 newer = {.version = NVML_MEMORY_V2};
    struct nvml_memory memory = {0};
    int result = NVML(nvml, memory_v2, gpu->handle, &newer);
    if (result == NVML_SUCCESS)
        memory = (struct nvml_memory){newer.total, newer.free, newer.used};
    else
        result = NVML(nvml, memory, gpu->handle, &memory);

    bool is_slice = gpu->board != gpu->handle;
    reading_device(reading,
                   &(struct device){SERIES_GPU, gpu->uuid, is_slice ? "mig" : "nvidia",
                                    gpu->model[0] ? gpu->model : NULL,
                                    gpu->address[0] ? gpu->address : NULL, (double)memory.total});
    if (result == NVML_SUCCESS)
        reading_value(reading, METRIC_GPU_MEMORY, gpu->uuid, (double)memory.used);
    unsigned temperature_c;
    if (NVML(nvml, temperature_c, gpu->board, NVML_CORE_SENSOR, &temperature_c) == NVML_SUCCESS)
        reading_value(reading, METRIC_GPU_TEMPERATURE, gpu->uuid, temperature_c);
    if (is_slice) {
        reading_note(reading, "absent", "a MIG slice tells neither its use nor its power");
        return;
    }
    use_read(nvml, gpu, reading);
    power_read(nvml, gpu, span_s, reading);
}

int nvidia_read(struct nvidia **state, const struct source_input *input, double span_s,
                struct reading *reading)
{
    struct nvidia *nvidia = *state;
    if (!nvidia) {
        struct error error;
        if (!(*state = nvidia = calloc(1, sizeof *nvidia)))
            return -1;
        int loaded = nvml_load(&nvidia->nvml, &error);
        nvidia->present = loaded != 0;
        if (loaded < 0)
            reading_note(reading, "failed", "%s", error.text);
        else if (loaded)
            gpus_find(nvidia, input, reading);
    }
    for (size_t i = 0; i < nvidia->count; i++)
        gpu_read(&nvidia->nvml, &nvidia->gpus[i], span_s, reading);
    return nvidia->present ? (int)nvidia->count : -1;
}
