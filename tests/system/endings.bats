#!/usr/bin/env bats
# bats file_tags=core,concurrent
# However a job ends, its report has the right state and the data up to then.

load helpers

setup_file() { cluster_start; }
teardown_file() { cluster_stop; }
setup() { cluster_enter; }

WORK='exec workload hold 100 burn 1 sleep 2 touch $SLURMD_NODENAME sleep 600'

cancel_when_burnt() {
    eventually test -e n1 -a -e n2
    as_user scancel "$JOB"
}

@test "failure" {
    submit --mem=8G --time=10:00:00 <<<'exec workload burn 0.5 exit 3'
    finish_job FAILED
    assert_json '.job | .state == "FAILED" and .exit_code == 3'
    assert_cpu_s .summary.cpu_s 0.5
    refute_asking_for_less
}

@test "death by a signal" {
    submit <<<'ulimit -c 0; workload burn 0.5; times >./times; kill -SEGV $$'
    finish_job FAILED
    assert_json '.job.state == "FAILED"'
    assert_cpu_s .summary.cpu_s "$(script_cpu_s)"
}

@test "scancel" {
    submit -N2 --mem=8G <<<"srun bash -c '$WORK'"
    cancel_when_burnt
    finish_job CANCELLED
    assert_json '.job.state == "CANCELLED"'
    assert_cpu_s '.nodes[1].cpu_s' 1
    assert_mib '.nodes[].memory_peak_bytes' 100
    refute_asking_for_less
    assert_cluster_clean
}

@test "scancel of a script that ignores SIGTERM" {
    submit -N2 <<<"trap '' TERM; srun -N1 -w n2 bash -c 'trap \"\" TERM; $WORK' & $WORK"
    cancel_when_burnt
    finish_job CANCELLED
    assert_json '.job.state == "CANCELLED"'
    assert_cpu_s '.nodes[1].cpu_s' 1
    assert_mib '.nodes[].memory_peak_bytes' 100
    assert_cluster_clean
}

# Its sampler dies with it, and writes at most every 2 s.
@test "a step that is killed outright keeps all its time, and the job's later steps count" {
    submit -N2 --mem=8G <<<"srun -N1 -w n2 bash -c '$WORK'; srun -N1 -w n2 workload burn 0.5"
    eventually test -e n2
    as_user scancel --signal=KILL "$JOB.0"
    finish_job COMPLETED
    assert_cpu_s '.nodes[1].cpu_s' 1.5
    assert_mib '.nodes[1].memory_peak_bytes' 100
    assert_equal "$(sql "SELECT signal FROM step WHERE name = '0'")" 9
    assert_json '.job.complete == 1'
    assert_cluster_clean
}

@test "out of memory in one task, for which srun kills the step" {
    needs_memory_cgroup
    submit -N2 --ntasks-per-node=2 --mem=200M <<<'srun -K -N1 -n2 -w n2 bash -c \
        "exec workload sleep \$((SLURM_PROCID * 600)).5 hold 400"; true'
    finish_job COMPLETED
    assert_finding out-of-memory
    assert_mib '.nodes[1].memory_peak_bytes' 200
}

@test "out of memory in the script" {
    needs_memory_cgroup
    submit --mem=200M <<<'workload burn 0.5 hold 100 sleep 1.5 hold 400'
    finish_job OUT_OF_MEMORY
    assert_json '.job.state == "OUT_OF_MEMORY"'
    assert_mib .summary.memory_peak_bytes 200
    assert_finding out-of-memory
    assert_between '.suggested_sbatch[] | capture("--mem=(?<n>[0-9]+)(?<unit>[MG])") |
        (.n | tonumber) * (if .unit == "G" then 1024 else 1 end)' 250 16000
    assert_cluster_clean
}

@test "out of memory in a step on another node, which the script survives" {
    needs_memory_cgroup
    submit -N2 --mem=200M <<<'srun -N1 -w n2 workload hold 400; true'
    finish_job COMPLETED
    assert_finding out-of-memory
    assert_mib '.nodes[1].memory_peak_bytes' 200
}

@test "a step that is still running in the background when the script ends" {
    run_job -N2 <<<"srun -N1 -w n2 bash -c '$WORK' & workload await n2"
    assert_json '.job | .state == "COMPLETED" and .complete == 1'
    assert_cpu_s '.nodes[1].cpu_s' 1
    assert_cluster_clean
}
