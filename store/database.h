/* A job's SQLite file, and queries on it. One thread uses a database at a time; different
 * databases may be used by different threads. The caller closes every query before its database. */
#pragma once

#include "common/error.h"
#include "store/rows.h"

#include <stdbool.h>

#define DATABASE_APPLICATION_ID 0x50666954 /* "PfiT" */
#define DATABASE_VERSION 1

struct database;
struct query;

/* Fills the empty or new file `path` (or ":memory:") with the schema. Nothing is journaled, so
 * after a failure the file is to be removed. Wrap many writes in BEGIN and COMMIT. */
struct database *database_create(const char *path, struct error *error);

/* Opens a file that this process has just created, to add to it in the same way. */
struct database *database_edit(const char *path, struct error *error);

/* Opens anyone's file, read-only. None of its views, triggers or other code can run, and queries
 * fail past limits on time and memory. TEMP tables and views may be created, and they hide the
 * file's of the same name. This call's errors begin with `path`. */
struct database *database_open(const char *path, struct error *error);
void database_close(struct database *database);

/* Runs any number of statements, and drops their results. */
int database_exec(struct database *database, const char *sql, struct error *error);

/* The declared type of a column of a table in the file, or NULL if there is no such column. */
const char *database_column_type(struct database *database, const char *table, const char *column);

/* Adds a pure SQL function of `count` arguments (-1: any number up to ROWS_COLUMNS_MAX). Text that
 * it returns is copied at once. */
typedef struct row_value database_function(const struct row_value *arguments, int count,
                                           void *user);
int database_define(struct database *database, const char *name, int count,
                    database_function *function, void *user, struct error *error);

/* Refuses more than one statement. */
struct query *query_prepare(struct database *database, const char *sql, struct error *error);
void query_close(struct query *query);

/* Parameters count from 1, and keep their values from run to run. NAN and NULL are NULL. Text is
 * copied. */
void query_bind_number(struct query *query, int index, double value);
void query_bind_text(struct query *query, int index, const char *text);
void query_bind(struct query *query, int index, struct row_value value);
int query_parameters(const struct query *query);
const char *query_parameter_name(const struct query *query, int index); /* ":name", or NULL */

/* Returns 1 for a row, 0 at the end and -1 on failure. After 0 or -1 the query can be bound and
 * run again; to leave it earlier, reset it. */
int query_step(struct query *query, struct error *error);
void query_reset(struct query *query);

/* Columns count from 0. Text lasts until the next step, and is as hostile as the file. */
int query_columns(const struct query *query);
const char *query_name(const struct query *query, int column);
double query_number(const struct query *query, int column);    /* NAN unless a finite number */
const char *query_text(const struct query *query, int column); /* NULL for NULL */
struct row_value query_value(const struct query *query, int column);
