/* How the numbers of a table are spread over its rows: nodes, GPUs or the tasks of an array. */
#pragma once

#include "analysis/report.h"

enum spread_row {
    SPREAD_LEAST,
    SPREAD_LOWER,
    SPREAD_MEDIAN,
    SPREAD_UPPER,
    SPREAD_MOST,
    SPREAD_ROWS
};

/* Fills SPREAD_ROWS rows with the columns of `table`, whose first is text and gets the rows' names.
 * Unknown values are left out. Returns -1 without memory. */
int spread_fill(const struct table *table, struct value *spread);

/* Gives the `most` rows that lie farthest out in one of `columns`, a list that ends with NULL, and
 * returns how many lie out in all. `rows` has room for `most`. */
size_t spread_outliers(const struct table *table, const struct value *spread,
                       const char *const *columns, size_t *rows, size_t most);

/* The position of a column, or -1. */
int table_column(const struct table *table, const char *name);
