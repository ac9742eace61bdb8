/* The tinted boxes that hold what a reader must not miss. */
#pragma once

#include "pdf/document.h"

/* Each has a colour, a word and a sign, so that none depends on colour alone. */
enum tone {
    TONE_CRITICAL,
    TONE_WARNING,
    TONE_HINT,
    TONE_GOOD,
    TONE_NEUTRAL
};

unsigned tone_colour(enum tone tone);
enum tone tone_of_severity(const char *severity);

/* A disc with a short text in it. */
void badge_draw(struct canvas *canvas, struct point centre, enum tone tone, const char *text);

void verdict_draw(struct document *document, enum tone tone, const char *text);

/* `options` as #SBATCH lines. With `count` 0 there is no panel, and its height is 0.
 * `array_id` is NAN unless they were worked out for just one task of that job array. */
double options_height(size_t count);
void options_draw(struct document *document, const char *const *options, size_t count,
                  double array_id);
