#!/usr/bin/env bats
# bats file_tags=concurrent
# With default=on, a job that did not ask is given little, and costs the controller little.

load helpers

setup_file() { cluster_start --plugstack default=on; }
teardown_file() { cluster_stop; }

setup() {
    cluster_enter
    site_config <<<$'[output]\nmin_length = 0'
}

teardown() {
    [[ -z ${CLUSTER:-} ]] || chmod -R u+w "$CLUSTER/home/alice"
}

assert_slim() {
    (($(stat -c %s "$1") < 65536)) || fail "$(ls -l "$1")"
}

@test "a task of an array leaves one small file, which the commands read" {
    submit_plain --array=1-2 --mem=8G <<<'srun workload hold 100 burn 1'
    wait_job
    assert_files out err "profit-${JOB}_"{1,2}.sqlite
    assert_slim "profit-${JOB}_1.sqlite"
    read_report "${JOB}_1"
    assert_cpu_s .summary.cpu_s 1
    assert_finding memory-overrequest
    profit report -o "$BATS_TEST_TMPDIR/task.pdf" "${JOB}_1"
    profit summary --format json "$JOB" >"$REPORT"
    assert_mib '.jobs[].memory_peak_bytes' 100
}

# simulated_task OPTION...: reads the report of a simulated job with as many bins as any, as such a task.
simulated_task() {
    local simulate=("$PROFIT_BUILD/bench/simulate" --nodes 1 --seconds 1200 --use 0.5 "$@" spool)
    "${simulate[@]}"
    TMPDIR=$PWD "${simulate[@]}" "$PWD/whole.sqlite"
    read_report whole.sqlite
    WHOLE_CPU_S=$(json .summary.cpu_s)
    WHOLE_PEAK_CORES=$(json .cpu.peak_cores)
    rm whole.sqlite
    printf '%s\0' unasked=1 array_job_id=1 array_task_id=1 >>spool/job
    "${simulate[@]}" task >/dev/null
    assert_files task.sqlite
    assert_slim task.sqlite
    assert_equal "$(sqlite3 task.sqlite "SELECT value FROM figure WHERE name = 'job.bins'")" 600
    read_report task.sqlite
    assert_near .summary.cpu_s "$WHOLE_CPU_S" 0.001
    assert_near .cpu.peak_cores "$WHOLE_PEAK_CORES" 0.001
}

@test "a long task is as small" {
    simulated_task --cpus 4 --gpus 1
    assert_json '.job.complete == 1 and .job.bins == 36 and .advice.lacks_detail == 1'
}

@test "so is one that fills a large node" {
    simulated_task --cpus 128 --gpus 4
}

@test "what the user or the site chose for an array holds" {
    submit --array=1 <<<true
    wait_job
    ls "profit-${JOB}_1".{pdf,txt,sqlite}
    submit_plain --array=1 --profit-formats=txt <<<true
    wait_job
    assert_equal "$(echo "profit-${JOB}_1".*)" "profit-${JOB}_1.txt"
    site_config <<<$'[output]\nmin_length = 0\narray_formats = pdf, txt, sqlite'
    submit_plain --array=1 <<<true
    wait_job
    ls "profit-${JOB}_1".{pdf,txt,sqlite}
}

@test "only one task of an array makes the controller send all of it" {
    cp "$(command -v scontrol)" "$CLUSTER/etc/real-scontrol"
    replace_on n1 "$(command -v scontrol)" <<<"echo \$4 >>$PWD/asked; exec $CLUSTER/etc/real-scontrol \"\$@\""
    submit_plain --array=1-4 -w n1 --time=7 <<<'echo "$SLURM_JOB_ID" >>ids'
    wait_job
    as_root --node n1 umount "$(command -v scontrol)"
    assert_equal "$(sort asked)" "$(sed "s/^$JOB$/&_4/" ids | sort)"
    for task in 1 4; do
        read_report "${JOB}_$task"
        assert_json '.job | .time_limit_s == 420 and .cpus == 1 and .state == "COMPLETED"'
    done
}

@test "with a read-only home, nothing appears among the job's files while it runs" {
    rm -rf ../.cache
    chmod a-w ..
    submit_plain -N2 <<<'srun true; ls -A'
    wait_job
    assert_equal "$(cat out err | xargs)" "err out"
    # On one node it is still measured.
    submit_plain <<<'workload burn 0.5; ls -A; echo "$SLURM_PROFIT_SPOOL" >spool'
    finish_job COMPLETED
    assert_equal "$(cat out err | xargs)" "err out"
    assert_cpu_s .summary.cpu_s 0.5
    as_user --node n1 test ! -e "$(<spool)"
}

@test "a job that renames its folder, or one above it, has its report there" {
    as_user mkdir -p first second/run finished
    submit_plain -D first <<<'mv ../first ../finished/one'
    wait_job
    ls finished/one/profit-"$JOB".pdf
    submit -D second/run -o /dev/null -e /dev/null --profit-dir=reports <<<'mv ../../second ../../second.done'
    wait_job
    ls second.done/run/reports/profit-"$JOB".pdf
}
