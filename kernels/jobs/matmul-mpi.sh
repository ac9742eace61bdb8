#!/bin/sh
# sbatch --ntasks=N kernels/jobs/matmul-mpi.sh
#SBATCH --profit-report
#SBATCH --ntasks=2 --mem-per-cpu=250M --time=5
mpirun "${KERNELS:-build/kernels}"/matmul-mpi --size 1500 --seconds 12 "$@"
