#!/bin/sh
# sbatch kernels/jobs/vector.sh [axpy|dot]
# From 16 KiB to 256 MiB of data: the bandwidth drops each time that it outgrows a cache.
#SBATCH --profit-report
#SBATCH --ntasks=1 --mem=500M --time=5
export OMP_NUM_THREADS="${SLURM_CPUS_PER_TASK:-1}" OMP_PLACES="${OMP_PLACES:-cores}"
for size in 1024 4096 16384 65536 262144 1048576 4194304 16777216; do
    "${KERNELS:-build/kernels}"/vector --size "$size" --seconds 1.5 "$@" || exit
done
