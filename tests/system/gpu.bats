#!/usr/bin/env bats
# bats file_tags=concurrent
# NVIDIA GPUs without Slurm, through the stand-in library tests/sources/nvml.c.

load helpers
load ../sources/helpers
load stand-in

setup_file() {
    cp -R "$PROFIT_BUILD/root" "$BATS_FILE_TMPDIR"
    wrap_program "$(find "$BATS_FILE_TMPDIR" -name profit-gpu)" \
        LD_LIBRARY_PATH="$PROFIT_BUILD/workloads/nvml"
}

setup() {
    PATH=$BATS_FILE_TMPDIR/$(dirname "$(readlink "$PROFIT_BUILD/profit")"):$PATH
    cd "$BATS_TEST_TMPDIR" || return
    unset CUDA_VISIBLE_DEVICES SLURM_JOB_ID
    export ROCR_VISIBLE_DEVICES=
    site_config </dev/null
}

# measure LINE: a run that lasts until the stand-in has logged that.
measure() {
    export JOB=run
    FAKE_GPU_LOG=$PWD/log profit run -o profit-run -- sh -c "$(log_await 1 "$1")"
    read_report profit-run.sqlite
}

@test "use, memory, power, energy, temperature and throttling are those of each GPU" {
    FAKE_GPUS=80:2048:hot,0:0,40:100:bursty measure 'reading 5'
    assert_equal "$(gpu 0 "printf('%s|%s|%s|%d', type, label, address, max(capacity_bytes) >> 30)")" \
        'nvidia|Stand-in GPU|0000:10:00.0|16'
    assert_near "$(gpu 0 'avg(use)')" 0.8 1
    assert_near "$(gpu 0 'max(memory_bytes_max)')" "2048 * $MIB" 0
    assert_near "$(gpu 0 'avg(power_w)')" 260 10
    assert_near "$(gpu 0 'max(temperature_c_max)')" 90 0
    assert_between "$(gpu 0 'sum(throttled_s)')" 1 .job.elapsed_s
    assert_near "$(gpu 0 'sum(energy_j) / sum(throttled_s)')" 260 25
    assert_near "$(gpu 1 'max(use_max) + sum(throttled_s)')" 0 0
    assert_near "$(gpu 2 'max(use)')" 0.4 1
    assert_near "$(gpu 2 'max(use_max)')" 0.8 1
}

@test "only the GPUs that CUDA would see are read, by number or by UUID" {
    export FAKE_GPUS=1:1,2:2,3:3
    CUDA_VISIBLE_DEVICES=2,0,2 probe
    assert_devices gpu GPU-fake-2 GPU-fake-0
    CUDA_VISIBLE_DEVICES=GPU-fake-1,-1,2 probe
    assert_devices gpu GPU-fake-1
    CUDA_VISIBLE_DEVICES='' probe
    assert_devices gpu
    SLURM_JOB_ID=1 SLURM_JOB_GPUS=1,2 probe
    assert_devices gpu GPU-fake-1 GPU-fake-2
    SLURM_JOB_ID=1 probe
    assert_devices gpu
}

@test "a MIG slice has memory, and is not called idle" {
    FAKE_GPUS=0:1024:mig CUDA_VISIBLE_DEVICES=MIG-fake-0 measure 'reading 2'
    assert_equal "$(sql 'SELECT type, capacity_bytes >> 30, max(memory_bytes_max) >> 30, count(use),
        count(energy_j) FROM device JOIN gpu_sample ON id = device_id')" 'mig|4|1|0|0'
    assert_note gpu MIG
    assert_json 'all(.findings[]; .id | test("^gpu-(unused|low|starved)") | not)'
}

@test "a driver that does not start is named" {
    FAKE_GPU_START=18 probe
    assert_reason gpu failed 'version mismatch'
}

@test "a library that crashes costs only the GPU's later figures" {
    FAKE_GPUS=50:1:crash measure 'reading 2'
    assert_note gpu crashed
    assert_between "$(sql 'SELECT sum(node_idle_s + node_busy_s) FROM sample')" 1.5 infinite
    assert_files profit-run.{pdf,txt,sqlite} profit.conf report.json log
}

@test "a library that hangs keeps what it had read" {
    FAKE_GPUS=50:1:hang measure 'reading 2'
    assert_note gpu 'did not answer'
    assert_near "$(gpu 0 'max(use_max)')" 0.5 1
}

@test "a driver that never starts is named, and does not hold the job up" {
    FAKE_GPU_START=hang measure start
    assert_note gpu 'did not answer'
    assert_between "$(sql 'SELECT sum(node_idle_s + node_busy_s) FROM sample')" 0.5 infinite
}
