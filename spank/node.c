#include "spank/node.h"

#include "launch/clock.h"
#include "launch/options.h"
#include "launch/step.h"
#include "spank/job.h"
#include "spank/settings.h"
#include "spank/stall.h"
#include "spank/step_name.h"

#include <fcntl.h>
#include <glob.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct {
    struct step_link link; /* its `shared` is NULL where the step is not measured */
    struct stall stall;
    uint32_t job, id;
    bool ends_job; /* no step of the job comes after it */
    int ended, status;
    double end_s;
    char fault[256];
} step;

static const char *variable(spank_t spank, const char *name, char *value, int size)
{
    if (spank_getenv(spank, name, value, size) != ESPANK_SUCCESS)
        value[0] = '\0';
    return value;
}

static bool has_variable(spank_t spank, const char *name)
{
    char value[PATH_MAX];
    return variable(spank, name, value, sizeof value)[0];
}

/* Lustre shows these to root alone. They are the node's, and hold nothing of any user's. */
static void lustre_hand_over(void)
{
    glob_t found = {0};
    int fds[MESSAGE_FDS_MOST], count = 0;
    if (glob("/sys/kernel/debug/lustre/llite/*/stats", 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc && count < MESSAGE_FDS_MOST; i++)
            count += (fds[count] = open(found.gl_pathv[i], O_RDONLY | O_CLOEXEC)) >= 0;
    globfree(&found);
    message_send(step.link.inbox, &(struct message){.type = MESSAGE_HANDED}, fds, count);
    while (count > 0)
        close(fds[--count]);
}

void node_prepare(spank_t spank)
{
    uint32_t tasks = 1;
    if (spank_get_item(spank, S_JOB_STEPID, &step.id) != ESPANK_SUCCESS)
        return;
    spank_get_item(spank, S_JOB_ID, &step.job);
    step.ends_job =
        step.id == STEP_EXTERN || step.id == STEP_BATCH || has_variable(spank, WHOLE_JOB_VARIABLE);
    if (step.id == STEP_EXTERN)
        return;
    settings_complete(spank);
    if (step.id == STEP_BATCH) {
        /* A job that was submitted from inside another has that one's. */
        spank_unsetenv(spank, SPOOL_VARIABLE);
        spank_unsetenv(spank, RUN_SPOOL_VARIABLE);
        spank_unsetenv(spank, BATCH_NODE_VARIABLE);
        if (!settings_wanted())
            return;
    } else {
        if (settings.given[OPTION_NO_REPORT] || !has_variable(spank, SPOOL_VARIABLE) ||
            !stall_open(&step.stall, step.job))
            return;
        spank_get_item(spank, S_JOB_LOCAL_TASK_COUNT, &tasks);
    }
    step.status = -1;
    if (step_prepare(&step.link, (int)tasks) == 0 && settings.hand_lustre)
        lustre_hand_over();
}

static char **environment_get(spank_t spank)
{
    static char *none[] = {NULL};
    char **environment;
    return spank_get_item(spank, S_JOB_ENV, &environment) == ESPANK_SUCCESS ? environment : none;
}

/* Tells the job's sruns where its spool is; or that it has none, so that they do not try again. */
static bool batch_start(spank_t spank, const struct step_options *options)
{
    char spool[PATH_MAX];
    struct sampler_launch launch;
    bool started = step_begin_launch(&step.link, options, environment_get(spank), &launch);
    if (started) {
        started = job_start("batch", NULL, launch.spawn, spool);
        step_end_launch(&step.link, &launch, started);
    }
    spank_setenv(spank, SPOOL_VARIABLE, started ? spool : "", 1);
    if (started) {
        spank_setenv(spank, BATCH_NODE_VARIABLE, options->node, 1);
        memcpy(step.link.shared->spool, spool, sizeof spool);
    }
    return started;
}

static bool has_cgroup(void)
{
    char text[4096] = "";
    int fd = open("/proc/self/cgroup", O_RDONLY | O_CLOEXEC);
    bool is_read = fd >= 0 && read(fd, text, sizeof text - 1) > 0;
    if (fd >= 0)
        close(fd);
    return is_read && strstr(text, "/step_");
}

/* Returns false if the job goes unmeasured. */
static bool sampler_start(spank_t spank, const char *node)
{
    char spool[PATH_MAX];
    uint64_t memory_mib = 0;
    spank_get_item(spank, S_JOB_ALLOC_MEM, &memory_mib);
    struct step_name name = step_name(step.id);
    /* Counters would get in the way of the job's own, which nobody has agreed to. */
    bool may_count = settings_asked() || settings.given[OPTION_EVENTS];
    struct step_options options = {
        .spool = variable(spank, SPOOL_VARIABLE, spool, sizeof spool),
        .node = node,
        .step = name.text,
        .config = settings.config,
        .interval = settings.values[OPTION_INTERVAL],
        .events = may_count ? settings.values[OPTION_EVENTS] : "none",
        .memory_limit_bytes = memory_mib < 1ULL << 40 ? (double)memory_mib * (1 << 20) : 0,
        /* Without a cgroup a rescue could not complete a killed step, but an orphan survives it. */
        .as_orphan =
            !has_cgroup() || (step.id != STEP_BATCH && has_variable(spank, AWAITED_VARIABLE)),
    };
    if (step.id == STEP_BATCH)
        return batch_start(spank, &options);
    stall_knock(&step.stall, spool);
    step_start_sampler(&step.link, &options, environment_get(spank));
    return true;
}

static bool binds_gpus(spank_t spank)
{
    static const char *const signs[] = {"SLURMD_TRES_BIND", "SLURM_TRES_BIND", "SLURM_GPU_BIND",
                                        "SLURM_GPUS_PER_TASK", "SLURM_NTASKS_PER_GPU"};
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
        if (has_variable(spank, signs[i]))
            return step.link.tasks > 1;
    return false;
}

void node_start_task(spank_t spank)
{
    int local = 0, argc = 0;
    uint32_t task = 0;
    char **argv = NULL, node[NAME_MAX], visible[1024];
    if (!step.link.shared || spank_get_item(spank, S_TASK_ID, &local) != ESPANK_SUCCESS)
        return;
    variable(spank, "SLURMD_NODENAME", node, sizeof node);
    if (local == 0 && !sampler_start(spank, node))
        return;
    if (binds_gpus(spank) && (variable(spank, "CUDA_VISIBLE_DEVICES", visible, sizeof visible)[0] ||
                              variable(spank, "ROCR_VISIBLE_DEVICES", visible, sizeof visible)[0]))
        step_cover_gpus(&step.link, local, visible, environment_get(spank));
    spank_get_item(spank, S_TASK_GLOBAL_ID, &task);
    spank_get_item(spank, S_JOB_ARGV, &argc, &argv);
    step_announce_task(&step.link, local, (int)task, argc > 0 && argv[0] ? argv[0] : "");
}

static bool identity_get(spank_t spank, struct identity *user)
{
    return spank_get_item(spank, S_JOB_UID, &user->uid) == ESPANK_SUCCESS &&
           spank_get_item(spank, S_JOB_GID, &user->gid) == ESPANK_SUCCESS &&
           spank_get_item(spank, S_JOB_SUPPLEMENTARY_GIDS, &user->groups, &user->group_count) ==
               ESPANK_SUCCESS;
}

/* Returns false if it kept the step waiting. */
static bool sampler_finish(spank_t spank)
{
    struct identity user = {0};
    return step_await_sampler(&step.link, step.fault, sizeof step.fault) &&
           (!identity_get(spank, &user) || step_rescue(&step.link, &user, step.status));
}

void node_end_task(spank_t spank)
{
    int local = -1;
    pid_t pid = 0;
    if (!step.link.shared)
        return;
    spank_get_item(spank, S_TASK_ID, &local);
    spank_get_item(spank, S_TASK_PID, &pid);
    int status = -1;
    spank_get_item(spank, S_TASK_EXIT_STATUS, &status);
    /* The first failure is why Slurm killed the other tasks. */
    step.status = step.status > 0 ? step.status : status;
    step.end_s = clock_steady_s();
    bool is_last = ++step.ended == step.link.tasks;
    step_report_reaped(&step.link, local, pid, status, is_last);
    if (!is_last)
        return;
    if (!stall_is_over(&step.stall)) {
        step_close(&step.link);
        stall_give_up(&step.stall);
    } else if (step.id == STEP_BATCH) {
        sampler_finish(spank);
        if (strcmp(step.fault, STEP_UNWANTED) == 0)
            step.link.shared->spool[0] = '\0';
    } else {
        stall_record(&step.stall, sampler_finish(spank));
    }
}

static void id_format(spank_t spank, char *id, size_t size)
{
    uint32_t array = 0, index = 0, restarts = 0;
    spank_get_item(spank, S_JOB_ARRAY_ID, &array);
    spank_get_item(spank, S_JOB_ARRAY_TASK_ID, &index);
    spank_get_item(spank, S_SLURM_RESTART_COUNT, &restarts);
    bool is_array = array && array < 0xfffffffeU && index < 0xfffffffeU;
    int length =
        is_array ? snprintf(id, size, "%u_%u", array, index) : snprintf(id, size, "%u", step.job);
    if (restarts)
        snprintf(id + length, size - (size_t)length, ".r%u", restarts);
}

/* Nothing of the job's environment goes to a program that runs outside the job's limits. */
static void environment_pick(char **picked, size_t most)
{
    static const char *const kept[] = {
        "PATH=", "SLURM_CONF=", "SLURM_CONF_SERVER=", "TZ=", "LD_LIBRARY_PATH="};
    size_t count = 0;
    for (char **entry = environ; *entry && count + 1 < most; entry++)
        for (size_t i = 0; i < sizeof kept / sizeof *kept; i++)
            if (strncmp(*entry, kept[i], strlen(kept[i])) == 0)
                picked[count++] = *entry;
    picked[count] = NULL;
}

static void batch_end(spank_t spank, const char *spool, double start_s)
{
    struct identity user = {0};
    if (!identity_get(spank, &user))
        return;
    char id[40], limit[24], *environment[8];
    id_format(spank, id, sizeof id);
    environment_pick(environment, sizeof environment / sizeof *environment);
    /* From Slurm 23.02. A job that changes it can only shorten the wait for its own report. */
    variable(spank, "SLURM_JOB_END_TIME", limit, sizeof limit);
    job_end(&(struct job_end){
        .spool = spool,
        .id = id,
        .status = step.status,
        .fault = step.fault,
        .start_s = start_s,
        .end_s = step.end_s ? step.end_s : clock_steady_s(),
        .left_s = limit[0] ? (double)strtoll(limit, NULL, 10) - clock_wall_s() : NAN,
        .identity = &user,
        .environment = environment,
    });
}

void node_finish(spank_t spank)
{
    char spool[PATH_MAX];
    double start_s = step.link.start_s;
    if (step.ends_job) {
        rest_clear_job(step.job);
        rest_clear_expired();
    }
    if (!step.link.shared)
        return;
    snprintf(spool, sizeof spool, "%.*s", PATH_MAX - 1, step.link.shared->spool);
    step_close(&step.link);
    if (spool[0])
        batch_end(spank, spool, start_s);
}
