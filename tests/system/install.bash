# What the tests of each way to install have in common.

# install_from FOLDER: builds that source tree into $CLUSTER/opt, deletes it, and enables the result
# with the line that it ships, in place of the cluster's own copy of the build.
install_from() {
    PREFIX=$CLUSTER/opt
    (
        cd "$1" || exit
        unset MAKEFLAGS MAKELEVEL
        ./configure --prefix="$PREFIX" CFLAGS=-O0 MPICC= MPICH_CC= NVCC= OPENACC_CC= &&
            make install
    ) >"$BATS_TEST_TMPDIR/build.log" 2>&1 || fail "$(tail "$BATS_TEST_TMPDIR/build.log")"
    rm -rf "$1" "${CLUSTER:?}/root"
    cp "$PREFIX/share/profit/plugstack.conf" "$CLUSTER/etc/plugstack.conf"
    as_user env -u PROFIT_CONFIG "$PREFIX/bin/profit" doctor
}

assert_job_is_reported() {
    run_job <<<'srun workload burn 1'
    assert_cpu_s .summary.cpu_s 1
    qpdf --check "profit-$JOB.pdf"
    [[ -s profit-$JOB.txt ]]
}

checkout_make() {
    env -u MAKEFLAGS -u MAKELEVEL make -s -C "$CHECKOUT" BUILD="$PROFIT_BUILD" "$@"
}
