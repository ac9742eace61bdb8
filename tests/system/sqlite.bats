#!/usr/bin/env bats
# The SQLite file in the stock shell, and files of every format.
load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    "$CHECKOUT/tests/formats/make-file" fresh
    for kept in "$CHECKOUT"/tests/formats/*.gz; do
        zcat "$kept" >"$(basename "$kept" .gz)"
    done
    # Each query of the cookbook goes into a file that is named after its question.
    awk '/^### / { name = $0; gsub(/[^A-Za-z]+/, "-", name) } /^```/ { inside = /sql$/; next }
        inside { print >("question" name "sql") }' "$CHECKOUT/docs/sqlite.md"
}

setup() {
    cd "$BATS_FILE_TMPDIR" || return
}

# ask WORDS: the answer to the question that holds WORDS.
ask() {
    sqlite3 -safe -readonly -bail fresh.sqlite "$(cat question*"${1// /-}"*)"
}

@test "every query of the cookbook has an answer, in a new file and in each kept one" {
    questions=(question*)
    ((${#questions[@]} >= 10))
    for file in *.sqlite; do
        for question in "${questions[@]}"; do
            answer=$(sqlite3 -safe -readonly -bail "$file" "$(<"$question")")
            [[ -n $answer ]] || fail "$file has no answer to $question"
        done
    done
}

@test "the cookbook's answers are those of the simulated job" {
    [[ $(ask 'asked for') == *'|30%'* ]]
    assert_equal "$(ask 'each tenth' | grep -cE '^[0-9]\|2\.[34]$')" 10
    assert_equal "$(ask 'took the time' | sed 1q | cut -d'|' -f1-3)" '0|solver|100.0'
    assert_equal "$(ask 'busy threads' | wc -l)" 8
    assert_equal "$(ask 'GPUs used' | grep -c '|Simulated GPU|0\.25|')" 2
    [[ $(ask 'figure missing') == 'counters|absent|'*'|2' ]]
}

@test "every view works in the stock shell, and the guide names every table and view" {
    for name in $(sqlite3 fresh.sqlite "SELECT name FROM sqlite_master WHERE type <> 'index'"); do
        sqlite3 -safe -readonly fresh.sqlite "SELECT * FROM $name" >/dev/null
        [[ $name == figure || $name == finding ]] || grep -q "\`$name\`" "$CHECKOUT/docs/sqlite.md" ||
            fail "$name is not in the guide"
    done
}

@test "a file of each format gives its report, and the present format has one" {
    [[ -f format-$(sqlite3 fresh.sqlite 'PRAGMA user_version').sqlite ]]
    for file in format-*.sqlite; do
        read_report "$file"
        assert_cpu_s .summary.cpu_s '2 * 4 * 0.294 * 100'
        assert_json '[.nodes[].name] == ["n1", "n2"] and .job.elapsed_s == 100'
        profit report --format pdf -o "$BATS_TEST_TMPDIR/report.pdf" "$file"
        profit summary "$file" | grep -q solver
    done
}

@test "a new file keeps every table and column of its format" {
    columns="SELECT m.name || '.' || c.name FROM sqlite_master m, pragma_table_info(m.name) c"
    kept=format-$(sqlite3 fresh.sqlite 'PRAGMA user_version').sqlite
    assert_equal "$(comm -23 <(sqlite3 "$kept" "$columns" | sort) \
        <(sqlite3 fresh.sqlite "$columns" | sort))" ''
}
