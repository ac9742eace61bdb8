# Writes the cluster's configuration into $dir/etc.
# shellcheck disable=SC2154 # the settings are the caller's

# installed NAME: where the build puts config.mk's folder NAME, within the cluster's copy.
installed() {
    local value=$1 file=$checkout/config.mk
    [[ -f $file ]] || file=/dev/null
    value=$(make -s -f "$file" -f - <<<"all: ; @echo \$($value)")
    echo "$dir/root$value"
}

cluster_path() {
    echo "$(<"$dir/state/bindir"):$dir/bin:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"
}

write_plugstack() {
    local plugin
    plugin=$(MAKEFLAGS='' installed plugindir)/spank_profit.so
    MAKEFLAGS='' installed bindir >"$dir/state/bindir"
    if [[ -f $plugin ]]; then
        echo "optional $plugin ${plugstack[*]}"
    fi >"$dir/etc/plugstack.conf"
}

# with_lines LINE...: standard input, less the lines whose key one of LINE sets, and then those.
with_lines() {
    local keys=" ${*%%=*} " line
    while read -r line; do
        [[ $line == PartitionName=* || $keys != *" ${line%%=*} "* ]] && echo "$line"
    done
    printf '%s\n' "$@"
}

tracking_conf() {
    local track=cgroup gather=linux task=task/cgroup,task/affinity
    case $mode in
    full) gather=cgroup ;;
    none) track=linuxproc task=task/affinity ;;
    esac
    printf '%s\n' ProctrackType=proctrack/$track JobAcctGatherType=jobacct_gather/$gather \
        TaskPlugin=$task
}

# The nodes share this machine's cores, and each claims 16 GB whatever the machine has.
slurm_conf() {
    local shape
    shape=$(slurmd -C | grep -oE 'CPUs=.*ThreadsPerCore=[0-9]+')
    tracking_conf
    cat <<END
ClusterName=throwaway
SlurmctldHost=login(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
StateSaveLocation=/run/slurmctld
SlurmdSpoolDir=$dir/state/%n
SlurmctldPidFile=/run/slurmctld.pid
SlurmdPidFile=/run/slurmd-%n.pid
SlurmctldLogFile=$dir/log/slurmctld.log
SlurmdLogFile=$dir/log/%n.log
PlugStackConfig=$dir/etc/plugstack.conf
MailProg=/bin/true
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=1000
SchedulerType=sched/backfill
SchedulerParameters=sched_interval=1,batch_sched_delay=0,sched_min_interval=0,requeue_delay=1
SlurmdParameters=config_overrides
PropagateResourceLimits=NONE
KillWait=3
MinJobAge=3600
MessageTimeout=30
ReturnToService=2
NodeName=n[1-$nodes] NodeHostname=host[1-$nodes] Port=[17001-$((17000 + nodes))] $shape RealMemory=16000 ${node_conf[*]}
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP
PartitionName=shared Nodes=ALL OverSubscribe=FORCE:32 MaxTime=INFINITE State=UP
END
}

cgroup_conf() {
    echo "CgroupPlugin=cgroup/v$(cgroups_version)"
    [[ $(cgroups_version) == 1 ]] || echo IgnoreSystemd=yes
    printf 'Constrain%s=yes\n' Cores RAMSpace SwapSpace
}

# Copies of the host's accounts with alice and bob added; alice is also in the group "project".
write_accounts() {
    local user id=64000 taken='^(alice|bob|project):|^[^:]*:[^:]*:6400[0-2]:'
    grep -vE "$taken" /etc/passwd >"$dir/etc/passwd"
    grep -vE "$taken" /etc/group >"$dir/etc/group"
    echo "project:x:$id:alice" >>"$dir/etc/group"
    for user in alice bob; do
        id=$((id + 1))
        echo "$user:x:$id:$id::$dir/home/$user:/bin/bash" >>"$dir/etc/passwd"
        echo "$user:x:$id:" >>"$dir/etc/group"
        install -d -o $id -g $id "$dir/home/$user"
    done
    # Slurm runs su to learn a user's own environment. No account here has a password.
    sed 's/:.*/:*:19000::::::/' "$dir/etc/passwd" >"$dir/etc/shadow"
    mkdir "$dir/home/root"
}

write_configuration() {
    slurm_conf | with_lines "${conf[@]}" >"$dir/etc/slurm.conf"
    cgroup_conf | with_lines "${cgroup_conf[@]}" >"$dir/etc/cgroup.conf"
    printf '%s\n' "${gres_conf[@]}" >"$dir/etc/gres.conf"
    { echo "127.0.0.1 localhost login" && seq -f '127.0.0.1 host%g' "$nodes" &&
        seq -f '127.0.0.1 n%g' "$nodes"; } >"$dir/etc/hosts"
    write_accounts
}
