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
                        const struct ring_sample *raw, struct place *caller)
{
#ifndef __x86_64__
    if (caller_at(collector, space, raw->link, caller))
        return;
#endif
    for (size_t i = 0; i < RING_STACK_WORDS && i < raw->stack_bytes / sizeof *raw->stack; i++)
        if (caller_at(collector, space, raw->stack[i], caller))
            return;
}

static void sample_take(struct collector *collector, const struct ring_sample *raw,
                        const struct record_origin *origin)
{
    struct sample *sample = recent_add(&collector->recent, raw, origin);
    struct space *space = sample ? spaces_get(&collector->spaces, sample->pid) : NULL;
    if (!space)
        return;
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

void collector_take(struct collector *collector, const struct perf_event_header *record,
                    const struct record_origin *origin)
{
    const void *body = record + 1;
    size_t size = record->size - sizeof *record;
    if (record->type == PERF_RECORD_SAMPLE && size == sizeof(struct ring_sample))
        sample_take(collector, body, origin);
    else if (record->type == PERF_RECORD_MMAP2)
        mmap_take(collector, body, size);
}

void collector_free(struct collector *collector)
{
    spaces_free(&collector->spaces);
    recent_free(&collector->recent);
    code_free(&collector->code);
}
