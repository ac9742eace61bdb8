/* Matrix multiplication with a band of rows of A and C on each MPI rank. Rank 0 sends B at each
 * step: N^2 numbers for 2 N^3 / ranks flops, so small matrices do not pay for many ranks. */
#include "kernels/matmul/product.h"
#include "kernels/ranks.h"

#include <mpi.h>
#include <string.h>

static void multiply(void *data, long steps)
{
    struct product *product = data;
    for (long step = 0; step < steps; step++) {
        MPI_Bcast(product->b, (int)(product->size * product->size), MPI_DOUBLE, 0, MPI_COMM_WORLD);
        product_blocked(product, 1);
    }
}

int main(int argc, char **argv)
{
    struct kernel kernel = product_kernel("matmul-mpi");
    struct ranks ranks = ranks_start(&kernel, argc, argv);
    long size = kernel.size;
    long first = size * ranks.self / ranks.count;
    long end = size * (ranks.self + 1) / ranks.count;
    struct product product = product_create(size, first, end - first);
    if (ranks.self != 0)
        memset(product.b, 0, (size_t)(size * size) * sizeof(double));
    kernel_repeat(&kernel, multiply, &product);
    return ranks_finish(&kernel, ranks, product_finish(&product, kernel.steps));
}
