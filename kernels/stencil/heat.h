/* The problem that every stencil solves: du/dt = u_xx + u_yy on the unit square, by explicit
 * time steps on a five-point stencil. Its exact solution is a hot spot that fades on a slope,
 *
 *     u(x, y, t) = 1 + x + 2y + exp(-2 pi^2 t) sin(pi x) sin(pi y).
 */
#pragma once

#include "kernels/kernel.h"

/* The time step over the squared grid spacing; the scheme is stable up to 1/4. */
#define HEAT_RATIO 0.2

/* The next value of point `at` in a grid whose rows hold `width` points: 6 flops. A macro, so that
 * the same line also compiles for a GPU. */
#define HEAT_POINT(u, at, width)                                                                   \
    ((1 - 4 * HEAT_RATIO) * (u)[at] +                                                              \
     HEAT_RATIO * ((u)[(at)-1] + (u)[(at) + 1] + (u)[(at) - (width)] + (u)[(at) + (width)]))

/* A band of the grid's rows. Local rows 0 and rows + 1, and the first and last column, hold the
 * boundary or a neighbour's edge. */
struct heat {
    long width;  /* the kernel's size + 2 */
    long rows;   /* that this band updates */
    long offset; /* of local row 0 in the whole grid */
    double *now;
    double *next;
};

struct kernel heat_kernel(const char *name);

/* Allocates a band without touching it; heat_finish() frees it. */
struct heat heat_create(long size, long offset, long rows);
void heat_fill_row(struct heat *heat, long row);
void heat_fill(struct heat *heat);

void heat_update_row(struct heat *heat, long row);
void heat_swap(struct heat *heat);

/* Compares the band with the exact solution after `steps`, and frees it. */
struct kernel_result heat_finish(struct heat *heat, long steps);
