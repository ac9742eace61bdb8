#include "analysis/distributions.h"

#include "analysis/report_parts.h"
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

static int value_compare(const void *a, const void *b)
{
    double x = ((const struct value *)a)->number, y = ((const struct value *)b)->number;
    return (x > y) - (x < y);
}

static double quantile(const struct value *sorted, size_t count, double share)
{
    double place = share * (double)(count - 1);
    double below = sorted[(size_t)floor(place)].number, above = sorted[(size_t)ceil(place)].number;
    return below + (above - below) * (place - floor(place));
}

/* Each of `values` has its node's name as its text. */
static void row_fill(struct value *row, const char *over, const struct term *term,
                     struct value *values, size_t count)
{
    qsort(values, count, sizeof *values, value_compare);
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i].number;
    double mean = sum / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += pow(values[i].number - mean, 2);
    const struct value cells[COUNT(columns)] = {
        {NAN, over},
        {NAN, term->name},
        {NAN, term->label},
        {NAN, term->unit},
        {term->node_wide, NULL},
        {(double)count, NULL},
        {values[0].number, NULL},
        {quantile(values, count, 0.25), NULL},
        {quantile(values, count, 0.5), NULL},
        {quantile(values, count, 0.75), NULL},
        {values[count - 1].number, NULL},
        {mean, NULL},
        {sqrt(squares / (double)count), NULL},
        {NAN, values[0].text},
        {NAN, values[count - 1].text},
    };
    memcpy(row, cells, sizeof cells);
}

void distributions_fill(struct report *report, struct table *table)
{
    struct value *cells =
        report_own(report, calloc(COUNT(metrics) * COUNT(columns), sizeof *cells));
    *table = (struct table){DISTRIBUTIONS, columns, COUNT(columns), 0, cells};
    for (const struct metric *metric = metrics; cells && metric < metrics + COUNT(metrics);
         metric++) {
        const struct table *source = report_table(report, metric->table);
        struct value *values = report_own(report, calloc(source->row_count + 1, sizeof *values));
        size_t count = 0, column = 0;
        while (strcmp(source->columns[column].name, metric->column))
            column++;
        for (size_t row = 0; values && row < source->row_count; row++) {
            const struct value *first = &source->cells[row * source->column_count];
            if (!isnan(first[column].number))
                values[count++] = (struct value){first[column].number, first->text};
        }
        if (count)
            row_fill(&cells[table->row_count++ * COUNT(columns)], metric->table,
                     &source->columns[column], values, count);
    }
}
