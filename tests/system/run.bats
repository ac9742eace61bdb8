#!/usr/bin/env bats
# bats file_tags=concurrent
# `profit run` measures a command without Slurm, and stays out of its way.

load helpers
load profile

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export HOME=$PWD/home
    site_config </dev/null
}

@test "standard input reaches the command, and only the three files are left" {
    run -0 --separate-stderr profit run -o job -- tr a-z A-Z <<<quiet
    assert_equal "$output" QUIET
    assert_equal "$(echo job*)" "job.pdf job.sqlite job.txt"
    assert_equal "$(find home/.cache/profit -mindepth 1)" ""
}

@test "orphans and children that nobody waits for are counted, once" {
    profit_run -- workload orphan 1 unwaited 5 0.1 children 5 0.1
    assert_cpu_s .summary.cpu_s 2
}

@test "where perf events are forbidden, waited-for time is whole and is called a bound" {
    without-perf profit run -o job -- workload orphan 0.5 children 20 0.025 2>err
    read_report job.sqlite
    assert_cpu_s .summary.cpu_s 1
    grep -i 'CPU time is a lower bound' job.txt
}

@test "each program of a pipeline has its own CPU time, memory and bytes" {
    cp "$(command -v workload)" first
    cp first second
    profit_run -- sh -c './first hold 80 burn 1 write data 30 sleep 2; ./second burn 0.5 read data sleep 2'
    assert_cpu_s '.programs[] | select(.name == "first") | .cpu_s' 1
    assert_cpu_s '.programs[] | select(.name == "second") | .cpu_s' 0.5
    assert_mib '.programs[] | select(.name == "first") | .memory_peak_bytes' 80
    assert_near "(.programs[] | select(.name == \"first\") | .write_bytes) / $MIB" 30 2
    assert_near "(.programs[] | select(.name == \"second\") | .read_bytes) / $MIB" 30 2
}

@test "a signal is passed on, ends profit the same way, and leaves a report" {
    profit run -o job -- workload touch running sleep 600 2>err &
    eventually test -e running
    kill -TERM $!
    local status=0
    wait $! || status=$?
    assert_equal "$status" 143
    read_report job.sqlite
    assert_json '.job.state == "CANCELLED"'
}

@test "a command that cannot be run gives the shell's status, one line and no report" {
    run -127 profit run -- ./absent
    assert_equal "$output" "profit: cannot run ./absent: No such file or directory"
    touch plain
    run -126 profit run -- ./plain
    assert_equal "$(find . -name 'profit-*' -o -name job)" ""
}

@test "bad options and folders are refused before the command runs" {
    run -2 profit run --interval 1,5 -- touch ran
    [[ $output == *--interval*1,5* ]]
    run -2 profit run
    run -125 profit run -o absent/job -- touch ran
    [[ $output == *absent*"No such file"* ]]
    [[ ! -e ran ]]
}
