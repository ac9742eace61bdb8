#!/bin/bash
# Sets `profit calibrate` beside likwid-bench on the same cores and sizes, in alternating rounds,
# and fails if a figure of ours is under 90% of the best of likwid's. Needs an idle x86-64 machine.
# Usage: tests/bench/calibrate.sh [ROUNDS]
set -euo pipefail
profit=${PROFIT_BUILD:-$(dirname "$0")/../../build}/profit

vectors=sse fused=
if grep -qw avx512f /proc/cpuinfo; then
    vectors=avx512 fused=_fma
elif grep -qw fma /proc/cpuinfo; then
    vectors=avx fused=_fma
fi

# likwid KEY TEST BYTES UNIT RATE: prints likwid's rate over about 0.2 s, given our own rate in bytes.
likwid() {
    local iterations
    iterations=$(awk "BEGIN { print int(0.2 * $5 / ($3 * $cores)) + 1 }")
    likwid-bench -t "$2" -i "$iterations" -W "N:$(($3 * cores))B:$cores:1:$threads_per_core" 2>&1 |
        awk -v key="$1" -v unit="$4/s:" '$1 == unit { print key, "likwid", $2 "e6"; found = 1 }
            END { exit !found }'
}

# Prints lines of: key, who, rate.
round() {
    local stanza key rate bytes test
    stanza=$("$profit" calibrate --seconds 5)
    cores=$(sed -n 's/^cores = //p' <<<"$stanza")
    threads_per_core=$(($(nproc) / cores))
    while read -r key _ rate _ _ bytes _; do
        echo "$key profit $rate"
        if [[ $key == flops ]]; then
            likwid "$key" "peakflops_$vectors$fused" 16384 MFlops "$rate / 4"
            continue
        fi
        for test in load update copy; do
            likwid "$key" "${test}_$vectors" "$bytes" MByte "$rate"
        done
    done < <(grep -E '^(flops|.*_per_s) ' <<<"$stanza")
}

for ((i = 0; i < ${1:-3}; i++)); do round; done | awk '
    !seen[$1]++ { keys[++count] = $1 }
    $3 > best[$1, $2] { best[$1, $2] = $3 }
    END {
        printf "%-20s %10s %10s %6s\n", "", "profit", "likwid", "ratio"
        for (i = 1; i <= count; i++) {
            ours = best[keys[i], "profit"]; theirs = best[keys[i], "likwid"]
            printf "%-20s %10.4g %10.4g %5.0f%%\n", keys[i], ours, theirs, 100 * ours / theirs
            if (ours < 0.9 * theirs) failed = 1
        }
        exit failed || !count
    }'
