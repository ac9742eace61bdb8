#include "sampler/counters/backend.h"

#include "common/array.h"
#include "sampler/events/event.h"

#include <stdint.h>
#include <strings.h>
#include <unistd.h>

static const struct {
    const char *name;
    int code;
} names[] = {
    {"PAPI_TOT_CYC", PERF_COUNT_HW_CPU_CYCLES},
    {"perf::CYCLES", PERF_COUNT_HW_CPU_CYCLES},
    {"PAPI_TOT_INS", PERF_COUNT_HW_INSTRUCTIONS},
    {"perf::INSTRUCTIONS", PERF_COUNT_HW_INSTRUCTIONS},
    {"PAPI_BR_INS", PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {"perf::BRANCHES", PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {"PAPI_BR_MSP", PERF_COUNT_HW_BRANCH_MISSES},
    {"perf::BRANCH-MISSES", PERF_COUNT_HW_BRANCH_MISSES},
    {"perf::CACHE-REFERENCES", PERF_COUNT_HW_CACHE_REFERENCES},
    {"perf::CACHE-MISSES", PERF_COUNT_HW_CACHE_MISSES},
};

static bool event_find(const char *name, int *code)
{
    for (size_t i = 0; i < COUNT(names); i++) {
        *code = names[i].code;
        if (strcasecmp(name, names[i].name) == 0)
            return true;
    }
    return false;
}

static void set_close(struct counter_set *set)
{
    while (set->count > 0)
        close(set->handles[--set->count]);
}

/* The kernel refuses a group that the CPU cannot count at once. */
static bool set_create(struct counter_set *set, const int *codes, int count, pid_t tid,
                       bool as_group)
{
    for (set->count = 0; set->count < count; set->count++) {
        const struct perf_event_attr attr = {
            .type = PERF_TYPE_HARDWARE,
            .config = (uint64_t)codes[set->count],
            .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        };
        int group = as_group && set->count ? set->handles[0] : -1;
        if ((set->handles[set->count] = event_open(attr, tid, group)) < 0) {
            set_close(set);
            return false;
        }
    }
    return true;
}

static bool events_fit(const int *codes, int count)
{
    struct counter_set set;
    bool fits = set_create(&set, codes, count, 0, true);
    set_close(&set);
    return fits;
}

static bool set_open(struct counter_set *set, const int *codes, int count, pid_t tid)
{
    return set_create(set, codes, count, tid, false);
}

static bool set_read(const struct counter_set *set, double *counts)
{
    for (int i = 0; i < set->count; i++) {
        struct {
            uint64_t count, enabled_ns, running_ns;
        } value;
        if (read(set->handles[i], &value, sizeof value) != sizeof value || !value.running_ns)
            return false;
        counts[i] = (double)value.count * (double)value.enabled_ns / (double)value.running_ns;
    }
    return true;
}

const struct backend kernel_backend = {
    event_find, events_fit, set_open,
    set_read,   set_close,  ", as far as this PAPI knows; a newer one may know the CPU"};
