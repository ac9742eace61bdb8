/* Lines of a series thinned to what a page can show, with their extremes kept. */
#pragma once

#include "pdf/plot.h"

enum {
    TRACE_COLUMNS = 200
};

/* Each column covers `column_s`. NAN is a gap. */
struct trace {
    size_t count;
    double column_s;
    double low[TRACE_COLUMNS], mean[TRACE_COLUMNS], high[TRACE_COLUMNS];
    double highest, highest_mean; /* NAN if nothing is known */
};

/* Sums up `line_count` lines from `first_line` on. */
void trace_make(struct trace *trace, const struct series *series, size_t first_line,
                size_t line_count);

/* Adds the means of `other`, which has the same bins or none, and forgets the extremes. */
void trace_add(struct trace *trace, const struct trace *other);

/* The stretch from `low` to `high` in each column; from 0 if `low` is NULL. */
void trace_fill(const struct plot *plot, struct axis vertical, const struct trace *trace,
                const double *low, const double *high, unsigned colour);
void trace_stroke(const struct plot *plot, struct axis vertical, const struct trace *trace,
                  struct pen pen);

/* The most by which a column's extremes differ. */
double trace_range(const struct trace *trace);
