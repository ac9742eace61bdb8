#include "sampler/events/scout.h"

#include "sampler/file.h"

#include <math.h>
#include <stdio.h>

/* Less says too little, and would not earn a sample. */
static const double STRETCH_RUN_S = 0.008;

/* By then an id may be another process's, and the looks know the step's own. */
static const double MEMORY_S = 10;

static struct scouted *thread_find(const struct scout *scout, pid_t tid)
{
    struct scouted *thread;
    HASH_FIND_INT(scout->table, &tid, thread);
    return thread;
}

/* It joins the end of the table, so a round in progress comes to it. */
static void thread_add(struct scout *scout, pid_t pid, pid_t tid, int task)
{
    struct scouted *thread = thread_find(scout, tid) ? NULL : malloc(sizeof *thread);
    if (!thread)
        return;
    *thread = (struct scouted){.pid = pid, .tid = tid, .task = task, .before_s = scout->at_s};
    HASH_ADD_INT(scout->table, tid, thread);
    if (!HASH_TOOK(thread))
        free(thread);
}

static void siblings_add(struct scout *scout, int proc, const struct scouted *thread)
{
    struct scouted *leader = thread_find(scout, thread->pid);
    if (!leader || leader->listed == scout->round)
        return;
    leader->listed = scout->round;
    char path[32];
    snprintf(path, sizeof path, "%d/task", thread->pid);
    DIR *folder = folder_open(proc, path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        double tid = text_number(entry->d_name);
        if (tid > 0 && tid < 1e9)
            thread_add(scout, thread->pid, (pid_t)tid, thread->task);
    }
    if (folder)
        closedir(folder);
}

/* The kernel's list may leave some out. The next look finds those. */
static void children_add(struct scout *scout, int proc, const struct scouted *thread)
{
    unsigned known = HASH_COUNT(scout->table);
    const char *at = proc_read(proc, thread->pid, thread->tid, "children");
    /* A number that the end of the text cuts short is another process's. */
    for (const char *end; (end = strchr(at, ' ')); at = end + 1) {
        double pid = text_number(at);
        if (pid > 0 && pid < 1e9)
            thread_add(scout, (pid_t)pid, (pid_t)pid, thread->task);
    }
    struct proc_stat stat;
    scout->saw_stray |= scout->minds_strays && HASH_COUNT(scout->table) > known &&
                        proc_parse_stat(proc_read(proc, thread->pid, 0, "stat"), &stat) == 0 &&
                        stat.ignores_children;
}

static void stretch_end(struct scouted *thread, double now_s)
{
    const struct proc_schedstat *now = &thread->now, *before = &thread->before;
    double run_s = now->run_s - before->run_s, runnable_s = run_s + now->wait_s - before->wait_s;
    if (run_s >= STRETCH_RUN_S)
        thread->pace = (struct pace){run_s, runnable_s, fmax(now_s - thread->before_s, runnable_s),
                                     now->switches - before->switches};
    else if (run_s > 0)
        return;
    thread->before = *now;
    thread->before_s = now_s;
}

/* Returns false if it is gone. */
static bool thread_visit(struct scout *scout, int proc, struct scouted *thread, double now_s)
{
    struct proc_schedstat now;
    thread->pace = (struct pace){0};
    thread->has_run = false;
    if (proc_parse_schedstat(proc_read(proc, thread->pid, thread->tid, "schedstat"), &now) != 0 ||
        now.run_s < thread->now.run_s)
        return false;
    thread->has_run = now.run_s != thread->now.run_s || now.switches != thread->now.switches;
    thread->now = now;
    stretch_end(thread, now_s);
    /* Only one that has run can have started another. */
    if (thread->has_run) {
        siblings_add(scout, proc, thread);
        children_add(scout, proc, thread);
    }
    return true;
}

bool scout_round(struct scout *scout, const struct processes *processes, double now_s)
{
    scout->round++;
    for (const struct process *process = processes->table; process; process = process->hh.next)
        if (!process->gone && process->task && process->task->pid)
            thread_add(scout, process->pid, process->pid, process->task->id);
        else if (!process->gone && processes->tasks.announced == processes->tasks.count)
            thread_add(scout, process->pid, process->pid, -1);
    bool has_found = false;
    for (struct scouted *thread = scout->table, *next; thread; thread = next) {
        bool is_new = thread->now.switches == 0;
        bool is_sure = is_new || thread->hold || now_s - scout->at_s < MEMORY_S ||
                       processes_find(processes, thread->pid);
        bool lives = is_sure && thread_visit(scout, processes->proc, thread, now_s);
        has_found |= is_new && thread->has_run;
        next = thread->hh.next;
        if (!lives && !thread->hold) {
            HASH_DEL(scout->table, thread); // NOLINT(clang-analyzer-*): uthash's own lists
            free(thread);
        }
    }
    scout->at_s = now_s;
    return has_found;
}

void scout_close(struct scout *scout)
{
    HASH_FREE_ALL(scout->table);
}
