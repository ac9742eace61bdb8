#!/usr/bin/env bats
# bats file_tags=concurrent
# Jobs too long or too wide to run: the sampler's own code on a simulated clock and machine.
# tests/simulator/solver.h says what the simulated program does.

load helpers

setup() { cd "$BATS_TEST_TMPDIR" && site_config </dev/null; }

simulate() {
    "$PROFIT_BUILD/bench/simulate" "$@"
}

@test "over six hours, in which rows widen and samples grow rare, the numbers stay true" {
    simulate --cpus 8 --seconds 21600 --interval 5 --use 1 spool job.sqlite
    read_report job.sqlite
    local writing_s=$((6 * 240))
    assert_near .summary.cpu_s "8 * (21600 - 0.8 * $writing_s)" 0.1
    assert_near '.nodes[0].write_bytes' "8 * 4 * $MIB * $writing_s" 0.1
    assert_near '.nodes[0].io_wait_s' "8 * 0.8 * $writing_s" 25
    assert_mib .summary.memory_peak_bytes $((8 * 900))
    assert_near .time.mpi 0.12 0 0.01
    assert_near .time.system 0.02 0 0.01
    assert_json '.hotspots[0].function == "solver_routine_10"'
    assert_near '.hotspots[0].share' '0.86 * 0.2' 0 0.01
}

@test "energy is whole though its counters wrap" {
    simulate --cpus 2 --seconds 21600 --interval 30 --use 1 spool job.sqlite
    read_report job.sqlite
    assert_near '.energy.cpu_kwh * 3.6e6' '2 * (50 * 21600 + 2 * (21600 - 0.8 * 6 * 240))' 0.1
}

@test "a hundred nodes have tasks of their own, and add up" {
    simulate --nodes 100 --cpus 4 --seconds 600 --use 0.5 spool job.sqlite
    read_report job.sqlite
    assert_near .summary.cpu_s '100 * 4 * 300' 0.2
    assert_equal "$(sqlite3 job.sqlite 'SELECT count(DISTINCT task), complete FROM task, job')" '400|1'
}
