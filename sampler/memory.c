#include "sampler/memory.h"

#include "sampler/file.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* Below this, counting shared pages twice costs less than finding out. */
static const double SHARING_LEAST_BYTES = 4 << 20;
/* A change in the job's memory that may be the doing of another step's sampler. */
static const double REWEIGH_BYTES = 1 << 20;

void memory_open(struct memory *memory, struct cgroups *cgroups, double start_s)
{
    *memory = (struct memory){.cgroups = cgroups, .sampled_s = start_s, .looked_s = start_s};
    memory->by_cgroup = cgroup_read_memory(&cgroups->job_memory, &memory->job) == 0;
    memory->others_bytes = memory->by_cgroup ? memory->job.needed_bytes : 0;
    if (memory->by_cgroup)
        overhead_enrol(cgroups->job_memory.kept, getpid());
    else
        memory->job = (struct cgroup_memory){.cache_bytes = NAN};
}

static void levels_record(struct memory *memory, const struct cgroup_memory *now, bool is_last,
                          double now_s, struct recorder *recorder)
{
    const struct cgroup_memory *before = &memory->job;
    const struct {
        enum metric metric;
        double before, now;
    } levels[] = {
        {METRIC_MEMORY, before->needed_bytes, now->needed_bytes},
        {METRIC_SHARED, before->shared_bytes, now->shared_bytes},
        {METRIC_CACHE, before->cache_bytes, now->cache_bytes},
        {METRIC_MAPPED, before->mapped_bytes, now->mapped_bytes},
        {METRIC_HUGE_PAGES, before->huge_bytes, now->huge_bytes},
        {METRIC_SWAP, before->swap_bytes, now->swap_bytes},
    };
    for (size_t i = 0; i < sizeof levels / sizeof *levels; i++) {
        double level = is_last ? fmax(levels[i].before, levels[i].now) : levels[i].now;
        if (!isnan(level))
            recorder_add(recorder, levels[i].metric, NULL, memory->sampled_s, now_s, level);
    }
    memory->job = *now;
    memory->sampled_s = now_s;
}

void memory_sample(struct memory *memory, const struct overhead *overhead, bool is_last,
                   double now_s, struct recorder *recorder)
{
    struct cgroup *cgroup = &memory->cgroups->job_memory;
    struct cgroup_memory now, again;
    if (!memory->by_cgroup || cgroup_read_memory(cgroup, &now) != 0)
        return;
    if (fabs(now.needed_bytes - memory->weighed_bytes) > REWEIGH_BYTES) {
        memory->weighed_bytes = now.needed_bytes;
        memory->samplers_bytes = overhead_read_others(overhead, cgroup->kept);
        /* A helper that has just ended was in the first reading, and is not in this. */
        if (now.needed_bytes > memory->job.needed_bytes && cgroup_read_memory(cgroup, &again) == 0)
            now.needed_bytes = fmin(now.needed_bytes, again.needed_bytes);
    }
    now.needed_bytes = fmax(now.needed_bytes - overhead->memory_bytes - memory->samplers_bytes, 0);
    levels_record(memory, &now, is_last, now_s, recorder);
}

/* Divides shared pages among the processes that map them. The kernel walks every page for that,
 * so it is done again only when the processes have changed. */
static void sharing_update(struct memory *memory, struct processes *processes)
{
    double sum_bytes = 0, largest_bytes = 0;
    int count = 0;
    struct process *process;
    for (process = processes->table; process; process = process->hh.next, count++) {
        double bytes = fmax(process_needed_bytes(&process->status), 0);
        sum_bytes += bytes;
        largest_bytes = fmax(largest_bytes, bytes);
    }
    if (count == memory->shared_out_count &&
        fabs(sum_bytes - memory->shared_out_bytes) <= 0.02 * sum_bytes)
        return;
    memory->shared_out_count = count;
    memory->shared_out_bytes = sum_bytes;
    bool matters = sum_bytes - largest_bytes > fmax(SHARING_LEAST_BYTES, 0.02 * sum_bytes);
    for (process = processes->table; process; process = process->hh.next) {
        double bytes = process_needed_bytes(&process->status);
        struct proc_rollup rollup;
        process->proportion = 1;
        if (matters && bytes > 0 &&
            !proc_parse_rollup(proc_read(processes->proc, process->pid, 0, "smaps_rollup"),
                               &rollup))
            process->proportion =
                fmin(isnan(rollup.needed_bytes) ? rollup.pss_bytes / rollup.rss_bytes
                                                : rollup.needed_bytes / bytes,
                     1);
    }
}

static struct cgroup_memory processes_sum(struct memory *memory, struct processes *processes)
{
    struct cgroup_memory sum = {.cache_bytes = NAN, .huge_faults = NAN};
    sharing_update(memory, processes);
    for (const struct process *process = processes->table; process; process = process->hh.next) {
        const struct proc_status *status = &process->status;
        sum.needed_bytes += process->proportion * fmax(process_needed_bytes(status), 0);
        sum.shared_bytes += process->proportion * fmax(status->shared_bytes, 0);
        sum.swap_bytes += fmax(status->swap_bytes, 0);
        sum.huge_bytes += fmax(status->huge_bytes, 0);
        /* Processes mostly map the same files. */
        sum.mapped_bytes = fmax(sum.mapped_bytes, status->file_bytes);
    }
    return sum;
}

/* The step's own count, or else the node's. That is dearer, so it waits for a fault of the step. */
static double huge_faults_read(const struct memory *memory, const struct processes *processes,
                               const struct cgroup_memory *step)
{
    if (!isnan(step->huge_faults))
        return step->huge_faults;
    if (processes->total.of[USAGE_MINOR_FAULTS] == memory->spike.faults)
        return memory->spike.huge_faults;
    char *text = file_load(processes->proc, "vmstat", NULL);
    /* A kernel without such pages does not list them. */
    double faults = text ? fmax(text_keyed(text, "thp_fault_alloc"), 0) : NAN;
    free(text);
    return faults;
}

void memory_look(struct memory *memory, struct processes *processes,
                 const struct overhead *overhead, bool is_last, double now_s,
                 struct recorder *recorder)
{
    struct cgroup *cgroup = &memory->cgroups->step_memory;
    struct cgroup_memory step;
    struct cgroup_charge charge = {NAN, NAN, NAN, NAN};
    double late_bytes = 0;
    if (!memory->by_cgroup) {
        step = processes_sum(memory, processes);
        /* A command that ended before the first look was not seen to need nothing. */
        bool is_unseen = is_last && !processes->members.context->in_slurm && processes->looks == 1;
        if (!is_unseen)
            levels_record(memory, &step, is_last, now_s, recorder);
    } else if (cgroup_read_memory(cgroup, &step) == 0) {
        charge = cgroup_read_charge(cgroup);
        late_bytes = spike_find_late(&memory->spike, processes, &step, &charge);
        step.needed_bytes = fmax(step.needed_bytes + late_bytes - overhead->memory_bytes, 0);
    } else {
        return;
    }
    double level_bytes = fmax(step.needed_bytes, is_last ? memory->spike.level_bytes : 0);
    recorder_add(recorder, METRIC_STEP_MEMORY, NULL, memory->looked_s, now_s, level_bytes);

    double others_bytes = fmax(memory->job.needed_bytes - step.needed_bytes, 0);
    const struct spike_look look = {step.needed_bytes, charge, overhead->extra_bytes,
                                    huge_faults_read(memory, processes, &step)};
    bool met_limit = spike_met_limit(&memory->spike, &charge);
    struct spike_found found = spike_find(&memory->spike, processes, &look);
    double spike_bytes = fmax(found.needed_bytes, late_bytes > 0 ? step.needed_bytes : 0);
    if (spike_bytes > 0) {
        recorder_peak(recorder, METRIC_STEP_MEMORY, NULL, spike_bytes);
        recorder_peak(recorder, METRIC_MEMORY, NULL,
                      spike_bytes + fmin(others_bytes, memory->others_bytes));
    }
    memory->others_bytes = others_bytes;
    if (found.mapped_bytes > 0)
        recorder_peak(recorder, METRIC_MAPPED, NULL, found.mapped_bytes);
    bool may_be_last = is_last || memory->may_be_last;
    if (may_be_last && spike_is_bound(&memory->spike))
        recorder_note(recorder, "peak", "bound",
                      "a step's peak of memory is an upper bound: it came between two readings, "
                      "and may include a file that was mapped only then");

    /* Counting kills takes a file for each task, so it waits for a sign of one. */
    double kills =
        may_be_last || met_limit || processes->vanished ? cgroup_read_oom_kills(cgroup) : 0;
    kills = fmax(kills, memory->oom_kills);
    if (met_limit && kills > memory->oom_kills) {
        double full_bytes = charge.peak_bytes - overhead->memory_bytes;
        recorder_peak(recorder, METRIC_STEP_MEMORY, NULL, full_bytes);
        recorder_peak(recorder, METRIC_MEMORY, NULL, full_bytes);
    }
    if (memory->by_cgroup)
        recorder_add(recorder, METRIC_OOM_KILLS, NULL, memory->looked_s, now_s,
                     kills - memory->oom_kills);
    memory->oom_kills = kills;
    memory->looked_s = now_s;
}
