/* `profit run`: measures a command without Slurm, in the part that slurmstepd has for a job. */
#include "cli/cli.h"
#include "cli/job/leftovers.h"
#include "cli/job/publish.h"
#include "cli/job/spool.h"
#include "cli/scratch.h"
#include "cli/supervise.h"
#include "launch/host.h"
#include "launch/options.h"

#include <getopt.h>
#include <libgen.h>
#include <math.h>
#include <pwd.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    GO_ON = -1
};

static const char help[] =
    "Usage: profit run [-o BASE] [--interval SECONDS] [--events LIST] -- COMMAND...\n"
    "Runs COMMAND here, without Slurm, and writes BASE.pdf, BASE.txt and BASE.sqlite.\n"
    "Its streams, signals and exit status are passed on.\n\n"
    "  -o, --output BASE       by default profit-run-XXXXXX\n"
    "      --interval SECONDS  time between readings of CPU and memory\n"
    "      --events LIST|none  the hardware events to count\n\n"
    "Example:\n"
    "  profit run -o heat -- ./stencil --size 2000\n";

struct run {
    const char *base;
    struct step_options options;
    char **command;
};

static int option_take(const char *name, const char *(*check)(const char *), const char **value,
                       struct error *error)
{
    *value = optarg;
    const char *wanted = check(optarg);
    return wanted ? error_set(error, "%s takes %s, not '%s'", name, wanted, optarg) : 0;
}

static const char *base_check(const char *base)
{
    return option_check_folder(base) || base[strlen(base) - 1] == '/'
               ? "a file name without its ending"
               : NULL;
}

static int options_parse(struct run *run, int argc, char **argv, struct error *error)
{
    static const struct option options[] = {{"output", required_argument, NULL, 'o'},
                                            {"interval", required_argument, NULL, 'i'},
                                            {"events", required_argument, NULL, 'e'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    int option, bad = 0;
    while (!bad && (option = getopt_long(argc, argv, "+:o:h", options, NULL)) != -1) {
        if (option == 'h')
            return fputs(help, stdout) < 0;
        if (option == 'o')
            bad = option_take("-o", base_check, &run->base, error);
        else if (option == 'i')
            bad = option_take("--interval", option_check_interval, &run->options.interval, error);
        else if (option == 'e')
            bad = option_take("--events", option_check_events, &run->options.events, error);
        else
            return cli_bad_option(option, argv, error);
    }
    if (!bad && optind == argc)
        bad = error_set(error, "run needs a command; see `profit run --help`");
    run->command = argv + optind;
    return bad ? EXIT_USAGE : GO_ON;
}

/* Refuses now, rather than after a long run, a folder that could not take the report. */
static int facts_begin(struct facts *facts, const struct run *run, struct error *error)
{
    char given[PATH_MAX], folder[PATH_MAX], base[2 * PATH_MAX];
    snprintf(given, sizeof given, "%s", run->base ? run->base : ".");
    const char *named = dirname(given);
    if (!realpath(named, folder) || access(folder, W_OK | X_OK) != 0)
        return error_errno(error, "cannot write in %s", named);
    fact_set(facts, FACT_FOLDER, folder);
    if (run->base) {
        const char *slash = strrchr(run->base, '/');
        snprintf(base, sizeof base, "%s/%s", folder, slash ? slash + 1 : run->base);
        fact_set(facts, FACT_BASE, base);
    }
    const struct passwd *user = getpwuid(getuid());
    const char *slash = strrchr(run->command[0], '/');
    cpu_set_t cpus;
    int count = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 0;
    fact_set(facts, FACT_KIND, "run");
    fact_set(facts, FACT_NAME, slash ? slash + 1 : run->command[0]);
    fact_set(facts, FACT_USER, user ? user->pw_name : NULL);
    fact_set(facts, FACT_NODE_LIST, run->options.node);
    fact_set_number(facts, FACT_CPUS, count);
    fact_set_number(facts, FACT_PROCESS, getpid());
    /* On a workstation, only GPUs that the user has named count as asked for. */
    const char *gpus = getenv("CUDA_VISIBLE_DEVICES") ? getenv("CUDA_VISIBLE_DEVICES")
                                                      : getenv("ROCR_VISIBLE_DEVICES");
    int gpu_count = gpus && gpus[0] && strchr("0123456789GM", gpus[0]);
    for (const char *comma = gpus; gpu_count && (comma = strchr(comma + 1, ','));)
        gpu_count++;
    fact_set_number(facts, FACT_GPUS, gpu_count ? gpu_count : NAN);
    facts_add_nodes(facts, run->options.node, count, -1, gpu_count ? gpu_count : -1);
    return 0;
}

static void run_report(struct facts *facts, const struct run *run, const struct config *config,
                       const struct supervision *outcome)
{
    struct publication publication = {
        .spool = run->options.spool, .facts = facts, .config = config, .summary = stderr};
    struct error ignored;
    facts_move_start(facts, outcome->start_s - fact_number(facts, FACT_START_STEADY));
    fact_set_number(facts, FACT_END_STEADY, outcome->end_s);
    fact_set(facts, FACT_STATE, facts_set_status(facts, outcome->status));
    if (outcome->was_interrupted)
        fact_set(facts, FACT_STATE, "CANCELLED");
    facts_save(facts, publication.spool, &ignored);
    error_set(&publication.problem, "%s", outcome->fault);
    publish(&publication);
    publication_tell(&publication, stderr);
    scratch_remove(publication.draft);
    leftovers_expire(publication.spool, config);
}

int run_command(int argc, char **argv, struct error *error)
{
    char spool[PATH_MAX];
    struct host_name host = host_name();
    struct run run = {.options = {spool, host.text, "run", "", "", "", 0, false}};
    int code = options_parse(&run, argc, argv, error);
    if (code != GO_ON || !run.command)
        return code;

    struct facts facts = {0};
    struct supervision outcome = {0};
    struct config *config = config_open(NULL, error);
    code = EXIT_OWN_FAILURE;
    if (config && facts_begin(&facts, &run, error) == 0 &&
        spool_create(spool, &facts, config, error) == 0) {
        setenv(RUN_SPOOL_VARIABLE, spool, 1);
        if (supervise(run.command, &run.options, &outcome, error) == 0)
            run_report(&facts, &run, config, &outcome);
        else
            spool_remove(spool);
        code = outcome.exit_code;
    }
    facts_free(&facts);
    config_close(config);
    supervise_pass_signal(&outcome);
    return code;
}
