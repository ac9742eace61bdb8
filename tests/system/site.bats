#!/usr/bin/env bats
# bats file_tags=concurrent
# What a site may choose about where reports go, and which jobs get one.

load helpers

setup_file() { cluster_start --nodes 1 --plugstack default=on; }
teardown_file() { cluster_stop; }
setup() { cluster_enter; }

@test "with default=on a short job gets nothing, unless its user asked" {
    site_config </dev/null
    submit_plain <<<'srun true'
    wait_job
    assert_files out err
    assert_equal "$(cat out err)$(find "$CLUSTER/home/alice/.cache/profit" -mindepth 1)" ""
    run_job <<<true
}

@test "the tasks of an array may keep only their SQLite files" {
    site_config <<<$'[output]\narray_formats = sqlite'
    submit --array=1-2 <<<true
    wait_job
    assert_files out err "profit-${JOB}_"{1,2}.sqlite
}

@test "a user may choose the files too" {
    site_config </dev/null
    run ! as_user sbatch --profit-formats=pdf,html --wrap true
    [[ $output == *"profit: --profit-formats"*html* ]]
    submit --profit-formats=txt,sqlite <<<true
    wait_job
    assert_files out err "profit-$JOB".{txt,sqlite}
}

@test "the site may name the spool, with a folder for each user" {
    install -d -m 1777 spool
    site_config <<<$'[output]\nspool = '"$PWD/spool/%u"
    run_job <<<'echo "$SLURM_PROFIT_SPOOL"'
    [[ $(<out) == "$PWD"/spool/alice/* ]]
    assert_equal "$(as_user stat -c '%U %a' spool/alice)" "alice 700"
}

@test "the archive gets a copy that other users can neither read nor replace" {
    install -d -m 1733 "$CLUSTER/tmp/archive"
    site_config <<<$'[output]\narchive = '"$CLUSTER/tmp/archive"
    run_job <<<true
    local copy=("$CLUSTER"/tmp/archive/alice/profit-"$JOB"-*.sqlite)
    cmp "${copy[0]}" "profit-$JOB.sqlite"
    run ! as_user --user bob cat "${copy[0]}"
    run ! as_user --user bob mv "$CLUSTER/tmp/archive/alice" "$CLUSTER/tmp/archive/taken"
}

@test "a folder that another user made in the archive gets nothing" {
    install -d -m 1733 "$CLUSTER/tmp/squatted"
    as_user --user bob install -d -m 777 "$CLUSTER/tmp/squatted/alice"
    site_config <<<$'[output]\narchive = '"$CLUSTER/tmp/squatted"
    run_job <<<true
    assert_message 'not a private folder'
    assert_equal "$(ls -A "$CLUSTER/tmp/squatted/alice")" ""
}

@test "a bare srun puts its report beside the file of --output" {
    site_config </dev/null
    as_user mkdir logs
    as_user srun --profit-report -o logs/out sh -c 'true' -o elsewhere/out
    ls logs/profit-*.pdf
}

@test "a sampler that never answers costs a job of many steps one wait" {
    site_config </dev/null
    replace_on n1 "$(installed profit-sampler)" <<<'exec sleep 600'
    submit <<<'for _ in {1..10}; do srun true; done; echo $SECONDS'
    wait_job
    as_root --node n1 umount "$(installed profit-sampler)"
    assert_equal "$(job_field State)" COMPLETED
    (($(<out) < 20)) || fail "ten steps took $(<out) s"
}

@test "a job's own libraries are not loaded into the program that reports" {
    site_config </dev/null
    mkdir lib
    echo 'not a library' >lib/libsqlite3.so.0
    as_user env LD_LIBRARY_PATH="$PWD/lib" srun --profit-report true
    ls profit-*.pdf
}
