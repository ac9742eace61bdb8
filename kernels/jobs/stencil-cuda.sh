#!/bin/sh
# sbatch kernels/jobs/stencil-cuda.sh [resident|copying]
#SBATCH --profit-report
#SBATCH --ntasks=1 --gpus=1 --mem=2G --time=5
"${KERNELS:-build/kernels}"/stencil-cuda --size 8000 --seconds 12 "$@"
