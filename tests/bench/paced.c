/* paced compute|latency SECONDS: an MPI job that can tell how much it was held up, on a machine
 * whose own speed wanders. It times each of its chunks of work, which last some microseconds. One
 * that took a microsecond more than the median of the 25 around it was interrupted, and would have
 * taken that median. Prints the mean seconds of a chunk, and its run time over that with no
 * interruption. */
#include <err.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    WINDOW_CHUNKS = 25,
    STEP_CHUNKS = 200, /* between two exchanges of the compute-bound job */
    CHUNKS_PER_S_MOST = 1000000,
    CHUNK_POINTS = 2048,
    CHUNK_EXCHANGES = 8
};

static const float INTERRUPTION_LEAST_S = 1e-6F;

static double points[16][CHUNK_POINTS];

static void exchange(void)
{
    double sum;
    MPI_Allreduce(&points[0][1], &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void chunk_compute(int chunk)
{
    double *row = points[chunk % 16];
    for (int i = 1; i < CHUNK_POINTS; i++)
        row[i] = 0.25 * (row[i - 1] + row[i]) + 0.5;
}

static void step_run(bool computes, float *chunk_s)
{
    double start_s = MPI_Wtime();
    for (int chunk = 0; chunk < STEP_CHUNKS; chunk++) {
        if (computes)
            chunk_compute(chunk);
        for (int i = 0; !computes && i < CHUNK_EXCHANGES; i++)
            exchange();
        double end_s = MPI_Wtime();
        chunk_s[chunk] = (float)(end_s - start_s);
        start_s = end_s;
    }
}

static int float_compare(const void *left, const void *right)
{
    float a = *(const float *)left, b = *(const float *)right;
    return (a > b) - (a < b);
}

/* The slower rank sets the pace of a step. */
static double undisturbed_s(float *chunk_s, size_t chunks)
{
    double total_s = 0;
    for (float *step = chunk_s; step < chunk_s + chunks; step += STEP_CHUNKS) {
        double own_s = 0, step_s;
        for (float *window = step; window < step + STEP_CHUNKS; window += WINDOW_CHUNKS) {
            qsort(window, WINDOW_CHUNKS, sizeof *window, float_compare);
            float median_s = window[WINDOW_CHUNKS / 2];
            for (int i = 0; i < WINDOW_CHUNKS; i++)
                own_s += window[i] > median_s + INTERRUPTION_LEAST_S ? median_s : window[i];
        }
        MPI_Allreduce(&own_s, &step_s, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        total_s += step_s;
    }
    return total_s;
}

int main(int argc, char **argv)
{
    double seconds = argc == 3 ? strtod(argv[2], NULL) : 0;
    if (!(seconds > 0 && seconds <= 600))
        errx(2, "usage: paced compute|latency SECONDS");
    size_t most = (size_t)(seconds * CHUNKS_PER_S_MOST) + STEP_CHUNKS, chunks = 0;
    float *chunk_s = malloc(most * sizeof *chunk_s);
    if (!chunk_s)
        err(EXIT_FAILURE, "cannot hold the times");
    memset(chunk_s, 1, most * sizeof *chunk_s);
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    exchange();
    double start_s = MPI_Wtime(), elapsed_s = 0;
    for (; elapsed_s < seconds && chunks + STEP_CHUNKS <= most; chunks += STEP_CHUNKS) {
        step_run(strcmp(argv[1], "compute") == 0, chunk_s + chunks);
        elapsed_s = MPI_Wtime() - start_s;
        MPI_Allreduce(MPI_IN_PLACE, &elapsed_s, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    }
    double paced_s = undisturbed_s(chunk_s, chunks);
    if (rank == 0)
        printf("%.6g %.6f\n", elapsed_s / (double)chunks, elapsed_s / paced_s);
    free(chunk_s);
    return MPI_Finalize();
}
