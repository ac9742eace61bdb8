#include "sampler/events/watch.h"

#include "common/array.h"
#include "launch/clock.h"
#include "sampler/events/budget.h"

#include <errno.h>

static const double ROUND_GAP_LEAST_S = 0.015;
/* While the credit lasts, rounds may take this share of a core. */
static const double ROUND_SHARE_MOST = 0.05;
static const double WAKING_COST_S = 40e-6, COUNTERS_COST_S = 0.001;
/* Without credit, counters go only to a thread that has run for so long. */
static const double COUNTED_RUN_LEAST_S = 1;
/* A thread that wants less of a core than this is not worth an event. */
static const double BUSY_SHARE_LEAST = 0.05;
/* After hours without a round, a thread that has just begun to work has a small share too. */
static const double BUSY_LEAST_S = 0.25;
/* A short stretch holds a few switches by chance, and one in which a program starts holds more. */
static const double CHANCE_SWITCHES = 8, STARTING_SWITCHES = 200;
/* Later than this, an idle step is left alone until it uses CPU time. */
static const double YOUNG_S = 30;
static const double READING_GAP_S = 0.1; /* for each thread */
/* Rings ask to be read each for itself, so with many the sampler does not listen for a while. No
 * thread within its budget fills one in that time. */
static const double DEAF_S = 0.004, DEAF_MOST_S = 0.15; /* the first is for each thread */
enum {
    FEW_THREADS = 4,
    /* After so many rounds whose new threads got no event, more of them are no news. */
    VAIN_FINDS_MOST = 32
};

void watch_open(struct watch *watch, struct meter *meter, struct sink sink)
{
    const struct step_context *context = meter->context;
    *watch = (struct watch){
        .meter = meter,
        .scout.at_s = context->start_s,
        .changed_s = context->start_s,
        .credit_s = SCOUTING_CREDIT_S + SCOUTING_TASK_S * meter->processes.tasks.count,
        .credited_s = context->start_s,
        .checked_s = context->start_s,
    };
    holds_open(&watch->holds, sink, context->start_s);
}

void watch_close(struct watch *watch)
{
    clocks_close(&watch->meter->cpu.clocks);
    holds_close(&watch->holds);
    scout_close(&watch->scout);
}

static double age_s(const struct watch *watch, double now_s)
{
    return now_s - watch->meter->context->start_s;
}

static double period_s(const struct watch *watch, size_t threads, double now_s)
{
    double cpus = watch->meter->context->job_cpus;
    return budget_period_s(age_s(watch, now_s), cpus > 0 ? fmin(threads, cpus) : (double)threads);
}

static bool is_calm(const struct scouted *thread, double switches_per_s)
{
    return thread->pace.switches <= switches_per_s * thread->pace.runnable_s + CHANCE_SWITCHES;
}

static bool is_busy(const struct scouted *thread)
{
    return thread->pace.runnable_s > fmin(BUSY_SHARE_LEAST * thread->pace.span_s, BUSY_LEAST_S);
}

static bool can_bear(const struct scouted *thread, double switches_per_s, double now_s)
{
    return is_busy(thread) && is_calm(thread, switches_per_s) && now_s >= thread->shunned_until_s;
}

/* Makes room by letting go of a thread that has been asleep since the round before. */
static bool sleeper_release(struct holds *holds)
{
    for (struct hold *hold = holds->list; hold; hold = hold->next) {
        if (!hold->thread->has_run) {
            holds_release(holds, hold);
            return true;
        }
    }
    return false;
}

/* Returns why not, or OMISSIONS. */
static enum omission thread_hold(struct watch *watch, struct scouted *thread, double period_s,
                                 double now_s)
{
    struct holds *holds = &watch->holds;
    size_t most = budget_threads_most(watch->meter->context->job_cpus);
    do {
        if (holds->count < most && holds_add(holds, thread, period_s, now_s) == 0) {
            watch->vain_finds = 0;
            return OMISSIONS;
        }
        if (holds->count < most && errno != ENOMEM)
            return errno == ESRCH ? OMITTED_BRIEF : OMITTED_REFUSED;
    } while (sleeper_release(holds));
    return OMITTED_NO_RING;
}

static void thread_count(struct watch *watch, const struct scouted *thread, double now_s)
{
    if (!can_bear(thread, COUNTED_SWITCHES_PER_S, now_s) ||
        (watch->credit_s < 0 && thread->now.run_s < COUNTED_RUN_LEAST_S))
        return;
    holds_count(&watch->holds, thread->hold, true);
    watch->credit_s -= COUNTERS_COST_S;
}

static void threads_hold(struct watch *watch, bool has_storm, double now_s)
{
    size_t wanted = watch->holds.count;
    for (const struct scouted *thread = watch->scout.table; thread; thread = thread->hh.next)
        wanted += !thread->hold && can_bear(thread, SAMPLED_SWITCHES_PER_S, now_s);
    for (struct scouted *thread = watch->scout.table; thread; thread = thread->hh.next) {
        enum omission omission = OMISSIONS;
        if (!thread->hold && is_busy(thread))
            omission = has_storm || !can_bear(thread, SAMPLED_SWITCHES_PER_S, now_s)
                           ? OMITTED_RESTLESS
                           : thread_hold(watch, thread, period_s(watch, wanted, now_s), now_s);
        if (omission != OMISSIONS)
            watch->omitted_s[omission] += thread->pace.run_s;
        if (watch->counts && thread->hold && !thread->hold->counted)
            thread_count(watch, thread, now_s);
    }
}

/* They go on from a sample, so they must begin with one. */
static bool wants_clocks(const struct watch *watch, double now_s)
{
    const struct meter *meter = watch->meter;
    return meter->cpu.method == CPU_BY_TASK_CLOCK && meter->processes.has_strays &&
           !watch->has_tried_clocks && meter->sampled_s >= now_s;
}

/* Every thread inherits them, so one restless thread rules them out. */
static void clocks_tend(struct watch *watch, bool has_restless, double now_s)
{
    struct clocks *clocks = &watch->meter->cpu.clocks;
    if (has_restless)
        clocks_close(clocks);
    else if (wants_clocks(watch, now_s))
        for (const struct scouted *thread = watch->scout.table; thread; thread = thread->hh.next)
            clocks_add(clocks, thread->tid);
    watch->has_tried_clocks |= wants_clocks(watch, now_s);
    if (watch->has_tried_clocks && !clocks->count)
        recorder_note(watch->meter->recorder, "cpu", "bound",
                      "CPU time is a lower bound: without cgroup accounting, counting processes "
                      "that nobody waits for would have slowed this job");
}

static void round_make(struct watch *watch, double now_s)
{
    struct holds *holds = &watch->holds;
    double before_s = clock_read_s(CLOCK_THREAD_CPUTIME_ID);
    watch->scout.minds_strays =
        watch->meter->cpu.method == CPU_BY_TASK_CLOCK && !watch->meter->processes.has_strays;
    if (scout_round(&watch->scout, &watch->meter->processes, now_s) &&
        watch->vain_finds++ < VAIN_FINDS_MOST)
        watch->changed_s = now_s;
    watch->round_cost_s = clock_read_s(CLOCK_THREAD_CPUTIME_ID) - before_s;
    watch->has_unheld = false;
    watch->meter->must_look |= watch->scout.saw_stray;
    watch->scout.saw_stray = false;

    bool has_storm = false, has_restless = false;
    for (const struct scouted *thread = watch->scout.table; thread; thread = thread->hh.next) {
        has_storm |= thread->pace.switches > BYSTANDER_SWITCHES_PER_S * thread->pace.span_s;
        has_restless |=
            thread->pace.switches > STARTING_SWITCHES && !is_calm(thread, SAMPLED_SWITCHES_PER_S);
    }
    if (has_storm)
        holds_release_all(holds);
    clocks_tend(watch, has_restless, now_s);
    if (holds->sink.user || watch->counts)
        threads_hold(watch, has_storm, now_s);
    watch->credit_s -= clock_read_s(CLOCK_THREAD_CPUTIME_ID) - before_s + WAKING_COST_S;
}

double watch_reading_gap_s(const struct watch *watch)
{
    return READING_GAP_S * (double)watch->holds.count;
}

static bool has_uncounted(const struct watch *watch)
{
    const struct hold *hold = watch->counts ? watch->holds.list : NULL;
    while (hold && hold->counted)
        hold = hold->next;
    return hold;
}

/* Holds the step's CPU time against that of the threads with an event. */
static void coverage_check(struct watch *watch, double now_s)
{
    const struct cpu *cpu = &watch->meter->cpu;
    double span_s = now_s - watch->checked_s;
    double more_s = cpu->user_s + cpu->system_s - watch->checked_cpu_s;
    if (cpu->until_s < now_s || span_s < watch_reading_gap_s(watch))
        return;
    double held_s = holds_read_cpu_s(&watch->holds);
    double unheld_s = more_s - (held_s - watch->checked_held_s);
    watch->has_unheld |= unheld_s > BUSY_SHARE_LEAST * span_s + 0.005 * more_s;
    watch->has_unheld |=
        now_s - watch->scout.at_s > age_s(watch, now_s) / 4 && has_uncounted(watch);
    watch->checked_s = now_s;
    watch->checked_cpu_s += more_s;
    watch->checked_held_s = held_s;
}

/* Rounds are made where CPU time shows a need. With credit to spare they are also made on the
 * chance: soon after a change, and while a young step has yet to start its work. On a wide node
 * they are dear, and stop once each CPU and task has a thread with an event. */
static double round_due_s(const struct watch *watch)
{
    double at_s = watch->scout.at_s, age = age_s(watch, at_s);
    double least_s = fmax(ROUND_GAP_LEAST_S, watch->round_cost_s / ROUND_SHARE_MOST);
    double repaid_s = watch->credited_s - watch->credit_s / SCOUTING_SHARE;
    if (watch->has_unheld)
        return fmax(at_s + least_s, fmin(repaid_s, at_s + age));
    size_t held = watch->holds.count;
    const struct meter *meter = watch->meter;
    bool is_full =
        (int)held >= meter->context->job_cpus && (int)held >= meter->processes.tasks.count;
    if (held > FEW_THREADS && is_full && watch->changed_s < at_s && !has_uncounted(watch))
        return INFINITY;
    double gap_s = (at_s - watch->changed_s) / 4;
    if (!held && meter->busy_cores < BUSY_SHARE_LEAST && age < YOUNG_S)
        gap_s = fmin(gap_s, age / 40);
    bool is_worth_waking = gap_s < meter->context->interval_s;
    return watch->credit_s > 0 && is_worth_waking ? at_s + fmax(gap_s, least_s) : INFINITY;
}

/* What attaching to a thread costs is earned back as it runs, or a wide step would be in debt for
 * minutes when it starts its second program. */
static void credit_renew(struct watch *watch, double now_s)
{
    double earning_s =
        now_s - watch->credited_s + watch->holds.released_cpu_s - watch->repaid_cpu_s;
    if (watch->credit_s < SCOUTING_CREDIT_S)
        watch->credit_s = fmin(watch->credit_s + earning_s * SCOUTING_SHARE, SCOUTING_CREDIT_S);
    watch->credited_s = now_s;
    watch->repaid_cpu_s = watch->holds.released_cpu_s;
}

int watch_fd(const struct watch *watch, double now_s)
{
    return now_s < watch->deaf_until_s ? -1 : watch->holds.poller;
}

double watch_tick(struct watch *watch, double now_s)
{
    struct holds *holds = &watch->holds;
    if (!holds->sink.user && !watch->counts) {
        holds_release_all(holds);
        if (!wants_clocks(watch, now_s) && !watch->meter->cpu.clocks.count)
            return INFINITY;
    }
    unsigned releases = holds->releases;
    holds_drain(holds, period_s(watch, holds->count, now_s), now_s);
    if (holds->releases != releases)
        watch->changed_s = now_s;
    else if (watch->has_input && holds->count > FEW_THREADS)
        watch->deaf_until_s = now_s + fmin(DEAF_S * (double)holds->count, DEAF_MOST_S);
    watch->has_input = false;
    credit_renew(watch, now_s);
    coverage_check(watch, now_s);
    if (now_s >= round_due_s(watch) || wants_clocks(watch, now_s))
        round_make(watch, now_s);
    return fmin(round_due_s(watch), now_s < watch->deaf_until_s ? watch->deaf_until_s : INFINITY);
}

void watch_end(struct watch *watch, double now_s)
{
    holds_drain(&watch->holds, period_s(watch, watch->holds.count, now_s), now_s);
}

enum omission watch_omission(const struct watch *watch, double cpu_s)
{
    enum omission most = OMITTED_RESTLESS;
    for (enum omission omission = most; omission < OMISSIONS; omission++)
        if (watch->omitted_s[omission] > watch->omitted_s[most])
            most = omission;
    return watch->omitted_s[most] > cpu_s / 3 ? most : OMITTED_BRIEF;
}

struct job_process *watch_list(struct watch *watch, size_t *count)
{
    if (watch->holds.counted_changes == watch->listed_changes)
        return NULL;
    watch->listed_changes = watch->holds.counted_changes;
    struct job_process *list = calloc(2 * HASH_COUNT(watch->scout.table) + 1, sizeof *list);
    *count = 0;
    for (const struct scouted *thread = watch->scout.table; list && thread;
         thread = thread->hh.next) {
        if (thread->tid == thread->pid)
            list[(*count)++] = (struct job_process){.pid = thread->pid};
        if (thread->hold && thread->hold->counted)
            list[(*count)++] = (struct job_process){.pid = thread->pid, .counted_tid = thread->tid};
    }
    return list;
}
