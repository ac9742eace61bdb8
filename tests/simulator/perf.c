#include "tests/simulator/perf.h"

#include "launch/task_events.h"
#include "sampler/profile/rings.h"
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
#define RING_BYTES (16 << 10)
/* Long and wide steps are sampled less often than in life, or a day would take minutes. */
#define SAMPLES_MOST 1e8

static double period_s, drained_s;
static bool has_mapped;

void perf_plan(double step_s)
{
    period_s = fmax(1.0 / 97, machine.ranks * step_s / SAMPLES_MOST);
}

WRAP(int, rings_add, struct rings *rings, int fd, int task, int cpus)
{
    (void)fd, (void)task, (void)cpus;
    rings->count++;
    rings->smallest_bytes = RING_BYTES;
    drained_s = machine.now_s;
    has_mapped = false;
    return 0;
}

WRAP(void, rings_free, struct rings *rings)
{
    *rings = (struct rings){0};
}

/* The sampler drains just before a pause, and not during it. */
WRAP(void, rings_enable, const struct rings *rings, bool enable)
{
    (void)rings, (void)enable;
    drained_s = machine.now_s;
}

WRAP(int, rings_task_of, const struct rings *rings, uint64_t event_id)
{
    (void)rings;
    return machine.index * machine.ranks + (int)event_id;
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

static void mappings_give(size_t tasks, ring_visit *visit, void *user)
{
    struct mapping mappings[] = {
        {.start = MPI_ADDRESS, .length = 4096, .inode = 1, .path = "/simulated/libmpi.so.40"}, {}};
    dl_iterate_phdr(own_code_find, &mappings[1]);
    for (size_t i = 0; i < 2 * tasks; i++) {
        struct mapping *mapping = &mappings[i % 2];
        mapping->header = (struct perf_event_header){PERF_RECORD_MMAP2, 0, sizeof *mapping};
        mapping->pid = mapping->tid = (uint32_t)machine_pid((int)i / 2);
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
        struct task_sample body;
    } record = {
        {PERF_RECORD_SAMPLE, 0, sizeof record},
        {
            .address = chance < SOLVER_MPI_SHARE ? MPI_ADDRESS : solver_routine(drand48()),
            .pid = (uint32_t)machine_pid(task),
            .tid = (uint32_t)machine_pid(task),
            .steady_ns = (uint64_t)(at_s * 1e9),
            .event_id = (uint64_t)task,
            .period_ns = (uint64_t)(period_s * 1e9),
        },
    };
    visit(&record.header, user);
}

WRAP(double, rings_drain, struct rings *rings, ring_visit *visit, void *user)
{
    if (!has_mapped)
        mappings_give(rings->count, visit, user);
    has_mapped = true;
    long first = lround(drained_s / period_s), end = lround(machine.now_s / period_s);
    for (long beat = first; beat < end && !machine.step.is_batch; beat++)
        for (size_t task = 0; task < rings->count; task++)
            sample_give((int)task, (double)beat * period_s, visit, user);
    drained_s = machine.now_s;
    return (double)(end - first) * sizeof(struct task_sample) / RING_BYTES;
}
