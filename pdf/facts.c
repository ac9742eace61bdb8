#include "pdf/facts.h"

#include "pdf/listing.h"

#include <math.h>
#include <string.h>

#define COLUMN_GAP 18.0
#define ROW_GAP 2.0
#define MOST_LINES 2

void facts_add(struct facts *facts, const struct figure *figure)
{
    if (figure && (figure->value.text ? *figure->value.text : isfinite(figure->value.number)) &&
        facts->count < MOST_FACTS)
        facts->items[facts->count++] = *figure;
}

void facts_gather(struct facts *facts, const struct report *report, const char *const *names)
{
    size_t count;
    const struct figure *figures = report_figures(report, &count);
    for (; *names; names++) {
        size_t length = strlen(*names);
        size_t compared = length + ((*names)[length - 1] != '.');
        for (size_t i = 0; i < count; i++)
            if (strncmp(figures[i].term.name, *names, compared) == 0)
                facts_add(facts, &figures[i]);
    }
}

/* A value too long for the rest of its label's line goes below it. */
static double fact_set(struct document *document, struct box box, const struct figure *figure)
{
    struct canvas *canvas = document->canvas;
    struct phrase label = term_label(&figure->term);
    struct phrase value = value_format(figure->value, figure->term.unit);
    double line = typeset_leading(STYLE_CELL);
    double beside = box.width - canvas_text_width(canvas, STYLE_NOTE, label.text) - 8;
    struct box place = {box.x + box.width - beside, box.y, beside, line};
    if (canvas_text_width(canvas, STYLE_CELL, value.text) > beside)
        place = (struct box){
            box.x, box.y + line, box.width,
            fmin(MOST_LINES * line, typeset_height(canvas, box.width, STYLE_CELL, value.text))};
    double bottom = place.y + place.height + ROW_GAP / 2;
    if (box.height > 0) {
        typeset_line(canvas, (struct box){box.x, box.y, box.width, line}, STYLE_NOTE, LEFT,
                     label.text);
        typeset_block(canvas, place, STYLE_CELL, RIGHT, value.text);
        canvas_line(canvas, (struct point){box.x, bottom},
                    (struct point){box.x + box.width, bottom}, PEN_GRID);
        document_footnote(document, label.text);
        document_define(document, &figure->term);
    }
    return bottom + ROW_GAP / 2 - box.y;
}

double facts_set(struct document *document, struct box box, const struct facts *facts,
                 size_t columns)
{
    size_t rows = (facts->count + columns - 1) / columns;
    double width = (box.width - COLUMN_GAP * (columns - 1)) / columns, height = 0, used = 0;
    for (size_t i = 0; i < facts->count; i++) {
        size_t column = i / rows;
        used = i % rows == 0 ? 0 : used;
        struct box place = {box.x + (width + COLUMN_GAP) * column, box.y + used, width, box.height};
        used += fact_set(document, place, &facts->items[i]);
        height = fmax(height, used);
    }
    return height;
}

void facts_draw(struct document *document, const struct facts *facts)
{
    size_t columns = 3;
    struct box box = {.width = document->body.width};
    if (facts->count == 0)
        return;
    if (facts_set(document, box, facts, 2) <
        facts_set(document, box, facts, 3) + typeset_leading(STYLE_CELL))
        columns = 2;
    box = document_take(document, facts_set(document, box, facts, columns) + 3);
    box.y += 2;
    facts_set(document, box, facts, columns);
}

void facts_draw_named(struct document *document, const struct report *report,
                      const char *const *names)
{
    struct facts facts = {0};
    facts_gather(&facts, report, names);
    facts_draw(document, &facts);
}
