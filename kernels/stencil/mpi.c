/* The heat stencil with a band of rows on each MPI rank. In the `uneven` variant rank 0 has four
 * times the rows of each other rank, and they wait for it at every step. */
#include "kernels/ranks.h"
#include "kernels/stencil/heat.h"

#include <err.h>
#include <mpi.h>

struct band {
    struct heat heat;
    int above;
    int below;
};

static void row_shift(struct heat *heat, long send_row, int to, long receive_row, int from)
{
    int width = (int)heat->width;
    MPI_Sendrecv(heat->now + send_row * width, width, MPI_DOUBLE, to, 0,
                 heat->now + receive_row * width, width, MPI_DOUBLE, from, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

static void advance(void *data, long steps)
{
    struct band *band = data;
    struct heat *heat = &band->heat;
    for (long step = 0; step < steps; step++) {
        row_shift(heat, 1, band->above, heat->rows + 1, band->below);
        row_shift(heat, heat->rows, band->below, 0, band->above);
        for (long row = 1; row <= heat->rows; row++)
            heat_update_row(heat, row);
        heat_swap(heat);
    }
}

int main(int argc, char **argv)
{
    struct kernel kernel = heat_kernel("stencil-mpi");
    kernel.variants = (const char *const[]){"even", "uneven", NULL};
    struct ranks ranks = ranks_start(&kernel, argc, argv);

    long extra_shares = kernel.variant ? 3 : 0;
    long shares = ranks.count + extra_shares;
    if (kernel.size < shares)
        errx(2, "--size must be at least %ld for %d ranks", shares, ranks.count);
    long first = ranks.self ? kernel.size * (ranks.self + extra_shares) / shares : 0;
    long end = kernel.size * (ranks.self + extra_shares + 1) / shares;
    struct band band = {.heat = heat_create(kernel.size, first, end - first),
                        .above = ranks.self > 0 ? ranks.self - 1 : MPI_PROC_NULL,
                        .below = ranks.self + 1 < ranks.count ? ranks.self + 1 : MPI_PROC_NULL};
    heat_fill(&band.heat);
    kernel_repeat(&kernel, advance, &band);
    return ranks_finish(&kernel, ranks, heat_finish(&band.heat, kernel.steps));
}
