#include "sampler/counters/events.h"

#include "common/array.h"
#include "sampler/events/event.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The first of each row that the CPU offers. The kernel's own events serve CPUs for which PAPI has
 * no presets, and are reported under the name of the row's first. */
static const char *const defaults[][3] = {
    {"PAPI_TOT_CYC", "perf::CYCLES"},
    {"PAPI_TOT_INS", "perf::INSTRUCTIONS"},
    {"PAPI_DP_OPS", "PAPI_FP_OPS", "PAPI_FP_INS"},
    {"PAPI_SP_OPS"},
    {"PAPI_BR_INS", "PAPI_BR_CN", "perf::BRANCHES"},
    {"PAPI_BR_MSP", "perf::BRANCH-MISSES"},
    {"PAPI_L1_DCA", "PAPI_LST_INS"},
    {"PAPI_L1_DCM"},
    {"PAPI_L2_DCM", "PAPI_L2_TCM"},
    {"PAPI_L3_TCM", "PAPI_L3_DCM"},
    {"PAPI_TLB_DM"},
    {"PAPI_RES_STL", "PAPI_STL_ICY"},
};

bool events_offered(struct reading *reading)
{
    const struct perf_event_attr attr = {.type = PERF_TYPE_HARDWARE,
                                         .config = PERF_COUNT_HW_INSTRUCTIONS};
    int fd = event_open(attr, 0, -1);
    if (fd >= 0)
        close(fd);
    else if (errno == EACCES || errno == EPERM)
        reading_note(reading, "forbidden",
                     "perf events are forbidden here; they need kernel.perf_event_paranoid at 2 or "
                     "less");
    else
        reading_note(reading, "absent",
                     "this node offers no hardware counters, as is usual in a virtual machine");
    return fd >= 0;
}

/* Adds the event to the last group or a new one, if the CPU can count it. */
static bool event_try(struct events *events, const char *name, const char *reported_name)
{
    int *code = &events->codes[events->count];
    if (!events->backend->find(name, code))
        return false;
    for (int i = 0; i < events->count; i++)
        if (events->codes[i] == *code)
            return true;
    int start = events->group_count ? events->group_starts[events->group_count - 1] : 0;
    if (!events->group_count ||
        !events->backend->fits(&events->codes[start], events->count + 1 - start)) {
        if (!events->backend->fits(code, 1))
            return false;
        events->group_count++;
    }
    snprintf(events->names[events->count++], sizeof *events->names, "%s", reported_name);
    events->group_starts[events->group_count] = events->count;
    return true;
}

static void defaults_choose(struct events *events, struct reading *reading)
{
    for (size_t row = 0; row < COUNT(defaults); row++) {
        for (size_t i = 0; i < COUNT(defaults[row]) && defaults[row][i]; i++) {
            const char *name = defaults[row][i];
            if (event_try(events, name, defaults[row][strchr(name, ':') ? 0 : i]))
                break;
        }
    }
    if (!events->count)
        reading_note(reading, "absent", "neither PAPI nor the kernel knows this CPU's events");
    else if (events->backend == &kernel_backend)
        reading_note(reading, "absent",
                     "PAPI does not know this CPU, so only cycles, instructions and branches are "
                     "counted");
}

static void named_choose(struct events *events, const char *list, struct reading *reading)
{
    while (*(list += strspn(list, ", "))) {
        char name[sizeof *events->names];
        size_t length = strcspn(list, ", ");
        snprintf(name, sizeof name, "%.*s", (int)length, list);
        list += length;
        if (events->count == EVENTS_MOST)
            reading_note(reading, "bound", "only the first %d events are counted", EVENTS_MOST);
        else if (!event_try(events, name, name))
            reading_note(reading, "absent", "this CPU has no event %s%s", name,
                         events->backend->lacks);
    }
}

bool events_choose(struct events *events, const char *wanted, struct reading *reading)
{
    const struct backend *papi = papi_backend();
    events->backend = papi ? papi : &kernel_backend;
    if (strcmp(wanted, "default") == 0)
        defaults_choose(events, reading);
    else
        named_choose(events, wanted, reading);
    return events->count > 0;
}
