/* A job's report as every format shows it: figures, tables, series and findings. The report owns
 * all that these calls return, until report_close(). Text is already plain (common/plain.h). */
#pragma once

#include "common/config.h"
#include "common/error.h"

#include <stdbool.h>
#include <stddef.h>

/* Unknown where `number` is NAN and `text` is NULL. */
struct value {
    double number;
    const char *text;
};

/* Describes a figure, a column or a series. `unit` is one of common/units.h, or "text". */
struct term {
    const char *name, *label, *unit, *meaning;
    bool node_wide;
};

/* A name such as "summary.cpu_s" is also the figure's place in JSON. */
struct figure {
    struct term term;
    struct value value;
};

struct table {
    const char *name;
    const struct term *columns;
    size_t column_count, row_count;
    const struct value *cells; /* row after row */
};

/* One metric over the job's bins, as a level or a rate, with a line for each node or device. */
struct series {
    struct term term;
    size_t line_count, bin_count;
    double bin_s;
    const char *const *line_names;
    const float *mean; /* line after line; NAN is a gap */
    const float *peak; /* likewise, or NULL */
    double limit;      /* what a line had available; NAN if none, or if the lines differ */
};

struct finding {
    const char *id, *severity, *title, *text, *advice;
    const char *cost;       /* in words, or NULL */
    double cost_core_hours; /* or NAN */
};

struct report;
struct rules;

/* Reads rules.conf and the site's changes to it once, for any number of reports. Borrows `config`.
 */
struct rules *rules_open(const struct config *config, struct error *error);

/* The same with the rules in `path`, for programs that are not installed, such as tests. */
struct rules *rules_load(const char *path, const struct config *config, struct error *error);
void rules_close(struct rules *rules);

/* Opens a job's file, which is not trusted, and judges it by `rules`, which it borrows. */
struct report *report_open(const char *path, const struct rules *rules, struct error *error);

/* The same for a file that the merge has just made; also stores the figures, findings and views in
 * it, and is done with writing to it on return. */
struct report *report_create(const char *path, const struct rules *rules, struct error *error);

/* The same, but the figures, findings and suggestions that it stores are those of `finer`, a report
 * on the same job by the same rules, unless that is NULL. */
struct report *report_create_coarse(const char *path, const struct rules *rules,
                                    const struct report *finer, struct error *error);

/* Reads only the figures, findings, suggestions and verdict that report_create() stored, which is
 * far quicker. Its tables are empty. Several threads may call this with the same `rules`. */
struct report *report_open_stored(const char *path, const struct rules *rules, struct error *error);
void report_close(struct report *report);

const struct figure *report_figures(const struct report *report, size_t *count);
const struct figure *report_figure(const struct report *report, const char *name);
double report_number(const struct report *report, const char *name);
const char *report_text(const struct report *report, const char *name);

/* The names of all tables and series, each list ending with NULL. */
const char *const *report_table_names(const struct report *report);
const char *const *report_series_names(const struct report *report);

/* Read on first use. A table may have no rows; a series with no data is NULL. */
const struct table *report_table(struct report *report, const char *name);
const struct series *report_series(struct report *report, const char *name);
struct value table_cell(const struct table *table, size_t row, const char *column);

/* Fails if a table or series that was asked for could not be read, and so came back empty. */
int report_check(const struct report *report, struct error *error);

/* One sentence, the findings with the costliest first, and the options to append. */
const char *report_verdict(const struct report *report);
const struct finding *report_findings(const struct report *report, size_t *count);
const char *const *report_suggestions(const struct report *report, size_t *count);
