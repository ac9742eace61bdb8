# From the end of simulated jobs to their files, and the commands that read those.

# ending NAME RUNS [SIMULATE OPTION...]: leaves NAME.sqlite and NAME.pdf, and sets `seconds` to the
# median time and `mib` to the peak memory.
ending() {
    local run
    [[ -d $1.parts ]] || simulate "${@:3}" "$1.parts"
    for ((run = 0; run < $2; run++)); do
        cp -al "$1.parts" spool
        timed simulate spool "$1"
    done >timings
    seconds=$(median <timings)
    mib=$(cut -d' ' -f2 timings | median)
}

bench_day() {
    local seconds mib
    ending day 9
    row 'End of a one-node day, 128 ranks' "$seconds s" '' '' '0.1 s' "$seconds <= 0.1"
    row 'Its SQLite file and PDF' "$(kib day.sqlite) and $(kib day.pdf) KiB" '' '' \
        'each under 500 KiB' "$(kib day.sqlite) < 500 && $(kib day.pdf) < 500"
}

bench_large() {
    local seconds mib
    ending large 3 --nodes 1000
    large_s=$seconds
    row 'End of a day on 1,000 nodes of 128 ranks' "$seconds s, $mib MiB" '' '' '5 s, 256 MiB' \
        "$seconds <= 5 && $mib <= 256"
    row 'Its SQLite file and PDF' "$(($(kib large.sqlite) / 1024)) MiB and $(kib large.pdf) KiB" '' '' \
        '100 MiB and 2 MiB' "$(kib large.sqlite) < 102400 && $(kib large.pdf) < 2048"
}

bench_huge() {
    local seconds mib
    [[ -n ${large_s:-} ]] || bench_large
    ending huge 1 --nodes 10000
    row 'End of a day on 10,000 nodes' "$seconds s, $mib MiB; SQLite $(($(kib huge.sqlite) / 1024)) MiB" \
        "$large_s s for 1,000" "$seconds / $large_s" 'ten times' "$seconds <= 10 * $large_s"
    cp -al huge.parts spool
    read -r seconds _ < <(timed simulate --deadline 9 spool hurried)
    row 'The same with a deadline of 9 s' "$seconds s, with $(sqlite3 hurried.sqlite \
        "SELECT count(*) FROM node WHERE status = 'measured'") nodes read" '' '' 'a summary in time' \
        "$seconds <= 9 && $(kib hurried.txt) > 0"
    rm -rf huge.* hurried.* spool
}

# Copies of ten jobs, each with an id of its own.
bench_summary() {
    local kind id seconds mib
    mkdir many
    for kind in {0..9}; do
        simulate --seconds 60 --cpus 8 --use "0.${kind}5" spool small >/dev/null
        for ((id = kind * 1000; id < kind * 1000 + 1000; id++)); do
            echo "UPDATE job SET id = $id, key = $id; UPDATE figure SET value = '$id'" \
                "WHERE name IN ('job.id', 'job.key'); VACUUM INTO 'many/profit-$id.sqlite';"
        done | sqlite3 -cmd 'PRAGMA synchronous = OFF' small.sqlite
    done
    sync -f many
    seconds=$(for _ in 1 2 3; do timed profit summary many; done | median)
    row '`profit summary` of 10,000 jobs' "$seconds s" '' '' '3 s' "$seconds <= 3"
    rm -r many
}

# command_times FILE
command_times() {
    local format seconds
    for format in text json csv pdf; do
        read -r seconds _ < <(timed profit report --format "$format" -o rendered "$1")
        printf '%s %s, ' "$format" "$seconds"
    done
    read -r seconds _ < <(timed profit compare "$1" "$1")
    echo "compare $seconds s"
}

bench_commands() {
    local name options seconds mib
    while IFS=: read -r name options; do
        # shellcheck disable=SC2086 # several words
        ending other 1 $options
        row "$name" "end $seconds s, $mib MiB; $(command_times other.sqlite)"
        rm -r other.*
    done <<'END'
A minute on 4 CPUs:--seconds 60 --cpus 4
A month on one node:--seconds 2592000 --interval 30
A day on 8 GPUs:--gpus 8 --cpus 64
Two hours on 13 nodes:--nodes 13 --seconds 7200
10,000 simulated steps:--steps 10000 --tasks 1 --cpus 4 --seconds 2000
END
    [[ ! -f large.sqlite ]] || row 'A day on 1,000 nodes' "$(command_times large.sqlite)"
}
