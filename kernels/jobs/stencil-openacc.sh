#!/bin/sh
# sbatch kernels/jobs/stencil-openacc.sh [resident|copying]
#SBATCH --profit-report
#SBATCH --ntasks=1 --gpus=1 --mem=2G --time=5
"${KERNELS:-build/kernels}"/stencil-openacc --size 8000 --seconds 12 "$@"
