#!/bin/bash
# Runs the jobs of docs/best-practice.md on a throwaway cluster, and prints what each kernel and its
# report say. Needs root and two idle cores, for about six minutes.
# usage: tests/bench/best-practice.sh [PATTERN]     only the jobs whose line below matches
set -euo pipefail
checkout=$(realpath "$(dirname "$0")/../..")
cluster=$checkout/tests/cluster/cluster
dir=$("$cluster" start --nodes 1 --until $$)
trap '"$cluster" stop "$dir"' EXIT
cp -r "$checkout/kernels" "$dir/home/alice"
cd "$dir/home/alice"
reference_blas=$(echo /usr/lib/*/blas/libblas.so.3)

as_user() {
    "$cluster" run "$dir" env KERNELS="$dir/bin" "$@" </dev/null
}

# job SBATCH_ARGUMENT...
job() {
    local id
    echo "== $*"
    id=$(as_user sbatch --parsable --profit-report -e /dev/null "$@")
    while [[ -n $(as_user squeue -h) ]]; do sleep 1; done
    cat "slurm-$id.out"
    as_user profit report --format json "$id" | jq -r '
        def percent: if . then "\(. * 100 | round)%" else "-" end;
        "  CPU use \(.summary.cpu_use | percent); " +
            ([.time | to_entries[] | "\(.key) \(.value | percent)"] | join(", ")),
        (.hotspots[:2][] | "  \(.share | percent) in \(.function) of \(.library)"),
        (.findings[] | "  [\(.id)] \(.text)"), "  \(.suggested_sbatch | join(" "))"'
}

grep -e "${1:-}" <<END | while read -ra arguments; do job "${arguments[@]}"; done
--time=8:00:00 --mem=8G kernels/jobs/stencil-serial.sh
kernels/jobs/matmul.sh naive
kernels/jobs/matmul.sh interchanged
kernels/jobs/matmul.sh blocked
--export=ALL,LD_PRELOAD=$reference_blas kernels/jobs/matmul-blas.sh
kernels/jobs/matmul-blas.sh
kernels/jobs/sparse.sh jacobi-crs
kernels/jobs/sparse.sh jacobi-ellpack
kernels/jobs/sparse.sh cg-crs
kernels/jobs/sparse.sh cg-ellpack
kernels/jobs/compiler.sh -O0
kernels/jobs/compiler.sh -O2
kernels/jobs/compiler.sh -O3
kernels/jobs/compiler.sh -O3 -march=native
kernels/jobs/vector.sh axpy
kernels/jobs/vector.sh dot
kernels/jobs/loops.sh
--cpus-per-task=2 kernels/jobs/stencil-serial.sh
kernels/jobs/stencil-openmp.sh
--export=ALL,OMP_PLACES={0} kernels/jobs/stencil-openmp.sh
kernels/jobs/stencil-mpi.sh uneven
kernels/jobs/stencil-mpi.sh even
kernels/jobs/matmul-mpi.sh
kernels/jobs/records.sh unbuffered
kernels/jobs/records.sh buffered
END
