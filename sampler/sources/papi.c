#include "sampler/sources/counters.h"

#include "common/array.h"
#include "launch/clock.h"
#include "sampler/counters/events.h"
#include "sampler/counters/lineage.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    /* PAPI takes about 120 KiB for each, and may be started with only 64 MiB to spare. */
    ATTACHMENTS_USUAL = 384,
    ROUNDS_MOST = 3
};

struct counters {
    struct events events;
    struct attachment *attachments;
    size_t count, most;
    int failure; /* the last of PAPI's errors on a thread that lives on */
};

/* With `tid` 0, whether any thread of the task is among the first `count` attachments. */
static bool is_attached(const struct counters *counters, size_t count, int task, pid_t tid)
{
    for (size_t i = 0; i < count; i++)
        if (counters->attachments[i].task == task && (!tid || counters->attachments[i].tid == tid))
            return true;
    return false;
}

static void task_detach(struct counters *counters, int task)
{
    size_t kept = 0;
    for (size_t i = 0; i < counters->count; i++) {
        if (counters->attachments[i].task == task)
            attachment_close(&counters->attachments[i]);
        else
            counters->attachments[kept++] = counters->attachments[i];
    }
    counters->count = kept;
}

static void thread_attach(struct counters *counters, struct task_thread thread)
{
    struct attachment attachment;
    int result = counters->count < counters->most
                     ? attachment_open(&attachment, &counters->events, thread.task, thread.tid)
                     : PAPI_ENOMEM;
    if (result != PAPI_OK) {
        if (kill(thread.tid, 0) == 0)
            counters->failure = result;
    } else if (ARRAY_APPEND(counters->attachments, counters->count)) {
        counters->attachments[counters->count - 1] = attachment;
    } else {
        attachment_close(&attachment);
    }
}

static bool is_listed(const struct task_thread *threads, size_t count, pid_t tid)
{
    for (size_t i = 0; i < count; i++)
        if (threads[i].tid == tid)
            return true;
    return false;
}

/* Orphans have lost their task, and may have inherited its counters, unless there were none yet. */
static bool task_is_new(const struct counters *counters, size_t old_count, int task)
{
    return task < 0 ? old_count == 0 : !is_attached(counters, old_count, task, 0);
}

/* Each task is attached to once, in all the threads that it has then, since what starts later
 * inherits. Of a thread that started meanwhile there is no telling whether it did, so its task is
 * begun again; in the end it is rather missed than counted twice. */
static void tasks_attach(struct counters *counters, const struct source_input *input)
{
    size_t old_count = counters->count, count = 0;
    struct task_thread *threads = NULL;
    for (int round = 0; round < ROUNDS_MOST; round++) {
        size_t known = count;
        struct task_thread *before = threads;
        threads = lineage_threads(input->processes, input->process_count, &count);
        bool changed = false;
        for (size_t i = 0; i < count; i++) {
            if (task_is_new(counters, old_count, threads[i].task) &&
                !is_listed(before, known, threads[i].tid)) {
                task_detach(counters, threads[i].task);
                changed = true;
            }
        }
        free(before);
        if (!changed)
            break;
        if (round > 0) {
            free(threads);
            threads = lineage_threads(input->processes, input->process_count, &count);
        }
        size_t settled = counters->count;
        for (size_t i = 0; i < count; i++)
            if (task_is_new(counters, old_count, threads[i].task) &&
                !is_attached(counters, settled, threads[i].task, 0))
                thread_attach(counters, threads[i]);
    }
    free(threads);
}

static bool has_new_task(const struct counters *counters, const struct source_input *input)
{
    for (size_t i = 0; i < input->process_count; i++)
        if (task_is_new(counters, counters->count, input->processes[i].task))
            return counters->count < counters->most;
    return false;
}

static void counts_report(struct counters *counters, struct reading *reading)
{
    const struct events *events = &counters->events;
    double totals[EVENTS_MOST] = {0}, covered_s = 0;
    for (size_t i = 0; i < counters->count; i++)
        covered_s += attachment_read(&counters->attachments[i], events, totals);
    if (!counters->count)
        return;
    if (!reading->probing)
        rows_begin(&reading->rows, "counter", "event,value,multiplexed,covered_cpu_s");
    for (int i = 0; i < events->count; i++) {
        /* An event that PAPI derives by subtraction can come out below 0. */
        double total = totals[i] >= 0 ? totals[i] : NAN;
        if (reading->probing) {
            reading_detail(reading, events->names[i], "count", total);
            continue;
        }
        rows_text(&reading->rows, events->names[i]);
        rows_number(&reading->rows, total);
        rows_number(&reading->rows, events->multiplexed);
        rows_number(&reading->rows, covered_s);
    }
}

/* With no job to count, counts itself for long enough that every event has had a turn. */
static void self_count(struct counters *counters)
{
    thread_attach(counters, (struct task_thread){0, getpid()});
    for (double until_s = clock_steady_s() + 0.03; clock_steady_s() < until_s;)
        continue;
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
    return events_choose(&counters->events, *input->events ? input->events : "default", reading);
}

static bool counters_read(void *state, const struct source_input *input, struct reading *reading)
{
    struct counters *counters = state;
    if (!counters->events.count && !counters_start(counters, input, reading))
        return false;
    if (input->probing)
        self_count(counters);
    else if (!input->last && has_new_task(counters, input))
        tasks_attach(counters, input);
    if (counters->failure && (input->last || input->probing))
        reading_note(reading, counters->count ? "bound" : "failed",
                     "PAPI could not attach to %s of the job's threads: %s",
                     counters->count ? "some" : "any", PAPI_strerror(counters->failure));
    counts_report(counters, reading);
    return true;
}

const struct source papi_source = {.state_size = sizeof(struct counters), .read = counters_read};
