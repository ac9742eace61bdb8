/* paced compute|latency SECONDS: an MPI job that can tell how much it was held up on a machine
 * whose own speed wanders. It times each of its chunks of work, which last some microseconds.
 * Whatever interrupts it spoils few of them, so the median of 2,000 in a row is the undisturbed
 * pace of that moment. Prints the seconds that it took for each chunk, and its time over that at
 * this pace. */
#include <err.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    WINDOW_CHUNKS = 2000,
    STEP_CHUNKS = 100, /* between two exchanges of the compute-bound job */
    CHUNKS_PER_S_MOST = 400000,
    POINTS = 32768,
    CHUNK_EXCHANGES = 32
};

static double points[2][POINTS];

static void exchange(void)
{
    double sum;
    MPI_Allreduce(&points[0][1], &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void chunk_compute(int chunk)
{
    const double *now = points[chunk % 2];
    double *next = points[!(chunk % 2)];
    for (int i = 1; i < POINTS - 1; i++)
        next[i] = 0.25 * (now[i - 1] + now[i + 1]) + 0.5;
}

static void window_run(bool computes, float *chunk_s)
{
    for (int chunk = 0; chunk < WINDOW_CHUNKS; chunk++) {
        double start_s = MPI_Wtime();
        if (computes)
            chunk_compute(chunk);
        for (int i = 0; !computes && i < CHUNK_EXCHANGES; i++)
            exchange();
        chunk_s[chunk] = (float)(MPI_Wtime() - start_s);
        if (computes && chunk % STEP_CHUNKS == 0)
            exchange();
    }
}

static int float_compare(const void *left, const void *right)
{
    float a = *(const float *)left, b = *(const float *)right;
    return (a > b) - (a < b);
}

/* The slower rank sets the pace. */
static double undisturbed_s(float *chunk_s, size_t chunks)
{
    double total_s = 0;
    for (float *window = chunk_s; window < chunk_s + chunks; window += WINDOW_CHUNKS) {
        float median_s;
        qsort(window, WINDOW_CHUNKS, sizeof *window, float_compare);
        MPI_Allreduce(window + WINDOW_CHUNKS / 2, &median_s, 1, MPI_FLOAT, MPI_MAX, MPI_COMM_WORLD);
        total_s += (double)median_s * WINDOW_CHUNKS;
    }
    return total_s;
}

int main(int argc, char **argv)
{
    double seconds = argc == 3 ? strtod(argv[2], NULL) : 0;
    if (!(seconds > 0 && seconds <= 600))
        errx(2, "usage: paced compute|latency SECONDS");
    size_t most = (size_t)(seconds * CHUNKS_PER_S_MOST) + WINDOW_CHUNKS, chunks = 0;
    float *chunk_s = malloc(most * sizeof *chunk_s);
    if (!chunk_s)
        err(EXIT_FAILURE, "cannot hold the times");
    memset(chunk_s, 1, most * sizeof *chunk_s);
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    exchange();
    double start_s = MPI_Wtime(), elapsed_s = 0;
    for (; elapsed_s < seconds && chunks + WINDOW_CHUNKS <= most; chunks += WINDOW_CHUNKS) {
        window_run(strcmp(argv[1], "compute") == 0, chunk_s + chunks);
        elapsed_s = MPI_Wtime() - start_s;
        MPI_Bcast(&elapsed_s, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    }
    double paced_s = undisturbed_s(chunk_s, chunks);
    if (rank == 0)
        printf("%.6g %.6f\n", elapsed_s / (double)chunks, elapsed_s / paced_s);
    free(chunk_s);
    return MPI_Finalize();
}
