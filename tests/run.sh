#!/bin/bash
# Runs unit test programs and bats files, names what failed or was skipped, and counts them all.
# usage: tests/run.sh PROGRAM_OR_BATS_FILE...      With NEED_SLURM=1, a skipped Slurm test fails.
set -uo pipefail
logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT

# Turns Check's lines for each test into those of bats.
run_unit() {
    CK_VERBOSITY=verbose "$1" 2>&1 | sed -E '/^(Running suite|[0-9]+%: Checks)/d
        s/^([^:]+):[0-9]+:P:[^:]+:([^:]+:[0-9]+):.*/ok \1 \2/
        s/^[^:]+:[0-9]+:[FES]:/not ok &/'
}

run_file() {
    local log=$logs/${1//\//-} start=$SECONDS status=0
    if [[ $1 == *.bats ]]; then
        bats --tap --timing --print-output-on-failure "$1" >"$log" 2>&1 </dev/null || status=$?
    else
        run_unit "$1" >"$log" || status=$?
    fi
    if ((status)) && ! grep -q '^not ok' "$log"; then
        echo "not ok $1 ended with status $status" >>"$log"
    fi
    printf '%s: %s ok in %s s\n' "$1" "$(grep -c '^ok ' "$log")" $((SECONDS - start))
    ((status == 0)) || grep -vE '^(ok |1\.\.)' "$log"
}

# Files with this tag mostly wait and do not mind a busy machine, so they run side by side, and
# the unit tests after them. The largest go first, so that none is left to run alone.
one_by_one=()
at_once=${FILES_AT_ONCE:-$((3 * $(nproc)))}
mapfile -t files < <(stat -c '%s %n' "$@" | awk '{ print (/\.bats$/ ? $1 : 0), $2 }' | sort -srnk1,1 | cut -d' ' -f2)
for file in "${files[@]}"; do
    if [[ $file != *.bats ]] || grep -qE '^# bats file_tags=.*\bconcurrent\b' "$file"; then
        (($(jobs -pr | wc -l) < at_once)) || wait -n
        run_file "$file" &
    else
        one_by_one+=("$file")
    fi
done
wait
for file in "${one_by_one[@]}"; do
    run_file "$file"
done

cat /dev/null "$logs"/* | awk -v need_slurm="${NEED_SLURM:-}" '
    /^not ok / { failed++; sub(/^not ok ([0-9]+ )?/, ""); print "FAILED: " $0; next }
    /^ok .* # skip/ {
        sub(/^ok [0-9]+ /, "")
        if (need_slurm && /# skip Slurm/) { failed++; print "FAILED: " $0 }
        else { skipped++; print "skipped: " $0 }
        next
    }
    /^ok / { passed++ }
    END {
        printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
        exit failed || !passed
    }'
