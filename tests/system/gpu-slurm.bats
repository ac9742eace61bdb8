#!/usr/bin/env bats
# bats file_tags=concurrent
# Real Slurm hands out four made-up GPUs on each node, which the stand-in library then describes.

load helpers
load ../sources/helpers
load stand-in

# gpu_cluster yes|no: whether cgroups hide the other GPUs. The device numbers are reserved for
# experiments, and have no driver.
gpu_cluster() {
    local number
    if ((EUID == 0)); then
        for number in 0 1 2 3; do
            mknod -m 666 "$BATS_TEST_TMPDIR/nvidia$number" c 60 $number
        done
        cluster_start --conf GresTypes=gpu --node-conf Gres=gpu:4 --cgroup-conf "ConstrainDevices=$1" \
            --gres-conf "Name=gpu File=$BATS_TEST_TMPDIR/nvidia[0-3]"
    fi
    cluster_enter
    mkdir "$CLUSTER/dev"
    cp -ax /dev/. "$BATS_TEST_TMPDIR"/nvidia? "$CLUSTER/dev"
    as_root mount --bind "$CLUSTER/dev" /dev
    wrap_program "$(installed profit-gpu)" LD_LIBRARY_PATH="$CLUSTER/bin/nvml"
    GPUS=(env FAKE_GPU_DEVICES=/dev/nvidia "FAKE_GPU_LOG=$PWD/log"
        'FAKE_GPUS=10:100,20:200,30:300,40:400')
}

teardown() { cluster_stop; }

# gpu_job SCRIPT [SBATCH OPTION...]
gpu_job() {
    JOB=$(as_user "${GPUS[@]}" sbatch --parsable --profit-report -o out -e err "${@:2}" --wrap "$1")
    finish_job COMPLETED
}

assert_gpus() {
    assert_equal "$(sql "SELECT node.name || ':' || round(100 * max(use_max)) FROM gpu_sample
        JOIN device ON device.id = device_id JOIN node ON node.id = node_id
        GROUP BY device_id ORDER BY 1" | xargs)" "$*"
}

# A neighbour holds the first GPU of both nodes. Each of two tasks on a node has one of its own.
check_own_gpus() {
    gpu_cluster "$1"
    submit_plain -p shared -N2 --gres=gpu:1 --mem=100 --oversubscribe <<<'workload await go'
    local neighbour=$JOB
    eventually job_is RUNNING
    log_await 4 'reading 2' >task
    gpu_job "srun --export=ALL,PROFILE=$PWD/profile,LD_PRELOAD=$CLUSTER/bin/profiler.so \
        --gpus-per-task=1 sh task" -t 2 -p shared --oversubscribe -N2 \
        --ntasks-per-node=2 --gpus-per-task=1 --mem=400
    assert_gpus n1:20.0 n1:30.0 n2:20.0 n2:30.0
    assert_json '(.gpus | length == 4) and .job.gpus == 4 and [.nodes[].gpus] == [2, 2]'
    # The readers that the tasks start do not take the job's LD_PRELOAD.
    grep -x sh profile.loaded
    run ! grep profit profile.loaded
    touch go
    wait_job "$neighbour"
    assert_cluster_clean
}

@test "with device cgroups, a job's report has each task's GPU and not the neighbour's" {
    check_own_gpus yes
}

@test "without device cgroups too" {
    check_own_gpus no
}

@test "a driver that hangs in every task leaves the job and the node unharmed" {
    gpu_cluster yes
    GPUS+=(FAKE_GPU_START=hang)
    # The batch step's reader on n1, and one for each task on n2.
    log_await 3 start >task
    gpu_job 'srun --gpus-per-task=1 sh task' -t 2 -N2 --ntasks-per-node=2 --gpus-per-task=1
    assert_note gpu 'did not answer'
    refute_finding gpu-unused
    assert_cluster_clean
}

@test "a job that leaves its GPU idle is told so, and one without a GPU is not" {
    gpu_cluster yes
    GPUS+=('FAKE_GPUS=0:0')
    gpu_job "$(log_await 1 'reading 5')" -t 2 --gres=gpu:1
    assert_finding gpu-unused
    gpu_job 'sleep 2'
    assert_gpus
    refute_finding gpu-unused
}

@test "the GPUs and memory of a node that ran nothing count, however they were asked for" {
    gpu_cluster yes
    gpu_job true -N2 --gres=gpu:2 --mem-per-gpu=300
    assert_json ".job.gpus == 4 and .summary.memory_limit_sum_bytes == 1200 * $MIB"
    gpu_job true -N2 --gpus=5
    assert_json '.job.gpus == 5 and ([.nodes[].gpus] | add == 5)'
    gpu_job true -N2 --gres=gpu:1 --exclusive
    assert_json '.job.gpus == 8'
}
