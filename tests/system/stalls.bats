#!/usr/bin/env bats
# bats file_tags=concurrent
# What keeps a step waiting costs its job about one wait, and measuring resumes when it has gone.

load helpers

setup() {
    cluster_start
    cluster_enter
}

teardown() { cluster_stop; }

# spool_hang NODE: there, every call on the spool's file system waits until the file "mended"
# exists. It is a FUSE mount whose server says nothing.
spool_hang() {
    [[ -c /dev/fuse ]] || skip "needs FUSE"
    as_user mkdir -p ../.cache/profit
    as_root --node "$1" bash -ec 'exec 5<>/dev/fuse
        mount -ic -t fuse -o fd=5,rootmode=40000,user_id=0,group_id=0,allow_other silent "$0"
        { workload await mended; umount -cl "$0"; exec 5>&-; touch answers; } &>/dev/null &' \
        "$CLUSTER/home/alice/.cache/profit" 3>&-
}

# For a job's script: `timed COMMAND...` prints the milliseconds that it took.
TIMED='timed() { local from=${EPOCHREALTIME/./}; "$@"; echo $(((${EPOCHREALTIME/./} - from) / 1000)); }'

closed_steps() {
    sql "SELECT step.name FROM step_node JOIN step ON step.id = step_id WHERE status = 'closed'
        ORDER BY 1" | xargs
}

notes_list() {
    as_root find /run /dev/shm -name 'profit-rest-*' -printf '%f\n' | sort | xargs
}

@test "a spool that hangs costs one wait, and the first step after it is measured" {
    spool_hang n2
    submit -N2 <<<"$TIMED"'
        step() { srun -N1 -wn2 "$@"; }
        timed step true >first
        for _ in {1..7}; do timed step true >>later; timed step --no-profit-report true >>plain; done
        touch mended; workload await answers
        step workload burn 0.5
        ls /run >notes'
    finish_job COMPLETED
    (($(<first) >= 4000))
    local later plain
    later=$(sort -n later | sed -n 4p) plain=$(sort -n plain | sed -n 4p)
    ((later < 2 * plain + 300)) || fail "steps took $(xargs <later) ms, and $(xargs <plain) without us"
    assert_equal "$(closed_steps)" "15 batch"
    assert_cpu_s '.steps[] | select(.name == "15").cpu_s' 0.5
    run ! grep profit notes
    assert_cluster_clean
}

@test "a step that starts while the spool hangs is measured if the spool comes back" {
    spool_hang n2
    run_job -N2 <<<'srun -N1 -wn2 true
        srun -N1 -wn2 workload touch mended await answers sleep 0.5 burn 0.5'
    assert_equal "$(closed_steps)" "1 batch"
    assert_cpu_s '.steps[] | select(.name == "1").cpu_s' 0.5
}

@test "after one stopped sampler the next step is measured" {
    run_job -N1 <<<'srun sh -c "until [ \$(pgrep -cx profit-sampler) = 2 ]; do sleep 0.1; done
            kill -STOP \$(pgrep -nx profit-sampler)"
        srun workload burn 0.5'
    assert_equal "$(closed_steps)" "1 batch"
}

@test "a sampler that never answers, whatever the spool does, costs a job of many steps few waits" {
    replace_on n2 "$(installed profit-sampler)" <<<"echo >>$PWD/tries; exec sleep 600"
    submit -N2 <<<'for _ in {1..10}; do srun sleep 0.2; done; ls /run >notes'
    wait_job
    assert_equal "$(job_field State)" COMPLETED
    # A slow machine outlasts the first pause, of 30 s.
    [[ $(wc -l <tries) == [23] ]] || fail "$(wc -l <tries) of ten steps waited"
    grep -x "profit-rest-$JOB.n2" notes
    assert_equal "$(notes_list)" ""
    assert_cluster_clean
}

@test "a bare srun leaves no note, and any job removes those that have expired" {
    as_root touch -d '-11 minutes' /run/profit-rest-1000.n1
    as_root touch /run/profit-rest-1001.n1
    replace_on n1 "$(installed profit-sampler)" <<<'exec sleep 600'
    as_user srun --profit-report -wn1 true
    eventually cluster_is_empty
    assert_equal "$(notes_list)" profit-rest-1001.n1
}

@test "srun gives up a record of steps that hangs, until it can be written again" {
    cat >script <<'END'
#!/bin/bash
record=$SLURM_PROFIT_SPOOL/$HOSTNAME.launches
hung() { strace -fqq -o /dev/null -P "$record" -e inject=openat:delay_enter=2s "$@"; }
hung srun true; ls /dev/shm
hung srun true
srun sleep 0.5; ls /dev/shm
hung srun true; ls /dev/shm
END
    run_job <script
    assert_equal "$(xargs <out)" "profit-rest-$JOB profit-rest-$JOB"
    assert_equal "$(closed_steps)" "0 1 2 3 batch"
    assert_equal "$(notes_list)" ""
    as_user salloc --profit-report bash script | grep profit-rest
    assert_equal "$(notes_list)" ""
}
