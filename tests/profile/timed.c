/* A parallel program that times its own useful work, under MPI or OpenMP:
 *     timed STEPS MICROSECONDS PERCENT [clock]
 * In each step the first rank or thread works for about that long, the others for that percentage
 * of it, and then all wait for each other. With "clock" the work is reading the clock, as waiting
 * runtimes do. Each prints "useful RANK SECONDS", in CPU time, so a busy machine does not matter.
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef _OPENMP
#include <omp.h>
#else
#include <mpi.h>
#endif

static double clock_s(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

__attribute__((noinline)) static void work(double seconds, bool only_clock)
{
    volatile double sum = 0;
    for (double until_s = clock_s(CLOCK_MONOTONIC) + seconds; clock_s(CLOCK_MONOTONIC) < until_s;)
        for (int i = 0; !only_clock && i < 1000; i++)
            sum = sum + i;
}

static void others_await(void)
{
#ifdef _OPENMP
#pragma omp barrier
#else
    double mine = 1, all;
    MPI_Allreduce(&mine, &all, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
#endif
}

static void steps_run(int rank, int argc, char **argv)
{
    double step_s = strtod(argv[2], NULL) * 1e-6 * (rank ? strtod(argv[3], NULL) / 100 : 1);
    double useful_s = 0;
    for (long step = strtol(argv[1], NULL, 10); step > 0; step--) {
        double before_s = clock_s(CLOCK_THREAD_CPUTIME_ID);
        work(step_s, argc > 4);
        useful_s += clock_s(CLOCK_THREAD_CPUTIME_ID) - before_s;
        others_await();
    }
    printf("useful %d %.4f\n", rank, useful_s);
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        fputs("usage: timed STEPS MICROSECONDS PERCENT [clock]\n", stderr);
        return 2;
    }
#ifdef _OPENMP
#pragma omp parallel
    steps_run(omp_get_thread_num(), argc, argv);
#else
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    steps_run(rank, argc, argv);
    MPI_Finalize();
#endif
    return 0;
}
