/* The tasks' perf events, and the ring buffers that they write to: one for each CPU, shared by all
 * tasks. They are locked memory of the sampler's, so the tasks keep all of their own allowance. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ring;
struct ring_event;

/* Starts zeroed. */
struct rings {
    struct ring *items;
    size_t count;
    struct ring_event *events;
    size_t event_count;
    size_t next;           /* the ring that the next event most likely belongs to */
    size_t smallest_bytes; /* of any ring */
};

/* Takes `fd`, even on failure. The more `cpus` there are, the smaller each one's ring. Returns -1
 * with errno set. */
int rings_add(struct rings *rings, int fd, int task, int cpus);

/* Pauses or resumes all events, and their copies in threads and children. */
void rings_enable(const struct rings *rings, bool enable);

/* The task whose event wrote a sample, or -1. */
int rings_task_of(const struct rings *rings, uint64_t event_id);

/* Empties the rings. A record is valid during its call. Samples come after all other records,
 * since a library that was mapped on one CPU may be sampled on another. Returns how full the
 * fullest ring was, from 0 to 1. */
typedef void ring_visit(const struct perf_event_header *record, void *user);
double rings_drain(struct rings *rings, ring_visit *visit, void *user);

/* Ends the sampling of all tasks, and leaves `rings` zeroed. */
void rings_free(struct rings *rings);
