/* The counters that the kernel keeps for a process, and adds to its parent's when that waits. */
#pragma once

enum usage_kind {
    USAGE_USER_S,
    USAGE_SYSTEM_S,
    USAGE_MINOR_FAULTS,
    USAGE_MAJOR_FAULTS,
    /* The rest are in the order of /proc/PID/io. */
    USAGE_READ_BYTES,
    USAGE_WRITE_BYTES,
    USAGE_READ_CALLS,
    USAGE_WRITE_CALLS,
    USAGE_STORAGE_READ_BYTES,
    USAGE_STORAGE_WRITE_BYTES,
    USAGE_COUNT
};

struct usage {
    double of[USAGE_COUNT];
};

static inline void usage_add(struct usage *sum, const struct usage *more, double factor)
{
    for (int i = 0; i < USAGE_COUNT; i++)
        sum->of[i] += factor * more->of[i];
}

/* Raises each counter to that of `other`, where that is known and higher. */
static inline void usage_raise(struct usage *usage, const struct usage *other)
{
    for (int i = 0; i < USAGE_COUNT; i++)
        if (other->of[i] > usage->of[i])
            usage->of[i] = other->of[i];
}

static inline double usage_cpu_s(const struct usage *usage)
{
    return usage->of[USAGE_USER_S] + usage->of[USAGE_SYSTEM_S];
}
