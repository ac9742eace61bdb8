#!/usr/bin/env bats
# bats file_tags=concurrent
# Every shape of job gets one report, which covers all of its work.

load helpers

setup_file() { cluster_start && cluster_link; }
teardown_file() { cluster_stop; }
setup() { cluster_enter; }

# the_report PATTERN: the folder holds the files of one report, whose id matches; reads it.
the_report() {
    local files=(profit-*.sqlite)
    JOB=${files[0]#profit-} && JOB=${JOB%.sqlite}
    [[ $JOB =~ ^$1$ ]] || fail "no report named like $1:" "$(ls -A)"
    assert_equal "$(echo profit-*)" "$(echo "profit-$JOB".{pdf,sqlite,txt})"
    read_report "profit-$JOB.sqlite"
}

@test "a batch script with no srun" {
    run_job <<<'workload hold 60 burn 0.5'
    assert_cpu_s .summary.cpu_s 0.5
    assert_mib .summary.memory_peak_bytes 60
}

@test "many steps, some of them at once" {
    run_job -N2 --mem=1G <<<'for _ in {1..10}; do
            srun --overlap workload burn 0.05 & srun --overlap workload burn 0.05; wait
        done'
    assert_equal "$(sql 'SELECT count(*) FROM step')" 21
    assert_equal "$(sql "SELECT count(*) FROM step_node WHERE status = 'closed'")" 41
    assert_cpu_s '.nodes[1].cpu_s' 1
}

@test "the memory of steps that overlap adds up, once" {
    run_job --mem=1G <<<'srun --overlap workload hold 100 touch a await b sleep 2.5 &
        srun --overlap workload hold 200 touch b await a sleep 2.5; wait'
    assert_mib .summary.memory_peak_bytes 300
}

# A launcher uses a little CPU of its own on each node, and seconds under emulation.
assert_ranks_seen() {
    assert_equal "$(sort out | xargs)" "host1 host2"
    assert_between '.nodes[].cpu_s' 1 "1.5 + 3 * ($(emulation_cpu_s))"
    assert_between ".nodes[].memory_peak_bytes / $MIB" 100 140
    the_report '[0-9]+'
}

@test "mpirun of Open MPI" {
    run_job -N2 <<<'mpirun.openmpi --bind-to none sh -c "hostname; exec workload hold 100 burn 1"'
    assert_ranks_seen
}

@test "mpirun of MPICH" {
    run_job -N2 <<<'mpirun.mpich sh -c "hostname; exec workload hold 100 burn 1"'
    assert_ranks_seen
}

@test "a bare srun, whose output and exit code stay its own" {
    run -5 --separate-stderr as_user srun --profit-report -N2 sh -c 'echo hi; exec workload burn 0.5 exit 5'
    assert_equal "$output" $'hi\nhi'
    the_report '[0-9]+'
    assert_cpu_s '.nodes[].cpu_s' 0.5
    assert_json '.job | .state == "FAILED" and .exit_code == 5'
}

@test "salloc with several sruns" {
    as_user salloc --profit-report -N2 sh -c 'srun workload burn 0.3; sleep 1; srun workload burn 0.3' |
        cat
    the_report '[0-9]+'
    assert_cpu_s '.nodes[].cpu_s' 0.6
    assert_json '.job.state == "COMPLETED"'
}

@test "an array gets a report for each task" {
    submit --array=1-3 <<<'workload burn 0.$((3 * SLURM_ARRAY_TASK_ID))'
    wait_job
    assert_files out err "profit-${JOB}_"{1,2,3}.{pdf,txt,sqlite}
    for task in 1 2 3; do
        read_report "profit-${JOB}_$task.sqlite"
        assert_json ".job.id == \"${JOB}_$task\""
        assert_cpu_s .summary.cpu_s "0.3 * $task"
    done
}

@test "a heterogeneous job" {
    submit -N1 <<<$'#SBATCH -N1 --mem=500M\n#SBATCH hetjob\n#SBATCH -N1 -w n2 --mem=500M
        srun workload burn 0.3 : workload hold 100 burn 0.9'
    wait_job
    the_report "$JOB"
    assert_json '[.nodes[].name] == ["n1", "n2"]'
    assert_cpu_s '.nodes[0].cpu_s' 0.3
    assert_cpu_s '.nodes[1].cpu_s' 0.9
    assert_mib '.nodes[1].memory_peak_bytes' 100
}

@test "a requeued job gets a report for each attempt" {
    submit --requeue <<<'[[ $SLURM_RESTART_COUNT ]] && exec workload burn 0.8
        workload burn 0.3 touch first sleep 600'
    eventually test -e first
    as_user scontrol requeue "$JOB"
    eventually job_is PENDING
    as_root scontrol update "JobId=$JOB" StartTime=now
    wait_job
    read_report "profit-$JOB.sqlite"
    assert_cpu_s .summary.cpu_s 0.3
    assert_json '.job.state == "REQUEUED"'
    read_report "profit-$JOB.r1.sqlite"
    assert_cpu_s .summary.cpu_s 0.8
    assert_json '.job.state == "COMPLETED"'
}

@test "--export=NONE, on sbatch and on srun" {
    run_job -N2 --export=NONE <<<"/usr/bin/srun --export=NONE $CLUSTER/bin/workload burn 0.5"
    assert_cpu_s '.nodes[1].cpu_s' 0.5
    assert_equal "$(sql 'SELECT complete FROM job')" 1
}

@test "a job submitted from inside another gets a report of its own" {
    run_job <<<'sbatch --parsable -o inner.out --wrap "srun workload burn 0.8"; workload burn 0.3'
    assert_cpu_s .summary.cpu_s 0.3
    JOB=$(<out)
    finish_job COMPLETED
    assert_cpu_s .summary.cpu_s 0.8
}

@test "a node that is allocated but never used is idle, not missing" {
    run_job -N2 <<<'workload burn 2'
    assert_json '.nodes[1] | .name == "n2" and .cpu_s == 0'
    assert_finding idle-node
    assert_equal "$(sql 'SELECT complete FROM job')" 1
}

@test "one srun that asks for a report inside a job that did not" {
    submit_plain -N2 <<<'srun workload burn 0.2; srun --profit-report workload burn 0.5'
    wait_job
    the_report "$JOB.*"
    assert_cpu_s '.nodes[].cpu_s' 0.5
}
