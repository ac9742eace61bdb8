/* The step's tasks on this node, as they announce themselves and as their parent reaps them. */
#pragma once

#include "launch/message.h"
#include "sampler/proc.h"
#include "store/rows.h"

struct task {
    int id;
    pid_t pid; /* 0 until announced */
    bool ended;
    int status;
    char program[PROC_NAME_SIZE];
    double program_cpu_s; /* of the process that gave it that name */
    struct usage settled; /* of its processes that are gone and in no living parent's counters */
    struct usage total;
    double io_wait_s, memory_peak_bytes, swap_peak_bytes;
    /* Sums over its living processes, during a look */
    struct usage living;
    double memory_bytes, swap_bytes;
};

/* One more task than `count` gathers the processes that belong to no known one. */
struct tasks {
    struct task *items;
    int count, announced, ended;
    struct usage reaped; /* the parent's last total */
    double largest_bytes;
};

int tasks_open(struct tasks *tasks, int count);
void tasks_close(struct tasks *tasks);

/* Never NULL. */
struct task *tasks_find(struct tasks *tasks, int local_task);

/* Returns what the reaped process used, with the descendants that it waited for. */
struct usage tasks_reap(struct tasks *tasks, const struct message *message);

/* The worst wait status so far, or -1. */
int tasks_status(const struct tasks *tasks);
void tasks_snapshot(const struct tasks *tasks, struct rows *rows);
