#include "kernels/ranks.h"

#include <mpi.h>

static double shared_now_s(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    double now_s = kernel_now_s();
    MPI_Bcast(&now_s, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    return now_s;
}

struct ranks ranks_start(struct kernel *kernel, int argc, char **argv)
{
    struct ranks ranks;
    kernel_parse(kernel, argc, argv);
    kernel->clock = shared_now_s;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &ranks.self);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks.count);
    return ranks;
}

int ranks_finish(const struct kernel *kernel, struct ranks ranks, struct kernel_result result)
{
    double error = result.error;
    MPI_Reduce(&error, &result.error, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
    int status = ranks.self == 0 ? kernel_report(kernel, result) : 0;
    MPI_Finalize();
    return status;
}
