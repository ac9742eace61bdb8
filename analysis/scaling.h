/* How run time falls with size, for runs that did the same work. */
#pragma once

#include <stddef.h>

/* The least efficiency at which a size is worth asking for. */
#define SCALING_WORTHWHILE 0.7

/* Speed-up, ideal speed-up and efficiency are against the smallest size. */
struct scaling_point {
    double size, elapsed_s, runs;
    double speedup, ideal, amdahl, efficiency;
};

struct scaling {
    size_t count;
    double serial_fraction; /* of the time at size 1, by Amdahl's law */
    double worthwhile_size; /* the largest measured one */
    double predicted_size;  /* by the fit, where every size measured is worthwhile; else NAN */
};

/* `points` has a positive size and elapsed_s for each run, at least one. They become one point for
 * each size, in order, with the median time. */
struct scaling scaling_fit(struct scaling_point *points, size_t count);
