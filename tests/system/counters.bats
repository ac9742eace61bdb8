#!/usr/bin/env bats
# bats file_tags=concurrent
# Hardware counters through the real PAPI. With soft-pmu.so every event counts nanoseconds of CPU time.

load helpers
load profile
load stand-in

setup_file() {
    cluster_start --plugstack default=on
    ((EUID == 0)) || return 0
    site_config <<<$'[output]\nmin_length = 0'
    wrap_program "$(installed profit-papi)" "LD_PRELOAD=$CLUSTER/bin/soft-pmu.so"
}

teardown_file() { cluster_stop; }

setup() {
    skip_if_perf_is_forbidden
    cluster_enter
    SOFT_PMU=--export=ALL,SOFT_PMU=1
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

# assert_all_counted SECONDS: the count is right for the CPU time that it claims to cover. That is
# no more than SECONDS, which is each thread's once, and lacks little but the threads' starts.
assert_all_counted() {
    local covered
    covered=$(sql "SELECT total(covered_cpu_s) FROM counter WHERE event = 'PAPI_TOT_INS'")
    assert_counted "$covered" "$1"
    assert_counted '.counters.PAPI_TOT_INS / 1e9' "$1"
    assert_near '.counters.PAPI_TOT_INS / 1e9' "$covered" 3
}

# PAPI starts with the first thread, which takes it longer on a busy machine.
@test "threads, children and orphans are counted once, on every node" {
    run_job -N2 "$SOFT_PMU" <<<'srun workload burn 1 threads 2 1 children 1 1 orphan 2'
    assert_all_counted 12
    assert_equal "$(sql 'SELECT max(multiplexed) FROM counter')" 0
}

@test "where PAPI does not know the CPU, the kernel's own events are counted" {
    run_job "$SOFT_PMU,LIBPFM_FORCE_PMU=perf" <<<'workload burn 2'
    assert_all_counted 2
    assert_json '.counters | keys == ["PAPI_BR_INS", "PAPI_BR_MSP", "PAPI_TOT_CYC", "PAPI_TOT_INS"]'
    [[ $(notes_of counters) == "absent: PAPI does not know this CPU"* ]]
}

@test "named events replace the default, and an unknown one gets a note" {
    run_job "$SOFT_PMU" --profit-events=perf::INSTRUCTIONS,NO_SUCH_EVENT <<<'workload burn 2'
    assert_json '.counters | keys == ["perf::INSTRUCTIONS"]'
    assert_counted '.counters["perf::INSTRUCTIONS"] / 1e9' 2
    [[ $(notes_of counters) == "absent: this CPU has no event NO_SUCH_EVENT"* ]]
}

@test "events that have to give way to others are scaled up" {
    run_job "$SOFT_PMU,SOFT_PMU_SHARED=1" <<<'workload burn 2'
    assert_all_counted 2
}

@test "more events than counters take turns, and are scaled up and labelled" {
    run_job "$SOFT_PMU,SOFT_PMU_COUNTERS=1" --profit-events=perf::CYCLES,PAPI_TOT_INS <<<'workload burn 4'
    assert_all_counted 4
    assert_counted '.counters["perf::CYCLES"] / 1e9' 4
    assert_equal "$(sql 'SELECT min(multiplexed) FROM counter')" 1
}

@test "a program that switches often gets no counters" {
    run_job "$SOFT_PMU,SOFT_PMU_LOG=$PWD/opened" <<<'timeout 2 switching futex 1000000000000 || true'
    [[ ! -s opened ]]
    assert_equal "$(sql 'SELECT count(*) FROM counter')" 0
}

@test "a job that counts for itself is left to it: with perf events, or with LIKWID" {
    need_program perf
    cp "$(command -v bash)" likwid-perfctr
    local script
    for script in 'perf stat -o stat -e task-clock:u hot first 1' './likwid-perfctr -c "hot first 1; true"'; do
        run_job "$SOFT_PMU,SOFT_PMU_LOG=$PWD/opened" <<<"$script"
        [[ ! -s opened ]]
        assert_equal "$(notes_of counters)" "absent: the job used perf events or the counters itself"
        assert_near "$(function_s first)" 1 10
    done
}

@test "a job that did not ask for a report is sampled, but not counted" {
    submit_plain "$SOFT_PMU,SOFT_PMU_LOG=$PWD/opened" <<<'hot first 1; srun hot first 1'
    finish_job COMPLETED
    [[ ! -s opened ]]
    assert_near "$(function_s first)" 2 10
}

@test "near the memory limit no helper runs, and names come once the tasks have ended" {
    run_job "$SOFT_PMU" --mem=150M <<<'workload hold 100 burn 0.5 sleep 3'
    assert_json '.job.state == "COMPLETED" and any(.hotspots[]; .function != null)'
    assert_equal "$(notes_of counters)" "missing: not read while the job was near its memory limit"
    assert_equal "$(notes_of hotspots)" ""
}

@test "--profit-events=none counts nothing" {
    run_job "$SOFT_PMU" --profit-events=none <<<'workload burn 1'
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
    # The loop's instructions are the same in each run, and profit steps aside for perf.
    local loop=(awk 'BEGIN { for (i = 0; i < 100000000; i++) sum += i }')
    perf stat -x, -o stat -e instructions:u "${loop[@]}"
    run_job <<<"${loop[*]@Q}"
    assert_near .counters.PAPI_TOT_INS "$(awk -F, '/instructions/ { s += $1 } END { print s }' stat)" 10
}
