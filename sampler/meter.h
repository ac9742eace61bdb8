/* One sample of a step: its CPU time and memory, and a look at its processes when the budget for
 * that allows. It is given the root folder and the time, so it runs on a simulated machine too. */
#pragma once

#include "sampler/cpu.h"
#include "sampler/memory.h"

struct meter_setup {
    int root;
    pid_t parent;
    int tasks, job_nodes;
    double memory_limit_bytes; /* NAN for none */
};

struct meter {
    const struct step_context *context;
    struct recorder *recorder;
    struct cgroups cgroups;
    struct processes processes;
    struct cpu cpu;
    struct memory memory;
    struct overhead overhead; /* the caller keeps its list of processes up to date */
    double memory_limit_bytes;
    bool told_to_stop; /* the caller sets it from SIGTSTP until SIGCONT */
    bool was_frozen;   /* the caller sets it for a sample that it overslept */
    bool must_look;    /* the caller sets it to have a sample at once, and with a look */
    bool has_tasks;    /* false once no task's own process is left */
    double sampled_s, looked_s, look_due_s, look_credit_s, look_cost_s, pressure_s;
    double busy_cores, threads, recorded_overhead_s;
    double suspended_s; /* since the last look */
    double pressures_s[3];
    struct usage recorded;
};

/* Borrows `context`. Whatever it returns, meter_close() may follow. */
int meter_open(struct meter *meter, const struct step_context *context,
               const struct meter_setup *setup);
void meter_close(struct meter *meter);

/* Returns whether it looked at the processes. */
bool meter_sample(struct meter *meter, double now_s, bool is_last);

/* Records what profit itself has used up to now, as part of the sample at `sampled_s`. */
void meter_record_overhead(struct meter *meter, double from_s);

/* Whether the job is so near its limit that profit must not take more memory. */
bool meter_is_frugal(const struct meter *meter);
