#include "sampler/events/ring.h"

#include "sampler/events/event.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#if defined(__x86_64__)
#include <asm/perf_regs.h>
#define LINK_REGISTER PERF_REG_X86_CX
#elif defined(__aarch64__)
#include <asm/perf_regs.h>
#define LINK_REGISTER PERF_REG_ARM64_LR
#elif defined(__powerpc64__)
#include <asm/perf_regs.h>
#define LINK_REGISTER PERF_REG_POWERPC_LINK
#else
#define LINK_REGISTER 1
#endif

enum {
    RECORD_WORDS_MOST = (PATH_MAX + 256) / sizeof(uint64_t)
};

static size_t data_bytes(size_t pages)
{
    return (pages - 1) * (size_t)getpagesize();
}

int ring_open(struct ring *ring, pid_t tid, double period_s, size_t pages)
{
    const struct perf_event_attr attr = {
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = (uint64_t)(period_s * 1e9),
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER |
                       PERF_SAMPLE_STACK_USER,
        .sample_regs_user = 1ULL << LINK_REGISTER,
        .sample_stack_user = RING_STACK_WORDS * sizeof(uint64_t),
        .mmap = 1,
        .mmap2 = 1,
        .context_switch = 1,
        .watermark = 1,
        .wakeup_watermark = (uint32_t)(data_bytes(pages) * 2 / 3),
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
    };
    int fd = event_open(attr, tid, -1);
    if (fd < 0)
        return -1;
    void *map =
        mmap(NULL, pages * (size_t)getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (map == MAP_FAILED) {
        close(fd);
        errno = ENOMEM;
        return -1;
    }
    *ring = (struct ring){map, pages, fd};
    return 0;
}

void ring_set_period(const struct ring *ring, double period_s)
{
    ioctl(ring->fd, PERF_EVENT_IOC_PERIOD, &(uint64_t){(uint64_t)(period_s * 1e9)});
}

void ring_drain(const struct ring *ring, ring_visit *visit, void *user)
{
    uint64_t whole[RECORD_WORDS_MOST];
    const unsigned char *data = (const unsigned char *)ring->page + getpagesize();
    size_t bytes = data_bytes(ring->pages);
    uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
    for (uint64_t tail = ring->page->data_tail; tail < head;) {
        size_t at = tail & (bytes - 1);
        const struct perf_event_header *record = (const void *)(data + at);
        size_t size = record->size;
        if (size < sizeof *record || size > head - tail || size > sizeof whole)
            break;
        tail += size;
        if (at + size > bytes) {
            size_t first = bytes - at;
            memcpy(whole, record, first);
            memcpy((unsigned char *)whole + first, data, size - first);
            record = (const void *)whole;
        }
        visit(record, user);
    }
    __atomic_store_n(&ring->page->data_tail, head, __ATOMIC_RELEASE);
}

void ring_close(struct ring *ring)
{
    munmap(ring->page, ring->pages * (size_t)getpagesize());
    close(ring->fd);
    *ring = (struct ring){0};
}
