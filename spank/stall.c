#include "spank/stall.h"

#include "launch/clock.h"
#include "launch/host.h"
#include "launch/paths.h"
#include "launch/spawn.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

/* The knock has had the whole of the step, so only the shortest steps ever wait for it. */
static const double KNOCK_PATIENCE_S = 0.05;
enum {
    DYING_MS = 10,
    LONG_STEP_S = 400, /* such a step can afford a wait */
    PAUSE_FIRST_S = 30,
    PAUSE_GROWTH = 8,
    PAUSE_MOST_S = 3600
};

bool stall_open(struct stall *stall, uint32_t job)
{
    *stall = (struct stall){rest_of_node(job, host_name().text), {-1, -1}, clock_steady_s()};
    return !stall->rest.is_on ||
           (time(NULL) >= stall->rest.until && pipe2(stall->knock, O_CLOEXEC | O_NONBLOCK) == 0);
}

void stall_knock(const struct stall *stall, const char *spool)
{
    if (!stall->rest.is_on)
        return;
    struct path program = path_installed(PROFIT_LIBEXECDIR, "profit-knock");
    spawn_detached(&(struct spawn){
        .argv = (char *const[]){program.text, (char *)spool, NULL},
        .environment = (char *const[]){NULL},
        .channel = -1,
        .lifeline = stall->knock[1],
    });
}

bool stall_is_over(const struct stall *stall)
{
    double left_s = stall->start_s + KNOCK_PATIENCE_S - clock_steady_s();
    struct pollfd answer = {.fd = stall->knock[0], .events = POLLIN};
    return !stall->rest.is_on || poll(&answer, 1, left_s > 0 ? (int)(left_s * 1000) : 0) > 0;
}

void stall_give_up(const struct stall *stall)
{
    close(stall->knock[0]);
    rest_keep(&stall->rest, 0);
    /* Slurm sleeps for a whole second if it finds a process left in the step. */
    poll(NULL, 0, DYING_MS);
}

/* A second wait in a row, with a spool that answers, has a cause that only another wait can test
 * for. So steps go without a sampler for a while, and for longer each time. */
void stall_record(const struct stall *stall, bool answered)
{
    const struct rest *rest = &stall->rest;
    time_t pause_s = rest->pause_s ? PAUSE_GROWTH * rest->pause_s : PAUSE_FIRST_S;
    if (answered)
        rest_end(rest);
    else if (!rest->is_on || clock_steady_s() - stall->start_s > LONG_STEP_S)
        rest_keep(rest, 0);
    else
        rest_keep(rest, pause_s < PAUSE_MOST_S ? pause_s : PAUSE_MOST_S);
}
