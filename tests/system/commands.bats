#!/usr/bin/env bats
# bats file_tags=concurrent
# report, summary, compare, watch and export, on files from `profit run`.
load helpers

COMMANDS=(report summary compare watch export)

setup_file() {
    site_config </dev/null
    cd "$BATS_FILE_TMPDIR" || return
    cp "$(command -v workload)" '=SUM(1;2) 界界'
    profit run -o small -- './=SUM(1;2) 界界' hold 20 burn 0.3 sleep 0.5 2>/dev/null &
    profit run -o large -- workload hold 200 burn 0.3 sleep 2 2>/dev/null
    wait $!
}

setup() {
    mkdir "$BATS_TEST_TMPDIR/here" && cd "$BATS_TEST_TMPDIR/here" || return
    cp "$BATS_FILE_TMPDIR"/{small,large}.sqlite .
}

# on_terminal COMMAND: runs a shell command with a terminal for its output.
on_terminal() {
    TERM=xterm script -qec "$1" /dev/null </dev/null
}

assert_narrow() {
    [[ $(LC_ALL=C.UTF-8 wc -L <<<"$1") -le 80 ]] || fail "wider than 80 columns:" "$1"
}

# refused STATUS PATTERN ARGUMENT...: profit exits so, with one line on standard error alone.
refused() {
    run "-$1" --separate-stderr profit "${@:3}"
    # shellcheck disable=SC2154
    [[ -z $output && $stderr == "profit: "*$2* && $stderr != *$'\n'* ]] || fail "$output" "$stderr"
}

@test "every command has a help with an example, and refuses bad usage with status 2" {
    for command in "${COMMANDS[@]}"; do
        run -0 profit "$command" --help
        [[ $output == *Example*"  profit $command "* ]]
        assert_narrow "$output"
        refused 2 "$command" "$command"
        refused 2 --bogus "$command" --bogus small.sqlite
    done
    refused 2 "unknown format 'xml'" report --format xml small.sqlite
    refused 2 "--interval" watch --interval 0,5 small.sqlite
}

@test "a missing or foreign file gets one line and status 1" {
    echo text >text.sqlite
    refused 1 "absent.sqlite" report absent.sqlite
    refused 1 "not a profit file" report text.sqlite
    refused 1 "not a profit file" compare small.sqlite text.sqlite
    refused 1 "not a profit file" watch text.sqlite
    refused 1 "profit-99999.sqlite" export --format jobstats 99999
}

@test "a broken configuration is named with its line" {
    printf '[sampler]\r\ninterval = 0,5\r\n' >broken.conf
    PROFIT_CONFIG=broken.conf refused 1 "broken.conf:2: interval: '0,5' has a comma" report small.sqlite
}

@test "the text on demand is the text that the job got" {
    profit report small.sqlite | diff - "$BATS_FILE_TMPDIR/small.txt"
    assert_narrow "$(<"$BATS_FILE_TMPDIR/small.txt")"
}

@test "a job id finds its file in the current folder" {
    mv large.sqlite profit-1234_7.sqlite
    read_report 1234_7
    assert_mib .summary.memory_peak_bytes 200
}

@test "-o takes the format from the name, follows the umask and leaves nothing else" {
    umask 027
    for ending in json csv pdf txt; do profit report -o "out.$ending" small.sqlite; done
    jq -e .job.id out.json
    grep -q '^figures,,summary.cpu_s,0\.[0-9]*,s$' out.csv
    qpdf --check out.pdf
    assert_equal "$(stat -c %a out.txt)" 640
    assert_files {small,large}.sqlite out.{json,csv,pdf,txt}
}

@test "a job's file is never overwritten, and a failure keeps the earlier output" {
    ln -s small.sqlite link
    refused 1 "never overwritten" report -o small.sqlite small.sqlite
    refused 1 "never overwritten" summary -o link .
    cmp small.sqlite "$BATS_FILE_TMPDIR/small.sqlite"
    echo earlier >out.pdf
    printf '[pdf]\nfont = %s\n' "$PWD/absent.ttf" >font.conf
    PROFIT_CONFIG=font.conf refused 1 absent.ttf report -o out.pdf small.sqlite
    assert_equal "$(<out.pdf)" earlier
    assert_files {small,large}.sqlite link out.pdf font.conf
    refused 1 "No space left" report -o /dev/full small.sqlite
}

@test "colour goes only to a terminal and never under NO_COLOR; a PDF never does" {
    unset NO_COLOR
    for command in "report small.sqlite" "summary ." "compare small.sqlite large.sqlite" "watch --once small.sqlite"; do
        [[ $(on_terminal "profit $command") == *$'\e[1m'* ]]
        [[ $(on_terminal "NO_COLOR=1 profit $command") != *$'\e'* ]]
        [[ $(on_terminal "profit $command | cat") != *$'\e'* ]]
    done
    run -2 on_terminal "profit report --format pdf small.sqlite"
    [[ $output == *"add -o FILE.pdf"* ]]
}

@test "output does not depend on the locale" {
    localedef -i de_DE -f ISO-8859-1 "$PWD/comma"
    assert_equal "$(LOCPATH=$PWD LC_ALL=comma env printf %.1f 0.5)" 0,5
    for format in text json csv; do
        for command in "report small.sqlite" "summary small.sqlite large.sqlite"; do
            read -ra words <<<"$command --format $format"
            cmp <(LOCPATH=$PWD LC_ALL=comma profit "${words[@]}") <(LC_ALL=C profit "${words[@]}")
        done
    done
}

@test "summary searches folders, counts a copy once, and names and skips what it cannot read" {
    mkdir -p deep/er
    mv large.sqlite deep/er/
    cp small.sqlite deep/copy.sqlite
    head -c 5000 small.sqlite >deep/cut.sqlite
    run -0 --separate-stderr profit summary --format json .
    assert_equal "$stderr" "profit: skipped ./deep/cut.sqlite: the file is damaged: it was cut short"
    assert_equal "$(jq -c '[.total.jobs, .total.unreadable, .users[0].jobs]' <<<"$output")" '[2,1,2]'
    run -1 profit summary deep/cut.sqlite
}

@test "summary judges a file that holds no stored results" {
    sqlite3 large.sqlite 'DELETE FROM figure'
    REPORT=summary.json
    profit summary -o "$REPORT" large.sqlite
    assert_mib '.jobs[0].memory_peak_bytes' 200
}

@test "a summary's CSV holds a header and the jobs, and no formula" {
    profit summary -o jobs.csv .
    assert_equal "$(wc -l <jobs.csv)" 3
    assert_equal "$(sqlite3 :memory: '.import --csv jobs.csv jobs' \
        "SELECT name FROM jobs WHERE file = './small.sqlite'")" "'=SUM(1;2) 界界"
}

@test "compare shows the memory that changed" {
    run -0 profit compare small.sqlite large.sqlite
    assert_narrow "$output"
    grep -E '^  Peak memory +[23][0-9.]+ MiB +2[01][0-9] MiB$' <<<"$output"
    assert_equal "$(profit compare --format csv small.sqlite large.sqlite | wc -l)" 3
}

@test "summary and compare make valid PDFs" {
    for command in summary compare; do
        profit "$command" -o out.pdf small.sqlite large.sqlite
        qpdf --check out.pdf
        [[ $(pdftotext out.pdf -) == *"of 2 "* ]]
    done
}

@test "a command that ran outside Slurm is not passed off as a cluster's job" {
    refused 1 "Slurm job" export --format clustercockpit -o cc small.sqlite
    assert_files {small,large}.sqlite
}
