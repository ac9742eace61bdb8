/* The dear tier of sampling: a look at each of the step's processes and threads.
 *
 * A waited-for child's counters pass to its parent, so the step's total is the sum over the living,
 * plus what the tasks' parent has reaped, plus the last sight of those that nobody waited for. */
#pragma once

#include "sampler/cgroup.h"
#include "sampler/job_process.h"
#include "sampler/members.h"
#include "sampler/numa.h"
#include "sampler/threads.h"

struct processes {
    int proc;
    const struct cgroup *cgroup; /* that lists them, if its folder is open */
    struct members members;
    struct tasks tasks;
    struct programs programs;
    struct threads threads;
    struct numa numa;
    struct process *table; /* parents before their children */
    const pid_t *ours;     /* during a look: profit's own, which are left out */
    size_t our_count;
    struct usage total;       /* never falls */
    struct usage unexplained; /* by any program, at the last look */
    int living;               /* at the last look, without zombies */
    unsigned looks;
    int vanished;    /* at the last look */
    bool has_strays; /* some process was seen that nobody will wait for, or that waits for none */
};

/* `root` is open on "/", or on a tree that stands for it. Borrows `context` and `cgroup`. */
int processes_open(struct processes *processes, int root, const struct step_context *context,
                   const struct cgroup *cgroup, pid_t parent, int tasks);
void processes_close(struct processes *processes);

/* NULL unless the last look found it, or it is a task. */
struct process *processes_find(const struct processes *processes, pid_t pid);

/* For MESSAGE_TASK_START and for MESSAGE_REAPED. */
void processes_add_task(struct processes *processes, const struct message *message);
void processes_reap(struct processes *processes, const struct message *message);

struct look {
    double now_s, span_s; /* the time since the last look, less any suspension */
    bool search;          /* for new processes */
    const pid_t *ours;
    size_t our_count;
};
struct thread_sums processes_look(struct processes *processes, const struct look *look);

/* The CPU time of all so far: that of the last look, and what those seen in it have used since. */
double processes_read_cpu_s(const struct processes *processes);

/* The state, as a letter of proc(5), of the first task that is still there; 0 if none is. */
char processes_task_state(const struct processes *processes);

/* The caller frees the list. */
struct job_process *processes_list(const struct processes *processes, size_t *count);

/* `cpu_s` is the step's exact total, which may exceed what the processes account for. */
void processes_snapshot(struct processes *processes, double cpu_s, struct rows *rows);
