/* Which hardware events are counted. For profit-papi alone. */
#pragma once

#include "sampler/counters/backend.h"
#include "sampler/sources/source.h"

struct events {
    const struct backend *backend;
    int count;
    int codes[EVENTS_MOST];
    char names[EVENTS_MOST][128];
    /* A group is as many as the CPU counts at once. Group g ends where g + 1 starts. */
    int group_count, group_starts[EVENTS_MOST + 1];
};

/* Whether the node has counters, or else a note. It costs far less than starting PAPI. */
bool events_offered(struct reading *reading);

/* Chooses from `wanted`, which is "default" or a list. Whatever cannot be counted gets a note.
 * Returns whether any can. */
bool events_choose(struct events *events, const char *wanted, struct reading *reading);
