/* The samples that are not yet added up. They wait here until their phase and class are known:
 * marks from other nodes arrive late, and so do the symbols of statically linked runtimes. */
#pragma once

#include "sampler/events/holds.h"
#include "sampler/profile/spaces.h"

enum {
    RECENT_MOST = 12288,
    RECENT_THREADS = 2039 /* a prime, since ranks' thread ids often lie at even steps */
};

/* One sample, standing also for those of its thread that were skipped after it. */
struct sample {
    struct place place, caller;
    int task;
    pid_t pid, tid;
    float at_s; /* since recent.from_s */
    float user_s;
    /* Users may not sample the kernel, but its time shows as a gap before a thread's next sample.
     * The timer keeps its beat there, and loses it when the thread leaves its CPU. */
    float kernel_s; /* a gap on the beat */
    float absent_s; /* any other */
    bool at_call;   /* just back from a system call, or so it seems */
    uint8_t class, phase;
};

struct recent_thread {
    pid_t tid;
    uint16_t index; /* of its last sample */
    uint16_t taken; /* how many that one stands for */
    uint64_t steady_ns;
};

struct recent {
    double from_s;
    struct sample *items;
    size_t count;
    size_t offered;
    int stride; /* one sample in this many is kept */
    struct recent_thread threads[RECENT_THREADS];
};

/* Starts afresh at `now_s`, to hold `expected` samples. Returns -1 without memory. */
int recent_restart(struct recent *recent, double now_s, double expected);

/* Returns the sample if it was kept, for the caller to fill in its places and `at_call`. */
struct sample *recent_add(struct recent *recent, const struct ring_sample *raw,
                          const struct record_origin *origin);
void recent_free(struct recent *recent);
