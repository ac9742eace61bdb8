/* profit mark: starts a named phase of the job in which it runs. */
#include "cli/cli.h"
#include "launch/clock.h"
#include "launch/host.h"
#include "launch/options.h"
#include "store/marks.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

static const char help[] =
    "Usage: profit mark LABEL\n"
    "\n"
    "Inside a job, starts a phase that lasts until the next mark. The report then accounts\n"
    "for each phase apart, on all nodes. A label may be used again. In a job without a\n"
    "report, and outside jobs, this does nothing.\n"
    "\n"
    "Example:\n"
    "  profit mark mesh;  srun ./mesh\n"
    "  profit mark solve; srun ./solve\n";

int mark_command(int argc, char **argv, struct error *error)
{
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    int option = getopt_long(argc, argv, "+:h", options, NULL);
    if (option == 'h') {
        fputs(help, stdout);
        return 0;
    }
    if (option != -1)
        return cli_bad_option(option, argv, error);
    if (argc - optind != 1) {
        error_set(error, "give one label, in quotes if it has spaces");
        return EXIT_USAGE;
    }
    const char *label = argv[optind];
    if (mark_check_label(label, error) != 0)
        return EXIT_USAGE;

    const char *spools[] = {getenv(SPOOL_VARIABLE), getenv(RUN_SPOOL_VARIABLE)};
    struct host_name host = host_name();
    /* A lost mark is worth a message, but not the failure of a script that runs under set -e. */
    for (size_t i = 0; i < sizeof spools / sizeof *spools; i++)
        if (spools[i] && *spools[i])
            mark_write(spools[i], host.text, label, clock_steady_s(), clock_wall_s(), error);
    return 0;
}
