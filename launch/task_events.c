#include "launch/task_events.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdbool.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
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
    /* A prime, so that sampling does not keep step with a program's own timers. Each interrupt
     * holds up all ranks of a tightly coupled job, and in a virtual machine takes 10 microseconds.
     */
    RATE_HZ = 97,
    NODE_EVENTS_MOST = 4096,
    /* Every event is copied at each fork and visited whenever sampling pauses, so CPUs that a task
     * will probably never use are covered only while they are few. */
    SPARE_CPUS_MOST = 64,
    SPARE_EVENTS_MOST = 256
};

/* Adds the CPUs to which the task could move itself. Only by asking for all does the kernel tell,
 * whatever the kind of cgroup. */
static void cpus_widen(cpu_set_t *cpus, int local_tasks)
{
    cpu_set_t reach;
    memset(&reach, 0xff, sizeof reach);
    if (sched_setaffinity(0, sizeof reach, &reach) != 0)
        return;
    bool known = sched_getaffinity(0, sizeof reach, &reach) == 0;
    sched_setaffinity(0, sizeof *cpus, cpus);
    int count = CPU_COUNT(&reach);
    if (known && count <= SPARE_CPUS_MOST && count * local_tasks <= SPARE_EVENTS_MOST)
        *cpus = reach;
}

/* Descriptors on their way through a socket count against the sender's limit, for all tasks. */
static long events_budget(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) != 0 || files.rlim_cur / 2 > NODE_EVENTS_MOST)
        return NODE_EVENTS_MOST;
    return (long)files.rlim_cur / 2;
}

static int event_open(int cpu)
{
    struct perf_event_attr attr = {
        .size = sizeof attr,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = 1000000000 / RATE_HZ,
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
                       PERF_SAMPLE_PERIOD | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
        .sample_regs_user = 1ULL << LINK_REGISTER,
        .sample_stack_user = TASK_STACK_WORDS * sizeof(uint64_t),
        .disabled = 1,
        .enable_on_exec = 1,
        .inherit = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .mmap = 1,
        .mmap2 = 1,
        .task = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
    };
    return (int)syscall(SYS_perf_event_open, &attr, 0, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

int task_events_open(int fds[TASK_EVENTS_MOST], int local_task, int local_tasks)
{
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0)
        return -1;
    int bound = CPU_COUNT(&cpus);
    if (local_tasks <= SPARE_EVENTS_MOST / (bound + 1) && bound < SPARE_CPUS_MOST)
        cpus_widen(&cpus, local_tasks);

    long budget = events_budget();
    long wanted = (long)CPU_COUNT(&cpus) * local_tasks;
    if (CPU_COUNT(&cpus) > budget || (wanted > budget && local_task % ((wanted - 1) / budget + 1)))
        return 0;

    int count = 0;
    for (int cpu = 0; cpu < CPU_SETSIZE && count < TASK_EVENTS_MOST; cpu++) {
        if (!CPU_ISSET(cpu, &cpus))
            continue;
        fds[count] = event_open(cpu);
        if (fds[count] < 0) {
            int cause = errno;
            while (count > 0)
                close(fds[--count]);
            errno = cause;
            return -1;
        }
        count++;
    }
    return count;
}
