#!/usr/bin/env bats
# Transfers of a known size over the kernel's real NFS client and a real RDMA device.

load helpers

setup_file() {
    nfs_export
    nfs_mount 3 /mnt/v3
    nfs_mount 4.2 /mnt/v4
    mkdir -p /mnt/again
    mount --bind /mnt/v4 /mnt/again
    modprobe -a dummy rdma_rxe
    ip link add fabric mtu 9000 type dummy
    ip address add 192.0.2.1/24 dev fabric
    ip link set fabric up
    rdma link add rxe0 type rxe netdev fabric
    cluster_start --nodes 1 --host-network
    site_config <<<$'[filesystems]\nold = /mnt/v3\nwork = /mnt/v4'
}

teardown_file() {
    cluster_stop
    umount /mnt/{again,v3,v4}
    rdma link delete rxe0
    ip link delete fabric
}

setup() { cluster_enter; }

# total TABLE COLUMN CONDITION
total() {
    sql "SELECT ifnull(sum($2), 'null') FROM $1 JOIN device ON id = device_id WHERE $3"
}

@test "NFS bytes are right for each mount, even one made during the job, and count once" {
    submit <<'END'
dd if=/dev/zero of=/mnt/v3/file bs=1M count=12 conv=fsync
dd if=/mnt/again/file of=/dev/null bs=1M count=8 iflag=direct
workload touch started await go
dd if=/dev/zero of=late/other bs=1M count=4 conv=fsync
END
    eventually test -e started
    mkdir late
    as_root mount -t nfs -o vers=3,nolock,nosharecache "$(findmnt -no SOURCE /mnt/v3)" late
    touch go
    finish_job COMPLETED
    assert_near "$(total fs_sample write_bytes "label = 'old'")" "12 * $MIB" 2
    assert_near "$(total fs_sample read_bytes "label = 'work'")" "8 * $MIB" 2
    assert_near "$(total fs_sample write_bytes "name LIKE '%/late'")" "4 * $MIB" 2
    assert_near "$(total fs_sample 'read_bytes + write_bytes' "type = 'nfs'")" "24 * $MIB" 2
    assert_between "$(total fs_sample metadata_ops "label = 'old'")" 1 100
}

@test "RDMA bytes are right" {
    [[ -d /sys/class/infiniband/rxe0/ports/1/counters ]] || skip "this kernel's Soft-RoCE counts no bytes"
    # Both ends are on this port, and each sends 8 MiB. Headers add about 1%. An unreliable
    # connection sends nothing twice, however slow the emulator.
    run_job <<'END'
pingpong() { ibv_uc_pingpong -d rxe0 -g 1 -m 4096 -s 262144 -n 32 -e "$@"; }
pingpong &
until [[ $(ss -Hltn 'sport = 18515') ]]; do sleep 0.1; done
pingpong 127.0.0.1 && wait $!
END
    assert_near "$(total net_sample tx_bytes "type = 'roce'")" "16 * $MIB" 2
    assert_near "$(total net_sample rx_bytes "type = 'roce'")" "16 * $MIB" 2
    assert_near "$(total net_sample tx_packets "type = 'roce'")" "16 * 256" 2
}
