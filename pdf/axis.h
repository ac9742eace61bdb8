/* Scales whose ticks fall on numbers that are round in the unit in which they are printed. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Ticks lie `step` apart from `low`, or `step` times apart if it is `logarithmic`. */
struct axis {
    double low, high, step;
    const char *unit;
    bool logarithmic;
};

/* From 0 to the first tick at or above `highest`, in at most `steps` steps. */
struct axis axis_linear(double highest, const char *unit, int steps);
/* From 0 to exactly `span_s`. */
struct axis axis_time(double span_s);
/* From a power of `base` to a power of it. */
struct axis axis_logarithmic(double lowest, double highest, const char *unit, double base);

size_t axis_tick_count(struct axis axis);
double axis_tick(struct axis axis, size_t index);

/* Where `value` lies, from 0 to 1 and kept within them. NAN stays NAN. */
double axis_position(struct axis axis, double value);
