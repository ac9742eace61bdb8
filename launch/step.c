#include "launch/step.h"

#include "launch/clock.h"
#include "launch/paths.h"
#include "launch/reaped.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

static const double SAMPLER_PATIENCE_S = 4;
enum {
    EXIT_PATIENCE_MS = 200,
    EXIT_GUESS_MS = 3
};

static void descriptors_close(const int *fds, int count)
{
    for (int i = 0; i < count; i++)
        if (fds[i] >= 0)
            close(fds[i]);
}

static int pair_open(int ends[2])
{
    return socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends);
}

int step_prepare(struct step_link *link, int tasks)
{
    int inbox[2] = {-1, -1}, lifeline[2] = {-1, -1}, courier[2] = {-1, -1};
    bool made = pair_open(inbox) == 0 && shutdown(inbox[0], SHUT_RD) == 0 &&
                pipe2(lifeline, O_CLOEXEC | O_NONBLOCK) == 0 && pair_open(courier) == 0;
    /* The sampler's ends wait in the courier for the first task. Were the parent to hold them
     * until it forks, it could not tell a dead sampler from a slow one. */
    int far_ends[] = {inbox[1], lifeline[1], courier[1]};
    made = made && message_send(courier[1], &(struct message){0}, far_ends, 2) == 0;
    descriptors_close(far_ends, 3);
    void *shared =
        mmap(NULL, sizeof *link->shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    *link = (struct step_link){
        .shared = shared == MAP_FAILED ? NULL : shared,
        .inbox = inbox[0],
        .lifeline = lifeline[0],
        .courier = courier[0],
        .process = open("/proc/self", O_PATH | O_DIRECTORY | O_CLOEXEC),
        .tail = memfd_create("profit-tail", MFD_CLOEXEC),
        .parent = getpid(),
        .tasks = tasks,
        .start_s = clock_steady_s(),
    };
    if (!made || !link->shared) {
        step_close(link);
        return -1;
    }
    /* Room for every task's messages while the sampler starts. Only root may ask for so much. */
    int room = (256 + 4 * tasks) << 10;
    setsockopt(link->inbox, SOL_SOCKET, SO_SNDBUFFORCE, &room, sizeof room);
    message_send(link->inbox, &(struct message){.type = MESSAGE_TAIL}, &link->tail, 1);
    return 0;
}

void step_close(struct step_link *link)
{
    descriptors_close(
        (int[]){link->inbox, link->lifeline, link->courier, link->process, link->tail}, 5);
    if (link->shared)
        munmap(link->shared, sizeof *link->shared);
    *link =
        (struct step_link){.inbox = -1, .lifeline = -1, .courier = -1, .process = -1, .tail = -1};
}

void step_report_reaped(struct step_link *link, int local_task, pid_t pid, int status, bool is_last)
{
    struct rusage children = {0};
    getrusage(RUSAGE_CHILDREN, &children);
    struct message message = {
        .type = MESSAGE_REAPED,
        .local_task = local_task,
        .pid = pid,
        .status = status,
        .is_last = is_last,
        .reaped = reaped_read(link->process),
        .largest_bytes = (double)children.ru_maxrss * 1024,
    };
    /* /proc rounds down to ticks, but it alone serves where the caller is the parent's clone. */
    usage_raise(&message.reaped, &(struct usage){{clock_seconds(children.ru_utime),
                                                  clock_seconds(children.ru_stime)}});
    message_send(link->inbox, &message, NULL, 0);
    if (is_last)
        shutdown(link->inbox, SHUT_WR);
}

/* A process closes its descriptors a moment before it leaves its cgroup, and Slurm sleeps for a
 * whole second if it finds one left there. The pid is only watched, so it need not be trusted. */
static void exit_await(pid_t pid)
{
    struct pollfd process = {.fd = -1, .events = POLLIN};
#ifdef SYS_pidfd_open
    process.fd = (int)syscall(SYS_pidfd_open, pid, 0);
    if (process.fd < 0 && errno == ESRCH)
        return;
#endif
    poll(&process, 1, process.fd < 0 ? EXIT_GUESS_MS : EXIT_PATIENCE_MS);
    descriptors_close(&process.fd, 1);
}

bool step_await_sampler(struct step_link *link, char *fault, size_t size)
{
    char answer[256], *rest;
    bool started = link->shared->sampler_started;
    link->patient_until_s = clock_steady_s() + SAMPLER_PATIENCE_S;
    ssize_t length =
        started ? spawn_wait(link->lifeline, SAMPLER_PATIENCE_S, answer, sizeof answer) : 0;
    long pid = length > 0 ? strtol(answer, &rest, 10) : 0;
    if (pid > 0) {
        snprintf(fault, size, "%s", rest + (*rest == ' '));
        exit_await((pid_t)pid);
    } else {
        snprintf(fault, size, "the sampler %s",
                 length < 0               ? "did not answer"
                 : length > 0 || !started ? "could not be started"
                                          : "was killed");
    }
    link->sampler_killed = started && length == 0;
    return length >= 0;
}

bool step_rescue(struct step_link *link, const struct identity *identity, int status)
{
    if (!link->sampler_killed || link->tail < 0)
        return true;
    struct path program = path_installed(PROFIT_LIBEXECDIR, "profit-rescue");
    char number[16], answer[2];
    snprintf(number, sizeof number, "%d", status);
    struct spawn spawn = {
        .argv = (char *const[]){program.text, number, NULL},
        .environment = (char *const[]){NULL},
        .channel = link->tail,
        .identity = identity,
    };
    return spawn_run(&spawn, link->patient_until_s - clock_steady_s(), answer, sizeof answer) >= 0;
}

bool step_begin_launch(struct step_link *link, const struct step_options *options,
                       char *const *environment, struct sampler_launch *launch)
{
    struct message ignored;
    int ends[MESSAGE_FDS_MOST];
    int count = message_receive(link->courier, &ignored, ends);
    if (count != 2) {
        descriptors_close(ends, count);
        return false;
    }
    *launch = (struct sampler_launch){
        .spawn = {(char *const *)launch->argv, environment, ends[0], ends[1],
                  .is_sibling = !options->as_orphan},
        .argv = {launch->program.text, options->spool, options->node, options->step,
                 options->config, options->interval, options->events, launch->numbers},
        .program = path_installed(PROFIT_LIBEXECDIR, "profit-sampler"),
    };
    snprintf(launch->numbers, sizeof launch->numbers, "%d %d %.6f %.0f", link->parent, link->tasks,
             link->start_s, options->memory_limit_bytes);
    return true;
}

void step_end_launch(struct step_link *link, const struct sampler_launch *launch, bool started)
{
    link->shared->sampler_started = started;
    descriptors_close((int[]){launch->spawn.channel, launch->spawn.lifeline}, 2);
}

void step_start_sampler(struct step_link *link, const struct step_options *options,
                        char *const *environment)
{
    struct sampler_launch launch;
    if (step_begin_launch(link, options, environment, &launch))
        step_end_launch(link, &launch, spawn_detached(&launch.spawn) == 0);
}

void step_announce_task(struct step_link *link, int local_task, int task, const char *command)
{
    struct message message = {
        .type = MESSAGE_TASK_START, .local_task = local_task, .task = task, .pid = getpid()};
    snprintf(message.program, sizeof message.program, "%s", basename(command));

    struct rusage children = {0};
    getrusage(RUSAGE_CHILDREN, &children);
    message.children_faults = (double)children.ru_minflt;
    message_send(link->inbox, &message, NULL, 0);
}

/* Where a cgroup hides the other GPUs, every task's variable reads "0", so the device files that
 * it may open count too. */
static unsigned long gpu_set_name(const char *visible)
{
    unsigned long name = 1;
    for (const char *at = visible; *at; at++)
        name = name * 31 + (unsigned char)*at;
    for (int minor = 0; minor < STEP_GPU_SETS_MOST; minor++) {
        char device[32];
        snprintf(device, sizeof device, "/dev/nvidia%d", minor);
        name = name * 2 + (access(device, R_OK) == 0);
    }
    for (int minor = 128; minor < 192; minor++) {
        char device[32];
        snprintf(device, sizeof device, "/dev/dri/renderD%d", minor);
        name = name * 3 + (access(device, R_OK) == 0);
    }
    return name * 2 + 1;
}

static bool gpu_set_claim(struct step_shared *shared, unsigned long name)
{
    for (int i = 0; i < STEP_GPU_SETS_MOST; i++) {
        unsigned long holder = __sync_val_compare_and_swap(&shared->gpu_sets[i], 0, name);
        if (holder == 0)
            return true;
        if (holder == name)
            break;
    }
    return false;
}

void step_cover_gpus(struct step_link *link, int local_task, const char *visible,
                     char *const *environment)
{
    int ends[2];
    if (!gpu_set_claim(link->shared, gpu_set_name(visible)) || local_task == 0 ||
        pair_open(ends) != 0)
        return;
    struct path program = path_installed(PROFIT_LIBEXECDIR, "profit-gpu");
    struct spawn spawn = {(char *const[]){program.text, NULL}, environment, ends[1],
                          .lifeline = -1};
    if (message_send(link->inbox, &(struct message){.type = MESSAGE_GPU}, ends, 1) == 0)
        spawn_detached(&spawn);
    descriptors_close(ends, 2);
}
