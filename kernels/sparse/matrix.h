/* The sparse matrix of one implicit time step of the heat equation on a square grid, in either of
 * two formats. It is symmetric and diagonally dominant, so Jacobi and CG both converge. */
#pragma once

#define MATRIX_DIAGONAL 5.0

enum matrix_format {
    /* Compressed row storage: the rows' entries one after another, and where each row starts. */
    MATRIX_CRS,
    /* Every row padded to the same length, and stored as all first entries, then all second ones,
     * so that neighbouring rows lie side by side for vector units and GPUs. */
    MATRIX_ELLPACK
};

struct matrix {
    enum matrix_format format;
    long rows;
    long entries; /* without padding */
    long bytes;   /* that one multiplication reads from the matrix */
    double *values;
    int *columns;
    long *row_starts; /* CRS only */
};

/* For a grid of side x side points; the caller calls matrix_free(). */
struct matrix matrix_create(long side, enum matrix_format format);
void matrix_free(struct matrix *matrix);

/* y = A x */
void matrix_multiply(const struct matrix *matrix, const double *x, double *y);
