# The cluster's cgroups: in each hierarchy, one child of the cgroup that we were started in.
# state/cgroups lists them, a line each: version, controllers, name of the mount point, folder.
# shellcheck disable=SC2154 # dir is the caller's

cgroups_version() {
    if [[ -f /sys/fs/cgroup/cgroup.controllers ]]; then echo 2; else echo 1; fi
}

# On v2 a cgroup that holds processes cannot hand controllers down, so ask systemd for an empty one.
cgroups_wrapper() {
    if [[ $(cgroups_version) == 2 && -d /run/systemd/system ]]; then
        echo systemd-run --quiet --scope --property=Delegate=yes
    fi
}

cgroups_enable() {
    sed -E 's/[^ ]+/+&/g' "$1/cgroup.controllers" >"$1/cgroup.subtree_control"
}

cgroups_create_v1() {
    local controllers path mount root parent folder
    while IFS=: read -r _ controllers path; do
        [[ -n $controllers && $controllers != name=* ]] || continue
        read -r mount root < <(findmnt -rnf -t cgroup -O "$controllers" -o TARGET,FSROOT) || continue
        parent=$mount/${path#"$root"}
        folder=${parent%/}/${dir##*/}
        mkdir "$folder"
        echo "1 $controllers ${mount##*/} $folder" >>"$dir/state/cgroups"
        if [[ $controllers == *cpuset* ]]; then
            cat "$parent/cpuset.cpus" >"$folder/cpuset.cpus"
            cat "$parent/cpuset.mems" >"$folder/cpuset.mems"
        fi
    done </proc/self/cgroup
}

cgroups_create_v2() {
    local parent folder
    parent=/sys/fs/cgroup$(sed -n 's/^0:://p' /proc/self/cgroup)
    folder=${parent%/}/${dir##*/}
    if [[ -n $(cgroups_wrapper) ]]; then
        mkdir "$parent/supervisor"
        echo 0 >"$parent/supervisor/cgroup.procs"
        cgroups_enable "$parent"
    fi
    mkdir "$folder"
    echo "2 - - $folder" >>"$dir/state/cgroups"
    [[ $mode == none ]] || grep -qw memory "$folder/cgroup.controllers" ||
        die "$parent hands down no memory controller; try CLUSTER_CGROUPS=none"
}

cgroups_create() {
    : >"$dir/state/cgroups"
    "cgroups_create_v$(cgroups_version)"
}

# cgroups_join [LEAF]: moves this shell into the cluster's cgroups; on v2, into LEAF beneath.
cgroups_join() {
    local version folder
    while read -r version _ _ folder; do
        ((version == 1)) || folder+=/${1:-}
        echo 0 >"$folder/cgroup.procs"
    done <"$dir/state/cgroups"
}

# Inside the namespaces: shows our cgroups as the machine's root ones.
cgroups_mount() {
    local version controllers name controller top=/sys/fs/cgroup
    if [[ $(cut -c1 "$dir/state/cgroups") == 2 ]]; then
        mount -t cgroup2 cgroup2 $top
        mkdir -p $top/init.scope $top/system.slice
        echo 0 >$top/init.scope/cgroup.procs
        cgroups_enable $top
        cgroups_enable $top/system.slice
        return
    fi
    mount -t tmpfs -o mode=755 tmpfs $top
    while read -r version controllers name _; do
        mkdir "$top/$name"
        mount -t cgroup -o "$controllers" cgroup "$top/$name"
        for controller in ${controllers//,/ }; do
            [[ -e $top/$controller ]] || ln -s "$name" "$top/$controller"
        done
    done <"$dir/state/cgroups"
}

# Inside: on v2, slurmd wants a cgroup to itself, as systemd would give it.
cgroups_join_service() {
    local service=/sys/fs/cgroup/system.slice/$1.service
    [[ -d ${service%/*} ]] || return 0
    mkdir -p "$service"
    echo 0 >"$service/cgroup.procs"
}

# Fails while a process is left. One that v1 has frozen dies only when it is thawed.
cgroups_remove() {
    local folder status=0
    [[ -f $dir/state/cgroups ]] || return 0
    while read -r _ _ _ folder; do
        [[ -d $folder ]] || continue
        find "$folder" -name freezer.state -exec sh -c 'echo THAWED >"$1"' sh {} \;
        find "$folder" -depth -type d -delete 2>/dev/null || status=1
    done <"$dir/state/cgroups"
    return $status
}
