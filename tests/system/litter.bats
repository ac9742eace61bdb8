#!/usr/bin/env bats
# bats file_tags=concurrent
# What jobs and commands leave behind goes in time, and what is in use stays.

load helpers

setup_file() { cluster_start; }
teardown_file() { cluster_stop; }

setup() {
    cluster_enter
    site_config </dev/null
    rm -rf ../.cache
}

# Sets $LEFT to the spool of an ended job whose report could not be written.
leave_spool() {
    mkdir -p locked
    submit --profit-dir=locked <<<'echo "$SLURM_PROFIT_SPOOL"'
    wait_job
    LEFT=$(<out)
    [[ -s $LEFT/n1.part ]]
}

# Sets $LIVE to the spool of a job that runs, or is suspended, until the file go is there.
start_job() {
    submit -p shared -w n2 <<<'echo "$SLURM_PROFIT_SPOOL" >live; workload touch running await go'
    eventually test -e running
    LIVE=$(<live) LIVE_JOB=$JOB
}

# age DAYS PATH...
age() {
    find "${@:2}" -exec touch -d "$1 days ago" {} +
}

@test "a later job's end removes what is a week old, but not a silent job's" {
    leave_spool
    local young=$LEFT
    leave_spool
    start_job
    as_root scontrol suspend "$LIVE_JOB"
    eventually test -s "$LIVE/n2.part"
    as_user mkdir "${LEFT%/*}/notes"
    age 6 "$young"
    age 8 "$LEFT" "${LEFT%/*}/notes"
    age 400 "$LIVE"
    run_job -w n1 <<<true
    assert_equal "$(spools | sort)" "$(printf '%s\n' "$young" "$LIVE" "${LEFT%/*}/notes" | sort)"

    site_config <<<$'[output]\nspool_expiry = 5-00:00:00'
    run_job -w n1 <<<true
    [[ ! -e $young ]]
    as_root scontrol resume "$LIVE_JOB"
    touch go
    JOB=$LIVE_JOB finish_job COMPLETED
    assert_json '.job.complete == 1'
}

@test "profit clean lists and removes what is left, and spares what is in use" {
    leave_spool
    local left_job=$JOB
    start_job
    local stale=(drafts/profit-draft-aB3xYz .profit-draft-1 /dev/shm/profit-rest-1)
    as_user mkdir drafts
    as_user touch -d '1 hour ago' "${stale[@]}" drafts/profit-draft-report.pdf
    as_user touch drafts/profit-draft-newOne

    run -0 as_user env TMPDIR="$PWD/drafts" profit clean --dry-run
    [[ $output == *"would remove"*"job $left_job: $LEFT"* && $output != *"$LIVE"* && -d $LEFT ]]
    run -0 as_user env TMPDIR="$PWD/drafts" profit clean --all
    assert_equal "$(grep -c ^removed <<<"$output")" 4
    assert_equal "$(spools) $(cd drafts && echo *)" "$LIVE profit-draft-newOne profit-draft-report.pdf"
    as_user test ! -e "${stale[1]}" -a ! -e "${stale[2]}"
    assert_equal "$(as_user profit clean)" "Nothing to remove."

    replace_on n1 "$(command -v scontrol)" <<<'exit 1'
    run -0 as_user --node n1 profit clean --all
    as_root --node n1 umount "$(command -v scontrol)"
    [[ $output == kept*"$LIVE"* && -d $LIVE ]]
    touch go
    finish_job COMPLETED
}

@test "profit clean keeps a job that this cluster cannot speak for, unless told" {
    leave_spool
    sed -zi '/^end_steady_s=/d' "$LEFT/job"
    as_user profit clean --dry-run | grep "^would remove.*$LEFT"
    sed -zi 's/^cluster=.*/cluster=another/' "$LEFT/job"
    as_user profit clean | grep "^kept.*may not have ended: $LEFT"
    [[ -d $LEFT ]]
    as_user profit clean --all
    assert_equal "$(spools)" ""
}

# strace sends the signal in the middle of the merge, and then of the writing.
@test "a signal stops profit report at once, and leaves no draft" {
    start_job
    as_user mkdir drafts
    for signal in INT TERM HUP; do
        for call in pwrite64 fchmod; do
            run as_user env --default-signal TMPDIR="$PWD/drafts" strace -qq -o trace \
                -e trace=pwrite64,fchmod -e inject="$call:signal=$signal:when=1" \
                profit report -o drafts/report.pdf "$JOB"
            assert_equal "$(sed -n "/^--- SIG$signal/,\$p" trace | grep -v '^---')" "+++ killed by SIG$signal +++"
            assert_equal "$(ls -A drafts)" ""
        done
    done
    touch go
    wait_job
}

@test "a step that is cancelled leaves no spool" {
    run_job -N2 <<<'srun workload touch ready sleep 600 & workload await ready sleep 1
        scancel "$SLURM_JOB_ID.0"; wait'
    assert_equal "$(spools)" ""
}
