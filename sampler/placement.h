/* The record of one busy thread, which outlives it. */
#pragma once

#include "sampler/process.h"

enum {
    PLACEMENT_FAVOURITES = 4
};

struct placement {
    pid_t pid, tid;
    int rank;
    const struct task *task;
    const struct program *program;
    bool living; /* a thread points here */
    double start_s, end_s, cpu_s, run_wait_s, remote_share;
    int looks;
    struct {
        int cpu, looks;
    } favourites[PLACEMENT_FAVOURITES];
    cpu_set_t seen, allowed;
};

/* Notes that the thread has run since the last look, lastly on `cpu`. */
void placement_note(struct placement *placement, struct process *process, int cpu);

void placements_snapshot(struct placement *const *placements, size_t count, struct rows *rows);
