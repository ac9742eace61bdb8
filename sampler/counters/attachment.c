#include "sampler/counters/attachment.h"

#include "sampler/events/event.h"

#include <unistd.h>

bool attachment_open(struct attachment *attachment, const struct events *events, int group,
                     pid_t tid)
{
    const struct perf_event_attr clock = {.type = PERF_TYPE_SOFTWARE,
                                          .config = PERF_COUNT_SW_TASK_CLOCK};
    int start = events->group_starts[group], end = events->group_starts[group + 1];
    *attachment = (struct attachment){.tid = tid, .group = group};
    if (!events->backend->open(&attachment->set, &events->codes[start], end - start, tid))
        return false;
    if ((attachment->clock = event_open(clock, tid, -1)) < 0)
        events->backend->close(&attachment->set);
    return attachment->clock >= 0;
}

void attachment_read(struct attachment *attachment, const struct events *events,
                     struct totals *totals)
{
    double counts[EVENTS_MOST], more_s = event_read_s(attachment->clock) - attachment->cpu_s;
    if (more_s <= 0 || !events->backend->read(&attachment->set, counts))
        return;
    for (int i = 0, event = events->group_starts[attachment->group]; i < attachment->set.count;
         i++, event++) {
        totals->counts[event] += counts[i] - attachment->counts[i];
        totals->cpu_s[event] += more_s;
        attachment->counts[i] = counts[i];
    }
    totals->covered_s += more_s;
    attachment->cpu_s += more_s;
}

void attachment_close(struct attachment *attachment, const struct events *events)
{
    events->backend->close(&attachment->set);
    close(attachment->clock);
}
