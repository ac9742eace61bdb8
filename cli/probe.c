/* profit probe: one reading of every source, or why it has none. */
#include "sampler/probe.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "common/array.h"
#include "text/csv.h"
#include "text/json.h"

#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char help[] =
    "Usage: profit probe [OPTION]...\n"
    "Takes one reading of every source, in bytes and seconds, or says why it has none.\n"
    "\n"
    "      --sysroot DIR    read a captured proc/ and sys/ in DIR, however partial\n"
    "  -f, --format FORMAT  text (the default), json or csv\n"
    "  -h, --help           show this help\n"
    "\n"
    "Example: srun --gpus=1 profit probe\n";

static bool is_note(const struct probe_line *line)
{
    return strcmp(line->figure, "note") == 0;
}

static void text_print(const struct probe *probe)
{
    const struct probe_line *last = NULL;
    for (const struct probe_line *line = probe->lines; line < probe->lines + probe->count; line++) {
        bool new_source = !last || last->source != line->source;
        if (new_source)
            printf("%s%s\n", last ? "\n" : "", line->source);
        if (is_note(line)) {
            printf("  %s: %s\n", line->device, line->text);
        } else {
            if (line->device[0] && (new_source || strcmp(last->device, line->device) != 0))
                printf("  %s\n", line->device);
            int indent = line->device[0] ? 4 : 2;
            printf("%*s%-*s ", indent, "", 28 - indent, line->figure);
            if (isnan(line->number))
                puts(line->text);
            else
                printf(fabs(line->number) < 1e15 ? "%.15g\n" : "%.0f\n", line->number);
        }
        last = line;
    }
}

static int table_print(const struct probe *probe, enum format format, struct error *error)
{
    static const struct term columns[] = {
        {.name = "source"}, {.name = "device"}, {.name = "figure"}, {.name = "value"}};
    struct value *cells = calloc(probe->count + 1, COUNT(columns) * sizeof *cells), *cell = cells;
    if (!cells)
        return error_set(error, "out of memory");
    for (const struct probe_line *line = probe->lines; line < probe->lines + probe->count; line++) {
        *cell++ = (struct value){NAN, line->source};
        *cell++ = (struct value){NAN, line->device[0] && !is_note(line) ? line->device : NULL};
        *cell++ = (struct value){NAN, is_note(line) ? line->device : line->figure};
        *cell++ = (struct value){line->number, isnan(line->number) ? line->text : NULL};
    }
    const struct table table = {"readings", columns, COUNT(columns), probe->count, cells};
    int status = 0;
    if (format == FORMAT_CSV)
        csv_write_table(&table, stdout);
    else
        status = json_write_table(&table, stdout, error);
    free(cells);
    return status;
}

static int root_resolve(const char *given, char root[PATH_MAX], struct error *error)
{
    struct stat status;
    if (!realpath(given, root) || stat(root, &status) < 0)
        return error_errno(error, "cannot open %s", given);
    return S_ISDIR(status.st_mode) ? 0 : error_set(error, "%s is not a folder", given);
}

static int probe_print(const char *sysroot, enum format format, struct error *error)
{
    char root[PATH_MAX];
    struct config *config =
        root_resolve(sysroot, root, error) < 0 ? NULL : config_open(NULL, error);
    if (!config)
        return -1;
    struct probe probe = {0};
    int status = probe_read(&probe, NULL, root, config, error);
    if (status == 0 && format == FORMAT_TEXT)
        text_print(&probe);
    else if (status == 0)
        status = table_print(&probe, format, error);
    free(probe.lines);
    config_close(config);
    return status;
}

int probe_command(int argc, char **argv, struct error *error)
{
    static const struct option options[] = {{"sysroot", required_argument, NULL, 'r'},
                                            {"format", required_argument, NULL, 'f'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    const char *sysroot = "/";
    int format = FORMAT_TEXT;
    for (int option; (option = getopt_long(argc, argv, ":f:h", options, NULL)) != -1;) {
        if (option == 'h') {
            fputs(help, stdout);
            return EXIT_SUCCESS;
        }
        if (option == 'r') {
            sysroot = optarg;
        } else if (option != 'f') {
            return cli_bad_option(option, argv, error);
        } else if ((format = format_find(optarg)) < 0 || format == FORMAT_PDF) {
            error_set(error, "unknown format '%s'; choose text, json or csv", optarg);
            return EXIT_USAGE;
        }
    }
    if (optind < argc) {
        error_set(error, "unexpected argument '%s'; a captured tree follows --sysroot",
                  argv[optind]);
        return EXIT_USAGE;
    }
    return probe_print(sysroot, (enum format)format, error) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
