/* Each thread's CPU time by phase and class: the table thread_time. */
#pragma once

#include "sampler/profile/recent.h"
#include "store/marks.h"
#include "store/rows.h"

enum {
    TIME_SYSTEM = CLASS_CALLER, /* no sample keeps that class, so its place is free */
    TIMES,
    TALLY_SPANS_MOST = 40
};

struct tally_row {
    int task;
    pid_t pid, tid;
    int phase;
    double rank; /* the rows with the least are the first to be added up under pid 0 */
    double time_s[TIMES];
    double samples;
};

/* Starts zeroed. */
struct tally {
    struct tally_row *rows;
    size_t count;
    char *phases[MARK_LABELS_MOST + 1];
    int phase_count;
    double user_s; /* all that was sampled */
};

/* The time in MPI and OpenMP within each of some spans, which the caller sets out. */
struct tally_spans {
    double end_s[TALLY_SPANS_MOST];
    double mpi_s[TALLY_SPANS_MOST], openmp_s[TALLY_SPANS_MOST];
    size_t count;
};

/* Gives each recent sample its phase and class, and reorders them. */
void tally_prepare(struct tally *tally, struct recent *recent, const struct code *code,
                   const struct marks *marks);

/* Adds prepared samples, and shares out among them the step's `system_s` during their time. Keeps
 * about `threads_most` threads apart. */
void tally_add(struct tally *tally, const struct recent *recent, double system_s,
               size_t threads_most, struct tally_spans *spans);

void tally_rows(const struct tally *tally, struct rows *rows);
void tally_free(struct tally *tally);
