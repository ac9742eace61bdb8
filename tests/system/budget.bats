#!/usr/bin/env bats
# bats file_tags=concurrent
# Perf events go only to threads that can bear them.
# shellcheck disable=SC2016 # the scripts are expanded in the jobs

load helpers
load profile
load stand-in

setup_file() {
    cluster_start
    ((EUID == 0)) || return 0
    # Notes every event that the samplers open on another process.
    wrap_program "$(installed profit-sampler)" "LD_PRELOAD=$CLUSTER/bin/soft-pmu.so"
}

teardown_file() { cluster_stop; }

setup() {
    skip_if_perf_is_forbidden
    cluster_enter
    LOGGED=--export=ALL,SOFT_PMU_LOG=$PWD/opened
}

FOREVER=1000000000000

# The perf events that profit's programs hold.
events_held() {
    as_root sh -c 'for pid in $(pgrep -u alice ^profit-); do ls -l /proc/$pid/fd; done' 2>/dev/null |
        grep -c perf_event || true
}

holds_events() { (($(events_held) > 0)); }
holds_none() { (($(events_held) == 0)); }

# has_used SECONDS: the workload's processes have, together.
has_used() {
    as_root sh -c 'for pid in $(pgrep -x switching); do cat /proc/$pid/stat; done' 2>/dev/null |
        awk -v ticks=$(($1 * $(getconf CLK_TCK))) '{ sum += $14 + $15 + $16 + $17 } END { exit sum < ticks }'
}

workload_end() {
    as_user scancel --batch --signal=TERM "$JOB"
    wait_job
    read_report "profit-$JOB.sqlite"
}

# On one CPU each round takes a switch, however the machine schedules.
assert_left_alone() {
    submit "$LOGGED" <<<"exec switching $1 $FOREVER"
    eventually has_used 2
    workload_end
    [[ ! -s opened ]] || fail "events were opened:" "$(<opened)"
    assert_json '.time.compute == null and .time.system > 0'
    [[ $(notes_of hotspots) == "bound: samples cover under 10% of a step's CPU time: "$2 ]] ||
        fail "$(notes_of hotspots)"
    grep -q 'samples cover under' "profit-$JOB.txt"
}

@test "two processes on a pipe never get an event, and the report says why" {
    assert_left_alone pipe '*sampling would slow them'
}

@test "nor do two threads on a futex" {
    assert_left_alone futex '*sampling would slow them'
}

@test "nor does a program that starts short threads" {
    assert_left_alone threads '*'
}

@test "nor does one that starts short processes" {
    assert_left_alone forks '*'
}

@test "a thread that begins to switch loses its event, and what it starts inherits none" {
    submit "$LOGGED" <<<"exec switching pipe $FOREVER 1"
    eventually has_used 2
    eventually holds_none
    workload_end
    assert_equal "$(sort -u opened | cut -d' ' -f2-)" 'inherit=0'
    assert_near "$(sql "SELECT total(cpu_s) FROM hotspot WHERE library = 'switching'")" 1 15
}

@test "a calm thread gives up its event while another of its step switches without pause" {
    submit -c2 <<<"hot first 600 & workload await go; switching pipe $FOREVER"
    eventually holds_events
    touch go
    eventually holds_none
    as_user scancel "$JOB"
    wait_job
}

# sampler_ticks: the CPU time of the job's sampler.
sampler_ticks() {
    as_root sh -c 'cat /proc/$(pgrep -u alice ^profit-sampler)/stat' | awk '{ print $14 + $15 }'
}

@test "with hotspots = no, a thread that was held only for its counters is let go" {
    site_config <<<$'[sampler]\nhotspots = no'
    submit <<<'hot first 0.5; workload burn 2 touch burnt await go'
    eventually test -e burnt
    site_config </dev/null
    holds_none
    (($(sampler_ticks) < 50))
    touch go
    wait_job
}
