/* `profit job-start CONFIG KIND OUTPUT DIR FORMATS [WANTED]`, for the plugin: makes the job's spool
 * folder and answers with its path. */
#include "cli/cli.h"
#include "cli/job/moved.h"
#include "cli/job/slurm.h"
#include "cli/job/spool.h"
#include "launch/options.h"
#include "launch/spawn.h"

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
    ARG_WANTED, /* a plugin that was loaded before an upgrade may give none */
    ARGS
};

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

int job_start_command(int argc, char **argv, struct error *error)
{
    if (argc != ARGS && argc != ARG_WANTED) {
        error_set(error, "job-start is for the Slurm plugin");
        return EXIT_USAGE;
    }
    /* A broken configuration is reported once, at the job's end. */
    struct error ignored;
    option_use_config(argv[ARG_CONFIG]);
    struct config *config = config_open(NULL, &ignored);
    struct facts facts = {0};
    fact_set(&facts, FACT_KIND, argv[ARG_KIND]);
    if (argc > ARG_WANTED && strcmp(argv[ARG_WANTED], "asked") != 0)
        fact_set(&facts, FACT_UNASKED, "1");
    /* The others have no job yet. */
    if (fact_is(&facts, FACT_KIND, "batch"))
        slurm_read_environment(&facts);
    fact_set(&facts, FACT_FORMATS, argv[ARG_FORMATS][0] ? argv[ARG_FORMATS] : NULL);
    folder_choose(&facts, argv[ARG_DIR], argv[ARG_OUTPUT]);

    char spool[PATH_MAX];
    int status = spool_create(spool, &facts, config, error);
    if (status != 0)
        error_set(error, "no report, as its data has nowhere to go: %s", error->text);
    dprintf(SPAWN_LIFELINE_FD, "%s", status == 0 ? spool : "-");
    facts_free(&facts);
    config_close(config);
    return status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
