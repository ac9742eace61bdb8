/* The memory that the job needs on this node: from the job's cgroup at every sample, or else from
 * the step's processes at every look. */
#pragma once

#include "sampler/overhead.h"
#include "sampler/processes.h"
#include "sampler/spike.h"
#include "store/recorder.h"

struct memory {
    struct cgroups *cgroups;
    bool by_cgroup;
    bool may_be_last; /* set by the caller before a look after which the step may be killed */
    double sampled_s, looked_s;
    struct cgroup_memory job; /* at the last sample, without profit's own */
    double others_bytes;      /* what the job's other steps and files needed at the last look */
    double samplers_bytes;    /* of the other steps ... */
    double weighed_bytes;     /* ... when the job had this */
    double oom_kills;
    double
        shared_out_bytes; /* the processes' sum, when shared pages were last divided among them */
    int shared_out_count;
    struct spike spike;
};

/* Borrows `cgroups`. */
void memory_open(struct memory *memory, struct cgroups *cgroups, double start_s);

/* At every sample. In the last, the tasks are gone and the level before it has held until now. */
void memory_sample(struct memory *memory, const struct overhead *overhead, bool is_last,
                   double now_s, struct recorder *recorder);

/* After memory_sample(), where the processes have just been looked at. */
void memory_look(struct memory *memory, struct processes *processes,
                 const struct overhead *overhead, bool is_last, double now_s,
                 struct recorder *recorder);
