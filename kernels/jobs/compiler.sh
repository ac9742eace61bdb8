#!/bin/sh
# sbatch kernels/jobs/compiler.sh -O3 -march=native
# Builds the serial stencil with those options, on the node, since "native" means the CPU that compiles.
#SBATCH --profit-report
#SBATCH --ntasks=1 --mem=500M --time=5
set -e
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
${CC:-cc} -g "$@" -I. -o "$folder/stencil" kernels/kernel.c kernels/stencil/heat.c \
    kernels/stencil/serial.c -lm
"$folder/stencil" --size 150 --seconds "${STENCIL_SECONDS:-12}"
