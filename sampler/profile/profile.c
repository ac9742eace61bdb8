#include "sampler/profile/profile.h"

#include "common/plain.h"
#include "launch/clock.h"
#include "sampler/events/budget.h"
#include "sampler/events/event.h"
#include "sampler/file.h"
#include "sampler/profile/collect.h"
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

#define SHORTEST_WAIT_S 0.05
#define NAMING_MOST_S 20.0
#define SETTLE_PATIENCE_S 10.0
#define NOTED_CPU_LEAST_S 1.0
#define TICK_S 0.01
#define COVERAGE_LEAST 0.8
#define SLACK_S 0.3 /* of CPU time, in which programs start and end */

struct profile {
    const struct meter *meter;
    const struct watch *watch;
    struct collector collector;
    struct tally tally;
    struct tally_spans spans;
    struct sites sites;
    struct naming naming;
    bool off;
    double held_s; /* the CPU time of the sampled threads, when the samples were last added up */
    double settled_cpu_s, settled_system_s;
};

__attribute__((format(printf, 3, 4))) static void note(struct profile *profile, const char *kind,
                                                       const char *format, ...)
{
    char text[600];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    recorder_note(profile->meter->recorder, "hotspots", kind, text);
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

struct profile *profile_open(const struct meter *meter, const struct watch *watch)
{
    struct profile *profile = calloc(1, sizeof *profile);
    if (!profile)
        return NULL;
    profile->meter = meter;
    profile->watch = watch;
    profile->collector.spaces.code = &profile->collector.code;
    profile->off = !config_flag(meter->context->config, "sampler", "hotspots");
    int refusal = events_refusal();
    if (profile->off)
        note(profile, "absent", "the site's configuration says hotspots = no");
    else if (refusal)
        note_refusal(profile, refusal);
    profile->off |= refusal != 0;
    return profile;
}

static double step_cpu_s(const struct profile *profile)
{
    return profile->meter->cpu.user_s + profile->meter->cpu.system_s;
}

/* Other nodes' marks are looked for as rarely as parts are written. */
static double settle_interval_s(const struct profile *profile, double now_s)
{
    double age_s = now_s - profile->meter->context->start_s;
    return fmin(fmax(fmax(age_s / 10, 1.9), watch_reading_gap_s(profile->watch)), 60);
}

/* Put off until there is something to collect. */
static bool collector_ready(struct profile *profile)
{
    struct collector *collector = &profile->collector;
    if (collector->recent.items || profile->off)
        return !profile->off;
    struct error error = {"out of memory"};
    struct classes *classes = classes_open(NULL, &error);
    profile->off = !classes || code_init(&collector->code, classes) != 0 ||
                   recent_restart(&collector->recent, profile->meter->context->start_s, 0) != 0;
    if (profile->off)
        note(profile, "failed", "%s", error.text);
    return !profile->off;
}

/* A process may be gone by the time that its first samples are read. */
static void process_begin(void *user, pid_t pid)
{
    struct profile *profile = user;
    struct spaces *spaces = &profile->collector.spaces;
    spaces->now_s = profile->watch->holds.drained_s;
    struct space *space = collector_ready(profile) ? spaces_get(spaces, pid) : NULL;
    if (space)
        spaces_read(spaces, space);
}

static void record_take(void *user, const struct perf_event_header *record,
                        const struct record_origin *origin)
{
    struct profile *profile = user;
    profile->collector.spaces.now_s = profile->watch->holds.drained_s;
    if (!profile->off)
        collector_take(&profile->collector, record, origin);
}

struct sink profile_sink(struct profile *profile)
{
    return (struct sink){process_begin, record_take, profile && !profile->off ? profile : NULL};
}

static void span_end(struct profile *profile, double now_s, bool forced)
{
    struct tally_spans *spans = &profile->spans;
    double from_s =
        spans->count ? spans->end_s[spans->count - 1] : profile->collector.recent.from_s;
    double width_s = fmax(0.9 * recorder_row_s(profile->meter->recorder, now_s),
                          settle_interval_s(profile, now_s) / (TALLY_SPANS_MOST - 4));
    if (now_s - from_s >= width_s || (forced && !spans->count))
        spans->count += spans->count < TALLY_SPANS_MOST;
    else if (!forced)
        return;
    spans->end_s[spans->count - 1] = now_s;
}

/* The system time that the sampled threads have yet to be given: what their samples leave over of
 * their CPU time. The step's own system time bounds it, as far as the kernel knows that from
 * looking once a tick. */
static double system_due_s(const struct profile *profile)
{
    double total_s = step_cpu_s(profile), step_s = profile->meter->cpu.system_s;
    double left_s = fmin(profile->held_s, total_s) - profile->tally.user_s;
    double error_s = 4 * sqrt(TICK_S * fmin(fmax(step_s, left_s), total_s / 4));
    double least_s = step_s - fmax(total_s - profile->held_s, 0) - error_s;
    double system_s = fmin(fmax(left_s, least_s), step_s + error_s);
    return fmax(system_s - profile->settled_system_s, 0);
}

/* Adds up the recent samples. */
static void samples_settle(struct profile *profile, double now_s)
{
    struct recent *recent = &profile->collector.recent;
    struct marks marks = {0};
    if (recent->count)
        marks_read(profile->meter->context->spool, profile->meter->context->node,
                   clock_wall_s() - clock_steady_s(), &marks);
    tally_prepare(&profile->tally, recent, &profile->collector.code, &marks);
    marks_free(&marks);
    code_settle(&profile->collector.code);
    spaces_sweep(&profile->collector.spaces);
    double held_s = holds_read_cpu_s(&profile->watch->holds);
    bool is_covered = held_s - profile->held_s >=
                      COVERAGE_LEAST * (step_cpu_s(profile) - profile->settled_cpu_s) - SLACK_S;
    profile->held_s = held_s;
    profile->settled_cpu_s = step_cpu_s(profile);
    double system_s = recent->count ? system_due_s(profile) : 0;
    profile->settled_system_s += system_s;

    struct tally_spans *spans = &profile->spans;
    span_end(profile, now_s, true);
    tally_add(&profile->tally, recent, system_s,
              budget_threads_most(profile->meter->context->job_cpus), spans);
    sites_add(&profile->sites, recent);
    bool known = is_covered && !code_in_doubt(&profile->collector.code);
    for (size_t i = 0; known && i < spans->count; i++) {
        double from_s = i ? spans->end_s[i - 1] : recent->from_s;
        recorder_add(profile->meter->recorder, METRIC_MPI, NULL, from_s, spans->end_s[i],
                     spans->mpi_s[i]);
        recorder_add(profile->meter->recorder, METRIC_OPENMP, NULL, from_s, spans->end_s[i],
                     spans->openmp_s[i]);
    }
    *spans = (struct tally_spans){0};
    double rate = (double)recent->offered / fmax(now_s - recent->from_s, SHORTEST_WAIT_S);
    recent_restart(recent, now_s, rate * settle_interval_s(profile, now_s));
}

/* Waits a while for symbols that may change the samples' class, and for CPU times as fresh as
 * the samples. */
static bool settle_due(const struct profile *profile, double now_s)
{
    const struct collector *collector = &profile->collector;
    double overdue_s = now_s - collector->recent.from_s - settle_interval_s(profile, now_s);
    if (collector->recent.count > RECENT_MOST * 0.8 || overdue_s > SETTLE_PATIENCE_S)
        return true;
    return overdue_s >= 0 && profile->meter->sampled_s >= now_s &&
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
    if (!frugal && naming_due(naming, &collector->code, profile->meter->context->start_s, now_s))
        naming_start(naming, &collector->code, &profile->sites, &collector->recent, now_s, false);
}

void profile_tick(struct profile *profile, double now_s, bool urgent)
{
    if (!profile || !profile->collector.recent.items)
        return;
    span_end(profile, now_s, false);
    names_tend(profile, now_s, meter_is_frugal(profile->meter));
    if (settle_due(profile, now_s) ||
        (urgent && !naming_awaited(&profile->naming, &profile->collector.code)))
        samples_settle(profile, now_s);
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
        if (profile->meter->cpu.user_s >= NAMING_CPU_LEAST_S)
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
    static const char *const causes[OMISSIONS] = {
        [OMITTED_BRIEF] = "its processes or threads ended too soon to be sampled",
        [OMITTED_RESTLESS] = "its threads wait and wake so often that sampling would slow them",
        [OMITTED_NO_RING] =
            "more threads ran than the limit on locked memory (ulimit -l) leaves room to sample",
        [OMITTED_REFUSED] = "the kernel lets nobody sample a setuid or protected program",
    };
    double cpu_s = step_cpu_s(profile), missed_s = cpu_s - profile->held_s;
    if (cpu_s > NOTED_CPU_LEAST_S && profile->held_s + SLACK_S < COVERAGE_LEAST * cpu_s)
        note(profile, "bound", "samples cover under %.0f%% of a step's CPU time: %s",
             10 * ceil(10 * profile->held_s / cpu_s + 1e-9),
             causes[watch_omission(profile->watch, missed_s)]);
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

void profile_end(struct profile *profile, double deadline_s)
{
    if (!profile || profile->off)
        return;
    if (profile->collector.recent.items) {
        names_finish(profile, deadline_s, meter_is_frugal(profile->meter));
        samples_settle(profile, profile->meter->sampled_s);
        note_doubt(profile);
    }
    note_coverage(profile);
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
