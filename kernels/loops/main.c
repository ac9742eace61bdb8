/* Times one version of a pair from pairs.c, and checks it against the other. */
#include "kernels/kernel.h"
#include "kernels/loops/pairs.h"

#include <stdlib.h>

struct run {
    loop_function *loop;
    long size;
    double *a;
    double *b;
    double *out;
};

static void advance(void *data, long steps)
{
    const struct run *run = data;
    for (long step = 0; step < steps; step++)
        run->loop(run->size, run->a, run->b, run->out);
}

/* 1, 2, ... period, 1, 2, ... */
static double *array_create(long size, long period)
{
    long count = size * (size + LOOP_PADDING);
    double *values = kernel_alloc(count, sizeof(double));
    for (long i = 0; i < count; i++)
        values[i] = (double)(1 + i % period);
    return values;
}

int main(int argc, char **argv)
{
    const char *names[2 * LOOP_PAIR_COUNT + 1] = {0};
    for (int i = 0; i < 2 * LOOP_PAIR_COUNT; i++)
        names[i] = LOOP_PAIRS[i / 2].names[i % 2];
    struct kernel kernel = {.name = "loops",
                            .about = "A loop over N x N arrays, before or after a transformation.",
                            .variants = names,
                            .size = 512,
                            .size_max = 100000,
                            .seconds = 2};
    kernel_parse(&kernel, argc, argv);
    const struct loop_pair *pair = &LOOP_PAIRS[kernel.variant / 2];
    long n = kernel.size;
    struct run run = {pair->versions[kernel.variant % 2], n, array_create(n, 7), array_create(n, 5),
                      array_create(n, 1)};
    kernel_repeat(&kernel, advance, &run);

    double *expected = array_create(n, 1);
    pair->versions[1 - kernel.variant % 2](n, run.a, run.b, expected);
    struct kernel_result result = {.flops = pair->flops * (double)(n * n),
                                   .bytes = pair->doubles * sizeof(double) * (double)(n * n),
                                   .tolerance = 1e-14};
    for (long i = 0; i < (pair->one_row ? n : n * n); i++)
        result.error = kernel_worst(result.error, run.out[i], expected[i]);
    free(run.a);
    free(run.b);
    free(run.out);
    free(expected);
    return kernel_report(&kernel, result);
}
