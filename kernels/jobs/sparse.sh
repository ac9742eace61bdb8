#!/bin/sh
# sbatch kernels/jobs/sparse.sh [jacobi-crs|jacobi-ellpack|cg-crs|cg-ellpack]
#SBATCH --profit-report
#SBATCH --ntasks=1 --mem=500M --time=5
export OMP_NUM_THREADS="${SLURM_CPUS_PER_TASK:-1}" OMP_PLACES="${OMP_PLACES:-cores}"
"${KERNELS:-build/kernels}"/sparse --size 1000 --seconds 12 "$@"
