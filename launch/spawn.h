/* Starts one of our programs so that it is not its starter's child and holds nothing of its
 * starter's.
 *
 * A program given a lifeline, the writing end of a pipe, is killed with its process group by the
 * kernel as soon as the other end is closed. So root never has to signal a process id, and even a
 * stopped program is never left behind. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* Where the program finds its descriptors. */
enum {
    SPAWN_CHANNEL_FD = 3,
    SPAWN_LIFELINE_FD = 4
};

/* Where it finds the job's LD_LIBRARY_PATH. */
#define SPAWN_JOB_PREFIX "PROFIT_JOB_"
#define SPAWN_LIBRARY_PATH SPAWN_JOB_PREFIX "LD_LIBRARY_PATH"

struct identity {
    uid_t uid;
    gid_t gid;
    const gid_t *groups;
    int group_count;
};

struct spawn {
    char *const *argv;        /* argv[0] is the path; NULL to run nothing and only say `failure` */
    char *const *environment; /* the job's, whose LD_* are left out; with an identity, root's */
    int channel, lifeline;    /* -1 for none */
    const struct identity *identity; /* what root becomes first, or NULL */
    const char *failure; /* with it, standard error is kept and gets this if exec fails */
    /* Makes it a child of the caller's parent instead. Slurm sends a step's signals, but for
     * SIGKILL, only to slurmstepd's own children. The caller must have no threads. */
    bool is_sibling;
    int output; /* its standard output, if not 0 */
};

/* The program starts in a session of its own, with every signal blocked. Returns 0 or -1. */
int spawn_detached(const struct spawn *spawn);

/* Waits for the program at the other end of `lifeline` to exit. If it does in time, copies its
 * answer, which is what it wrote there, and returns that length. Otherwise returns -1. */
ssize_t spawn_wait(int lifeline, double timeout_s, char *answer, size_t size);

/* Both, with a new lifeline that is cut on return. If `spawn` has a lifeline already, the program
 * lives on: it answers on its standard output, and closes that. */
ssize_t spawn_run(const struct spawn *spawn, double timeout_s, char *answer, size_t size);
