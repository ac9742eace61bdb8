#!/usr/bin/env bats
# bats file_tags=concurrent
# Hot functions, their lines and their vectors, for programs whose use of time is known.

load helpers
load profile

setup() {
    skip_if_perf_is_forbidden
    cd "$BATS_TEST_TMPDIR" || return
    site_config </dev/null
}

library_s() {
    sql "SELECT total(cpu_s) FROM hotspot WHERE library = '$1' AND function IS NULL"
}

@test "the top functions agree with perf report on the same run, and with the program" {
    need_program perf
    # perf's own work is no part of what it reports, so shares are of the program's functions.
    profit_run -- perf record -q -N -e cpu-clock:u -F 499 hot first 1 second 0.6 third 0.4
    perf report --stdio -q --sort symbol >perf.txt
    local total name
    total=$(sql "SELECT total(cpu_s) FROM hotspot WHERE library = 'hot'")
    for name in first second third; do
        assert_near "100 * $(function_s $name) / $total" "$(awk "\$3 == \"$name\" { print \$1 + 0 }" perf.txt)" 0 3
    done
    assert_near "$(function_s first) / $total" 0.5 0 0.03
    assert_json '.hotspots[0] | .function == "first" and .library == "hot"'
}

@test "a scalar and a vectorised build of one loop are told apart, at the loop's lines" {
    local line
    line=$(grep -n 'ys\[i\] = ' "$CHECKOUT/tests/profile/hot.c" | cut -d: -f1)
    profit_run -- hot-scalar axpy 0.7
    assert_equal "$(sql "SELECT scalar_share > 0.95, float_share > 0.2,
        location IN ('hot.c:$((line - 1))', 'hot.c:$line') FROM hotspot WHERE function = 'axpy'")" "1|1|1"
    assert_finding not-vectorised

    profit_run -- hot axpy 0.7
    assert_equal "$(sql "SELECT scalar_share < 0.05, vector_bits FROM hotspot
        WHERE function = 'axpy'")" "1|128"
    refute_finding not-vectorised
}

@test "a library that is loaded later has demangled names; stripped and generated code has none" {
    profit_run -- hot-stripped first 0.6 "$PROFIT_BUILD/workloads/libsolver.so" 0.6 generated 0.6
    assert_near "$(library_s hot-stripped)" 0.6 10
    assert_near "$(function_s solver::step)" 0.6 10
    assert_near "$(library_s '[generated code]')" 0.6 10
}

@test "a program that is deleted while it runs keeps its names" {
    cp "$(command -v hot)" gone
    profit_run -- sh -c 'exec 3<gone; rm gone; exec /proc/self/fd/3 first 2.5'
    assert_near "$(function_s first)" 2.5 10
}

@test "a program in a container keeps its names after the container has gone" {
    unshare -Urmpf true || skip "no user namespaces"
    mkdir image
    profit_run -- unshare -Urmpf sh -c \
        "mount -t tmpfs none image && cp $(command -v hot) image/app && image/app second 2.5"
    assert_near "$(function_s second)" 2.5 10
    assert_equal "$(sql "SELECT library FROM hotspot WHERE function = 'second'")" app
}

@test "a program that was overwritten after it ran is not given the new one's names" {
    cp "$(command -v hot-stripped)" app
    profit_run -- sh -c "./app first 0.3; cp $(command -v hot-scalar) app"
    assert_equal "$(sql "SELECT count(function) FROM hotspot WHERE library = 'app'")" 0
    assert_near "$(library_s app)" 0.3 15
}

@test "a damaged symbol table costs only names" {
    cp "$(command -v hot)" app
    # The section headers are at the end, and running needs none of them.
    head -c 1500 /dev/zero | tr '\0' '\377' |
        dd of=app bs=1500 seek=$(($(stat -c %s app) - 1500)) oflag=seek_bytes conv=notrunc status=none
    profit_run -- ./app first 0.5
    assert_near "$(library_s app)" 0.5 10
}

@test "when naming hangs, the run ends all the same, with libraries for names" {
    cp -r "$PROFIT_BUILD/root" root
    printf '#!/bin/sh\nexec sleep 600\n' >"$(find root -name profit-symbols)"
    PATH=$(dirname "$(find "$PWD/root" -name profit -type f -perm -u+x)"):$PATH
    SECONDS=0
    profit_run -- hot first 0.5
    ((SECONDS < 60))
    assert_near "$(library_s hot)" 0.5 10
    [[ $(notes_of hotspots) == "bound: some functions may lack their names"*"took too long" ]]
}

@test "processes too short to be sampled are owned up to" {
    # shellcheck disable=SC2016 # the loop runs until its children have used 3 s in user mode
    profit_run -- bash -c 'until read -ra stat </proc/$$/stat; ((stat[15] >= 300)); do /bin/true; done'
    [[ $(notes_of hotspots) == "bound: samples cover under "* ]]
}

@test "an interpreter's time is told from the program's own" {
    profit_run -- bash -c 'for ((i = 0; i < 300000; i++)); do :; done'
    assert_between "$(sql 'SELECT total(interpreter_s) / total(own_s + interpreter_s) FROM thread_time')" 0.9 1
}

@test "where perf events are forbidden the rest works, and nothing is called productive" {
    export OMP_NUM_THREADS=2 OMP_WAIT_POLICY=active JOB=run
    without-perf profit run -o profit-run -- timed-openmp 25 20000 20 >out 2>err
    read_report profit-run.sqlite
    assert_json '.summary.cpu_s > 0.1 and .time.compute == null and .hotspots == []'
    [[ $(notes_of hotspots) == forbidden:*kernel.perf_event_paranoid*2* ]]
    grep -q kernel.perf_event_paranoid profit-run.txt
}

@test "hotspots = no turns sampling off" {
    site_config <<<$'[sampler]\nhotspots = no'
    profit_run -- hot first 0.3
    assert_json '.time.compute == null and .hotspots == []'
    assert_equal "$(notes_of hotspots)" "absent: the site's configuration says hotspots = no"
}

@test "profit mark splits a run into phases, and a label may recur" {
    profit_run -- sh -c 'profit mark a; hot first 0.4; profit mark b; hot second 0.6; profit mark a; hot third 0.4'
    assert_equal "$(sql 'SELECT group_concat(label) FROM phase')" a,b,a
    assert_near "$(sql "SELECT total(own_s) FROM thread_time WHERE phase = 'a'")" 0.8 10
    assert_near "$(sql "SELECT total(own_s) FROM thread_time WHERE phase = 'b'")" 0.6 10
}

@test "profit mark never fails a script, unless it is miswritten" {
    run -0 env -u SLURM_PROFIT_SPOOL profit mark solve
    assert_equal "$output" ""
    run -0 env SLURM_PROFIT_SPOOL="$PWD/gone" profit mark solve
    assert_equal "$output" "profit: cannot make $PWD/gone/marks: No such file or directory"
    run -2 profit mark two words
    assert_equal "$output" "profit: give one label, in quotes if it has spaces"
}
