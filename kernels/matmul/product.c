#include "kernels/matmul/product.h"

#include <stdlib.h>

struct kernel product_kernel(const char *name)
{
    return (struct kernel){.name = name,
                           .about = "Multiplies two N x N matrices. Needs 24 N^2 bytes.",
                           .size = 500,
                           .size_max = 40000,
                           .seconds = 2};
}

/* A[i][k] = i % 7 + k % 5 and B[k][j] = k % 3 + j % 11. */
struct product product_create(long size, long first, long rows)
{
    struct product product = {.size = size,
                              .first = first,
                              .rows = rows,
                              .a = kernel_alloc(rows * size, sizeof(double)),
                              .b = kernel_alloc(size * size, sizeof(double)),
                              .c = kernel_alloc(rows * size, sizeof(double))};
    for (long i = 0; i < rows; i++)
        for (long k = 0; k < size; k++) {
            product.a[i * size + k] = (double)((first + i) % 7 + k % 5);
            product.c[i * size + k] = 0;
        }
    for (long k = 0; k < size; k++)
        for (long j = 0; j < size; j++)
            product.b[k * size + j] = (double)(k % 3 + j % 11);
    return product;
}

struct kernel_result product_finish(struct product *product, long steps)
{
    long size = product->size;
    long expected[7][11] = {{0}};
    for (long i = 0; i < 7; i++)
        for (long j = 0; j < 11; j++)
            for (long k = 0; k < size; k++)
                expected[i][j] += steps * (i + k % 5) * (k % 3 + j);

    double elements = (double)size * (double)size;
    struct kernel_result result = {.flops = 2 * elements * (double)size,
                                   .bytes = 4 * sizeof(double) * elements};
    for (long i = 0; i < product->rows; i++)
        for (long j = 0; j < size; j++)
            result.error = kernel_worst(result.error, product->c[i * size + j],
                                        (double)expected[(product->first + i) % 7][j % 11]);
    free(product->a);
    free(product->b);
    free(product->c);
    return result;
}
