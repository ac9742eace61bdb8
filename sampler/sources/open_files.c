/* Estimates where the job's own I/O went. A process's bytes since the last look are shared out by
 * how far the positions in its open files have moved. Only /proc is read, never the files. */
#include "common/array.h"
#include "sampler/sources/mounts.h"
#include "sampler/sources/sysfs.h"
#include "sampler/sources/table.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    READING,
    WRITING,
    WAYS
};

enum {
    /* Less than this is left for a later look. */
    WORTH_A_LOOK_BYTES = 64 * 1024,
    /* Bounds on one round's cost. The processes left out come first in the next. */
    FILES_PER_PROCESS = 128,
    FILES_PER_ROUND = 2048
};

/* Types whose files hold no data. */
static const char no_storage[] = "@(proc|sysfs|devtmpfs|devpts|cgroup*|debugfs|tracefs|mqueue|"
                                 "hugetlbfs|autofs|securityfs|nsfs|bpf)";

struct open_file {
    int fd, mount_id;
    double inode, position;
    /* Of the latest look */
    size_t mount;
    bool open_for[WAYS];
    double moved;
    /* Positions are read later than the process's bytes. What they were ahead by is carried to the
     * next look, but no further, since it may have been a seek. */
    double ahead[WAYS];
    bool silent; /* its position tells nothing: it is new, or used through pread() and pwrite() */
};

struct watched {
    pid_t pid;
    double bytes[WAYS]; /* at its last look */
    struct open_file *files;
    size_t file_count;
};

struct open_files {
    struct watched *processes; /* by pid */
    size_t count;
    size_t next;
};

struct round {
    const struct source_input *input;
    const struct mounts *mounts;
    double (*amounts)[WAYS]; /* for each mount */
    size_t files_seen;
    /* A process in a container numbers the same file systems differently. */
    const struct mounts *view;
    struct mounts foreign;
    struct line own_namespace, foreign_namespace;
};

static struct line namespace_read(const struct source_input *input, const char *process)
{
    char path[64];
    struct line name = {""};
    snprintf(path, sizeof path, "proc/%s/ns/mnt", process);
    return readlinkat(input->root, path, name.text, sizeof name.text - 1) > 0 ? name
                                                                              : (struct line){""};
}

static void view_choose(struct round *round, pid_t pid)
{
    char path[64];
    snprintf(path, sizeof path, "%d", pid);
    struct line name = namespace_read(round->input, path);
    bool is_foreign = name.text[0] && strcmp(name.text, round->own_namespace.text) != 0;
    round->view = is_foreign ? &round->foreign : round->mounts;
    if (is_foreign && strcmp(name.text, round->foreign_namespace.text) != 0) {
        snprintf(path, sizeof path, "proc/%d/mountinfo", pid);
        mounts_load(&round->foreign, round->input->root, path);
        round->foreign_namespace = name;
    }
}

/* Our own mount of the file system that the process knows by `id`. Pipes and sockets lie on mounts
 * that no table lists. */
static const struct mount *mount_resolve(const struct round *round, double id)
{
    const struct mount *seen = NULL;
    for (size_t i = 0; i < round->view->count && !seen; i++)
        if (round->view->list[i].id == id)
            seen = &round->view->list[i];
    /* What it opened before it entered the container keeps our number. */
    for (size_t i = 0; i < round->mounts->count; i++) {
        const struct mount *ours = &round->mounts->list[i];
        if (seen ? ours->major == seen->major && ours->minor == seen->minor : ours->id == id)
            return ours->first;
    }
    return NULL;
}

static bool open_file_read(const struct round *round, pid_t pid, const char *fd,
                           struct open_file *file)
{
    char path[64], text[256];
    snprintf(path, sizeof path, "proc/%d/fdinfo/%s", pid, fd);
    file_read(round->input->root, path, text, sizeof text);
    const char *flags = text_after(text, "flags");
    long access = flags ? strtol(flags, NULL, 8) & O_ACCMODE : 0;
    *file = (struct open_file){.fd = (int)strtol(fd, NULL, 10),
                               .inode = fmax(text_keyed(text, "ino"), 0),
                               .position = text_keyed(text, "pos"),
                               .open_for = {access != O_WRONLY, access != O_RDONLY}};
    const struct mount *mount = mount_resolve(round, text_keyed(text, "mnt_id"));
    if (!mount || !(file->position >= 0))
        return false;
    /* MPI keeps its shared memory open, which must not attract what went to other files. */
    if (file->position == 0 && strcmp(mount->type, "tmpfs") == 0)
        return false;
    file->mount_id = mount->id;
    file->mount = (size_t)(mount - round->mounts->list);
    return fnmatch(no_storage, mount->type, FNM_EXTMATCH) != 0 && strcmp(mount->point, "/dev") != 0;
}

static bool is_same_file(const struct open_file *a, const struct open_file *b)
{
    return a->mount_id == b->mount_id && a->inode == b->inode;
}

/* A redirection gives one open file several descriptors, which move together. */
static bool is_duplicate(const struct open_file *file, const struct open_file *files, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (is_same_file(&files[i], file) && file->position > 0 &&
            files[i].position == file->position)
            return true;
    return false;
}

static void file_compare(struct open_file *file, const struct watched *process)
{
    const struct open_file *known = NULL;
    for (size_t i = 0; i < process->file_count; i++) {
        const struct open_file *old = &process->files[i];
        if (is_same_file(old, file) && old->position <= file->position &&
            (old->fd == file->fd || (!known && file->inode > 0)))
            known = old;
    }
    file->moved = file->position - (known ? known->position : 0);
    if (known)
        memcpy(file->ahead, known->ahead, sizeof file->ahead);
    /* The job's log is always open, and must not attract what goes into pipes. */
    file->silent = file->fd > 2 && (!known || file->position == 0);
}

/* What the positions do not explain goes to the silent files, if they all lie in one place. */
static void bytes_share_out(const struct round *round, struct watched *process, int way,
                            double bytes)
{
    double moved = 0, ahead = 0;
    const struct open_file *silent = NULL;
    bool one_place = true;
    for (size_t i = 0; i < process->file_count; i++) {
        const struct open_file *file = &process->files[i];
        if (!file->open_for[way])
            continue;
        moved += file->moved;
        ahead += file->ahead[way];
        if (file->silent) {
            one_place &= !silent || silent->mount == file->mount;
            silent = file;
        }
    }
    /* What was carried comes first, since it is not carried again. */
    double ahead_share = ahead > 0 ? fmin(1, bytes / ahead) : 0;
    bytes -= ahead * ahead_share;
    double moved_share = moved > 0 ? fmin(1, fmax(bytes, 0) / moved) : 0;
    for (size_t i = 0; i < process->file_count; i++) {
        struct open_file *file = &process->files[i];
        if (!file->open_for[way])
            continue;
        round->amounts[file->mount][way] +=
            file->ahead[way] * ahead_share + file->moved * moved_share;
        file->ahead[way] = file->moved * (1 - moved_share);
    }
    if (silent && one_place && bytes > moved)
        round->amounts[silent->mount][way] += bytes - moved;
}

static void process_look(struct round *round, struct watched *process, const double bytes[WAYS])
{
    struct names fds;
    struct open_file *files = NULL, file, *kept;
    size_t count = 0;
    view_choose(round, process->pid);
    sysfs_list(round->input, &fds, "*", "proc/%d/fdinfo", process->pid);
    for (size_t i = 0; i < fds.count && i < FILES_PER_PROCESS; i++, round->files_seen++) {
        if (open_file_read(round, process->pid, names_at(&fds, i), &file) &&
            !is_duplicate(&file, files, count) && (kept = ARRAY_APPEND(files, count))) {
            file_compare(&file, process);
            *kept = file;
        }
    }
    names_free(&fds);
    free(process->files);
    process->files = files;
    process->file_count = count;
    for (int way = 0; way < WAYS; way++) {
        bytes_share_out(round, process, way, fmax(bytes[way] - process->bytes[way], 0));
        process->bytes[way] = bytes[way];
    }
}

static int pid_compare(const void *a, const void *b)
{
    pid_t first = ((const struct watched *)a)->pid, second = ((const struct watched *)b)->pid;
    return (first > second) - (first < second);
}

static struct watched *watched_find(const struct open_files *state, pid_t pid)
{
    return state->count ? bsearch(&(struct watched){.pid = pid}, state->processes, state->count,
                                  sizeof *state->processes, pid_compare)
                        : NULL;
}

static void open_files_close(void *data)
{
    struct open_files *state = data;
    for (size_t i = 0; i < state->count; i++)
        free(state->processes[i].files);
    free(state->processes);
}

/* Forgets the processes that have ended, and adds the new ones. */
static bool watched_update(struct open_files *state, const struct source_input *input)
{
    struct watched *list = calloc(input->process_count, sizeof *list);
    if (!list)
        return false;
    for (size_t i = 0; i < input->process_count; i++) {
        struct watched *old = watched_find(state, input->processes[i].pid);
        list[i] = old ? *old : (struct watched){.pid = input->processes[i].pid};
        if (old)
            *old = (struct watched){.pid = old->pid};
    }
    qsort(list, input->process_count, sizeof *list, pid_compare);
    open_files_close(state);
    *state = (struct open_files){list, input->process_count, state->next};
    return true;
}

static bool open_files_read(void *data, const struct source_input *input, struct reading *reading)
{
    struct open_files *state = data;
    if (input->probing) {
        reading_note(reading, "absent", "only a job's processes have files to look at");
        return false;
    }
    if (!input->process_count || !watched_update(state, input))
        return true;
    struct round round = {input, mounts_refresh(input),
                          .own_namespace = namespace_read(input, "self")};
    round.amounts = calloc(round.mounts->count + 1, sizeof *round.amounts);
    if (!round.amounts)
        return true;
    for (size_t i = 0; i < state->count && round.files_seen < FILES_PER_ROUND; i++) {
        const struct job_process *job = &input->processes[state->next++ % state->count];
        struct watched *process = watched_find(state, job->pid);
        const double bytes[WAYS] = {job->read_bytes, job->write_bytes};
        if (bytes[READING] + bytes[WRITING] >=
            process->bytes[READING] + process->bytes[WRITING] + WORTH_A_LOOK_BYTES)
            process_look(&round, process, bytes);
    }
    for (size_t i = 0; i < round.mounts->count; i++) {
        const struct mount *mount = &round.mounts->list[i];
        if (round.amounts[i][READING] + round.amounts[i][WRITING] <= 0)
            continue;
        mount_describe(reading, mount->point, mount->type, mount->on_disk);
        reading_value(reading, METRIC_FS_JOB_READ, mount->point, round.amounts[i][READING]);
        reading_value(reading, METRIC_FS_JOB_WRITE, mount->point, round.amounts[i][WRITING]);
    }
    free(round.amounts);
    mounts_free(&round.foreign);
    return true;
}

const struct source open_files_source = {sizeof(struct open_files), open_files_read,
                                         open_files_close};
