#!/usr/bin/env bats
# Seeing through busy-waiting: programs that time their own useful work are matched within 3 points.

load helpers
load profile

setup_file() { cluster_start && cluster_link; }
teardown_file() { cluster_stop; }

setup() {
    needs_real_cores
    skip_if_perf_is_forbidden
    cluster_enter
}

# useful_s [RANK]: what the program itself measured.
useful_s() {
    awk -v rank="${1:-}" '$1 == "useful" && (rank == "" || $2 == rank) { s += $3 } END { print s }' out
}

# assert_matched RUNTIME: the useful share and its balance are the program's own, and the rest is
# that runtime's.
assert_matched() {
    local useful
    useful="$(useful_s) / .summary.cpu_s"
    assert_near .time.compute "$useful" 0 0.03
    assert_near ".time.$1" "1 - $useful - .time.system" 0 0.03
    assert_near '.time.compute + .time.mpi + .time.openmp + .time.system' 1 0 0.001
    assert_near .efficiency.load_balance "$(useful_s) / 2 / ([$(useful_s 0), $(useful_s 1)] | max)" 0 0.03
    assert_equal "$(notes_of hotspots)" ""
}

@test "Open MPI, balanced" {
    run_job -n2 -N1 <<<'mpirun.openmpi timed-mpi 300 20000 100'
    assert_matched mpi
}

@test "Open MPI, uneven" {
    run_job -n2 -N1 <<<'mpirun.openmpi timed-mpi 300 20000 20'
    assert_matched mpi
}

@test "Open MPI that yields in the kernel, beside work that is all in libc's clock" {
    run_job -n2 -N1 <<<'mpirun.openmpi --mca mpi_yield_when_idle 1 timed-mpi 300 20000 20 clock'
    assert_matched mpi
    assert_between .time.system 0 0.1
}

@test "Open MPI that polls TCP sockets" {
    run_job -n2 -N1 <<<'mpirun.openmpi --mca pml ob1 --mca btl self,tcp timed-mpi 300 20000 20'
    assert_matched mpi
    assert_between .time.system 0 0.1
}

@test "MPICH, balanced" {
    need_program timed-mpich
    run_job -n2 -N1 <<<'srun --mpi=pmi2 timed-mpich 300 20000 100'
    assert_matched mpi
}

@test "MPICH, uneven, on two nodes" {
    need_program timed-mpich
    run_job -N2 --exclusive <<<'srun --mpi=pmi2 -n2 --cpu-bind=none timed-mpich 300 20000 20'
    assert_matched mpi
    assert_near "$(sql 'SELECT total(mpi_s) FROM sample')" '.time.mpi * .summary.cpu_s' 5
}

@test "MPICH linked statically, uneven" {
    need_program timed-mpich-static
    run_job -n2 -N1 <<<'srun --mpi=pmi2 timed-mpich-static 300 20000 20'
    assert_matched mpi
}

@test "GNU OpenMP, balanced" {
    run_job -c2 <<<'OMP_NUM_THREADS=2 OMP_WAIT_POLICY=active timed-openmp 300 20000 100'
    assert_matched openmp
}

@test "GNU OpenMP, uneven" {
    run_job -c2 <<<'OMP_NUM_THREADS=2 OMP_WAIT_POLICY=active timed-openmp 300 20000 20'
    assert_matched openmp
}

@test "GNU OpenMP linked statically, uneven" {
    need_program timed-openmp-static
    run_job -c2 <<<'OMP_NUM_THREADS=2 OMP_WAIT_POLICY=active timed-openmp-static 300 20000 20'
    assert_matched openmp
}

@test "a static runtime in a stripped program is not called productive, unless it has one thread" {
    need_program timed-openmp-static
    strip -o app "$(command -v timed-openmp-static)"
    run_job -c2 <<<'OMP_NUM_THREADS=2 OMP_WAIT_POLICY=active ./app 30 20000 20'
    assert_json '.time.compute == null and .hotspots[0].library == "app"'
    [[ $(notes_of hotspots) == "missing: waiting cannot be told from computing in app"*stripped* ]]

    run_job <<<'OMP_NUM_THREADS=1 ./app 30 20000 20'
    assert_between .time.compute 0.9 1
}

@test "LLVM OpenMP, uneven" {
    need_program timed-llvm
    run_job -c2 <<<'OMP_NUM_THREADS=2 timed-llvm 300 20000 20'
    assert_matched openmp
}

@test "marks of the script split the time of a step on another node" {
    run_job -N2 <<'END'
srun -N1 -r1 sh -c 'hot first 1; touch half; workload await marked; hot second 1.5' &
workload await half
profit mark 'second half'
touch marked
wait
END
    local by_phase="SELECT total(own_s) FROM thread_time JOIN node ON node.id = node_id WHERE name = 'n2'"
    assert_near "$(sql "$by_phase AND phase = ''")" 1 10
    assert_near "$(sql "$by_phase AND phase = 'second half'")" 1.5 10
    assert_equal "$(sql 'SELECT label FROM phase')" "second half"
}

@test "40 unbound tasks are each sampled" {
    run_job -N1 --exclusive <<<'srun --overcommit -n40 --cpu-bind=none hot first 0.12'
    assert_equal "$(sql "SELECT count(DISTINCT task) FROM thread_time JOIN step ON step.id = step_id
        WHERE name = '0'")" 40
    assert_near "$(sql "SELECT total(own_s + system_s) FROM thread_time JOIN step ON step.id = step_id
        WHERE name = '0'")" 4.8 10
}

@test "a task that moves itself to another of the job's CPUs is still sampled" {
    run_job -n2 -N1 <<'END'
export other=$(grep -oP '^Cpus_allowed_list:.*\D\K\d+$' /proc/self/status)
srun -n2 --cpu-bind=threads sh -c '[ $SLURM_PROCID = 1 ] || exec taskset -c $other hot first 1'
END
    assert_near "$(function_s first)" 1 10
}
