/* What the sampler and its helpers use. They run inside the job, so it is taken off the job's. */
#pragma once

#include <stddef.h>
#include <sys/types.h>

enum {
    OVERHEAD_PIDS_MOST = 40
};

struct overhead {
    pid_t pids[OVERHEAD_PIDS_MOST]; /* the sampler first */
    size_t count;
    double cpu_s, system_s; /* never fall */
    double memory_bytes;
    double peak_bytes; /* the most that they can have held at once */
};

/* Both read the processes in `pids`. */
void overhead_read_cpu(struct overhead *overhead);
void overhead_read_memory(struct overhead *overhead, int proc);
