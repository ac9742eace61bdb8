#!/bin/sh
# sbatch --cpus-per-task=N kernels/jobs/stencil-openmp.sh
#SBATCH --profit-report
#SBATCH --ntasks=1 --cpus-per-task=2 --mem=500M --time=5
export OMP_NUM_THREADS="${SLURM_CPUS_PER_TASK:-1}" OMP_PLACES="${OMP_PLACES:-cores}"
"${KERNELS:-build/kernels}"/stencil-openmp --size 2000 --seconds 12 "$@"
