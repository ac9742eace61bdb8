/* A simulated node with cgroup v2, two sockets, InfiniBand, Lustre, RAPL and AMD GPUs, and the step
 * that runs on it. It writes its files when they are about to be read. */
#pragma once

#include "launch/usage.h"

#include <stdbool.h>
#include <sys/types.h>

enum {
    MACHINE_RANK_THREADS = 3, /* of which two hardly run */
    MACHINE_PARENT = 5000000  /* above any real process id */
};

extern struct machine {
    int index; /* among the job's nodes */
    int cpus, gpus, ranks;
    double use;         /* the share of what it could use that a rank does */
    double job_start_s; /* on its steady clock, as are the rest */
    double now_s;
    struct {
        double start_s, end_s;
        bool is_batch; /* a script that only waits */
    } step;
} machine;

static inline int machine_tasks(void)
{
    return machine.step.is_batch ? 1 : machine.ranks;
}

static inline pid_t machine_pid(int task)
{
    return MACHINE_PARENT + 1 + MACHINE_RANK_THREADS * task;
}

/* The CPU time that a rank would have used by then, since the job's start. */
double machine_busy_s(double at_s);

/* What one task of the step has used so far. */
struct usage machine_task_usage(void);

/* The CPU time that the step's sampler is taken to have used. */
static inline double machine_sampler_s(void)
{
    return 3e-4 * (machine.now_s - machine.step.start_s);
}

/* What never changes. */
void machine_boot(void);

void machine_show_cgroups(void);
void machine_show_processes(void);
void machine_show_devices(void);
void machine_show_gpus(void);
