/* The marks that `profit mark` leaves in a job's spool folder, in marks/HOST, a line each:
 * "STEADY_S\tWALL_S\tLABEL\n". A mark starts a phase of the whole job, which lasts to the next. */
#pragma once

#include "common/error.h"

#include <stddef.h>

enum {
    MARK_LABEL_SIZE = 64,
    MARK_LABELS_MOST = 64,          /* the last stands for all that came later */
    MARK_FILE_BYTES_MOST = 1 << 18, /* every node's sampler reads them all, again and again */
};

struct mark {
    double steady_s;
    int label; /* index into `labels` */
};

struct marks {
    struct mark *items; /* in order of time */
    size_t count;
    char labels[MARK_LABELS_MOST][MARK_LABEL_SIZE];
    int label_count;
    int read_errno; /* why some were left out, or 0 */
};

/* A label is 1 to 63 bytes of printable UTF-8. */
int mark_check_label(const char *label, struct error *error);
int mark_write(const char *spool, const char *host, const char *label, double steady_s,
               double wall_s, struct error *error);

/* Reads all hosts' marks, with times on the steady clock of `host`, whose wall clock is ahead of
 * it by `wall_ahead_s`. What cannot be read is left out. The caller calls marks_free(). */
void marks_read(const char *spool, const char *host, double wall_ahead_s, struct marks *marks);

/* The label of the phase at that time, or "" before the first. */
const char *marks_label_at(const struct marks *marks, double steady_s);
void marks_free(struct marks *marks);
