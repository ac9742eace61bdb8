#include "tests/simulator/perf.h"

#include "sampler/events/event.h"
#include "sampler/events/holds.h"
#include "tests/simulator/machine.h"
#include "tests/simulator/solver.h"
#include "tests/simulator/wrap.h"

#include <err.h>
#include <limits.h>
#include <link.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MPI_ADDRESS 0x10000
/* Long steps are sampled less often than in life, or a month would take minutes. */
#define SAMPLES_MOST 1e7

enum {
    FIRST_FD = 1 << 20, /* beyond any real descriptor */
    RANKS_MOST = 1024
};

static struct event {
    double period_s, drained_s, cpu_s;
    bool has_mapped;
} events[RANKS_MOST];
static double period_least_s;

void perf_plan(double step_s)
{
    period_least_s = machine.ranks * step_s / SAMPLES_MOST;
}

WRAP(int, events_refusal, void)
{
    return 0;
}

WRAP(bool, allowance_take, struct allowance *allowance, size_t more, size_t limit)
{
    (void)limit;
    allowance->pages += more;
    return true;
}

WRAP(int, holds_add, struct holds *holds, struct scouted *thread, double period_s, double now_s)
{
    return real_holds_add(holds, thread, fmax(period_s, period_least_s), now_s);
}

WRAP(void, holds_drain, struct holds *holds, double period_s, double now_s)
{
    real_holds_drain(holds, fmax(period_s, period_least_s), now_s);
}

WRAP(int, ring_open, struct ring *ring, pid_t tid, double period_s, size_t pages)
{
    int task = (tid - machine_pid(0)) / MACHINE_RANK_THREADS;
    events[task] = (struct event){period_s, machine.now_s, 0, false};
    *ring = (struct ring){.pages = pages, .fd = FIRST_FD + task};
    return 0;
}

WRAP(void, ring_set_period, const struct ring *ring, double period_s)
{
    events[ring->fd - FIRST_FD].period_s = period_s;
}

WRAP(void, ring_close, struct ring *ring)
{
    *ring = (struct ring){0};
}

WRAP(double, event_read_s, int fd)
{
    return events[fd - FIRST_FD].cpu_s;
}

struct mapping {
    struct perf_event_header header;
    uint32_t pid, tid;
    uint64_t start, length, offset, device, inode, generation, protection;
    char path[PATH_MAX];
};

/* The solver's functions are this program's, so profit-symbols finds them. */
static int own_code_find(struct dl_phdr_info *info, size_t size, void *found)
{
    (void)size;
    struct mapping *mapping = found;
    struct stat status;
    if (!realpath("/proc/self/exe", mapping->path) || stat(mapping->path, &status) != 0)
        err(EXIT_FAILURE, "cannot find this program");
    mapping->inode = status.st_ino;
    for (const ElfW(Phdr) *it = info->dlpi_phdr; it < info->dlpi_phdr + info->dlpi_phnum; it++) {
        if (it->p_type == PT_LOAD && it->p_flags & PF_X) {
            mapping->start = info->dlpi_addr + it->p_vaddr;
            mapping->length = it->p_memsz;
            mapping->offset = it->p_offset;
        }
    }
    return 1;
}

static void mappings_give(int task, ring_visit *visit, void *user)
{
    struct mapping mappings[] = {
        {.start = MPI_ADDRESS, .length = 4096, .inode = 1, .path = "/simulated/libmpi.so.40"}, {}};
    dl_iterate_phdr(own_code_find, &mappings[1]);
    for (size_t i = 0; i < 2; i++) {
        struct mapping *mapping = &mappings[i];
        mapping->header = (struct perf_event_header){PERF_RECORD_MMAP2, 0, sizeof *mapping};
        mapping->pid = mapping->tid = (uint32_t)machine_pid(task);
        visit(&mapping->header, user);
    }
}

static void sample_give(int task, double at_s, ring_visit *visit, void *user)
{
    double chance = drand48() / (machine.use * solver_pace(at_s - machine.job_start_s));
    if (chance >= 1 - SOLVER_SYSTEM_SHARE)
        return;
    struct {
        struct perf_event_header header;
        struct ring_sample body;
    } record = {
        {PERF_RECORD_SAMPLE, 0, sizeof record},
        {
            .address = chance < SOLVER_MPI_SHARE ? MPI_ADDRESS : solver_routine(drand48()),
            .pid = (uint32_t)machine_pid(task),
            .tid = (uint32_t)machine_pid(task),
            .steady_ns = (uint64_t)(at_s * 1e9),
        },
    };
    visit(&record.header, user);
}

WRAP(void, ring_drain, const struct ring *ring, ring_visit *visit, void *user)
{
    int task = ring->fd - FIRST_FD;
    struct event *event = &events[task];
    if (!event->has_mapped)
        mappings_give(task, visit, user);
    event->has_mapped = true;
    long end = lround(machine.now_s / event->period_s);
    for (long beat = lround(event->drained_s / event->period_s); beat < end; beat++)
        sample_give(task, (double)beat * event->period_s, visit, user);
    event->cpu_s += machine_busy_s(machine.now_s) - machine_busy_s(event->drained_s);
    event->drained_s = machine.now_s;
}
