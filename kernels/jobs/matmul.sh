#!/bin/sh
# sbatch kernels/jobs/matmul.sh [naive|interchanged|blocked]
#SBATCH --profit-report
#SBATCH --ntasks=1 --mem=500M --time=5
"${KERNELS:-build/kernels}"/matmul --size 1500 --seconds 12 "$@"
