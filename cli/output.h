/* Where a command's result goes, and in which format. */
#pragma once

#include "analysis/digest.h"

#include <limits.h>
#include <stdio.h>

enum format {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_CSV,
    FORMAT_PDF
};

/* Returns an enum format, or -1. */
int format_find(const char *name);

struct output {
    const char *path; /* NULL for standard output */
    enum format format;
    bool colour;
    FILE *file;
    char temporary[PATH_MAX];
};

/* For --help. */
#define OUTPUT_HELP                                                                                \
    "  -f, --format FORMAT  text, json, csv or pdf; by default FILE's ending, or text\n"           \
    "  -o, --output FILE    write to FILE, not to standard output\n"

enum {
    OUTPUT_GO_ON = -1
};

/* Reads --format, --output and --help, and leaves optind at the first operand. Returns the
 * command's exit status if it is to end now, or else OUTPUT_GO_ON. */
int output_parse(struct output *output, int argc, char **argv, const char *help,
                 struct error *error);

/* Sets `file` and `colour`. Refuses to replace a SQLite file, which may be the job's only record.
 */
int output_open(struct output *output, struct error *error);

/* With `status` 0 a file appears, whole; otherwise what was there stays. Returns 0 or -1. */
int output_close(struct output *output, int status, struct error *error);

/* All of that for a digest. */
int output_digest(struct output *output, const struct digest *digest, const struct config *config,
                  struct error *error);

/* Whether `stream` is a terminal that takes escape sequences, and whether colour is wanted there.
 */
bool output_is_screen(FILE *stream);
bool output_wants_colour(FILE *stream);
