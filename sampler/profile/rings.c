#include "sampler/profile/rings.h"

#include "common/array.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    RING_BYTES_MOST = 128 << 10,
    RING_BYTES_LEAST = 16 << 10,
    ALL_RINGS_BYTES = 1 << 20,
    RECORD_WORDS_MOST = (PATH_MAX + 256) / sizeof(uint64_t)
};

struct ring {
    struct perf_event_mmap_page *page;
    const unsigned char *data;
    size_t bytes;
    uint64_t head;
    int fd;
};

struct ring_event {
    uint64_t id;
    int fd, task;
};

/* An event does not tell its CPU, but the kernel refuses to send it to the ring of another. */
static bool ring_join(struct rings *rings, int fd)
{
    for (size_t i = 0; i < rings->count; i++) {
        size_t index = (rings->next + i) % rings->count;
        if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, rings->items[index].fd) == 0) {
            rings->next = index + 1;
            return true;
        }
    }
    return false;
}

static int ring_make(struct rings *rings, int fd, int cpus)
{
    size_t page = (size_t)getpagesize();
    size_t bytes = RING_BYTES_MOST > page ? RING_BYTES_MOST : page;
    while (bytes > page && bytes > RING_BYTES_LEAST && bytes * (size_t)cpus > ALL_RINGS_BYTES)
        bytes /= 2;
    /* The user's other steps on this node draw on the same allowance. */
    unsigned char *map;
    while ((map = mmap(NULL, page + bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)) ==
           MAP_FAILED) {
        if (errno != EPERM || bytes == page)
            return -1;
        bytes /= 2;
    }
    struct ring *ring = ARRAY_APPEND(rings->items, rings->count);
    if (!ring) {
        munmap(map, page + bytes);
        return -1;
    }
    *ring = (struct ring){(void *)map, map + page, bytes, 0, fd};
    if (rings->count == 1 || bytes < rings->smallest_bytes)
        rings->smallest_bytes = bytes;
    return 0;
}

int rings_add(struct rings *rings, int fd, int task, int cpus)
{
    struct ring_event *event = ARRAY_APPEND(rings->events, rings->event_count);
    if (event && ioctl(fd, PERF_EVENT_IOC_ID, &event->id) == 0 &&
        (ring_join(rings, fd) || ring_make(rings, fd, cpus) == 0)) {
        event->fd = fd;
        event->task = task;
        return 0;
    }
    int cause = errno;
    rings->event_count -= event != NULL;
    close(fd);
    errno = cause;
    return -1;
}

void rings_enable(const struct rings *rings, bool enable)
{
    for (size_t i = 0; i < rings->event_count; i++)
        ioctl(rings->events[i].fd, enable ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

int rings_task_of(const struct rings *rings, uint64_t event_id)
{
    for (size_t i = 0; i < rings->event_count; i++)
        if (rings->events[i].id == event_id)
            return rings->events[i].task;
    return -1;
}

static void ring_walk(const struct ring *ring, bool samples, ring_visit *visit, void *user)
{
    uint64_t whole[RECORD_WORDS_MOST];
    uint64_t tail = ring->page->data_tail;
    while (tail < ring->head) {
        size_t at = tail & (ring->bytes - 1);
        const struct perf_event_header *record = (const void *)(ring->data + at);
        size_t size = record->size;
        if (size < sizeof *record || size > ring->head - tail)
            return;
        tail += size;
        if ((record->type == PERF_RECORD_SAMPLE) != samples || size > sizeof whole)
            continue;
        if (at + size > ring->bytes) {
            size_t first = ring->bytes - at;
            memcpy(whole, record, first);
            memcpy((unsigned char *)whole + first, ring->data, size - first);
            record = (const void *)whole;
        }
        visit(record, user);
    }
}

double rings_drain(struct rings *rings, ring_visit *visit, void *user)
{
    double fullest = 0;
    for (size_t i = 0; i < rings->count; i++) {
        struct ring *ring = &rings->items[i];
        ring->head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
        double fill = (double)(ring->head - ring->page->data_tail) / (double)ring->bytes;
        fullest = fill > fullest ? fill : fullest;
        ring_walk(ring, false, visit, user);
    }
    for (size_t i = 0; i < rings->count; i++) {
        struct ring *ring = &rings->items[i];
        ring_walk(ring, true, visit, user);
        __atomic_store_n(&ring->page->data_tail, ring->head, __ATOMIC_RELEASE);
    }
    return fullest;
}

void rings_free(struct rings *rings)
{
    for (size_t i = 0; i < rings->event_count; i++)
        close(rings->events[i].fd);
    for (size_t i = 0; i < rings->count; i++)
        munmap(rings->items[i].page, (size_t)getpagesize() + rings->items[i].bytes);
    free(rings->items);
    free(rings->events);
    *rings = (struct rings){0};
}
