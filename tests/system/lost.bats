#!/usr/bin/env bats
# bats file_tags=concurrent
# A node is lost, or a part is: the rest is used, and what is missing is named.

load helpers

setup() {
    cluster_start
    cluster_enter
}

teardown() { cluster_stop; }

# Both nodes have used 1 s, and have had the 2 s that a part may lag.
start_job() {
    submit -N2 --no-requeue --mem=8G <<<'srun bash -c \
        "workload hold 100 burn 1 sleep 3.5 touch \$SLURMD_NODENAME await go"'
    eventually test -e n1 -a -e n2
}

# As in a power cut, every process of the node dies without a last word.
lose_node() {
    as_root sh -c 'all=$(pgrep --ns "$0" --nslist uts); kill -STOP $all; kill -KILL $all; true' \
        "$(<"$CLUSTER/state/$1.pid")"
    as_root scontrol update NodeName="$1" State=DOWN Reason=lost
}

report_from_parts() {
    REPORT=$BATS_TEST_TMPDIR/report.json
    as_user profit report --format json "$JOB" >"$REPORT"
}

part_of() {
    find "$CLUSTER/home/alice/.cache/profit" -type f -name "*$1*"
}

@test "the second node is lost" {
    start_job
    lose_node n2
    finish_job NODE_FAIL
    assert_json '.job.state == "NODE_FAIL"'
    assert_cpu_s '.nodes[1].cpu_s' 1
    assert_equal "$(sql 'SELECT complete FROM job')" 0
    refute_asking_for_less
}

@test "the first node is lost, and profit report makes the report from the parts" {
    start_job
    lose_node n1
    wait_job
    [[ ! -e profit-$JOB.sqlite ]]
    report_from_parts
    assert_json '.job.state == "NODE_FAIL"'
    assert_cpu_s '.nodes[1].cpu_s' 1
    assert_mib '.nodes[].memory_peak_bytes' 100
    refute_asking_for_less
}

@test "a running job is reported from its parts, which stay" {
    start_job
    report_from_parts
    assert_json '.job.state == "RUNNING"'
    assert_cpu_s '.nodes[1].cpu_s' 1
    touch go
    finish_job COMPLETED
    assert_cpu_s '.nodes[1].cpu_s' 1
}

# damage_part COMMAND...: applied to n2's part after its step and before the merge.
damage_part() {
    submit -N2 --mem=8G <<<'srun workload hold 100 burn 1 sleep 3.5; workload touch over await go'
    eventually test -e over
    "$@" "$(part_of n2)"
    touch go
    finish_job COMPLETED
    assert_mib '.nodes[0].memory_peak_bytes' 100
    assert_equal "$(sql 'SELECT complete FROM job')" 0
    assert_message n2
    refute_asking_for_less
}

@test "a part that is missing is named, and its node is not called idle" {
    damage_part rm
    assert_json '.nodes[1] | .name == "n2" and .cpu_s == null'
}

@test "a part that is cut short is named, and used up to there" {
    damage_part truncate --size=-7
    assert_cpu_s '.nodes[1].cpu_s' 1
}
