/* srun's record of a step, which tells a node with no step from one whose data is missing, and
 * relates the nodes' clocks. store/merge.h has the format. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct launch {
    const char *spool;
    uint32_t job, step, tasks, nodes;
    uint32_t noted_job; /* whose later sruns are told if this one waits in vain, or 0 */
    double asked_s, launched_s;
    bool names_job; /* also leave the file by which `profit report JOB` finds the spool */
};

/* Writes in a thread, so that a file system that hangs does not hold up the step. */
void launch_log_start(const struct launch *launch);

/* Gives that thread a moment, if it still needs one. */
void launch_log_finish(void);
