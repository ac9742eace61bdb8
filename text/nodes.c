/* The tables with a row for each node or GPU. Where those are many, the spread and the outliers. */
#include "analysis/spread.h"
#include "common/array.h"
#include "text/grid.h"
#include "text/sections.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_ROWS = 16,
    MOST_OUTLIERS = 8
};

struct listing {
    const char *noun, *columns;
    const char *telling[5]; /* the columns in which an outlier is sought */
};

static void outliers_write(const struct page *page, const struct table *table,
                           const struct value *spread, const struct listing *listing)
{
    size_t rows[MOST_OUTLIERS];
    size_t count = spread_outliers(table, spread, listing->telling, rows, MOST_OUTLIERS);
    fputc('\n', page->out);
    if (!count) {
        page_wrapf(page, STYLE_PLAIN, "  ", "None of the %zu %s stands out.", table->row_count,
                   listing->noun);
        return;
    }
    page_wrapf(page, STYLE_PLAIN, "  ", "%zu of the %zu %s stand%s out%s:", count, table->row_count,
               listing->noun, count == 1 ? "s" : "",
               count > MOST_OUTLIERS ? ", these the most" : "");
    grid_write(page, (struct grid){.table = table,
                                   .columns = listing->columns,
                                   .rows = rows,
                                   .row_count = count < MOST_OUTLIERS ? count : MOST_OUTLIERS});
}

/* Amounts add up. Shares, and a GPU's temperature and number, do not. */
static void total_fill(const struct table *table, struct value *total)
{
    static const char *const adding[] = {"bytes", "s", "count", "W", "kWh"};
    for (size_t column = 0; column < table->column_count; column++) {
        const struct term *term = &table->columns[column];
        bool adds = false;
        for (size_t i = 0; i < COUNT(adding); i++)
            adds |= !strcmp(term->unit, adding[i]) && strcmp(term->name, "number") != 0;
        double sum = NAN;
        for (size_t row = 0; adds && row < table->row_count; row++) {
            double number = table->cells[row * table->column_count + column].number;
            sum = isnan(number) ? sum : number + (isnan(sum) ? 0 : sum);
        }
        total[column] = (struct value){sum, column ? NULL : "total"};
    }
}

/* A share in the total row is the figure of the same name under `group`. */
static void listing_write(const struct page *page, const struct report *report,
                          const struct table *table, const char *group,
                          const struct listing *listing)
{
    size_t width = table->column_count;
    struct value *spread = calloc((SPREAD_ROWS + 1) * width, sizeof *spread);
    if (!spread)
        return;
    struct value *total = spread + SPREAD_ROWS * width;
    total_fill(table, total);
    for (size_t column = 0; column < width; column++) {
        char name[128];
        snprintf(name, sizeof name, "%s.%s", group, table->columns[column].name);
        if (!strcmp(table->columns[column].unit, "share"))
            total[column].number = report_number(report, name);
    }
    struct grid grid = {.table = table,
                        .columns = listing->columns,
                        .row_count = MOST_ROWS,
                        .total = table->row_count > 1 ? total : NULL};
    if (table->row_count <= MOST_ROWS) {
        grid_write(page, grid);
    } else if (spread_fill(table, spread) == 0) {
        int number = table_column(table, "number");
        for (size_t row = 0; number >= 0 && row < SPREAD_ROWS; row++)
            spread[row * width + (size_t)number].number = NAN;
        grid.table = &(struct table){table->name, table->columns, width, SPREAD_ROWS, spread};
        grid_write(page, grid);
        if (listing->telling[0])
            outliers_write(page, table, spread, listing);
    }
    free(spread);
}

static void statuses_write(const struct page *page, const struct table *nodes)
{
    static const char *const statuses[][2] = {{"unused", "No step ran on"},
                                              {"partial", "Data is cut short for"},
                                              {"missing", "Not measured, as data is missing:"}};
    for (size_t i = 0; i < COUNT(statuses); i++) {
        char names[512] = "";
        size_t count = 0, used = 0;
        for (size_t row = 0; row < nodes->row_count; row++) {
            const char *status = table_cell(nodes, row, "status").text;
            const char *name = table_cell(nodes, row, "name").text;
            if (status && name && !strcmp(status, statuses[i][0]) && count++ < MOST_OUTLIERS)
                used += (size_t)snprintf(names + used, sizeof names - used, "%s %.40s",
                                         used ? "," : "", name);
        }
        if (count > MOST_OUTLIERS)
            snprintf(names + used, sizeof names - used, " and %zu more", count - MOST_OUTLIERS);
        if (count)
            page_wrapf(page, STYLE_PLAIN, "  ", "%s%s.", statuses[i][1], names);
    }
}

void section_nodes(const struct page *page, struct report *report)
{
    static const struct listing use = {
        "nodes",
        "name cores cpu_use idle_share io_wait_share memory_peak_bytes memory_mean_bytes "
        "swap_peak_bytes",
        {"cpu_use", "io_wait_share", "memory_peak_bytes", "swap_peak_bytes"}};
    static const struct listing traffic = {
        "nodes", "name read_bytes write_bytes read_calls write_calls rx_bytes tx_bytes", {NULL}};
    const struct table *nodes = report_table(report, "nodes");
    if (!nodes || !nodes->row_count)
        return;
    page_heading(page, "Nodes");
    listing_write(page, report, nodes, "summary", &use);
    statuses_write(page, nodes);
    page_heading(page, "Input and output");
    listing_write(page, report, nodes, "summary", &traffic);
}

void section_gpus(const struct page *page, struct report *report)
{
    static const struct listing use = {
        "GPUs",
        "node number use=Use memory_peak_bytes=Peak_memory memory_mean_bytes=Mean_memory power_w "
        "temperature_peak_c=Hottest throttled_s",
        {"use", "memory_peak_bytes"}};
    const struct table *gpus = report_table(report, "gpus");
    if (!gpus || !gpus->row_count)
        return;
    page_heading(page, "GPUs");
    page_figure(page, report_figure(report, "gpu.model"));
    listing_write(page, report, gpus, "gpu", &use);
}
