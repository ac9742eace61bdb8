/* Solves A x = b to the same accuracy with Jacobi's method and with conjugate gradients. Their
 * flop rates are alike, but CG needs far fewer iterations: the algorithm counts for most. */
#include "kernels/kernel.h"
#include "kernels/sparse/matrix.h"

#include <stdlib.h>

enum {
    VECTORS = 5,
    ITERATIONS_MAX = 1000
};

/* Of the residual's length. No eigenvalue is below 1, so the error is no larger. */
static const double ACCURACY = 1e-8;

struct system {
    struct matrix a;
    double *b;
    double *x;
    double *product;
    double *residual;
    double *direction;
    long iterations; /* of the last solve */
};

static double solution(long row)
{
    return (double)(1 + row % 7);
}

/* Each iteration returns the squared length of the residual, given that of the one before. */
static double jacobi_iterate(struct system *s, double squared)
{
    matrix_multiply(&s->a, s->x, s->product);
    squared = 0;
#pragma omp parallel for simd schedule(static) reduction(+ : squared)
    for (long i = 0; i < s->a.rows; i++) {
        double residual = s->b[i] - s->product[i];
        s->x[i] += residual * (1 / MATRIX_DIAGONAL);
        squared += residual * residual;
    }
    return squared;
}

static double cg_iterate(struct system *s, double squared)
{
    matrix_multiply(&s->a, s->direction, s->product);
    double curvature = 0;
#pragma omp parallel for simd schedule(static) reduction(+ : curvature)
    for (long i = 0; i < s->a.rows; i++)
        curvature += s->direction[i] * s->product[i];

    double length = squared / curvature;
    double next_squared = 0;
#pragma omp parallel for simd schedule(static) reduction(+ : next_squared)
    for (long i = 0; i < s->a.rows; i++) {
        s->x[i] += length * s->direction[i];
        s->residual[i] -= length * s->product[i];
        next_squared += s->residual[i] * s->residual[i];
    }

    double kept = next_squared / squared;
#pragma omp parallel for simd schedule(static)
    for (long i = 0; i < s->a.rows; i++)
        s->direction[i] = s->residual[i] + kept * s->direction[i];
    return next_squared;
}

static void solve(struct system *s, double (*iterate)(struct system *, double))
{
    double squared = 0;
#pragma omp parallel for schedule(static) reduction(+ : squared)
    for (long i = 0; i < s->a.rows; i++) {
        s->x[i] = 0;
        s->residual[i] = s->direction[i] = s->b[i];
        squared += s->b[i] * s->b[i];
    }
    for (s->iterations = 0; squared > ACCURACY * ACCURACY && s->iterations < ITERATIONS_MAX;
         s->iterations++)
        squared = iterate(s, squared);
}

static void jacobi(void *data, long steps)
{
    for (long step = 0; step < steps; step++)
        solve(data, jacobi_iterate);
}

static void cg(void *data, long steps)
{
    for (long step = 0; step < steps; step++)
        solve(data, cg_iterate);
}

/* Flops and doubles moved for each row in an iteration, beside the matrix's own. */
static const struct method {
    void (*run)(void *, long);
    double flops;
    double doubles;
} METHODS[] = {{jacobi, 5, 6}, {cg, 10, 13}};

int main(int argc, char **argv)
{
    struct kernel kernel = {
        .name = "sparse",
        .about = "Solves a sparse system of N^2 unknowns at each step, with OpenMP.",
        .variants =
            (const char *const[]){"jacobi-crs", "jacobi-ellpack", "cg-crs", "cg-ellpack", NULL},
        .size = 500,
        .size_max = 40000,
        .seconds = 2};
    kernel_parse(&kernel, argc, argv);
    const struct method *method = &METHODS[kernel.variant / 2];
    struct system s = {
        .a = matrix_create(kernel.size, kernel.variant % 2 ? MATRIX_ELLPACK : MATRIX_CRS)};
    long rows = s.a.rows;
    double **vectors[VECTORS] = {&s.b, &s.x, &s.product, &s.residual, &s.direction};
    for (int i = 0; i < VECTORS; i++)
        *vectors[i] = kernel_alloc(rows, sizeof(double));
    for (long i = 0; i < rows; i++)
        s.x[i] = solution(i);
    matrix_multiply(&s.a, s.x, s.b);

    kernel_repeat(&kernel, method->run, &s);
    double iterations = (double)s.iterations;
    struct kernel_result result = {
        .flops = iterations * (2 * (double)s.a.entries + method->flops * (double)rows),
        .bytes = iterations * ((double)s.a.bytes + sizeof(double) * method->doubles * (double)rows),
        .tolerance = ACCURACY};
    for (long i = 0; i < rows; i++)
        result.error = kernel_worst(result.error, s.x[i], solution(i));
    for (int i = 0; i < VECTORS; i++)
        free(*vectors[i]);
    matrix_free(&s.a);
    return kernel_report(&kernel, result);
}
