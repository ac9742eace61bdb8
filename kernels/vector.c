/* axpy (y += a x) and the dot product. They do so little with each number that their speed is
 * that of the cache or memory which holds the vectors: jobs/vector.sh sweeps the size. */
#include "kernels/kernel.h"

#include <stdlib.h>

enum {
    PARTIAL_SUMS = 16
};

static const double SCALE = 0.5;

struct vectors {
    long size;
    double *x;
    double *y;
    double total;
};

/* A static schedule gives a thread the same elements at each step, so it need not wait. */
static void axpy(void *data, long steps)
{
    const struct vectors *vectors = data;
    const double *x = vectors->x;
    double *y = vectors->y;
    long size = vectors->size;
#pragma omp parallel firstprivate(x, y, size)
    for (long step = 0; step < steps; step++) {
#pragma omp for simd schedule(static) nowait
        for (long i = 0; i < size; i++)
            y[i] += SCALE * x[i];
        KERNEL_FORGET();
    }
}

/* With one sum, each addition would wait for the one before, and no cache would be the limit. */
static void dot(void *data, long steps)
{
    struct vectors *vectors = data;
    const double *x = vectors->x;
    const double *y = vectors->y;
    long whole = vectors->size - vectors->size % PARTIAL_SUMS;
    double total = 0;
#pragma omp parallel firstprivate(x, y, whole) reduction(+ : total)
    for (long step = 0; step < steps; step++) {
        double sums[PARTIAL_SUMS] = {0};
#pragma omp for schedule(static) nowait
        for (long i = 0; i < whole; i += PARTIAL_SUMS)
#pragma omp simd
            for (int k = 0; k < PARTIAL_SUMS; k++)
                sums[k] += x[i + k] * y[i + k];
        for (int k = 0; k < PARTIAL_SUMS; k++)
            total += sums[k];
        KERNEL_FORGET();
    }
    for (long step = 0; step < steps; step++)
        for (long i = whole; i < vectors->size; i++)
            total += x[i] * y[i];
    vectors->total += total;
}

int main(int argc, char **argv)
{
    struct kernel kernel = {.name = "vector",
                            .about = "axpy or dot on two vectors of N doubles, with OpenMP.",
                            .variants = (const char *const[]){"axpy", "dot", NULL},
                            .size = 10000000,
                            .size_max = 100000000000,
                            .seconds = 2};
    kernel_parse(&kernel, argc, argv);
    bool is_dot = kernel.variant == 1;
    long size = kernel.size;
    struct vectors vectors = {size, kernel_alloc(size, sizeof(double)),
                              kernel_alloc(size, sizeof(double)), 0};
#pragma omp parallel for schedule(static)
    for (long i = 0; i < size; i++) {
        vectors.x[i] = (double)(1 + i % 2);
        vectors.y[i] = 1;
    }
    kernel_repeat(&kernel, is_dot ? dot : axpy, &vectors);

    /* All values are small multiples of a half, so nothing is rounded. */
    double steps = (double)kernel.steps;
    long sum_x = size + size / 2;
    struct kernel_result result = {.flops = 2 * (double)size,
                                   .bytes = (is_dot ? 16 : 24) * (double)size};
    if (is_dot)
        result.error = kernel_worst(0, vectors.total, steps * (double)sum_x);
    for (long i = 0; !is_dot && i < size; i++)
        result.error = kernel_worst(result.error, vectors.y[i], 1 + steps * SCALE * vectors.x[i]);
    free(vectors.x);
    free(vectors.y);
    return kernel_report(&kernel, result);
}
