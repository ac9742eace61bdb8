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

@test "hardware events are counted only for a job that asked for a report or for events" {
    site_config </dev/null
    # Prints the events that the newest sampler was given, where nothing means the site's.
    local script='events() { until [[ $(pgrep -cx profit-sampler) == "$1" ]]; do sleep 0.1; done
            echo "[$(sed -zn 7p "/proc/$(pgrep -nx profit-sampler)/cmdline" | tr -d "\0")]"; }
        export -f events; events 1; srun bash -c "events 2"'
    for pair in '--nice [none]' '--profit-report []' '--profit-events=PAPI_TOT_INS [PAPI_TOT_INS]'; do
        submit_plain "${pair% *}" <<<"$script"
        wait_job
        assert_equal "$(xargs <out)" "${pair#* } ${pair#* }"
    done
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
