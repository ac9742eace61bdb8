#include "sampler/profile/pooling.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Among so few, chance makes little difference. */
enum {
    UNPOOLED_MOST = 4
};

static double total_s(const struct tally_row *row)
{
    double sum_s = 0;
    for (int i = 0; i < TIMES; i++)
        sum_s += row->time_s[i];
    return sum_s;
}

static double useful_share(const struct tally_row *row)
{
    double other_s = row->time_s[CLASS_MPI] + row->time_s[CLASS_OPENMP] + row->time_s[TIME_SYSTEM];
    return 1 - other_s / total_s(row);
}

static int row_compare(const void *left, const void *right)
{
    const struct tally_row *a = left, *b = right;
    if (a->phase != b->phase)
        return a->phase - b->phase;
    return (useful_share(a) > useful_share(b)) - (useful_share(a) < useful_share(b));
}

/* The rows are in order of their useful share. Returns where they part into two kinds, or 0 if they
 * scatter no more than samples of one kind would. */
static size_t parting_find(const struct tally_row *rows, size_t count)
{
    double samples = 0, useful = 0;
    for (size_t i = 0; i < count; i++) {
        samples += rows[i].samples;
        useful += rows[i].samples * useful_share(&rows[i]);
    }
    double mean = useful / samples, variance = fmax(mean * (1 - mean), 1e-9);
    double chi_square = 0, worst = 0, below = 0, excess = 0, widest = -1;
    size_t parting = 0;
    for (size_t i = 0; i < count; i++) {
        double between = i ? excess * excess / (below * (samples - below)) : -1;
        if (between > widest) {
            widest = between;
            parting = i;
        }
        double off = useful_share(&rows[i]) - mean;
        below += rows[i].samples;
        excess += rows[i].samples * off;
        chi_square += rows[i].samples * off * off / variance;
        worst = fmax(worst, rows[i].samples * off * off / variance);
    }
    /* Chance passes either bound about once in a hundred. */
    double freedom = (double)count - 1;
    if (chi_square > freedom + 3 * sqrt(2 * freedom))
        return parting;
    if (worst < 2 * log(freedom + 1) + 6)
        return 0;
    return useful_share(&rows[count - 1]) - mean > mean - useful_share(rows) ? count - 1 : 1;
}

static void rows_even_out(struct tally_row *rows, size_t count)
{
    struct tally_row sum = {0};
    for (size_t i = 0; i < count; i++)
        for (int time = 0; time < TIMES; time++)
            sum.time_s[time] += rows[i].time_s[time];
    for (size_t i = 0; i < count; i++) {
        double part = total_s(&rows[i]) / total_s(&sum);
        for (int time = 0; time < TIMES; time++)
            rows[i].time_s[time] = part * sum.time_s[time];
    }
}

static void rows_pool(struct tally_row *rows, size_t count)
{
    size_t parting = count > 1 ? parting_find(rows, count) : 0;
    if (parting) {
        rows_pool(rows, parting);
        rows_pool(rows + parting, count - parting);
    } else {
        rows_even_out(rows, count);
    }
}

struct tally_row *pooling_copy(const struct tally_row *rows, size_t count)
{
    struct tally_row *copy = calloc(count, sizeof *copy);
    if (!copy)
        return NULL;
    qsort(memcpy(copy, rows, count * sizeof *copy), count, sizeof *copy, row_compare);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && copy[end].phase == copy[first].phase)
            end++;
        if (end - first > UNPOOLED_MOST)
            rows_pool(copy + first, end - first);
    }
    return copy;
}
