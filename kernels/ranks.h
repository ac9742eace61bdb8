/* What the MPI kernels share. */
#pragma once

#include "kernels/kernel.h"

struct ranks {
    int self;
    int count;
};

/* Starts MPI, parses the command line and gives the kernel a clock that all ranks agree on. */
struct ranks ranks_start(struct kernel *kernel, int argc, char **argv);

/* Reports the worst error of any rank from rank 0, ends MPI and returns the exit status. */
int ranks_finish(const struct kernel *kernel, struct ranks ranks, struct kernel_result result);
