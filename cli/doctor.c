/* `profit doctor`: runs the checks of cli/doctor/ in order. */
#include "cli/cli.h"
#include "cli/doctor/checkup.h"
#include "cli/output.h"
#include "common/array.h"

#include <getopt.h>
#include <stdlib.h>

static const char HELP[] =
    "Usage: profit doctor [--plugstack FILE]\n"
    "Checks this machine's installation, changes nothing, and says how to mend what\n"
    "is wrong. Exits with 1 if a check failed, so that jobs would get no report.\n\n"
    "  --plugstack FILE   check this file, not the plugstack.conf that Slurm uses\n\n"
    "Example:\n"
    "  profit doctor         # on a login node\n"
    "  srun profit doctor    # on a compute node, as an ordinary user\n";

static void (*const checks[])(struct checkup *) = {
    check_slurm, check_plugstack, check_programs, check_configuration, check_folders,
    check_font,  check_cgroups,   check_perf,     check_counters,      check_gpus};

int doctor_command(int argc, char **argv, struct error *error)
{
    static const struct option options[] = {
        {"plugstack", required_argument, NULL, 'p'}, {"help", no_argument, NULL, 'h'}, {0}};
    struct checkup checkup = {.page = {stdout, output_wants_colour(stdout)}};
    for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        if (option == 'h')
            return fputs(HELP, stdout) < 0;
        if (option != 'p')
            return cli_bad_option(option, argv, error);
        checkup.plugstack = optarg;
    }
    if (optind < argc) {
        error_set(error, "unexpected '%s'; see `profit doctor --help`", argv[optind]);
        return EXIT_USAGE;
    }
    for (size_t i = 0; i < COUNT(checks); i++) {
        checks[i](&checkup);
        fflush(stdout);
    }
    free(checkup.slurm_config);
    config_close(checkup.config);
    int failed = checkup.counts[GRADE_FAILED], warned = checkup.counts[GRADE_WARNING];
    printf("\n%s\n", failed   ? "profit is not ready on this machine: mend what FAILED."
                     : warned ? "profit works on this machine, but see each WARNING."
                              : "profit is ready on this machine.");
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
