#include "sampler/threads.h"

#include "common/array.h"
#include "launch/clock.h"
#include "sampler/file.h"
#include "sampler/placement.h"

#include <dirent.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

/* A thread that has run for less says nothing about placement. */
static const double BUSY_LEAST_S = 0.02;

struct thread {
    pid_t tid;
    bool seen;
    bool slept; /* for nearly all of the last span */
    bool blocks_on_storage;
    bool sleeps; /* on something else, the last time that it was seen not running */
    struct proc_schedstat before;
    struct placement *placement;
    UT_hash_handle hh;
};

void threads_begin(struct threads *threads, double now_s, double span_s)
{
    threads->now_s = now_s;
    threads->span_s = span_s;
    threads->sums = (struct thread_sums){0};
}

static struct thread *thread_find(struct threads *threads, pid_t tid, bool *is_new)
{
    struct thread *thread;
    HASH_FIND_INT(threads->table, &tid, thread);
    *is_new = !thread;
    if (thread || !(thread = calloc(1, sizeof *thread)))
        return thread;
    thread->tid = tid;
    HASH_ADD_INT(threads->table, tid, thread);
    if (HASH_TOOK(thread))
        return thread;
    free(thread);
    return NULL;
}

/* A new record while there is room, or else that of the least busy thread if this one is busier. */
static struct placement *placement_claim(struct threads *threads, double cpu_s)
{
    if (threads->busiest_count < threads->kept_most) {
        struct placement *placement = malloc(sizeof *placement);
        struct placement **slot =
            placement ? array_append(&threads->busiest, &threads->busiest_count, sizeof(void *))
                      : NULL;
        if (slot)
            return *slot = placement;
        free(placement);
        return NULL;
    }
    struct placement *least = threads->busiest[0];
    for (size_t i = 1; i < threads->busiest_count; i++)
        if (threads->busiest[i]->cpu_s < least->cpu_s)
            least = threads->busiest[i];
    /* The margin keeps equally busy threads from taking turns. */
    if (cpu_s < 2 * least->cpu_s)
        return NULL;
    struct thread *holder = NULL;
    if (least->living)
        HASH_FIND_INT(threads->table, &least->tid, holder);
    if (holder)
        holder->placement = NULL;
    return least;
}

static void thread_place(struct threads *threads, struct thread *thread, struct process *process,
                         const struct proc_stat *stat, double run_s)
{
    if (!thread->placement && run_s >= BUSY_LEAST_S &&
        (thread->placement = placement_claim(threads, run_s)))
        *thread->placement = (struct placement){
            .pid = process->pid,
            .tid = thread->tid,
            .task = process->task,
            .living = true,
            .start_s = stat->start_s - (clock_read_s(CLOCK_BOOTTIME) - clock_steady_s()),
        };
    if (thread->placement)
        placement_note(thread->placement, process, stat->cpu);
}

/* State D is also a wait for a GPU driver or a lock. Where no data moves, as in metadata calls or
 * with a server that hangs, the kernel function that it waits in has to tell. */
static bool waits_for_storage(const struct threads *threads, const struct process *process,
                              pid_t tid)
{
    static const char *const signs[] = {
        "io_schedule",    "folio_wait", "wait_on_", "blk",          "bio",  "jbd2",
        "ext4",           "xfs",        "xlog",     "nfs",          "rpc",  "ll_file",
        "cl_sync",        "ldlm",       "fuse",     "request_wait", "ceph", "cxi",
        "walk_component", "lookup",     "open_last"};
    if (process->uses_storage)
        return true;
    const char *function = proc_read(threads->proc, process->pid, tid, "wchan");
    for (size_t i = 0; i < COUNT(signs); i++)
        if (strstr(function, signs[i]))
            return true;
    return false;
}

static void thread_visit(struct threads *threads, struct process *process, pid_t tid)
{
    bool is_new;
    struct thread *thread = thread_find(threads, tid, &is_new);
    if (!thread)
        return;
    thread->seen = true;
    threads->sums.count++;

    struct proc_schedstat now;
    struct proc_stat stat = process->stat;
    bool is_alone = process->stat.threads <= 1;
    const char *text = proc_read(threads->proc, process->pid, is_alone ? 0 : tid, "schedstat");
    bool has_schedstat = proc_parse_schedstat(text, &now) == 0;
    /* One that has not run is still in the state in which it was. */
    bool has_run = !has_schedstat || is_new || now.run_s != thread->before.run_s;
    if (!is_alone && has_run &&
        proc_parse_stat(proc_read(threads->proc, process->pid, tid, "stat"), &stat) != 0)
        return;
    if (!has_schedstat)
        now = (struct proc_schedstat){usage_cpu_s(&stat.own), NAN, NAN};
    if (now.run_s < thread->before.run_s)
        thread->before = (struct proc_schedstat){0};
    if ((is_alone || has_run) && stat.state == 'R') {
        thread->blocks_on_storage = !is_new && !thread->sleeps && process->uses_storage;
    } else if (is_alone || has_run) {
        thread->blocks_on_storage = stat.state == 'D' && waits_for_storage(threads, process, tid);
        thread->sleeps = !thread->blocks_on_storage;
    }

    double wait_s = fmax(now.wait_s - thread->before.wait_s, 0);
    double runnable_s = now.run_s - thread->before.run_s + wait_s;
    /* All its other time is put down to what it was last seen blocked on. A short-lived thread
     * so stands for the like of it through the whole span. */
    double io_wait_s = thread->blocks_on_storage ? fmax(threads->span_s - runnable_s, 0) : 0;
    process->task->io_wait_s += io_wait_s;
    threads->sums.io_wait_s += io_wait_s;
    threads->sums.run_wait_s += wait_s;
    threads->sums.switches += fmax(now.switches - thread->before.switches, 0);
    thread->before = now;
    thread->slept = runnable_s < 0.05 * threads->span_s;
    if (has_run)
        thread_place(threads, thread, process, &stat, now.run_s);
    if (thread->placement) {
        thread->placement->end_s = threads->now_s;
        thread->placement->cpu_s = now.run_s;
        thread->placement->run_wait_s = now.wait_s;
    }
}

bool threads_visit_idle(struct threads *threads, const struct process *process)
{
    struct thread *thread;
    struct proc_schedstat now;
    HASH_FIND_INT(threads->table, &process->pid, thread);
    /* Only one that slept through the last span is likely to have again. */
    if (!thread || !thread->slept || process->stat.threads > 1 || process->stat.state != 'S' ||
        proc_parse_schedstat(proc_read(threads->proc, process->pid, 0, "schedstat"), &now) != 0 ||
        now.run_s != thread->before.run_s)
        return false;
    thread->seen = true;
    threads->sums.count++;
    if (thread->placement)
        thread->placement->end_s = threads->now_s;
    return true;
}

static void thread_add_io(const struct threads *threads, pid_t pid, pid_t tid, struct usage *io)
{
    struct usage own = {{0}};
    if (io && proc_parse_io(proc_read(threads->proc, pid, tid, "io"), &own) == 0)
        usage_add(io, &own, 1);
}

void threads_visit(struct threads *threads, struct process *process, struct usage *io)
{
    if (process->stat.threads <= 1) {
        thread_visit(threads, process, process->pid);
        thread_add_io(threads, process->pid, process->pid, io);
        return;
    }
    char path[32];
    snprintf(path, sizeof path, "%d/task", process->pid);
    DIR *folder = folder_open(threads->proc, path);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        double tid = text_number(entry->d_name);
        if (tid > 0 && tid < 1e9) {
            thread_visit(threads, process, (pid_t)tid);
            thread_add_io(threads, process->pid, (pid_t)tid, io);
        }
    }
    closedir(folder);
}

struct thread_sums threads_end(struct threads *threads)
{
    struct thread *thread, *next;
    HASH_ITER (hh, threads->table, thread, next) {
        if (thread->seen) {
            thread->seen = false;
            continue;
        }
        if (thread->placement)
            thread->placement->living = false;
        HASH_DEL(threads->table, thread); // NOLINT(clang-analyzer-unix.Malloc): uthash's own lists
        free(thread);
    }
    return threads->sums;
}

void threads_snapshot(const struct threads *threads, struct rows *rows)
{
    placements_snapshot(threads->busiest, threads->busiest_count, rows);
}

void threads_close(struct threads *threads)
{
    HASH_FREE_ALL(threads->table);
    for (size_t i = 0; i < threads->busiest_count; i++)
        free(threads->busiest[i]);
    free(threads->busiest);
}
