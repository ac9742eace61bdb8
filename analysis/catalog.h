/* The definitions of all figures, tables and series, read from the files in analysis/sql. A line
 * "--- KIND ..." there starts a block of one statement, and blocks run in order:
 *
 *   figures GROUP             one row, whose columns are the figures GROUP.NAME
 *   table NAME [rows|view] [lazy]
 *                             a table of the report, and how the job's file stores it; a lazy one
 *                             is worked out only when asked for
 *   work NAME, shorthand NAME a temporary table or view for later blocks
 *   run                       any statement
 *   lines NAME                the lines of some series: id, name and columns of limits
 *   series LINES [LIMIT]      a series
 *
 * Each "--: name | label | unit[, node-wide] | meaning" defines the block's next column, and
 * "--: BLOCK.name" repeats an earlier definition. SQL may use earlier figures by name. */
#pragma once

#include "analysis/report.h"
#include "store/database.h"

enum {
    CATALOG_NAMES_MOST = 40 /* of tables, and of series */
};

enum block_kind {
    BLOCK_FIGURES,
    BLOCK_TABLE,
    BLOCK_WORK,
    BLOCK_SHORTHAND,
    BLOCK_RUN,
    BLOCK_LINES,
    BLOCK_SERIES
};

struct block {
    enum block_kind kind;
    const char *name, *option; /* "" where absent */
    bool lazy;
    char *sql; /* without comments */
    struct term *terms;
    size_t term_count;
    size_t first_variable; /* of a block of figures */
};

/* Variables are the figures, and after them what only rules use. A report holds their values. */
struct catalog {
    char *text;
    struct block *blocks;
    size_t block_count;
    struct term *variables;
    size_t variable_count, figure_count;
    struct variable_name *names;
    const char *table_names[CATALOG_NAMES_MOST + 1], *series_names[CATALOG_NAMES_MOST + 1];
};

/* Fills the zeroed `catalog`, which is to be freed after a failure too. */
int catalog_read(struct catalog *catalog, struct error *error);
void catalog_free(struct catalog *catalog);

/* Adds the variable GROUP.NAME and returns its index. Borrows all strings of `term` but its name.
 */
int catalog_add(struct catalog *catalog, const char *group, struct term term, struct error *error);

/* The index of a variable, or -1. */
int catalog_variable(const struct catalog *catalog, const char *name, size_t length);

/* NULL where there is none. A series goes by the name of its term. */
const struct block *catalog_block(const struct catalog *catalog, enum block_kind kind,
                                  const char *name);

/* Prepares SQL in which variables stand by name; catalog_bind() gives them their values. */
struct query *catalog_prepare(const struct catalog *catalog, struct database *database,
                              const char *sql, struct error *error);
void catalog_bind(struct query *query, const struct figure *variables);

bool term_is_text(const struct term *term);
