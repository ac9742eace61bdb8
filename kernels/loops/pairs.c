/* Built with -O2 -ftree-vectorize: at -O3, GCC makes some of these changes by itself in loops as
 * plain as these, though seldom in a real program's. */
#include "kernels/loops/pairs.h"

#include <math.h>
#include <sys/param.h>

#define LOOP(name)                                                                                 \
    static void name(long n, const double *restrict a, const double *restrict b,                   \
                     double *restrict out)

/* Interchange: let the inner loop walk along memory. */
LOOP(interchange_before)
{
    for (long j = 0; j < n; j++)
        for (long i = 0; i < n; i++)
            out[i * n + j] = a[i * n + j] + b[i * n + j];
}

LOOP(interchange_after)
{
    for (long i = 0; i < n; i++)
        for (long j = 0; j < n; j++)
            out[i * n + j] = a[i * n + j] + b[i * n + j];
}

/* Fusion: use a value while it is in a register, not in another pass over memory. */
LOOP(fusion_before)
{
    for (long i = 0; i < n * n; i++)
        out[i] = a[i] + b[i];
    for (long i = 0; i < n * n; i++)
        out[i] *= a[i];
    for (long i = 0; i < n * n; i++)
        out[i] -= b[i];
}

LOOP(fusion_after)
{
    for (long i = 0; i < n * n; i++)
        out[i] = (a[i] + b[i]) * a[i] - b[i];
}

/* Blocking: where one array must be read across its rows, work on tiles that fit the cache. */
enum {
    TILE = 8
};

LOOP(blocking_before)
{
    for (long i = 0; i < n; i++)
        for (long j = 0; j < n; j++)
            out[i * n + j] = a[j * n + i] + b[i * n + j];
}

LOOP(blocking_after)
{
    for (long top = 0; top < n; top += TILE)
        for (long left = 0; left < n; left += TILE)
            for (long i = top; i < MIN(top + TILE, n); i++)
                for (long j = left; j < MIN(left + TILE, n); j++)
                    out[i * n + j] = a[j * n + i] + b[i * n + j];
}

/* Padding: where rows are a power of two apart, a column's elements compete for a few places in
 * the cache. Both versions copy `a` into rows of `out`, then gather the sums of its columns. */
static void columns_sum(long n, long stride, const double *a, const double *b, double *out)
{
    for (long i = 0; i < n; i++)
        for (long j = 0; j < n; j++)
            out[i * stride + j] = a[i * n + j] + b[j];
    for (long j = 0; j < n; j++)
        for (long i = 1; i < n; i++)
            out[j] += out[i * stride + j];
}

LOOP(padding_before)
{
    columns_sum(n, n, a, b, out);
}

LOOP(padding_after)
{
    columns_sum(n, n + LOOP_PADDING, a, b, out);
}

/* Unswitching: ask outside the loop what does not change within it. */
LOOP(unswitch_before)
{
    for (long i = 0; i < n; i++)
        for (long j = 0; j < n; j++)
            out[i * n + j] = b[i] > 2 ? a[i * n + j] * b[j] : a[i * n + j] + b[j];
}

LOOP(unswitch_after)
{
    for (long i = 0; i < n; i++)
        if (b[i] > 2)
            for (long j = 0; j < n; j++)
                out[i * n + j] = a[i * n + j] * b[j];
        else
            for (long j = 0; j < n; j++)
                out[i * n + j] = a[i * n + j] + b[j];
}

/* Peeling: take the odd first iteration out, and the rest needs no wrapping around. */
LOOP(peeling_before)
{
    for (long i = 0; i < n * n; i++)
        out[i] = a[i] + b[(i + n * n - 1) % (n * n)];
}

LOOP(peeling_after)
{
    out[0] = a[0] + b[n * n - 1];
    for (long i = 1; i < n * n; i++)
        out[i] = a[i] + b[i - 1];
}

/* Hoisting: compute a factor once, and multiply by its inverse. The compiler may not, since the
 * last bit of the result can change. */
LOOP(hoisting_before)
{
    for (long i = 0; i < n; i++)
        for (long j = 0; j < n; j++)
            out[i * n + j] = a[i * n + j] / sqrt(b[i]);
}

LOOP(hoisting_after)
{
    for (long i = 0; i < n; i++) {
        double factor = 1 / sqrt(b[i]);
        for (long j = 0; j < n; j++)
            out[i * n + j] = a[i * n + j] * factor;
    }
}

/* Collapsing: one long loop in place of many very short ones. */
LOOP(collapse_before)
{
    long width = MIN(3, n / 4);
    for (long i = 0; i < n * n / width; i++)
        for (long j = 0; j < width; j++)
            out[i * width + j] = a[i * width + j] * b[i * width + j];
}

LOOP(collapse_after)
{
    long width = MIN(3, n / 4);
    for (long i = 0; i < n * n / width * width; i++)
        out[i] = a[i] * b[i];
}

/* Unrolling a sum: with several partial sums, no addition waits for the one before. */
LOOP(reduction_before)
{
    double sum = 0;
    for (long i = 0; i < n * n; i++)
        sum += a[i] * b[i];
    out[0] = sum;
}

LOOP(reduction_after)
{
    double sums[4] = {0};
    long i = 0;
    for (; i + 4 <= n * n; i += 4) {
        sums[0] += a[i] * b[i];
        sums[1] += a[i + 1] * b[i + 1];
        sums[2] += a[i + 2] * b[i + 2];
        sums[3] += a[i + 3] * b[i + 3];
    }
    for (; i < n * n; i++)
        sums[0] += a[i] * b[i];
    out[0] = sums[0] + sums[1] + sums[2] + sums[3];
}

/* Unrolling the outer loop: `out` is loaded and stored once for four rows of `a`. */
static void rows_add(long n, long first, const double *restrict a, const double *restrict b,
                     double *restrict out)
{
    for (long i = first; i < n; i++)
        for (long j = 0; j < n; j++)
            out[j] += a[i * n + j] * b[i];
}

LOOP(outer_before)
{
    for (long j = 0; j < n; j++)
        out[j] = 0;
    rows_add(n, 0, a, b, out);
}

LOOP(outer_after)
{
    for (long j = 0; j < n; j++)
        out[j] = 0;
    for (long i = 0; i + 4 <= n; i += 4)
        for (long j = 0; j < n; j++)
            out[j] += a[i * n + j] * b[i] + a[(i + 1) * n + j] * b[i + 1] +
                      a[(i + 2) * n + j] * b[i + 2] + a[(i + 3) * n + j] * b[i + 3];
    rows_add(n, n - n % 4, a, b, out);
}

#define PAIR(name)                                                                                 \
    {#name "-before", #name "-after"},                                                             \
    {                                                                                              \
        name##_before, name##_after                                                                \
    }

const struct loop_pair LOOP_PAIRS[LOOP_PAIR_COUNT] = {
    {PAIR(interchange), 1, 3, false}, {PAIR(fusion), 3, 3, false},   {PAIR(blocking), 1, 3, false},
    {PAIR(padding), 2, 2, true},      {PAIR(unswitch), 1, 2, false}, {PAIR(peeling), 1, 3, false},
    {PAIR(hoisting), 1, 2, false},    {PAIR(collapse), 1, 3, false}, {PAIR(reduction), 2, 2, true},
    {PAIR(outer), 2, 1, true},
};
