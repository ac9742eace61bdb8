#include "sampler/events/event.h"

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

int event_open(struct perf_event_attr attr, pid_t tid, int group)
{
    attr.size = sizeof attr;
    attr.exclude_kernel = attr.exclude_hv = 1;
    return (int)syscall(SYS_perf_event_open, &attr, tid, -1, group, PERF_FLAG_FD_CLOEXEC);
}

int events_refusal(void)
{
    /* The kernel checks the permission before it looks for the event. */
    event_open((struct perf_event_attr){.type = PERF_TYPE_SOFTWARE, .config = UINT32_MAX}, 0, -1);
    return errno == ENOENT ? 0 : errno;
}

double event_read_s(int fd)
{
    uint64_t nanoseconds;
    bool is_read = read(fd, &nanoseconds, sizeof nanoseconds) == sizeof nanoseconds;
    return is_read ? (double)nanoseconds * 1e-9 : 0;
}
