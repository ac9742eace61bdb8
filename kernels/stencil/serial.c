/* The heat stencil on one core. More cores in the job do not help it. */
#include "kernels/stencil/heat.h"

static void advance(void *data, long steps)
{
    struct heat *heat = data;
    for (long step = 0; step < steps; step++) {
        for (long row = 1; row <= heat->rows; row++)
            heat_update_row(heat, row);
        heat_swap(heat);
    }
}

int main(int argc, char **argv)
{
    struct kernel kernel = heat_kernel("stencil-serial");
    kernel_parse(&kernel, argc, argv);
    struct heat heat = heat_create(kernel.size, 0, kernel.size);
    heat_fill(&heat);
    kernel_repeat(&kernel, advance, &heat);
    return kernel_report(&kernel, heat_finish(&heat, kernel.steps));
}
