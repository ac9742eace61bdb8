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
    double node_share; /* the CPUs that the fullest node keeps, of those that it had */
};

/* Adds `words`, if any, to one of the variables that the wording quotes. */
static void words_append(struct report *report, const char *variable, const char *words)
{
    const char *earlier = report_text(report, variable);
    char all[512];
    snprintf(all, sizeof all, "%s%s%s", earlier ? earlier : "", earlier ? " " : "",
             words ? words : "");
    if (words)
        report_set(report, variable, (struct value){NAN, report_keep(report, all)});
}

__attribute__((format(printf, 3, 4))) static void
option_add(struct report *report, const char *variable, const char *format, ...)
{
    char option[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(option, sizeof option, format, arguments);
    va_end(arguments);
    words_append(report, variable, option);
    const char *kept = report_keep(report, option);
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
    if (shape->cpus_per_task > 1)
        shape->cpus_per_task = cpus < had ? cpus : fmin(shape->cpus_per_task, had);
    shape->nodes = 1;
    shape->tasks = floor(cpus / shape->cpus_per_task);
    shape->node_share = shape->tasks * shape->cpus_per_task / had;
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

static struct shape shape_choose(const struct report *report, unsigned changes, struct shape old)
{
    double idle = FIGURE("idle.nodes");
    bool exclusive = FIGURE("job.exclusive") > 0;
    /* A node on which a step ran may be named in the script; GPUs may be asked for per job. */
    if (!(changes & (CHANGE_FEWER_CPUS | CHANGE_FEWER_NODES)) || isnan(FIGURE("advice.cores")) ||
        idle != FIGURE("idle.unused_nodes") || FIGURE("job.gpus") > 0 ||
        !(old.tasks >= 1 && FIGURE("summary.cores") >= 1))
        return old;
    /* sbatch refuses fewer nodes than --nodelist names. */
    if (idle > 0 && report_text(report, "job.named_nodes"))
        return old;
    bool fewer = !exclusive && (changes & CHANGE_FEWER_CPUS || FIGURE("idle.others_use") <= 0.55);
    struct shape new = old;
    if (FIGURE("cpu.tasks_together") > 1 || FIGURE("cpu.mpirun_ranks") > 0)
        shape_parallel(report, fewer, &new);
    else if (old.nodes - idle == 1)
        shape_single(report, fewer, &new);
    /* Whole nodes have more CPUs than their tasks asked for. */
    if (exclusive || new.tasks > old.tasks) {
        new.tasks = fmin(new.tasks, ceil(old.tasks * new.nodes / old.nodes));
        new.node_share = 1;
    }
    if (new.tasks < fmax(1, FIGURE("cpu.tasks_together")))
        return old;
    return new.nodes < old.nodes || new.node_share < 1 ? new : old;
}

static struct shape shape_suggest(struct report *report, unsigned changes)
{
    double cpus_per_task = fmax(1, FIGURE("job.cpus_per_task")), tasks = FIGURE("job.tasks");
    if (isnan(tasks))
        tasks = floor(FIGURE("job.cpus") / cpus_per_task);
    const struct shape old = {FIGURE("job.nodes"), tasks, cpus_per_task, 1};
    const struct shape new = shape_choose(report, changes, old);
    if (new.nodes == old.nodes &&new.node_share == 1)
        return old;
    double per_node = FIGURE("job.tasks_per_node");
    if (new.nodes != old.nodes || (new.tasks != old.tasks &&new.tasks > 1))
        option_add(report, "suggest.cpus", "--nodes=%.0f", new.nodes);
    if (new.tasks != old.tasks)
        option_add(report, "suggest.cpus", "--ntasks=%.0f", new.tasks);
    if (per_node > 0 && per_node != ceil(new.tasks / new.nodes))
        option_add(report, "suggest.cpus", "--ntasks-per-node=%.0f", ceil(new.tasks / new.nodes));
    if (new.cpus_per_task != old.cpus_per_task)
        option_add(report, "suggest.cpus", "--cpus-per-task=%.0f", new.cpus_per_task);
    return new;
}

/* The most that the request `asked` can become on a node with the memory that `figure` gives. */
static double memory_within(const struct report *report, double asked, const char *figure)
{
    return floor(asked * FIGURE(figure) / FIGURE("summary.memory_limit_bytes") / MIB) * MIB;
}

/* A larger request, as far as a node holds it; NAN where that is hardly more. */
static double memory_more(const struct report *report, double asked)
{
    double factor = FIGURE("memory.oom_kills") > 0 ? 2 : 1.25;
    double bytes = memory_round(asked * fmax(factor, 1.2 * FIGURE("memory.need_share")));
    bytes = fmin(bytes, memory_within(report, asked, "advice.node_memory_bytes"));
    return bytes > 1.05 * asked ? bytes : NAN;
}

static void memory_suggest(struct report *report, unsigned changes, const struct shape *shape)
{
    const char *option = "--mem";
    double asked = FIGURE("summary.memory_limit_bytes"), need = FIGURE("memory.need_bytes");
    double kept = 1; /* the share of a node's memory that the same option would now give */
    /* With no known form, the site's default may go by the CPU. */
    bool tied = shape->node_share < 1 && isnan(FIGURE("job.memory_per_node_bytes"));
    if (FIGURE("job.memory_per_gpu_bytes") > 0) {
        option = "--mem-per-gpu";
        asked = FIGURE("job.memory_per_gpu_bytes");
        need = FIGURE("memory.need_per_gpu_bytes");
    } else if (FIGURE("job.memory_per_cpu_bytes") > 0) {
        option = "--mem-per-cpu";
        asked = FIGURE("job.memory_per_cpu_bytes");
        kept = shape->node_share;
        /* A step loses memory only if its tasks lose CPUs. */
        double task_share = shape->cpus_per_task / fmax(1, FIGURE("job.cpus_per_task"));
        need = fmax(asked * FIGURE("memory.need_share"),
                    FIGURE("memory.step_need_per_cpu_bytes") * kept / task_share);
        tied = kept < 1 && !(1.2 * need <= asked * kept);
    }
    double bytes = changes & CHANGE_MORE_MEMORY ? memory_more(report, asked) / kept : NAN;
    if (isnan(bytes) && (tied || (changes & CHANGE_LESS_MEMORY && 1.2 * need < asked * kept)))
        bytes = fmin(memory_round(1.2 * need / kept), asked / kept);
    if (report_text(report, "suggest.partition") && bytes > 0)
        bytes = fmin(bytes, memory_within(report, asked / kept, "advice.partition_memory_bytes"));
    if (bytes > 0)
        option_add(report, "suggest.memory", "%s=%s", option, units_slurm_size(bytes).text);
    /* Either alone would leave the job short of memory, so the wording always quotes both. */
    if (tied || (kept < 1 && changes & (CHANGE_MORE_MEMORY | CHANGE_LESS_MEMORY))) {
        words_append(report, "suggest.cpus", report_text(report, "suggest.memory"));
        report_set(report, "suggest.memory",
                   (struct value){NAN, report_text(report, "suggest.cpus")});
    }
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
    bool tied = shape->node_share < 1 && 1.1 * needed_s > limit_s;
    if (tied)
        wanted_s = time_round(1.25 * needed_s);
    if (wanted_s > 0)
        option_add(report, "suggest.time", "--time=%s", units_slurm_time(wanted_s).text);
    if (tied)
        words_append(report, "suggest.cpus", report_text(report, "suggest.time"));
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
    if (report_text(report, "suggest.partition") && changes & CHANGE_LESS_MEMORY)
        words_append(report, "suggest.partition", report_text(report, "suggest.memory"));
}
