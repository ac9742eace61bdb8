/* What every kernel shares: its command line, the timing loop and the line that it prints.
 * Kernels are stand-alone examples, so these helpers print and exit where they cannot go on. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A program fills in its description and defaults; kernel_parse() applies the command line. */
struct kernel {
    const char *name;
    const char *about;
    const char *const *variants; /* NULL, or a list that ends in NULL; the first is the default */
    int variant;
    long size;
    long size_max;
    long steps;            /* steps to run, or 0 to run for `seconds` */
    double seconds;        /* after kernel_repeat(), both say what was run */
    double (*clock)(void); /* NULL for kernel_now_s; MPI ranks must all read the same time */
};

/* One step's work, and how far the result is from the known answer. */
struct kernel_result {
    double flops;
    double bytes; /* the least that must be read and written, with a perfect cache */
    double error;
    double tolerance;
};

void kernel_parse(struct kernel *kernel, int argc, char **argv);
double kernel_now_s(void);

/* Aligned to a page and not yet touched, so the first thread to write a page decides its NUMA
 * node. The caller frees it. */
void *kernel_alloc(long count, size_t item_bytes);

/* Calls `advance` with batches of steps until the steps or the seconds are reached. */
void kernel_repeat(struct kernel *kernel, void (*advance)(void *data, long steps), void *data);

/* Makes the compiler forget what memory holds, so that it cannot skip a repeated step. */
#define KERNEL_FORGET() __asm__ volatile("" ::: "memory")

/* The larger of `worst` and |value - expected|; infinite where the value is not a number. */
double kernel_worst(double worst, double value, double expected);

/* Prints one line of key=value pairs and returns the exit status: 0 if the result is right. */
int kernel_report(const struct kernel *kernel, struct kernel_result result);
