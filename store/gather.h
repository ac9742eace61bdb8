/* Gathers a step's readings, metric by metric, and turns them into the items of store/part.h.
 * Times are seconds of the step's age. */
#pragma once

#include "store/metrics.h"
#include "store/rows.h"

struct gather_device;

struct gather_items {
    struct rows bytes;
    /* What they last said */
    size_t device;
    unsigned long long from, to;
};

/* Starts zeroed. */
struct gather {
    struct gather_items items;
    struct gather_device *devices;
    size_t device_count;
    bool overflowed; /* a device was left out */
};

enum gather_choice {
    GATHER_VITAL, /* CPU time, memory and bytes moved */
    GATHER_ALL,
    GATHER_LAST /* also peaks that still wait for a span */
};

/* A span that leaves a gap, or is much wider than `row_s`, starts a row of its own. With `row_s`
 * infinite none does, so that nothing grows. */
void gather_add(struct gather *gather, enum metric metric, const char *device, double from_s,
                double to_s, double value, double row_s);
void gather_peak(struct gather *gather, enum metric metric, const char *device, double value);

/* Moves what has been gathered into `items`. */
void gather_close(struct gather *gather, enum gather_choice choice);

/* Appends what `items` would hold after that, and changes nothing. */
void gather_peek(const struct gather *gather, struct rows *items);

/* Empties `items` for the next record. */
void gather_restart(struct gather *gather);
void gather_free(struct gather *gather);
