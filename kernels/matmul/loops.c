/* Three orders of the same multiplications and additions. */
#include "kernels/matmul/product.h"

#include <sys/param.h>

/* A block of B, 32 x 512 doubles, fits any second-level cache. */
enum {
    BLOCK_ROWS = 32,
    BLOCK_COLUMNS = 512
};

/* As in a textbook. The inner loop walks down a column of B, and so uses 8 bytes of each cache
 * line that it fetches. */
void product_naive(void *data, long steps)
{
    const struct product *product = data;
    long n = product->size;
    for (long step = 0; step < steps; step++)
        for (long i = 0; i < product->rows; i++)
            for (long j = 0; j < n; j++) {
                double sum = 0;
                for (long k = 0; k < n; k++)
                    sum += product->a[i * n + k] * product->b[k * n + j];
                product->c[i * n + j] += sum;
            }
}

/* With j innermost, the loop walks along rows of B and C, and can be vectorised. All of B is still
 * fetched again for each row of A. */
static void rows_multiply(const struct product *product, long k_first)
{
    long n = product->size;
    const double *restrict a = product->a;
    const double *restrict b = product->b;
    double *restrict c = product->c;
    for (long i = 0; i < product->rows; i++)
        for (long k = k_first; k < n; k++) {
            double factor = a[i * n + k];
            for (long j = 0; j < n; j++)
                c[i * n + j] += factor * b[k * n + j];
        }
}

void product_interchanged(void *data, long steps)
{
    for (long step = 0; step < steps; step++)
        rows_multiply(data, 0);
}

/* A block of B serves every row of A while it is in the cache, and an element of C takes four
 * products while it is in a register. */
static void block_multiply(const struct product *product, long k_first, long j_first)
{
    long n = product->size;
    long j_end = MIN(j_first + BLOCK_COLUMNS, n);
    for (long i = 0; i < product->rows; i++)
        for (long k = k_first; k < k_first + BLOCK_ROWS; k += 4) {
            const double *row = product->a + i * n + k;
            const double a[4] = {row[0], row[1], row[2], row[3]};
            const double *restrict b = product->b + k * n;
            double *restrict c = product->c + i * n;
            for (long j = j_first; j < j_end; j++)
                c[j] += a[0] * b[j] + a[1] * b[n + j] + a[2] * b[2 * n + j] + a[3] * b[3 * n + j];
        }
}

void product_blocked(void *data, long steps)
{
    const struct product *product = data;
    long whole_rows = product->size - product->size % BLOCK_ROWS;
    for (long step = 0; step < steps; step++) {
        for (long k = 0; k < whole_rows; k += BLOCK_ROWS)
            for (long j = 0; j < product->size; j += BLOCK_COLUMNS)
                block_multiply(product, k, j);
        rows_multiply(product, whole_rows);
    }
}
