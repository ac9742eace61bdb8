#include "sampler/overhead.h"

#include "launch/clock.h"
#include "sampler/proc.h"

#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum {
    OTHERS_MOST = 32
};

/* One that has exited shows its peak nowhere until it is reaped, so it is taken at its limit. */
static const double UNREAPED_HELPER_BYTES = 64 << 20;

void overhead_read_cpu(struct overhead *overhead)
{
    struct rusage own, ended;
    getrusage(RUSAGE_SELF, &own);
    getrusage(RUSAGE_CHILDREN, &ended);
    double system_s = clock_seconds(own.ru_stime) + clock_seconds(ended.ru_stime);
    double cpu_s = system_s + clock_seconds(own.ru_utime) + clock_seconds(ended.ru_utime);
    for (size_t i = 1; i < overhead->count; i++)
        cpu_s += fmax(proc_cpu_s(overhead->pids[i]), 0);
    overhead->cpu_s = fmax(overhead->cpu_s, cpu_s);
    overhead->system_s = fmax(overhead->system_s, system_s);
}

void overhead_read_memory(struct overhead *overhead)
{
    struct rusage ended;
    getrusage(RUSAGE_CHILDREN, &ended);
    double extra_bytes =
        ended.ru_minflt > overhead->ended_faults ? (double)ended.ru_maxrss * 1024 : 0;
    overhead->ended_faults = ended.ru_minflt;
    overhead->memory_bytes = 0;
    for (size_t i = 0; i < overhead->count; i++) {
        struct proc_status status;
        if (!proc_parse_status(proc_read(overhead->proc, overhead->pids[i], 0, "status"),
                               &status)) {
            overhead->memory_bytes += fmax(status.anon_bytes, 0);
            extra_bytes += fmax(status.peak_bytes - status.rss_bytes, 0);
        } else {
            extra_bytes += UNREAPED_HELPER_BYTES;
        }
    }
    overhead->extra_bytes = fmax(overhead->extra_bytes, extra_bytes);
}

void overhead_enrol(int file, pid_t pid)
{
    fcntl(file, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK, .l_start = pid, .l_len = 1});
}

/* Anyone may lock that file, so only our programs count. */
static double program_bytes(int proc, pid_t pid)
{
    struct proc_status status;
    const char *text = proc_read(proc, pid, 0, "status");
    bool is_ours = strncmp(text, "Name:\tprofit-", strlen("Name:\tprofit-")) == 0;
    return is_ours && proc_parse_status(text, &status) == 0 ? fmax(status.anon_bytes, 0) : 0;
}

static double sampler_bytes(int proc, pid_t pid)
{
    char children[256], *at = children;
    snprintf(children, sizeof children, "%s", proc_read(proc, pid, pid, "children"));
    double bytes = program_bytes(proc, pid);
    for (long child; (child = strtol(at, &at, 10)) > 0;)
        bytes += program_bytes(proc, (pid_t)child);
    return bytes;
}

/* The kernel names one lock in the range, in no set order. */
static double range_bytes(int proc, int file, off_t from, off_t to, int *budget)
{
    struct flock lock = {.l_type = F_WRLCK, .l_start = from, .l_len = to - from};
    if (from >= to || *budget <= 0 || fcntl(file, F_OFD_GETLK, &lock) != 0 ||
        lock.l_type == F_UNLCK || lock.l_len != 1)
        return 0;
    --*budget;
    return sampler_bytes(proc, (pid_t)lock.l_start) +
           range_bytes(proc, file, from, lock.l_start, budget) +
           range_bytes(proc, file, lock.l_start + 1, to, budget);
}

double overhead_read_others(const struct overhead *overhead, int file)
{
    int budget = OTHERS_MOST;
    return range_bytes(overhead->proc, file, 1, INT_MAX, &budget);
}
