/* Task clocks that threads and children inherit. Without a cgroup nothing else counts processes
 * that nobody waits for. They cost at every fork and switch, so they are a last resort. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* Starts zeroed. */
struct clocks {
    int *fds;
    size_t count;
    double closed_s; /* on those that have been closed */
};

/* Counts a thread and all that it starts from now on. */
void clocks_add(struct clocks *clocks, pid_t tid);

/* The CPU time on all, open or closed. */
double clocks_read_s(const struct clocks *clocks);
void clocks_close(struct clocks *clocks);
