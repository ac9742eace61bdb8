/* A simulated batch job, whose steps follow each other on all of its nodes. */
#pragma once

#define LAUNCH_S 0.02

struct plan {
    double nodes, seconds, steps, cpus, tasks, gpus, use, interval, id, deadline;
    double start_wall_s;
    const char *spool;
};

/* On that node's steady clock. */
static inline double plan_job_start_s(int node)
{
    return 86400 + 7777.7 * node;
}

static inline double plan_launch_age_s(const struct plan *plan, int step)
{
    return LAUNCH_S + step * plan->seconds / plan->steps;
}
