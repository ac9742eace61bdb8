#include "sampler/counters/rivals.h"

#include "common/array.h"
#include "sampler/file.h"
#include "sampler/proc.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    PROCESSES_AT_ONCE = 16,
    DESCRIPTORS_MOST = 1024
};

static const char *const programs[] = {"likwid-perf*", "likwid-accessD*", "perf\n", "papiex*"};
static const char *const files[] = {"anon_inode:\\[perf_event]", "/dev/cpu/*/msr*"};

static bool matches(const char *text, const char *const *patterns, size_t count)
{
    while (count > 0 && fnmatch(patterns[count - 1], text, 0) != 0)
        count--;
    return count > 0;
}

static bool has_counters(int proc, pid_t pid)
{
    char path[32];
    snprintf(path, sizeof path, "%d/fd", pid);
    DIR *folder = folder_open(proc, path);
    bool found = false;
    const struct dirent *entry;
    for (int i = 0; folder && !found && i < DESCRIPTORS_MOST && (entry = readdir(folder)); i++) {
        char target[64] = "";
        found = readlinkat(dirfd(folder), entry->d_name, target, sizeof target - 1) > 0 &&
                matches(target, files, COUNT(files));
    }
    if (folder)
        closedir(folder);
    return found;
}

bool rivals_found(const struct source_input *input, size_t *next)
{
    int proc = openat(input->root, "proc", O_PATH | O_DIRECTORY | O_CLOEXEC);
    bool found = false;
    size_t searched = 0;
    for (size_t i = 0, first = *next; !found && i < input->process_count; i++) {
        const struct job_process *process = &input->processes[(first + i) % input->process_count];
        if (process->counted_tid)
            continue;
        found = matches(proc_read(proc, process->pid, 0, "comm"), programs, COUNT(programs));
        if (!found && searched++ < PROCESSES_AT_ONCE) {
            found = has_counters(proc, process->pid);
            *next = first + i + 1;
        }
    }
    close(proc);
    return found;
}
