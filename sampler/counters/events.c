#include "sampler/counters/events.h"

#include "common/array.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* To scale a multiplexed count, PAPI multiplies it by some hundreds in 64 bits, which a day on 128
 * cores would overflow. */
#define COUNT_SAFE 1000000000000000LL
/* It multiplies the nanoseconds counted by 100 too, which 8 days on 128 cores would overflow, and
 * no reset clears those. */
#define CLOCK_SAFE_NS (INT64_MAX / 101)

/* The first of each row that the CPU offers. The kernel's own events serve CPUs that are newer than
 * PAPI, and are reported under the name of the row's first. */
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

static int perf_open(uint32_t type, uint64_t config, pid_t tid)
{
    struct perf_event_attr attr = {.size = sizeof attr,
                                   .type = type,
                                   .config = config,
                                   .inherit = 1,
                                   .exclude_kernel = 1,
                                   .exclude_hv = 1};
    return (int)syscall(SYS_perf_event_open, &attr, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

/* Without a hardware counter PAPI attaches nothing, software events included, and starting it costs
 * far more than asking the kernel. */
static bool hardware_offered(struct reading *reading)
{
    int fd = perf_open(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, 0);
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

static int library_start(void)
{
    /* Other components would start GPU drivers, and none of them can follow a thread. */
    for (int i = 0; i < PAPI_num_components(); i++) {
        const PAPI_component_info_t *component = PAPI_get_component_info(i);
        if (component && strcmp(component->name, "perf_event") != 0)
            PAPI_disable_component(i);
    }
    int version = PAPI_library_init(PAPI_VER_CURRENT);
    if (version != PAPI_VER_CURRENT)
        return version < 0 ? version : PAPI_EINVAL;
    return PAPI_multiplex_init();
}

static void set_destroy(int *set)
{
    if (*set == PAPI_NULL)
        return;
    PAPI_stop(*set, NULL);
    PAPI_cleanup_eventset(*set);
    PAPI_destroy_eventset(set);
}

/* A set that is not multiplexed takes its counters from the job's own events, or silently stops. */
static int set_create(int *set, const struct events *events, bool multiplexed)
{
    *set = PAPI_NULL;
    int result = PAPI_create_eventset(set);
    if (result == PAPI_OK)
        result = PAPI_assign_eventset_component(*set, PAPI_get_component_index("perf_event"));
    if (result == PAPI_OK && multiplexed)
        result = PAPI_set_multiplex(*set);
    PAPI_option_t option = {.inherit = {*set, PAPI_INHERIT_ALL}};
    if (result == PAPI_OK)
        result = PAPI_set_opt(PAPI_INHERIT, &option);
    for (int i = 0; result == PAPI_OK && i < events->count; i++)
        result = PAPI_add_event(*set, events->codes[i]);
    return result;
}

/* Adds the event if the CPU can count it. */
static int event_try(struct events *events, const char *name, const char *reported_name)
{
    struct events one = {.count = 1};
    int set = PAPI_NULL;
    int result = PAPI_event_name_to_code(name, &one.codes[0]);
    for (int i = 0; result == PAPI_OK && i < events->count; i++)
        if (events->codes[i] == one.codes[0])
            return PAPI_OK;
    if (result == PAPI_OK)
        result = events->count < EVENTS_MOST ? set_create(&set, &one, true) : PAPI_ECOUNT;
    set_destroy(&set);
    if (result == PAPI_OK) {
        events->codes[events->count] = one.codes[0];
        snprintf(events->names[events->count++], PAPI_MAX_STR_LEN, "%s", reported_name);
    }
    return result;
}

static void defaults_choose(struct events *events, struct reading *reading)
{
    for (size_t row = 0; row < COUNT(defaults); row++) {
        for (size_t i = 0; i < COUNT(defaults[row]) && defaults[row][i]; i++) {
            const char *name = defaults[row][i];
            if (event_try(events, name, defaults[row][strchr(name, ':') ? 0 : i]) == PAPI_OK)
                break;
        }
    }
    if (!events->count)
        reading_note(reading, "absent", "PAPI knows no events of this CPU");
}

static void named_choose(struct events *events, const char *list, struct reading *reading)
{
    while (*(list += strspn(list, ", "))) {
        char name[PAPI_MAX_STR_LEN];
        size_t length = strcspn(list, ", ");
        snprintf(name, sizeof name, "%.*s", (int)length, list);
        list += length;
        int result = event_try(events, name, name);
        if (result == PAPI_ECOUNT)
            reading_note(reading, "bound", "only the first %d events are counted", EVENTS_MOST);
        else if (result != PAPI_OK)
            reading_note(reading, "absent",
                         "this CPU has no event %s; papi_avail lists those that it has", name);
    }
}

bool events_choose(struct events *events, const char *wanted, struct reading *reading)
{
    if (!hardware_offered(reading))
        return false;
    int result = library_start();
    if (result != PAPI_OK) {
        reading_note(reading, "failed", "PAPI could not start: %s", PAPI_strerror(result));
        return false;
    }
    if (strcmp(wanted, "default") == 0)
        defaults_choose(events, reading);
    else
        named_choose(events, wanted, reading);
    int set;
    events->multiplexed = set_create(&set, events, false) != PAPI_OK;
    set_destroy(&set);
    return events->count > 0;
}

int attachment_open(struct attachment *attachment, const struct events *events, int task, pid_t tid)
{
    *attachment = (struct attachment){.task = task, .tid = tid, .clock = -1};
    /* Each added event reopens all before it, so that is done before the job's thread is touched.
     */
    int result = set_create(&attachment->set, events, true);
    if (result == PAPI_OK)
        result = PAPI_attach(attachment->set, (unsigned long)tid);
    if (result == PAPI_OK)
        result = PAPI_start(attachment->set);
    if (result == PAPI_OK &&
        (attachment->clock = perf_open(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, tid)) < 0)
        result = PAPI_ESYS;
    if (result != PAPI_OK)
        attachment_close(attachment);
    return result;
}

/* What ended children counted survives a reset, so the values need not start again from 0. */
static void counts_bank(struct attachment *attachment, int count)
{
    long long values[EVENTS_MOST];
    if (PAPI_reset(attachment->set) != PAPI_OK || PAPI_read(attachment->set, values) != PAPI_OK)
        return;
    for (int i = 0; i < count; i++) {
        attachment->banked[i] += (double)(attachment->last[i] - values[i]);
        attachment->last[i] = values[i];
    }
}

static void counts_update(struct attachment *attachment, int count)
{
    long long values[EVENTS_MOST];
    uint64_t clock_ns;
    if (read(attachment->clock, &clock_ns, sizeof clock_ns) != sizeof clock_ns ||
        clock_ns > CLOCK_SAFE_NS || PAPI_read(attachment->set, values) != PAPI_OK)
        return;
    attachment->covered_s = (double)clock_ns * 1e-9;
    bool large = false;
    for (int i = 0; i < count; i++) {
        if (attachment->last[i] > COUNT_SAFE && values[i] < attachment->last[i] / 2)
            attachment->banked[i] = NAN;
        attachment->last[i] = values[i];
        large = large || values[i] > COUNT_SAFE;
    }
    if (large)
        counts_bank(attachment, count);
}

double attachment_read(struct attachment *attachment, const struct events *events, double *totals)
{
    counts_update(attachment, events->count);
    for (int i = 0; i < events->count; i++)
        totals[i] += attachment->banked[i] + (double)attachment->last[i];
    return attachment->covered_s;
}

void attachment_close(struct attachment *attachment)
{
    set_destroy(&attachment->set);
    if (attachment->clock >= 0)
        close(attachment->clock);
    attachment->clock = -1;
}
