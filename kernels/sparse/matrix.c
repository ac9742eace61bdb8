#include "kernels/sparse/matrix.h"

#include "kernels/kernel.h"

#include <stdlib.h>

enum {
    ROW_ENTRIES = 5
};

static void row_store(struct matrix *matrix, long side, long row)
{
    const long columns[ROW_ENTRIES] = {row - side, row - 1, row, row + 1, row + side};
    const bool inside[ROW_ENTRIES] = {row >= side, row % side > 0, true, row % side < side - 1,
                                      row + side < matrix->rows};
    for (int k = 0; k < ROW_ENTRIES; k++) {
        long at = matrix->format == MATRIX_CRS ? matrix->entries : k * matrix->rows + row;
        double value = columns[k] == row ? MATRIX_DIAGONAL : -1;
        /* ELLPACK keeps the zero as padding; in CRS the next entry overwrites it. */
        matrix->values[at] = inside[k] ? value : 0;
        matrix->columns[at] = (int)(inside[k] ? columns[k] : row);
        matrix->entries += inside[k];
    }
    if (matrix->row_starts)
        matrix->row_starts[row + 1] = matrix->entries;
}

struct matrix matrix_create(long side, enum matrix_format format)
{
    long rows = side * side;
    struct matrix matrix = {.format = format,
                            .rows = rows,
                            .values = kernel_alloc(rows * ROW_ENTRIES, sizeof(double)),
                            .columns = kernel_alloc(rows * ROW_ENTRIES, sizeof(int))};
    if (format == MATRIX_CRS) {
        matrix.row_starts = kernel_alloc(rows + 1, sizeof(long));
        matrix.row_starts[0] = 0;
    }
    for (long row = 0; row < rows; row++)
        row_store(&matrix, side, row);
    long entry_bytes = sizeof(double) + sizeof(int);
    matrix.bytes = format == MATRIX_CRS ? matrix.entries * entry_bytes + rows * (long)sizeof(long)
                                        : rows * ROW_ENTRIES * entry_bytes;
    return matrix;
}

void matrix_free(struct matrix *matrix)
{
    free(matrix->values);
    free(matrix->columns);
    free(matrix->row_starts);
}

static void crs_multiply(const struct matrix *matrix, const double *x, double *y)
{
#pragma omp parallel for schedule(static)
    for (long row = 0; row < matrix->rows; row++) {
        double sum = 0;
        for (long at = matrix->row_starts[row]; at < matrix->row_starts[row + 1]; at++)
            sum += matrix->values[at] * x[matrix->columns[at]];
        y[row] = sum;
    }
}

static void ellpack_multiply(const struct matrix *matrix, const double *x, double *y)
{
    long rows = matrix->rows;
#pragma omp parallel for schedule(static)
    for (long row = 0; row < rows; row++) {
        double sum = 0;
        for (long k = 0; k < ROW_ENTRIES; k++)
            sum += matrix->values[k * rows + row] * x[matrix->columns[k * rows + row]];
        y[row] = sum;
    }
}

void matrix_multiply(const struct matrix *matrix, const double *x, double *y)
{
    (matrix->format == MATRIX_CRS ? crs_multiply : ellpack_multiply)(matrix, x, y);
}
