#include "sampler/spike.h"

#include <math.h>
#include <unistd.h>

/* The kernel counts pages in batches, so smaller differences mean nothing. */
static const double NOISE_BYTES = 8 << 20;
static const double CACHE_OVERHEAD = 1.06; /* its index and buffer heads */
static const double FULL_SHARE = 0.9;      /* of a limit */
/* What the kernel maps of a file at each fault. */
static const double FAULT_AROUND_BYTES = 64 << 10;
/* Any program's libraries may come to this. */
static const double LIBRARIES_BYTES = 64 << 20;

struct bounds {
    double least_bytes, most_bytes; /* the second is NAN without a cgroup */
};

/* What happened between two looks. */
struct gap {
    double level_bytes, charge_peak_bytes; /* at its end */
    struct bounds charged;
    double huge_faults;
    double room_bytes;   /* the most that the step's faults can have brought its need to */
    double mapped_bytes; /* the most of any one process */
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
    double spare_least_bytes = charge->peak_bytes > FULL_SHARE * charge->limit_bytes
                                   ? 0
                                   : fmax(fmin(spike->spare_bytes, spare_bytes - grown_bytes), 0);
    bool has_risen = charge->peak_bytes > spike->charge_peak_bytes;
    spike->charge_peak_bytes = charge->peak_bytes;
    spike->spare_bytes = spare_bytes;
    spike->storage_bytes = storage_bytes;
    return (struct bounds){has_risen ? charge->peak_bytes - spare_most_bytes - ours_bytes : 0,
                           charge->peak_bytes - spare_least_bytes};
}

static double page_bytes(void)
{
    return (double)sysconf(_SC_PAGESIZE);
}

/* The most memory of their own that so many faults can have given to processes. */
static double faulted_bytes(const struct gap *gap, double faults)
{
    /* A huge page stands for one page of the page table. */
    double pages_in_huge = page_bytes() / sizeof(void *);
    return page_bytes() * (faults + fmin(faults, gap->huge_faults) * (pages_in_huge - 1));
}

/* The most of a process's mark that was its own. The rest was files, which took faults too: where
 * they can have taken about all that is not known, it had no more. */
static double own_part_bytes(double mark_bytes, struct spike_room room)
{
    double pages_around = FAULT_AROUND_BYTES / page_bytes();
    double files_faulted_bytes = (mark_bytes - room.most_bytes) / fmax(pages_around - 1, 1);
    bool has_grown =
        pages_around <= 1 || room.most_bytes - files_faulted_bytes > room.known_bytes + NOISE_BYTES;
    return fmin(mark_bytes,
                has_grown || files_faulted_bytes <= 0 ? room.most_bytes : room.known_bytes);
}

static void faults_count(struct spike *spike, const struct processes *processes, struct gap *gap)
{
    double living_faults = 0, faults = processes->total.of[USAGE_MINOR_FAULTS], process_bytes = 0;
    for (const struct process *process = processes->table; process; process = process->hh.next) {
        /* A zombie has lost its mark, and exec begins a new one. The old shows only on reaping. */
        double mark_bytes = process->status.peak_bytes;
        if (mark_bytes > 0 && mark_bytes >= process->status_before.peak_bytes)
            living_faults += process->new_faults;
        process_bytes = fmax(process_bytes, process_needed_bytes(&process->status));
    }
    double ended_faults = fmax(faults - spike->faults - living_faults, 0);
    spike->faults = faults;
    gap->room_bytes = spike->level_bytes + faulted_bytes(gap, living_faults + ended_faults);
    /* What one began with, it had at the last look or took over from its parent. */
    double began_bytes = fmax(spike->process_bytes, process_bytes);
    spike->process_bytes = process_bytes;
    double most_bytes = fmin(began_bytes + faulted_bytes(gap, ended_faults), gap->room_bytes);
    if (ended_faults > 0 && most_bytes > spike->ended.most_bytes)
        spike->ended = (struct spike_room){began_bytes, most_bytes};
}

/* The most that a process has needed since the last look, in which its mark has risen. One that is
 * new may have taken over as much as `parent_bytes`. */
static double process_most_bytes(const struct process *process, double parent_bytes,
                                 const struct gap *gap)
{
    const struct proc_status *now = &process->status, *before = &process->status_before;
    double began_bytes = before->peak_bytes > 0 ? process_needed_bytes(before)
                                                : fmin(process_needed_bytes(now), parent_bytes);
    struct spike_room room = {fmax(began_bytes, process_needed_bytes(now)),
                              began_bytes + faulted_bytes(gap, process->new_faults)};
    double mark_bytes = now->peak_bytes - fmax(before->file_bytes, now->file_bytes);
    double bytes = own_part_bytes(mark_bytes, room);
    return fmax(fmin(bytes, gap->charged.most_bytes), process_needed_bytes(now));
}

/* From living processes whose mark has risen above what they hold now, on top of what the others
 * held throughout. */
static double by_living(struct spike *spike, const struct processes *processes, struct gap *gap)
{
    double spiked_bytes = 0, parent_bytes = 0;
    double others_before_bytes = spike->level_bytes, others_bytes = gap->level_bytes;
    for (const struct process *process = processes->table; process; process = process->hh.next) {
        const struct proc_status *now = &process->status, *before = &process->status_before;
        spike->process_peak_bytes = fmax(spike->process_peak_bytes, now->peak_bytes);
        /* Files that stay mapped are likely to be in the mark that it ends with. */
        spike->file_bytes = fmax(spike->file_bytes, fmin(before->file_bytes, now->file_bytes));
        gap->mapped_bytes = fmax(gap->mapped_bytes, now->file_bytes);
        bool has_risen = now->peak_bytes > before->peak_bytes;
        double bytes = has_risen ? process_most_bytes(process, parent_bytes, gap) : 0;
        parent_bytes = fmax(parent_bytes, process_needed_bytes(now));
        if (has_risen)
            process_raise_peak(process, bytes);
        if (!has_risen || now->peak_bytes <= now->rss_bytes + NOISE_BYTES)
            continue;
        gap->mapped_bytes = fmax(gap->mapped_bytes, now->peak_bytes - bytes);
        spiked_bytes += bytes;
        others_before_bytes -= process->proportion * process_needed_bytes(before);
        others_bytes -= process->proportion * process_needed_bytes(now);
    }
    if (spiked_bytes == 0)
        return 0;
    double bytes = spiked_bytes + fmax(fmin(others_before_bytes, others_bytes), 0);
    return fmin(fmin(bytes, gap->room_bytes), gap->charged.most_bytes);
}

/* From the largest process that was waited for, if it was never seen so large. It may have had its
 * peak at any time, so only the cgroup's whole mark limits it. */
static double by_reaped(struct spike *spike, const struct processes *processes, struct gap *gap)
{
    double largest_bytes = processes->tasks.largest_bytes;
    bool is_new = largest_bytes > spike->largest_bytes;
    spike->largest_bytes = largest_bytes;
    /* A task counts the memory of the slurmstepd that it was forked from. */
    if (!is_new || largest_bytes < spike->process_peak_bytes + NOISE_BYTES ||
        largest_bytes < 3 * NOISE_BYTES)
        return 0;
    double bytes = own_part_bytes(largest_bytes, spike->ended);
    bytes = fmin(fmin(bytes, largest_bytes - spike->file_bytes), gap->charge_peak_bytes);
    gap->mapped_bytes = fmax(gap->mapped_bytes, largest_bytes - bytes);
    return bytes > spike->highest_bytes ? bytes : 0;
}

struct spike_found spike_find(struct spike *spike, const struct processes *processes,
                              const struct spike_look *look)
{
    double level_bytes = look->level_bytes;
    struct gap gap = {
        .level_bytes = level_bytes,
        .charge_peak_bytes = look->charge.peak_bytes,
        .charged = by_charge(spike, processes, level_bytes, &look->charge, look->ours_bytes),
        .huge_faults = look->huge_faults - spike->huge_faults,
    };
    spike->huge_faults = look->huge_faults;
    faults_count(spike, processes, &gap);
    double bytes = fmax(by_living(spike, processes, &gap), gap.charged.least_bytes);
    bytes = fmax(bytes, by_reaped(spike, processes, &gap));
    bool stands_out = bytes > fmax(level_bytes, spike->level_bytes) + NOISE_BYTES;
    spike->level_bytes = level_bytes;
    spike->highest_bytes = fmax(spike->highest_bytes, fmax(level_bytes, bytes));
    /* What our helpers may have held leaves doubt too, but not about files. */
    double certain_bytes = fmax(level_bytes, gap.charged.least_bytes + look->ours_bytes);
    spike->certain_bytes = fmax(spike->certain_bytes, certain_bytes);
    return (struct spike_found){stands_out ? bytes : 0,
                                gap.mapped_bytes > LIBRARIES_BYTES ? gap.mapped_bytes : 0};
}

bool spike_met_limit(const struct spike *spike, const struct cgroup_charge *charge)
{
    double full_bytes = FULL_SHARE * charge->limit_bytes;
    return charge->peak_bytes > full_bytes &&
           (charge->peak_bytes > spike->charge_peak_bytes ||
            spike->level_bytes + spike->spare_bytes > full_bytes);
}

bool spike_is_bound(const struct spike *spike)
{
    return spike->highest_bytes >
           fmax(1.05 * spike->certain_bytes, spike->certain_bytes + 2 * NOISE_BYTES);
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
