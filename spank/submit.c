#include "spank/submit.h"

#include "launch/clock.h"
#include "launch/options.h"
#include "spank/job.h"
#include "spank/launch_log.h"
#include "spank/settings.h"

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
    double asked_s, launched_s;
    uint32_t outer_job;   /* that this command runs in, or 0 */
    char spool[PATH_MAX]; /* if the report is this command's to make */
    int status;
} command;

static void status_keep(int code, void *unused)
{
    (void)unused;
    command.status = W_EXITCODE(code & 0xff, 0);
}

/* srun opens the file of --output itself, and SPANK does not tell. A pattern in the name is no
 * matter, as only the folder counts. */
static const char *output_find(char *line, size_t size)
{
    FILE *file = fopen("/proc/self/cmdline", "re");
    size_t length = file ? fread(line, 1, size - 2, file) : 0;
    if (file)
        fclose(file);
    line[length] = line[length + 1] = '\0';
    /* By now getopt has stopped at the user's command. */
    char *word = line;
    for (int i = 0; i < optind && word < line + length; i++, word += strlen(word) + 1) {
        if (!strcmp(word, "-o") || !strcmp(word, "--output"))
            return word + strlen(word) + 1;
        if (!strncmp(word, "--output=", 9) || !strncmp(word, "-o", 2))
            return word + (word[1] == 'o' ? 2 : 9);
    }
    return NULL;
}

static void report_own(const char *kind)
{
    char line[16384];
    const char *output = strcmp(kind, "salloc") != 0 ? output_find(line, sizeof line) : NULL;
    if (!job_start(kind, output, environ, command.spool))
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
    command.asked_s = clock_steady_s();
    const char *outer = getenv("SLURM_JOB_ID");
    command.outer_job = is_srun && outer ? (uint32_t)strtoul(outer, NULL, 10) : 0;
    if (command.outer_job && getenv(SPOOL_VARIABLE))
        return;
    unsetenv(SPOOL_VARIABLE);
    unsetenv(BATCH_NODE_VARIABLE);
    if (command.outer_job ? settings_asked() : settings_wanted())
        report_own(command.outer_job ? "step" : is_srun ? "srun" : "salloc");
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
    if (!command.outer_job)
        launch.asked_s = launch.launched_s;
    launch.names_job = command.spool[0] || launch.step == 0;
    launch_log_start(&launch);
}

void submit_finish(void)
{
    if (command.pid != getpid())
        return;
    launch_log_finish();
    if (!command.spool[0])
        return;
    bool has_started = command.launched_s > 0 || spank_context() != S_CTX_LOCAL;
    const char *id = getenv("SLURM_JOB_ID");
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
