/* Matrix multiplication with the hand-written loops of loops.c. */
#include "kernels/matmul/product.h"

int main(int argc, char **argv)
{
    void (*const multiply[])(void *, long) = {product_naive, product_interchanged, product_blocked};
    struct kernel kernel = product_kernel("matmul");
    kernel.variants = (const char *const[]){"naive", "interchanged", "blocked", NULL};
    kernel_parse(&kernel, argc, argv);
    struct product product = product_create(kernel.size, 0, kernel.size);
    kernel_repeat(&kernel, multiply[kernel.variant], &product);
    return kernel_report(&kernel, product_finish(&product, kernel.steps));
}
