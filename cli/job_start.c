/* profit-job-start CONFIG KIND OUTPUT DIR FORMATS WANTED [SAMPLER ARGUMENT...], for the plugin:
 * makes the job's spool folder and answers with its path. For a batch job it then becomes the
 * sampler. Every job may run it, so it is a program of its own that loads no large library. */
#include "cli/job/moved.h"
#include "cli/job/slurm.h"
#include "cli/job/spool.h"
#include "common/plain.h"
#include "launch/clock.h"
#include "launch/options.h"
#include "launch/step.h"

#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    ARG_CONFIG = 1,
    ARG_KIND,
    ARG_OUTPUT,
    ARG_DIR,
    ARG_FORMATS,
    ARG_WANTED,
    ARG_SAMPLER
};

/* How long a job that did not ask goes without a sampler, and what share of the shortest report. */
static const double TRIAL_MOST_S = 1, TRIAL_SHARE = 0.01;

/* The one that the user named, or else that of the job's output, or else the working directory. */
static void folder_choose(struct facts *facts, const char *asked, char *output)
{
    char here[PATH_MAX], folder[2 * PATH_MAX];
    char *slash = strrchr(output, '/');
    if (slash)
        slash[slash == output] = '\0';
    /* srun's --output may be a device, or a pattern that only Slurm can fill in. */
    bool is_folder = slash && strcmp(output, "/dev") != 0 && access(output, W_OK) == 0;
    const char *chosen = asked[0] ? asked : is_folder ? output : "";
    if (chosen[0] == '/' || !getcwd(here, sizeof here))
        here[0] = '\0';
    snprintf(folder, sizeof folder, "%s%s%s", here, here[0] && chosen[0] ? "/" : "", chosen);
    if (asked[0])
        folders_make(folder, 0777);
    fact_set(facts, FACT_FOLDER, folder[0] ? folder : "/");
    fact_set(facts, FACT_FOLDER_INODE, inode_name(facts->of[FACT_FOLDER]).text);
}

/* Whether the job has ended too soon for a report. If not, the sampler's messages have waited, and
 * the totals that it reads take in this time. */
static bool ends_on_trial(double min_length_s, double start_s)
{
    struct pollfd inbox = {SPAWN_CHANNEL_FD, POLLRDHUP, 0};
    return poll(&inbox, 1, (int)(1000 * fmin(TRIAL_MOST_S, TRIAL_SHARE * min_length_s))) > 0 &&
           clock_steady_s() - start_s < min_length_s;
}

/* Returns only if there is to be no sampler. */
static void sampler_become(char **sampler, char *spool, const struct facts *facts,
                           const struct config *config)
{
    /* The task waits for the one to close, and the other is the job's. */
    bool is_heard = dprintf(STDOUT_FILENO, "%s", spool) > 0;
    dup2(STDIN_FILENO, STDOUT_FILENO);
    dup2(STDIN_FILENO, STDERR_FILENO);
    if (!is_heard ||
        (facts->of[FACT_UNASKED] && ends_on_trial(config_number(config, "output", "min_length"),
                                                  fact_number(facts, FACT_START_STEADY)))) {
        spool_remove(spool);
        dprintf(SPAWN_LIFELINE_FD, "%d " STEP_UNWANTED, getpid());
        return;
    }
    setenv(SPOOL_VARIABLE, spool, 1);
    sampler[1] = spool;
    execv(sampler[0], sampler);
    dprintf(SPAWN_LIFELINE_FD, "-");
}

int main(int argc, char **argv)
{
    if (argc < ARG_SAMPLER) {
        fputs("profit-job-start is started by profit's Slurm plugin\n", stderr);
        return 2;
    }
    /* A broken configuration is reported once, at the job's end. */
    struct error error;
    option_use_config(argv[ARG_CONFIG]);
    struct config *config = config_open(NULL, &error);
    struct facts facts = {0};
    fact_set(&facts, FACT_KIND, argv[ARG_KIND]);
    if (strcmp(argv[ARG_WANTED], "asked") != 0)
        fact_set(&facts, FACT_UNASKED, "1");
    /* The others have no job yet. */
    if (fact_is(&facts, FACT_KIND, "batch"))
        slurm_read_environment(&facts);
    fact_set(&facts, FACT_FORMATS, argv[ARG_FORMATS][0] ? argv[ARG_FORMATS] : NULL);
    folder_choose(&facts, argv[ARG_DIR], argv[ARG_OUTPUT]);

    char spool[PATH_MAX];
    bool has_sampler = argc > ARG_SAMPLER + 1;
    int status = spool_create(spool, &facts, config, &error);
    if (status != 0) {
        fprintf(stderr, "profit: no report, as its data has nowhere to go: %s\n",
                plain_copy(spool, sizeof spool, error.text));
        dprintf(has_sampler ? STDOUT_FILENO : SPAWN_LIFELINE_FD, "-");
    } else if (has_sampler) {
        sampler_become(argv + ARG_SAMPLER, spool, &facts, config);
    } else {
        dprintf(SPAWN_LIFELINE_FD, "%s", spool);
    }
    facts_free(&facts);
    config_close(config);
    return status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
