#!/bin/sh
# sbatch kernels/jobs/stencil-serial.sh
#SBATCH --profit-report
#SBATCH --ntasks=1 --mem=500M --time=5
"${KERNELS:-build/kernels}"/stencil-serial --size 2000 --seconds 12 "$@"
