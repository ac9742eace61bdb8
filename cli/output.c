#include "cli/output.h"

#include "cli/cli.h"
#include "cli/scratch.h"
#include "common/array.h"
#include "pdf/pdf.h"
#include "text/csv.h"
#include "text/json.h"
#include "text/text.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int format_find(const char *name)
{
    static const char *const names[] = {
        [FORMAT_TEXT] = "text", [FORMAT_JSON] = "json", [FORMAT_CSV] = "csv", [FORMAT_PDF] = "pdf"};
    for (size_t i = 0; i < COUNT(names); i++)
        if (!strcasecmp(name, names[i]))
            return (int)i;
    return strcasecmp(name, "txt") ? -1 : FORMAT_TEXT;
}

int output_parse(struct output *output, int argc, char **argv, const char *help,
                 struct error *error)
{
    static const struct option options[] = {{"format", required_argument, NULL, 'f'},
                                            {"output", required_argument, NULL, 'o'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    int format = -1;
    *output = (struct output){0};
    for (int option; (option = getopt_long(argc, argv, ":f:o:h", options, NULL)) != -1;) {
        if (option == 'h') {
            fputs(help, stdout);
            return EXIT_SUCCESS;
        }
        if (option == 'o') {
            output->path = strcmp(optarg, "-") ? optarg : NULL;
        } else if (option != 'f') {
            return cli_bad_option(option, argv, error);
        } else if ((format = format_find(optarg)) < 0) {
            error_set(error, "unknown format '%s'; choose text, json, csv or pdf", optarg);
            return EXIT_USAGE;
        }
    }
    const char *ending = output->path ? strrchr(output->path, '.') : NULL;
    if (format < 0 && ending)
        format = format_find(ending + 1);
    output->format = format < 0 ? FORMAT_TEXT : (enum format)format;
    if (output->format == FORMAT_PDF && !output->path && isatty(STDOUT_FILENO)) {
        error_set(error, "a terminal cannot show a PDF; add -o FILE.pdf");
        return EXIT_USAGE;
    }
    return OUTPUT_GO_ON;
}

bool output_is_screen(FILE *stream)
{
    const char *kind = getenv("TERM");
    return isatty(fileno(stream)) && kind && strcmp(kind, "dumb") != 0;
}

bool output_wants_colour(FILE *stream)
{
    const char *refusal = getenv("NO_COLOR");
    return output_is_screen(stream) && !(refusal && *refusal);
}

static bool is_sqlite(const char *path)
{
    static const char magic[] = "SQLite format 3";
    char start[sizeof magic] = "";
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    bool matches = fread(start, sizeof start, 1, file) == 1 && !memcmp(start, magic, sizeof magic);
    fclose(file);
    return matches;
}

/* A file that replaces another keeps its mode, and a new one follows the umask. */
static FILE *temporary_open(struct output *output, const struct stat *replaced)
{
    mode_t mask = umask(0);
    umask(mask);
    snprintf(output->temporary, sizeof output->temporary, "%s.XXXXXX", output->path);
    int fd = scratch_open(output->temporary);
    if (fd < 0)
        return NULL;
    fchmod(fd, replaced ? replaced->st_mode & 0777 : 0666 & ~mask);
    return fdopen(fd, "w");
}

int output_open(struct output *output, struct error *error)
{
    struct stat status;
    output->temporary[0] = '\0';
    if (!output->path) {
        output->file = stdout;
    } else if (is_sqlite(output->path)) {
        return error_set(error, "%s is a SQLite file, and is never overwritten", output->path);
    } else if (lstat(output->path, &status) < 0) {
        output->file = temporary_open(output, NULL);
    } else {
        /* A pipe, a device or a link is written to, as the shell would. */
        output->file =
            S_ISREG(status.st_mode) ? temporary_open(output, &status) : fopen(output->path, "we");
    }
    if (!output->file)
        return error_errno(error, "cannot write %s", output->path);
    output->colour = output_wants_colour(output->file);
    return 0;
}

int output_close(struct output *output, int status, struct error *error)
{
    if (!output->path)
        return status;
    bool failed = ferror(output->file);
    failed |= fclose(output->file) != 0;
    if (status == 0 &&
        (failed || (output->temporary[0] && rename(output->temporary, output->path) < 0)))
        status = error_errno(error, "cannot write %s", output->path);
    if (status < 0)
        scratch_remove(output->temporary);
    else
        scratch_forget(output->temporary);
    return status;
}

int output_digest(struct output *output, const struct digest *digest, const struct config *config,
                  struct error *error)
{
    if (output_open(output, error) < 0)
        return -1;
    int status = 0;
    if (output->format == FORMAT_TEXT)
        text_write_digest(digest, output->colour, output->file);
    else if (output->format == FORMAT_CSV)
        csv_write_table(&digest->tables[0].table, output->file);
    else if (output->format == FORMAT_JSON)
        status = json_write_digest(digest, output->file, error);
    else
        status = pdf_write_digest(digest, config, output->file, error);
    return output_close(output, status, error);
}
