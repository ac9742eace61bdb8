/* Reports and tables as CSV (RFC 4180, with LF), in plain units. An unknown value is an empty cell.
 * The caller checks the stream for write errors. */
#pragma once

#include "analysis/report.h"

#include <stdio.h>

/* A row for each figure, finding, suggested option and cell of a table. */
void csv_write(struct report *report, FILE *out);

/* A header with the columns' names, and the rows. */
void csv_write_table(const struct table *table, FILE *out);
