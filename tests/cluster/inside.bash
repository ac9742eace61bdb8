# Process 1 of the cluster: sets up its mounts and starts the daemons.
# shellcheck disable=SC2154 # the settings are the caller's

mount_own_view() {
    local file
    # Current Slurm refuses to start if it finds the host's cgroup mounts, even hidden ones.
    umount --lazy /sys
    # unshare has cut our mounts off from the host's; from here on they reach the nodes.
    mount --make-rshared /
    mount -t proc proc /proc
    mount -t sysfs sysfs /sys
    cgroups_mount
    mount -t tmpfs -o mode=755 tmpfs /run
    mount -t tmpfs tmpfs /dev/shm
    for file in passwd shadow group hosts; do
        mount --bind "$dir/etc/$file" "/etc/$file"
    done
}

start_munge() {
    mkdir /run/munge
    (umask 077 && head -c 128 /dev/urandom >/run/munge/key)
    munged --force --key-file /run/munge/key --log-file "$dir/log/munged.log" \
        --seed-file /run/munge/seed --pid-file /run/munge/pid
}

start_node() {
    local clock=() uptime_s=$(($1 * uptime_step))
    ((uptime_s == 0)) || clock=(--time --monotonic "$uptime_s" --boottime "$uptime_s")
    exec unshare --uts --mount --propagation slave "${clock[@]}" "$self" node "$dir" "$1"
}

# A node has its own host name and mounts, held by a process that outlives its slurmd.
cluster_node() {
    local name=n$1 setting variables=()
    for setting in "${node_env[@]}"; do
        [[ $setting != "$name":* ]] || variables+=("${setting#*:}")
    done
    mkdir "$dir/state/$name"
    echo $$ >"$dir/state/$name.pid"
    echo "host$1" >/proc/sys/kernel/hostname
    (
        cgroups_join_service "slurmd-$name"
        # The shell ignores SIGINT in the background, which current Slurm would pass on to jobs.
        exec env --default-signal "${variables[@]}" slurmd -D -N "$name" >/dev/null 2>&1
    ) &
    wait $! || touch "$dir/state/failed"
    exec sleep infinity
}

nodes_are_idle() {
    [[ ! -f $dir/state/failed ]] || die "a slurmd has ended"
    [[ $(sinfo -h -p main -o '%t %D') == "idle $nodes" ]]
}

is_listening() {
    [[ -n $(ss -Hltn "sport = $1") ]]
}

cluster_init() {
    local number pid
    # /proc is still the host's, and so tells our process id as the host sees it.
    read -r pid _ </proc/self/stat
    echo "$pid" >"$dir/state/init.pid"
    cd /
    mount_own_view
    echo login >/proc/sys/kernel/hostname
    ip link set lo up
    # Without an address besides 127.0.0.1, getaddrinfo takes IPv4 to be unconfigured.
    ip address replace 127.0.0.2/8 dev lo
    export SLURM_CONF=$dir/etc/slurm.conf
    start_munge
    mkdir /run/slurmctld
    slurmctld -D -i >/dev/null 2>&1 &
    wait_until 300 is_listening 6817
    for number in $(seq "$nodes"); do
        start_node "$number" &
    done
    wait_until 300 nodes_are_idle
    touch "$dir/state/ready"
    sleep infinity &
    wait
}
