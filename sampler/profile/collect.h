/* Turns the kernel's records into places and recent samples. */
#pragma once

#include "sampler/profile/recent.h"

struct collector {
    struct code code;
    struct spaces spaces;
    struct recent recent;
};

/* A sample or a mapping. */
void collector_take(struct collector *collector, const struct perf_event_header *record,
                    const struct record_origin *origin);
void collector_free(struct collector *collector);
