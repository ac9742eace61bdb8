#!/usr/bin/env bats
# bats file_tags=concurrent
# No job is harmed by a folder that fails us, and we do not get in the way in the job's own.

load helpers
load harm

setup() {
    cluster_start
    cluster_enter
}

teardown() { cluster_stop; }

# small_disk FOLDER [NODE]: mounts a file system of 1 MiB there, for the cluster or one node.
small_disk() {
    as_user mkdir -p "$1"
    as_root ${2:+--node "$2"} mount -t tmpfs -o size=1M,uid=64001 tmpfs "$1"
}

fill() {
    run ! as_user workload write "$1/filler" 2
}

@test "the report's folder is not writable, and the report can be made later" {
    mkdir locked
    start_victim --profit-dir=locked
    assert_unharmed
    assert_message 'locked.*Permission denied'
    as_user profit report "$JOB" | grep n2
}

@test "the report's folder is full, and gets no partial file" {
    small_disk full
    fill full
    start_victim --profit-dir=full
    assert_unharmed
    assert_message 'No space|full'
    assert_equal "$(as_user ls -A full)" filler
}

@test "the spool is full from the start" {
    small_disk ../.cache
    fill ../.cache
    start_victim
    assert_unharmed
    grep -E "^profit: |profit-$JOB" err
}

@test "the spool fills up while the job runs" {
    small_disk ../.cache
    start_victim
    fill ../.cache
    assert_unharmed
    read_report "profit-$JOB.sqlite"
}

@test "the spool is not shared, so the second node is missing and not idle" {
    small_disk ../.cache n2
    start_victim
    assert_unharmed
    assert_message n2
    read_report "profit-$JOB.sqlite"
    assert_json '.nodes[1].cpu_s == null'
    refute_asking_for_less
}

@test "home is not writable, and the parts wait beside the report" {
    chmod a-w ..
    start_victim
    assert_unharmed
    read_report "profit-$JOB.sqlite"
    assert_cpu_s '.nodes[1].cpu_s' 0.2
    assert_files out err running go ended "profit-$JOB".{pdf,txt,sqlite}
}

@test "a job may archive its own folder while it runs" {
    as_user workload write data 50
    run_job -N2 <<<'srun --overlap workload sleep 3 &
        while ((SECONDS < 3)); do tar -cf - . | cat >/dev/null; ((PIPESTATUS[0] == 0)) || exit 1; sleep 0.1; done
        wait'
}

@test "a job may delete its own folder while it runs" {
    as_user mkdir own
    submit -N2 -D own -o log -e "$PWD/err" <<<'srun sleep 1.5; rm -r "$PWD"'
    wait_job
    assert_equal "$(job_field State)" COMPLETED
    [[ ! -e own ]]
    assert_message "own"
    as_user profit report "$JOB" | grep n2
    assert_cluster_clean
}

@test "an existing report is not replaced by a partial one" {
    small_disk ../.cache n2
    start_victim
    as_user sh -c 'echo earlier | tee "$@"' sh "profit-$JOB".{pdf,txt,sqlite}
    assert_unharmed
    assert_equal "$(cat "profit-$JOB".* | xargs)" "earlier earlier earlier"
    assert_message 'not replaced'
}
