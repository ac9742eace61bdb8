/* `profit report`: one job's report, in any format. */
#include "cli/cli.h"
#include "cli/judge.h"
#include "cli/output.h"
#include "pdf/pdf.h"
#include "text/csv.h"
#include "text/json.h"
#include "text/text.h"

#include <getopt.h>
#include <stdlib.h>

static const char help[] =
    "Usage: profit report [--format FORMAT] [-o FILE] JOB\n"
    "Says what a job used, what it wasted and what to change, by today's rules.\n\n"
    "JOB is a .sqlite file, or a job id: a running job's, or a finished one's in the\n"
    "current folder.\n\n" OUTPUT_HELP "\n"
    "Examples:\n"
    "  profit report 1234\n"
    "  profit report -o job.pdf results/profit-1234.sqlite\n"
    "  profit report --format json 1234 | jq .summary.memory_peak_bytes\n";

static int report_write(struct report *report, const struct config *config, struct output *output,
                        struct error *error)
{
    if (output_open(output, error) < 0)
        return -1;
    int status = 0;
    if (output->format == FORMAT_TEXT)
        text_write(report, config, output->colour, output->file);
    else if (output->format == FORMAT_CSV)
        csv_write(report, output->file);
    else if (output->format == FORMAT_JSON)
        status = json_write(report, output->file, error);
    else
        status = pdf_write(report, config, output->file, error);
    return output_close(output, status < 0 ? -1 : report_check(report, error), error);
}

int report_command(int argc, char **argv, struct error *error)
{
    struct output output;
    int status = output_parse(&output, argc, argv, help, error);
    if (status != OUTPUT_GO_ON)
        return status;
    if (argc - optind != 1) {
        error_set(error, "report takes one job id or .sqlite file; see `profit report --help`");
        return EXIT_USAGE;
    }
    struct judge judge;
    if (judge_open(&judge, error) < 0)
        return EXIT_FAILURE;
    struct report *report = judge_job(&judge, argv[optind], error);
    status = report ? report_write(report, judge.config, &output, error) : -1;
    report_close(report);
    judge_close(&judge);
    return status < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
