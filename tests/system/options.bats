#!/usr/bin/env bats
# bats file_tags=concurrent
# The options of sbatch, srun and salloc, and the plugin's own arguments.

load helpers

setup_file() { cluster_start; }
teardown_file() { cluster_stop; }
setup() { cluster_enter; }

@test "sbatch, srun and salloc list the options in their help" {
    for command in sbatch srun salloc; do
        run -0 as_user $command --help
        for option in profit-{report,dir,interval,events} no-profit-report; do
            [[ $output == *"--$option"* ]]
        done
    done
}

@test "a malformed value is refused at submission with a line that names it" {
    for option in --profit-interval={soon,0,-1,1x,nan,} --profit-events={'a b;c',} --profit-dir=; do
        run ! as_user sbatch --profit-report "$option" --wrap true
        assert_equal "$(grep -c "profit: .*${option%%=*}" <<<"$output")" 1
    done
    run ! as_user srun --profit-report --profit-interval=soon true
    run ! as_user salloc --profit-report --profit-interval=soon true
    assert_equal "$(as_user squeue -h -t all -n wrap,true)" ""
}

@test "--profit-dir moves the files, and a relative one counts from the job's folder" {
    as_user mkdir 'my reports'
    submit --profit-dir='my reports' <<<'cd /'
    wait_job
    ls "my reports/profit-$JOB".{pdf,txt,sqlite}
    assert_files 'my reports' out err
}

@test "with the output in /dev/null the files lie in the working directory" {
    run_job -o /dev/null <<<true
    assert_files err "profit-$JOB".{pdf,txt,sqlite}
}

@test "--profit-interval sets how often memory is read" {
    run_job --profit-interval=0.2 <<<'workload sleep 2'
    assert_between "$(sql 'SELECT bin_s FROM job')" 0.1 0.4
}

@test "an event that the node lacks does not cost the report" {
    run_job --profit-events=PAPI_NO_SUCH <<<'workload burn 0.2 sleep 1.5'
    assert_cpu_s .summary.cpu_s 0.2
}

@test "--no-profit-report overrides an #SBATCH line" {
    submit_plain --no-profit-report <<<$'#SBATCH --profit-report\nsrun true'
    wait_job
    assert_files out err
}

@test "with default=on every job gets a report, silently, unless it declines" {
    cluster_start --nodes 1 --plugstack default=on
    cluster_enter
    site_config <<<$'[output]\nmin_length = 0'
    submit_plain --no-profit-report <<<'srun true'
    wait_job
    assert_files out err
    submit_plain <<<'srun workload burn 0.2'
    finish_job COMPLETED
    assert_cpu_s .summary.cpu_s 0.2
    assert_equal "$(cat out err)" ""
    cluster_stop
}
