/* Finds the step's threads in /proc, and how much each runs and switches. It is far cheaper than a
 * look (sampler/processes.h), and costs the threads nothing. */
#pragma once

#include "sampler/processes.h"

struct hold;

/* What a thread did in a stretch in which it ran for long enough to tell. */
struct pace {
    double run_s;
    double runnable_s; /* with its waiting for a core */
    double span_s;
    double switches;
};

struct scouted {
    pid_t pid, tid;
    int task;         /* Slurm's id, or -1 */
    bool has_run;     /* since the round before */
    struct pace pace; /* zero unless a stretch ended in this round */
    struct proc_schedstat now, before;
    double before_s;
    unsigned listed; /* the last round in which its process's threads were listed */
    /* The rest is the caller's, and starts zeroed. */
    struct hold *hold; /* a thread that has one is not forgotten */
    bool was_held;
    double shunned_until_s, shunning_s;
    UT_hash_handle hh;
};

/* Starts zeroed, but for `at_s`, which is the step's start. */
struct scout {
    struct scouted *table;
    double at_s;
    unsigned round;
    bool minds_strays; /* the caller sets it */
    bool saw_stray;    /* a new child, whose parent waits for none; the caller clears it */
};

/* Starts from the processes of the last look, and follows their children. Returns whether it found
 * a new thread. */
bool scout_round(struct scout *scout, const struct processes *processes, double now_s);
void scout_close(struct scout *scout);
