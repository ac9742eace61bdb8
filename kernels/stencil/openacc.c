/* The heat stencil on a GPU through OpenACC, or on one core where there is none. The `resident`
 * variant keeps the grid on the GPU; `copying` moves it there and back at every step. */
#include "kernels/stencil/heat.h"

#include <err.h>
#include <openacc.h>

static void advance(void *data, long steps)
{
    struct heat *heat = data;
    long width = heat->width;
    long rows = heat->rows;
    for (long step = 0; step < steps; step++) {
        const double *now = heat->now;
        double *next = heat->next;
        /* These clauses copy nothing that is on the GPU already. */
#pragma acc parallel loop gang copyin(now [0:(rows + 2) * width]) copy(next [0:(rows + 2) * width])
        for (long row = 1; row <= rows; row++) {
#pragma acc loop vector
            for (long column = 1; column < width - 1; column++)
                next[row * width + column] = HEAT_POINT(now, row * width + column, width);
        }
        heat_swap(heat);
    }
}

int main(int argc, char **argv)
{
    struct kernel kernel = heat_kernel("stencil-openacc");
    kernel.variants = (const char *const[]){"resident", "copying", NULL};
    kernel_parse(&kernel, argc, argv);
    if (acc_get_num_devices(acc_device_not_host) == 0)
        warnx("no GPU found: running on the CPU");
    struct heat heat = heat_create(kernel.size, 0, kernel.size);
    heat_fill(&heat);

    bool resident = kernel.variant == 0;
    size_t bytes = (size_t)(heat.width * heat.width) * sizeof(double);
    if (resident) {
        acc_copyin(heat.now, bytes);
        acc_copyin(heat.next, bytes);
    }
    kernel_repeat(&kernel, advance, &heat);
    if (resident) {
        acc_copyout(heat.now, bytes);
        acc_delete(heat.next, bytes);
    }
    return kernel_report(&kernel, heat_finish(&heat, kernel.steps));
}
