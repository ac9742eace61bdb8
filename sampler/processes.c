#include "sampler/processes.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum {
    REREAD_LOOKS = 8
};

int processes_open(struct processes *processes, int root, const struct step_context *context,
                   const struct cgroup *cgroup, pid_t parent, int tasks)
{
    int proc = openat(root, "proc", O_PATH | O_DIRECTORY | O_CLOEXEC);
    *processes = (struct processes){
        .proc = proc,
        .cgroup = cgroup,
        .members = {.proc = proc, .parent = parent, .context = context},
        .threads = {.proc = proc, .kept_most = (size_t)fmax(32, 4.0 * context->job_cpus)},
    };
    numa_open(&processes->numa, root);
    return tasks_open(&processes->tasks, tasks);
}

static void process_remove(struct processes *processes, struct process *process)
{
    HASH_DEL(processes->table, process); // NOLINT(clang-analyzer-*): uthash's own lists
    free(process->ran_on);
    free(process);
}

void processes_close(struct processes *processes)
{
    for (struct process *process = processes->table; process; process = process->hh.next)
        free(process->ran_on);
    HASH_FREE_ALL(processes->table);
    threads_close(&processes->threads);
    programs_close(&processes->programs);
    members_close(&processes->members);
    numa_close(&processes->numa);
    tasks_close(&processes->tasks);
    if (processes->proc >= 0)
        close(processes->proc);
}

struct process *processes_find(const struct processes *processes, pid_t pid)
{
    struct process *process;
    HASH_FIND_INT(processes->table, &pid, process);
    return process;
}

static void process_add(pid_t pid, void *user)
{
    struct processes *processes = user;
    for (size_t i = 0; i < processes->our_count; i++)
        if (processes->ours[i] == pid)
            return;
    struct process *process = processes_find(processes, pid);
    if (process || pid == processes->members.parent || !(process = malloc(sizeof *process)))
        return;
    *process = (struct process){
        .pid = pid,
        .rank = -1,
        .proportion = 1,
        .remote_share = NAN,
    };
    HASH_ADD_INT(processes->table, pid, process);
    if (!HASH_TOOK(process))
        free(process);
    else if (processes->numa.count)
        process->ran_on = calloc(1, sizeof *process->ran_on);
}

void processes_add_task(struct processes *processes, const struct message *message)
{
    struct task *task = tasks_find(&processes->tasks, message->local_task);
    task->id = message->task;
    task->pid = message->pid;
    snprintf(task->program, sizeof task->program, "%.15s", message->program);
    processes->tasks.announced++;
    process_add(task->pid, processes);
    struct process *process = processes_find(processes, task->pid);
    if (process) {
        process->task = task;
        process->faults_before_exec = message->children_faults;
    }
}

void processes_reap(struct processes *processes, const struct message *message)
{
    struct usage used = tasks_reap(&processes->tasks, message);
    struct task *task = tasks_find(&processes->tasks, message->local_task);
    struct process *process = processes_find(processes, message->pid);
    if (process)
        usage_raise(&used, &process->whole);
    usage_add(&task->settled, &used, 1);
    if (!process)
        return;

    /* With no sign of children, what it used since it was last seen is its own program's. */
    bool has_children = process_has_waited(process);
    for (const struct process *child = process; child && !has_children; child = child->hh.next)
        has_children = child->stat.parent == process->pid;
    if (!has_children) {
        struct program *program = process->program;
        if (!program)
            (program = programs_find(&processes->programs, task->program))->processes++;
        usage_add(&used, &process->whole, -1);
        programs_charge(&processes->programs, program, &used);
    }
    /* It stays until the next look, as the parent of those that it waited for. */
    process->gone = process->reaped = true;
}

/* Without running, a process can still lose its parent, or pages to swap. */
static bool is_unchanged(struct processes *processes, const struct process *process)
{
    if (process->gone || !process->program || (processes->looks + process->pid) % REREAD_LOOKS == 0)
        return false;
    const struct process *parent = processes_find(processes, process->stat.parent);
    return (parent ? !parent->gone : process->stat.parent == processes->members.parent) &&
           threads_visit_idle(&processes->threads, process);
}

static void process_read(struct processes *processes, struct process *process)
{
    if (is_unchanged(processes, process)) {
        process_repeat(process);
        processes->living++;
        return;
    }
    struct proc_stat stat;
    process->gone = process->gone ||
                    proc_parse_stat(proc_read(processes->proc, process->pid, 0, "stat"), &stat) ||
                    (process->program && stat.start_s != process->stat.start_s);
    processes->vanished += process->gone;
    if (process->gone)
        return;
    if (!process->task) {
        const struct process *parent = processes_find(processes, stat.parent);
        process->task = parent ? parent->task : NULL;
    }
    if (!process->task) {
        bool has_choice = processes->tasks.count > 1;
        int local = has_choice ? members_task_of(&processes->members, process->pid) : 0;
        process->task = tasks_find(&processes->tasks, local);
    }
    process_update(process, &stat, &processes->programs, &processes->threads);
    processes->living += stat.state != 'Z' || stat.threads > 1;
}

/* Whether its counters pass to no parent when it ends. */
static bool is_stray(const struct processes *processes, const struct process *process)
{
    if (!process->program || process->reaped || process->stat.parent == processes->members.parent)
        return false;
    const struct process *parent = processes_find(processes, process->stat.parent);
    return !parent || parent->stat.ignores_children;
}

static void strays_settle(struct processes *processes)
{
    for (const struct process *process = processes->table; process; process = process->hh.next) {
        bool strays = is_stray(processes, process);
        processes->has_strays |= strays || process->stat.ignores_children;
        if (strays && process->gone)
            usage_add(&process->task->settled, &process->whole, 1);
    }
}

static void totals_update(struct processes *processes)
{
    struct usage total = {{0}};
    for (int i = 0; i <= processes->tasks.count; i++) {
        struct task *task = &processes->tasks.items[i];
        usage_add(&task->living, &task->settled, 1);
        usage_add(&total, &task->living, 1);
        usage_raise(&task->total, &task->living);
        task->memory_peak_bytes = fmax(task->memory_peak_bytes, task->memory_bytes);
        task->swap_peak_bytes = fmax(task->swap_peak_bytes, task->swap_bytes);
        task->living = (struct usage){{0}};
        task->memory_bytes = task->swap_bytes = 0;
    }
    usage_raise(&processes->total, &total);
}

/* What no program accounts for goes to those that ended since the last look, as far as they could
 * have used it at their last pace. */
static void tails_charge(struct processes *processes, double span_s)
{
    struct usage most = {{0}}, share = {{0}};
    for (struct process *process = processes->table; process; process = process->hh.next)
        if (process->gone && !process->reaped)
            usage_add(&most, &process->rate, span_s);
    for (int kind = 0; kind < USAGE_COUNT; kind++) {
        double unexplained = processes->total.of[kind] - processes->programs.charged.of[kind] -
                             processes->unexplained.of[kind];
        if (unexplained > 0 && most.of[kind] > 0)
            share.of[kind] = fmin(unexplained / most.of[kind], 1);
    }
    for (struct process *process = processes->table; process; process = process->hh.next) {
        if (!process->gone || process->reaped || !process->program)
            continue;
        struct usage tail;
        for (int kind = 0; kind < USAGE_COUNT; kind++)
            tail.of[kind] = process->rate.of[kind] * span_s * share.of[kind];
        programs_charge(&processes->programs, process->program, &tail);
    }
    processes->unexplained = processes->total;
    usage_add(&processes->unexplained, &processes->programs.charged, -1);
}

struct thread_sums processes_look(struct processes *processes, const struct look *look)
{
    processes->ours = look->ours;
    processes->our_count = look->our_count;
    for (size_t i = 0; i < look->our_count; i++) {
        struct process *ours = processes_find(processes, look->ours[i]);
        if (ours)
            process_remove(processes, ours);
    }
    if (look->search && processes->cgroup->folder >= 0)
        cgroup_visit_members(processes->cgroup, process_add, processes);
    else if (look->search)
        members_find(&processes->members, &processes->table, process_add, processes);
    processes->our_count = 0;

    /* Parents are read first. A child that is reaped meanwhile is then missed for one look, where
     * the other order would count it twice. */
    struct process *process, *next;
    processes->living = processes->vanished = 0;
    processes->looks++;
    threads_begin(&processes->threads, look->now_s, look->span_s);
    for (process = processes->table; process; process = process->hh.next)
        process_read(processes, process);
    strays_settle(processes);
    totals_update(processes);
    tails_charge(processes, look->span_s);
    HASH_ITER (hh, processes->table, process, next)
        if (process->gone)
            process_remove(processes, process);

    double age_s = look->now_s - processes->members.context->start_s;
    numa_check_one(&processes->numa, processes->proc, processes->table, age_s);
    return threads_end(&processes->threads);
}

double processes_read_cpu_s(const struct processes *processes)
{
    double cpu_s = usage_cpu_s(&processes->total);
    for (const struct process *process = processes->table; process; process = process->hh.next)
        if (process->program && !process->gone)
            cpu_s += fmax(proc_cpu_s(process->pid) - usage_cpu_s(&process->own), 0);
    return cpu_s;
}

char processes_task_state(const struct processes *processes)
{
    for (int i = 0; i < processes->tasks.count; i++) {
        const struct task *task = &processes->tasks.items[i];
        struct proc_stat stat;
        if (task->pid && !task->ended &&
            proc_parse_stat(proc_read(processes->proc, task->pid, 0, "stat"), &stat) == 0 &&
            (stat.state != 'Z' || stat.threads > 1))
            return stat.state;
    }
    return 0;
}

struct job_process *processes_list(const struct processes *processes, size_t *count)
{
    struct job_process *list = calloc(HASH_COUNT(processes->table) + 1, sizeof *list);
    *count = 0;
    for (struct process *process = processes->table; list && process; process = process->hh.next)
        list[(*count)++] = (struct job_process){
            .pid = process->pid,
            .read_bytes = process->own.of[USAGE_READ_BYTES],
            .write_bytes = process->own.of[USAGE_WRITE_BYTES],
        };
    return list;
}

void processes_snapshot(struct processes *processes, double cpu_s, struct rows *rows)
{
    struct usage total = processes->total;
    total.of[USAGE_USER_S] += fmax(cpu_s - usage_cpu_s(&total), 0);
    tasks_snapshot(&processes->tasks, rows);
    programs_snapshot(&processes->programs, &total, rows);
    threads_snapshot(&processes->threads, rows);
}
