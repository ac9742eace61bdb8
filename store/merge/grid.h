/* One node's series on the job's bins. Times are the job's. */
#pragma once

#include "store/merge/cover.h"
#include "store/part.h"

struct grid_edge;

/* One metric of one device. After grid_finish(), a value or a peak is NAN where it is unknown. */
struct line {
    double *values, *peaks;
    double *covered_s;
    struct cover cover;      /* of a metric that steps do not add to */
    struct grid_edge *edges; /* of a gauge that they do */
    size_t edge_count;
};

struct grid_device {
    const char *name; /* "" for the node itself */
    struct line *lines[METRIC_COUNT];
};

/* The caller sets the first group, zeroes the rest, and calls grid_free(). */
struct grid {
    int bins;
    double bin_s;
    bool memory_once;     /* the metrics of scope MEMORY are the whole job's */
    const bool *has_peak; /* by metric */

    double bins_per_s;
    struct grid_device *devices; /* the node itself is first */
    size_t device_count, last_device;
    struct line busy;  /* when a step ran, or may have */
    struct line blind; /* when a step's data is missing, or has yet to come */
    bool failed;       /* memory ran out */
};

void grid_start(struct grid *grid);
void grid_add_step(struct grid *grid, double from_s, double to_s);
void grid_add_missing(struct grid *grid, double from_s, double to_s);

/* Where steps read the same thing, the piece that is added first counts. Borrows its device. */
void grid_add(struct grid *grid, const struct piece *piece);

/* `cpus` is the job's on the node, or NAN. */
void grid_finish(struct grid *grid, double cpus);
void grid_free(struct grid *grid);

/* Moves what lies a little above a bin's CPU time into its neighbours (spill.c). */
void grid_spill(const struct grid *grid, double *user_s, double *system_s, double cpus);
