#!/usr/bin/env bats
# bats file_tags=concurrent
# `profit probe` on an invented node, whose numbers are in tests/sources/make-tree.sh.

load helpers
load ../sources/helpers

setup_file() {
    "$BATS_TEST_DIRNAME/../sources/make-tree.sh" "$BATS_FILE_TMPDIR/tree"
}

setup() {
    cp -a "$BATS_FILE_TMPDIR/tree" "$BATS_TEST_TMPDIR"
    cd "$BATS_TEST_TMPDIR" || return
    unset CUDA_VISIBLE_DEVICES ROCR_VISIBLE_DEVICES SLURM_JOB_ID
}

@test "a node's hardware, CPU time, memory and energy come in plain units" {
    probe --sysroot tree
    assert_read hardware "" sockets=2 cores=2 threads=4 vector_bits=256 memory_bytes=1024000000
    assert_read node "" node_busy_s=16 node_idle_s=400 node_io_wait_s=5 node_load=1.5 \
        node_memory_bytes=409600000
    assert_read pressure io some_s=2.5 full_s=0.5
    assert_devices energy node package-0 package-0/dram
    assert_read energy package-0 energy_j=2.5 range_j=1000
    assert_read energy node energy_j=123456
}

@test "processes and cgroups of both versions are read by the sampler's own parsers" {
    probe --sysroot tree
    assert_read processes "7 a) (b" user_s=2.5 peak_bytes=81920 write_bytes=200 run_wait_s=0.5
    assert_read cgroups job_1 cpu_s=3 cpus=4 needed_bytes=1250 cache_bytes=500 limit_bytes=5000
    assert_read cgroups cpuacct/job_2 cpu_s=1.5
    assert_read cgroups memory/job_2 needed_bytes=1200
}

@test "each network byte counts once, in every kind of fabric" {
    probe --sysroot tree
    assert_devices ethernet eth0 eth1
    assert_read ethernet eth0 rx_bytes=100 tx_bytes=300 rx_packets=1 tx_packets=3
    assert_read infiniband mlx5_0/1 type=infiniband rx_bytes=400 tx_bytes=800 tx_packets=20
    assert_read infiniband mlx5_1/1 type=roce rx_bytes=400
    assert_read infiniband hfi1_0/1 type=omni-path rx_bytes=400
    assert_read infiniband rdmap0s6/1 type=efa rx_bytes=100 rx_packets=10
    assert_read slingshot cxi0 rx_bytes=5000 tx_bytes=6000 rx_packets=16
}

@test "each file system counts once, under the site's name" {
    site_config <<<$'[filesystems]\nscratch = /lustre/work/\nwrong = /hom'
    probe --sysroot tree
    assert_devices disks / /data "/local disk"
    assert_read disks "/local disk" read_bytes=153600 write_bytes=204800 write_ops=40
    assert_devices nfs /home
    assert_read nfs /home read_bytes=1000 write_bytes=2000 read_ops=10 metadata_ops=7 \
        program_read_bytes=9100
    assert_read lustre /lustre/work label=scratch read_bytes=0 write_bytes=2000 write_ops=6 \
        metadata_ops=10
    assert_json '[.readings[] | select(.figure == "label")] | length == 1'
}

@test "a thousand NFS mounts fit into one reading" {
    seq 1000 | sed 's|.*|device s:/& mounted on /projects/group& with fstype nfs\n bytes: 0 0 0 0 & 0|' \
        >tree/proc/self/mountstats
    probe --sysroot tree
    assert_read nfs /projects/group1000 read_bytes=1000
}

@test "only the AMD cards that the process was given are read" {
    ROCR_VISIBLE_DEVICES=1 probe --sysroot tree
    assert_devices gpu GPU-abc1
    assert_read gpu GPU-abc1 use=0.75 memory_bytes=1000 capacity_bytes=8000 power_w=90 \
        temperature_c=45 address=0000:c1:00.0

    # As under a device cgroup, where the job's first card is number 0.
    mkdir -p tree/dev/dri/renderD129 tree/sys/class/drm/card{0/device/drm/renderD128,1/device/drm/renderD129}
    ROCR_VISIBLE_DEVICES=0 probe --sysroot tree
    assert_devices gpu GPU-abc1
}

@test "a malformed or full counter costs only its own figures, and is named" {
    local ports=tree/sys/class/infiniband
    echo 'N/A (no PMA)' >$ports/mlx5_0/ports/1/counters/port_rcv_data
    echo 4294967295 >$ports/mlx5_1/ports/1/counters/port_rcv_data
    echo nonsense | tee tree/proc/{stat,diskstats,net/dev} tree/sys/kernel/debug/lustre/llite/*/stats
    sed -i 's/ 100 0 1000.*//' tree/proc/self/mountstats
    probe --sysroot tree
    assert_reason infiniband missing mlx5_0/1
    assert_reason infiniband bound 'mlx5_1/1 is full'
    assert_read infiniband mlx5_1/1 tx_bytes=800
    assert_json 'all(.readings[]; .device != "mlx5_1/1" or .figure != "rx_bytes")'
    local source
    for source in node disks ethernet lustre nfs; do
        assert_reason $source failed 'not in the expected form'
    done
    assert_read node "" node_load=1.5
}

@test "what only root may read is called forbidden" {
    chmod 0 tree/sys/class/powercap/*/energy_uj tree/sys/kernel/debug
    rm -r tree/sys/cray
    local drop=()
    ((EUID != 0)) || drop=(setpriv --bounding-set '-dac_override,-dac_read_search')
    "${drop[@]}" profit probe --sysroot tree --format csv >out
    chmod 700 tree/sys/kernel/debug
    grep '^energy,,forbidden,.*energy_uj' out
    grep '^lustre,,forbidden,' out
}

@test "in an empty tree every source says why it has nothing" {
    mkdir empty
    probe --sysroot empty
    assert_json '.readings[] | .figure == "absent"'
    assert_json '[.readings[].source] | unique | length >= 15'
}

@test "this machine's own readings agree with other tools" {
    probe
    assert_read hardware "" "threads=$(getconf _NPROCESSORS_ONLN)" \
        "memory_bytes=$(($(getconf _PHYS_PAGES) * $(getconf PAGESIZE)))"
    assert_json 'all(.readings[]; .figure != "failed")'
    run -0 profit probe
    [[ $output == *node_busy_s* ]]
}

@test "bad arguments get one line" {
    run -1 profit probe --sysroot nowhere
    assert_equal "$output" "profit: cannot open nowhere: No such file or directory"
    run -2 profit probe --format pdf
    assert_equal "${#lines[@]}" 1
    run -2 profit probe tree
    [[ $output == *--sysroot* ]]
}
