/* A well-balanced program of MPI ranks with OpenMP threads: hybrid STEPS, of some 10 ms each. */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    double total = 0;
    for (long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 0; steps > 0; steps--) {
        double sum = 0;
#pragma omp parallel reduction(+ : sum)
        for (int i = 1; i <= 6000000; i++)
            sum += 1.0 / i;
        MPI_Allreduce(&sum, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return total > 0 ? 0 : 1;
}
