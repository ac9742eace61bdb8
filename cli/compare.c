/* `profit compare`: runs side by side. */
#include "analysis/compare.h"
#include "cli/cli.h"
#include "cli/judge.h"
#include "cli/output.h"

#include <getopt.h>
#include <stdlib.h>

enum {
    MOST_RUNS = 30
};

static const char help[] =
    "Usage: profit compare [--format FORMAT] [-o FILE] JOB JOB...\n"
    "Sets runs side by side and says what changed. For runs of the same work at\n"
    "several sizes it adds speed-up, efficiency, the serial part by Amdahl's law, and\n"
    "the largest size worth asking for.\n\n"
    "JOB is a .sqlite file, or the id of a job in the current folder.\n\n" OUTPUT_HELP "\n"
    "Examples:\n"
    "  profit compare 1234 1240\n"
    "  profit compare -o scaling.pdf scaling/profit-*.sqlite\n";

int compare_command(int argc, char **argv, struct error *error)
{
    struct output output;
    int status = output_parse(&output, argc, argv, help, error);
    if (status != OUTPUT_GO_ON)
        return status;
    size_t wanted = (size_t)(argc - optind), count = 0;
    if (wanted < 2 || wanted > MOST_RUNS) {
        error_set(error, "compare takes from 2 to %d jobs; see `profit %s --help`", MOST_RUNS,
                  wanted < 2 ? "compare" : "summary");
        return EXIT_USAGE;
    }
    struct judge judge;
    if (judge_open(&judge, error) < 0)
        return EXIT_FAILURE;
    struct report *reports[MOST_RUNS];
    while (count < wanted && (reports[count] = judge_job(&judge, argv[optind++], error)))
        count++;
    struct draft draft = {0};
    const struct digest *digest =
        count == wanted ? compare_digest(&draft, reports, count, error) : NULL;
    status = digest ? output_digest(&output, digest, judge.config, error) : -1;
    draft_free(&draft);
    while (count)
        report_close(reports[--count]);
    judge_close(&judge);
    return status < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
