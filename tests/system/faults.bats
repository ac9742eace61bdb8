#!/usr/bin/env bats
# bats file_tags=concurrent
# Whichever file operation of a job's end fails, nothing is lost.

load helpers

CALLS=openat,read,pread64,write,pwrite64,getdents64,newfstatat,close,fdatasync,rename,renameat,unlink,rmdir

# One real job's spool, and the arguments of its end, are kept so that the end can be run again.
setup_file() {
    cluster_start
    [[ -n ${CLUSTER:-} ]] || return 0
    cluster_enter kept
    replace_on n1 "$(installed profit)" <<END
[ \$1 != job-end ] || { cp -a "\$4" $PWD/spool; printf '%s\n' "\$@" >$PWD/arguments; }
exec $(real_profit) "\$@"
END
    run_job -N2 --profit-dir=reports --profit-formats=txt,sqlite \
        <<<'profit mark one; srun workload hold 50 burn 0.3; profit mark two; srun -N1 -w n2 true; ln -s reports/profit-$SLURM_JOB_ID.sqlite'
    as_root --node n1 umount "$(installed profit)"
}

teardown_file() { cluster_stop; }

# inject_all ERRNO WHEN EVERY: fails each EVERYth operation in turn. WHEN is "" for that call alone,
# or "+" for all later ones of its kind too.
inject_all() {
    cluster_enter kept
    install -m 755 "$BATS_TEST_DIRNAME/inject-faults" .
    as_user ./inject-faults "$CALLS" "$@" >"$BATS_TEST_TMPDIR/log" 2>&1 ||
        fail "$(tail -n 30 "$BATS_TEST_TMPDIR/log")"
    tail -n 1 "$BATS_TEST_TMPDIR/log" | sed 's/^/# /' >&3
}

@test "each operation fails once" {
    inject_all EIO "" 1
}

@test "each kind of operation fails for good, from some point on" {
    inject_all ESTALE + 5
}

@test "a part that cannot be read is kept, and makes the report once it can" {
    cluster_enter
    submit <<<'workload burn 0.5 sleep 2.5; chmod 200 "$SLURM_PROFIT_SPOOL"/*.part'
    wait_job
    assert_message "n1 cannot be read.*profit report $JOB"
    chmod 600 "$(spools)"/*.part
    as_user profit report "$JOB" >/dev/null
    read_report "profit-$JOB.sqlite"
    assert_json '.job.complete == 1'
    assert_cpu_s .summary.cpu_s 0.5
    assert_equal "$(spools)" ""
}
