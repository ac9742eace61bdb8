/* Writes into the job's new file. The first failure is kept, and later calls do nothing. */
#pragma once

#include "store/database.h"
#include "store/merge/grid.h"

#include <math.h>

struct writer_statement;
struct writer_shape;

struct writer {
    struct database *database;
    struct error *error;
    bool failed;
    struct writer_statement *statements;
    size_t statement_count;
    /* snapshots.c */
    struct writer_shape *shapes;
    size_t shape_count;
    double thread_cpu_s_least; /* threads that used less are left out, but for a process's first */
    /* series.c */
    struct query *series[SERIES_COUNT];
    bool has_peak[METRIC_COUNT], whole[METRIC_COUNT];
};

/* The caller calls writer_close() either way. */
void writer_open(struct writer *writer, const char *path, struct error *error);
int writer_commit(struct writer *writer);
void writer_close(struct writer *writer);
void writer_lack_memory(struct writer *writer);

/* The query belongs to `writer`. NULL after a failure. */
struct query *writer_prepare(struct writer *writer, const char *sql);

/* Runs a bound query, and returns the first number of its result, or NAN. */
double writer_step(struct writer *writer, struct query *query);

/* The same for constant SQL and its values, such as WRITE(writer, sql, NUMBER(1), TEXT("a")). */
#define WRITE(writer, sql, ...)                                                                    \
    writer_run(writer, sql, (const struct row_value[ROWS_COLUMNS_MAX / 2]){__VA_ARGS__})
#define NUMBER(value)                                                                              \
    {                                                                                              \
        (value), NULL                                                                              \
    }
#define TEXT(value)                                                                                \
    {                                                                                              \
        NAN, (value)                                                                               \
    }
double writer_run(struct writer *writer, const char *sql, const struct row_value *values);

enum column_type {
    COLUMN_NONE,
    COLUMN_INTEGER,
    COLUMN_OTHER
};
enum column_type writer_column_type(struct writer *writer, const char *table, const char *column);

/* These return false if rows were left out, being damaged or not of the schema. */
bool writer_facts(struct writer *writer, const struct rows *facts);
bool writer_snapshot(struct writer *writer, struct part_bytes rows, int node_id, int step_id,
                     double shift_s);
void writer_free_shapes(struct writer *writer);

void writer_prepare_series(struct writer *writer);
void writer_series(struct writer *writer, const struct grid *grid, int node_id);
