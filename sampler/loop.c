#include "sampler/loop.h"

#include "common/array.h"
#include "launch/clock.h"
#include "sampler/profile/profile.h"
#include "sampler/readers.h"
#include "sampler/tail.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

/* The plugin waits 4 s for the sampler to end. */
static const double READERS_PATIENCE_S = 1.25, PROFILE_PATIENCE_S = 2.5;
/* How long the last task's counters are awaited, after its process has gone. */
static const double REAPING_PATIENCE_S = 2;

static const double FIRST_TICK_S = 0.02;
/* By that age, samples have grown so far apart. */
static const double SETTLED_S = 60, SAMPLE_GAP_MOST_S = 10;
static const double FROZEN_LEAST_S = 1.5;
/* Such a step writes only once. */
static const double SHORT_STEP_S = 2;

enum {
    BRIEF_STEP_MS = 10
};

struct loop {
    struct step_context *context;
    struct meter meter;
    struct readers *readers;
    struct watch watch;
    struct profile *profile;
    struct tail *tail;
    int inbox, signals;
    int handed[MESSAGE_FDS_MOST];
    bool ended;
    bool doomed; /* SIGKILL may follow, so every sample is written */
    double sample_due_s, helpers_due_s, empty_since_s;
};

static void message_handle(struct loop *loop, const struct message *message, const int *fds,
                           int count)
{
    if (message->type == MESSAGE_TASK_START) {
        processes_add_task(&loop->meter.processes, message);
    } else if (message->type == MESSAGE_REAPED) {
        processes_reap(&loop->meter.processes, message);
        loop->ended |= message->is_last;
    } else if (message->type == MESSAGE_GPU && count == 1) {
        readers_adopt_gpu(loop->readers, fds[0]);
    }
}

static void inbox_drain(struct loop *loop)
{
    struct message message;
    int count, fds[MESSAGE_FDS_MOST];
    while ((count = message_receive(loop->inbox, &message, fds)) >= 0)
        message_handle(loop, &message, fds, count);
    loop->ended |= errno != EAGAIN;
}

/* Returns whether the step has ended within a moment. */
static bool end_await(const struct loop *loop)
{
    return poll(&(struct pollfd){loop->inbox, POLLRDHUP, 0}, 1, BRIEF_STEP_MS) > 0;
}

/* What slurmstepd hands over comes before any task's message, and the sources need it to start. */
static void helpers_open(struct loop *loop)
{
    /* Such a step needs only its totals, and Slurm is already waiting for them. */
    bool is_brief = !loop->context->first_on_node && end_await(loop);
    struct message message;
    int count = message_receive(loop->inbox, &message, loop->handed);
    if (count == 1 && message.type == MESSAGE_TAIL) {
        loop->tail = is_brief ? NULL : tail_open(loop->handed[0], &loop->meter);
        count = message_receive(loop->inbox, &message, loop->handed);
    }
    bool is_handed = count >= 0 && message.type == MESSAGE_HANDED;
    loop->context->handed_fds = loop->handed;
    loop->context->handed_count = is_handed ? count : 0;
    if (!is_brief) {
        loop->readers = readers_open(loop->context, loop->meter.recorder);
        loop->profile = profile_open(&loop->meter, &loop->watch);
    }
    watch_open(&loop->watch, &loop->meter, profile_sink(loop->profile));
    if (count >= 0 && !is_handed)
        message_handle(loop, &message, loop->handed, count);
}

static void helpers_list(struct loop *loop)
{
    struct overhead *overhead = &loop->meter.overhead;
    size_t count = 0, most = COUNT(overhead->pids);
    overhead->pids[count++] = getpid();
    count += readers_pids(loop->readers, overhead->pids + count, most - count);
    count += profile_pids(loop->profile, overhead->pids + count, most - count);
    overhead->count = count;
}

static void counted_list(struct loop *loop)
{
    size_t count;
    struct job_process *list = watch_list(&loop->watch, &count);
    if (list)
        readers_set_counted(loop->readers, list, count);
}

static void helpers_tick(struct loop *loop, double now_s, bool urgent)
{
    loop->watch.counts = readers_count(loop->readers);
    double watch_due_s = watch_tick(&loop->watch, now_s);
    counted_list(loop);
    profile_tick(loop->profile, now_s, urgent);
    loop->helpers_due_s =
        fmin(watch_due_s, readers_tick(loop->readers, now_s, meter_is_frugal(&loop->meter)));
}

/* One that is not `stored` only waits in the tail. */
static void snapshot_take(struct loop *loop, bool stored)
{
    struct meter *meter = &loop->meter;
    struct rows rows = {0};
    processes_snapshot(&meter->processes, meter->cpu.user_s + meter->cpu.system_s, &rows);
    readers_snapshot(loop->readers, &rows);
    profile_snapshot(loop->profile, &rows);
    tail_keep_snapshot(loop->tail, meter, &rows);
    if (stored && !rows.failed)
        recorder_snapshot(meter->recorder, meter->sampled_s, &rows);
    rows_free(&rows);
}

static void sample_take(struct loop *loop, double now_s, bool is_last)
{
    helpers_list(loop);
    if (!meter_sample(&loop->meter, now_s, is_last))
        return;
    size_t count;
    struct job_process *list = processes_list(&loop->meter.processes, &count);
    if (list)
        readers_set_processes(loop->readers, list, count);
    free(list);
}

/* Totals and high-water marks lose nothing by waiting, and a wake-up is most of a sample's cost. */
static double intervals_to_next(const struct loop *loop, double now_s)
{
    const struct step_context *context = loop->context;
    if (context->keeps_interval || !loop->meter.has_tasks)
        return 1;
    double gap_s = SAMPLE_GAP_MOST_S * pow(fmin((now_s - context->start_s) / SETTLED_S, 1), 2);
    return fmax(floor(fmin(gap_s, readers_gap_most_s(loop->readers)) / context->interval_s), 1);
}

/* With `warned`, the step may be about to be stopped or killed, so everything is written. */
static void sample_and_store(struct loop *loop, double now_s, bool warned)
{
    struct meter *meter = &loop->meter;
    double from_s = meter->sampled_s;
    meter->must_look |= warned;
    meter->memory.may_be_last = warned;
    sample_take(loop, now_s, false);
    meter_record_overhead(meter, from_s);
    helpers_tick(loop, now_s, warned);
    bool stores = warned || recorder_snapshot_due(meter->recorder, now_s);
    if (stores || tail_wants_snapshot(loop->tail, meter))
        snapshot_take(loop, stores);
    tail_keep(loop->tail, meter);
    struct error retried;
    recorder_tick(meter->recorder, now_s, warned || loop->doomed, &retried);

    /* With --wait-for-children, Slurm reaps a task only after the sampler has left its cgroup. */
    if (meter->has_tasks || meter->processes.living)
        loop->empty_since_s = now_s;
    loop->ended |= now_s - loop->empty_since_s >= REAPING_PATIENCE_S;

    double start_s = loop->context->start_s, interval_s = loop->context->interval_s;
    double sampled = floor((now_s - start_s) / interval_s + 0.25);
    loop->sample_due_s = start_s + interval_s * (sampled + intervals_to_next(loop, now_s));
    tail_expect(loop->tail, loop->sample_due_s - now_s);
}

static void signals_handle(struct loop *loop)
{
    struct signalfd_siginfo info;
    while (read(loop->signals, &info, sizeof info) == sizeof info) {
        bool is_news = info.ssi_signo == SIGTERM   ? !loop->doomed
                       : info.ssi_signo == SIGTSTP ? !loop->meter.told_to_stop
                                                   : true;
        if (is_news)
            sample_and_store(loop, clock_steady_s(), true);
        if (info.ssi_signo == SIGTERM)
            loop->doomed = true;
        else
            loop->meter.told_to_stop = info.ssi_signo == SIGTSTP;
    }
}

static void loop_turn(struct loop *loop)
{
    /* Young steps are looked at more often than they are sampled. */
    const struct meter *meter = &loop->meter;
    bool is_young = meter->look_due_s < loop->context->start_s + 2 * loop->context->interval_s;
    double sample_s = fmin(loop->sample_due_s, is_young ? meter->look_due_s : INFINITY);
    double wait_s =
        meter->must_look ? 0 : fmax(fmin(sample_s, loop->helpers_due_s) - clock_steady_s(), 0);
    struct pollfd watched[] = {{loop->inbox, POLLIN, 0},
                               {loop->signals, POLLIN, 0},
                               {watch_fd(&loop->watch, clock_steady_s()), POLLIN, 0}};
    double wake_s = clock_steady_s() + wait_s;
    poll(watched, COUNT(watched), (int)ceil(wait_s * 1000));
    /* A sampler that was only stopped by someone wakes to a signal. */
    loop->meter.was_frozen |= clock_steady_s() - wake_s > FROZEN_LEAST_S && !watched[1].revents;
    loop->watch.has_input = watched[2].revents;
    if (watched[0].revents)
        inbox_drain(loop);
    if (watched[1].revents)
        signals_handle(loop);
    double now_s = clock_steady_s();
    if (loop->ended)
        return;
    if (meter->must_look || (now_s >= sample_s && meter->sampled_s < sample_s))
        sample_and_store(loop, now_s, false);
    else if (now_s >= loop->helpers_due_s || loop->watch.has_input)
        helpers_tick(loop, now_s, false);
}

static int loop_end(struct loop *loop, struct error *error)
{
    struct meter *meter = &loop->meter;
    double from_s = meter->sampled_s, now_s = clock_steady_s();
    sample_take(loop, now_s, true);
    /* The rest may take seconds, and a launcher need not wait for its step to end. */
    struct error retried;
    tail_keep(loop->tail, meter);
    if (now_s - loop->context->start_s > SHORT_STEP_S)
        recorder_tick(meter->recorder, now_s, true, &retried);
    watch_end(&loop->watch, now_s);
    readers_end(loop->readers, now_s + READERS_PATIENCE_S);
    profile_end(loop->profile, now_s + PROFILE_PATIENCE_S);
    snapshot_take(loop, true);
    helpers_list(loop);
    overhead_read_cpu(&meter->overhead);
    meter_record_overhead(meter, from_s);
    return recorder_end(meter->recorder, now_s, tasks_status(&meter->processes.tasks), error);
}

static int signals_open(void)
{
    sigset_t watched;
    sigemptyset(&watched);
    sigaddset(&watched, SIGTERM);
    sigaddset(&watched, SIGTSTP);
    sigaddset(&watched, SIGCONT);
    return signalfd(-1, &watched, SFD_NONBLOCK | SFD_CLOEXEC);
}

int loop_run(struct step_context *context, const struct meter_setup *setup, int inbox,
             struct error *error)
{
    struct loop loop = {
        .context = context,
        .inbox = inbox,
        .signals = signals_open(),
        .sample_due_s = context->start_s + context->interval_s,
        .helpers_due_s = context->start_s + FIRST_TICK_S,
        .empty_since_s = context->start_s,
    };
    int result = -1;
    if (meter_open(&loop.meter, context, setup) == 0) {
        helpers_open(&loop);
        while (!loop.ended)
            loop_turn(&loop);
        result = loop_end(&loop, error);
        tail_close(loop.tail);
        watch_close(&loop.watch);
        profile_close(loop.profile);
        readers_close(loop.readers);
    } else {
        error_errno(error, "cannot start sampling");
    }
    meter_close(&loop.meter);
    close(loop.signals);
    return result;
}
