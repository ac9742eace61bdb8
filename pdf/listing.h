/* A table on the page: columns sized to their text, and the head repeated after a page break. */
#pragma once

#include "pdf/document.h"

/* Everything but `table` may be left zero. */
struct listing {
    const struct table *table;
    /* Names separated by spaces, or else the first `column_count`, or else all. A column in which
     * nothing is known is left out. */
    const char *columns;
    size_t column_count;
    /* A longer table is cut, to the rows with the largest `rank_by` if that is named. */
    size_t most_rows;
    const char *rank_by;
    /* The unit of each row's numbers, for columns whose own is "". */
    const char *const *row_units;
    /* Replaces a dash in an unknown cell of the first column. */
    const char *nameless;
    /* A last column: a bar for this column of shares, or whatever `picture` draws. */
    const char *bar;
    void (*picture)(struct canvas *canvas, struct box box, size_t row, const void *data);
    const char *picture_label;
    const void *data;
};

/* Draws nothing for a NULL or empty table. */
void listing_draw(struct document *document, struct listing listing);

/* A value as the document prints it: a dash where it is unknown. */
struct phrase value_format(struct value value, const char *unit);

/* NULL if the table has none of that name. */
const struct term *listing_column(const struct table *table, const char *name);

/* Its label, with the mark of a node-wide figure if it is one. */
struct phrase term_label(const struct term *term);
