#!/usr/bin/env bats
# bats file_tags=concurrent
# Hardware counters through the real PAPI. With soft-pmu.so every event counts nanoseconds of CPU time.

load helpers
load profile

setup_file() { cluster_start; }
teardown_file() { cluster_stop; }

setup() {
    skip_if_perf_is_forbidden
    cluster_enter
    SOFT_PMU=--export=ALL,LD_PRELOAD=$CLUSTER/bin/soft-pmu.so
    STOLEN_BEFORE_S=$(stolen_s)
}

stolen_s() {
    awk -v ticks="$(getconf CLK_TCK)" '$1 == "cpu" { print $9 / ticks }' /proc/stat
}

# assert_counted EXPRESSION SECONDS: within 10%. In a virtual machine the task clock also runs while
# the host has taken the CPU away, so it may be higher by as much as the host took.
assert_counted() {
    assert_between "$1" "0.9 * $2" "1.1 * $2 + $(stolen_s) - $STOLEN_BEFORE_S"
}

has_pmu() {
    perf stat -e instructions:u true 2>&1 | grep -qE '^ *[0-9][0-9,.]* +[a-z_/]*instructions'
}

# Each workload sleeps first, for the counters to be attached however busy the machine is.
@test "threads, children and orphans are counted once, on every node" {
    run_job -N2 "$SOFT_PMU" <<<'srun workload sleep 2 threads 2 0.3 children 3 0.1 orphan 0.3'
    assert_counted '.counters.PAPI_TOT_INS / 1e9' 2.4
    assert_counted "$(sql "SELECT total(covered_cpu_s) FROM counter WHERE event = 'PAPI_TOT_INS'")" 2.4
    assert_equal "$(notes_of counters)" ""
    assert_equal "$(sql 'SELECT max(multiplexed) FROM counter')" 0
}

@test "threads and processes that started before the counters are counted once" {
    run_job "$SOFT_PMU" <<<'sh -c "workload sleep 2 children 5 0.1 & workload sleep 2 burn 0.5; wait"'
    assert_counted '.counters.PAPI_TOT_CYC / 1e9' 1
}

@test "named events replace the default, and an unknown one gets a note" {
    run_job "$SOFT_PMU" --profit-events=perf::INSTRUCTIONS,NO_SUCH_EVENT <<<'workload sleep 2 burn 0.5'
    assert_json '.counters | keys == ["perf::INSTRUCTIONS"]'
    assert_counted '.counters["perf::INSTRUCTIONS"] / 1e9' 0.5
    [[ $(notes_of counters) == "absent: this CPU has no event NO_SUCH_EVENT"* ]]
}

@test "events that take turns on a counter are scaled up, and labelled" {
    run_job "$SOFT_PMU,SOFT_PMU_SHARED=1" <<<'workload sleep 2 threads 2 0.3'
    assert_counted '.counters.PAPI_TOT_INS / 1e9' 0.6
    assert_equal "$(sql 'SELECT min(multiplexed) FROM counter')" 1
}

@test "near the memory limit no helper runs, and names come once the tasks have ended" {
    run_job "$SOFT_PMU" --mem=150M <<<'workload hold 100 burn 0.5 sleep 3'
    assert_json '.job.state == "COMPLETED" and any(.hotspots[]; .function != null)'
    assert_equal "$(notes_of counters)" "missing: not read while the job was near its memory limit"
    assert_equal "$(notes_of hotspots)" ""
}

@test "--profit-events=none counts nothing" {
    run_job "$SOFT_PMU" --profit-events=none <<<'workload sleep 1 burn 0.1'
    assert_equal "$(sql 'SELECT count(*) FROM counter')" 0
}

@test "real counters agree with perf stat, or the report says that there are none" {
    need_program perf
    if ! has_pmu; then
        run_job <<<'workload sleep 2'
        assert_equal "$(sql 'SELECT count(*) FROM counter')" 0
        [[ $(notes_of counters) == "absent: this node offers no hardware counters"* ]]
        return
    fi
    run_job <<<'sleep 2; perf stat -x, -o stat -e instructions:u hot first 3'
    assert_near .counters.PAPI_TOT_INS "$(awk -F, '/instructions/ { s += $1 } END { print s }' stat)" 10
}
