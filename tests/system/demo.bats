#!/usr/bin/env bats
# bats file_tags=concurrent
# What a newcomer runs first.

load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

@test "profit run passes on the output and the exit status" {
    run -7 --separate-stderr profit run -- sh -c 'echo hi; exit 7'
    assert_equal "$output" hi
}

@test "the demo finds what its job wastes" {
    ((EUID == 0)) || skip "Slurm tests need root"
    run -0 "$CHECKOUT/tests/cluster/demo"
    [[ $output == *"$(<profit-demo.txt)"*"$PWD/profit-demo.pdf" ]]
    qpdf --check profit-demo.pdf
    read_report profit-demo.sqlite
    assert_finding idle-node
    assert_finding memory-overrequest
    assert_finding time-overrequest
}
