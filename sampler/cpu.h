/* The step's CPU time, from the best source that the site's set-up leaves. */
#pragma once

#include "sampler/events/clocks.h"
#include "sampler/overhead.h"
#include "sampler/processes.h"
#include "store/recorder.h"

struct cpu {
    enum {
        CPU_BY_CGROUP,
        CPU_BY_TASK_CLOCK, /* by processes, and by `clocks` where some stray */
        CPU_BY_PROCESSES
    } method;
    struct cgroup *cgroup;
    double until_s;          /* recorded up to here */
    double user_s, system_s; /* so far; they never fall */
    double system_share;     /* of all of it, when last known */
    struct clocks clocks;    /* opened and closed by sampler/events/watch.h */
    double clock_s, unstolen_s, unstolen_share, node_busy, node_stolen;
};

/* Borrows `cgroup`. */
void cpu_open(struct cpu *cpu, struct cgroup *cgroup, double start_s);
const char *cpu_method_name(const struct cpu *cpu);

/* Records the time used since the last call, and returns it, or NAN if it cannot be read. */
double cpu_sample(struct cpu *cpu, const struct processes *processes,
                  const struct overhead *overhead, bool looked, double now_s,
                  struct recorder *recorder);
