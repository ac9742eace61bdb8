#include "analysis/scaling.h"

#include <math.h>
#include <stdlib.h>

static int point_order(const void *first, const void *second)
{
    const struct scaling_point *a = first, *b = second;
    double difference = a->size != b->size ? a->size - b->size : a->elapsed_s - b->elapsed_s;
    return (difference > 0) - (difference < 0);
}

static size_t points_merge(struct scaling_point *points, size_t count)
{
    size_t sizes = 0;
    qsort(points, count, sizeof *points, point_order);
    for (size_t first = 0, end = 1; first < count; end++) {
        if (end < count && points[end].size == points[first].size)
            continue;
        double median =
            (points[(first + end - 1) / 2].elapsed_s + points[(first + end) / 2].elapsed_s) / 2;
        points[sizes++] = (struct scaling_point){
            .size = points[first].size, .elapsed_s = median, .runs = (double)(end - first)};
        first = end;
    }
    return sizes;
}

/* The share of the smallest size's time that does not shrink: time / first time = share +
 * (1 - share) / ideal. Least squares on relative errors, so that the long runs do not decide alone.
 */
static double fixed_share(const struct scaling_point *points, size_t count)
{
    double products = 0, squares = 0;
    for (const struct scaling_point *point = points; point < points + count; point++) {
        double x = (1 - 1 / point->ideal) * point->speedup;
        products += x * (1 - point->efficiency);
        squares += x * x;
    }
    return squares > 0 ? fmin(fmax(products / squares, 0), 1) : NAN;
}

struct scaling scaling_fit(struct scaling_point *points, size_t count)
{
    struct scaling scaling = {.count = points_merge(points, count), .predicted_size = NAN};
    struct scaling_point *end = points + scaling.count;
    for (struct scaling_point *point = points; point < end; point++) {
        point->speedup = points->elapsed_s / point->elapsed_s;
        point->ideal = point->size / points->size;
        point->efficiency = point->speedup / point->ideal;
        if (point->efficiency >= SCALING_WORTHWHILE)
            scaling.worthwhile_size = point->size;
    }
    double fixed = fixed_share(points, scaling.count);
    for (struct scaling_point *point = points; point < end; point++)
        point->amdahl = 1 / (fixed + (1 - fixed) / point->ideal);
    scaling.serial_fraction = fixed / (fixed + (1 - fixed) * points->size);
    double limit = floor(points->size * (1 + (1 / SCALING_WORTHWHILE - 1) / fixed));
    if (scaling.worthwhile_size == end[-1].size && isfinite(limit) && limit >= end[-1].size)
        scaling.predicted_size = limit;
    return scaling;
}
