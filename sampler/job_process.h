/* What the sampler tells its sources about a live process of the step. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

struct job_process {
    pid_t pid;
    int task;                       /* Slurm's task id, or -1 */
    bool is_task;                   /* the task's first process, from which the others descend */
    double read_bytes, write_bytes; /* its own so far, without its children's */
};
