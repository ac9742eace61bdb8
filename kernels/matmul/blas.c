/* Matrix multiplication left to a BLAS library. */
#include "kernels/matmul/product.h"

#include <cblas.h>

static void multiply(void *data, long steps)
{
    const struct product *product = data;
    int n = (int)product->size;
    for (long step = 0; step < steps; step++)
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, product->a, n,
                    product->b, n, 1, product->c, n);
}

int main(int argc, char **argv)
{
    struct kernel kernel = product_kernel("matmul-blas");
    kernel_parse(&kernel, argc, argv);
    struct product product = product_create(kernel.size, 0, kernel.size);
    kernel_repeat(&kernel, multiply, &product);
    return kernel_report(&kernel, product_finish(&product, kernel.steps));
}
