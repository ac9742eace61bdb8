#!/bin/bash
# usage: make-tree.sh DIR
# Makes the /proc and /sys of an invented node that has one of everything.
set -euo pipefail
mkdir -p "$1"
cd "$1"

# put FILE [LINE...]: without lines, standard input.
put() {
    mkdir -p "${1%/*}"
    if (($# > 1)); then printf '%s\n' "${@:2}"; else cat; fi >"$1"
}

put proc/stat 'cpu  1000 200 300 40000 500 60 40 7 0 0' 'cpu0 1000 200 300 40000 500 60 40 7 0 0'
put proc/loadavg '1.50 0.80 0.40 2/300 999'
put proc/meminfo 'MemTotal:  1000000 kB' 'MemAvailable:  600000 kB' 'SwapTotal: 2000 kB' 'Shmem: 50 kB'
put proc/pressure/io 'some avg10=0.00 avg60=0.00 avg300=0.00 total=2500000' \
    'full avg10=0.00 avg60=0.00 avg300=0.00 total=500000'

put proc/7/stat '7 (a) (b) S 1 7 7 0 -1 0 11 0 2 0 250 50 100 0 20 0 3 0 900 1000000 10 0 0 0 0 0 0 0 0 0 0 0 0 0 17 1 0 0 0 0 0'
put proc/7/status $'VmHWM:\t 80 kB' $'VmRSS:\t 40 kB' $'RssAnon:\t 30 kB' $'RssShmem:\t 0 kB'
put proc/7/io 'rchar: 100' 'wchar: 200' 'syscr: 1' 'syscw: 2' 'read_bytes: 4096' 'write_bytes: 0'
put proc/7/schedstat '3000000000 500000000 42'
put proc/7/smaps_rollup '00400000-7ffd0000 ---p 00000000 00:00 0 [rollup]' 'Rss: 40 kB' 'Pss: 20 kB'
put proc/7/fdinfo/3 $'pos:\t1000000' $'flags:\t0100001' $'mnt_id:\t21' $'ino:\t5'

job=sys/fs/cgroup/job_1
put $job/cgroup.controllers 'cpuset cpu memory'
put $job/cpu.stat 'usage_usec 3000000' 'user_usec 2000000' 'system_usec 1000000'
put $job/cpuset.cpus.effective 0-2,8
put $job/memory.stat 'anon 1000' 'file 700' 'kernel 90' 'shmem 200' 'slab_reclaimable 40'
put $job/memory.max 5000
put sys/fs/cgroup/cpuacct/job_2/cpuacct.usage 1500000000
put sys/fs/cgroup/memory/job_2/memory.stat 'rss 0' 'total_cache 700' 'total_rss 1000' 'total_shmem 200'

put proc/self/mountinfo <<'END'
19 20 8:2 /var/job /tmp rw - ext4 /dev/sda2 rw
20 1 8:2 / / rw shared:1 - ext4 /dev/sda2 rw
21 20 253:0 / /local\040disk rw - xfs /dev/mapper/vg-local rw
22 20 0:40 / /home rw - nfs4 server:/home rw
23 20 0:40 /alice /mnt/again rw - nfs4 server:/home/alice rw
24 20 1273:181606 / /lustre/work rw - lustre 10.0.0.1@o2ib:10.0.0.2@o2ib:/work rw
25 20 0:41 / /beegfs rw - beegfs beegfs_nodev rw
26 20 0:42 / /data rw - btrfs /dev/sdc rw
27 20 7:0 / /image ro - squashfs /dev/loop0 ro
28 20 0:5 / /dev rw - devtmpfs udev rw
END
put proc/diskstats <<'END'
   7       0 loop0 9 0 90 0 0 0 0 0 0 0 0
   8       0 sda 11 0 110 0 21 0 210 0 0 0 0
   8       2 sda2 10 0 100 0 20 0 200 0 0 0 0
   8      16 sdb 30 0 300 0 40 0 400 0 0 0 0
   8      32 sdc 5 0 50 0 6 0 60 0 0 0 0
 253       0 dm-0 30 0 300 0 40 0 400 0 0 0 0
END
for mount in 'server:/home mounted on /home' 'server:/home/alice mounted on /mnt/again'; do
    printf '%s\n' "device $mount with fstype nfs4 statvers=1.1" $'\tage:\t500' \
        $'\tbytes:\t9000 2500 100 0 1000 2000 1 1' $'\tper-op statistics' \
        $'\t  READ: 10 10 0' $'\t WRITE: 20 20 0' $'\t  OPEN: 3 3 0' $'\tGETATTR: 4 4 0' $'\tSEQUENCE: 99 99 0'
done | put proc/self/mountstats
put proc/net/rpc/nfs 'rpc 1 0 1' 'proc3 22 0 0 0 0 0 0 17 18 0'
for instance in ffff01 ffff02; do
    put sys/kernel/debug/lustre/llite/work-$instance/stats <<'END'
snapshot_time             1700000000.000000001 secs.nsecs
write_bytes               3 samples [bytes] 100 700 1000 540000
write                     3 samples [usecs] 1 9 15 107
open                      5 samples [usecs] 1 9 25 200
inode_permission          77 samples [usecs] 0 1 7 7
END
done
put proc/fs/lustre/osc/work-OST0000-osc-ffff01/stats 'snapshot_time 1.0 secs.nsecs' \
    'read_bytes 2 samples [bytes] 10 20 30 500'

put proc/net/dev <<'END'
Inter-|   Receive                                                |  Transmit
 face |bytes    packets errs drop fifo frame compressed multicast|bytes    packets errs drop fifo colls carrier compressed
    lo: 9 9 0 0 0 0 0 0 9 9 0 0 0 0 0 0
 bond0: 300 3 0 0 0 0 0 0 700 7 0 0 0 0 0 0
  eth0:100 1 0 0 0 0 0 0 300 3 0 0 0 0 0 0
  eth1: 200 2 0 0 0 0 0 0 400 4 0 0 0 0 0 0
   ib0: 8 8 0 0 0 0 0 0 8 8 0 0 0 0 0 0
  hsn0: 6 6 0 0 0 0 0 0 6 6 0 0 0 0 0 0
END
mkdir -p sys/class/net/{bond0,{eth0,eth1}/{device,master},ib0/device,hsn0}
put sys/class/net/ib0/type 32
ln -s ../../cxi/cxi0/device sys/class/net/hsn0/device

# port CARD LINK_LAYER FOLDER FILE...: the files hold 100, 200, 10 and 20.
port() {
    local folder=sys/class/infiniband/$1/ports/1 i values=(100 200 10 20) files=("${@:4}")
    put "$folder/link_layer" "$2"
    for i in 0 1 2 3; do put "$folder/$3/${files[i]}" "${values[i]}"; done
}
port mlx5_0 InfiniBand counters port_{rcv,xmit}_data port_{rcv,xmit}_packets
port mlx5_1 Ethernet counters port_{rcv,xmit}_data port_{rcv,xmit}_packets
port hfi1_0 InfiniBand counters_ext port_{rcv,xmit}_data_64 port_{rcv,xmit}_packets_64
port rdmap0s6 Unknown hw_counters {rx,tx}_bytes {rx,tx}_pkts
telemetry=sys/class/cxi/cxi0/device/telemetry
put $telemetry/hni_sts_rx_ok_octets 5000@1700000000.123456789
put $telemetry/hni_sts_tx_ok_octets 6000@1700000000.123456789
for name in hni_pkts_{recv,sent}_by_tc_{0..7}; do put "$telemetry/$name" 2@1700000000.123456789; done

for zone in 0=package-0 0:0=core 0:1=dram; do
    folder=sys/class/powercap/intel-rapl:${zone%=*}
    put "$folder/name" "${zone#*=}"
    put "$folder/energy_uj" 2500000
    put "$folder/max_energy_range_uj" 1000000000
done
put sys/cray/pm_counters/energy '123456 J 1700000000000000 us'

for number in 0 1; do
    card=sys/class/drm/card$number/device
    put $card/vendor 0x1002
    put $card/uevent DRIVER=amdgpu PCI_SLOT_NAME=0000:c$number:00.0
    put $card/unique_id abc$number
    put $card/gpu_busy_percent $((25 + 50 * number))
    put $card/mem_info_vram_used 1000
    put $card/mem_info_vram_total 8000
    put $card/hwmon/hwmon4/power1_average 90000000
    put $card/hwmon/hwmon4/temp1_input 45000
done

# Two sockets of one core with two threads.
put proc/cpuinfo 'processor : 0' 'vendor_id : GenuineIntel' 'model name : Invented CPU' \
    'flags : fpu sse2 avx avx2'
put sys/devices/system/cpu/online 0-3
for cpu in 0 1 2 3; do
    folder=sys/devices/system/cpu/cpu$cpu/topology
    put $folder/physical_package_id $((cpu % 2))
    put $folder/core_id 0
    for name in {core,package}_cpus {thread,core}_siblings; do
        put "$folder/$name" "$(printf %x $((5 << cpu % 2)))"
    done
done
