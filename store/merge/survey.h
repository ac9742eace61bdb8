/* What a first pass over the spool folder finds: which steps ran where and when, and what is
 * missing. It holds no series, so it stays small. */
#pragma once

#include "store/merge.h"
#include "store/merge/pace.h"
#include "store/part.h"

#include <sys/types.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

/* A machine with a clock of its own: one of the job's nodes, or a host on which srun ran. */
struct node {
    int id; /* in the table node; 0 for a host that is none */
    struct merge_node given;
    off_t part_size; /* how much of its part was surveyed */
    bool torn;
    bool left_out;      /* for lack of time */
    int read_errno;     /* of its part */
    int launches_errno; /* of its record of launches */
    double asked_s;     /* where its data ended when the steps were asked for more; or INFINITY */
    struct visit *visits;
    size_t visit_count;
    double wall_ahead_s; /* its wall clock less its steady clock, at its first step; or NAN */
    double shift_s;      /* added to its steady clock, gives the job's time; or NAN */
    UT_hash_handle hh;
    char name[];
};

struct step {
    int id;
    const struct node *launcher; /* or NULL; the next two are on its clock */
    double asked_s, launched_s;
    int nodes, tasks;             /* as launched, or 0 */
    const struct node *only_node; /* where the batch step runs */
    /* Gathered from the visits, in the job's time */
    int nodes_found, tasks_found, status;
    double start_s, end_s;
    bool has_exited; /* by itself, on some node */
    int seen_on;     /* the last node whose merge met it */
    UT_hash_handle hh;
    char name[];
};

/* A step on a node, by the node's clock. */
struct visit {
    struct step *step;
    double start_s, end_s;
    int tasks, status;
    bool closed;
};

struct survey {
    const char *spool;
    const struct merge_job *job;
    struct node *nodes; /* hashed by name, as are the steps */
    struct step *steps;
    struct node *host;
    int node_count;
    bool batch;
    struct pace pace;
    bool hurried;       /* some node is left out */
    double interval_s;  /* the shortest of any step, or NAN */
    struct rows buffer; /* the file that was read last */
    /* Set by survey_place() */
    double span_s, start_time;
};

/* Reads the folder, and again for up to job->wait_s while steps are open. `survey` starts with its
 * spool and job, and the caller calls survey_free() either way. */
int survey_take(struct survey *survey, bool batch, struct error *error);
void survey_free(struct survey *survey);

/* Puts all clocks on the job's time, and numbers and sorts the steps by their start. */
void survey_place(struct survey *survey);

/* Returns whether there is time for the node at the survey's pace. There always is for the host. */
bool survey_has_time(struct survey *survey, struct node *node);

/* Whether a step whose last record on `node` is at `end_s` has no more to tell of the job. */
bool survey_is_over(const struct node *node, bool closed, double end_s);

/* Whether the script ended just after launching the step, which it did not wait for. Slurm then
 * kills srun, so the step may never start on some nodes, and its lack of data is no loss. */
bool survey_is_stillborn(const struct survey *survey, const struct step *step);

struct step *survey_step(const struct survey *survey, const char *name);

/* Reads again what was surveyed of the node's part. It lasts until the next call. */
int survey_read_part(struct survey *survey, struct node *node, struct part *part,
                     struct error *error);
