/* The table with a row for each job, which a summary and a comparison both start with. */
#pragma once

#include "analysis/draft.h"

/* A column, and the figure of a job's report that fills it, or NULL if its owner does. */
struct listing_column {
    struct term term;
    const char *figure;
};

/* Copies the figures of `report` into `row`. */
void listing_fill(struct draft *draft, const struct listing_column *columns, size_t count,
                  const struct report *report, struct value *row);

/* The ids of the report's findings, between spaces; "" if there are none. */
const char *listing_findings(struct draft *draft, const struct report *report);

/* Adds the table "jobs", and returns its cells. */
struct value *listing_table(struct draft *draft, const char *title,
                            const struct listing_column *columns, size_t count, size_t shown_count,
                            size_t row_count);
