#include "sampler/process.h"

#include "sampler/file.h"
#include "sampler/threads.h"

#include <math.h>

/* Libraries are loaded over a program's life, so it is inspected again as its CPU time grows. */
static const double INSPECTED_FIRST_CPU_S = 0.03, INSPECTED_GROWTH = 8;
enum {
    INSPECTIONS_EARLY_MOST = 4
};

static const char *const rank_variables[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                             "MV2_COMM_WORLD_RANK"};

static void process_inspect(struct process *process, int proc)
{
    double cpu_s = usage_cpu_s(&process->own);
    struct program *program = process->program;
    bool is_first = process->inspected_cpu_s == 0;
    if (cpu_s < fmax(INSPECTED_FIRST_CPU_S, INSPECTED_GROWTH * process->inspected_cpu_s))
        return;
    process->inspected_cpu_s = cpu_s;
    /* One process speaks for all of a program's, but for its rank. */
    bool speaks = program->inspections < INSPECTIONS_EARLY_MOST || cpu_s > 2 * program->inspected_s;
    size_t length = 0;
    char *environment =
        is_first || speaks ? proc_load(proc, process->pid, "environ", &length) : NULL;
    if (!environment)
        return;
    for (size_t i = 0; process->rank < 0 && i < sizeof rank_variables / sizeof(char *); i++) {
        const char *value = proc_variable(environment, length, rank_variables[i]);
        double rank = value ? text_number(value) : NAN;
        process->rank = rank >= 0 && rank < 1e9 ? (int)rank : -1;
    }
    if (speaks) {
        program->inspected_s = fmax(program->inspected_s, cpu_s);
        program_inspect(program, proc, process->pid, environment, length);
    }
    free(environment);
}

void process_raise_peak(const struct process *process, double bytes)
{
    process->task->memory_peak_bytes = fmax(process->task->memory_peak_bytes, bytes);
    process->program->memory_peak_bytes = fmax(process->program->memory_peak_bytes, bytes);
}

static void process_read_memory(struct process *process, int proc)
{
    struct proc_status *status = &process->status;
    process->status_before = *status;
    if (proc_parse_status(proc_read(proc, process->pid, 0, "status"), status) != 0)
        *status = (struct proc_status){0};
    process_raise_peak(process, process_needed_bytes(status));
}

/* Some file systems count no storage bytes. Less than this is only threads waking each other. */
static bool storage_was_used(const struct usage *before, const struct usage *now)
{
    struct usage more = *now;
    usage_add(&more, before, -1);
    return more.of[USAGE_STORAGE_READ_BYTES] + more.of[USAGE_STORAGE_WRITE_BYTES] > 0 ||
           more.of[USAGE_MAJOR_FAULTS] > 0 ||
           more.of[USAGE_READ_BYTES] + more.of[USAGE_WRITE_BYTES] >= 1 << 16;
}

static void task_add(const struct process *process)
{
    struct task *task = process->task;
    usage_add(&task->living, &process->whole, 1);
    task->memory_bytes += fmax(process_needed_bytes(&process->status), 0);
    task->swap_bytes += fmax(process->status.swap_bytes, 0);
}

void process_repeat(struct process *process)
{
    process->status_before = process->status;
    process->rate = (struct usage){{0}};
    process->new_faults = 0;
    task_add(process);
}

void process_update(struct process *process, const struct proc_stat *stat,
                    struct programs *programs, struct threads *threads)
{
    int proc = threads->proc;
    if (!process->program || strcmp(stat->name, process->stat.name) != 0) {
        process->program = programs_find(programs, stat->name);
        process->program->processes++;
        process->inspected_cpu_s = 0;
    }
    process->stat = *stat;

    struct usage whole = stat->own, own = stat->own;
    usage_add(&whole, &stat->children, 1);
    proc_parse_io(proc_read(proc, process->pid, 0, "io"), &whole);
    process->uses_storage = storage_was_used(&process->whole, &whole);
    usage_raise(&process->whole, &whole);

    /* The kernel does not keep a process's own I/O apart from its children's, but its threads'. */
    bool has_waited = process_has_waited(process);
    if (stat->state != 'Z' || stat->threads > 1)
        threads_visit(threads, process, has_waited ? &own : NULL);
    usage_raise(&own, has_waited ? &process->own : &process->whole);
    struct usage more = own;
    usage_add(&more, &process->own, -1);
    process->own = own;
    process->new_faults = more.of[USAGE_MINOR_FAULTS];
    process->rate = (struct usage){{0}};
    usage_add(&process->rate, &more, 1 / fmax(threads->span_s, 1e-3));
    programs_charge(programs, process->program, &more);

    struct task *task = process->task;
    if (usage_cpu_s(&own) > task->program_cpu_s) {
        task->program_cpu_s = usage_cpu_s(&own);
        memcpy(task->program, stat->name, sizeof task->program);
    }
    process_read_memory(process, proc);
    task_add(process);
    process_inspect(process, proc);
}
