/* The sbatch options that a report suggests. They must be valid after the job's own, and the job
 * must still fit, so where that is in doubt there are none and the finding's words stand alone. */
#include "analysis/report_parts.h"

#include "common/array.h"
#include "common/units.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define MIB 1048576.0
#define FIGURE(name) report_number(report, name)

struct shape {
    double nodes, tasks, cpus_per_task;
    bool changed;
    double node_share; /* the CPUs that the fullest node keeps, of those that it had */
};

/* Adds an option to the suggestions and to the variable that the wording quotes. */
__attribute__((format(printf, 3, 4))) static void
option_add(struct report *report, const char *variable, const char *format, ...)
{
    char option[160], all[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(option, sizeof option, format, arguments);
    va_end(arguments);
    const char *earlier = report_text(report, variable), *kept = report_keep(report, option);
    snprintf(all, sizeof all, "%s%s%s", earlier ? earlier : "", earlier ? " " : "", option);
    report_set(report, variable, (struct value){NAN, report_keep(report, all)});
    if (kept && report->suggestion_count + 1 < COUNT(report->suggestions))
        report->suggestions[report->suggestion_count++] = kept;
}

/* Up to a whole number of `unit` with two significant digits. */
static double round_up(double value, double unit)
{
    double step = pow(10, floor(log10(fmax(value / unit, 10))) - 1);
    return ceil(value / unit / step) * step * unit;
}

static double memory_round(double bytes)
{
    return bytes > 4096 * MIB ? round_up(bytes, 1024 * MIB) : round_up(bytes, 10 * MIB);
}

static double time_round(double seconds)
{
    double step = seconds > 6 * 3600 ? 3600 : seconds > 3600 ? 900 : seconds > 600 ? 300 : 60;
    return ceil(seconds / step) * step;
}

/* The CPUs that give `cores` busy threads a core each. */
static double cpus_needed(const struct report *report, double cores)
{
    return cores > 1 ? cores * ceil(FIGURE("job.cpus") / FIGURE("summary.cores")) : cores;
}

/* One process at a time, on one node: all of its CPUs are the script's to use. */
static void shape_single(const struct report *report, bool fewer, struct shape *shape)
{
    double had = FIGURE("job.cpus") - FIGURE("idle.cpus");
    double cpus = fewer ? fmin(had, cpus_needed(report, FIGURE("advice.cores"))) : had;
    bool by_tasks = shape->cpus_per_task == 1 && !(FIGURE("job.steps") > 0 && cpus > 1 && fewer);
    shape->nodes = 1;
    shape->tasks = by_tasks ? cpus : 1;
    shape->cpus_per_task = by_tasks ? 1 : cpus;
    shape->node_share = cpus / had;
}

/* Several tasks at once. Their number is the program's business, so only spare ones go. */
static void shape_parallel(const struct report *report, bool fewer, struct shape *shape)
{
    bool mpirun = FIGURE("cpu.mpirun_ranks") > 0;
    double running = mpirun ? FIGURE("efficiency.members") : FIGURE("cpu.tasks_together");
    double nodes = shape->nodes - FIGURE("idle.nodes");
    double tasks = floor((FIGURE("job.cpus") - FIGURE("idle.cpus")) / shape->cpus_per_task);
    tasks = fmin(tasks, shape->tasks);
    if (!(running <= tasks && running >= nodes))
        return;
    shape->nodes = nodes;
    shape->tasks = fewer && nodes == 1 ? running : tasks;
    shape->node_share = shape->tasks / tasks;
    double each = cpus_needed(report, ceil(FIGURE("advice.cores") / floor(running / nodes)));
    /* Uneven tasks need more than their mean. */
    if (fewer && each < shape->cpus_per_task && !(FIGURE("balance.ranks") < 0.8)) {
        shape->node_share *= each / shape->cpus_per_task;
        shape->cpus_per_task = each;
    }
}

static struct shape shape_suggest(struct report *report, unsigned changes)
{
    double cpus_per_task = fmax(1, FIGURE("job.cpus_per_task")), tasks = FIGURE("job.tasks");
    if (isnan(tasks))
        tasks = floor(FIGURE("job.cpus") / cpus_per_task);
    const struct shape old = {FIGURE("job.nodes"), tasks, cpus_per_task, false, 1};
    struct shape new = old;
    double idle = FIGURE("idle.nodes");
    /* A node on which a step ran may be named in the script; GPUs may be asked for per job. */
    if (!(changes & (CHANGE_FEWER_CPUS | CHANGE_FEWER_NODES)) || isnan(FIGURE("advice.cores")) ||
        idle != FIGURE("idle.unused_nodes") || FIGURE("job.gpus") > 0 ||
        !(old.tasks >= 1 && FIGURE("summary.cores") >= 1))
        return old;
    bool fewer = !(FIGURE("job.exclusive") > 0) &&
                 (changes & CHANGE_FEWER_CPUS || FIGURE("idle.others_use") <= 0.55);
    if (FIGURE("job.exclusive") > 0 && old.nodes - idle > 1)
        return old;
    if (FIGURE("cpu.tasks_together") > 1 || FIGURE("cpu.mpirun_ranks") > 0)
        shape_parallel(report, fewer, &new);
    else if (old.nodes - idle == 1)
        shape_single(report, fewer, &new);
    if (new.nodes == old.nodes &&
        (!fewer || new.tasks *new.cpus_per_task >= old.tasks *old.cpus_per_task))
        return old;
    if (new.nodes != old.nodes || (new.tasks != old.tasks &&new.tasks > 1))
        option_add(report, "suggest.cpus", "--nodes=%.0f", new.nodes);
    if (new.tasks != old.tasks)
        option_add(report, "suggest.cpus", "--ntasks=%.0f", new.tasks);
    if (FIGURE("job.tasks_per_node") > 0 &&
        FIGURE("job.tasks_per_node") != ceil(new.tasks / new.nodes))
        option_add(report, "suggest.cpus", "--ntasks-per-node=%.0f", ceil(new.tasks / new.nodes));
    if (new.cpus_per_task != old.cpus_per_task)
        option_add(report, "suggest.cpus", "--cpus-per-task=%.0f", new.cpus_per_task);
    new.changed = true;
    return new;
}

/* What the request is to be multiplied by, or 1. A node keeps some memory for itself. */
static double memory_growth(const struct report *report)
{
    double limit = FIGURE("summary.memory_limit_bytes");
    double factor = FIGURE("memory.oom_kills") > 0 ? 2 : 1.25;
    factor = fmax(factor, 1.2 * FIGURE("memory.need_share"));
    factor = fmin(factor, 0.8 * FIGURE("hardware.memory_bytes") / limit);
    return limit > 0 && factor > 1.05 ? factor : 1;
}

static void memory_suggest(struct report *report, unsigned changes, const struct shape *shape)
{
    const char *option = "--mem";
    double asked = FIGURE("summary.memory_limit_bytes"), need = FIGURE("memory.need_bytes");
    double kept = 1; /* the share of a node's memory that the same option would now give */
    if (FIGURE("job.memory_per_gpu_bytes") > 0) {
        option = "--mem-per-gpu";
        asked = FIGURE("job.memory_per_gpu_bytes");
        need = FIGURE("memory.need_per_gpu_bytes");
    } else if (FIGURE("job.memory_per_cpu_bytes") > 0) {
        option = "--mem-per-cpu";
        asked = FIGURE("job.memory_per_cpu_bytes");
        need = FIGURE("memory.need_per_cpu_bytes");
        kept = shape->node_share;
    }
    double safe = 1.2 * need, wanted = NAN;
    /* With no known form, the site's default may go by the CPU. */
    bool tied = shape->changed && (kept < 1 || !(FIGURE("job.memory_per_node_bytes") >= 0 ||
                                                 FIGURE("job.memory_per_cpu_bytes") > 0));
    if (changes & CHANGE_MORE_MEMORY && memory_growth(report) > 1)
        wanted = asked * memory_growth(report);
    else if (changes & CHANGE_LESS_MEMORY && safe < asked)
        wanted = safe;
    else if (tied && (kept == 1 || !(safe <= asked * kept)))
        wanted = fmin(safe, asked);
    if (!(wanted > 0))
        return;
    double bytes = memory_round(wanted / kept);
    if (wanted <= asked)
        bytes = fmin(bytes, asked / kept);
    if (bytes != asked || kept == 1)
        option_add(report, "suggest.memory", "%s=%s", option, units_slurm_size(bytes).text);
}

/* How long the job may take in its new shape. Threads that outnumber the cores take turns: at
 * worst, all but the busiest then run after the rest is done. */
static double time_needed(const struct report *report, const struct shape *shape)
{
    double elapsed_s = FIGURE("job.elapsed_s");
    double cores = FIGURE("advice.cores"), nodes = shape->nodes;
    if (shape->node_share == 1 || FIGURE("cpu.active_threads") <= cores + 0.2)
        return elapsed_s;
    double others_s = FIGURE("summary.cpu_s") / nodes - fmax(0, FIGURE("cpu.top_thread_s"));
    return elapsed_s + fmax(0, others_s) / cores;
}

static void time_suggest(struct report *report, unsigned changes, const struct shape *shape)
{
    double limit_s = FIGURE("job.time_limit_s"), needed_s = time_needed(report, shape);
    double safe_s = time_round(FIGURE("advice.time_s") * needed_s / FIGURE("job.elapsed_s"));
    double wanted_s = NAN;
    if (changes & CHANGE_MORE_TIME)
        wanted_s = time_round(2 * limit_s);
    else if (changes & CHANGE_LESS_TIME && safe_s < limit_s)
        wanted_s = safe_s;
    else if (shape->node_share < 1 && 1.1 * needed_s > limit_s)
        wanted_s = time_round(1.25 * needed_s);
    if (wanted_s > 0)
        option_add(report, "suggest.time", "--time=%s", units_slurm_time(wanted_s).text);
}

void options_suggest(struct report *report, unsigned changes)
{
    const char *kind = report_text(report, "job.kind");
    /* Appended options would reach only the last component of a heterogeneous job. */
    if (!kind || !strcmp(kind, "run") || !strcmp(kind, "step") || FIGURE("job.heterogeneous") > 0)
        return;
    if (!(FIGURE("advice.may_shrink") > 0))
        changes &= CHANGE_MORE_MEMORY | CHANGE_MORE_TIME;
    const char *partition = report_text(report, "advice.partition");
    if (changes & CHANGE_PARTITION && partition && !(changes & CHANGE_MORE_MEMORY)) {
        option_add(report, "suggest.partition", "--partition=%s", partition);
        if (!(FIGURE("summary.memory_limit_bytes") <= FIGURE("advice.partition_memory_bytes")))
            changes |= CHANGE_LESS_MEMORY;
    }
    struct shape shape = shape_suggest(report, changes);
    memory_suggest(report, changes, &shape);
    time_suggest(report, changes, &shape);
}
