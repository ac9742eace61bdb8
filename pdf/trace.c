#include "pdf/trace.h"

#include <math.h>

/* Up to this many, columns are wide enough to show as the flat steps that they are. */
enum {
    MOST_FLAT_COLUMNS = 64
};

static void column_make(struct trace *trace, size_t column, const struct series *series,
                        size_t first_line, size_t line_count, size_t stride)
{
    double low = INFINITY, high = -INFINITY, sum = 0;
    size_t known = 0;
    size_t from = column * stride;
    size_t to = from + stride < series->bin_count ? from + stride : series->bin_count;
    for (size_t line = first_line; line < first_line + line_count; line++)
        for (size_t i = line * series->bin_count + from; i < line * series->bin_count + to; i++) {
            double mean = series->mean[i];
            if (!isfinite(mean))
                continue;
            double peak = series->peak && series->peak[i] > mean ? series->peak[i] : mean;
            low = mean < low ? mean : low;
            high = peak > high ? peak : high;
            sum += mean;
            known++;
        }
    trace->low[column] = known ? low : NAN;
    trace->high[column] = known ? high : NAN;
    trace->mean[column] = known ? sum / known : NAN;
}

static void highest_find(struct trace *trace)
{
    trace->highest = trace->highest_mean = NAN;
    for (size_t i = 0; i < trace->count; i++) {
        trace->highest = fmax(trace->highest, trace->high[i]);
        trace->highest_mean = fmax(trace->highest_mean, trace->mean[i]);
    }
}

void trace_make(struct trace *trace, const struct series *series, size_t first_line,
                size_t line_count)
{
    size_t stride = series->bin_count > 0 ? (series->bin_count - 1) / TRACE_COLUMNS + 1 : 1;
    trace->count = (series->bin_count + stride - 1) / stride;
    trace->column_s = series->bin_s * stride;
    for (size_t column = 0; column < trace->count; column++)
        column_make(trace, column, series, first_line, line_count, stride);
    highest_find(trace);
}

void trace_add(struct trace *trace, const struct trace *other)
{
    for (size_t i = 0; i < other->count; i++) {
        double sum = other->mean[i] + (i < trace->count ? trace->mean[i] : 0);
        trace->low[i] = trace->mean[i] = trace->high[i] = sum;
    }
    trace->count = other->count;
    trace->column_s = other->column_s;
    highest_find(trace);
}

/* Appends the outline of `values` over columns [from, to), and returns the number of points. */
static size_t outline_make(struct point *points, const struct plot *plot, struct axis vertical,
                           const struct trace *trace, const double *values, size_t from, size_t to)
{
    size_t count = 0;
    bool flat = trace->count <= MOST_FLAT_COLUMNS;
    for (size_t i = from; i < to; i++) {
        double value = values ? values[i] : 0;
        /* The middle of a level stretch needs no point. */
        if (i > from && i + 1 < to &&
            (!values || (value == values[i - 1] && value == values[i + 1])))
            continue;
        if (flat || i == from)
            points[count++] = plot_point(plot, vertical, i * trace->column_s, value);
        if (!flat)
            points[count++] = plot_point(plot, vertical, (i + 0.5) * trace->column_s, value);
        if (flat || i + 1 == to)
            points[count++] = plot_point(plot, vertical, (i + 1) * trace->column_s, value);
    }
    return count;
}

/* Moves `*from` to the next known column, and returns where that stretch ends. */
static size_t stretch_find(const struct trace *trace, size_t *from)
{
    while (*from < trace->count && isnan(trace->mean[*from]))
        ++*from;
    size_t to = *from;
    while (to < trace->count && !isnan(trace->mean[to]))
        to++;
    return to;
}

void trace_fill(const struct plot *plot, struct axis vertical, const struct trace *trace,
                const double *low, const double *high, unsigned colour)
{
    struct point points[2 * (TRACE_COLUMNS + 2)], floor_points[TRACE_COLUMNS + 2];
    for (size_t from = 0, to; (to = stretch_find(trace, &from)) > from; from = to) {
        size_t count = outline_make(points, plot, vertical, trace, high, from, to);
        size_t back = outline_make(floor_points, plot, vertical, trace, low, from, to);
        while (back > 0)
            points[count++] = floor_points[--back];
        canvas_polygon(plot->canvas, points, count, colour);
    }
}

void trace_stroke(const struct plot *plot, struct axis vertical, const struct trace *trace,
                  struct pen pen)
{
    struct point points[TRACE_COLUMNS + 2];
    for (size_t from = 0, to; (to = stretch_find(trace, &from)) > from; from = to)
        canvas_polyline(plot->canvas, points,
                        outline_make(points, plot, vertical, trace, trace->mean, from, to), pen);
}

double trace_range(const struct trace *trace)
{
    double range = 0;
    for (size_t i = 0; i < trace->count; i++)
        range = fmax(range, trace->high[i] - trace->low[i]);
    return range;
}
