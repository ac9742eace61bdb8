#!/usr/bin/env bats
# bats file_tags=core,concurrent
# A job that asks for a report gets one, and a job that does not is left alone.

load helpers

setup_file() { cluster_start; }
teardown_file() { cluster_stop; }
setup() { cluster_enter; }

@test "two tasks on two nodes that each burn 3 s and hold 100 MiB are reported so" {
    run_job -N2 -J two-burners --time=10 <<<'srun workload hold 100 burn 3; times >./times'
    assert_cpu_s .summary.cpu_s "6 + $(script_cpu_s)"
    assert_json '[.nodes[].name] == ["n1", "n2"]'
    assert_cpu_s '.nodes[1].cpu_s' 3
    assert_mib '.nodes[].memory_peak_bytes' 100
    assert_mib .summary.memory_peak_bytes 100
    assert_json ".job | (.id | tostring) == \"$JOB\" and .name == \"two-burners\""
    assert_json '.job | .state == "COMPLETED" and .exit_code == 0 and .time_limit_s == 600'
    assert_json '.overhead | .cpu_s > 0 and .rss_bytes > 0'
    assert_equal "$(sql 'SELECT name FROM step ORDER BY id' | xargs)" "batch 0"
    assert_equal "$(sql 'SELECT complete FROM job')" 1
}

@test "the three files are valid and the user's, and nothing else is left behind" {
    run_job -N2 -J left-behind <<<'srun workload burn 0.1; echo done'
    assert_files out err "profit-$JOB".{pdf,txt,sqlite}
    assert_equal "$(as_user stat -c '%U:%G %a' "profit-$JOB".* | sort -u)" "alice:alice 644"
    qpdf --check "profit-$JOB.pdf"
    pdftotext "profit-$JOB.pdf" - | grep left-behind
    grep left-behind "profit-$JOB.txt"
    assert_equal "$(sql 'PRAGMA integrity_check')" ok
    assert_equal "$(<out)" "done"
    assert_json '.job.time_limit_s == null'
    grep "profit-$JOB" err
    (($(wc -l <err) <= 12))
    assert_equal "$(find "$CLUSTER/home/alice/.cache/profit" -mindepth 1)" ""
    assert_equal "$(find "$CLUSTER/tmp" -uid 64001)" ""
    assert_cluster_clean
}

@test "a job without the option starts no process and leaves no file" {
    cd "$CLUSTER/home/bob"
    as_user --user bob sbatch -o out -e err -N2 --wrap 'srun ps -eo comm= >processes'
    eventually test -s processes
    eventually cluster_is_idle
    grep -x ps processes
    run ! grep profit processes
    assert_files out err processes
    assert_equal "$(cat out err)" ""
}

cluster_is_idle() {
    [[ -z $(as_user squeue -h) ]]
}

@test "the files follow the job's umask" {
    JOB=$(as_user sh -c 'umask 027; sbatch --parsable --profit-report -o out --wrap true')
    wait_job
    assert_equal "$(stat -c %a "profit-$JOB".{pdf,txt,sqlite} | sort -u)" 640
}

@test "the option works as an #SBATCH line, and the files lie beside the output" {
    as_user mkdir logs
    submit_plain -o 'logs/%x-%j.out' <<<$'#SBATCH --profit-report\ntrue'
    wait_job
    ls "logs/profit-$JOB".{pdf,txt,sqlite}
    assert_files logs err
}
