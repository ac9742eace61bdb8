/* Merges a job's spool folder into its SQLite file. The folder holds:
 *   NODE.part      the records of all steps on that node
 *   HOST.launches  from srun, a line for each step: "STEP\tASKED_S\tLAUNCHED_S\tTASKS\tNODES\n",
 *                  with HOST's steady clock when srun started and when it launched the tasks,
 *                  and the numbers of tasks and nodes
 *   marks/HOST     from `profit mark` (store/marks.h)
 * and files that only the caller reads. */
#pragma once

#include "common/error.h"
#include "store/rows.h"

#include <stdbool.h>

struct merge_node {
    const char *name;
    int cpus;            /* 0: take what the node's part says */
    int gpus;            /* -1 where unknown */
    double memory_bytes; /* what the job was given there, for a node whose part does not say */
};

struct merge_job {
    struct rows facts; /* one row of the table job, less the columns that the merge works out */
    const struct merge_node *nodes; /* all allocated; a part from any other node is added */
    size_t node_count;
    const char *host;      /* whose steady clock the next two are on */
    double start_steady_s; /* NAN: with the first launch or step */
    double end_steady_s;   /* NAN: with the last data */
    double start_wall_s;   /* on that host; places nodes to which it launched no step */
    double wait_s;         /* how long to wait for launched steps that have no end mark */
    const char *lost_step; /* a step on `host` known to have lost its sampler: not waited for */
    /* Or 0. A large job's nodes are left out, evenly, so as to end well before. */
    double deadline_s;
    /* Or NULL. For a job that has ended while its steps may run on: makes them write what they
     * have. Those that then do count as having ended with the job. */
    void (*steps_ask)(void *user);
    void *user;
    bool coarse; /* the series get no more bins than the largest job's */
};

struct merge_result {
    bool coarsened;    /* `coarse` has cost it bins */
    bool complete;     /* every step is closed and whole */
    bool exhausted;    /* all was read and no more can come, so the parts may be removed */
    bool unread;       /* some data is there, but was left out for the deadline or a failure */
    bool empty;        /* all was read, and no part held any data */
    char problem[256]; /* if not complete, one line that names what is missing or cut short */
    double elapsed_s;
};

/* Writes the database into the empty or new file `path`, with no journal beside it; the caller
 * renames it. The state COMPLETED or FAILED becomes OUT_OF_MEMORY where the batch step had a kill
 * for memory, or any step in a job of kind srun, step or run. */
int merge_spool(const char *spool, const struct merge_job *job, const char *path,
                struct merge_result *result, struct error *error);
