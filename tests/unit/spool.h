/* Makes spool folders through the real recorder, merges them, and asks the result. */
#pragma once

#include "store/merge.h"
#include "store/recorder.h"

#define SPOOL_WALL_S 1.8e9

/* The steady clock of the host n1 reads 1000 s at the job's start, and its wall SPOOL_WALL_S. */
#define SPOOL_START_S 1000.0

struct spool {
    const char *folder, *path;
    const char *kind, *state;
    struct merge_node nodes[4];
    struct merge_job job;
    struct merge_result result;
};

/* A job of kind srun on the nodes n1 and up, with 2 CPUs each. */
void spool_open(struct spool *spool, const char *name, size_t node_count, double span_s);

/* For recorder_open(): one task, measured through cgroups, on a node whose wall clock is right if
 * its steady clock is the host's. */
struct step_start spool_step(const char *node, const char *step, double steady_s);

/* A whole step that uses `cores` and holds `memory_bytes`, sampled each second. */
void spool_run(const struct spool *spool, struct step_start start, double length_s, double cores,
               double memory_bytes);
void spool_end(struct recorder *recorder, double now_s);
void spool_launch(const struct spool *spool, const char *host, const char *step, double launched_s,
                  int nodes);
void spool_merge(struct spool *spool);

/* The first value of a query on the merged file. Text lasts until the next call. */
double spool_number(const struct spool *spool, const char *sql);
const char *spool_text(const struct spool *spool, const char *sql);
