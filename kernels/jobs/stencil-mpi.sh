#!/bin/sh
# sbatch --ntasks=N kernels/jobs/stencil-mpi.sh [even|uneven]
#SBATCH --profit-report
#SBATCH --ntasks=2 --mem-per-cpu=250M --time=5
mpirun "${KERNELS:-build/kernels}"/stencil-mpi --size 2000 --seconds 12 "$@"
