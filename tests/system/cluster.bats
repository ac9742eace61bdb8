#!/usr/bin/env bats
# bats file_tags=concurrent
# The throwaway cluster itself: the other tests mean nothing unless it is what it claims to be.

load helpers

setup_file() { cluster_start --nodes 3; }
teardown_file() { cluster_stop; }
setup() { cluster_enter; }

@test "a job runs on every node as an ordinary user" {
    submit_plain -N3 <<<'srun sh -c "echo \$SLURMD_NODENAME \$(id -un)" | sort'
    wait_job
    assert_equal "$(<out)" $'n1 alice\nn2 alice\nn3 alice'
}

@test "a cluster leaves no folder, cgroup or account on the host" {
    local first=$CLUSTER accounts
    accounts=$(cat /etc/passwd /etc/group)
    cluster_start --nodes 1
    submit_plain -D "$CLUSTER/tmp" <<<'sleep 600'
    eventually job_is RUNNING
    as_root scontrol suspend "$JOB"
    cluster_stop
    [[ ! -e $CLUSTER && -d $first ]]
    assert_equal "$(find /sys/fs/cgroup -name "${CLUSTER##*/}" 2>/dev/null)" ""
    assert_equal "$(cat /etc/passwd /etc/group)" "$accounts"
}
