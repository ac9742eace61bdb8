/* A stand-in for libnvidia-ml.so.1, declared apart from the product's own view of it.
 *
 * FAKE_GPUS describes the node's GPUs, like "80:2048,0:0:hot": percent of use, MiB in use, and a
 * trait. Each has 16 GiB and draws 100 W plus 2 W for each percent.
 *   hot    is throttled
 *   bursty is idle at every glance, while its samples tell the truth
 *   mig    has one slice of 4 GiB, "MIG-fake-N"
 *   hang, crash   do that from the second reading on
 * FAKE_GPU_START is "hang" or a result for nvmlInit. With FAKE_GPU_DEVICES, GPU N may be
 * used only if the file of that name followed by N may, which a device cgroup decides.
 * The file FAKE_GPU_LOG gets a line "start" for nvmlInit, and "reading N" for each of each GPU. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC visibility push(default)

enum {
    OK = 0,
    INVALID = 2,
    NOT_SUPPORTED = 3,
    NO_PERMISSION = 4,
    NOT_FOUND = 6,
    GPUS_MOST = 8
};

struct gpu {
    unsigned index, percent, used_mib, readings;
    char trait[16];
    struct gpu *parent;
};

static struct gpu gpus[GPUS_MOST], slices[GPUS_MOST];
static unsigned gpu_count;

static bool has(const struct gpu *gpu, const char *trait)
{
    return strcmp(gpu->trait, trait) == 0;
}

static unsigned long long now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (unsigned long long)now.tv_sec * 1000000 + (unsigned long long)now.tv_nsec / 1000;
}

static void log_add(const char *word, unsigned number)
{
    const char *path = getenv("FAKE_GPU_LOG");
    FILE *log = path ? fopen(path, "ae") : NULL;
    if (log) {
        fprintf(log, number ? "%s %u\n" : "%s\n", word, number);
        fclose(log);
    }
}

static _Noreturn void hang(void)
{
    for (;;)
        pause();
}

int nvmlInit_v2(void)
{
    const char *start = getenv("FAKE_GPU_START");
    log_add("start", 0);
    if (start && strcmp(start, "hang") == 0)
        hang();
    if (start)
        return (int)strtol(start, NULL, 10);
    for (char *at = getenv("FAKE_GPUS"); at && *at && gpu_count < GPUS_MOST; at += *at == ',') {
        struct gpu *gpu = &gpus[gpu_count];
        gpu->index = gpu_count;
        gpu->percent = (unsigned)strtoul(at, &at, 10);
        gpu->used_mib = (unsigned)strtoul(at + 1, &at, 10);
        sscanf(at, ":%15[a-z]", gpu->trait);
        at += strcspn(at, ",");
        slices[gpu_count] = *gpu;
        slices[gpu_count++].parent = gpu;
    }
    return OK;
}

const char *nvmlErrorString(int result)
{
    return result == NOT_SUPPORTED ? "Not Supported" : "Driver/library version mismatch";
}

int nvmlDeviceGetCount_v2(unsigned *count)
{
    *count = gpu_count;
    return OK;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, struct gpu **gpu)
{
    char path[4096];
    const char *prefix = getenv("FAKE_GPU_DEVICES");
    snprintf(path, sizeof path, "%s%u", prefix ? prefix : "", index);
    if (index >= gpu_count)
        return INVALID;
    *gpu = &gpus[index];
    return prefix && access(path, R_OK | W_OK) != 0 ? NO_PERMISSION : OK;
}

int nvmlDeviceGetUUID(const struct gpu *gpu, char *uuid, unsigned size)
{
    snprintf(uuid, size, "%s-fake-%u", gpu->parent ? "MIG" : "GPU", gpu->index);
    return OK;
}

int nvmlDeviceGetHandleByUUID(const char *wanted, struct gpu **gpu)
{
    for (unsigned i = 0; i < gpu_count; i++) {
        char uuid[32];
        *gpu = has(&gpus[i], "mig") ? &slices[i] : &gpus[i];
        nvmlDeviceGetUUID(*gpu, uuid, sizeof uuid);
        if (strcmp(uuid, wanted) == 0)
            return OK;
    }
    return NOT_FOUND;
}

int nvmlDeviceGetDeviceHandleFromMigDeviceHandle(const struct gpu *gpu, struct gpu **parent)
{
    *parent = gpu->parent;
    return gpu->parent ? OK : INVALID;
}

int nvmlDeviceGetName(const struct gpu *gpu, char *name, unsigned size)
{
    snprintf(name, size, "Stand-in GPU%s", gpu->parent ? " MIG 1g.4gb" : "");
    return OK;
}

int nvmlDeviceGetPciInfo_v3(const struct gpu *gpu, unsigned words[17])
{
    memset(words, 0, 17 * sizeof *words);
    words[5] = 0x10 + gpu->index;
    return gpu->parent ? INVALID : OK;
}

/* The version, then total, reserved, free and used. */
int nvmlDeviceGetMemoryInfo_v2(struct gpu *gpu, unsigned long long words[5])
{
    unsigned version;
    memcpy(&version, words, sizeof version);
    if (version != 0x02000028)
        return INVALID;
    log_add("reading", ++gpu->readings);
    if (gpu->readings > 1 && has(gpu, "hang"))
        hang();
    if (gpu->readings > 1 && has(gpu, "crash"))
        abort();
    words[1] = (gpu->parent ? 4ULL : 16ULL) << 30;
    words[2] = 300 << 20;
    words[4] = (unsigned long long)gpu->used_mib << 20;
    words[3] = words[1] - words[2] - words[4];
    return OK;
}

int nvmlDeviceGetUtilizationRates(const struct gpu *gpu, unsigned percents[2])
{
    percents[0] = has(gpu, "bursty") ? 0 : gpu->percent;
    percents[1] = gpu->percent / 2;
    return has(gpu, "mig") ? NOT_SUPPORTED : OK;
}

/* Two samples around the true mean, each a time and a value. */
int nvmlDeviceGetSamples(const struct gpu *gpu, int kind, unsigned long long since_us, int *type,
                         unsigned *count, unsigned long long samples[][2])
{
    (void)since_us;
    if (!has(gpu, "bursty") || kind != 1)
        return NOT_SUPPORTED;
    *type = 1;
    *count = 2;
    for (unsigned i = 0; i < 2; i++) {
        unsigned percent = 2 * i * gpu->percent;
        samples[i][0] = now_us();
        memcpy(&samples[i][1], &percent, sizeof percent);
    }
    return OK;
}

int nvmlDeviceGetPowerUsage(const struct gpu *gpu, unsigned *power_mw)
{
    *power_mw = 1000 * (100 + 2 * gpu->percent);
    return OK;
}

int nvmlDeviceGetTotalEnergyConsumption(const struct gpu *gpu, unsigned long long *energy_mj)
{
    *energy_mj = now_us() * (100 + 2 * gpu->percent) / 1000;
    return OK;
}

int nvmlDeviceGetTemperature(const struct gpu *gpu, int sensor, unsigned *temperature_c)
{
    *temperature_c = has(gpu, "hot") ? 90 : 50;
    return sensor == 0 ? OK : INVALID;
}

/* Idleness is a reason for a low clock too, but is not throttling. */
int nvmlDeviceGetCurrentClocksThrottleReasons(const struct gpu *gpu, unsigned long long *reasons)
{
    *reasons = has(gpu, "hot") ? 0x20 : gpu->percent == 0;
    return OK;
}
