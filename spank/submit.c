#include "spank/submit.h"

#include "launch/clock.h"
#include "launch/options.h"
#include "spank/c_locale.h"
#include "spank/job.h"
#include "spank/launch_log.h"
#include "spank/rest.h"
#include "spank/settings.h"
#include "spank/step_name.h"

#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static struct {
    pid_t pid;
    bool is_srun;
    bool joins; /* it wants a report, and runs in an allocation that it did not make */
    double asked_s, launched_s;
    uint32_t outer_job;   /* that this command runs in, or 0 */
    char spool[PATH_MAX]; /* if the report is this command's to make */
    int status;
} command;

static uint32_t job_parse(const char *id)
{
    return id ? (uint32_t)strtoul(id, NULL, 10) : 0;
}

/* This runs before Slurm's own exit handler, which skips the plugins of an srun that got no step.
 */
static void status_keep(int code, void *unused)
{
    IN_C_LOCALE;
    (void)unused;
    if (command.is_srun && !command.launched_s)
        submit_finish();
    command.status = W_EXITCODE(code & 0xff, 0);
}

/* The value of one of srun's own options, which SPANK does not tell. `brief` is its short form or
 * NULL. The next call overwrites the result. */
static const char *option_find(const char *name, const char *brief)
{
    static char line[16384];
    FILE *file = fopen("/proc/self/cmdline", "re");
    size_t length = file ? fread(line, 1, sizeof line - 2, file) : 0;
    if (file)
        fclose(file);
    line[length] = line[length + 1] = '\0';
    /* By now getopt has stopped at the user's command. */
    char *word = line;
    for (int i = 0; i < optind && word < line + length; i++, word += strlen(word) + 1) {
        if (!strcmp(word, name) || (brief && !strcmp(word, brief)))
            return word + strlen(word) + 1;
        if (!strncmp(word, name, strlen(name)) && word[strlen(name)] == '=')
            return word + strlen(name) + 1;
        if (brief && !strncmp(word, brief, strlen(brief)))
            return word + strlen(brief);
    }
    return NULL;
}

static void report_own(const char *kind)
{
    /* A pattern in the name is no matter, as only the folder counts. */
    const char *output = command.is_srun ? option_find("--output", "-o") : NULL;
    if (!job_start(kind, output, (struct spawn){.environment = environ, .channel = -1},
                   command.spool))
        command.spool[0] = '\0';
    setenv(SPOOL_VARIABLE, command.spool, 1);
    command.status = -1;
    on_exit(status_keep, NULL);
}

void submit_prepare(void)
{
    bool is_srun = spank_context() == S_CTX_LOCAL;
    /* sbatch is an allocator too, and a heterogeneous job comes here for each component. */
    if (command.pid || (!is_srun && strncmp(program_invocation_short_name, "salloc", 6) != 0))
        return;
    command.pid = getpid();
    command.is_srun = is_srun;
    command.asked_s = clock_steady_s();
    command.outer_job = job_parse(getenv("SLURM_JOB_ID"));
    unsetenv(WHOLE_JOB_VARIABLE);
    if (is_srun && option_find("--wait-for-children", "--wait-f"))
        setenv(AWAITED_VARIABLE, "1", 1);
    else
        unsetenv(AWAITED_VARIABLE);
    if (is_srun && command.outer_job && getenv(SPOOL_VARIABLE))
        return;
    unsetenv(SPOOL_VARIABLE);
    unsetenv(BATCH_NODE_VARIABLE);
    if (!settings_wanted())
        return;
    /* A step that took itself for its job would replace that job's report. */
    command.joins =
        is_srun && (command.outer_job || getenv("SLURM_JOBID") || option_find("--jobid", NULL));
    if (!command.joins || settings_asked())
        report_own(command.joins ? "step" : is_srun ? "srun" : "salloc");
    if (is_srun && !command.joins)
        setenv(WHOLE_JOB_VARIABLE, "1", 1);
}

void submit_launch(spank_t spank)
{
    struct launch launch = {.spool = getenv(SPOOL_VARIABLE), .asked_s = command.asked_s};
    if (!launch.spool || !launch.spool[0] ||
        spank_get_item(spank, S_JOB_ID, &launch.job) != ESPANK_SUCCESS ||
        spank_get_item(spank, S_JOB_STEPID, &launch.step) != ESPANK_SUCCESS)
        return;
    /* With --jobid the step is another job's. Components of one job have ids of their own. */
    if (!command.spool[0] && launch.job != command.outer_job && !getenv("SLURM_HET_SIZE")) {
        setenv(SPOOL_VARIABLE, "", 1);
        return;
    }
    spank_get_item(spank, S_JOB_NNODES, &launch.nodes);
    spank_get_item(spank, S_JOB_TOTAL_TASK_COUNT, &launch.tasks);
    launch.launched_s = command.launched_s = clock_steady_s();
    /* The wait for an allocation is no part of launching a step. */
    if (command.spool[0] && !command.joins)
        launch.asked_s = launch.launched_s;
    launch.names_job = command.spool[0] || launch.step == 0 || launch.step == STEP_INTERACTIVE;
    launch.noted_job = command.outer_job ? command.outer_job : command.joins ? launch.job : 0;
    launch_log_start(&launch);
}

void submit_finish(void)
{
    if (command.pid != getpid())
        return;
    launch_log_finish();
    if (!command.spool[0])
        return;
    /* An salloc that ran no command still has the id of the job that it was started from. */
    const char *id = getenv("SLURM_JOB_ID");
    bool has_started =
        command.is_srun ? command.launched_s > 0 : job_parse(id) != command.outer_job;
    if (has_started && !command.joins)
        rest_clear_job(job_parse(id));
    job_end(&(struct job_end){
        .spool = command.spool,
        .id = has_started && id ? id : "",
        .status = command.status,
        .fault = "",
        .start_s = command.launched_s ? command.launched_s : command.asked_s,
        .end_s = clock_steady_s(),
        .left_s = NAN,
        .environment = environ,
    });
    command.spool[0] = '\0';
}
