# What a sample costs: profit's sampler and its peers watch the same four crowds of processes, each
# on a node of its own. All figures are CPU time in microseconds for each second that passes.
# shellcheck disable=SC2154 # the settings are the caller's

CROWDS=('1 20' '128 20' '1024 1' '1 4096')
CROWD_NAMES=('1 process' '128 processes of 20 MiB' '1,024 processes' '1 process of 4 GiB')
CROWD_GOALS=(2 10 10 2)
PEER_WINDOW_S=8

# crowds_start GATHERER [SRUN OPTION]
crowds_start() {
    local i
    cluster_start --nodes 4 --conf "JobAcctGatherType=jobacct_gather/$1" \
        --conf JobAcctGatherFrequency=task=1
    for i in "${!CROWDS[@]}"; do
        # shellcheck disable=SC2086 # two words
        inside srun -w "n$((i + 1))" --mem=6G "${@:2}" crowd ${CROWDS[i]} "ready$i" &>"log$i" &
        wait_until 120 test -s "ready$i"
        stepd[i]=$(inside ps -o ppid= -p "$(cut -d, -f1 "ready$i")" | xargs)
    done
}

crowds_stop() {
    cluster_stop
    wait
}

# proc_sum PID PROGRAM FILE...: runs an awk PROGRAM over those files of the process and its children,
# or with `alone` set of that process only, and prints the sum.
proc_sum() {
    # shellcheck disable=SC2016 # for the shell in the cluster
    inside --user root bash -c 'for pid in $1 $([[ -n $2 ]] || pgrep -P "$1"); do
        cd "/proc/$pid" && cat $4; done | awk "$3 END { printf \"%.0f\", sum }"' - "$1" "${alone:-}" "$2" "${*:3}"
}

# Of all threads, to the nanosecond; and of children that have ended, in ticks of 10 ms.
cpu_us() {
    # shellcheck disable=SC2016
    proc_sum "$1" 'NF == 3 { sum += $1 / 1e3 } NF > 17 { sum += ($(NF - 36) + $(NF - 35)) * 1e4 }' \
        'task/*/schedstat' stat
}

# rates SECONDS PID...: prints the cost of each.
rates() {
    local pid before=() since=() now
    for pid in "${@:2}"; do
        before[pid]=$(cpu_us "$pid") since[pid]=$EPOCHREALTIME
    done
    sleep "$1"
    for pid in "${@:2}"; do
        now=$(cpu_us "$pid")
        calc "($now - ${before[pid]}) / ($EPOCHREALTIME - ${since[pid]})" '%.0f '
    done
    echo
}

# peer_rates COMMAND: COMMAND is for a shell, in which $pids lists a crowd.
peer_rates() {
    local i watchers=()
    for i in "${!CROWDS[@]}"; do
        rm -f "watcher$i"
        inside env pids="$(<"ready$i")" i="$i" sh -c "echo \$\$ >watcher$i; exec $1" &>/dev/null &
        wait_until 30 test -s "watcher$i"
        watchers+=("$(<"watcher$i")")
    done
    sleep 1.5
    rates "$PEER_WINDOW_S" "${watchers[@]}"
    inside kill -KILL "${watchers[@]}"
}

measure_peers() {
    crowds_start linux
    read -ra linux < <(alone=1 rates "$PEER_WINDOW_S" "${stepd[@]}")
    # shellcheck disable=SC2016
    read -ra pidstat < <(peer_rates 'pidstat -h -u -r -d -p $pids 1')
    if command -v prmon >/dev/null; then
        read -ra prmon < <(peer_rates "$(command -v prmon) --fast-memmon --interval 1 \
            --pid \${pids%%,*} --filename prmon\$i.txt --json-summary prmon\$i.json")
    fi
    crowds_stop
}

bench_sampler() {
    local i stepd=() samplers=() linux pidstat prmon=() cgroup young ours least kib
    measure_peers
    crowds_start cgroup --profit-report
    for i in "${!CROWDS[@]}"; do
        samplers+=("$(inside pgrep -f "profit-sampler .* n$((i + 1)) 0 ")")
    done
    read -ra young < <(rates "$WINDOW_S" "${samplers[@]}")
    alone=1 rates "$WINDOW_S" "${stepd[@]}" >"$scratch/cgroup" &
    read -ra ours < <(rates "$WINDOW_S" "${samplers[@]}")
    wait_until 30 grep -q '^[0-9]* [0-9]* [0-9]* [0-9]' "$scratch/cgroup"
    read -ra cgroup <"$scratch/cgroup"
    for i in "${!CROWDS[@]}"; do
        row "CPU a second, ${CROWD_NAMES[i]}" "${ours[i]} µs (${young[i]} in the first $WINDOW_S s)" \
            "Slurm cgroup ${cgroup[i]}, linux ${linux[i]}; pidstat ${pidstat[i]}; prmon ${prmon[i]:-not installed}" \
            "${ours[i]} / ${cgroup[i]}" "1/${CROWD_GOALS[i]} of Slurm cgroup" \
            "${ours[i]} * ${CROWD_GOALS[i]} <= ${cgroup[i]}"
    done
    least=$(calc "${linux[0]} < ${pidstat[0]} ? ${linux[0]} : ${pidstat[0]}")
    row 'The same for 1 process, beside the cheapest peer' "${ours[0]} µs" "$least µs" "${ours[0]} / $least" \
        'half' "2 * ${ours[0]} <= $least"
    row 'Share of one core, 128 processes' "$(calc "${ours[1]} / 1e4" %.3f)%" '' '' 'under 0.05%' \
        "${ours[1]} < 500"
    for i in 0 1 2; do
        # shellcheck disable=SC2016
        kib=$(proc_sum "${samplers[i]}" '/^RssAnon/ { sum += $2 }' status)
        row "Private memory, ${CROWD_NAMES[i]}" "$kib KiB" '' '' 'under 4 MiB' "$kib < 4096"
    done
    crowds_stop
}

bench_month() {
    local day_kib month_kib writes
    mkdir month
    read -r day_kib month_kib writes < <(month month)
    row 'Private memory after a simulated month' "$month_kib KiB" "$day_kib KiB after a day" \
        "$month_kib / $day_kib" flat "$month_kib <= 1.1 * $day_kib"
    row 'Writes a minute, for each node and step' "$writes" '' '' 1 "$writes <= 1"
}
