#!/usr/bin/env bats
# What needs a kernel of our own: swap, quotas, and a real step of the wall clock.

load helpers
load ../system/harm

setup_file() {
    mkswap -q /dev/vdc
    swapon /dev/vdc
    cluster_start --cgroup-conf AllowedSwapSpace=400
}

teardown_file() {
    cluster_stop
    swapoff /dev/vdc
}

setup() { cluster_enter; }

@test "a job that swaps is told so, and its neighbour is not" {
    submit -w n2 <<<'workload hold 50 await go'
    local neighbour=$JOB
    run_job -w n1 --mem=100M <<<'workload hold 200 sleep 3'
    assert_finding swapping
    assert_between "$(sql 'SELECT max(swap_bytes_max) FROM sample') / $MIB" 100 216
    assert_json 'any(.suggested_sbatch[]; test("^--mem=([2-9][0-9][0-9]M|1G)$"))'
    touch go
    JOB=$neighbour
    finish_job COMPLETED
    refute_finding swapping
}

@test "a user over quota is told so, and gets no partial file" {
    mke2fs -q -t ext4 -O quota -E root_owner=64001:64001 disk 32M
    mkdir quota
    as_root sh -ec 'mount -o loop,usrquota disk quota; rmdir quota/lost+found
        setquota alice 0 1024 0 0 "$PWD/quota"'
    run ! as_user workload dribble quota/filler 100000
    start_victim --profit-dir=quota
    assert_unharmed
    assert_message quota
    assert_equal "$(as_user ls -A quota)" filler
}

@test "the machine's clock is set back during a job" {
    local start end
    read -r start _ </proc/uptime
    submit <<<'exec workload burn 1 sleep 1 touch half await go sleep 2 burn 1'
    eventually test -e half
    date -s '-100 seconds'
    touch go
    finish_job COMPLETED
    read -r end _ </proc/uptime
    assert_between .job.elapsed_s 5 "$end - $start"
    assert_cpu_s .summary.cpu_s 2
}
