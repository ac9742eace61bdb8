/* The problem that every matrix multiplication solves: C += A B for square matrices stored by rows,
 * filled with small whole numbers so that the result is known exactly. */
#pragma once

#include "kernels/kernel.h"

/* Some rows of A and C, from row `first`, and all of B. */
struct product {
    long size;
    long first;
    long rows;
    double *a;
    double *b;
    double *c;
};

struct kernel product_kernel(const char *name);

/* Allocates and fills the matrices; product_finish() frees them. */
struct product product_create(long size, long first, long rows);

/* Each multiplies `steps` times; `data` is a struct product. */
void product_naive(void *data, long steps);
void product_interchanged(void *data, long steps);
void product_blocked(void *data, long steps);

/* Compares C with the known result after `steps`, and frees the matrices. */
struct kernel_result product_finish(struct product *product, long steps);
