/* Pages to draw on: the only module that speaks libharu. Lengths are points from a page's top left
 * corner and colours are 0xRRGGBB. Drawing never fails: what is not finite is left out, and the
 * first error is kept for canvas_save(). */
#pragma once

#include "pdf/fonts.h"

#include <stdio.h>

struct point {
    double x, y;
};

struct box {
    double x, y, width, height;
};

struct style {
    enum face face;
    double size;
    unsigned colour;
};

enum dash {
    SOLID,
    DASHED,
    DOTTED
};

struct pen {
    unsigned colour;
    double width;
    enum dash dash;
};

struct canvas;

/* Borrows `fonts`. */
struct canvas *canvas_open(const struct fonts *fonts, struct point page_size, struct error *error);
int canvas_save(struct canvas *canvas, const char *title, FILE *out, struct error *error);
void canvas_close(struct canvas *canvas);

void canvas_add_page(struct canvas *canvas);
size_t canvas_page_count(const struct canvas *canvas);
void canvas_turn_to(struct canvas *canvas, size_t page);

/* A `nested` bookmark goes under the last one that was not. */
void canvas_bookmark(struct canvas *canvas, const char *title, double y, bool nested);

void canvas_fill(struct canvas *canvas, struct box box, unsigned colour);
void canvas_frame(struct canvas *canvas, struct box box, struct pen pen);
void canvas_dot(struct canvas *canvas, struct point centre, double radius, unsigned colour);
void canvas_polygon(struct canvas *canvas, const struct point *points, size_t count,
                    unsigned colour);
void canvas_line(struct canvas *canvas, struct point from, struct point to, struct pen pen);
/* A point that is not finite leaves a gap. */
void canvas_polyline(struct canvas *canvas, const struct point *points, size_t count,
                     struct pen pen);

/* One line of any bytes, starting on the baseline at `at`. */
void canvas_text(struct canvas *canvas, struct point at, struct style style, const char *text);
double canvas_text_width(struct canvas *canvas, struct style style, const char *text);

/* Whether some character so far was in none of the fonts, and so shows as a box. */
bool canvas_lacks_glyphs(const struct canvas *canvas);
