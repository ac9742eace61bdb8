/* A way to count hardware events on one thread: through PAPI, or with the kernel's generic events
 * on a CPU that PAPI does not know. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

enum {
    EVENTS_MOST = 32
};

struct counter_set {
    int count;
    int handles[EVENTS_MOST]; /* the backend's own */
};

struct backend {
    /* Whether it knows the event, and its code. */
    bool (*find)(const char *name, int *code);
    /* Whether the CPU can count all of these at once. */
    bool (*fits)(const int *codes, int count);
    /* Starts counting. The events give way to those of other programs. Nothing inherits them. */
    bool (*open)(struct counter_set *set, const int *codes, int count, pid_t tid);
    /* The counts so far, scaled up for any time in which they gave way. */
    bool (*read)(const struct counter_set *set, double *counts);
    void (*close)(struct counter_set *set);
    const char *lacks; /* follows the name of an event that it does not know */
};

/* Starts PAPI. NULL if that cannot count on this CPU. */
const struct backend *papi_backend(void);
extern const struct backend kernel_backend;
