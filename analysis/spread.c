#include "analysis/spread.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int table_column(const struct table *table, const char *name)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (!strcmp(table->columns[i].name, name))
            return (int)i;
    return -1;
}

static int number_order(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double quantile(const double *sorted, size_t count, double share)
{
    if (!count)
        return NAN;
    double place = share * (double)(count - 1), below = sorted[(size_t)place];
    return below + (place - floor(place)) * (sorted[(size_t)ceil(place)] - below);
}

int spread_fill(const struct table *table, struct value *spread)
{
    static const char *const names[SPREAD_ROWS] = {"least", "25%", "median", "75%", "most"};
    size_t width = table->column_count;
    double *sorted = calloc(table->row_count + 1, sizeof *sorted);
    if (!sorted)
        return -1;
    for (size_t column = 0; column < width; column++) {
        size_t count = 0;
        for (size_t row = 0; row < table->row_count; row++)
            if (isfinite(table->cells[row * width + column].number))
                sorted[count++] = table->cells[row * width + column].number;
        qsort(sorted, count, sizeof *sorted, number_order);
        for (size_t row = 0; row < SPREAD_ROWS; row++)
            spread[row * width + column] = (struct value){
                quantile(sorted, count, (double)row / SPREAD_MOST), column ? NULL : names[row]};
    }
    free(sorted);
    return 0;
}

/* Over 1 for a value beyond Tukey's fences. Where all rows are nearly alike those lie so close that
 * noise would pass them, so it must also differ from the median by enough to matter. */
static double distance(const struct table *table, const struct value *spread, size_t row,
                       size_t column)
{
    size_t width = table->column_count;
    double value = table->cells[row * width + column].number;
    double lower = spread[SPREAD_LOWER * width + column].number;
    double median = spread[SPREAD_MEDIAN * width + column].number;
    double upper = spread[SPREAD_UPPER * width + column].number;
    const char *unit = table->columns[column].unit;
    double matters = 0.1;
    if (strcmp(unit, "share") != 0)
        matters = fmax(0.25 * median, strcmp(unit, "bytes") ? 1 : 16 << 20);
    double fence = 1.5 * (upper - lower) + (value > median ? upper - median : median - lower);
    return fabs(value - median) / fmax(fence, matters);
}

static double row_distance(const struct table *table, const struct value *spread, size_t row,
                           const char *const *columns)
{
    double farthest = 0;
    for (; *columns; columns++) {
        int column = table_column(table, *columns);
        if (column >= 0)
            farthest = fmax(farthest, distance(table, spread, row, (size_t)column));
    }
    return farthest;
}

size_t spread_outliers(const struct table *table, const struct value *spread,
                       const char *const *columns, size_t *rows, size_t most)
{
    size_t found = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        double far = row_distance(table, spread, row, columns);
        if (far <= 1)
            continue;
        size_t place = found < most ? found : most;
        for (; place && row_distance(table, spread, rows[place - 1], columns) < far; place--)
            if (place < most)
                rows[place] = rows[place - 1];
        if (place < most)
            rows[place] = row;
        found++;
    }
    return found;
}
