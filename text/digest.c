/* A summary or a comparison as text. */
#include "analysis/spread.h"
#include "text/grid.h"
#include "text/text.h"

#include <math.h>
#include <string.h>

enum {
    PLOT_COLUMNS = 50
};

static int plot_place(double speedup, double most)
{
    return (int)fmin(fmax(round(speedup / most * PLOT_COLUMNS), 1), PLOT_COLUMNS);
}

/* A bar for each size, drawn on as far as perfect scaling would have got. */
static void scaling_plot(const struct page *page, const struct table *table)
{
    double most = 1;
    for (size_t row = 0; row < table->row_count; row++)
        most = fmax(most, fmax(table_cell(table, row, "speedup").number,
                               table_cell(table, row, "ideal").number));
    fputc('\n', page->out);
    page_wrapf(page, STYLE_DIM, "  ", "%s, and speed-up (# measured, | ideal)",
               table->columns[table_column(table, "size")].label);
    for (size_t row = 0; row < table->row_count; row++) {
        double speedup = table_cell(table, row, "speedup").number;
        int filled = plot_place(speedup, most);
        int ideal = plot_place(table_cell(table, row, "ideal").number, most);
        char bar[PLOT_COLUMNS + 2] = "";
        memset(bar, '.', (size_t)ideal);
        memset(bar, '#', (size_t)filled + (filled > ideal));
        bar[ideal] = '|';
        fprintf(page->out, "  %6s %7s  ",
                units_format(table_cell(table, row, "size").number, "count").text,
                units_format(speedup, "ratio").text);
        page_styled(page, STYLE_CYAN, bar);
        fputc('\n', page->out);
    }
}

void text_write_digest(const struct digest *digest, bool colour, FILE *out)
{
    const struct page page = {out, colour};
    page_wrap(&page, STYLE_BOLD, "", digest->title);
    fputc('\n', out);
    page_wrap(&page, STYLE_PLAIN, "", digest->verdict);
    if (digest->figure_count)
        fputc('\n', out);
    for (size_t i = 0; i < digest->figure_count; i++)
        page_figure(&page, &digest->figures[i]);

    for (size_t i = 0; i < digest->table_count; i++) {
        const struct digest_table *shown = &digest->tables[i];
        if (!shown->table.row_count)
            continue;
        page_heading(&page, shown->title);
        grid_write(&page, (struct grid){.table = &shown->table,
                                        .column_count = shown->shown_count,
                                        .row_count = shown->table.row_count});
        if (&shown->table == digest->scaling)
            scaling_plot(&page, digest->scaling);
    }
    /* Last, where a long list of tasks does not scroll it away. */
    if (digest->suggestion_count) {
        page_heading(&page, "One request that fits every task");
        page_options(&page, digest->suggestions, digest->suggestion_count);
    }
}
