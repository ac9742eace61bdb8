/* Loop transformations, each as the same computation before and after. */
#pragma once

#include <stdbool.h>

/* Computes `out` from `a` and `b`. Each has room for n rows of n + LOOP_PADDING doubles. */
typedef void loop_function(long n, const double *restrict a, const double *restrict b,
                           double *restrict out);

enum {
    LOOP_PADDING = 8,
    LOOP_PAIR_COUNT = 10
};

struct loop_pair {
    const char *names[2];
    loop_function *versions[2];
    double flops;   /* for each of the n x n elements, in the better version */
    double doubles; /* read and written for each */
    bool one_row;   /* only the first row of `out` is the result */
};

extern const struct loop_pair LOOP_PAIRS[LOOP_PAIR_COUNT];
