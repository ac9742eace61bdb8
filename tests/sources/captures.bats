#!/usr/bin/env bats
# `profit probe` on the test fixtures of other monitoring tools, against the values that their own
# tests expect. They are not ours to ship: docs/sources.md says how to lay them out in $CAPTURES.

load ../system/helpers
load helpers

capture() {
    probe --sysroot "${CAPTURES:?must name the folder of captured trees}/$1"
}

@test "procfs: processes" {
    capture procfs
    assert_read processes "26231 vim" user_s=16.77 system_s=0.44 start_s=823.75 \
        stat_rss_bytes=$((1981 * $(getconf PAGESIZE))) peak_bytes=$((8028 * 1024)) \
        rss_bytes=$((6716 * 1024)) anon_bytes=$((2092 * 1024)) read_bytes=750339 \
        write_bytes=818609 cancelled_write_bytes=-1024 run_s=0.411605849 run_wait_s=0.093680043 \
        context_switches=79 rollup_rss_bytes=$((29948 * 1024)) rollup_pss_bytes=$((29944 * 1024)) \
        rollup_swap_bytes=$((1940 * 1024))
    assert_read processes "584 (a b ) ( c d) " threads=1
    assert_read processes "26232 ata_sff" children_user_s=-92233720368547758.08 \
        children_system_s=92233720368547758.07
}

@test "procfs: the node" {
    capture procfs
    assert_read nfs /mnt/nfs/test program_read_bytes=1207640230 read_bytes=1210214218 read_ops=1298
    assert_read nfs "" v3_read_calls=47747 v3_write_calls=7981
    assert_read ethernet eth0 rx_bytes=874354587 tx_bytes=563352563
    assert_read disks sda read_bytes=$((1003346126 * 512)) write_bytes=$((505697032 * 512))
    assert_read pressure cpu some_s=0.000015
    assert_read pressure memory full_s=0.000025
    assert_read pressure io full_s=0.000025
    assert_json 'all(.readings[]; .device != "cpu" or .figure != "full_s")'
    assert_read infiniband hfi1_0/1 rx_bytes=1380366808104 tx_bytes=1094233306172
    assert_read infiniband mlx4_0/1 rx_bytes=8884894436
    assert_read infiniband mlx5_0/1 rx_bytes=72505381512 tx_bytes=11523046035392
    assert_read energy package-0 energy_j=240422.366267 range_j=262143.328850
    assert_devices energy package-0 package-10
    assert_read gpu GPU-0123456789abcdef use=0.04 memory_bytes=1490378752 capacity_bytes=8573157376
}

@test "node_exporter" {
    capture node_exporter
    assert_read disks sda read_bytes=513713216512 write_bytes=258916880384
    assert_read disks dm-0 read_bytes=513708655616
    assert_read disks nvme0n1 read_bytes=2377714176
    assert_read nfs "" v3_read_calls=29391916 v3_write_calls=2570425
    assert_devices nfs /mnt/nfs/test
    assert_read nfs /mnt/nfs/test program_read_bytes=1207640230 read_bytes=1210214218
    assert_read infiniband mlx4_0/1 rx_bytes=18527668 tx_bytes=14933760
    assert_read infiniband mlx4_0/2 rx_bytes=18527668
    assert_reason infiniband missing i40iw0
    assert_read pressure cpu some_s=14.036781
    assert_read pressure io some_s=159.886802 full_s=159.229614
    assert_read energy package-0 energy_j=240422.366267
    assert_read energy package-0/core energy_j=118821.284256
}

@test "cgroup_exporter" {
    local slurm=slurm/uid_20821/job_10 torque=torque/1182724.batch
    capture cgroup_exporter-v1
    assert_read cgroups cpuacct/$slurm cpu_s=0.007710215
    assert_read cgroups cpuset/$slurm cpus=2
    assert_read cgroups memory/$slurm anon_bytes=311296 cache_bytes=4096 charged_bytes=356352 \
        limit_bytes=2147483648 charged_peak_bytes=552960
    assert_read cgroups cpuacct/$torque cpu_s=152995.785583781 user_s=153146.31
    assert_read cgroups cpuset/$torque cpus=40
    assert_read cgroups memory/$torque anon_bytes=82444320768 cache_bytes=109678592
    capture cgroup_exporter-v2
    assert_read cgroups system.slice/slurmstepd.scope/job_4 cpu_s=0.126686 cpus=1 \
        charged_bytes=5660672 limit_bytes=1835008000 anon_bytes=2260992 shared_bytes=0 \
        charged_peak_bytes=7229440 cache_bytes=516096
}

@test "Lustre 2.10 and 2.14" {
    capture lustre_exporter
    assert_read lustre lustrefs read_bytes=4194304 read_ops=1 write_bytes=93813797294080 \
        write_ops=89467810 open_calls=136
    assert_read lustre lustrefs-OST0000 write_bytes=65298098221056
    assert_read lustre lustrefs-OST0001 write_bytes=0
    capture lustrefs-exporter
    assert_read lustre ai400x2 open_calls=35955554 mkdir_calls=17987059 read_bytes=0 write_bytes=0
}
