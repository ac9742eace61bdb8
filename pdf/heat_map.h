/* A series as a grid of shades: time across, and its lines from top to bottom. */
#pragma once

#include "pdf/plot.h"

/* The most that a heat map takes of a page. */
#define HEAT_MAP_HEIGHT 128.0

/* Whether the lines ever differ by a shade, on a scale up to `highest`. */
bool heat_map_tells(const struct series *series, double highest);

/* Opens `plot`, of which the caller has set `x`. `noun` says what a line is. */
void heat_map_draw(struct document *document, struct plot *plot, const struct series *series,
                   const char *noun);
