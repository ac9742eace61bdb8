/* Writes a node's grid into the tables of store/schema/series.sql. */
#include "store/merge/writer.h"

#include <stdio.h>

static const struct {
    const char *table, *key, *device_kind;
} tables[SERIES_COUNT] = {
    [SERIES_SAMPLE] = {"sample", "node_id", NULL},
    [SERIES_NET] = {"net_sample", "device_id", "net"},
    [SERIES_FS] = {"fs_sample", "device_id", "fs"},
    [SERIES_GPU] = {"gpu_sample", "device_id", "gpu"},
    [SERIES_ENERGY] = {"energy_sample", "device_id", "energy"},
};

/* A column that has data, and the parameter that takes it. */
struct column {
    const double *values;
    int parameter;
    bool whole, counter;
    double total, written; /* so far */
};

static void prepare_table(struct writer *writer, enum series series)
{
    const char *table = tables[series].table;
    char text[METRIC_COUNT * 128];
    FILE *sql = fmemopen(text, sizeof text, "w");
    if (!sql) {
        writer_lack_memory(writer);
        return;
    }
    fprintf(sql, "INSERT INTO %s (%s, bin", table, tables[series].key);
    int count = 0;
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        if (metrics[metric].series != series)
            continue;
        const char *column = metrics[metric].column;
        char peak[64];
        snprintf(peak, sizeof peak, "%s_max", column);
        writer->whole[metric] = writer_column_type(writer, table, column) == COLUMN_INTEGER;
        writer->has_peak[metric] = writer_column_type(writer, table, peak) != COLUMN_NONE;
        fprintf(sql, ", %s", column);
        if (writer->has_peak[metric])
            fprintf(sql, ", %s", peak);
        count += 1 + writer->has_peak[metric];
    }
    fputs(") VALUES (?, ?", sql);
    while (count-- > 0)
        fputs(", ?", sql);
    fputs(")", sql);
    fclose(sql);
    writer->series[series] = writer_prepare(writer, text);
}

void writer_prepare_series(struct writer *writer)
{
    for (int series = 0; series < SERIES_COUNT; series++)
        if (tables[series].table)
            prepare_table(writer, (enum series)series);
}

/* Also sets the parameters of the columns that have no data. */
static size_t list_columns(struct writer *writer, const struct grid_device *device,
                           enum series series, struct column *columns)
{
    size_t count = 0;
    int parameter = 3;
    for (int metric = 0; metric < METRIC_COUNT; metric++) {
        const struct line *line = device->lines[metric];
        if (metrics[metric].series != series)
            continue;
        for (int peak = 0; peak <= writer->has_peak[metric]; peak++, parameter++) {
            if (line)
                columns[count++] = (struct column){
                    .values = peak ? line->peaks : line->values,
                    .parameter = parameter,
                    .whole = writer->whole[metric],
                    .counter = metrics[metric].kind == KIND_COUNTER,
                };
            else
                query_bind_number(writer->series[series], parameter, NAN);
        }
    }
    return count;
}

/* A whole amount carries what rounding left over, so that its total stays exact. */
static double column_value(struct column *column, int bin)
{
    double value = column->values[bin];
    if (!column->whole || isnan(value))
        return value;
    if (!column->counter)
        return round(value);
    column->total += value;
    value = round(column->total) - column->written;
    column->written += value;
    return value;
}

static double find_device_id(struct writer *writer, int node_id, const char *kind, const char *name)
{
    WRITE(writer, "INSERT OR IGNORE INTO device (node_id, kind, name) VALUES (?, ?, ?)",
          NUMBER(node_id), TEXT(kind), TEXT(name));
    return WRITE(writer, "SELECT id FROM device WHERE node_id = ? AND kind = ? AND name = ?",
                 NUMBER(node_id), TEXT(kind), TEXT(name));
}

static void write_table(struct writer *writer, const struct grid *grid,
                        const struct grid_device *device, enum series series, int node_id)
{
    struct query *query = writer->series[series];
    const char *kind = tables[series].device_kind;
    struct column columns[2 * METRIC_COUNT];
    size_t count = list_columns(writer, device, series, columns);
    if (kind && count == 0)
        return;
    query_bind_number(query, 1,
                      kind ? find_device_id(writer, node_id, kind, device->name) : node_id);
    for (int bin = 0; bin < grid->bins; bin++) {
        query_bind_number(query, 2, bin);
        for (size_t i = 0; i < count; i++)
            query_bind_number(query, columns[i].parameter, column_value(&columns[i], bin));
        writer_step(writer, query);
    }
}

void writer_series(struct writer *writer, const struct grid *grid, int node_id)
{
    for (size_t i = 0; i < grid->device_count; i++)
        for (int series = 0; series < SERIES_COUNT && !writer->failed; series++)
            if (tables[series].table && (i > 0) == (tables[series].device_kind != NULL))
                write_table(writer, grid, &grid->devices[i], (enum series)series, node_id);
}
