#!/usr/bin/env bats
# bats file_tags=concurrent
# srun, salloc and `profit run` keep to their own report, wherever they start and however they end.

load helpers

setup_file() { cluster_start --conf LaunchParameters=use_interactive_step; }
teardown_file() { cluster_stop; }
setup() { cluster_enter; }

assert_no_spool() {
    assert_equal "$(find "$CLUSTER/home/alice/.cache/profit" -mindepth 1)" ""
}

@test "an srun that gets no allocation leaves nothing" {
    run ! as_user srun --profit-report -N9 --immediate true
    run -0 as_user srun --profit-report --test-only true
    [[ $output != *profit:* ]]
    assert_files
    assert_no_spool
}

@test "a step that joins a job with --jobid does not take that job's report" {
    submit <<<'workload touch started sleep 600'
    eventually test -e started
    as_user srun --profit-report --overlap --jobid "$JOB" workload touch joined sleep 600 3>&- &
    eventually test -e joined
    as_user scancel "$JOB"
    wait "$!" || true
    finish_job CANCELLED
    assert_json '.job.kind == "batch"'
    [[ -e profit-$JOB.0.sqlite ]]
}

@test "an salloc that is refused inside a job writes no report under that job's name" {
    run_job <<<'salloc --profit-report -N9 --immediate true; ls'
    assert_equal "$(xargs <out)" "err out"
}

@test "the steps of a command under profit run stay the job's" {
    run_job -N2 <<<'profit run -o inner -- srun workload burn 0.3'
    assert_cpu_s '.nodes[1].cpu_s' 0.3
}

@test "salloc's interactive step is measured and complete" {
    as_user env SHELL=/bin/sh script -qec 'salloc --profit-report' /dev/null \
        <<<'echo $SLURM_JOB_ID >id; exec workload burn 0.3'
    JOB=$(<id)
    assert_equal "$(sql 'SELECT name, complete FROM step, (SELECT complete FROM job)')" 'interactive|1'
    assert_no_spool
}

@test "the time that salloc's shell stays open after the allocation has ended is not the job's" {
    as_user salloc --profit-report sh -c 'trap "" TERM HUP; echo $SLURM_JOB_ID >id
        scancel $SLURM_JOB_ID; sleep 4' | cat
    JOB=$(<id)
    read_report "profit-$JOB.sqlite"
    assert_between .job.elapsed_s 0 "$(job_field TimeUsed | cut -d: -f2) + 1.01"
    assert_json '.job.state == "CANCELLED"'
}

@test "a running salloc's nodes have all their CPUs, and not only those of its steps" {
    as_user salloc --profit-report -N2 --exclusive sh -c 'srun -N1 -n1 --exact true
        echo $SLURM_JOB_ID >id; profit report --format json $SLURM_JOB_ID >live.json'
    read_report "profit-$(<id).sqlite"
    assert_json '.nodes[].cpus >= 2'
    assert_equal "$(jq -c '[.nodes[].cpus]' live.json)" "$(json -c '[.nodes[].cpus]')"
}

@test "the report of a job on two nodes does not make the controller send its table of nodes" {
    as_root sdiag --reset
    run_job -N2 <<<'srun true'
    as_root sdiag >requests
    grep REQUEST_JOB_INFO_SINGLE requests
    run ! grep -E 'REQUEST_NODE_INFO .*count:[1-9]' requests
}
