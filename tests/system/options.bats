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

# inside OUTER COMMAND: runs COMMAND in a job with the options OUTER, and waits for all jobs.
inside() {
    # shellcheck disable=SC2086 # a list of options
    submit_plain -p shared $1 <<<"$2"
    eventually no_job_is_left
}

no_job_is_left() {
    [[ -z $(as_user squeue -h) ]]
}

# assert_reported FOLDER...: those hold a report, and no other folder beneath this one does.
assert_reported() {
    assert_equal "$(find . -mindepth 2 -name 'profit-*.txt' -printf '%h\n' | sort | xargs)" \
        "$(printf './%s\n' "$@" | sort | xargs)" || fail "$(cat err)"
}

@test "--profit-report beats an inherited --no-profit-report" {
    inside --no-profit-report '
        sbatch --profit-report --profit-dir=typed --wrap "srun true"
        sbatch --profit-report --profit-dir=unexported --export=NONE --wrap true
        printf "#!/bin/sh\n#SBATCH --profit-report --profit-dir=line\n" | sbatch
        srun --profit-report --profit-dir=srun true
        salloc -p shared --profit-report --profit-dir=salloc srun true
        sbatch --profit-report --no-profit-report --profit-dir=both --wrap true
        sbatch --profit-dir=neither --wrap true'
    assert_reported typed unexported line srun salloc
    for folder in typed salloc; do
        read_report $folder/*.sqlite
        assert_json 'any(.steps[]; .name == "0")'
    done
}

@test "--no-profit-report beats an inherited --profit-report, which otherwise holds" {
    inside --profit-report 'sbatch --no-profit-report --profit-dir=typed --wrap true
        printf "#!/bin/sh\n#SBATCH --no-profit-report --profit-dir=line\n" | sbatch
        salloc -p shared --no-profit-report --profit-dir=salloc true
        srun --no-profit-report true; srun --export=NONE /bin/true
        sbatch --profit-dir=inherited --wrap true
        sbatch --profit-dir=unexported --export=NONE --wrap true
        salloc -p shared --profit-dir=allocated true'
    assert_reported inherited unexported allocated
    assert_equal "$(sql "SELECT name FROM step JOIN step_node ON id = step_id
        WHERE status = 'closed' ORDER BY 1" | xargs)" "1 batch"
}

@test "the same holds in the shell of an salloc or an srun" {
    as_user salloc -p shared --no-profit-report sbatch --profit-report --profit-dir=salloc --wrap true
    as_user srun -p shared --profit-report sh -c 'sbatch --profit-dir=srun --wrap true
        sbatch --no-profit-report --profit-dir=declined --wrap true'
    eventually no_job_is_left
    assert_reported salloc srun
}

@test "a value that is typed beats an inherited one, and the others are still inherited" {
    inside '--profit-report --profit-dir=outer --profit-formats=txt' '
        printf "#!/bin/sh\n#SBATCH --profit-dir=line\n" | sbatch
        printf "#!/bin/sh\n#SBATCH --profit-dir=overridden\n" | sbatch --profit-dir=typed
        salloc -p shared --profit-dir=salloc true'
    assert_reported outer line typed salloc
    assert_equal "$(find . -name 'profit-*' ! -name '*.txt')" ""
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
