/* What the sampler and its helpers use. They run inside the job, so it is taken off the job's. */
#pragma once

#include <stddef.h>
#include <sys/types.h>

enum {
    OVERHEAD_PIDS_MOST = 40
};

struct overhead {
    int proc;
    pid_t pids[OVERHEAD_PIDS_MOST]; /* the sampler first */
    size_t count;
    double cpu_s, system_s; /* never fall */
    double memory_bytes;
    double extra_bytes; /* what they may have held beyond that since the last look */
    long ended_faults;
};

/* Both read the processes in `pids`. */
void overhead_read_cpu(struct overhead *overhead);
void overhead_read_memory(struct overhead *overhead);

/* A job's memory also holds the samplers of its other steps. They find each other through locks on
 * a file that all of them have open, the job's memory.stat: each locks the byte at its own pid. */
void overhead_enrol(int file, pid_t pid);

/* The memory of the other samplers that are enrolled there, with their helpers. */
double overhead_read_others(const struct overhead *overhead, int file);
