/* Opens perf events as a user may: on threads of their own, and in user mode. */
#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>

/* Completes `attr`. `tid` is 0 for the caller, and `group` -1 for none. Returns a descriptor, or -1
 * with errno set. */
int event_open(struct perf_event_attr attr, pid_t tid, int group);

/* 0 if this process may open events, or else the errno of the refusal. It opens none, since the
 * first on a node takes the kernel milliseconds. */
int events_refusal(void);

/* The seconds on a clock event, or 0 if it cannot be read. */
double event_read_s(int fd);
