#!/usr/bin/env bats
# bats file_tags=concurrent
# A file that is mapped, read and unmapped between two looks raises the same high-water marks as
# memory does, but is not memory that the job needs.

load helpers

# Page faults tell memory from a file to within a sixteenth of the file.
UNSURE_MIB='400 / 16 + 16'

setup_file() {
    cluster_start --nodes 1
    [[ -z ${CLUSTER:-} ]] || workload write "$CLUSTER/tmp/file" 400
}

teardown_file() { cluster_stop; }

setup() {
    cluster_enter
    FILE=$CLUSTER/tmp/file
}

cache() {
    workload read "$1"
}

evict() {
    sync "$1"
    dd if="$1" iflag=nocache count=0 status=none
}

node_huge_mib() {
    awk '$1 == "thp_fault_alloc" { faults = $2 } END { print 2 * faults }' /proc/vmstat
}

# In the script, `unseen COMMAND...` runs between two looks. Short of cgroup v2, any huge page that
# the node gave out meanwhile may have been the job's; $DOUBT_MIB is what that can add.
run_script() {
    local before_mib
    before_mib=$(node_huge_mib)
    run_job <<END
sleep 1.2
sampler=\$(pgrep -xn profit-sampler)
unseen() { kill -STOP \$sampler && "\$@" && kill -CONT \$sampler; }
set -e
$(cat)
END
    DOUBT_MIB=$(($(node_huge_mib) - before_mib))
    [[ $(sql 'SELECT memory_method FROM node') != cgroup || ! -e /sys/fs/cgroup/cgroup.procs ]] ||
        DOUBT_MIB=0
}

is_bound() {
    [[ $(json 'any(.notes[]; .source == "peak" and .kind == "bound")') == true ]]
}

# assert_peak MIB: no more than that, unless there was doubt and the report says so.
assert_peak() {
    local over_mib=16
    ! is_bound || over_mib="16 + $DOUBT_MIB"
    assert_between ".summary.memory_peak_bytes / $MIB" "$1 - 16" "$1 + $over_mib"
    ((DOUBT_MIB)) || ! is_bound
}

assert_file_is_apart() {
    assert_peak 50
    assert_between "[0, .programs[].memory_peak_bytes] | max / $MIB" 0 "66 + $DOUBT_MIB"
    assert_between "$(sql 'SELECT ifnull(max(memory_bytes_max), 0) FROM task') / $MIB" \
        0 "66 + $DOUBT_MIB"
    # The advice leaves room for it. A process that was never seen may have had the 50 MiB too.
    assert_between ".memory.mapped_peak_bytes / $MIB" "400 - 66 - $DOUBT_MIB" "400 + $UNSURE_MIB"
}

# run_living ACTION...: a process that holds 50 MiB does that between two looks, and lives on.
run_living() {
    run_script <<END
workload hold 50 touch ready await go $* touch done sleep 1.5 &
workload await ready sleep 1.2
unseen workload touch go await done
wait
END
}

run_child() {
    run_script <<END
workload hold 50 touch ready await go &
workload await ready sleep 1.2
unseen workload $*
touch go; wait
END
}

@test "a cold file that a process maps for a moment is not in the peak" {
    evict "$FILE"
    run_living map "$FILE"
    assert_file_is_apart
}

@test "nor is a cached one" {
    cache "$FILE"
    run_living map "$FILE"
    assert_file_is_apart
}

@test "nor a cold one in a child that is gone by the next look" {
    evict "$FILE"
    run_child map "$FILE"
    assert_file_is_apart
}

@test "nor a cached one in such a child" {
    cache "$FILE"
    run_child map "$FILE"
    assert_file_is_apart
}

@test "nor one that the job has just written" {
    run_living write own 400 map own
    rm own
    assert_file_is_apart
}

assert_spike_is_found() {
    assert_between ".summary.memory_peak_bytes / $MIB" "$1 - 4" "$1 + $UNSURE_MIB + $DOUBT_MIB"
}

@test "a spike just before a larger file is mapped is still the peak" {
    evict "$FILE"
    run_living spike 200 0 map "$FILE"
    assert_spike_is_found 250
}

@test "so is one in another child" {
    evict "$FILE"
    run_script <<<"unseen sh -c 'workload spike 250 0; workload map $FILE'"
    assert_spike_is_found 250
}

@test "where the faults leave room for either, the peak errs upwards and is called a bound" {
    evict "$FILE"
    # The small spikes fault as often as one of the file's size would.
    run_script <<<"unseen workload $(printf 'spike 10 0 %.0s' {1..40}) map $FILE"
    assert_mib .summary.memory_peak_bytes 400
    is_bound
    grep -q 'is an upper bound' "profit-$JOB.txt"
}

@test "a spike that the cgroup vouches for is no bound" {
    needs_memory_cgroup
    run_script <<<'unseen workload spike 300 0'
    assert_mib .summary.memory_peak_bytes 300
    run ! is_bound
}

@test "SQLite needs little to scan a database through a mapping" {
    as_user sqlite3 base 'CREATE TABLE t AS SELECT zeroblob(4000) b FROM generate_series(1, 75000)'
    evict base
    run_script <<'END'
unseen sqlite3 base 'PRAGMA mmap_size = 1000000000; SELECT count(*) FROM t WHERE b > zeroblob(4000)'
END
    rm base
    assert_peak 8
    assert_between ".memory.mapped_peak_bytes / $MIB" "293 - 16 - $DOUBT_MIB" "293 + $UNSURE_MIB"
}
