# For tests of the sources, through `profit probe` or a job's SQLite file.

# probe [OPTION...]: its readings become the report that json and the assertions look at.
probe() {
    REPORT=$BATS_TEST_TMPDIR/probe.json
    profit probe --format json "$@" >"$REPORT"
}

# assert_read SOURCE DEVICE FIGURE=VALUE...: each is there once. DEVICE is "" where there is none.
assert_read() {
    local pair found
    for pair in "${@:3}"; do
        # shellcheck disable=SC2016 # jq's variables
        found=$(json -c --arg s "$1" --arg d "$2" --arg f "${pair%%=*}" --arg v "${pair#*=}" '
            [.readings[] | select(.source == $s and (.device // "") == $d and .figure == $f).value]
            | if length == 1 and (.[0] | . == $v or (type == "number" and
                (. - ($v | tonumber) | fabs) <= 1e-15 * fabs)) then "ok" else . end')
        [[ $found == ok ]] || fail "$1 $2: expected $pair, got $found" || return
    done
}

# assert_devices SOURCE NAME...: the devices that a job's report would have.
assert_devices() {
    assert_equal "$(json "[.readings[] | select(.source == \"$1\" and .figure == \"type\").device]
        | join(\",\")")" "$(IFS=, && echo "${*:2}")"
}

# assert_reason SOURCE KIND PATTERN
assert_reason() {
    [[ $(json ".readings[] | select(.source == \"$1\" and .figure == \"$2\").value") =~ $3 ]] ||
        fail "$1 is not $2 with '$3':" "$(json -c ".readings[] | select(.source == \"$1\")")"
}

# gpu NUMBER AGGREGATE: over that stand-in GPU's rows in the SQLite file of $JOB.
gpu() {
    sql "SELECT ifnull($2, 'null') FROM gpu_sample JOIN device ON id = device_id
        WHERE name = 'GPU-fake-$1'"
}

# assert_note SOURCE WORDS
assert_note() {
    [[ $(sql "SELECT text FROM note WHERE source = '$1'") == *"$2"* ]] ||
        fail "no note on $1 with '$2':" "$(sql 'SELECT * FROM note')"
}

# log_await COUNT LINE: prints a command that waits until the stand-in's file "log" has LINE so often.
log_await() {
    echo "until [ \$(cat log 2>/dev/null | grep -cx '$2') -ge $1 ]; do sleep 0.2; done"
}
