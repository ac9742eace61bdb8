#include "sampler/profile/profile.h"

#include "common/plain.h"
#include "launch/clock.h"
#include "sampler/file.h"
#include "sampler/profile/collect.h"
#include "sampler/profile/duty.h"
#include "sampler/profile/naming.h"
#include "sampler/profile/tally.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SHORTEST_STEP_S 0.02
#define SHORTEST_WAIT_S 0.05
#define NAMING_MOST_S 20.0
#define SETTLE_PATIENCE_S 10.0
#define TICK_S 0.01
#define COVERAGE_LEAST 0.8
#define WAKING_COST_S 40e-6
#define PAUSED_CORES_LEAST 0.1
/* What each inherited event adds to a fork and the exit that follows, and what we may add in all.
 */
#define FORK_EVENT_COST_S 5e-6
#define FORKS_COST_FREE_S 2.0
#define FORKS_COST_SHARE 0.005

struct profile {
    const struct step_context *context;
    struct recorder *recorder;
    struct collector collector;
    struct duty duty;
    struct tally tally;
    struct tally_spans spans;
    struct sites sites;
    struct naming naming;
    bool off;
    int last_task, task_events, task_events_most, tasks_left_out;
    double user_s, system_s; /* the step's */
    double settled_system_s;
    double drained_s, drain_due_s;
    double switch_cost_s[2]; /* to resume, and to pause */
};

__attribute__((format(printf, 3, 4))) static void note(struct profile *profile, const char *kind,
                                                       const char *format, ...)
{
    char text[600];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    recorder_note(profile->recorder, "hotspots", kind, text);
}

static void note_refusal(struct profile *profile, int cause)
{
    double paranoid = file_number(AT_FDCWD, "/proc/sys/kernel/perf_event_paranoid");
    if (cause == ENOSYS || cause == ENOENT || cause == ENODEV)
        note(profile, "absent", "this kernel offers no perf events");
    else if (cause != EACCES && cause != EPERM)
        note(profile, "failed", "perf events could not be opened: %s", strerror(cause));
    else if (paranoid > 2)
        note(profile, "forbidden",
             "kernel.perf_event_paranoid is %.0f; an admin can allow sampling by setting it to 2",
             paranoid);
    else
        note(profile, "forbidden",
             "perf events need kernel.perf_event_paranoid at 2 or less, as it is here, but a "
             "seccomp filter or security module forbids them");
}

struct profile *profile_open(const struct step_context *context, struct recorder *recorder)
{
    struct profile *profile = calloc(1, sizeof *profile);
    if (!profile)
        return NULL;
    profile->context = context;
    profile->recorder = recorder;
    profile->drained_s = context->start_s;
    profile->drain_due_s = context->start_s + 2 * SHORTEST_WAIT_S;
    profile->off = !config_flag(context->config, "sampler", "hotspots");
    if (profile->off)
        note(profile, "absent", "the site's configuration says hotspots = no");
    return profile;
}

void profile_add_task(struct profile *profile, int task, pid_t pid, const int *fds, int count,
                      int open_errno)
{
    (void)pid; /* its children count too, so samples are told apart by their event */
    if (!profile || profile->off) {
        for (int i = 0; i < count; i++)
            close(fds[i]);
        return;
    }
    if (count <= 0 && open_errno)
        note_refusal(profile, open_errno);
    else if (count <= 0)
        profile->tasks_left_out++;

    profile->task_events = count + (task == profile->last_task ? profile->task_events : 0);
    profile->last_task = task;
    if (profile->task_events > profile->task_events_most)
        profile->task_events_most = profile->task_events;
    int cpus = profile->context->job_cpus > count ? profile->context->job_cpus : count;
    for (int i = 0; i < count; i++)
        if (rings_add(&profile->collector.rings, fds[i], task, cpus) != 0)
            note(profile, "failed", "no buffer for samples (see kernel.perf_event_mlock_kb): %s",
                 strerror(errno));
}

/* Other nodes' marks are looked for as rarely as parts are written. */
static double settle_interval_s(const struct profile *profile, double now_s)
{
    return fmin(fmax((now_s - profile->context->start_s) / 10, 1.9), 60);
}

static void sampling_stop(struct profile *profile)
{
    rings_free(&profile->collector.rings);
    profile->off = true;
}

/* Put off until there is something to collect. */
static bool collector_ready(struct profile *profile)
{
    struct collector *collector = &profile->collector;
    if (!collector->rings.count)
        return false;
    if (collector->recent.items)
        return true;
    struct error error = {"out of memory"};
    struct classes *classes = classes_open(NULL, &error);
    double expected = 200.0 * (double)collector->rings.count;
    if (classes && code_init(&collector->code, classes) == 0 &&
        recent_restart(&collector->recent, profile->context->start_s, expected) == 0)
        return true;
    note(profile, "failed", "%s", error.text);
    sampling_stop(profile);
    return false;
}

/* A span of the series ends only where a drain did, since samples stand for the pause before. */
static void span_end(struct profile *profile, double now_s, bool forced)
{
    struct tally_spans *spans = &profile->spans;
    double from_s =
        spans->count ? spans->end_s[spans->count - 1] : profile->collector.recent.from_s;
    double width_s = fmax(0.9 * recorder_row_s(profile->recorder, now_s),
                          settle_interval_s(profile, now_s) / (TALLY_SPANS_MOST - 4));
    if (now_s - from_s >= width_s || (forced && !spans->count))
        spans->count += spans->count < TALLY_SPANS_MOST;
    else if (!forced)
        return;
    spans->end_s[spans->count - 1] = now_s;
}

static void samples_drain(struct profile *profile, double now_s)
{
    struct collector *collector = &profile->collector;
    double start_s = profile->context->start_s;
    struct batch batch = {duty_weight(&profile->duty, now_s - start_s),
                          (uint64_t)((start_s + profile->duty.resumed_s) * 1e9)};
    double fill = collector_drain(collector, now_s, batch);
    span_end(profile, now_s, false);

    /* Come back before a busy CPU could fill its ring, and sooner while programs are starting. */
    double period_s =
        collector->recent.period_ns ? (double)collector->recent.period_ns * 1e-9 : 0.01;
    double samples = (double)collector->rings.smallest_bytes /
                     (sizeof(struct perf_event_header) + sizeof(struct task_sample));
    double wait_s = 0.7 * fmin(samples * period_s, (now_s - profile->drained_s) / fmax(fill, 0.01));
    profile->drain_due_s = now_s + fmax(wait_s, SHORTEST_WAIT_S);
    profile->drained_s = now_s;
}

static double coverage_of(const struct profile *profile)
{
    /* The kernel's own split of user and system time is good only to a few ticks. */
    const double slack_s = 0.3;
    return (profile->tally.user_s + slack_s) / (profile->user_s + slack_s);
}

/* The system time that the threads have yet to be given. The kernel knows the step's CPU time
 * exactly, but splits it by looking once a tick, so within the error of that split, what our
 * samples leave over is the better figure. */
static double system_due_s(const struct profile *profile)
{
    double total_s = profile->user_s + profile->system_s;
    double left_s = total_s - profile->tally.user_s;
    double error_s = 4 * sqrt(TICK_S * fmin(fmax(profile->system_s, left_s), total_s / 4));
    double system_s = fmin(fmax(left_s, profile->system_s - error_s), profile->system_s + error_s);
    /* Tasks that were not sampled take their share of it with them. */
    if (coverage_of(profile) < COVERAGE_LEAST)
        system_s = profile->system_s * coverage_of(profile);
    return fmax(system_s - profile->settled_system_s, 0);
}

/* Adds up the recent samples. */
static void samples_settle(struct profile *profile, double now_s)
{
    struct recent *recent = &profile->collector.recent;
    struct marks marks = {0};
    if (recent->count)
        marks_read(profile->context->spool, profile->context->node,
                   clock_wall_s() - clock_steady_s(), &marks);
    tally_prepare(&profile->tally, recent, &profile->collector.code, &marks);
    marks_free(&marks);
    code_settle(&profile->collector.code);
    double system_s = recent->count ? system_due_s(profile) : 0;
    profile->settled_system_s += system_s;

    struct tally_spans *spans = &profile->spans;
    span_end(profile, now_s, true);
    tally_add(&profile->tally, recent, system_s, 64 + 4 * profile->collector.rings.count, spans);
    sites_add(&profile->sites, recent);
    bool known = !profile->tasks_left_out && coverage_of(profile) > 0.5 &&
                 !code_in_doubt(&profile->collector.code);
    for (size_t i = 0; known && i < spans->count; i++) {
        double from_s = i ? spans->end_s[i - 1] : recent->from_s;
        recorder_add(profile->recorder, METRIC_MPI, NULL, from_s, spans->end_s[i], spans->mpi_s[i]);
        recorder_add(profile->recorder, METRIC_OPENMP, NULL, from_s, spans->end_s[i],
                     spans->openmp_s[i]);
    }
    *spans = (struct tally_spans){0};
    double rate = (double)recent->offered / fmax(now_s - recent->from_s, SHORTEST_WAIT_S);
    recent_restart(recent, now_s, rate * settle_interval_s(profile, now_s));
}

/* Waits a while for symbols that may change the samples' class, and for CPU times as `fresh` as
 * the samples. */
static bool settle_due(const struct profile *profile, double now_s, bool fresh)
{
    const struct collector *collector = &profile->collector;
    double overdue_s = now_s - collector->recent.from_s - settle_interval_s(profile, now_s);
    if (collector->recent.count > RECENT_MOST * 0.8 || overdue_s > SETTLE_PATIENCE_S)
        return true;
    return overdue_s >= 0 && (fresh || overdue_s > 1) &&
           !naming_awaited(&profile->naming, &collector->code);
}

static void names_tend(struct profile *profile, double now_s, bool frugal)
{
    struct naming *naming = &profile->naming;
    struct collector *collector = &profile->collector;
    naming_wait(naming, &collector->code, 0);
    if (frugal)
        naming_put_off(naming, &collector->code);
    else if (now_s - naming->started_s > NAMING_MOST_S)
        naming_stop(naming, &collector->code, "reading their symbols took too long");
    if (!frugal && naming_due(naming, &collector->code, profile->context->start_s, now_s))
        naming_start(naming, &collector->code, &profile->sites, &collector->recent, now_s, false);
}

static void duty_tend(struct profile *profile, double now_s)
{
    struct duty *duty = &profile->duty;
    double age_s = now_s - profile->context->start_s;
    double cost_s = profile->switch_cost_s[0] + profile->switch_cost_s[1] + 2 * WAKING_COST_S;
    /* A step that hardly runs is hardly sampled, so pausing would save nothing. */
    if (profile->user_s + profile->system_s < PAUSED_CORES_LEAST * age_s)
        cost_s = INFINITY;
    if (!duty_switch(duty, age_s, cost_s))
        return;
    double before_s = clock_read_s(CLOCK_THREAD_CPUTIME_ID);
    rings_enable(&profile->collector.rings, !duty->paused);
    profile->switch_cost_s[duty->paused] = clock_read_s(CLOCK_THREAD_CPUTIME_ID) - before_s;
    profile->drain_due_s += now_s - profile->drained_s;
    profile->drained_s = now_s;
}

static bool forks_cost_too_much(const struct profile *profile)
{
    return profile->collector.forks * profile->task_events_most * FORK_EVENT_COST_S >
           FORKS_COST_FREE_S + FORKS_COST_SHARE * (profile->user_s + profile->system_s);
}

double profile_tick(struct profile *profile, double now_s, double user_s, double system_s,
                    bool frugal)
{
    if (!profile)
        return INFINITY;
    bool fresh = user_s + system_s > profile->user_s + profile->system_s;
    profile->user_s = fmax(profile->user_s, user_s);
    profile->system_s = fmax(profile->system_s, system_s);
    if (now_s - profile->context->start_s < SHORTEST_STEP_S)
        return profile->drain_due_s;
    if (!collector_ready(profile))
        return INFINITY;

    const struct duty *duty = &profile->duty;
    if (!duty->paused)
        samples_drain(profile, now_s);
    names_tend(profile, now_s, frugal);
    if (forks_cost_too_much(profile)) {
        note(profile, "bound",
             "sampling stopped early: so many processes started that it would have slowed the job");
        samples_settle(profile, now_s);
        sampling_stop(profile);
        return INFINITY;
    }
    if (!duty->paused && settle_due(profile, now_s, fresh))
        samples_settle(profile, now_s);
    duty_tend(profile, now_s);

    double switch_s = duty->switch_s ? profile->context->start_s + duty->switch_s : INFINITY;
    return duty->paused ? switch_s : fmin(switch_s, profile->drain_due_s);
}

size_t profile_pids(const struct profile *profile, pid_t *pids, size_t most)
{
    if (!profile || !profile->naming.pid || !most)
        return 0;
    pids[0] = profile->naming.pid;
    return 1;
}

static void names_finish(struct profile *profile, double deadline_s, bool frugal)
{
    struct naming *naming = &profile->naming;
    struct collector *collector = &profile->collector;
    if (frugal) {
        naming_stop(naming, &collector->code, NULL);
        if (profile->user_s >= NAMING_CPU_LEAST_S)
            naming->problem = NAMING_NO_MEMORY;
    } else {
        double stop_s = deadline_s - 0.1;
        naming_wait(naming, &collector->code, stop_s);
        naming_start(naming, &collector->code, &profile->sites, &collector->recent,
                     clock_steady_s(), true);
        naming_wait(naming, &collector->code, stop_s);
        naming_stop(naming, &collector->code, "reading their symbols took too long");
    }
    naming_wait(naming, &collector->code, deadline_s);
    if (naming->problem)
        note(
            profile, "bound",
            "some functions may lack their names or lines, and statically linked MPI or OpenMP may "
            "count as computing: %s",
            naming->problem);
}

static void note_coverage(struct profile *profile)
{
    if (profile->tasks_left_out)
        note(profile, "bound",
             "only some tasks were sampled; all can be when they are bound to cores "
             "(srun --cpu-bind=cores)");
    else if (!profile->off && profile->user_s > 2 && coverage_of(profile) < COVERAGE_LEAST)
        note(profile, "bound",
             "samples cover under %.0f%% of a step's CPU time; they miss processes that live for "
             "milliseconds, are setuid, or move to CPUs that their task was not given",
             10 * ceil(10 * profile->tally.user_s / profile->user_s + 1e-9));
}

static void note_doubt(struct profile *profile)
{
    const struct code_file *file = code_in_doubt(&profile->collector.code);
    char name[64];
    if (file)
        note(profile, "missing",
             "waiting cannot be told from computing in %s, which has MPI or OpenMP linked in: %s",
             plain_copy(name, sizeof name, basename(file->path)),
             file->hidden != CLASS_OWN ? "it was stripped; keep its symbols, or link dynamically"
                                       : "its symbols were read too late");
}

void profile_end(struct profile *profile, double deadline_s, bool frugal)
{
    double now_s = clock_steady_s();
    if (!profile || now_s - profile->context->start_s < SHORTEST_STEP_S)
        return;
    now_s = fmax(now_s, profile->drained_s);
    if (collector_ready(profile) && !profile->duty.paused)
        samples_drain(profile, now_s);
    if (!profile->collector.recent.items)
        return;
    names_finish(profile, deadline_s, frugal);
    if (!profile->off)
        samples_settle(profile, now_s);
    note_coverage(profile);
    note_doubt(profile);
}

void profile_snapshot(struct profile *profile, struct rows *rows)
{
    if (!profile)
        return;
    if (!code_in_doubt(&profile->collector.code))
        tally_rows(&profile->tally, rows);
    sites_rows(&profile->sites, &profile->collector.code, rows);
}

void profile_close(struct profile *profile)
{
    if (!profile)
        return;
    naming_stop(&profile->naming, &profile->collector.code, NULL);
    collector_free(&profile->collector);
    tally_free(&profile->tally);
    sites_free(&profile->sites);
    free(profile);
}
