/* The sampling event of one thread, and the ring buffer that it writes to. Nothing that the thread
 * starts inherits it. */
#pragma once

#include <linux/perf_event.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    RING_STACK_WORDS = 16
};

/* What follows the header of a sample. */
struct ring_sample {
    uint64_t address;
    uint32_t pid, tid;
    uint64_t steady_ns;
    uint64_t register_abi;
    uint64_t link; /* rcx on x86-64, which a system call leaves equal to `address`; else the
                      register that holds the return address */
    uint64_t stack_room;
    uint64_t stack[RING_STACK_WORDS];
    uint64_t stack_bytes;
};

struct ring {
    struct perf_event_mmap_page *page; /* NULL while closed */
    size_t pages;                      /* of locked memory, with that one */
    int fd; /* polls as readable when the ring is nearly full, and hangs up when the thread exits */
};

/* Besides samples, the ring gets a record of each mapping of code and each context switch. `pages`
 * is one more than a power of two. Returns -1 with errno set. */
int ring_open(struct ring *ring, pid_t tid, double period_s, size_t pages);
void ring_set_period(const struct ring *ring, double period_s);

/* Empties the ring. A record is valid during its call. */
typedef void ring_visit(const struct perf_event_header *record, void *user);
void ring_drain(const struct ring *ring, ring_visit *visit, void *user);
void ring_close(struct ring *ring);
