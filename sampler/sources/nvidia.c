/* NVIDIA GPUs and their MIG slices, through NVML. */
#include "launch/clock.h"
#include "sampler/sources/gpus.h"
#include "sampler/sources/nvml.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SAMPLES_MOST = 512,
    POWER_MOST_W = 10000
};

struct gpu {
    nvml_handle handle;
    nvml_handle board; /* the same, unless it is a MIG slice */
    char uuid[96], model[96], address[32];
    bool has_samples, has_energy;
    unsigned long long seen_us; /* the newest sample of use */
    double energy_j;            /* at the last thorough reading */
};

struct nvidia {
    struct nvml nvml;
    bool present;
    struct gpu gpus[GPUS_MOST];
    size_t count;
    double start_s, thorough_s; /* the first reading, and the last thorough one */
};

/* The driver's samples and its energy counter cost milliseconds, and all else microseconds. So
 * only some readings are thorough: at first all, and later often enough to catch the samples, which
 * an H100 keeps for 14 s. */
static const double thorough_longest_s = 8, thorough_share_of_age = 1.0 / 6;

struct moment {
    bool first, thorough;
    double span_s, thorough_span_s; /* since the last reading, and the last thorough one */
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
static double samples_mean(const struct nvml *nvml, struct gpu *gpu, double *peak)
{
    struct nvml_sample samples[SAMPLES_MOST];
    unsigned count = SAMPLES_MOST;
    int type;
    unsigned long long since_us = gpu->seen_us;
    if (NVML(nvml, samples, gpu->handle, NVML_USE_SAMPLES, since_us, &type, &count, samples) !=
            NVML_SUCCESS ||
        type != NVML_VALUE_UNSIGNED)
        return NAN;
    gpu->has_samples = true;
    double sum = 0, fresh = 0;
    for (unsigned i = 0; i < count && i < SAMPLES_MOST; i++) {
        if (samples[i].time_us <= since_us || samples[i].percent > 100)
            continue;
        if (samples[i].time_us > gpu->seen_us)
            gpu->seen_us = samples[i].time_us;
        /* The first batch reaches back before the job. */
        if (since_us) {
            sum += samples[i].percent / 100.0;
            *peak = fmax(*peak, samples[i].percent / 100.0);
            fresh++;
        }
    }
    return fresh > 0 ? sum / fresh : NAN;
}

static void use_read(const struct nvml *nvml, struct gpu *gpu, const struct moment *moment,
                     struct reading *reading)
{
    struct nvml_use glance;
    int result = NVML(nvml, use, gpu->handle, &glance);
    if (result != NVML_SUCCESS) {
        reading_note(reading, result == NVML_NOT_SUPPORTED ? "absent" : "failed",
                     "the driver does not tell how busy %s is: %s", gpu->uuid,
                     nvml->explain(result));
        return;
    }
    if (glance.percent > 100)
        return;
    reading_value(reading, METRIC_GPU_MEMORY_ACCESS, gpu->uuid, glance.memory_percent / 100.0);
    double peak = NAN, mean = moment->thorough ? samples_mean(nvml, gpu, &peak) : NAN;
    if (!isnan(mean))
        reading_mean(reading, METRIC_GPU_USE, gpu->uuid, mean, peak);
    else if (moment->thorough || !gpu->has_samples)
        reading_value(reading, METRIC_GPU_USE, gpu->uuid, glance.percent / 100.0);
}

/* Mean power comes from the energy counter, since glances miss bursts. The counter moves in steps,
 * which spoils that over a very short span. */
static void power_read(const struct nvml *nvml, struct gpu *gpu, const struct moment *moment,
                       struct reading *reading)
{
    if (gpu->has_energy && !moment->thorough)
        return;
    unsigned power_mw;
    unsigned long long energy_mj;
    double glance_w =
        NVML(nvml, power_mw, gpu->handle, &power_mw) == NVML_SUCCESS ? power_mw / 1e3 : NAN;
    bool counted = (moment->first || gpu->has_energy) &&
                   NVML(nvml, energy_mj, gpu->handle, &energy_mj) == NVML_SUCCESS;
    double energy_j = counted ? (double)energy_mj / 1e3 : NAN;
    double mean_w = (energy_j - gpu->energy_j) / moment->thorough_span_s;
    if (moment->thorough_span_s > 0.5 && mean_w >= 0 && mean_w < POWER_MOST_W)
        reading_mean(reading, METRIC_GPU_POWER, gpu->uuid, mean_w, NAN);
    else
        reading_value(reading, METRIC_GPU_POWER, gpu->uuid, glance_w);
    gpu->has_energy |= counted;
    gpu->energy_j = energy_j;
    if (gpu->has_energy)
        reading_counter(reading, METRIC_GPU_ENERGY, gpu->uuid, energy_j);
    else
        reading_value(reading, METRIC_GPU_ENERGY, gpu->uuid, glance_w * moment->span_s);
}

static void throttling_read(const struct nvml *nvml, const struct gpu *gpu, double span_s,
                            struct reading *reading)
{
    unsigned long long reasons;
    if (NVML(nvml, clock_reasons, gpu->handle, &reasons) == NVML_SUCCESS) {
        bool throttled = reasons & NVML_THROTTLING_REASONS;
        reading_value(reading, METRIC_GPU_THROTTLED, gpu->uuid, throttled * span_s);
        reading_detail(reading, gpu->uuid, "throttled", throttled);
    }
}

static void gpu_read(const struct nvml *nvml, struct gpu *gpu, const struct moment *moment,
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
    use_read(nvml, gpu, moment, reading);
    power_read(nvml, gpu, moment, reading);
    throttling_read(nvml, gpu, moment->span_s, reading);
}

int nvidia_read(struct nvidia **state, const struct source_input *input, double span_s,
                struct reading *reading)
{
    struct nvidia *nvidia = *state;
    struct moment moment = {.first = !nvidia, .span_s = span_s};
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
    /* Not the request's time: the driver may have taken seconds to start. */
    double now_s = clock_steady_s();
    if (moment.first)
        nvidia->start_s = nvidia->thorough_s = now_s;
    moment.thorough_span_s = now_s - nvidia->thorough_s;
    moment.thorough = input->last || moment.thorough_span_s >=
                                         fmin((now_s - nvidia->start_s) * thorough_share_of_age,
                                              thorough_longest_s);
    if (moment.thorough)
        nvidia->thorough_s = now_s;
    for (size_t i = 0; i < nvidia->count; i++)
        gpu_read(&nvidia->nvml, &nvidia->gpus[i], &moment, reading);
    return nvidia->present ? (int)nvidia->count : -1;
}
