#include "pdf/plot.h"

#include "common/array.h"
#include "common/units.h"

#include <math.h>

#define TITLE_HEIGHT 13.0
#define LINE_HEIGHT 10.0
#define SWATCH_WIDTH 14.0
#define WIDEST_LEGEND_LABEL 180.0

struct pen plot_pen(size_t line)
{
    static const struct pen pens[] = {
        {BLUE, 1.1, SOLID}, {ORANGE, 1.1, DASHED}, {GREEN, 1.3, DOTTED},     {PURPLE, 1.1, SOLID},
        {INK, 0.9, DASHED}, {SKY, 1.1, SOLID},     {VERMILION, 1.3, DOTTED}, {GREY, 1.1, DASHED},
    };
    return pens[line % COUNT(pens)];
}

unsigned colour_tint(unsigned colour, double strength)
{
    unsigned tint = 0;
    for (int shift = 0; shift <= 16; shift += 8)
        tint |= (unsigned)(255 - (255 - (colour >> shift & 0xff)) * strength) << shift;
    return tint;
}

static void swatch_draw(struct canvas *canvas, struct point at, struct pen pen)
{
    double middle = at.y + LINE_HEIGHT / 2;
    struct box box = {at.x, middle - 3, SWATCH_WIDTH, 6};
    if (pen.width > 0)
        canvas_line(canvas, (struct point){at.x, middle},
                    (struct point){at.x + SWATCH_WIDTH, middle}, pen);
    else
        canvas_fill(canvas, box, pen.colour);
    if (pen.colour == WHITE)
        canvas_frame(canvas, box, (struct pen){GREY, 0.5, SOLID});
}

double legend_set(struct canvas *canvas, struct box box, const struct legend_entry *entries,
                  size_t count)
{
    struct point at = {box.x, box.y};
    for (size_t i = 0; i < count; i++) {
        double width =
            fmin(WIDEST_LEGEND_LABEL, canvas_text_width(canvas, STYLE_TICK, entries[i].label));
        if (at.x > box.x && at.x + SWATCH_WIDTH + 3 + width > box.x + box.width)
            at = (struct point){box.x, at.y + LINE_HEIGHT};
        if (box.height > 0) {
            swatch_draw(canvas, at, entries[i].pen);
            typeset_line(canvas, (struct box){at.x + SWATCH_WIDTH + 3, at.y, width, LINE_HEIGHT},
                         STYLE_TICK, LEFT, entries[i].label);
        }
        at.x += SWATCH_WIDTH + 3 + width + 9;
    }
    return count > 0 ? at.y + LINE_HEIGHT - box.y : 0;
}

struct point plot_point(const struct plot *plot, struct axis vertical, double x, double y)
{
    return (struct point){plot->area.x + plot->area.width * axis_position(plot->x, x),
                          plot->area.y + plot->area.height * (1 - axis_position(vertical, y))};
}

void plot_label(const struct plot *plot, enum align side, double y, const char *text)
{
    double x = side == LEFT ? plot->area.x - PLOT_GUTTER : plot->area.x + plot->area.width + 4;
    typeset_line(plot->canvas, (struct box){x, y - LINE_HEIGHT / 2, PLOT_GUTTER - 4, LINE_HEIGHT},
                 STYLE_TICK, side == LEFT ? RIGHT : LEFT, text);
}

static void vertical_axis_draw(const struct plot *plot, struct axis axis, enum align side)
{
    for (size_t i = 0; axis.unit && i < axis_tick_count(axis); i++) {
        double value = axis_tick(axis, i), y = plot_point(plot, axis, 0, value).y;
        double right = plot->area.x + plot->area.width;
        canvas_line(plot->canvas, (struct point){side == LEFT ? plot->area.x : right, y},
                    (struct point){side == LEFT ? right : right + 2, y},
                    side == LEFT ? PEN_GRID : PEN_RULE);
        plot_label(plot, side, y, value == 0 ? "0" : units_format(value, axis.unit).text);
    }
}

static void horizontal_axis_draw(const struct plot *plot)
{
    struct pen pen = {GREY, 0.5, SOLID};
    struct box area = plot->area;
    double bottom = area.y + area.height;
    canvas_line(plot->canvas, (struct point){area.x, bottom},
                (struct point){area.x + area.width, bottom}, pen);
    for (size_t i = 0; i < axis_tick_count(plot->x); i++) {
        double value = axis_tick(plot->x, i);
        double x = area.x + area.width * axis_position(plot->x, value);
        canvas_line(plot->canvas, (struct point){x, bottom}, (struct point){x, bottom + 2.5}, pen);
        typeset_line(plot->canvas, (struct box){x - 24, bottom + 3.5, 48, LINE_HEIGHT}, STYLE_TICK,
                     CENTRE, value == 0 ? "0" : units_format(value, plot->x.unit).text);
    }
    if (plot->x_label)
        typeset_line(plot->canvas, (struct box){area.x, bottom + 13, area.width, LINE_HEIGHT},
                     STYLE_TICK, CENTRE, plot->x_label);
}

/* The legend shares the title's line if it fits there. */
void plot_open(struct document *document, struct plot *plot)
{
    struct canvas *canvas = plot->canvas = document->canvas;
    const char *title = plot->title ? plot->title : "";
    double indent = fmax(PLOT_GUTTER, canvas_text_width(canvas, STYLE_STRONG, title) + 14);
    struct box legend = {document->body.x + indent, 0, document->body.width - indent, 0};
    bool beside = legend_set(canvas, legend, plot->legend, plot->legend_count) <= LINE_HEIGHT &&
                  legend.width > WIDEST_LEGEND_LABEL;
    if (!beside)
        legend =
            (struct box){document->body.x + PLOT_GUTTER, 0, document->body.width - PLOT_GUTTER, 0};
    legend.height = legend_set(canvas, legend, plot->legend, plot->legend_count);
    double above = 3 + TITLE_HEIGHT + (beside ? 0 : legend.height) + 5;
    double below = 18 + (plot->x_label ? LINE_HEIGHT + 2 : 0);
    document_keep(document, above + plot->height + below + plot->kept_height);
    struct box box = document_take(document, above + plot->height + below);
    plot->area =
        (struct box){box.x + PLOT_GUTTER, box.y + above, box.width - 2 * PLOT_GUTTER, plot->height};

    typeset_line(canvas, (struct box){box.x, box.y + 3, box.width, TITLE_HEIGHT}, STYLE_STRONG,
                 LEFT, title);
    document_footnote(document, title);
    legend.y = plot->area.y - 5.8 - legend.height;
    legend_set(canvas, legend, plot->legend, plot->legend_count);
    for (size_t i = 0; i < plot->legend_count; i++)
        document_footnote(document, plot->legend[i].label);
    vertical_axis_draw(plot, plot->y, LEFT);
    vertical_axis_draw(plot, plot->y_right, RIGHT);
    horizontal_axis_draw(plot);
}
