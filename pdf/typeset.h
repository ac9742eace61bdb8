/* Text that stays inside its box: shortened, aligned or wrapped. */
#pragma once

#include "pdf/canvas.h"

enum align {
    LEFT,
    CENTRE,
    RIGHT
};

double typeset_leading(struct style style);

/* One line, centred in the height of `box`, ending in an ellipsis if it is too long. Returns its
 * width. */
double typeset_line(struct canvas *canvas, struct box box, struct style style, enum align align,
                    const char *text);

/* Wraps from the top of `box`, and ends in an ellipsis if its height, which may be INFINITY, runs
 * out. Returns the height used. */
double typeset_block(struct canvas *canvas, struct box box, struct style style, enum align align,
                     const char *text);
double typeset_height(struct canvas *canvas, double width, struct style style, const char *text);

/* A block that begins with `label`. Returns the height, and draws nothing if `box` has none. */
double typeset_run_in(struct canvas *canvas, struct box box, struct style label_style,
                      const char *label, struct style style, const char *text);

/* The width of the longest word: the least that wraps without breaking one. */
double typeset_word_width(struct canvas *canvas, struct style style, const char *text);

/* printf into a value, so that `phrase("%d nodes", n).text` can be an argument. */
struct phrase {
    char text[1024];
};
struct phrase phrase(const char *format, ...) __attribute__((format(printf, 1, 2)));
