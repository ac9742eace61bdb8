#include "kernels/stencil/heat.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

struct kernel heat_kernel(const char *name)
{
    return (struct kernel){.name = name,
                           .about = "Solves the heat equation on N x N points with a five-point "
                                    "stencil.\nNeeds 16 N^2 bytes.",
                           .size = 1000,
                           .size_max = 1000000,
                           .seconds = 2};
}

struct heat heat_create(long size, long offset, long rows)
{
    long points = (rows + 2) * (size + 2);
    return (struct heat){.width = size + 2,
                         .rows = rows,
                         .offset = offset,
                         .now = kernel_alloc(points, sizeof(double)),
                         .next = kernel_alloc(points, sizeof(double))};
}

static double spacing(const struct heat *heat)
{
    return 1 / (double)(heat->width - 1);
}

static void exact_row(const struct heat *heat, long row, double amplitude, double *values)
{
    double h = spacing(heat);
    double y = (double)(heat->offset + row) * h;
    double height = amplitude * sin(M_PI * y);
    for (long column = 0; column < heat->width; column++) {
        double x = (double)column * h;
        values[column] = 1 + x + 2 * y + height * sin(M_PI * x);
    }
}

void heat_fill_row(struct heat *heat, long row)
{
    exact_row(heat, row, 1, heat->now + row * heat->width);
    for (long at = row * heat->width; at < (row + 1) * heat->width; at++)
        heat->next[at] = heat->now[at];
}

void heat_fill(struct heat *heat)
{
    for (long row = 0; row < heat->rows + 2; row++)
        heat_fill_row(heat, row);
}

void heat_update_row(struct heat *heat, long row)
{
    long width = heat->width;
    const double *restrict now = heat->now + row * width;
    double *restrict next = heat->next + row * width;
    for (long column = 1; column < width - 1; column++)
        next[column] = HEAT_POINT(now, column, width);
}

void heat_swap(struct heat *heat)
{
    double *older = heat->now;
    heat->now = heat->next;
    heat->next = older;
}

struct kernel_result heat_finish(struct heat *heat, long steps)
{
    double h2 = spacing(heat) * spacing(heat);
    double amplitude = exp(-2 * M_PI * M_PI * HEAT_RATIO * h2 * (double)steps);
    double points = (double)(heat->width - 2) * (double)(heat->width - 2);
    /* Each step is off by 4.6 h^4 of the amplitude, and by rounding. A step left out would be
     * off by 3.9 h^2. */
    struct kernel_result result = {.flops = 6 * points,
                                   .bytes = 2 * sizeof(double) * points,
                                   .tolerance = (double)(steps + 1) *
                                                (6 * h2 * h2 * amplitude + 8 * DBL_EPSILON)};
    double *exact = heat->next;
    for (long row = 1; row <= heat->rows; row++) {
        exact_row(heat, row, amplitude, exact);
        for (long column = 0; column < heat->width; column++)
            result.error =
                kernel_worst(result.error, heat->now[row * heat->width + column], exact[column]);
    }
    free(heat->now);
    free(heat->next);
    return result;
}
