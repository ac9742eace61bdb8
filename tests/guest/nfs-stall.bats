#!/usr/bin/env bats
# An NFS server stops answering in the middle of our writing. A kill must still end the writer, or
# Slurm would drain the node.

load helpers

setup_file() {
    nfs_export
    export EXPORT PROXY=$BATS_FILE_TMPDIR
    python3 "$BATS_TEST_DIRNAME/stalling-proxy.py" "$PROXY" &>/dev/null 3>&- &
    export PROXY_PID=$!
    eventually sh -c 'ss -Hltn "sport = 2050" | grep -q .'
    chmod 777 "$EXPORT"
    nfs_mount 3 /mnt/stall3 proto=tcp,port=2050
    nfs_mount 4.2 /mnt/stall4 proto=tcp,port=2050
    cluster_start --nodes 1
    site_config <<<$'[output]\nspool = /mnt/stall3'
}

teardown_file() {
    cluster_stop
    umount /mnt/stall{3,4}
    kill "$PROXY_PID"
}

setup() { cluster_enter; }

teardown() {
    resume
    echo 1 >/proc/sys/fs/leases-enable
}

# stall_at COUNT|BYTES: after so many calls, or at the first that holds those bytes.
stall_at() {
    printf '%b' "$1" >"$PROXY/stall"
}

is_stalled() {
    [[ -e $PROXY/stalled ]]
}

resume() {
    rm -f "$PROXY/stall" "$PROXY/stalled"
}

has_ended() {
    [[ ! -e /proc/$1 ]]
}

is_stalled_or_has_ended() {
    is_stalled || has_ended "$1"
}

assert_killable() {
    kill -KILL "$1"
    wait_until 10 has_ended "$1" || fail "it outlives a kill, in:" "$(<"/proc/$1/stack")"
}

# Stalls at each call of one append in turn, while a second writer waits behind the first.
check_each_call() {
    local file=$1/each-call$BATS_TEST_NUMBER calls first second
    appender "$file" before 1
    for ((calls = 0; ; calls++)); do
        stall_at "$calls"
        appender "$file" first 1 3>&- &
        first=$!
        eventually is_stalled_or_has_ended "$first"
        ! has_ended "$first" || break
        appender "$file" other 1 3>&- &
        second=$!
        eventually grep -qE '^State:.[SD]' "/proc/$second/status"
        assert_killable "$second"
        assert_killable "$first"
        resume
        appender "$file" after 1
    done
    resume
    echo "# an append on $1 is $calls calls" >&3
    ((calls > 0))
    wait "$first"
    assert_equal "$(sed -n '1p;$p' "$file" | xargs)" "before first"
}

check_writers_at_once() {
    local file=$1/at-once${1: -1} line lines=(a bb ccc "$(printf '%05000d' 0)") writers=()
    for line in "${lines[@]}"; do
        appender "$file" "$line" 10 &
        writers+=($!)
    done
    wait "${writers[@]}"
    assert_equal "$(sort "$EXPORT/${file##*/}" | uniq -c | awk '{ print $1, length($2) }' | xargs)" \
        "10 5000 10 1 10 2 10 3"
}

@test "on NFS 3 a kill ends an append, whichever call is not answered" {
    check_each_call /mnt/stall3
}

@test "on NFS 4.2 a kill ends an append, whichever call is not answered" {
    check_each_call /mnt/stall4
}

@test "so it does where the server gives no delegation, and sees each open and close" {
    echo 0 >/proc/sys/fs/leases-enable
    check_each_call /mnt/stall4
}

@test "records that four writers append at once are all there, and whole" {
    check_writers_at_once /mnt/stall3
    check_writers_at_once /mnt/stall4
}

# The job ends as it would have, and the server is still away when the node is free again.
assert_node_is_freed() {
    eventually is_stalled
    touch go
    wait_until 60 job_is_over || fail "$(as_root ps -eo pid,stat,wchan:30,args)"
    job_is COMPLETED
    assert_cluster_clean
}

@test "a sampler whose write is not answered leaves nothing on the node" {
    submit <<<'workload touch running await go'
    eventually test -e running
    stall_at '\xf7Pr1'
    assert_node_is_freed
}

@test "a report whose write is not answered leaves nothing on the node" {
    stall_at 'SQLite format 3'
    submit --profit-dir=/mnt/stall4 <<<true
    assert_node_is_freed
}

@test "nor do the job's facts" {
    stall_at 'kind=batch'
    submit <<<true
    assert_node_is_freed
}

@test "nor does srun's record of a step" {
    stall_at '\t1\t1\n'
    submit <<<'srun true'
    assert_node_is_freed
}

@test "nor does a mark" {
    stall_at '\tsolving\n'
    submit <<<'profit mark solving & workload await go'
    assert_node_is_freed
}
