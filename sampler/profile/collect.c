#include "sampler/profile/collect.h"

#include <string.h>

struct mmap_record {
    uint32_t pid, tid;
    uint64_t start, length, offset;
    uint32_t major, minor;
    uint64_t inode, generation;
    uint32_t protection, flags;
    char path[];
};

struct task_record {
    uint32_t pid, parent_pid, tid, parent_tid;
};

static bool caller_at(const struct collector *collector, const struct space *space,
                      uint64_t address, struct place *caller)
{
    struct place place;
    if (!space_find(space, address, &place) ||
        code_class_at(&collector->code, place) == CLASS_CALLER)
        return false;
    *caller = place;
    return true;
}

/* Optimised code keeps no frame pointers, but libc's waiting functions have small frames: the
 * first word on the stack that points into other code is the address that they return to. */
static void caller_find(const struct collector *collector, const struct space *space,
                        const struct task_sample *raw, struct place *caller)
{
#ifndef __x86_64__
    if (caller_at(collector, space, raw->link, caller))
        return;
#endif
    for (size_t i = 0; i < TASK_STACK_WORDS && i < raw->stack_bytes / sizeof *raw->stack; i++)
        if (caller_at(collector, space, raw->stack[i], caller))
            return;
}

static void sample_take(struct collector *collector, const struct task_sample *raw)
{
    struct sample *sample = recent_add(&collector->recent, raw, &collector->batch);
    if (!sample)
        return;
    struct space *space = spaces_get(&collector->spaces, sample->pid);
    if (!space) {
        sample->task = rings_task_of(&collector->rings, raw->event_id);
        return;
    }
    if (!space->task_known) {
        space->task = rings_task_of(&collector->rings, raw->event_id);
        space->task_known = true;
    }
    sample->task = space->task;
    sample->place = spaces_locate(&collector->spaces, space, raw->address);
    if (code_needs_caller(&collector->code, sample->place))
        caller_find(collector, space, raw, &sample->caller);

    struct code_file *file = &collector->code.files[sample->place.file];
    file->pid = sample->pid;
    file->threaded |= sample->tid != sample->pid;
    file->seen_s = collector->recent.from_s + sample->at_s;
    file->cpu_s += (double)sample->user_s * collector->recent.stride;
#ifdef __x86_64__
    sample->at_call = raw->link == raw->address;
#else
    sample->at_call = file->class == CLASS_CALLER && file->inode;
#endif
}

static void mmap_take(struct collector *collector, const struct mmap_record *record, size_t size)
{
    if (size <= sizeof *record || !memchr(record->path, '\0', size - sizeof *record))
        return;
    struct space *space = spaces_get(&collector->spaces, (pid_t)record->pid);
    if (space)
        space_map(space, record->start, record->length, record->offset,
                  code_file_of(&collector->code, record->path, record->inode, record->generation));
}

static void task_take(struct collector *collector, const struct task_record *record, bool forked)
{
    if (forked)
        collector->forks += collector->batch.weight;
    if (record->pid != record->tid)
        return;
    struct space *space = spaces_get(&collector->spaces, (pid_t)record->pid);
    if (space && forked)
        space->parent = (pid_t)record->parent_pid;
    else if (space)
        space->exited = true;
}

void collector_take(const struct perf_event_header *record, void *collector)
{
    const void *body = record + 1;
    size_t size = record->size - sizeof *record;
    if (record->type == PERF_RECORD_SAMPLE && size == sizeof(struct task_sample))
        sample_take(collector, body);
    else if (record->type == PERF_RECORD_MMAP2)
        mmap_take(collector, body, size);
    else if ((record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT) &&
             size >= sizeof(struct task_record))
        task_take(collector, body, record->type == PERF_RECORD_FORK);
}

double collector_drain(struct collector *collector, double now_s, struct batch batch)
{
    collector->batch = batch;
    collector->spaces.code = &collector->code;
    collector->spaces.now_s = now_s;
    double fill = rings_drain(&collector->rings, collector_take, collector);
    spaces_sweep(&collector->spaces);
    return fill;
}

void collector_free(struct collector *collector)
{
    rings_free(&collector->rings);
    spaces_free(&collector->spaces);
    recent_free(&collector->recent);
    code_free(&collector->code);
}
