/* One group of events on one thread.
 *
 * Where there are several groups, the kernel could take them in turn, but would interrupt the
 * thread hundreds of times a second to do so. So a thread has one at a time, for seconds. */
#pragma once

#include "sampler/counters/events.h"

/* Of all attachments so far. Starts zeroed. */
struct totals {
    double counts[EVENTS_MOST];
    double cpu_s[EVENTS_MOST]; /* in which each was counted */
    double covered_s;          /* in which any was */
};

struct attachment {
    pid_t tid;
    int group, clock;
    struct counter_set set;
    double counts[EVENTS_MOST], cpu_s; /* when last read */
};

bool attachment_open(struct attachment *attachment, const struct events *events, int group,
                     pid_t tid);

/* Adds what is new since the last call. That still works after the thread has exited. */
void attachment_read(struct attachment *attachment, const struct events *events,
                     struct totals *totals);
void attachment_close(struct attachment *attachment, const struct events *events);
