/* `profit export`: a job in the format of another tool. */
#include "text/export.h"
#include "cli/cli.h"
#include "cli/judge.h"
#include "cli/output.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char help[] =
    "Usage: profit export --format clustercockpit [--subcluster NAME] -o FOLDER JOB\n"
    "       profit export --format jobstats [-o FILE] JOB\n"
    "Writes a job for another tool, leaving out what was not measured.\n\n"
    "  clustercockpit  FOLDER/meta.json and FOLDER/data.json. NAME is the subcluster\n"
    "                  in your cluster.json, by default the job's partition.\n"
    "  jobstats        the JS1 line that Jobstats and reportseff read\n\n"
    "Examples:\n"
    "  profit export --format clustercockpit -o cc 1234\n"
    "  cc-backend --import-job cc/meta.json:cc/data.json\n"
    "  profit export --format jobstats 1234\n";

struct request {
    const char *format, *path, *subcluster;
};

static int cockpit_export(struct report *report, const struct request *request, struct error *error)
{
    char meta_path[PATH_MAX], data_path[PATH_MAX];
    snprintf(meta_path, sizeof meta_path, "%s/meta.json", request->path);
    snprintf(data_path, sizeof data_path, "%s/data.json", request->path);
    struct output meta = {.path = meta_path}, data = {.path = data_path};
    if (cockpit_check(report, error) < 0)
        return -1;
    if (mkdir(request->path, 0777) < 0 && errno != EEXIST)
        return error_errno(error, "cannot make the folder %s", request->path);
    if (output_open(&meta, error) < 0)
        return -1;
    int status = output_open(&data, error);
    if (status == 0)
        status = output_close(
            &data, cockpit_write(report, request->subcluster, meta.file, data.file, error), error);
    return output_close(&meta, status, error);
}

static int jobstats_export(struct report *report, const struct request *request,
                           struct error *error)
{
    struct output output = {.path = request->path};
    if (output_open(&output, error) < 0)
        return -1;
    return output_close(&output, jobstats_write(report, output.file, error), error);
}

static int job_export(const char *job, const struct request *request, struct error *error)
{
    bool cockpit = request->format && !strcasecmp(request->format, "clustercockpit");
    if (!cockpit && (!request->format || strcasecmp(request->format, "jobstats") != 0)) {
        error_set(error, "export needs --format clustercockpit or --format jobstats");
        return EXIT_USAGE;
    }
    if (cockpit && !request->path) {
        error_set(error, "ClusterCockpit's two files need a folder; add -o FOLDER");
        return EXIT_USAGE;
    }
    struct judge judge;
    if (judge_open(&judge, error) < 0)
        return EXIT_FAILURE;
    struct report *report = judge_job(&judge, job, error);
    int status = report ? (cockpit ? cockpit_export : jobstats_export)(report, request, error) : -1;
    report_close(report);
    judge_close(&judge);
    return status < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

int export_command(int argc, char **argv, struct error *error)
{
    static const struct option options[] = {{"format", required_argument, NULL, 'f'},
                                            {"output", required_argument, NULL, 'o'},
                                            {"subcluster", required_argument, NULL, 's'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    struct request request = {0};
    for (int option; (option = getopt_long(argc, argv, ":f:o:h", options, NULL)) != -1;) {
        switch (option) {
        case 'h':
            fputs(help, stdout);
            return EXIT_SUCCESS;
        case 'f':
            request.format = optarg;
            break;
        case 'o':
            request.path = optarg;
            break;
        case 's':
            request.subcluster = optarg;
            break;
        default:
            return cli_bad_option(option, argv, error);
        }
    }
    if (argc - optind == 1)
        return job_export(argv[optind], &request, error);
    error_set(error, "export takes one job id or .sqlite file; see `profit export --help`");
    return EXIT_USAGE;
}
