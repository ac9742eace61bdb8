/* Which PAPI events are counted, and their counters on one thread. For profit-papi alone. */
#pragma once

#include "sampler/sources/source.h"

#include <papi.h>

enum {
    EVENTS_MOST = 32
};

struct events {
    int count;
    int codes[EVENTS_MOST];
    char names[EVENTS_MOST][PAPI_MAX_STR_LEN];
    bool multiplexed; /* they are more than the CPU can count at once */
};

/* Starts PAPI and chooses from `wanted`, which is "default" or a list. Whatever cannot be counted
 * gets a note. Returns whether any can. */
bool events_choose(struct events *events, const char *wanted, struct reading *reading);

/* Counts a thread, and the threads and processes that it starts from now on. */
struct attachment {
    int task;
    pid_t tid;
    int set, clock;
    double banked[EVENTS_MOST]; /* what to add to the set's values; NAN once they have overflowed */
    long long last[EVENTS_MOST]; /* its values when last read */
    double covered_s;            /* the CPU time counted by then */
};

/* Returns PAPI_OK or PAPI's error. */
int attachment_open(struct attachment *attachment, const struct events *events, int task,
                    pid_t tid);

/* Adds its counts so far to `totals`, and returns the CPU time that they cover. */
double attachment_read(struct attachment *attachment, const struct events *events, double *totals);
void attachment_close(struct attachment *attachment);
