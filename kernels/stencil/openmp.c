/* The heat stencil with its rows shared among the threads of one node. */
#include "kernels/stencil/heat.h"

static void advance(void *data, long steps)
{
    struct heat *heat = data;
    for (long step = 0; step < steps; step++) {
#pragma omp parallel for schedule(static)
        for (long row = 1; row <= heat->rows; row++)
            heat_update_row(heat, row);
        heat_swap(heat);
    }
}

int main(int argc, char **argv)
{
    struct kernel kernel = heat_kernel("stencil-openmp");
    kernel_parse(&kernel, argc, argv);
    struct heat heat = heat_create(kernel.size, 0, kernel.size);
    /* A page lands on the NUMA node of the thread that first writes it, so the rows are filled by
     * the threads that will update them. */
#pragma omp parallel for schedule(static)
    for (long row = 0; row < heat.rows + 2; row++)
        heat_fill_row(&heat, row);
    kernel_repeat(&kernel, advance, &heat);
    return kernel_report(&kernel, heat_finish(&heat, kernel.steps));
}
