#include "text/grid.h"

#include "analysis/spread.h"
#include "text/width.h"

#include <math.h>
#include <string.h>

enum {
    MAX_COLUMNS = 32,
    GAP = 2,
    LEAST_TEXT_WIDTH = 12,
    LEAST_FIRST_WIDTH = 24,
    MAX_HEADING_LINES = 3
};

struct column {
    size_t index;
    int width, least_width, flat_width;
    bool is_text;
    char heading[96];
};

struct layout {
    struct grid grid;
    struct column columns[MAX_COLUMNS];
    size_t count;
};

static int larger(int a, int b)
{
    return a > b ? a : b;
}

/* The row after the last is the total. */
static const char *cell_show(const struct grid *grid, size_t row, size_t index,
                             struct formatted *room)
{
    const struct table *table = grid->table;
    const struct value *cells = grid->total;
    if (row < grid->row_count)
        cells = table->cells + (grid->rows ? grid->rows[row] : row) * table->column_count;
    const char *unit = table->columns[index].unit;
    /* The heading says these. */
    if (!strncmp(unit, "core", 4))
        unit = "";
    if (!cells)
        return NULL;
    const char *text = value_show(cells[index], unit, room);
    bool unnamed = !text && grid->blank && !strcmp(table->columns[index].name, grid->blank);
    return unnamed ? "(unnamed)" : text;
}

/* The bytes of the words that fit on a heading's next line; at least one word. */
static int heading_line(const char *text, int width)
{
    int length = (int)strcspn(text, " ");
    for (int i = length; i <= width && text[i - !!i]; i++)
        if (!text[i] || text[i] == ' ')
            length = i;
    return length;
}

static int heading_width(const char *heading)
{
    for (int width = 1;; width++) {
        const char *rest = heading;
        int longest = 0;
        for (int line = 0; line < MAX_HEADING_LINES && *rest; line++) {
            int length = heading_line(rest, width);
            longest = larger(longest, length);
            rest += length + (rest[length] == ' ');
        }
        if (!*rest && longest <= width)
            return width;
    }
}

static void column_add(struct layout *layout, size_t index, const char *heading)
{
    const struct term *term = &layout->grid.table->columns[index];
    struct column column = {.index = index, .is_text = !strcmp(term->unit, "text")};
    for (size_t row = 0; row <= layout->grid.row_count; row++) {
        struct formatted room;
        const char *text = cell_show(&layout->grid, row, index, &room);
        column.width = larger(column.width, text ? width_of(text) : 0);
    }
    if (!column.width || layout->count == MAX_COLUMNS)
        return;
    snprintf(column.heading, sizeof column.heading, "%s%s", heading ? heading : term->label,
             term->node_wide ? "*" : "");
    for (char *c = column.heading; heading && (c = strchr(c, '_'));)
        *c = ' ';
    int for_heading = heading_width(column.heading);
    column.width = larger(column.width, for_heading);
    column.least_width = column.width;
    int least = layout->count ? LEAST_TEXT_WIDTH : LEAST_FIRST_WIDTH;
    if (column.is_text && column.width > least)
        column.least_width = larger(least, for_heading);
    column.flat_width = (int)strlen(column.heading);
    layout->columns[layout->count++] = column;
}

/* Narrows the widest text until the columns fit. */
static void columns_shrink(struct column *columns, size_t count, int excess)
{
    for (; excess > 0; excess--) {
        struct column *widest = NULL;
        for (struct column *c = columns; c < columns + count; c++)
            if (c->width > c->least_width && (!widest || c->width > widest->width))
                widest = c;
        if (widest)
            widest->width--;
    }
}

/* Spends spare room on headings of fewer lines, the most cramped first. */
static void columns_widen(struct column *columns, size_t count, int spare)
{
    for (int lines = MAX_HEADING_LINES - 1; lines > 0; lines--) {
        int widths[MAX_COLUMNS], needed = 0;
        for (size_t i = 0; i < count; i++) {
            const char *heading = columns[i].heading;
            int width = columns[i].width;
            while (width < columns[i].flat_width &&
                   (lines == 1 || columns[i].flat_width - heading_line(heading, width) - 1 > width))
                width++;
            needed += (widths[i] = width) - columns[i].width;
        }
        if (needed > spare)
            return;
        spare -= needed;
        for (size_t i = 0; i < count; i++)
            columns[i].width = widths[i];
    }
}

/* Padding is written only when text follows it, so that no line ends in spaces. */
static void line_write(const struct page *page, enum style style, const struct column *columns,
                       const struct fitted *cells, size_t count)
{
    int pending = 0;
    for (size_t i = 0; i < count; i++) {
        int padding = columns[i].width - width_of(cells[i].text);
        pending += GAP + (columns[i].is_text ? 0 : padding);
        if (cells[i].text[0]) {
            fprintf(page->out, "%*s", pending, "");
            page_styled(page, style, cells[i].text);
            pending = 0;
        }
        pending += columns[i].is_text ? padding : 0;
    }
    fputc('\n', page->out);
}

static void headings_write(const struct page *page, const struct column *columns, size_t count)
{
    struct fitted cells[MAX_COLUMNS];
    const char *rests[MAX_COLUMNS];
    for (size_t i = 0; i < count; i++)
        rests[i] = columns[i].heading;
    for (bool more = true; more;) {
        more = false;
        for (size_t i = 0; i < count; i++) {
            int length = heading_line(rests[i], columns[i].width);
            snprintf(cells[i].text, sizeof cells[i].text, "%.*s", length, rests[i]);
            rests[i] += length + (rests[i][length] == ' ');
            more |= *rests[i] != '\0';
        }
        line_write(page, STYLE_DIM, columns, cells, count);
    }
}

static void rows_write(const struct page *page, const struct grid *grid,
                       const struct column *columns, size_t count)
{
    struct fitted cells[MAX_COLUMNS];
    for (size_t row = 0; row < grid->row_count + (grid->total != NULL); row++) {
        bool is_total = row == grid->row_count;
        for (size_t i = 0; i < count; i++) {
            struct formatted room;
            const char *text = cell_show(grid, row, columns[i].index, &room);
            if (!text)
                text = is_total || columns[i].is_text ? "" : "-";
            cells[i] = width_fit(text, columns[i].width);
        }
        line_write(page, is_total ? STYLE_BOLD : STYLE_PLAIN, columns, cells, count);
    }
}

/* Writes the first column and those from `next` on that fit, and returns the first one left. */
static size_t part_write(const struct page *page, const struct layout *layout, size_t next)
{
    struct column columns[MAX_COLUMNS] = {layout->columns[0]};
    size_t count = 1;
    int least = GAP + columns[0].least_width, wanted = GAP + columns[0].width;
    for (; next < layout->count; next++) {
        const struct column *column = &layout->columns[next];
        if ((least += GAP + column->least_width) > PAGE_COLUMNS && count > 1)
            break;
        wanted += GAP + column->width;
        columns[count++] = *column;
    }
    columns_shrink(columns, count, wanted - PAGE_COLUMNS);
    columns_widen(columns, count, PAGE_COLUMNS - wanted);
    headings_write(page, columns, count);
    rows_write(page, &layout->grid, columns, count);
    return next;
}

void grid_write(const struct page *page, struct grid grid)
{
    if (grid.row_count > grid.table->row_count)
        grid.row_count = grid.table->row_count;
    struct layout layout = {.grid = grid};
    for (size_t i = 0; !grid.columns && i < grid.column_count; i++)
        column_add(&layout, i, NULL);
    char names[512], *rest = names;
    snprintf(names, sizeof names, "%s", grid.columns ? grid.columns : "");
    for (char *item; (item = strsep(&rest, " "));) {
        int index = table_column(grid.table, strsep(&item, "="));
        if (index >= 0)
            column_add(&layout, (size_t)index, item);
    }
    for (size_t next = 1; layout.count && (next = part_write(page, &layout, next)) < layout.count;)
        fputc('\n', page->out);
    for (size_t i = 0; i < layout.count; i++) {
        if (grid.table->columns[layout.columns[i].index].node_wide) {
            page_wrap(page, STYLE_DIM, "  ", "* Node-wide: other jobs on the node count too.");
            break;
        }
    }
}
