/* What the sources share for reading /proc and /sys. Paths are given as to printf, and lie beneath
 * the input's root. A failure sets errno, to EBADMSG for a file in the wrong form. */
#pragma once

#include "sampler/file.h"
#include "sampler/sources/source.h"

#define SYSFS_PATH(at) __attribute__((format(printf, at, (at) + 1)))

/* A whole file, which the caller frees, or NULL. */
char *sysfs_text(const struct source_input *input, const char *format, ...) SYSFS_PATH(2);

/* The number, never negative, with which a file starts, or NAN. */
double sysfs_number(const struct source_input *input, const char *format, ...) SYSFS_PATH(2);

/* A file's first line, or "". */
struct line {
    char text[128];
};
struct line sysfs_line(const struct source_input *input, const char *format, ...) SYSFS_PATH(2);

/* `mode` is as for access(). */
bool sysfs_allows(const struct source_input *input, int mode, const char *format, ...)
    SYSFS_PATH(3);

/* The names in a folder that match a shell pattern, with numbers in natural order. */
struct names {
    struct dirent **entries;
    size_t count;
};
int sysfs_list(const struct source_input *input, struct names *names, const char *pattern,
               const char *format, ...) SYSFS_PATH(4);
const char *names_at(const struct names *names, size_t index);
void names_free(struct names *names);

/* "proc/self/NAME". A captured tree has no self, so there any process's file will do. */
struct line sysfs_own_path(const struct source_input *input, const char *name);

/* Reads up to `most` unsigned decimal numbers between blanks, and returns how many. The rest of
 * `numbers` becomes NAN. */
size_t numbers_parse(const char *text, double *numbers, size_t most);
