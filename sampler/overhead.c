#include "sampler/overhead.h"

#include "sampler/proc.h"

#include <math.h>
#include <sys/resource.h>
#include <time.h>

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

void overhead_read_cpu(struct overhead *overhead)
{
    struct rusage own, ended;
    getrusage(RUSAGE_SELF, &own);
    getrusage(RUSAGE_CHILDREN, &ended);
    double system_s = seconds(own.ru_stime) + seconds(ended.ru_stime);
    double cpu_s = system_s + seconds(own.ru_utime) + seconds(ended.ru_utime);
    for (size_t i = 1; i < overhead->count; i++) {
        clockid_t clock;
        struct timespec used;
        if (clock_getcpuclockid(overhead->pids[i], &clock) == 0 && clock_gettime(clock, &used) == 0)
            cpu_s += (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
    }
    overhead->cpu_s = fmax(overhead->cpu_s, cpu_s);
    overhead->system_s = fmax(overhead->system_s, system_s);
}

void overhead_read_memory(struct overhead *overhead, int proc)
{
    struct rusage ended;
    getrusage(RUSAGE_CHILDREN, &ended);
    overhead->memory_bytes = 0;
    overhead->peak_bytes = (double)ended.ru_maxrss * 1024;
    for (size_t i = 0; i < overhead->count; i++) {
        struct proc_status status;
        if (proc_parse_status(proc_read(proc, overhead->pids[i], 0, "status"), &status) == 0) {
            overhead->memory_bytes += fmax(status.anon_bytes, 0);
            overhead->peak_bytes += fmax(status.peak_bytes - status.file_bytes, 0);
        }
    }
}
