/* The frame of a chart: its title, legend, axes and grid. All have the same side margins, so that
 * charts over time line up. */
#pragma once

#include "pdf/axis.h"
#include "pdf/document.h"

/* A pen with no width stands for a filled area. */
struct legend_entry {
    const char *label;
    struct pen pen;
};

struct plot {
    const char *title;
    const char *x_label; /* or NULL */
    struct axis x, y;    /* `y` without a unit has no ticks */
    struct axis y_right; /* likewise */
    double height;
    double kept_height; /* of what follows it and must be on the same page */
    const struct legend_entry *legend;
    size_t legend_count;
    /* Set by plot_open() */
    struct canvas *canvas;
    struct box area;
};

#define PLOT_GUTTER 58.0

/* Takes the plot's space in the document and draws all but the data. */
void plot_open(struct document *document, struct plot *plot);
struct point plot_point(const struct plot *plot, struct axis vertical, double x, double y);

/* Writes in the left or right margin, level with `y`. */
void plot_label(const struct plot *plot, enum align side, double y, const char *text);

/* Sets the entries in rows within `box`, and returns the height. Draws nothing if `box` has none.
 */
double legend_set(struct canvas *canvas, struct box box, const struct legend_entry *entries,
                  size_t count);

/* The pens of lines that belong together, told apart by dash and colour. */
struct pen plot_pen(size_t line);
/* `colour` thinned with white, to `strength` between 0 and 1. */
unsigned colour_tint(unsigned colour, double strength);
