/* One living process of the step, as last seen. */
#pragma once

#include "sampler/programs.h"
#include "sampler/tasks.h"

#include <sched.h>

struct process {
    pid_t pid;
    bool uses_storage; /* since the last look */
    bool gone;
    bool reaped; /* by the tasks' parent, which gave its last counters */
    struct task *task;
    struct program *program; /* NULL until it has been read */
    int rank;                /* or -1 */
    struct proc_stat stat;
    struct proc_status status, status_before;
    struct usage own;   /* without its children's */
    struct usage whole; /* with those that it waited for */
    struct usage rate;  /* of `own`, each second, between the last two looks */
    double new_faults;  /* minor ones of its own, between the last two looks */
    double inspected_cpu_s;
    double faults_before_exec; /* of the children by which a task started the sampler */
    double proportion; /* of its anonymous and shared pages, what is not counted for another */
    double remote_share, remote_checked_s;
    cpu_set_t *ran_on; /* on machines with several NUMA nodes; owned */
    UT_hash_handle hh;
};

/* The memory that it needs, with shared pages counted in full. */
static inline double process_needed_bytes(const struct proc_status *status)
{
    return status->anon_bytes + status->shared_bytes;
}

/* Every process faults, so any that it has waited for left a trace. */
static inline bool process_has_waited(const struct process *process)
{
    return process->stat.children.of[USAGE_MINOR_FAULTS] > process->faults_before_exec;
}

/* Tells its task and its program that it has needed so much. */
void process_raise_peak(const struct process *process, double bytes);

struct threads;

/* Adds a process to its task as it was last read. */
void process_repeat(struct process *process);

/* Reads the rest of a process whose stat file is in hand, and adds it to its task and program. */
void process_update(struct process *process, const struct proc_stat *stat,
                    struct programs *programs, struct threads *threads);
