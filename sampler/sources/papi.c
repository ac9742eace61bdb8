#include "sampler/sources/counters.h"

#include "common/array.h"
#include "launch/clock.h"
#include "sampler/counters/attachment.h"
#include "sampler/counters/rivals.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    /* PAPI takes about 120 KiB for each, and may be started with only 64 MiB to spare. */
    ATTACHMENTS_USUAL = 384,
    TURNS_AT_ONCE = 8
};

/* A reading interrupts each thread once for each event. */
static const double READING_GAP_S = 0.25; /* for each thread */

struct counters {
    struct events events;
    struct totals totals;
    struct attachment *attachments;
    size_t count, most; /* the latter is 0 until the first reading */
    size_t next_turn, next_rival;
    int next_group;
    double read_s;
    bool has_failed; /* on a thread that lives on */
};

static void thread_attach(struct counters *counters, pid_t tid, int group)
{
    struct attachment *attachment = counters->count < counters->most
                                        ? ARRAY_APPEND(counters->attachments, counters->count)
                                        : NULL;
    if (attachment && attachment_open(attachment, &counters->events, group, tid))
        return;
    counters->count -= attachment != NULL;
    counters->has_failed |= kill(tid, 0) == 0;
}

/* The last attachment takes its place. */
static void thread_detach(struct counters *counters, size_t index)
{
    attachment_read(&counters->attachments[index], &counters->events, &counters->totals);
    attachment_close(&counters->attachments[index], &counters->events);
    counters->attachments[index] = counters->attachments[--counters->count];
}

static bool is_listed(const struct source_input *input, pid_t tid)
{
    for (size_t i = 0; i < input->process_count; i++)
        if (input->processes[i].counted_tid == tid)
            return true;
    return false;
}

static bool is_attached(const struct counters *counters, pid_t tid)
{
    for (size_t i = 0; i < counters->count; i++)
        if (counters->attachments[i].tid == tid)
            return true;
    return false;
}

/* Gives a few threads their next group. */
static void turns_take(struct counters *counters)
{
    for (size_t i = 0; i < TURNS_AT_ONCE && i < counters->count; i++) {
        struct attachment *attachment =
            &counters->attachments[counters->next_turn++ % counters->count];
        struct attachment old = *attachment;
        attachment_close(&old, &counters->events);
        if (!attachment_open(attachment, &counters->events,
                             (old.group + 1) % counters->events.group_count, old.tid))
            *attachment = counters->attachments[--counters->count];
    }
}

/* Returns false if there turns out to be nothing that it can count. */
static bool threads_follow(struct counters *counters, const struct source_input *input,
                           struct reading *reading)
{
    for (size_t i = counters->count; i-- > 0;)
        if (input->last || !is_listed(input, counters->attachments[i].tid))
            thread_detach(counters, i);
    if (counters->count && input->now_s - counters->read_s > READING_GAP_S * counters->count) {
        for (size_t i = 0; i < counters->count; i++)
            attachment_read(&counters->attachments[i], &counters->events, &counters->totals);
        if (counters->events.group_count > 1)
            turns_take(counters);
        counters->read_s = input->now_s;
    }
    for (size_t i = 0; !input->last && i < input->process_count; i++) {
        pid_t tid = input->processes[i].counted_tid;
        if (!tid || is_attached(counters, tid))
            continue;
        /* Starting PAPI is dear, so it waits for the first thread. */
        if (!counters->events.count && !events_choose(&counters->events, input->events, reading))
            return false;
        if (!counters->count)
            counters->read_s = input->now_s;
        thread_attach(counters, tid, counters->next_group++ % counters->events.group_count);
    }
    return true;
}

static void counts_report(const struct counters *counters, struct reading *reading)
{
    const struct events *events = &counters->events;
    const struct totals *totals = &counters->totals;
    for (int i = 0; i < events->count; i++) {
        if (!(totals->cpu_s[i] > 0))
            continue;
        /* An event that PAPI derives by subtraction can come out below 0. */
        double total = totals->counts[i] >= 0
                           ? round(totals->counts[i] * totals->covered_s / totals->cpu_s[i])
                           : NAN;
        if (reading->probing) {
            reading_detail(reading, events->names[i], "count", total);
            continue;
        }
        rows_begin(&reading->rows, "counter", "event,value,multiplexed,covered_cpu_s");
        rows_text(&reading->rows, events->names[i]);
        rows_number(&reading->rows, total);
        rows_number(&reading->rows, events->group_count > 1);
        rows_number(&reading->rows, totals->covered_s);
    }
}

/* With no job to count, counts itself for a moment with each group. */
static void self_count(struct counters *counters)
{
    for (int group = 0; group < counters->events.group_count; group++) {
        thread_attach(counters, getpid(), group);
        for (double until_s = clock_steady_s() + 0.01; clock_steady_s() < until_s;)
            continue;
        if (counters->count)
            thread_detach(counters, 0);
    }
}

static bool counters_start(struct counters *counters, const struct source_input *input,
                           struct reading *reading)
{
    if (strcmp(input->root_path, "/") != 0) {
        reading_note(reading, "absent", "a captured tree has no hardware counters");
        return false;
    }
    counters->most = (size_t)fmax(ATTACHMENTS_USUAL, 2.0 * input->job_cpus);
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    return events_offered(reading);
}

static bool counters_read(void *state, const struct source_input *input, struct reading *reading)
{
    struct counters *counters = state;
    if (!counters->most && !counters_start(counters, input, reading))
        return false;
    /* The counts since the last reading may be spoilt, so the earlier rows stand. Ending this
     * program frees the counters. */
    if (rivals_found(input, &counters->next_rival)) {
        reading_note(reading, "absent", "the job used perf events or the counters itself");
        return false;
    }
    if (!input->probing && !threads_follow(counters, input, reading))
        return false;
    if (input->probing &&
        events_choose(&counters->events, *input->events ? input->events : "default", reading))
        self_count(counters);
    bool has_counted = counters->totals.covered_s > 0;
    if (counters->has_failed && (input->last || input->probing))
        reading_note(reading, has_counted ? "bound" : "failed",
                     "the counters could not be attached to %s of the job's threads",
                     has_counted ? "some" : "any");
    counts_report(counters, reading);
    return true;
}

const struct source papi_source = {.state_size = sizeof(struct counters), .read = counters_read};
