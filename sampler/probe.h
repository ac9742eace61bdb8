/* One reading of the sources, for `profit probe` and `profit doctor`. */
#pragma once

#include "common/config.h"

/* A figure of a device, or with `figure` "note" the reason why some are missing. Texts are plain.
 */
struct probe_line {
    const char *source;
    char device[160]; /* "" where there is none; for a note its kind, as in the table note */
    char figure[48];  /* ends in its unit; each device starts with "type" */
    double number;    /* NAN for a text */
    char text[400];
};

/* Starts zeroed. The caller frees `lines`. */
struct probe {
    struct probe_line *lines;
    size_t count;
};

/* Reads the source titled `only`, or with NULL all, beneath the absolute path `root`. Each gives at
 * least one line, even if it hangs. */
int probe_read(struct probe *probe, const char *only, const char *root, const struct config *config,
               struct error *error);
