#include "sampler/counters/lineage.h"

#include "common/array.h"
#include "sampler/proc.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct relative {
    pid_t pid, parent;
    int task;
    bool member;
};

struct family {
    struct relative *items; /* by pid, as /proc lists them */
    size_t count;
};

static pid_t id_next(DIR *folder)
{
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        long id = strtol(entry->d_name, NULL, 10);
        if (id > 0)
            return (pid_t)id;
    }
    return 0;
}

/* Not every kernel lists a process's children, so this asks all for their parents. */
static struct family family_read(void)
{
    struct family family = {0};
    DIR *proc = opendir("/proc");
    for (pid_t pid; (pid = id_next(proc));) {
        struct proc_stat stat;
        if (proc_parse_stat(proc_read(dirfd(proc), pid, 0, "stat"), &stat) == 0 &&
            ARRAY_APPEND(family.items, family.count))
            family.items[family.count - 1] = (struct relative){.pid = pid, .parent = stat.parent};
    }
    if (proc)
        closedir(proc);
    return family;
}

static int relative_compare(const void *key, const void *item)
{
    return *(const pid_t *)key - ((const struct relative *)item)->pid;
}

static struct relative *family_find(const struct family *family, pid_t pid)
{
    return bsearch(&pid, family->items, family->count, sizeof *family->items, relative_compare);
}

/* The task of the furthest ancestor that is a member, so that one tree is never two tasks. */
static const struct relative *family_head(const struct family *family, const struct relative *one)
{
    const struct relative *head = NULL;
    for (size_t steps = 0; one && steps < family->count; steps++) {
        if (!head && one->pid == getppid())
            return NULL;
        head = one->member ? one : head;
        one = family_find(family, one->parent);
    }
    return head;
}

struct task_thread *lineage_threads(const struct job_process *processes, size_t process_count,
                                    size_t *count)
{
    struct family family = family_read();
    for (size_t i = 0; family.count && i < process_count; i++) {
        struct relative *relative = family_find(&family, processes[i].pid);
        if (relative) {
            relative->member = true;
            relative->task = processes[i].task;
        }
    }
    struct task_thread *threads = NULL;
    *count = 0;
    for (size_t i = 0; i < family.count; i++) {
        const struct relative *head = family_head(&family, &family.items[i]);
        char path[32];
        snprintf(path, sizeof path, "/proc/%d/task", (int)family.items[i].pid);
        DIR *folder = head ? opendir(path) : NULL;
        for (pid_t tid; (tid = id_next(folder)) && ARRAY_APPEND(threads, *count);)
            threads[*count - 1] = (struct task_thread){head->task, tid};
        if (folder)
            closedir(folder);
    }
    free(family.items);
    return threads;
}
