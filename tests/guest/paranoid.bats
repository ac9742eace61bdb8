#!/usr/bin/env bats
# Sampling on a kernel that forbids perf events to users, as Debian's does, and once an admin allows them.

load helpers
load ../system/profile

setup_file() { cluster_start --nodes 1; }

teardown_file() {
    cluster_stop
    paranoid_set 2
}

setup() { cluster_enter; }

paranoid_set() {
    echo "$1" >/proc/sys/kernel/perf_event_paranoid
}

@test "where perf events are forbidden, the report names the setting and calls nothing productive" {
    paranoid_set 3
    run_job <<<'exec hot first 2'
    assert_json '.summary.cpu_s > 2 and .time.compute == null and .account.productive == null'
    assert_equal "$(notes_of hotspots)" \
        "forbidden: kernel.perf_event_paranoid is 3; an admin can allow sampling by setting it to 2"
    grep -q kernel.perf_event_paranoid "profit-$JOB.txt"
}

@test "the value that the report names is enough" {
    paranoid_set 2
    run_job <<<'exec hot first 2'
    # An emulated CPU misses timer interrupts, so shares are left to tests/system/waiting.bats.
    assert_equal "$(sql 'SELECT library FROM hotspot ORDER BY cpu_s DESC LIMIT 1')" hot
}
