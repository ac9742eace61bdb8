#!/bin/sh
# sbatch kernels/jobs/records.sh [unbuffered|buffered]
#SBATCH --profit-report
#SBATCH --ntasks=1 --mem=500M --time=5
"${KERNELS:-build/kernels}"/records --seconds 12 "$@"
