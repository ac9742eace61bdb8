#!/usr/bin/env bats
# The worked examples compute the right answers, and their job scripts run.

load helpers

setup() {
    export OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    export OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_btl=^tcp,openib,ofi OMPI_MCA_pml=ob1
    cd "$BATS_TEST_TMPDIR" || return
}

# field NAME: that value in the line that a kernel printed.
field() {
    grep -oP " $1=\K\S+" <<<"$output"
}

# check_variants [LAUNCHER...] PROGRAM: at a size that no vector, tile or rank count divides.
check_variants() {
    local variant variants
    read -ra variants < <("${@: -1}" --help | sed -E '1!d; s/.*S\] ?\[?//; s/[]|]/ /g')
    for variant in "${variants[@]:-}"; do
        run -0 --separate-stderr "$@" --size 67 --steps 3 ${variant:+"$variant"}
        [[ $output == *" $variant"*"size=67 steps=3 "*" ok" ]]
    done
}

@test "every variant of the serial and threaded kernels is right" {
    for program in stencil-serial stencil-openmp vector matmul matmul-blas sparse loops records; do
        check_variants "$program"
    done
    [[ -z $(find . -name 'records-*') ]]
}

@test "the MPI kernels are right on three ranks" {
    check_variants mpirun -n 3 stencil-mpi
    check_variants mpirun -n 3 matmul-mpi
}

@test "the OpenACC stencil is right, with or without a GPU" {
    check_variants stencil-openacc
}

@test "a stencil that leaves out one step of a hundred is found wrong" {
    sed 's/long step = 0/long step = 1/' "$CHECKOUT/kernels/stencil/serial.c" >lazy.c
    cc -I"$CHECKOUT" lazy.c "$CHECKOUT"/kernels/{kernel,stencil/heat}.c -lm
    run -1 ./a.out --size 100 --steps 100
    [[ $output == *" WRONG" ]]
}

@test "a kernel runs for the seconds given, and its rates follow from its size and steps" {
    run -0 stencil-serial --size 100 --seconds 0.3
    assert_equal "$(field flop/byte)" 0.375
    jq -en "$(field seconds) >= 0.3 and
        ($(field GFlop/s) * 1e9 * $(field seconds) / (6 * 100 * 100 * $(field steps)) - 1 | fabs) < 0.01"
}

@test "a bad size or variant is refused in one line" {
    run -2 matmul --size 1e9
    assert_equal "$output" "matmul: --size needs a number from 8 to 40000, not '1e9'"
    run -2 matmul fastest
    assert_equal "$output" "matmul: there is no variant 'fastest'; see --help"
}

@test "the job scripts run their kernels" {
    export KERNELS=$PROFIT_BUILD/kernels
    for job in stencil-{serial,openmp,mpi,openacc} vector matmul{,-blas,-mpi} sparse loops records; do
        run -0 "$CHECKOUT/kernels/jobs/$job.sh" --size 32 --steps 2
        [[ $output == *"$job "*" ok"* ]]
    done
    cd "$CHECKOUT"
    STENCIL_SECONDS=0.01 run -0 kernels/jobs/compiler.sh -O1
    [[ $output == *" ok" ]]
}
