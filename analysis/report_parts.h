/* The inside of a report, for the files of this folder that fill it. */
#pragma once

#include "analysis/catalog.h"
#include "analysis/rules.h"

struct report {
    const struct rules *rules;
    const struct catalog *catalog;
    struct database *database; /* NULL where only stored results were read */
    struct figure *variables;  /* as in the catalog */
    struct table
        tables[CATALOG_NAMES_MOST]; /* as in the catalog's lists of names; zeroed until read */
    struct series series[CATALOG_NAMES_MOST];
    struct finding *findings;
    size_t finding_count;
    const char *suggestions[8];
    size_t suggestion_count;
    const char *verdict;
    void **owned;
    size_t owned_count;
    struct error failure; /* of a table or series; empty if none */
};

/* Has the report free `memory` in the end, and returns it. NULL, for no memory, is passed on. */
void *report_own(struct report *report, void *memory);

/* A plain copy that the report owns, or NULL for NULL. */
const char *report_keep(struct report *report, const char *text);

/* Sets one of the variables that rules.c adds. */
void report_set(struct report *report, const char *name, struct value value);

/* A column of the query's row, as `term` would have it. */
struct value report_value(struct report *report, const struct query *query, int column,
                          const struct term *term);

/* Prepares the formatted SQL with the report's figures bound. */
struct query *report_query(const struct report *report, struct error *error, const char *format,
                           ...) __attribute__((format(printf, 3, 4)));

/* Runs a query to its end and closes it. NULL, from a failed call, gives -1. */
int query_finish(struct query *query, struct error *error);

/* figures.c: runs the catalog's blocks; and makes an empty table or a view of one in `schema`. */
int figures_compute(struct report *report, struct error *error);
int block_create(const struct report *report, const struct block *block, const char *schema,
                 bool view, struct error *error);

/* judge.c: findings, suggestions and verdict. */
int report_judge(struct report *report, struct error *error);

/* options.c: the suggestions, and the variables suggest.*, for a set of enum change. */
void options_suggest(struct report *report, unsigned changes);

/* stored.c: writes the results to the report's file, and reads them back. */
int stored_write(struct report *report, const struct report *results, struct error *error);
int stored_read(struct report *report, struct database *database, struct error *error);
