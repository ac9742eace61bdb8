#include "sampler/events/holds.h"

#include "common/array.h"
#include "sampler/events/budget.h"
#include "sampler/events/event.h"

#include <errno.h>
#include <sys/epoll.h>
#include <unistd.h>
#include <utlist.h>

/* So much of the time before a thread was found is taken to have been like what followed. */
static const double LEAD_MOST_S = 0.1;
/* A new period loses the part of the old one that had passed, so it has to be worth it. */
static const double PERIOD_SLACK = 1.2;
static const double SHUNNING_FIRST_S = 1, SHUNNING_MOST_S = 60;
/* Without samples an event still shows the switches. */
static const double NO_SAMPLES_PERIOD_S = 1e6;

void holds_open(struct holds *holds, struct sink sink, double now_s)
{
    *holds = (struct holds){.sink = sink,
                            .allowance = allowance_open(),
                            .poller = epoll_create1(EPOLL_CLOEXEC),
                            .drained_s = now_s};
}

void holds_release_all(struct holds *holds)
{
    while (holds->list)
        holds_release(holds, holds->list);
}

void holds_close(struct holds *holds)
{
    holds_release_all(holds);
    allowance_close(&holds->allowance);
    close(holds->poller);
}

/* On average half a period passes after the last sample. */
static void period_begin(struct hold *hold, double period_s, double now_s)
{
    hold->origin.period_s = period_s;
    hold->origin.since_ns = (uint64_t)(now_s * 1e9);
    hold->owed_s += period_s / 2;
    hold->paid_s -= period_s / 2;
}

/* A second page of samples halves the wake-ups, where those are many and the memory can be had. */
static size_t pages_take(struct holds *holds, pid_t pid, double period_s)
{
    size_t limit = allowance_limit(pid);
    size_t pages = period_s < 0.05 && limit > 64 ? 3 : 2;
    return allowance_take(&holds->allowance, pages, limit) ? pages : 0;
}

int holds_add(struct holds *holds, struct scouted *thread, double period_s, double now_s)
{
    if (!holds->sink.user)
        period_s = NO_SAMPLES_PERIOD_S;
    size_t pages = pages_take(holds, thread->pid, period_s);
    struct hold *hold = pages ? calloc(1, sizeof *hold) : NULL;
    errno = ENOMEM;
    if (!hold || ring_open(&hold->ring, thread->tid, period_s, pages) != 0) {
        int cause = errno;
        allowance_give_back(&holds->allowance, pages);
        free(hold);
        errno = cause;
        return -1;
    }
    epoll_ctl(holds->poller, EPOLL_CTL_ADD, hold->ring.fd,
              &(struct epoll_event){EPOLLIN, {.ptr = hold}});
    hold->thread = thread;
    hold->origin.task = thread->task;
    hold->owed_s = thread->was_held ? 0 : fmin(thread->now.run_s, LEAD_MOST_S);
    hold->sampled_credit = SAMPLED_SWITCHES_PER_S * SWITCHES_BURST_S;
    period_begin(hold, period_s, now_s);
    thread->hold = hold;
    thread->was_held = true;
    DL_APPEND(holds->list, hold);
    holds->count++;
    if (holds->sink.user)
        holds->sink.begin(holds->sink.user, thread->pid);
    return 0;
}

void holds_count(struct holds *holds, struct hold *hold, bool counted)
{
    if (counted == hold->counted)
        return;
    hold->counted = counted;
    holds->counted_changes++;
    if (counted)
        hold->counted_credit = COUNTED_SWITCHES_PER_S * SWITCHES_BURST_S;
}

static double hold_cpu_s(const struct hold *hold)
{
    return event_read_s(hold->ring.fd) + fmax(hold->paid_s, 0);
}

void holds_release(struct holds *holds, struct hold *hold)
{
    holds_count(holds, hold, false);
    holds->released_cpu_s += hold_cpu_s(hold);
    /* A helper that is being started has a copy of the descriptor, so closing would not do. */
    epoll_ctl(holds->poller, EPOLL_CTL_DEL, hold->ring.fd, NULL);
    allowance_give_back(&holds->allowance, hold->ring.pages);
    ring_close(&hold->ring);
    hold->thread->hold = NULL;
    DL_DELETE(holds->list, hold);
    free(hold);
    holds->count--;
    holds->releases++;
}

struct draining {
    const struct sink *sink;
    struct hold *hold;
    double switches;
};

static void record_take(const struct perf_event_header *record, void *user)
{
    struct draining *draining = user;
    struct hold *hold = draining->hold;
    /* A switch is two records, out and in. Those are also what overflows a ring. */
    if (record->type == PERF_RECORD_SWITCH) {
        draining->switches += 0.5;
    } else if (record->type == PERF_RECORD_LOST) {
        const uint64_t *id_and_count = (const void *)(record + 1);
        draining->switches += 0.5 * (double)id_and_count[1];
    } else if (draining->sink->user) {
        double paid_s =
            record->type == PERF_RECORD_SAMPLE ? fmin(hold->owed_s, hold->origin.period_s) : 0;
        hold->owed_s -= paid_s;
        hold->paid_s += paid_s;
        hold->origin.weight = 1 + paid_s / hold->origin.period_s;
        draining->sink->take(draining->sink->user, record, &hold->origin);
    }
}

static bool credit_lasts(double *credit, double per_s, double span_s, double switches)
{
    *credit = fmin(*credit + per_s * span_s - switches, per_s * SWITCHES_BURST_S);
    return *credit >= 0;
}

static void thread_shun(struct scouted *thread, double now_s)
{
    thread->shunning_s = fmin(fmax(2 * thread->shunning_s, SHUNNING_FIRST_S), SHUNNING_MOST_S);
    thread->shunned_until_s = now_s + thread->shunning_s;
}

static void hold_drain(struct holds *holds, struct hold *hold, double period_s, double span_s)
{
    double now_s = holds->drained_s;
    struct draining draining = {&holds->sink, hold, 0};
    ring_drain(&hold->ring, record_take, &draining);
    if (!credit_lasts(&hold->sampled_credit, SAMPLED_SWITCHES_PER_S, span_s, draining.switches)) {
        thread_shun(hold->thread, now_s);
        holds_release(holds, hold);
        return;
    }
    if (hold->counted &&
        !credit_lasts(&hold->counted_credit, COUNTED_SWITCHES_PER_S, span_s, draining.switches)) {
        thread_shun(hold->thread, now_s);
        holds_count(holds, hold, false);
    }
    double change = period_s / hold->origin.period_s;
    if (holds->sink.user && fmax(change, 1 / change) > PERIOD_SLACK) {
        ring_set_period(&hold->ring, period_s);
        period_begin(hold, period_s, now_s);
    }
}

void holds_drain(struct holds *holds, double period_s, double now_s)
{
    struct epoll_event ready[64];
    double span_s = now_s - holds->drained_s;
    holds->drained_s = now_s;
    int count = holds->list ? epoll_wait(holds->poller, ready, COUNT(ready), 0) : 0;
    for (int i = 0; i < count; i++) {
        struct hold *hold = ready[i].data.ptr;
        if (ready[i].events & EPOLLHUP) {
            ring_drain(&hold->ring, record_take, &(struct draining){&holds->sink, hold, 0});
            holds_release(holds, hold);
        }
    }
    struct hold *hold, *next;
    DL_FOREACH_SAFE (holds->list, hold, next)
        hold_drain(holds, hold, period_s, span_s);
}

double holds_read_cpu_s(const struct holds *holds)
{
    double cpu_s = holds->released_cpu_s;
    for (const struct hold *hold = holds->list; hold; hold = hold->next)
        cpu_s += hold_cpu_s(hold);
    return cpu_s;
}
