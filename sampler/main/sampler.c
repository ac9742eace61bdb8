/* profit-sampler: measures one step on one node, as the user. launch/step.c starts it. */
#include "launch/options.h"
#include "launch/spawn.h"
#include "sampler/file.h"
#include "sampler/loop.h"

#include <fcntl.h>
#include <malloc.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    ARG_SPOOL = 1,
    ARG_NODE,
    ARG_STEP,
    ARG_CONFIG,
    ARG_INTERVAL,
    ARG_EVENTS,
    ARG_NUMBERS,
    ARGS
};

/* The sampler is charged to the job. Its own allocations fail long before the job's would. */
static const rlim_t DATA_MOST_BYTES = 256 << 20;

static void process_prepare(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    if (getrlimit(RLIMIT_DATA, &limit) == 0 && limit.rlim_cur > DATA_MOST_BYTES)
        setrlimit(RLIMIT_DATA, &(struct rlimit){DATA_MOST_BYTES, limit.rlim_max});
    mallopt(M_ARENA_MAX, 1);
    signal(SIGCHLD, SIG_DFL);
    /* All other signals stay blocked, since the job's reach the sampler too. */
    sigset_t faults;
    sigemptyset(&faults);
    sigaddset(&faults, SIGSEGV);
    sigaddset(&faults, SIGBUS);
    sigprocmask(SIG_UNBLOCK, &faults, NULL);
    fcntl(SPAWN_CHANNEL_FD, F_SETFD, FD_CLOEXEC);
    fcntl(SPAWN_LIFELINE_FD, F_SETFD, FD_CLOEXEC);
}

static int count_from(const char *variable, int otherwise)
{
    const char *value = getenv(variable);
    double number = value ? text_number(value) : NAN;
    return number >= 1 && number < 1e9 ? (int)number : otherwise;
}

static struct step_context context_make(char **argv, const struct config *config, double start_s)
{
    cpu_set_t allowed;
    int cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 0;
    bool in_slurm = strcmp(argv[ARG_STEP], "run") != 0, is_batch = !strcmp(argv[ARG_STEP], "batch");
    const char *batch_node = getenv(BATCH_NODE_VARIABLE);
    bool covered = in_slurm && !is_batch && batch_node && !strcmp(batch_node, argv[ARG_NODE]);
    return (struct step_context){
        .config = config,
        .spool = argv[ARG_SPOOL],
        .node = argv[ARG_NODE],
        .step = argv[ARG_STEP],
        .events = *argv[ARG_EVENTS] ? argv[ARG_EVENTS] : config_text(config, "sampler", "events"),
        .start_s = start_s,
        .interval_s = *argv[ARG_INTERVAL] ? strtod(argv[ARG_INTERVAL], NULL)
                                          : config_number(config, "sampler", "interval"),
        .keeps_interval = *argv[ARG_INTERVAL] || config_given(config, "sampler", "interval") ||
                          getenv(AWAITED_VARIABLE),
        .job_cpus = in_slurm ? count_from("SLURM_CPUS_ON_NODE", cpus) : cpus,
        .first_on_node = !in_slurm || is_batch ||
                         (!covered && !recorder_part_exists(argv[ARG_SPOOL], argv[ARG_NODE])),
        .node_covered = covered,
        .in_slurm = in_slurm,
    };
}

int main(int argc, char **argv)
{
    if (argc != ARGS) {
        fputs("profit-sampler is started by profit's Slurm plugin and by `profit run`\n", stderr);
        return 2;
    }
    process_prepare();
    char *numbers = argv[ARG_NUMBERS];
    struct meter_setup setup = {.root = open("/", O_PATH | O_DIRECTORY | O_CLOEXEC)};
    setup.parent = (pid_t)strtol(numbers, &numbers, 10);
    setup.tasks = (int)strtol(numbers, &numbers, 10);
    double start_s = strtod(numbers, &numbers), limit_bytes = strtod(numbers, NULL);
    setup.memory_limit_bytes = limit_bytes > 0 ? limit_bytes : NAN;

    /* A broken configuration is reported once, at the job's end. Until then the defaults serve. */
    struct error error;
    if (strcmp(argv[ARG_STEP], "run") != 0)
        option_use_config(argv[ARG_CONFIG]);
    struct config *config = config_open(NULL, &error);
    struct step_context context = context_make(argv, config, start_s);
    setup.job_nodes = context.in_slurm ? count_from("SLURM_JOB_NUM_NODES", 1) : 1;
    /* It must not keep the job's folder or its file system busy. */
    if (fchdir(setup.root) != 0)
        error_errno(&error, "cannot leave the job's folder");
    int result = loop_run(&context, &setup, SPAWN_CHANNEL_FD, &error);
    config_close(config);
    /* The answer is its pid, and why the records could not be written if they could not. */
    dprintf(SPAWN_LIFELINE_FD, "%d %s", getpid(), result == 0 ? "" : error.text);
    return result == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
