#include "sampler/profile/recent.h"

#include <math.h>
#include <stdlib.h>

#define JITTER_S 40e-6
#define KERNEL_PERIODS_MOST 32 /* a sleep ends on the beat by chance now and then */
#define ABSENT_MOST_S 1.0

int recent_restart(struct recent *recent, double now_s, double expected)
{
    if (!recent->items)
        recent->items = malloc(RECENT_MOST * sizeof *recent->items);
    recent->from_s = now_s;
    recent->count = recent->offered = 0;
    recent->stride = 1 + (int)fmin(expected / (0.6 * RECENT_MOST), 1000);
    return recent->items ? 0 : -1;
}

static void gap_add(struct sample *sample, double gap_s, double period_s, double weight)
{
    double periods = round(gap_s / period_s);
    if (fabs(gap_s - periods * period_s) < JITTER_S && periods <= KERNEL_PERIODS_MOST)
        sample->kernel_s += (float)(periods * period_s * weight);
    else
        sample->absent_s += (float)(fmin(gap_s, ABSENT_MOST_S) * weight);
}

struct sample *recent_add(struct recent *recent, const struct ring_sample *raw,
                          const struct record_origin *origin)
{
    struct recent_thread *thread = &recent->threads[raw->tid % RECENT_THREADS];
    pid_t tid = (pid_t)raw->tid;
    double period_s = origin->period_s;
    double gap_s = 0;
    if (thread->tid != tid)
        gap_s = 2.5 * period_s;
    else if (thread->steady_ns >= origin->since_ns && raw->steady_ns > thread->steady_ns)
        gap_s = (double)(raw->steady_ns - thread->steady_ns) * 1e-9 - period_s;
    if (thread->tid != tid || raw->steady_ns > thread->steady_ns)
        thread->steady_ns = raw->steady_ns;
    recent->offered++;

    bool full = recent->count == RECENT_MOST;
    bool joins = thread->tid == tid && thread->index < recent->count &&
                 recent->items[thread->index].tid == tid &&
                 (full || thread->taken < recent->stride);
    thread->tid = tid;
    if (!joins) {
        if (full)
            return NULL;
        thread->index = (uint16_t)recent->count++;
        thread->taken = 0;
        recent->items[thread->index] = (struct sample){
            .task = origin->task,
            .pid = (pid_t)raw->pid,
            .tid = tid,
            .at_s = (float)((double)raw->steady_ns * 1e-9 - recent->from_s),
        };
    }
    struct sample *sample = &recent->items[thread->index];
    thread->taken++;
    sample->user_s += (float)(period_s * origin->weight);
    if (gap_s > JITTER_S)
        gap_add(sample, gap_s, period_s, origin->weight);
    return joins ? NULL : sample;
}

void recent_free(struct recent *recent)
{
    free(recent->items);
    recent->items = NULL;
    recent->count = 0;
}
