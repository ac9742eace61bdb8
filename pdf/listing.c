#include "pdf/listing.h"

#include "analysis/spread.h"
#include "common/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ROW_HEIGHT 12.5
#define PADDING 4.0
#define PICTURE_WIDTH 90.0
#define NARROWEST_TEXT 56.0
#define STYLE_HEAD ((struct style){FACE_BOLD, 7, MUTED})

enum {
    MOST_COLUMNS = 24,
    MOST_ROWS = 500,
    UNBROKEN_ROWS = 16,
    KEPT_ROWS = 4 /* stay with the head, and with the table's end */
};

struct column {
    const struct term *term;
    size_t index;
    struct phrase label;
    enum align align;
    double width;
    double gap; /* before it, where it would otherwise touch right-aligned numbers */
};

struct layout {
    struct document *document;
    struct listing listing;
    struct column columns[MOST_COLUMNS];
    size_t rows[MOST_ROWS];
    size_t column_count, row_count;
    struct style head, cell;
    double head_height, picture_width;
};

struct phrase value_format(struct value value, const char *unit)
{
    if (value.text)
        return phrase("%s", value.text);
    return phrase("%s", isfinite(value.number) ? units_format(value.number, unit).text : "–");
}

struct phrase term_label(const struct term *term)
{
    return phrase("%s%s", term->label, term->node_wide ? NODE_WIDE_MARK : "");
}

const struct term *listing_column(const struct table *table, const char *name)
{
    int column = name ? table_column(table, name) : -1;
    return column < 0 ? NULL : &table->columns[column];
}

static struct value cell_value(const struct layout *layout, size_t row, const struct column *column)
{
    const struct table *table = layout->listing.table;
    return table->cells[row * table->column_count + column->index];
}

static bool value_known(struct value value)
{
    return value.text || isfinite(value.number);
}

static struct phrase cell_format(const struct layout *layout, size_t row,
                                 const struct column *column)
{
    const struct listing *listing = &layout->listing;
    struct value value = cell_value(layout, row, column);
    if (!value_known(value) && column == layout->columns)
        value.text = listing->nameless;
    const char *unit = column->term->unit;
    return value_format(value, !*unit && listing->row_units ? listing->row_units[row] : unit);
}

/* Keeps the best rows so far in order, by insertion: they are few. */
static void rows_choose(struct layout *layout)
{
    const struct listing *listing = &layout->listing;
    size_t most = listing->most_rows > 0 ? listing->most_rows : MOST_ROWS;
    bool ranked = listing->rank_by && listing->table->row_count > most;
    double ranks[MOST_ROWS];
    for (size_t row = 0; row < listing->table->row_count; row++) {
        double rank =
            ranked ? fmax(0, table_cell(listing->table, row, listing->rank_by).number) : 0;
        size_t place = layout->row_count;
        layout->row_count += layout->row_count < most;
        for (; place > 0 && rank > ranks[place - 1]; place--)
            if (place < most) {
                ranks[place] = ranks[place - 1];
                layout->rows[place] = layout->rows[place - 1];
            }
        if (place < most) {
            ranks[place] = rank;
            layout->rows[place] = row;
        }
    }
}

static void column_add(struct layout *layout, size_t index)
{
    const struct term *term = &layout->listing.table->columns[index];
    struct column column = {
        term, index, term_label(term), strcmp(term->unit, "text") == 0 ? LEFT : RIGHT, 0, 0};
    bool known = layout->column_count == 0 && layout->listing.nameless;
    for (size_t i = 0; i < layout->row_count && !known; i++)
        known = value_known(cell_value(layout, layout->rows[i], &column));
    if (known && layout->column_count < MOST_COLUMNS) {
        size_t place = layout->column_count++;
        if (place > 0 && column.align == LEFT && layout->columns[place - 1].align == RIGHT)
            column.gap = 2 * PADDING;
        layout->columns[place] = column;
        document_define(layout->document, term);
    }
}

static void columns_choose(struct layout *layout)
{
    const struct table *table = layout->listing.table;
    const char *names = layout->listing.columns;
    size_t count =
        layout->listing.column_count ? layout->listing.column_count : table->column_count;
    for (size_t i = 0; !names && i < count; i++)
        column_add(layout, i);
    for (size_t length; names && *names; names += length + strspn(names + length, " ")) {
        length = strcspn(names, " ");
        const struct term *term = listing_column(table, phrase("%.*s", (int)length, names).text);
        if (term)
            column_add(layout, term - table->columns);
    }
}

static double widths_sum(const struct layout *layout)
{
    double sum = 0;
    for (size_t i = 0; i < layout->column_count; i++)
        sum += layout->columns[i].gap + layout->columns[i].width + 2 * PADDING;
    return sum;
}

/* Too wide a table first loses the ends of its longest texts, and then takes a smaller type. */
static void widths_fit(struct layout *layout, double room)
{
    for (int cap = (int)room; cap >= NARROWEST_TEXT && widths_sum(layout) > room; cap -= 2)
        for (size_t i = 0; i < layout->column_count; i++)
            if (layout->columns[i].align == LEFT)
                layout->columns[i].width = fmin(layout->columns[i].width, cap);
    double padding = widths_sum(layout);
    for (size_t i = 0; i < layout->column_count; i++)
        padding -= layout->columns[i].width;
    double scale = fmin(1, (room - padding) / (widths_sum(layout) - padding));
    layout->cell.size = floor(layout->cell.size * scale * 10) / 10;
    layout->head.size = floor(layout->head.size * scale * 10) / 10;
    for (size_t i = 0; i < layout->column_count; i++)
        layout->columns[i].width *= scale;
}

static void widths_choose(struct layout *layout)
{
    struct canvas *canvas = layout->document->canvas;
    double total = layout->document->body.width;
    for (size_t i = 0; i < layout->column_count; i++) {
        struct column *column = &layout->columns[i];
        column->width = typeset_word_width(canvas, layout->head, column->label.text);
        for (size_t row = 0; row < layout->row_count; row++)
            column->width =
                fmax(column->width,
                     canvas_text_width(canvas, layout->cell,
                                       cell_format(layout, layout->rows[row], column).text));
    }
    bool pictured = layout->listing.bar || layout->listing.picture;
    widths_fit(layout, total - (pictured ? PICTURE_WIDTH : 0));
    double spare = total - widths_sum(layout);
    layout->picture_width = pictured ? fmax(PICTURE_WIDTH, spare / 2) : 0;
    for (size_t i = 0; i < layout->column_count; i++) {
        struct column *column = &layout->columns[i];
        column->width += (spare - layout->picture_width) / layout->column_count;
        layout->head_height =
            fmax(layout->head_height,
                 typeset_height(canvas, column->width, layout->head, column->label.text));
    }
}

static void head_draw(const struct layout *layout, size_t rows_left)
{
    struct canvas *canvas = layout->document->canvas;
    double height = layout->head_height + 4;
    document_keep(layout->document,
                  height + ROW_HEIGHT * (rows_left <= UNBROKEN_ROWS ? rows_left + 1 : KEPT_ROWS));
    struct box box = document_take(layout->document, height);
    double x = box.x + PADDING, bottom = box.y + box.height;
    for (size_t i = 0; i < layout->column_count; i++) {
        const struct column *column = &layout->columns[i];
        x += column->gap;
        document_footnote(layout->document, column->label.text);
        double tall = typeset_height(canvas, column->width, layout->head, column->label.text);
        typeset_block(canvas, (struct box){x, bottom - 2 - tall, column->width, tall}, layout->head,
                      column->align, column->label.text);
        x += column->width + 2 * PADDING;
    }
    double line = typeset_leading(layout->head);
    if (layout->listing.picture_label)
        typeset_line(canvas,
                     (struct box){x + PADDING, bottom - 2 - line, layout->picture_width, line},
                     layout->head, LEFT, layout->listing.picture_label);
    canvas_line(canvas, (struct point){box.x, bottom}, (struct point){box.x + box.width, bottom},
                PEN_RULE);
}

static void row_draw(const struct layout *layout, size_t position)
{
    const struct listing *listing = &layout->listing;
    struct canvas *canvas = layout->document->canvas;
    size_t row = layout->rows[position];
    struct box box = document_take(layout->document, ROW_HEIGHT);
    if (position % 2 == 1)
        canvas_fill(canvas, box, PAPER_TINT);
    box.x += PADDING;
    for (size_t i = 0; i < layout->column_count; i++) {
        const struct column *column = &layout->columns[i];
        box.x += column->gap;
        box.width = column->width;
        struct phrase text = cell_format(layout, row, column);
        typeset_line(canvas, box, layout->cell, column->align, text.text);
        document_footnote(layout->document, text.text);
        box.x += box.width + 2 * PADDING;
    }
    box = (struct box){box.x + PADDING, box.y + 3, layout->picture_width - 3 * PADDING,
                       box.height - 6};
    double share = listing->bar ? table_cell(listing->table, row, listing->bar).number : NAN;
    if (listing->picture) {
        listing->picture(canvas, box, row, listing->data);
    } else if (isfinite(share)) {
        canvas_fill(canvas, box, TRACK);
        box.width *= fmin(share, 1);
        canvas_fill(canvas, box, BLUE);
    }
}

static void cut_explain(const struct layout *layout)
{
    const struct table *table = layout->listing.table;
    const struct term *rank = listing_column(table, layout->listing.rank_by);
    if (layout->row_count == table->row_count)
        return;
    struct formatted all = units_format(table->row_count, "count");
    struct phrase text =
        rank ? phrase("The top %zu of %s by “%s”.", layout->row_count, all.text, rank->label)
             : phrase("The first %zu of %s.", layout->row_count, all.text);
    document_paragraph(layout->document, STYLE_NOTE, text.text);
}

void listing_draw(struct document *document, struct listing listing)
{
    if (!listing.table || listing.table->row_count == 0)
        return;
    struct layout layout = {document, listing, .head = STYLE_HEAD, .cell = STYLE_CELL};
    rows_choose(&layout);
    columns_choose(&layout);
    if (layout.column_count == 0)
        return;
    widths_choose(&layout);
    for (size_t i = 0; i < layout.row_count; i++) {
        size_t left = layout.row_count - i;
        bool full = document_room(document) < ROW_HEIGHT * (left == KEPT_ROWS ? left + 1 : 1);
        if (i > 0 && full)
            document_end_page(document);
        if (i == 0 || full)
            head_draw(&layout, left);
        row_draw(&layout, i);
    }
    cut_explain(&layout);
}
