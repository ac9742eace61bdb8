/* Rows for the tables of the schema, packed so that they can travel through a socket or a part.
 * The merge adds node_id, and step_id where the table has it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define ROWS_COLUMNS_MAX 64

/* Starts zeroed. Two of them joined end to end are valid rows again. */
struct rows {
    unsigned char *data;
    size_t size, capacity;
    bool failed; /* memory ran out, and later calls did nothing */
};

/* The values that follow fill rows of `table`. `columns` is like "pid,program,cpu_s". */
void rows_begin(struct rows *rows, const char *table, const char *columns);
void rows_number(struct rows *rows, double value);   /* NAN is NULL */
void rows_text(struct rows *rows, const char *text); /* NULL is NULL */
void rows_append(struct rows *rows, const void *data, size_t size);
void rows_free(struct rows *rows);

/* Calls `visit` for each row, until it returns non-zero. Returns that, or -1 for damaged rows. */
struct row_value {
    double number;    /* NAN for text and NULL */
    const char *text; /* NULL for numbers and NULL */
};
struct row {
    const char *table, *columns;
    const struct row_value *values;
    size_t count;
};
int rows_visit(const void *data, size_t size, int (*visit)(const struct row *, void *), void *user);
