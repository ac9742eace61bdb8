#!/usr/bin/env bats
# Jobs whose home is on real NFS, which root can neither read nor write.

load helpers
load ../system/harm

# cluster_on_nfs VERSION: each host has its own mount, and so its own stale attributes.
cluster_on_nfs() {
    local host
    nfs_export
    for host in login n1 n2; do
        nfs_mount "$1" "$EXPORT.$host"
    done
    cluster_start
    as_root mount --bind "$EXPORT.login" "$CLUSTER/home/alice"
    for host in n1 n2; do
        as_root --node $host mount --bind "$EXPORT.$host" "$CLUSTER/home/alice"
    done
    run ! as_root ls "$CLUSTER/home/alice"
}

teardown() {
    rpc.nfsd 4
    cluster_stop
    umount --lazy "$EXPORT".*
}

check_report_on_nfs() {
    cluster_on_nfs "$1"
    JOB=$(as_user sbatch --parsable --profit-report -N2 -o out -e err \
        --wrap 'srun workload burn 0.5; srun workload hold 100 burn 0.5 sleep 1')
    cd "$EXPORT" || return
    wait_job
    # We look from the server's side, where an open has to recall the client's delegation first.
    cat ./* >/dev/null
    finish_job COMPLETED
    assert_cpu_s '.nodes[1].cpu_s' 1
    assert_mib '.nodes[1].memory_peak_bytes' 100
    assert_equal "$(sql 'SELECT complete FROM job')" 1
    assert_equal "$(stat -c %u "profit-$JOB".{pdf,txt,sqlite} | sort -u)" 64001
    assert_equal "$(find .cache/profit -mindepth 1)" ""
}

@test "a job on NFS 3 with root squash gets its report" {
    check_report_on_nfs 3
}

@test "a job on NFS 4.2 with root squash gets its report" {
    check_report_on_nfs 4.2
}

@test "a job that does not need the home's server is not held up when that stops answering" {
    cluster_on_nfs 3
    install -d -o 64001 "$CLUSTER/tmp/local"
    cd "$CLUSTER/tmp/local"
    start_victim
    rpc.nfsd 0
    assert_unharmed
    assert_message .
}
