#!/bin/sh
# sbatch kernels/jobs/matmul-blas.sh
#SBATCH --profit-report
#SBATCH --ntasks=1 --mem=500M --time=5
export OMP_NUM_THREADS="${SLURM_CPUS_PER_TASK:-1}" OMP_PLACES="${OMP_PLACES:-cores}"
"${KERNELS:-build/kernels}"/matmul-blas --size 1500 --seconds 12 "$@"
