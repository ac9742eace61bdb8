/* The perf events that a task opens on itself just before its exec, for the sampler to read: until
 * then nothing else may attach to it, and afterwards threads would be missed. */
#pragma once

#include <stdint.h>

enum {
    TASK_EVENTS_MOST = 1024, /* one for each CPU, which is more than one message can carry */
    TASK_STACK_WORDS = 16
};

/* What follows the header of each sample that these events write. */
struct task_sample {
    uint64_t address;
    uint32_t pid, tid;
    uint64_t steady_ns;
    uint64_t event_id;
    uint64_t period_ns;
    uint64_t register_abi;
    uint64_t link; /* rcx on x86-64, which a system call leaves equal to `address`; else the
                      register that holds the return address */
    uint64_t stack_room;
    uint64_t stack[TASK_STACK_WORDS];
    uint64_t stack_bytes;
};

/* Opens inherited sampling events, close-on-exec and in the order of their CPUs, and returns how
 * many; or -1 with errno set. `local_task` of `local_tasks` lets a node's tasks share a budget of
 * descriptors; a task that is left out gets 0. Safe after fork() in a program with threads. */
int task_events_open(int fds[TASK_EVENTS_MOST], int local_task, int local_tasks);
