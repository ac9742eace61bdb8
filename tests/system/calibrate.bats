#!/usr/bin/env bats
# `profit calibrate`. tests/bench/calibrate.sh judges its figures against likwid-bench.

load helpers

value() {
    sed -n "s/^#\?$1 = \([^;]*[^; ]\).*/\1/p" <<<"$output"
}

@test "calibrate prints a stanza for the cores that it may use, whatever OpenMP is told" {
    cpu=$(taskset -pc $$ | grep -oP ': \K\d+')
    OMP_NUM_THREADS=64 run --separate-stderr \
        taskset -c "$cpu" profit calibrate --name small --seconds 0.5
    # shellcheck disable=SC2154 # set by run
    [[ $status == 0 && ${lines[0]} == '[roofline small]' ||
        $stderr == *'other programs were using'* && ${lines[0]} == '#[roofline small]' ]]
    assert_equal "$(value cores)" 1
    # No core of this century lies outside these, and no memory is as fast as a first-level cache.
    jq -en "$(value flops) > 1e8 and $(value flops) < 5e11 and $(value memory_bytes_per_s) > 1e8 and
        $(value l1_bytes_per_s) > $(value memory_bytes_per_s)"
    (($(lscpu -p=core | grep -v '^#' | sort -u | wc -l) == 1)) ||
        [[ $stderr == *"only 1 of this node's"* ]]
    site_config <<<"${output//#/}"
    profit explain
}

@test "calibrate fails, and comments its figures out, when another program has the core too" {
    cpu=$(taskset -pc $$ | grep -oP ': \K\d+')
    taskset -c "$cpu" workload burn 100 3>&- &
    run --separate-stderr taskset -c "$cpu" profit calibrate --seconds 1
    kill $!
    assert_equal "$status" 1
    [[ $stderr == *'other programs were using these cores'* ]]
    assert_equal "$(grep -vc '^#' <<<"$output")" 0
}

@test "the peak loops do all the work that they count" {
    for variant in flops load update; do
        OMP_NUM_THREADS=3 run -0 "$(find "$PROFIT_BUILD/root" -name profit-peak)" \
            --size 100 --steps 7 "$variant"
        [[ $output == *"size=128 steps=7 "*"error=0.0e+00 ok" ]]
    done
}

@test "calibrate refuses a name that would break the configuration, and a bad time" {
    run -2 profit calibrate --name 'a]b'
    [[ $output == "profit: --name needs "*"not 'a]b'" ]]
    run -2 profit calibrate --seconds 0
    assert_equal "$output" "profit: --seconds needs a number from 0.1 to 3600, not '0'"
}
