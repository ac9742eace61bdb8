#!/bin/sh
# sbatch kernels/jobs/loops.sh
# Runs each pair; the hot functions in the report then compare the time of equal work.
#SBATCH --profit-report
#SBATCH --ntasks=1 --mem=500M --time=5
for pair in interchange fusion blocking padding unswitch peeling hoisting collapse reduction outer; do
    for version in before after; do
        "${KERNELS:-build/kernels}"/loops --steps 1000 "$@" "$pair-$version" || exit
    done
done
