/* Tables as text. */
#pragma once

#include "text/page.h"

struct grid {
    const struct table *table;
    const char *columns; /* "name" or "name=Own_heading", between spaces; or NULL for the first */
    size_t column_count; /* so many */
    const char *blank;   /* a column in which no text stands for "(unnamed)", or NULL */
    const size_t *rows;  /* which rows, or NULL for the first ones */
    size_t row_count;    /* at most so many */
    const struct value
        *total; /* a last row with a value for each of the table's columns, or NULL */
};

/* Leaves out columns in which nothing is known, shortens long text, and goes on in a second table
 * where that is not enough. */
void grid_write(const struct page *page, struct grid grid);
