#include "analysis/distributions.h"

#include "analysis/report_parts.h"
#include "analysis/spread.h"
#include "common/array.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The numbers are in the unit that their row names. */
static const struct term columns[] = {
    {"over", "Over", "text", "The table that the values come from: nodes or gpus.", false},
    {"name", "Column", "text", "That table's column.", false},
    {"label", "Metric", "text", "What was measured.", false},
    {"unit", "Unit", "text", "The unit of this row's numbers.", false},
    {"node_wide", "Node-wide", "count", "1 if other jobs on the nodes count towards it.", false},
    {"count", "Measured", "count", "How many values are known.", false},
    {"min", "Minimum", "ratio", "The lowest value.", false},
    {"q1", "First quartile", "ratio", "A quarter of the values lie below it.", false},
    {"median", "Median", "ratio", "Half of the values lie below it.", false},
    {"q3", "Third quartile", "ratio", "A quarter of the values lie above it.", false},
    {"max", "Maximum", "ratio", "The highest value.", false},
    {"mean", "Mean", "ratio", "The average of the values.", false},
    {"deviation", "Deviation", "ratio", "The standard deviation of the values.", false},
    {"min_node", "Lowest on", "text", "The node with the lowest value.", false},
    {"max_node", "Highest on", "text", "The node with the highest value.", false},
};

static const struct metric {
    const char *table, *column;
} metrics[] = {
    {"nodes", "cpu_use"},
    {"nodes", "memory_peak_bytes"},
    {"nodes", "memory_mean_bytes"},
    {"nodes", "swap_peak_bytes"},
    {"nodes", "read_bytes"},
    {"nodes", "write_bytes"},
    {"nodes", "read_calls"},
    {"nodes", "write_calls"},
    {"nodes", "cpu_user_s"},
    {"nodes", "cpu_system_s"},
    {"nodes", "idle_s"},
    {"nodes", "io_wait_s"},
    {"nodes", "rx_peak_bytes_per_s"},
    {"nodes", "tx_peak_bytes_per_s"},
    {"gpus", "use"},
    {"gpus", "memory_peak_bytes"},
    {"gpus", "memory_access"},
    {"gpus", "power_w"},
    {"gpus", "temperature_peak_c"},
};

/* Fills `row` for a column of `source`, given its quartiles. Returns false if none is known. */
static bool row_fill(struct value *row, const struct table *source, size_t column,
                     const struct value *spread)
{
    size_t width = source->column_count;
    double least = spread[SPREAD_LEAST * width + column].number,
           most = spread[SPREAD_MOST * width + column].number;
    double count = 0, mean = 0, squares = 0;
    const char *lowest = NULL, *highest = NULL;
    for (size_t i = 0; i < source->row_count; i++) {
        double value = source->cells[i * width + column].number, offset = value - mean;
        if (isnan(value))
            continue;
        mean += offset / ++count;
        squares += offset * (value - mean);
        if (!lowest && value == least)
            lowest = source->cells[i * width].text;
        if (!highest && value == most)
            highest = source->cells[i * width].text;
    }
    const struct term *term = &source->columns[column];
    const struct value cells[COUNT(columns)] = {
        {NAN, source->name},
        {NAN, term->name},
        {NAN, term->label},
        {NAN, term->unit},
        {term->node_wide, NULL},
        {count, NULL},
        {least, NULL},
        spread[SPREAD_LOWER * width + column],
        spread[SPREAD_MEDIAN * width + column],
        spread[SPREAD_UPPER * width + column],
        {most, NULL},
        {mean, NULL},
        {sqrt(squares / count), NULL},
        {NAN, lowest},
        {NAN, highest},
    };
    memcpy(row, cells, sizeof cells);
    return count > 0;
}

void distributions_fill(struct report *report, struct table *table)
{
    struct value *cells =
        report_own(report, calloc(COUNT(metrics) * COUNT(columns), sizeof *cells));
    *table = (struct table){DISTRIBUTIONS, columns, COUNT(columns), 0, cells};
    const struct table *source = NULL;
    struct value *spread = NULL;
    for (size_t i = 0; cells && i < COUNT(metrics); i++) {
        if (!source || strcmp(source->name, metrics[i].table)) {
            source = report_table(report, metrics[i].table);
            spread = report_own(report, calloc(SPREAD_ROWS * source->column_count, sizeof *spread));
            if (!spread || spread_fill(source, spread) < 0) {
                error_errno(&report->failure, "cannot hold the distributions");
                return;
            }
        }
        table->row_count += row_fill(&cells[table->row_count * COUNT(columns)], source,
                                     table_column(source, metrics[i].column), spread);
    }
}
