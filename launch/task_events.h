/* The perf events that a task opens on itself just before its exec, for the sampler to read: until
 * then nothing else may attach to it, and afterwards threads would be missed. */
#pragma once

/* One message can carry this many descriptors, with room for a few others. */
enum {
    TASK_EVENTS_MOST = 240
};

/* Opens inherited sampling events, close-on-exec, and returns how many; or -1 with errno set.
 * `local_task` of `local_tasks` lets a node's tasks share a budget of descriptors; a task that is
 * left out gets 0. Safe after fork() in a program with threads. */
int task_events_open(int fds[TASK_EVENTS_MOST], int local_task, int local_tasks);
