#!/usr/bin/env bats
# bats file_tags=concurrent
# A step that the script leaves running, or stops, is a normal ending. One that fails is not.

load helpers

setup_file() { cluster_start; }
teardown_file() { cluster_stop; }

setup() {
    cluster_enter
    needs_memory_cgroup
}

assert_whole_and_right_sized() {
    assert_json '.job | .complete == 1 and .failed_steps == 0'
    assert_json 'any(.suggested_sbatch[]; startswith("--mem="))'
    assert_equal "$(spools)" ""
}

# At this interval the server's sampler writes nothing of its own accord.
@test "a server in the background is measured to the end" {
    run_job -N2 --mem=8G --profit-interval=600 <<'END'
srun bash -c 'exec workload hold 100 burn 1 touch $SLURMD_NODENAME sleep 600' &
workload await n1 await n2 sleep 1
echo $SECONDS >lasted
# Slurm kills both of srun's processes, and one may live to cancel the step. Here neither does.
kill -KILL $(pgrep -P $!)
END
    assert_whole_and_right_sized
    assert_cpu_s '.nodes[1].cpu_s' 1
    assert_mib '.nodes[1].memory_peak_bytes' 100
    assert_equal "$(sql "SELECT count(*) FROM step WHERE name = '0' AND signal IS NULL")" 1
    assert_between .job.elapsed_s "$(<lasted) - 1" "$(job_field EndTime | date -f - +%s) + 1 - .job.start_time"
    assert_cluster_clean
}

@test "steps that start as the script ends cost no part of the report" {
    for pause in 0 0.01 0.05; do
        run_job -N2 --mem=8G <<<"workload hold 100 sleep 1.2; srun sleep 600 & sleep $pause"
        assert_json '.job.complete == 1'
    done
    assert_cluster_clean
    assert_equal "$(spools)" ""
}

@test "a job whose steps have all ended sends no signal" {
    replace_on n1 "$(command -v scancel)" <<<"touch $PWD/asked"
    run_job -N2 <<<'srun true'
    as_root --node n1 umount "$(command -v scancel)"
    [[ ! -e asked ]]
}

@test "a step that timeout stops is whole" {
    run_job -N2 --mem=8G <<'END'
timeout 600 srun bash -c 'exec workload hold 100 burn 1 sleep 3 touch $SLURMD_NODENAME sleep 600' &
workload await n1 await n2
kill -ALRM $!
wait
END
    assert_whole_and_right_sized
    assert_cpu_s '.nodes[1].cpu_s' 1
    assert_mib '.nodes[1].memory_peak_bytes' 100
}

@test "a step that is killed with memory that no look saw is not whole" {
    run_job -N2 --mem=8G --profit-interval=600 <<'END'
srun -N1 -w n2 workload await grow hold 300 touch grown sleep 600 &
until scancel --signal=CONT "$SLURM_JOB_ID"; [[ -s $SLURM_PROFIT_SPOOL/n2.part ]]; do sleep 0.2; done
workload touch grow await grown
kill $!
wait
END
    assert_json '.job.complete == 0 or .nodes[1].memory_peak_bytes > 290 * 1048576'
    assert_equal "$(spools)" ""
}

@test "a step that is killed because a task on another node failed has failed" {
    run_job -N2 --mem=8G <<<'srun -K bash -c "sleep 3; ((SLURM_PROCID)) && exit 5; sleep 600"; true'
    assert_equal "$(sql "SELECT exit_code FROM step WHERE name = '0'")" 5
    assert_json '.job.failed_steps == 1 and .advice.may_shrink == 0'
}

@test "so has one whose failed task shared the node" {
    run_job -n2 -N1 --mem=8G <<<'srun -K bash -c "sleep 3; ((SLURM_PROCID)) && exit 5; sleep 600"; true'
    assert_json '.job.failed_steps == 1 and .advice.may_shrink == 0'
}

# Its signal is the same as that of MPI_Abort.
@test "an MPI step that is killed counts as failed" {
    run_job --mem=8G <<'END'
srun --export=ALL,LD_PRELOAD=libmpich.so.12 workload burn 1 sleep 3 touch ready sleep 600 &
workload await ready
scancel --signal=KILL "$SLURM_JOB_ID.0"
wait
END
    assert_json '.job.failed_steps == 1 and .advice.may_shrink == 0'
}
