#!/usr/bin/env bats
# Findings about the use of CPUs, each with its cure or a near miss, and healthy jobs.
# shellcheck disable=SC2016 # the scripts are expanded in the jobs

load helpers
load advice

setup_file() {
    cluster_start --conf DefMemPerCPU=500
    cluster_link
    cluster_prefer
}

teardown_file() { cluster_stop; }

setup() {
    needs_real_cores
    cluster_enter
    site_config </dev/null
}

@test "healthy serial, OpenMP, MPI and hybrid jobs get no warning" {
    judge_undisturbed 'stencil-serial --seconds 2'
    assert_warnings
    assert_json '.verdict | startswith("All clear")'
    judge_undisturbed 'OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK stencil-openmp --seconds 2' -c2
    assert_warnings
    judge_undisturbed 'srun --mpi=pmi2 stencil-mpich --seconds 3' -N1 -n2
    assert_warnings
    judge_undisturbed 'mpirun.openmpi stencil-mpi --seconds 3' -N1 -n2
    assert_warnings
    judge_undisturbed 'OMP_NUM_THREADS=2 srun -c2 --mpi=pmi2 hybrid 250' \
        -N1 -c2 -n$(($(nproc) >= 8 ? 2 : 1))
    assert_warnings
    assert_suggested
}

@test "newcomer: a Python script with 2 CPUs and ten times its memory" {
    local script='import time
data = b"x" * (200 << 20)
while time.process_time() < 2.5: sum(i * i for i in range(100000))'
    judge_undisturbed "python3 -c '$script'" -c2 --mem=2G
    assert_warnings serial-job memory-overrequest
    assert_finding interpreter-bound
    assert_first_page 'Only one of 2 cores' --cpus-per-task=1 "$(json '.suggested_sbatch[1]')"
    follow_advice judge_undisturbed
    assert_warnings
}

@test "newcomer: an MPI program started without srun" {
    judge_undisturbed 'stencil-mpich --seconds 2' -N1 -n2
    assert_warnings serial-job
    assert_suggested
    assert_first_page 'srun stencil-mpich'
    judge_undisturbed 'stencil-mpich --seconds 2' -N2
    assert_warnings idle-node
    assert_suggested
    assert_first_page 'srun stencil-mpich'
}

@test "newcomer: a shell pipeline that one tool holds up" {
    judge_undisturbed 'seq 6000000 | gzip -9 | wc -c' -c2
    assert_warnings serial-job
    assert_first_page gzip --cpus-per-task=1
    follow_advice judge_undisturbed
    refute_finding serial-job
    assert_warnings
}

@test "with fewer CPUs, memory by the CPU still fits" {
    judge_undisturbed 'workload hold 300 burn 4' -N1 -n2 --mem-per-cpu=250M
    assert_warnings serial-job
    assert_advice serial-job 'Threads need --cpus-per-task'
    assert_advice serial-job --mem-per-cpu=
    follow_advice judge_undisturbed
    assert_warnings
}

@test "OMP_NUM_THREADS too small or too large is named" {
    judge_undisturbed 'OMP_NUM_THREADS=1 stencil-openmp --seconds 2' -c2
    assert_warnings serial-job
    assert_advice serial-job 'OMP_NUM_THREADS was 1'
    judge 'OMP_NUM_THREADS=8 stencil-openmp --size 2000 --seconds 2' -c2
    assert_warnings oversubscribed
    assert_advice oversubscribed 'OMP_NUM_THREADS was 8'
}

@test "threads on top of processes are named" {
    judge 'OMP_NUM_THREADS=2 srun stencil-openmp --size 2000 --seconds 2' -N1 -n2
    assert_warnings oversubscribed
    assert_advice oversubscribed 'export OMP_NUM_THREADS=1'
}

@test "threads tied to one core beside an idle one are bad binding" {
    judge 'taskset -c "$(grep -Po "Cpus_allowed_list:\s*\K\d+" /proc/self/status)" workload threads 2 1.2' -c2
    assert_warnings bad-binding
    judge_undisturbed 'workload threads 2 2' -c2
    assert_warnings
}

@test "a job that mostly waits has low CPU use, and fewer CPUs mend it" {
    local script='for _ in 1 2 3 4; do workload burn 0.15 sleep 0.35; done'
    judge_undisturbed "$script" -c2
    assert_warnings low-cpu
    assert_suggested --cpus-per-task=1
    judge_undisturbed 'for _ in 1 2 3 4; do workload burn 0.4 sleep 0.1; done'
    assert_warnings
}

@test "a hang at the end is one finding, and a pause is none" {
    site_config <<<$'[thresholds]\nidle_phase_s = 1'
    judge_undisturbed 'workload burn 1.5 sleep 3'
    assert_warnings idle-phase
    assert_near .cpu.still_s 3 20
    assert_advice idle-phase 'never exits'
    judge_undisturbed 'workload burn 2 sleep 0.5'
    assert_warnings
}

@test "uneven ranks and threads are found behind their spinning" {
    judge_undisturbed 'srun --mpi=pmi2 timed-mpich 100 20000 20' -N1 -n2
    assert_warnings load-imbalance
    assert_json '.summary.cpu_use > 0.75 and .efficiency.worst_rank == 0'
    assert_near .efficiency.load_balance 0.6 15
    judge_undisturbed 'mpirun.openmpi timed-mpi 100 20000 20' -N1 -n2
    assert_warnings load-imbalance
    assert_near .efficiency.load_balance 0.6 15
    judge_undisturbed 'OMP_WAIT_POLICY=active timed-openmp 100 20000 20' -c2
    assert_warnings load-imbalance
    judge_undisturbed 'srun --mpi=pmi2 timed-mpich 100 20000 85' -N1 -n2
    assert_warnings
}

@test "time in MPI or the OpenMP runtime is found where the work is even" {
    judge_undisturbed 'srun --mpi=pmi2 stencil-mpich --size 8 --seconds 2' -N1 -n2
    assert_warnings mpi-wait
    judge_undisturbed 'stencil-openmp --size 8 --seconds 2' -c2
    assert_warnings openmp-wait
}

@test "copies of one program are a hint, and different tasks are not" {
    judge_undisturbed 'srun workload burn 1.5' -N1 -n2
    assert_finding duplicate-tasks
    assert_warnings
    judge_undisturbed 'srun sh -c "[ \$SLURM_PROCID = 0 ] && exec workload burn 1.5; exec hot first 1.5"' -N1 -n2
    refute_finding duplicate-tasks
}

@test "many tiny steps are a hint, and longer ones are not" {
    judge 'for _ in {1..40}; do srun true; done'
    assert_finding short-steps
    judge 'for _ in {1..10}; do srun workload burn 0.3; done'
    refute_finding short-steps
}

@test "tiny writes are one finding, and large ones none" {
    judge_undisturbed 'records --seconds 2 unbuffered'
    assert_warnings small-io
    judge_undisturbed 'records --seconds 1 buffered'
    refute_finding small-io
}

@test "waiting for the disk is found" {
    judge 'timeout 3 workload sync data 100000000 || true'
    assert_finding io-wait
    refute_finding low-cpu
    judge_undisturbed 'workload sync data 1 burn 2'
    assert_warnings
}

@test "I/O above the site's limit is found" {
    site_config <<<$'[thresholds]\nheavy_io_bytes_per_s = 20M'
    judge 'workload write data 200 burn 1'
    assert_finding heavy-io
    judge 'workload write data 10 burn 1'
    refute_finding heavy-io
}

@test "time in the kernel is found" {
    judge_undisturbed 'timeout 2 dd if=/dev/urandom of=/dev/null bs=1M || true'
    assert_warnings system-time
}

@test "the reference BLAS is a hint, and OpenBLAS is not" {
    local reference=(/usr/lib/*/blas/libblas.so.3)
    judge_undisturbed "LD_PRELOAD=${reference[0]} matmul-blas --seconds 2"
    assert_finding reference-blas
    judge_undisturbed 'matmul-blas --seconds 2'
    assert_json '.findings == []'
}
