/* The step's CPU time, from the best source that the site's set-up leaves. */
#pragma once

#include "sampler/overhead.h"
#include "sampler/processes.h"
#include "store/recorder.h"

struct cpu {
    enum {
        CPU_BY_CGROUP,
        CPU_BY_TASK_CLOCK,
        CPU_BY_PROCESSES
    } method;
    struct cgroup *cgroup;
    double until_s;          /* recorded up to here */
    double user_s, system_s; /* so far; they never fall */
    double system_share;     /* of all of it, when last known */
    double clock_s, unstolen_s, unstolen_share, node_busy, node_stolen;
};

/* Borrows `cgroup`. */
void cpu_open(struct cpu *cpu, struct cgroup *cgroup, double start_s);
const char *cpu_method_name(const struct cpu *cpu);

/* Records the time used since the last call, and returns it; or NAN where only a look at the
 * processes can tell and `looked` is false. */
double cpu_sample(struct cpu *cpu, const struct processes *processes,
                  const struct overhead *overhead, bool looked, double now_s,
                  struct recorder *recorder);
