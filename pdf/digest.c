/* The PDF of several jobs: a summary or a comparison. */
#include "pdf/pdf.h"

#include "common/array.h"
#include "pdf/facts.h"
#include "pdf/glossary.h"
#include "pdf/listing.h"
#include "pdf/panels.h"
#include "pdf/plot.h"

#include <math.h>

enum {
    LONG_TABLE = 30
};

struct curve {
    const char *column;
    struct legend_entry entry;
    bool measured;
};

static const struct curve speedups[] = {
    {"ideal", {"ideal", {GREY, 1, DASHED}}, false},
    {"amdahl", {"Amdahl’s law, fitted", {ORANGE, 1.4, DOTTED}}, false},
    {"speedup", {"measured", {BLUE, 1.4, SOLID}}, true},
};

static const struct curve efficiency = {"efficiency", {"measured", {BLUE, 1.4, SOLID}}, true};

/* The least and the greatest positive number of a column, as x and y; NAN if it has none. */
static struct point column_range(const struct table *table, const char *column)
{
    struct point range = {NAN, NAN};
    for (size_t row = 0; row < table->row_count; row++) {
        double value = table_cell(table, row, column).number;
        if (value > 0 && isfinite(value))
            range = (struct point){fmin(range.x, value), fmax(range.y, value)};
    }
    return range;
}

static void curve_draw(const struct plot *plot, const struct table *table,
                       const struct curve *curve)
{
    struct point last = {NAN, NAN};
    for (size_t row = 0; row < table->row_count; row++) {
        struct point at = plot_point(plot, plot->y, table_cell(table, row, "size").number,
                                     table_cell(table, row, curve->column).number);
        canvas_line(plot->canvas, last, at, curve->entry.pen);
        if (curve->measured)
            canvas_dot(plot->canvas, at, 2.6, curve->entry.pen.colour);
        last = at;
    }
}

static void scaling_draw(struct document *document, const struct table *table)
{
    struct point sizes = column_range(table, "size"), gains = column_range(table, "speedup");
    if (!(sizes.y > sizes.x) || isnan(gains.x))
        return;
    struct legend_entry legend[COUNT(speedups)];
    struct plot plot = {"Speed-up",
                        listing_column(table, "size")->label,
                        .x = axis_logarithmic(sizes.x, sizes.y, "count", 2),
                        .y = axis_logarithmic(fmin(1, gains.x),
                                              fmax(gains.y, column_range(table, "ideal").y),
                                              "ratio", 2),
                        .height = 150,
                        .legend = legend};
    for (size_t i = COUNT(speedups); i-- > 0;)
        if (isfinite(column_range(table, speedups[i].column).x))
            legend[plot.legend_count++] = speedups[i].entry;
    document_take(document, 8);
    plot_open(document, &plot);
    for (size_t i = 0; i < COUNT(speedups); i++)
        curve_draw(&plot, table, &speedups[i]);

    plot = (struct plot){"Efficiency", plot.x_label, plot.x,
                         axis_linear(fmax(1, column_range(table, "efficiency").y), "share", 4),
                         .height = 60};
    plot_open(document, &plot);
    curve_draw(&plot, table, &efficiency);
}

int pdf_write_digest(const struct digest *digest, const struct config *config, FILE *out,
                     struct error *error)
{
    struct document document;
    if (document_open(&document, config, error) != 0)
        return -1;
    struct box line = document_take(&document, typeset_leading(STYLE_TITLE));
    canvas_bookmark(document.canvas, digest->title, 0, false);
    typeset_line(document.canvas, line, STYLE_TITLE, LEFT, digest->title);
    document_take(&document, 7);
    if (digest->verdict)
        verdict_draw(&document, TONE_NEUTRAL, digest->verdict);
    document_take(&document, 6);

    struct facts facts = {0};
    for (size_t i = 0; i < digest->figure_count; i++)
        facts_add(&facts, &digest->figures[i]);
    facts_draw(&document, &facts);

    size_t option_count = 0;
    while (digest->suggestions && digest->suggestions[option_count])
        option_count++;
    options_draw(&document, digest->suggestions, option_count, NAN);

    /* A long list of jobs would bury the totals, and so goes after them. */
    size_t first = digest->table_count > 0 && digest->tables->table.row_count > LONG_TABLE;
    for (size_t i = first; i < first + digest->table_count; i++) {
        const struct digest_table *part = &digest->tables[i % digest->table_count];
        document_heading(&document, part->title, NULL);
        listing_draw(&document, (struct listing){&part->table, .column_count = part->shown_count});
        if (&part->table == digest->scaling)
            scaling_draw(&document, digest->scaling);
    }
    glossary_draw(&document);
    return document_finish(&document, digest->title, out, error);
}
