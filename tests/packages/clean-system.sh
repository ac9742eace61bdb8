#!/bin/bash
# usage: unshare --mount --pid --fork clean-system.sh ROOT
# Enters the fresh Debian system in ROOT, and does there what docs/admin.md tells an admin to do.
# Leaves a job's report in ROOT/src.
set -euo pipefail
if (($#)); then
    # Not chroot, which the cluster's commands would leave as they enter its namespaces.
    mount --bind "$1" "$1"
    cd "$1"
    mount --rbind /dev dev
    mount --rbind /sys sys
    mount -t proc proc proc
    pivot_root . mnt
    umount --lazy /mnt
    exec env -u PROFIT_BUILD -u TMPDIR PATH=/usr/bin:/usr/sbin /src/tests/packages/clean-system.sh
fi

cd /src
touch /etc/hosts
export DEBIAN_FRONTEND=noninteractive
apt-get -qq update
apt-get -qq install --no-install-recommends ./profit.deb >/dev/null

cluster=tests/cluster/cluster
dir=$($cluster start --nodes 1)
trap '$cluster stop "$dir"' EXIT
cp /usr/share/profit/plugstack.conf "$dir/etc/plugstack.conf"
$cluster run "$dir" profit doctor
$cluster run "$dir" sbatch --wait --profit-report --wrap 'srun sh -c "head -c 200M /dev/zero | cksum"'
cp "$dir"/home/alice/profit-1.* .
apt-get -qq purge profit >/dev/null
