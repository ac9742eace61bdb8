# Arithmetic, and the rows of the table.

# calc EXPRESSION [FORMAT]: in awk's syntax.
calc() {
    awk "BEGIN { printf \"${2:-%.9g}\", ($1) }"
}

# row WHAT FIGURE [BESIDE [RATIO [GOAL [MET]]]]: RATIO is an expression, and MET a condition.
row() {
    local ratio=${4:+$(calc "$4" %.3g)} met=${6:+$(calc "($6) ? \"yes\" : \"**no**\"" %s)}
    echo "| $1 | $2 | ${3:-} | $ratio | ${5:-} | $met |"
}

# Standard input has a pair of figures on each line. Prints the geometric mean of first / second
# with its 95% confidence interval (Student's t, by a series in 1 / n), and the mean of each column.
paired_ratio() {
    awk '{ x = log($1 / $2); sum += x; squares += x * x; a += $1; b += $2 }
        END {
            mean = sum / NR; free = NR - 1
            t = 1.96 + 2.372 / free + 2.823 / free ^ 2 + 2.556 / free ^ 3
            margin = t * sqrt((squares - NR * mean * mean) / free / NR)
            print exp(mean), exp(mean - margin), exp(mean + margin), a / NR, b / NR
        }'
}

median() {
    sort -g | awk '{ all[NR] = $1 } END { print all[int((NR + 1) / 2)] }'
}

# timed COMMAND...: prints its seconds and its peak memory in MiB.
timed() {
    local start=$EPOCHREALTIME
    /usr/bin/time -f %M -o peak "$@" >/dev/null 2>errors || { cat errors >&2 && false; }
    echo "$(calc "$EPOCHREALTIME - $start" %.3g) $(($(<peak) / 1024))"
}

kib() {
    echo $(($(stat -c %s "$1") / 1024))
}
