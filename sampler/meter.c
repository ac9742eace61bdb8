#include "sampler/meter.h"

#include "launch/clock.h"

#include <math.h>

/* Shares of one core that looks may cost. The larger applies while a step is young, when the gap
 * between looks is no more than its age. */
static const double LOOK_SHARE = 0.0001, YOUNG_LOOK_SHARE = 0.01;
/* What may be spent ahead, so that one dear look does not delay the next of a small step. */
static const double LOOK_CREDIT_S = 0.015;
static const double FIRST_LOOK_S = 0.1;
static const double FRUGAL_BYTES = 64 << 20;
static const double IDLE_CORES = 0.01;

static const enum metric usage_metrics[USAGE_COUNT] = {
    [USAGE_MINOR_FAULTS] = METRIC_MINOR_FAULTS,
    [USAGE_MAJOR_FAULTS] = METRIC_MAJOR_FAULTS,
    [USAGE_READ_BYTES] = METRIC_READ_BYTES,
    [USAGE_WRITE_BYTES] = METRIC_WRITE_BYTES,
    [USAGE_READ_CALLS] = METRIC_READ_CALLS,
    [USAGE_WRITE_CALLS] = METRIC_WRITE_CALLS,
    [USAGE_STORAGE_READ_BYTES] = METRIC_STORAGE_READ,
    [USAGE_STORAGE_WRITE_BYTES] = METRIC_STORAGE_WRITE,
};

static const struct {
    const char *resource;
    enum metric metric;
} pressures[] = {
    {"cpu", METRIC_CPU_PRESSURE}, {"memory", METRIC_MEMORY_PRESSURE}, {"io", METRIC_IO_PRESSURE}};

static void pressures_sample(struct meter *meter, double now_s)
{
    for (size_t i = 0; i < sizeof pressures / sizeof *pressures; i++) {
        double total_s = cgroup_read_pressure_s(&meter->cgroups.job_memory, pressures[i].resource);
        if (meter->recorder && total_s >= meter->pressures_s[i])
            recorder_add(meter->recorder, pressures[i].metric, NULL, meter->pressure_s, now_s,
                         total_s - meter->pressures_s[i]);
        meter->pressures_s[i] = total_s;
    }
    meter->pressure_s = now_s;
}

int meter_open(struct meter *meter, const struct step_context *context,
               const struct meter_setup *setup)
{
    double start_s = context->start_s;
    *meter = (struct meter){
        .context = context,
        .memory_limit_bytes = setup->memory_limit_bytes,
        .has_tasks = true,
        .look_credit_s = LOOK_CREDIT_S,
        .sampled_s = start_s,
        .looked_s = start_s,
        .look_due_s = start_s + FIRST_LOOK_S,
    };
    /* Under `profit run` a step's cgroup would hold more than the command. */
    cgroups_open(&meter->cgroups, context->in_slurm ? setup->root : -1);
    cpu_open(&meter->cpu, &meter->cgroups.step_cpu, start_s);
    memory_open(&meter->memory, &meter->cgroups, start_s);
    pressures_sample(meter, start_s);
    if (processes_open(&meter->processes, setup->root, context, &meter->cgroups.step_members,
                       setup->parent, setup->tasks) != 0)
        return -1;
    meter->overhead.proc = meter->processes.proc;
    struct step_start start = {
        .node = context->node,
        .step = context->step,
        .steady_s = start_s,
        .wall_s = clock_wall_s() - (clock_steady_s() - start_s),
        .interval_s = context->interval_s,
        .job_nodes = setup->job_nodes,
        .tasks = setup->tasks,
        .cpus = context->job_cpus,
        .memory_limit_bytes = setup->memory_limit_bytes,
        .cpu_method = cpu_method_name(&meter->cpu),
        .memory_method = meter->memory.by_cgroup ? "cgroup" : "processes",
    };
    meter->recorder = recorder_open(context->spool, &start);
    return meter->recorder ? 0 : -1;
}

void meter_close(struct meter *meter)
{
    if (meter->recorder)
        recorder_close(meter->recorder);
    processes_close(&meter->processes);
    cgroups_close(&meter->cgroups);
}

static void processes_sample(struct meter *meter, double now_s, bool is_last)
{
    struct look look = {
        .now_s = now_s,
        .span_s = meter->told_to_stop || meter->was_frozen
                      ? 0
                      : fmax(now_s - meter->looked_s - meter->suspended_s, 0),
        /* A step that ends before the first look is not kept waiting for a search. */
        .search = !is_last || meter->looked_s > meter->context->start_s,
        .ours = meter->overhead.pids,
        .our_count = meter->overhead.count,
    };
    struct thread_sums sums = processes_look(&meter->processes, &look);
    struct recorder *recorder = meter->recorder;
    double from_s = meter->looked_s;
    for (int kind = USAGE_MINOR_FAULTS; kind < USAGE_COUNT; kind++)
        recorder_add(recorder, usage_metrics[kind], NULL, from_s, now_s,
                     meter->processes.total.of[kind] - meter->recorded.of[kind]);
    meter->recorded = meter->processes.total;
    meter->threads = is_last ? fmax(meter->threads, sums.count) : sums.count;
    recorder_add(recorder, METRIC_THREADS, NULL, from_s, now_s, meter->threads);
    recorder_add(recorder, METRIC_IO_WAIT, NULL, from_s, now_s, sums.io_wait_s);
    recorder_add(recorder, METRIC_RUN_WAIT, NULL, from_s, now_s, sums.run_wait_s);
    recorder_add(recorder, METRIC_SWITCHES, NULL, from_s, now_s, sums.switches);
    meter->looked_s = now_s;
    meter->suspended_s = 0;
}

/* Slurm suspends a step with SIGTSTP, then by freezing its cgroup or with SIGSTOP. Depending on the
 * release and the set-up the sampler gets the signal, is only frozen, or sees the tasks stopped. */
static void suspension_sample(struct meter *meter, double used_s, double now_s)
{
    double span_s = now_s - meter->sampled_s;
    bool is_idle = !(used_s > IDLE_CORES * span_s);
    char state = is_idle ? processes_task_state(&meter->processes) : 'R';
    const struct tasks *tasks = &meter->processes.tasks;
    meter->has_tasks = state || tasks->announced < tasks->count;

    double suspended_s = 0;
    if (meter->told_to_stop || meter->was_frozen || state == 'T')
        suspended_s = span_s - fmin(fmax(used_s, 0) / fmax(meter->busy_cores, 1), span_s);
    else if (span_s > 0 && !isnan(used_s))
        meter->busy_cores = used_s / span_s;
    /* A program may catch the signal and work on. */
    if (suspended_s < span_s / 2)
        suspended_s = 0;
    meter->suspended_s += suspended_s;
    recorder_add(meter->recorder, METRIC_SUSPENDED, NULL, meter->sampled_s, now_s, suspended_s);
}

static void look_schedule(struct meter *meter, double now_s, double cost_s)
{
    double age_s = now_s - meter->context->start_s;
    double owed_s = fmax(cost_s - meter->look_credit_s, 0);
    double gap_s = fmax(meter->context->interval_s, owed_s / LOOK_SHARE);
    /* The credit is for a step's first moments, and for surprises. */
    gap_s = fmax(gap_s, fmin(age_s / 15, fmin(cost_s, meter->look_cost_s) / LOOK_SHARE));
    meter->look_cost_s = cost_s;
    gap_s = fmax(fmin(gap_s, age_s), cost_s / YOUNG_LOOK_SHARE);
    meter->look_due_s = now_s + gap_s;
    meter->look_credit_s =
        fmin(fmax(meter->look_credit_s - cost_s + gap_s * LOOK_SHARE, 0), LOOK_CREDIT_S);
}

void meter_record_overhead(struct meter *meter, double from_s)
{
    const struct overhead *overhead = &meter->overhead;
    recorder_add(meter->recorder, METRIC_OVERHEAD_CPU, NULL, from_s, meter->sampled_s,
                 overhead->cpu_s - meter->recorded_overhead_s);
    recorder_add(meter->recorder, METRIC_OVERHEAD_RSS, NULL, from_s, meter->sampled_s,
                 overhead->memory_bytes);
    meter->recorded_overhead_s = overhead->cpu_s;
}

bool meter_sample(struct meter *meter, double now_s, bool is_last)
{
    struct overhead *overhead = &meter->overhead;
    /* A look that is nearly due shares this sample's wake-up. */
    double early_s = fmin(meter->context->interval_s, now_s - meter->looked_s) / 4;
    bool looks =
        is_last || meter->must_look || !meter->has_tasks || now_s + early_s >= meter->look_due_s;
    if (looks || overhead->count > 1)
        overhead_read_memory(overhead);
    memory_sample(&meter->memory, overhead, is_last, now_s, meter->recorder);
    if (looks) {
        double before_s = clock_read_s(CLOCK_THREAD_CPUTIME_ID);
        processes_sample(meter, now_s, is_last);
        memory_look(&meter->memory, &meter->processes, overhead, is_last, now_s, meter->recorder);
        overhead->extra_bytes = 0;
        look_schedule(meter, now_s, clock_read_s(CLOCK_THREAD_CPUTIME_ID) - before_s);
    }
    if (is_last || now_s - meter->pressure_s >= 5 * recorder_row_s(meter->recorder, now_s))
        pressures_sample(meter, now_s);
    overhead_read_cpu(overhead);
    double used_s =
        cpu_sample(&meter->cpu, &meter->processes, overhead, looks, now_s, meter->recorder);
    suspension_sample(meter, used_s, now_s);
    meter->sampled_s = now_s;
    meter->was_frozen = meter->must_look = false;
    return looks;
}

bool meter_is_frugal(const struct meter *meter)
{
    return meter->memory_limit_bytes - meter->memory.job.needed_bytes < FRUGAL_BYTES;
}
