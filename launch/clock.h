/* The two clocks. Durations always come from the steady one, which no adjustment can step. */
#pragma once

#include <time.h>

static inline double clock_read_s(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static inline double clock_steady_s(void)
{
    return clock_read_s(CLOCK_MONOTONIC);
}

static inline double clock_wall_s(void)
{
    return clock_read_s(CLOCK_REALTIME);
}
