/* Ties a step's tasks and their parent to the step's sampler. The parent prepares the link before
 * it forks; each task then uses its copy just before exec, when it is already the user's. */
#pragma once

#include "launch/message.h"
#include "launch/paths.h"
#include "launch/spawn.h"

#include <limits.h>

enum {
    STEP_GPU_SETS_MOST = 16
};

/* In place of a fault: the job was too short for a report, and its spool is gone. */
#define STEP_UNWANTED "unwanted"

/* Memory that the parent shares with its tasks until their exec. */
struct step_shared {
    bool sampler_started;
    unsigned long gpu_sets[STEP_GPU_SETS_MOST]; /* those for which a reader was started */
    char spool[PATH_MAX];                       /* as the batch task chose it */
};

struct step_link {
    struct step_shared *shared; /* NULL until prepared */
    int inbox, lifeline, courier, process, tail;
    pid_t parent;
    int tasks;
    double start_s;
    double patient_until_s; /* with the sampler and its rescue together */
    bool sampler_killed;
};

/* For the sampler's command line. Empty text takes the configuration's value. */
struct step_options {
    const char *spool, *node, *step, *config, *interval, *events;
    double memory_limit_bytes; /* 0 for none */
    bool as_orphan;            /* else it is the child of the tasks' parent */
};

/* In the parent. */
int step_prepare(struct step_link *link, int tasks);
void step_report_reaped(struct step_link *link, int local_task, pid_t pid, int status,
                        bool is_last);
void step_close(struct step_link *link);

/* After the last task. Writes what went wrong with the sampler, which is empty if it stored all its
 * records and exited in time. That text comes from the user's process. Returns false if it had to
 * be given up on. */
bool step_await_sampler(struct step_link *link, char *fault, size_t size);

/* After that, if the sampler was killed, as it is with a whole step: has what it left in memory
 * written as `identity`, which may be NULL. Returns false if that had to be given up on. */
bool step_rescue(struct step_link *link, const struct identity *identity, int status);

/* In the first task: how to start the sampler. `spawn` points into the rest. */
struct sampler_launch {
    struct spawn spawn;
    const char *argv[9]; /* the path, the spool, and more */
    struct path program;
    char numbers[128];
};
bool step_begin_launch(struct step_link *link, const struct step_options *options,
                       char *const *environment, struct sampler_launch *launch);
void step_end_launch(struct step_link *link, const struct sampler_launch *launch, bool started);

/* Both, with the start between them. */
void step_start_sampler(struct step_link *link, const struct step_options *options,
                        char *const *environment);

/* In every task. `command` is the path of its program. */
void step_announce_task(struct step_link *link, int local_task, int task, const char *command);

/* In every task of a step that binds GPUs to tasks, since the sampler may then see only the first
 * task's. Starts a reader unless one covers these GPUs. `visible` is the variable that lists them.
 */
void step_cover_gpus(struct step_link *link, int local_task, const char *visible,
                     char *const *environment);
