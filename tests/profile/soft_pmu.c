/* Preloaded, this turns every hardware perf event into the task clock, so that the real PAPI
 * attaches and counts, in nanoseconds, on a machine that has no counters. */
#include <dlfcn.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <string.h>
#include <sys/syscall.h>

long syscall(long number, ...);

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
    if (number == SYS_perf_event_open && asked->type != PERF_TYPE_SOFTWARE) {
        size_t size = asked->size ? asked->size : PERF_ATTR_SIZE_VER0;
        memcpy(&attr, asked, size < sizeof attr ? size : sizeof attr);
        attr.size = sizeof attr;
        attr.type = PERF_TYPE_SOFTWARE;
        attr.config = PERF_COUNT_SW_TASK_CLOCK;
        attr.config1 = attr.config2 = 0;
        words[0] = (long)&attr;
    }
    long (*next)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    return next(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
