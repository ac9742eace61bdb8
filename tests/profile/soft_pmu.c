/* Preloaded and with SOFT_PMU set, this turns every hardware perf event into the task clock, so
 * that the real PAPI attaches and counts, in nanoseconds, on a machine that has no counters. These
 * variables add to it: SOFT_PMU_COUNTERS=N  a group of more than N events does not fit
 * SOFT_PMU_SHARED      each event gets its counter for a quarter of the time SOFT_PMU_LOG=FILE each
 * event that is opened on another process adds a line there */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/types.h>

long syscall(long number, ...);
ssize_t read(int fd, void *buffer, size_t size);

/* By descriptor */
static bool is_shared[4096];
static long members[sizeof is_shared];

ssize_t read(int fd, void *buffer, size_t size)
{
    struct {
        __u64 count, enabled_ns, running_ns;
    } *values = buffer;
    ssize_t (*next)(int, void *, size_t) =
        (ssize_t(*)(int, void *, size_t))dlsym(RTLD_NEXT, "read");
    ssize_t result = next(fd, buffer, size);
    if (result == sizeof *values && (size_t)fd < sizeof is_shared && is_shared[fd]) {
        values->count /= 4;
        values->running_ns /= 4;
    }
    return result;
}

static void opening_log(const struct perf_event_attr *attr, pid_t tid)
{
    FILE *log = tid > 0 && getenv("SOFT_PMU_LOG") ? fopen(getenv("SOFT_PMU_LOG"), "ae") : NULL;
    if (!log)
        return;
    fprintf(log, "%d inherit=%d\n", tid, attr->inherit);
    fclose(log);
}

long syscall(long number, ...)
{
    long words[6];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);

    const struct perf_event_attr *asked;
    memcpy(&asked, words, sizeof words[0]);
    struct perf_event_attr attr = {0};
    if (number == SYS_perf_event_open && asked->type != PERF_TYPE_SOFTWARE && getenv("SOFT_PMU")) {
        size_t size = asked->size ? asked->size : PERF_ATTR_SIZE_VER0;
        memcpy(&attr, asked, size < sizeof attr ? size : sizeof attr);
        attr.size = sizeof attr;
        attr.type = PERF_TYPE_SOFTWARE;
        attr.config = PERF_COUNT_SW_TASK_CLOCK;
        attr.config1 = attr.config2 = 0;
        words[0] = (long)&attr;
    }
    long (*next)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    const char *counters = getenv("SOFT_PMU_COUNTERS");
    size_t group = (size_t)(int)words[3];
    if (attr.size && counters && group < sizeof is_shared &&
        ++members[group] > strtol(counters, NULL, 10)) {
        errno = EINVAL;
        return -1;
    }
    long result = next(number, words[0], words[1], words[2], words[3], words[4], words[5]);
    if (number == SYS_perf_event_open && (size_t)result < sizeof is_shared) {
        is_shared[result] = attr.size && getenv("SOFT_PMU_SHARED");
        members[result] = 1;
        opening_log(asked, (pid_t)words[1]);
    }
    return result;
}
