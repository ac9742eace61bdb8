#include "pdf/axis.h"

#include "common/array.h"

#include <math.h>
#include <string.h>

/* A value this far over a tick is rounding, and does not earn the axis another step. */
#define TOLERANCE 1.002

enum {
    MOST_TICKS = 12,
    TIME_STEPS = 8
};

static double decimal_step(double least)
{
    double power = pow(10, floor(log10(least)));
    double leading = least / power;
    return power * (leading <= 1 ? 1 : leading <= 2 ? 2 : leading <= 5 ? 5 : 10);
}

/* Decimal within one prefix. Powers of two near the next, so that a tick lands on it. */
static double binary_step(double least)
{
    double prefix = pow(1024, floor(log2(fmax(least, 1)) / 10));
    if (least / prefix > 200)
        return exp2(ceil(log2(least)));
    return prefix * decimal_step(fmax(least, 1) / prefix);
}

static double time_step(double least)
{
    static const double steps_s[] = {1,   2,   5,    10,   15,   30,    60,    120,  300,
                                     600, 900, 1800, 3600, 7200, 10800, 21600, 43200};
    for (size_t i = 0; least > 0.5 && i < COUNT(steps_s); i++)
        if (least <= steps_s[i])
            return steps_s[i];
    return least <= 0.5 ? decimal_step(least) : 86400 * decimal_step(fmax(1, least / 86400));
}

struct axis axis_linear(double highest, const char *unit, int steps)
{
    highest = isfinite(highest) && highest > 1e-9 ? highest / TOLERANCE : 1;
    double step = decimal_step(highest / steps);
    if (strncmp(unit, "bytes", 5) == 0)
        step = binary_step(highest / steps);
    else if (strcmp(unit, "s") == 0)
        step = time_step(highest / steps);
    else if (strcmp(unit, "count") == 0)
        step = fmax(1, step);
    else if (strcmp(unit, "share") == 0 && highest > 0.8 && highest <= 1)
        step = 0.25;
    return (struct axis){0, step * ceil(highest / step), step, unit, false};
}

struct axis axis_time(double span_s)
{
    span_s = isfinite(span_s) && span_s > 1e-3 ? span_s : 1;
    return (struct axis){0, span_s, time_step(span_s / TIME_STEPS), "s", false};
}

struct axis axis_logarithmic(double lowest, double highest, const char *unit, double base)
{
    double from = floor(log(lowest * TOLERANCE) / log(base));
    double to = fmax(from + 1, ceil(log(highest / TOLERANCE) / log(base)));
    double stride = ceil((to - from) / (MOST_TICKS - 3));
    return (struct axis){pow(base, from), pow(base, to), pow(base, stride), unit, true};
}

size_t axis_tick_count(struct axis axis)
{
    double steps = axis.logarithmic ? log(axis.high / axis.low) / log(axis.step)
                                    : (axis.high - axis.low) / axis.step;
    return steps >= 0 ? (size_t)fmin(MOST_TICKS, floor(steps * TOLERANCE) + 1) : 0;
}

double axis_tick(struct axis axis, size_t index)
{
    return axis.logarithmic ? axis.low * pow(axis.step, index) : axis.low + index * axis.step;
}

double axis_position(struct axis axis, double value)
{
    double position = axis.logarithmic ? log(value / axis.low) / log(axis.high / axis.low)
                                       : (value - axis.low) / (axis.high - axis.low);
    return position < 0 ? 0 : position > 1 ? 1 : position;
}
