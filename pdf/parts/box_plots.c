/* How metrics vary over the nodes or GPUs: a line of statistics and a box plot for each. */
#include "pdf/parts/parts.h"

#include "common/array.h"
#include "pdf/listing.h"

#include <math.h>
#include <string.h>

enum {
    MOST_METRICS = 32
};

static const struct term columns[] = {
    {"label", "Metric", "text", NULL, false},
    {"min", "Minimum", "", NULL, false},
    {"mean", "Mean", "", NULL, false},
    {"max", "Maximum", "", NULL, false},
    {"deviation", "Deviation", "",
     "The standard deviation: how far values typically lie from their mean.", false},
    {"min_node", "Lowest on", "text", NULL, false},
    {"max_node", "Highest on", "text", NULL, false},
};

static const struct term box_plot_term = {
    "box_plot", "Box plot", "text",
    "On a scale from zero to the maximum, the line spans all values, the box their middle half, "
    "and the dark mark is the median.",
    false};

struct metrics {
    const struct table *source;
    size_t count, source_rows[MOST_METRICS];
    struct value cells[MOST_METRICS][COUNT(columns)];
    struct phrase labels[MOST_METRICS];
    const char *units[MOST_METRICS];
};

static void box_plot_draw(struct canvas *canvas, struct box box, size_t row, const void *data)
{
    static const char *const quartiles[] = {"min", "q1", "median", "q3", "max"};
    const struct metrics *metrics = data;
    double x[COUNT(quartiles)], middle = box.y + box.height / 2;
    row = metrics->source_rows[row];
    if (!(table_cell(metrics->source, row, "max").number > 0))
        return;
    for (size_t i = 0; i < COUNT(x); i++)
        x[i] = box.x + box.width * fmax(0, table_cell(metrics->source, row, quartiles[i]).number /
                                               table_cell(metrics->source, row, "max").number);
    canvas_line(canvas, (struct point){box.x, middle}, (struct point){box.x + box.width, middle},
                (struct pen){RULE, 0.5, DOTTED});
    canvas_fill(canvas, (struct box){x[0], middle - 0.4, x[4] - x[0], 0.8}, BLUE);
    canvas_fill(canvas, (struct box){x[0] - 0.4, middle - 2, 0.8, 4}, BLUE);
    canvas_fill(canvas, (struct box){x[4] - 0.4, middle - 2, 0.8, 4}, BLUE);
    canvas_fill(canvas, (struct box){x[1], box.y, x[3] - x[1], box.height}, SKY);
    canvas_fill(canvas, (struct box){x[2] - 0.7, box.y - 0.5, 1.4, box.height + 1}, NAVY);
}

static void metric_add(struct metrics *metrics, size_t source_row, const struct term *term,
                       bool named)
{
    size_t row = metrics->count++;
    struct value *cells = metrics->cells[row];
    named = named && table_cell(metrics->source, source_row, "deviation").number > 0;
    for (size_t i = 0; i < COUNT(columns); i++) {
        cells[i] = table_cell(metrics->source, source_row, columns[i].name);
        cells[i].text = named ? cells[i].text : NULL;
    }
    metrics->labels[row] = term_label(term);
    cells[0].text = metrics->labels[row].text;
    metrics->source_rows[row] = source_row;
    metrics->units[row] = term->unit;
}

void box_plots_draw(struct document *document, struct report *report, const struct table *over)
{
    struct metrics metrics = {report_table(report, "distributions"), .count = 0};
    for (size_t row = 0; row < metrics.source->row_count && metrics.count < MOST_METRICS; row++) {
        const struct term *term =
            listing_column(over, table_cell(metrics.source, row, "name").text);
        if (!term || strcmp(table_cell(metrics.source, row, "over").text, over->name) != 0)
            continue;
        metric_add(&metrics, row, term, report_number(report, "job.nodes") > 1);
        document_define(document, term);
    }
    struct table shown = {"spread", columns, COUNT(columns), metrics.count, metrics.cells[0]};
    listing_draw(document,
                 (struct listing){&shown, .row_units = metrics.units, .picture = box_plot_draw,
                                  .picture_label = "Box plot", .data = &metrics});
    if (metrics.count > 0)
        document_define(document, &box_plot_term);
}
