/* What the sampler tells its sources about a live process of the step. */
#pragma once

#include <sys/types.h>

struct job_process {
    pid_t pid;
    pid_t counted_tid; /* in the counters' list: not 0 where this stands for a thread to count */
    double read_bytes, write_bytes; /* its own so far, without its children's */
};
