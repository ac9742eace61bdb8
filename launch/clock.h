/* The two clocks. Durations always come from the steady one, which no adjustment can step. */
#pragma once

#include <sys/time.h>
#include <time.h>

static inline double clock_read_s(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static inline double clock_seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

static inline double clock_steady_s(void)
{
    return clock_read_s(CLOCK_MONOTONIC);
}

static inline double clock_wall_s(void)
{
    return clock_read_s(CLOCK_REALTIME);
}
