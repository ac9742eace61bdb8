/* Finds memory that a step held only between two looks, from the high-water marks that the kernel
 * keeps. None of them says it outright: the cgroup's counts page cache, and a process's counts
 * mapped files and pages that it shares. Page faults tell a process's own pages from a file's. */
#pragma once

#include "sampler/processes.h"

/* What a process is known to have had of its own, and the most that its faults allow. */
struct spike_room {
    double known_bytes, most_bytes;
};

/* The state at the last look. Starts zeroed. */
struct spike {
    double level_bytes, charge_peak_bytes, spare_bytes, storage_bytes;
    double faults, huge_faults;
    double process_bytes;                                 /* the largest need of one */
    double highest_bytes;                                 /* level or spike */
    double certain_bytes;                                 /* the part that was surely no file */
    double process_peak_bytes, file_bytes, largest_bytes; /* the most of any one process */
    struct spike_room ended;                              /* the largest of those that have ended */
    struct usage late_total;
    double late_cache_bytes, late_written_bytes; /* what the statistics may still lack of each */
};

struct spike_look {
    double level_bytes;          /* the step's need now */
    struct cgroup_charge charge; /* its cgroup's, or all NAN */
    double ours_bytes;           /* what profit may have added to that since the last look */
    double huge_faults;          /* a running count that takes in the step's, or NAN */
};

struct spike_found {
    double needed_bytes; /* the most since the last look, or 0 if that was about the level */
    double mapped_bytes; /* the most of files in any one process, or 0 if that was little */
};

/* Also raises the peaks of the processes' tasks and programs. */
struct spike_found spike_find(struct spike *spike, const struct processes *processes,
                              const struct spike_look *look);

/* Whether the charge was at its limit at the last look, or has reached it since. A kill for memory
 * then shows that its whole mark was need, as the kernel takes back the cache before it kills. */
bool spike_met_limit(const struct spike *spike, const struct cgroup_charge *charge);

/* Whether the highest need so far may in part have been a mapped file. */
bool spike_is_bound(const struct spike *spike);

/* The kernel may bring a cgroup's statistics up to date only every two seconds. Returns the memory
 * that they lack so far: what the charge shows beyond them, as far as processes hold it or wrote it
 * into files in memory. Call at every look. */
double spike_find_late(struct spike *spike, const struct processes *processes,
                       const struct cgroup_memory *step, const struct cgroup_charge *charge);
