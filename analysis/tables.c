/* Reads a report's tables and series when they are first asked for. */
#include "analysis/distributions.h"
#include "analysis/report_parts.h"
#include "common/array.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TABLE_CELLS_MOST 3e7
#define SERIES_CELLS_MOST 2e7

struct line {
    double id;
    size_t place;
};

static int name_find(const char *const *names, const char *name)
{
    for (int i = 0; names[i]; i++)
        if (!strcmp(names[i], name))
            return i;
    return -1;
}

static int rows_read(struct report *report, struct query *query, struct table *table,
                     struct error *error)
{
    struct value *cells = NULL;
    size_t count = 0, width = table->column_count;
    int status;
    while ((status = query_step(query, error)) > 0) {
        struct value *row = (double)(count * width) < TABLE_CELLS_MOST
                                ? array_append(&cells, &count, width * sizeof *cells)
                                : NULL;
        if (!row) {
            status = error_set(error, "the table %s is too large", table->name);
            break;
        }
        for (size_t i = 0; i < width; i++)
            row[i] = report_value(report, query, (int)i, &table->columns[i]);
    }
    if (cells && (table->cells = report_own(report, cells)) && status == 0)
        table->row_count = count;
    return status;
}

const struct table *report_table(struct report *report, const char *name)
{
    int place = name_find(report->catalog->table_names, name);
    if (place < 0)
        return NULL;
    struct table *table = &report->tables[place];
    if (table->name)
        return table;
    const struct block *block = catalog_block(report->catalog, BLOCK_TABLE, name);
    if (!block) {
        distributions_fill(report, table);
        return table;
    }
    *table = (struct table){block->name, block->terms, block->term_count, 0, NULL};
    if (!report->database)
        return table;
    struct error error;
    struct query *query = block->lazy
                              ? report_query(report, &error, "%s", block->sql)
                              : report_query(report, &error, "SELECT * FROM temp.%s", block->name);
    if (!query || rows_read(report, query, table, &error) < 0)
        report->failure = error;
    query_close(query);
    return table;
}

struct value table_cell(const struct table *table, size_t row, const char *column)
{
    for (size_t i = 0; table && row < table->row_count && i < table->column_count; i++)
        if (!strcmp(table->columns[i].name, column))
            return table->cells[row * table->column_count + i];
    return (struct value){NAN, NULL};
}

static int line_compare(const void *a, const void *b)
{
    double x = ((const struct line *)a)->id, y = ((const struct line *)b)->id;
    return (x > y) - (x < y);
}

/* Fills in the series' names and limit. The caller frees `*lines`. */
static int lines_read(struct report *report, const struct block *block, struct series *series,
                      struct line **lines, struct error *error)
{
    const struct block *source = catalog_block(report->catalog, BLOCK_LINES, block->name);
    struct query *query = report_query(report, error, "SELECT *, %s FROM (%s)",
                                       *block->option ? block->option : "NULL", source->sql);
    const char **names = NULL;
    size_t name_count = 0;
    int status = -1;
    while (query && (status = query_step(query, error)) > 0) {
        const char **name = ARRAY_APPEND(names, name_count);
        struct line *line = name ? ARRAY_APPEND(*lines, series->line_count) : NULL;
        const char *text = query_text(query, 1);
        if (!line || !(*name = report_keep(report, text ? text : "?"))) {
            status = error_errno(error, "cannot hold a series");
            break;
        }
        *line = (struct line){query_number(query, 0), series->line_count - 1};
        double limit = query_number(query, query_columns(query) - 1);
        series->limit = line->place == 0 || limit == series->limit ? limit : NAN;
    }
    query_close(query);
    if (names && !(series->line_names = report_own(report, names)))
        return error_errno(error, "cannot hold a series");
    if (*lines)
        qsort(*lines, series->line_count, sizeof **lines, line_compare);
    return status;
}

/* Adds to a cell. The cells are made, as gaps, for the first known value. */
static void cell_add(struct report *report, const float **cells, size_t count, size_t place,
                     double value)
{
    if (!isfinite((float)value))
        return;
    float *values = (float *)*cells;
    if (!values) {
        if (!(*cells = values = report_own(report, malloc(count * sizeof *values))))
            return;
        for (size_t i = 0; i < count; i++)
            values[i] = NAN;
    }
    values[place] = (float)value + (isnan(values[place]) ? 0 : values[place]);
}

static int cells_read(struct report *report, const struct block *block, struct series *series,
                      const struct line *lines, struct error *error)
{
    struct query *query = report_query(report, error, "%s", block->sql);
    size_t count = series->line_count * series->bin_count;
    const struct line *line = NULL;
    int status = -1;
    while (query && (status = query_step(query, error)) > 0) {
        struct line wanted = {query_number(query, 0), 0};
        double bin = query_number(query, 1);
        if (!line || line->id != wanted.id)
            line = bsearch(&wanted, lines, series->line_count, sizeof *lines, line_compare);
        if (!line || !(bin >= 0 && bin < (double)series->bin_count))
            continue;
        size_t place = line->place * series->bin_count + (size_t)bin;
        cell_add(report, &series->mean, count, place, query_number(query, 2));
        cell_add(report, &series->peak, count, place, query_number(query, 3));
    }
    query_close(query);
    return status;
}

static int series_read(struct report *report, const struct block *block, struct series *series,
                       struct error *error)
{
    double bins = report_number(report, "job.bins");
    *series = (struct series){.term = *block->terms, .bin_s = report_number(report, "job.bin_s")};
    if (!report->database || !(bins >= 1 && series->bin_s > 0))
        return 0;
    struct line *lines = NULL;
    int status = lines_read(report, block, series, &lines, error);
    if (status == 0 && bins * (double)series->line_count > SERIES_CELLS_MOST)
        status = error_set(error, "the series %s is too large", series->term.name);
    if (status == 0 && lines) {
        series->bin_count = (size_t)bins;
        status = cells_read(report, block, series, lines, error);
    }
    free(lines);
    return status;
}

const struct series *report_series(struct report *report, const char *name)
{
    int place = name_find(report->catalog->series_names, name);
    if (place < 0)
        return NULL;
    struct series *series = &report->series[place];
    if (!series->term.name &&
        series_read(report, catalog_block(report->catalog, BLOCK_SERIES, name), series,
                    &report->failure) < 0)
        series->mean = NULL;
    return series->mean ? series : NULL;
}
