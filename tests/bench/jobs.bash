# What real jobs pay, on the throwaway cluster.
# shellcheck disable=SC2154 # the settings are the caller's

# interval COLUMN_A COLUMN_B: of the pairs in the file runs, as "MEAN TEXT".
interval() {
    local mean low high
    read -r mean low high _ < <(cut -d' ' -f"$1,$2" runs | paired_ratio)
    echo "$mean $(percent "$mean") (95%: $(percent "$low") to $(percent "$high"))"
}

percent() {
    calc "($1 - 1) * 100" '%+.2f%%'
}

# launch_row WHAT GOAL CONDITION COMMAND_A COMMAND_B; CONDITION may use $mean and $low.
launch_row() {
    local mean low high a b
    read -r mean low high a b < <(inside paired $((10 * PAIRS)) "seconds $4" "seconds $5" | paired_ratio)
    row "$1" "$(calc "$a * 1e3" %.1f) ms (95%: $(percent "$low") to $(percent "$high"))" \
        "$(calc "$b * 1e3" %.1f) ms $6" "$mean" "$2" "$(eval echo "\"$3\"")"
}

# The commands of a job that waits, with its environment saved for them.
job_hold() {
    inside sbatch -Q -o /dev/null "${@:2}" --wrap "export -p >$1.new; mv $1.new $1; sleep 3600"
    wait_until 60 test -s "$1"
    { echo '#!/bin/sh' && cat "$1" && echo 'exec "$@"'; } | install /dev/stdin "$cluster/bin/$1"
}

requests_so_far() {
    inside sdiag | awk '/^.REQUEST_/ { sub(/.*count:/, ""); sum += $1 } END { print sum }'
}

# job_requests [SBATCH OPTION]: how many the controller gets for a job of two nodes and three steps.
job_requests() {
    local before job
    before=$(requests_so_far)
    job=$(inside sbatch --parsable -o /dev/null -N2 "$@" --wrap 'srun true; srun true; srun true')
    wait_until 120 grep -q "_job_complete: JobId=$job done" "$cluster/log/slurmctld.log"
    echo $(($(requests_so_far) - before))
}

# srun_row NODES
srun_row() {
    job_hold reported -N "$1" --profit-report
    job_hold plain -N "$1"
    # shellcheck disable=SC2016 # for launch_row
    launch_row "\`srun true\` in a reported job, $1 node$([[ $1 == 1 ]] || echo s)" '1.08 times' \
        '$mean <= 1.08' 'reported srun true' 'plain srun true' 'in one without'
}

bench_launch() {
    cluster_start --nodes 2
    srun_row 2
    inside scancel -u alice
    rm reported plain
    srun_row 1
    # srun and each new slurmstepd read plugstack.conf anew.
    cp "$cluster/etc/plugstack.conf" with-plugin
    chmod a+w "$cluster/etc/plugstack.conf"
    # shellcheck disable=SC2016
    launch_row '`srun true` in a job that does not ask' 'no measurable cost' '$low <= 1' \
        "eval 'echo \"\$(<with-plugin)\" >$cluster/etc/plugstack.conf; plain srun true'" \
        "eval 'echo \"#\$(<with-plugin)\" >$cluster/etc/plugstack.conf; plain srun true'" \
        'with no plugin installed'
    cluster_stop
}

# array_s [SBATCH OPTION]: from its first task's start until its last one's end, by the controller's log.
array_s() {
    local job log=$cluster/log/slurmctld.log
    job=$(inside sbatch --parsable -o /dev/null -p shared --mem=50M --array="1-$ARRAY_TASKS" "$@" --wrap true)
    until (($(grep -c "_job_complete: JobId=${job}_.* done" "$log") == ARRAY_TASKS)); do
        sleep 0.5
    done
    grep -E "(Allocate|_job_complete:) JobId=${job}_" "$log" | sed -n '1p;$p' | tr -d [ | cut -d] -f1 |
        date -f - +%s.%N | awk '{ seconds = $1 - before; before = $1 } END { print seconds }'
}

bench_array() {
    local pair a b mean text ARRAY_TASKS=300
    # With room for all tasks at once, the cores set the pace and not the scheduler.
    cluster_start --nodes 5 --plugstack default=on
    for ((pair = 0; pair < PAIRS; pair++)); do
        ((pair % 2)) || a=$(array_s)
        b=$(array_s --no-profit-report)
        ((pair % 2 == 0)) || a=$(array_s)
        echo "$a $b"
    done >runs
    read -r mean text < <(interval 1 2)
    row "An array of $ARRAY_TASKS \`true\` with \`default=on\`, $PAIRS pairs" "$text" \
        "$(calc "$(paired_ratio <runs | cut -d' ' -f5)" %.2f) s with \`--no-profit-report\`" "$mean" '1.1 times' "$mean <= 1.1"
    cluster_stop
}

bench_steps() {
    local first last files requests quarter=$((STEPS / 4))
    cluster_start --nodes 2
    requests=$(($(job_requests --profit-report) - $(job_requests)))
    rm profit-*
    inside sbatch -Q -o /dev/null --profit-report --wrap "paired $((STEPS / 2)) \
        'seconds srun true' 'seconds srun true' >timings; find ~/.cache/profit -type f | wc -l >files"
    wait_until 3600 compgen -G 'profit-*.pdf' >/dev/null
    first=$(tr ' ' '\n' <timings | sed -n "1,${quarter}p" | median)
    last=$(tr ' ' '\n' <timings | tail -n "$quarter" | median)
    files=$(<files)
    row "A step in the last quarter of $STEPS real ones" "$(calc "$last * 1e3" %.1f) ms" \
        "$(calc "$first * 1e3" %.1f) ms in the first" "$last / $first" flat "$last <= 1.1 * $first"
    row "Files in that job's spool folder" "$files" \
        "$(sqlite3 profit-*.sqlite "SELECT count(*) FROM step_node WHERE status = 'closed'") steps recorded" \
        '' 'not growing with steps' "$files < 10"
    row 'Extra requests to slurmctld for a job' "$requests" '' '' 1 "$requests <= 1"
    cluster_stop
}

bench_nodes() {
    local measured cpu_s expected_s
    cluster_start --nodes "$NODES"
    inside sbatch -Q -o /dev/null -N "$NODES" --profit-report \
        --wrap 'srun workload hold 20 burn 0.25 sleep 2; touch ended'
    wait_until 600 compgen -G 'profit-*.pdf' >/dev/null
    read -r measured cpu_s < <(sqlite3 -separator ' ' profit-*.sqlite "SELECT count(*), \
        sum(cpu_user_s + cpu_system_s) FROM step_node JOIN step ON step.id = step_id \
        WHERE name = '0' AND status = 'closed'")
    expected_s=$(calc "$NODES * 0.25")
    row "$NODES real slurmd nodes" "$measured measured, $(calc "$cpu_s" %.2f) s of CPU; files \
$(calc "$(stat -c %.3Y profit-*.pdf) - $(stat -c %.3Y ended)" %.2f) s after the script" \
        "$expected_s s burnt" "$cpu_s / $expected_s" 'all, within 3%' \
        "$measured == $NODES && ($cpu_s / $expected_s - 1) ^ 2 <= 0.03 ^ 2"
    cluster_stop
}
