#include "tests/simulator/node.h"

#include "launch/clock.h"
#include "sampler/events/scout.h"
#include "sampler/loop.h"
#include "sampler/profile/naming.h"
#include "sampler/readers.h"
#include "sampler/readers/channel.h"
#include "sampler/sources/table.h"
#include "tests/simulator/machine.h"
#include "tests/simulator/perf.h"
#include "tests/simulator/solver.h"
#include "tests/simulator/tree.h"
#include "tests/simulator/wrap.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    NO_INBOX = -2
};

static const char *root;
static double wall_ahead_s;
static int messages_given;
/* The sampler spends a share of the job's time on looks. This makes them dearer, and so rarer, the
 * longer the job. */
static double dearness;
static bool is_simulating;
static _Thread_local bool is_loop, wants_real_time;

WRAP(int, clock_gettime, clockid_t clock, struct timespec *time)
{
    int result = real_clock_gettime(clock, time);
    /* A reading takes some time, or it would not count. */
    double seconds =
        machine.now_s + (is_loop ? 0 : 1e-4) + (clock == CLOCK_REALTIME ? wall_ahead_s : 0);
    if (!is_simulating || wants_real_time || clock < 0)
        return result;
    if (clock == CLOCK_THREAD_CPUTIME_ID)
        seconds = dearness * ((double)time->tv_sec + (double)time->tv_nsec * 1e-9);
    *time = (struct timespec){(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)};
    return 0;
}

static bool message_is_due(void)
{
    return messages_given < machine_tasks() || machine.now_s >= machine.step.end_s;
}

WRAP(int, poll, struct pollfd *watched, nfds_t count, int timeout_ms)
{
    if (watched[0].fd != NO_INBOX)
        return real_poll(watched, count, timeout_ms);
    if (watched[0].events == POLLRDHUP)
        return 0;
    if (!message_is_due())
        machine.now_s = fmin(machine.now_s + timeout_ms * 1e-3, machine.step.end_s);
    watched[0].revents = message_is_due() ? POLLIN : 0;
    return message_is_due();
}

/* Each task announces itself at once, and is reaped at the step's end. */
WRAP(int, message_receive, int socket, struct message *message, int fds[MESSAGE_FDS_MOST])
{
    (void)socket, (void)fds;
    int tasks = machine_tasks(), task = messages_given % tasks;
    errno = EAGAIN;
    if (!message_is_due() || messages_given == 2 * tasks)
        return -1;
    *message = (struct message){
        .type = messages_given++ < tasks ? MESSAGE_TASK_START : MESSAGE_REAPED,
        .local_task = task,
        .task = machine.index * machine.ranks + task,
        .pid = machine_pid(task),
        .is_last = task == tasks - 1,
    };
    snprintf(message->program, sizeof message->program, machine.step.is_batch ? "bash" : "solver");
    struct usage used = machine_task_usage();
    usage_add(&message->reaped, &used, task + 1);
    return 0;
}

WRAP(int, sched_getaffinity, pid_t tid, size_t size, cpu_set_t *cpus)
{
    if (tid <= MACHINE_PARENT)
        return real_sched_getaffinity(tid, size, cpus);
    CPU_ZERO(cpus);
    CPU_SET((tid - machine_pid(0)) / MACHINE_RANK_THREADS, cpus);
    return 0;
}

/* This process's own CPU time is mostly the machine's, and is in no simulated cgroup. */
WRAP(void, overhead_read_cpu, struct overhead *overhead)
{
    overhead->cpu_s = machine_sampler_s();
}

WRAP(bool, meter_sample, struct meter *meter, double now_s, bool is_last)
{
    machine_show_cgroups();
    return real_meter_sample(meter, now_s, is_last);
}

WRAP(struct thread_sums, processes_look, struct processes *processes, const struct look *look)
{
    machine_show_processes();
    return real_processes_look(processes, look);
}

WRAP(bool, scout_round, struct scout *scout, const struct processes *processes, double now_s)
{
    machine_show_processes();
    return real_scout_round(scout, processes, now_s);
}

WRAP(int, channel_ask, struct channel *channel, struct request request,
     const struct job_process *processes, size_t count)
{
    if (channel->program < 0)
        machine_show_devices();
    else
        machine_show_gpus();
    /* A helper program times its answer by its own clock. */
    wants_real_time = channel->program >= 0;
    int result = real_channel_ask(channel, request, processes, count);
    wants_real_time = false;
    return result;
}

/* The clock stands still until threads and helper programs have answered, so any wait is enough. */
WRAP(int, channel_receive, struct channel *channel, struct channel_answer *answer, double wait_s)
{
    return real_channel_receive(channel, answer, channel->pending ? 1 : wait_s);
}

WRAP(void, naming_wait, struct naming *naming, struct code *code, double until_s)
{
    real_naming_wait(naming, code, fmax(until_s, machine.now_s + 1));
}

WRAP(double, readers_tick, struct readers *readers, double now_s, bool frugal)
{
    real_readers_tick(readers, now_s, frugal);
    return real_readers_tick(readers, now_s, frugal);
}

WRAP(struct readers *, readers_open, const struct step_context *context, struct recorder *recorder)
{
    recorder_note(recorder, "counters", "absent", "a simulated node has no hardware counters");
    struct readers *readers = readers_open_at(context, recorder, &source_table, root);
    wrap_readers_tick(readers, machine.now_s, false);
    return readers;
}

static void step_record(const struct plan *plan, struct step_context context, double end_s)
{
    machine.now_s = machine.step.start_s = context.start_s;
    machine.step.end_s = end_s;
    messages_given = 0;
    machine_show_cgroups();
    machine_show_processes();
    struct meter_setup setup = {
        .root = open(root, O_PATH | O_DIRECTORY | O_CLOEXEC),
        .parent = MACHINE_PARENT,
        .tasks = machine_tasks(),
        .job_nodes = (int)plan->nodes,
        .memory_limit_bytes = machine.cpus * BYTES_PER_CPU,
    };
    struct error error;
    if (loop_run(&context, &setup, NO_INBOX, &error) != 0)
        errx(EXIT_FAILURE, "%s", error.text);
    close(setup.root);
}

static void node_boot(const struct plan *plan, int node)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    char gpus[] = "0,1,2,3,4,5,6,7";
    gpus[(int)fmax(2 * plan->gpus - 1, 0)] = '\0';
    clearenv();
    setenv("ROCR_VISIBLE_DEVICES", gpus, 1);
    double start_s = plan_job_start_s(node);
    machine = (struct machine){.index = node,
                               .cpus = (int)plan->cpus,
                               .gpus = (int)plan->gpus,
                               .ranks = (int)plan->tasks,
                               .use = plan->use,
                               .job_start_s = start_s,
                               .now_s = start_s};
    wall_ahead_s = plan->start_wall_s - start_s;
    dearness = 1 + plan->seconds / 43200;
    is_simulating = is_loop = true;
    root = tree_open();
    machine_boot();
    perf_plan(plan->seconds / plan->steps);
}

void node_record(const struct plan *plan, int node)
{
    node_boot(plan, node);
    char node_name[16], step_name[16] = "batch";
    snprintf(node_name, sizeof node_name, "n%d", node + 1);
    struct step_context context = {
        .spool = plan->spool,
        .node = node_name,
        .step = step_name,
        .events = "none",
        .start_s = machine.job_start_s,
        .interval_s = plan->interval,
        .job_cpus = machine.cpus,
        .first_on_node = true,
        .in_slurm = true,
    };
    for (int step = node == 0 ? -1 : 0; step < plan->steps; step++) {
        double end_age_s = plan->seconds;
        machine.step.is_batch = step < 0;
        if (step >= 0) {
            snprintf(step_name, sizeof step_name, "%d", step);
            context.start_s = machine.job_start_s + plan_launch_age_s(plan, step) + LAUNCH_S;
            end_age_s = plan_launch_age_s(plan, step + 1) - 2 * LAUNCH_S;
        }
        step_record(plan, context, machine.job_start_s + end_age_s);
        context.first_on_node = false;
        context.node_covered = node == 0;
    }
    exit(EXIT_SUCCESS);
}
