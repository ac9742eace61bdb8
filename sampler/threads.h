/* The step's threads: how long they waited for a core or for storage, and where they ran. */
#pragma once

#include "sampler/process.h"

/* What one look found, since the look before. */
struct thread_sums {
    double count, run_wait_s, io_wait_s, switches;
};

struct thread;
struct placement;

/* Starts zeroed, but for the first two. */
struct threads {
    int proc;
    size_t kept_most; /* how many of the busiest are remembered */
    struct thread *table;
    struct placement **busiest;
    size_t busiest_count;
    double now_s, span_s;
    struct thread_sums sums;
};

/* A look is one begin, a visit to each process, and one end. `span_s` is the time since the last
 * look, less any suspension. */
void threads_begin(struct threads *threads, double now_s, double span_s);
struct thread_sums threads_end(struct threads *threads);

/* Visits a process of one thread if that has not run since the last look, and returns whether. */
bool threads_visit_idle(struct threads *threads, const struct process *process);

/* With `io`, also adds up the I/O counters of the process's threads there. */
void threads_visit(struct threads *threads, struct process *process, struct usage *io);

void threads_snapshot(const struct threads *threads, struct rows *rows);
void threads_close(struct threads *threads);
