/* Turns the kernel's records into places and recent samples. */
#pragma once

#include "sampler/profile/recent.h"
#include "sampler/profile/rings.h"

struct collector {
    struct rings rings;
    struct code code;
    struct spaces spaces;
    struct recent recent;
    struct batch batch;
    double forks; /* new processes and threads so far, estimated */
};

/* Empties the rings, and returns how full the fullest was. */
double collector_drain(struct collector *collector, double now_s, struct batch batch);

/* The same for one record, a sample or any other. */
void collector_take(const struct perf_event_header *record, void *collector);
void collector_free(struct collector *collector);
