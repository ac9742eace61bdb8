/* Finds memory that a step held only between two looks, from the high-water marks that the kernel
 * keeps. None of them says it outright: the cgroup's counts page cache, and a process's counts
 * mapped files and pages that it shares. */
#pragma once

#include "sampler/processes.h"

/* The state at the last look. Starts zeroed. */
struct spike {
    double level_bytes, charge_peak_bytes, spare_bytes, storage_bytes;
    double highest_bytes;                                 /* level or spike */
    double process_peak_bytes, file_bytes, largest_bytes; /* the most of any one process */
    struct usage late_total;
    double late_cache_bytes, late_written_bytes; /* what the statistics may still lack of each */
};

/* The most that the step needed since the last look, or 0 if that was about `level_bytes`, its need
 * now. `charge` is its cgroup's, or all NAN. `ours_bytes` is what profit may have added to it
 * meanwhile. */
double spike_find(struct spike *spike, const struct processes *processes, double level_bytes,
                  const struct cgroup_charge *charge, double ours_bytes);

/* The kernel may bring a cgroup's statistics up to date only every two seconds. Returns the memory
 * that they lack so far: what the charge shows beyond them, as far as processes hold it or wrote it
 * into files in memory. Call at every look. */
double spike_find_late(struct spike *spike, const struct processes *processes,
                       const struct cgroup_memory *step, const struct cgroup_charge *charge);
