/* kernels.mk sets PEAK_SET, PEAK_VECTOR_BYTES and the matching compiler options. */
#include "kernels/peak/peak.h"

#include "kernels/kernel.h"

#ifndef PEAK_SET
#define PEAK_SET base
#define PEAK_VECTOR_BYTES 16
#endif

typedef double vector __attribute__((vector_size(PEAK_VECTOR_BYTES), may_alias));

enum {
    LANES = PEAK_VECTOR_BYTES / sizeof(double),
    UNROLL = 8,
/* Enough independent chains to keep every unit busy, and few enough to stay in registers. */
#if defined(__aarch64__) || defined(__AVX512F__)
    CHAINS = 24,
#else
    CHAINS = 12,
#endif
};

/* Adds 1 to a chain. NEON's instruction overwrites its addend, so there the chain takes that place,
 * and the empty statement keeps the compiler from computing the product only once. */
#if defined(__aarch64__) && PEAK_VECTOR_BYTES == 16
#define MULTIPLY_ADD(chain, factor, term)                                                          \
    __extension__({                                                                                \
        __asm__ volatile("" : "+w"(factor));                                                       \
        (chain) + (factor) * (term);                                                               \
    })
#else
#define MULTIPLY_ADD(chain, factor, term) ((chain) * (factor) + (term))
#endif

static double lanes_sum(vector sums)
{
    double total = 0;
    for (int lane = 0; lane < LANES; lane++)
        total += sums[lane];
    return total;
}

static double flops(double *values, long count, long passes)
{
    /* Both are 1, which the compiler cannot know. */
    vector factor = ((vector *)values)[0];
    vector term = ((vector *)values)[1];
    vector chains[CHAINS];
#pragma GCC unroll 24
    for (int i = 0; i < CHAINS; i++)
        chains[i] = term * (double)i;
    for (long round = count / LANES * passes * (PEAK_FLOPS / 2 / CHAINS); round > 0; round--) {
#pragma GCC unroll 24
        for (int i = 0; i < CHAINS; i++)
            chains[i] = MULTIPLY_ADD(chains[i], factor, term);
    }
    vector sums = {0};
#pragma GCC unroll 24
    for (int i = 0; i < CHAINS; i++)
        sums += chains[i] - (double)i;
    return lanes_sum(sums) * 2 / PEAK_FLOPS;
}

static double load(double *values, long count, long passes)
{
    const vector *end = (vector *)(values + count);
    vector sums[UNROLL] = {{0}};
    for (long pass = 0; pass < passes; pass++)
        for (const vector *at = (vector *)values; at < end; at += UNROLL) {
#pragma GCC unroll 8
            for (int i = 0; i < UNROLL; i++)
                sums[i] += at[i];
        }
#pragma GCC unroll 8
    for (int i = 1; i < UNROLL; i++)
        sums[0] += sums[i];
    return lanes_sum(sums[0]);
}

static double update(double *values, long count, long passes)
{
    const vector *end = (vector *)(values + count);
    for (long pass = 0; pass < passes; pass++) {
        for (vector *at = (vector *)values; at < end; at += UNROLL) {
#pragma GCC unroll 8
            for (int i = 0; i < UNROLL; i++)
                at[i] += 1;
        }
        KERNEL_FORGET();
    }
    return 0;
}

#define DEFINE(set) const struct peak_loops peak_##set = {flops, load, update}
#define DEFINE_EXPANDED(set) DEFINE(set)
DEFINE_EXPANDED(PEAK_SET);
