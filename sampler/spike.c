#include "sampler/spike.h"

#include <math.h>

/* The kernel counts pages in batches, so smaller differences mean nothing. */
static const double NOISE_BYTES = 8 << 20;
static const double CACHE_OVERHEAD = 1.06; /* its index and buffer heads */

struct bounds {
    double least_bytes, most_bytes; /* the second is NAN without a cgroup */
};

/* From the cgroup's mark, less the most and the least cache that it can have held then. Cache grows
 * only by reading and writing, so a file that came and went between two looks is allowed for. */
static struct bounds by_charge(struct spike *spike, const struct processes *processes,
                               double level_bytes, const struct cgroup_charge *charge,
                               double ours_bytes)
{
    double storage_bytes = processes->total.of[USAGE_STORAGE_READ_BYTES] +
                           processes->total.of[USAGE_STORAGE_WRITE_BYTES];
    double grown_bytes = CACHE_OVERHEAD * (storage_bytes - spike->storage_bytes);
    double spare_bytes = fmax(charge->current_bytes - level_bytes, 0);
    double spare_most_bytes = fmax(spare_bytes, spike->spare_bytes + grown_bytes);
    /* At the limit a spike evicts cache, and some file systems refill it without counting. */
    double spare_least_bytes = charge->peak_bytes > 0.9 * charge->limit_bytes
                                   ? 0
                                   : fmax(fmin(spike->spare_bytes, spare_bytes - grown_bytes), 0);
    bool has_risen = charge->peak_bytes > spike->charge_peak_bytes;
    spike->charge_peak_bytes = charge->peak_bytes;
    spike->spare_bytes = spare_bytes;
    spike->storage_bytes = storage_bytes;
    return (struct bounds){has_risen ? charge->peak_bytes - spare_most_bytes - ours_bytes : 0,
                           charge->peak_bytes - spare_least_bytes};
}

/* From living processes whose mark has risen above what they hold now, on top of what the others
 * held throughout. */
static double by_living(struct spike *spike, const struct processes *processes, double level_bytes)
{
    double spiked_bytes = 0, others_before_bytes = spike->level_bytes, others_bytes = level_bytes;
    for (const struct process *process = processes->table; process; process = process->hh.next) {
        const struct proc_status *now = &process->status, *before = &process->status_before;
        spike->process_peak_bytes = fmax(spike->process_peak_bytes, now->peak_bytes);
        spike->file_bytes = fmax(spike->file_bytes, now->file_bytes);
        if (!(now->peak_bytes > before->peak_bytes &&
              now->peak_bytes > now->rss_bytes + NOISE_BYTES))
            continue;
        spiked_bytes += now->peak_bytes - process->file_peak_bytes;
        others_before_bytes -= process->proportion * process_needed_bytes(before);
        others_bytes -= process->proportion * process_needed_bytes(now);
    }
    return spiked_bytes > 0 ? spiked_bytes + fmax(fmin(others_before_bytes, others_bytes), 0) : 0;
}

/* From the largest process that was waited for, if it was never seen so large. Where mapped files
 * made up most of what was seen, they are taken to make up the rest too. */
static double by_reaped(struct spike *spike, const struct processes *processes)
{
    double largest_bytes = processes->tasks.largest_bytes;
    bool is_new = largest_bytes > spike->largest_bytes;
    bool maps_files = spike->file_bytes > fmax(8 * NOISE_BYTES, spike->process_peak_bytes / 2);
    spike->largest_bytes = largest_bytes;
    /* A task counts the memory of the slurmstepd that it was forked from. */
    if (!is_new || maps_files || largest_bytes < spike->process_peak_bytes + NOISE_BYTES ||
        largest_bytes < 3 * NOISE_BYTES)
        return 0;
    double bytes = largest_bytes - spike->file_bytes;
    return bytes > spike->highest_bytes ? bytes : 0;
}

double spike_find(struct spike *spike, const struct processes *processes, double level_bytes,
                  const struct cgroup_charge *charge, double ours_bytes)
{
    struct bounds charged = by_charge(spike, processes, level_bytes, charge, ours_bytes);
    double bytes = fmin(by_living(spike, processes, level_bytes), charged.most_bytes);
    /* A process that was waited for may have had its peak at any time. */
    bytes = fmax(bytes, fmin(by_reaped(spike, processes), charge->peak_bytes));
    bytes = fmax(bytes, charged.least_bytes);
    bool stands_out = bytes > fmax(level_bytes, spike->level_bytes) + NOISE_BYTES;
    spike->level_bytes = level_bytes;
    spike->highest_bytes = fmax(spike->highest_bytes, fmax(level_bytes, bytes));
    return stands_out ? bytes : 0;
}

/* Of what the statistics do not list yet, the part that went into files in memory: it was written,
 * but not to storage, and no cache of what storage gave or took explains it. */
static double unlisted_files_bytes(struct spike *spike, const struct usage *total,
                                   double unlisted_bytes)
{
    struct usage more = *total;
    usage_add(&more, &spike->late_total, -1);
    spike->late_total = *total;
    double stored_bytes = more.of[USAGE_STORAGE_WRITE_BYTES];
    double cached_bytes = stored_bytes + more.of[USAGE_STORAGE_READ_BYTES];
    double unstored_bytes = fmax(more.of[USAGE_WRITE_BYTES] - stored_bytes, 0);
    spike->late_cache_bytes = fmin(spike->late_cache_bytes + cached_bytes, unlisted_bytes);
    spike->late_written_bytes = fmin(spike->late_written_bytes + unstored_bytes, unlisted_bytes);
    return fmin(spike->late_written_bytes, unlisted_bytes - spike->late_cache_bytes);
}

double spike_find_late(struct spike *spike, const struct processes *processes,
                       const struct cgroup_memory *step, const struct cgroup_charge *charge)
{
    double held_bytes = 0;
    for (const struct process *process = processes->table; process; process = process->hh.next)
        held_bytes += fmax(process_needed_bytes(&process->status), 0);
    double unlisted_bytes = fmax(charge->current_bytes - step->needed_bytes - step->cache_bytes -
                                     step->reclaimable_bytes - fmax(charge->kernel_bytes, 0),
                                 0);
    double unheld_bytes = fmax(held_bytes - step->anon_bytes - step->shared_bytes, 0);
    double late_bytes =
        fmin(unlisted_bytes,
             unheld_bytes + unlisted_files_bytes(spike, &processes->total, unlisted_bytes));
    return late_bytes > NOISE_BYTES ? late_bytes : 0;
}
