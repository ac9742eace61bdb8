#include "sampler/events/clocks.h"

#include "common/array.h"
#include "sampler/events/event.h"

#include <stdlib.h>
#include <unistd.h>

void clocks_add(struct clocks *clocks, pid_t tid)
{
    /* A clock that only counts also runs while its thread is in the kernel. */
    const struct perf_event_attr attr = {
        .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_TASK_CLOCK, .inherit = 1};
    int *fd = ARRAY_APPEND(clocks->fds, clocks->count);
    if (fd && (*fd = event_open(attr, tid, -1)) < 0)
        clocks->count--;
}

double clocks_read_s(const struct clocks *clocks)
{
    double total_s = clocks->closed_s;
    for (size_t i = 0; i < clocks->count; i++)
        total_s += event_read_s(clocks->fds[i]);
    return total_s;
}

void clocks_close(struct clocks *clocks)
{
    double total_s = clocks_read_s(clocks);
    for (size_t i = 0; i < clocks->count; i++)
        close(clocks->fds[i]);
    free(clocks->fds);
    *clocks = (struct clocks){.closed_s = total_s};
}
