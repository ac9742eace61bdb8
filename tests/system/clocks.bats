#!/usr/bin/env bats
# bats file_tags=concurrent
# Durations and rates stay right whatever the wall clocks do. The host's clock is never touched.

load helpers

# Every sampler runs under libfaketime, with the offset in its host's file. The nodes' monotonic
# clocks differ too, as on any real cluster.
setup_file() {
    cluster_start --uptime-step 100000
    [[ -n ${CLUSTER:-} ]] || return 0
    local sampler library
    sampler=$(installed profit-sampler)
    library=$(faketime -f +0 printenv LD_PRELOAD)
    mv "$sampler" "$sampler.real"
    install /dev/stdin "$sampler" <<END
#!/bin/bash
export LD_PRELOAD='$library' FAKETIME_TIMESTAMP_FILE=$CLUSTER/etc/\$HOSTNAME.offset
export FAKETIME_NO_CACHE=1 FAKETIME_DONT_FAKE_MONOTONIC=1 NO_FAKE_STAT=1
exec -a "$sampler" "$sampler.real" "\$@"
END
}

teardown_file() { cluster_stop; }

setup() {
    cluster_enter
    set_clock host1 +0
    set_clock host2 +0
}

set_clock() {
    echo "$2" >"$CLUSTER/etc/offset"
    mv "$CLUSTER/etc/offset" "$CLUSTER/etc/$1.offset"
}

# The script writes how long it ran, by a clock that nobody steps.
TIMED='read -r start _ </proc/uptime
    trap "read -r end _ </proc/uptime; echo \$end - \$start >took" EXIT'

assert_times_right() {
    assert_cpu_s '.nodes[].cpu_s' 1
    assert_between .job.elapsed_s "$(<took) - 0.1" "$(<took) + 2"
    assert_between "$(sql 'SELECT max(end_s) FROM step_node')" 1 ".job.elapsed_s + 0.1"
    assert_between "$(sql 'SELECT min(start_s) FROM step_node')" 0 2
    assert_between "$(sql 'SELECT max(cpu_user_s + cpu_system_s) / bin_s FROM sample, job')" 0.02 1.001
}

@test "the wall clock steps forward on one node and back on the other" {
    submit -N2 <<<"$TIMED; srun workload burn 0.5 sleep 1 touch half await stepped sleep 1 burn 0.5"
    eventually test -e half
    set_clock host1 +2h
    set_clock host2 -2h
    touch stepped
    finish_job COMPLETED
    assert_times_right
}

@test "the second node's clock is ten minutes ahead" {
    set_clock host2 +10m
    run_job -N2 <<<"$TIMED; srun workload burn 0.5 sleep 1; srun workload burn 0.5 sleep 1"
    assert_times_right
}

@test "the first node's clock is ten minutes ahead" {
    set_clock host1 +10m
    run_job -N2 <<<"$TIMED; srun workload burn 0.5 sleep 1; srun workload burn 0.5 sleep 1"
    assert_times_right
}

@test "the time for which a job was suspended is neither elapsed nor idle" {
    submit -N2 <<<"$TIMED; srun workload burn 0.5 touch half await resumed burn 0.5"
    eventually test -e half
    as_root scontrol suspend "$JOB"
    local since=$EPOCHREALTIME
    sleep 12
    as_root scontrol resume "$JOB"
    local suspended="($EPOCHREALTIME - $since)"
    touch resumed
    finish_job COMPLETED
    assert_cpu_s .summary.cpu_s 2
    # Slurm lets the job run on for 2 s after SIGTSTP, before it stops it for good.
    assert_near "$(sql 'SELECT suspended_s FROM job')" "$suspended - 1" 0 2.5
    assert_near .job.elapsed_s "$(<took) - $suspended + 1" 0 3
    refute_finding idle-phase
}
