#!/usr/bin/env bats
# bats file_tags=concurrent
# The PDF's layout, on made-up jobs of every awkward shape. The numbers are tested elsewhere.
load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    site_config </dev/null
}

made_up() {
    "$CHECKOUT/tests/pdf/made-up-job" "$@"
}

# assert_sound: job.pdf is valid, with embedded fonts, no picture and nothing overlapping, cut off
# or empty. Leaves its text in the files all and first, on one line each.
assert_sound() {
    qpdf --check job.pdf >/dev/null
    assert_equal "$(pdffonts job.pdf | awk 'NR > 2 { print $(NF - 4) }' | sort -u)" yes
    assert_equal "$(pdfimages -list job.pdf | tail -n +3)" ''
    pdftotext -bbox job.pdf - 2>warnings | awk -f "$CHECKOUT/tests/pdf/layout.awk"
    assert_equal "$(<warnings)" ''
    pdftotext -raw job.pdf - | tr '\n' ' ' >all
    pdftotext -raw -l 1 job.pdf - | tr '\n' ' ' >first
    refute_text all ' nan ' ' inf ' '(null)'
}

# render [COLUMN=VALUE...]: makes a job of that shape, and checks its PDF.
render() {
    made_up job.sqlite "$@"
    render_again
}

render_again() {
    profit report --format pdf -o job.pdf job.sqlite
    assert_sound
}

# assert_text FILE TEXT...
assert_text() {
    local text
    for text in "${@:2}"; do
        grep -qF -- "$text" "$1" || fail "'$text' is not in: $(<"$1")"
    done
}

refute_text() {
    local text
    for text in "${@:2}"; do
        ! grep -qF -- "$text" "$1" || fail "'$text' is in: $(<"$1")"
    done
}

bookmarks() {
    qpdf --json --json-key=outlines job.pdf | jq -r '[.outlines[].title] | join("; ")'
}

@test "the check of the layout sees overlapping words, one in the margin and an empty page" {
    run -1 awk -f "$CHECKOUT/tests/pdf/layout.awk" <<'EOF'
<page width="595" height="842">
<word xMin="50" yMin="100" xMax="80" yMax="110">one</word>
<word xMin="78" yMin="103" xMax="99" yMax="113">two</word>
<word xMin="540" yMin="100" xMax="560" yMax="110">three</word>
</page>
EOF
    assert_equal "$output" "page 1: overlap: one and two
page 1: outside the margins: three
page 1: nearly empty"
}

@test "a two-second job gets no plots and no empty parts" {
    render elapsed_s=2 steps=0 cores=2
    assert_equal "$(bookmarks)" 'Summary; Where the core-hours went; Totals; Key'
    assert_text all 'this processor offers no hardware counters' 'What measuring cost'
}

@test "a healthy day on one node has every part, in under 500 KiB" {
    site_config <<'EOF'
[roofline epyc]
cpu_model = AMD EPYC 7763 64-Core Processor
cores = 16
flops = 6e11
memory_bytes_per_s = 1.8e11
EOF
    render extras=1 steps=3 smt=2
    assert_equal "$(bookmarks)" \
        'Summary; Where the core-hours went; Totals; Over time; Placement; Hardware counters; Key'
    assert_text first ocean-spinup 'All clear' alice 'AMD EPYC 7763' 'of 64 GiB'
    refute_text first '#SBATCH'
    assert_text all advect_tracers assemble 'CPU, I/O and network together' 'limit: 64 GiB' \
        'NUMA node 1' Roofline 'this job' kWh
    (($(stat -c %s job.pdf) < 500 * 1024))
}

@test "the first page has each finding and each line to paste, on A4 and on letter" {
    for paper in A4 letter; do
        site_config <<<$'[pdf]\npaper = '$paper
        render nodes=4 cores=4 use=0.1 memory_gib=3 time_factor=9 elapsed_s=7200
        pdfinfo job.pdf | grep -q "Page size.*($paper)"
        read_report job.sqlite
        assert_json '(.findings | length) >= 3 and (.suggested_sbatch | length) >= 2'
        mapfile -t wanted < <(json '.findings[].title, "#SBATCH " + .suggested_sbatch[]')
        assert_text first "${wanted[@]}"
        assert_text all 'Node distributions' node0003
    done
}

@test "an array task's lines to paste are not offered for the whole array" {
    made_up job.sqlite memory_gib=3 elapsed_s=60
    sqlite3 job.sqlite 'UPDATE job SET array_job_id = 4700, array_task_id = 11'
    render_again
    assert_text first '#SBATCH --mem=' 'only this array task' 'profit summary 4700'
    refute_text first 'Next time'
}

@test "findings that do not fit follow the first page, which stays complete" {
    long=$(printf 'Some wordy advice. %.0s' {1..9})
    for i in {1..30}; do
        printf '[rule r%d]\nseverity = hint\ncondition = 1\ntitle = Title %d\ntext = %s\nadvice = Do %d. %s\n' \
            "$i" "$i" "$long" "$i" "$long"
    done | cat - <(printf '[pdf]\npaper = letter\n') | site_config
    render trouble=1 use=0.3 time_factor=9 gpus=8 extras=1 smt=2 elapsed_s=7200
    assert_text first '#SBATCH --time=' 'AMD EPYC 7763' 'from the next page on'
    for i in {1..30}; do
        assert_text all "Do $i. Some"
    done
}

@test "13 nodes get a band and a heat map, in which a lost node is not measured" {
    render nodes=13 missing=1 cores=2 steps=2 elapsed_s=200
    assert_text all 'mean of the nodes' 'a row for each node not measured' node0012 '(on node0001)'
    assert_text first 'Part of the job was not measured'
}

@test "1,000 nodes fit in 2 MiB, and the idle ones are named" {
    render nodes=1000 cores=2 trouble=1 elapsed_s=10
    assert_text all 'most unusual of 20 nodes' 'The idlest nodes' node0005 node0405 node0805
    (($(stat -c %s job.pdf) < 2 * MIB))
}

@test "each of 8 GPUs has its line, and they have box plots" {
    render gpus=8 elapsed_s=300
    assert_text first '7 of 8 GPUs used'
    assert_text all 'How the GPUs differ' node0000:0 node0000:7 'GPU temperature'
}

@test "of 5,000 steps the largest are listed" {
    needs_real_cores
    render steps=5000 cores=2
    assert_text all 'The top 12 of 5'
}

@test "a failed job says so at the top" {
    render "state='FAILED'" elapsed_s=60
    assert_text first 'FAILED, exit code 1'
}

@test "a name in any script can be copied from the page, with or without a font for it" {
    for name in 'Моделирование' 'προσομοίωση' '海洋模拟の計算' 'محاكاة' 'السلام' 'naïve-😀-हद' \
        'a(b\c)%s'; do
        render "name='$name'" elapsed_s=2
        pdftotext -l 1 job.pdf first
        assert_text first "$name"
    done
    refute_text all 'fonts lack'
    render "name='😀'" elapsed_s=2
    assert_text all 'fonts lack'
}

@test "a Chinese character that its font builds from parts is drawn" {
    for name in 計 '　'; do
        render "name='$name'" elapsed_s=2
        pdftoppm -l 1 -r 40 -gray job.pdf | cksum
    done >sums
    assert_equal "$(sort -u sums | wc -l)" 2
}

@test "endless names and broken bytes stay in their places" {
    made_up job.sqlite nodes=2 gpus=1 extras=1 elapsed_s=60
    long="replace(hex(zeroblob(400)), '0', 'W') || CAST(x'ff0ac3' AS TEXT)"
    sqlite3 job.sqlite "UPDATE job SET name = $long, user = $long, node_list = $long, id = $long;
        UPDATE node SET name = id || $long; UPDATE program SET name = $long;
        UPDATE thread SET program = $long; UPDATE phase SET label = $long;
        UPDATE hotspot SET function = $long, library = $long; UPDATE device SET label = $long;
        UPDATE hardware SET cpu_model = $long; INSERT INTO note VALUES (1, $long, 'failed', $long)"
    site_config <<<"$(printf '[site]\nname = %0180d\nhelp = %0180d\n' 0 0)"
    render_again
}

@test "absurd and missing numbers are survived" {
    made_up job.sqlite nodes=9 cores=2 elapsed_s=60
    sqlite3 job.sqlite "UPDATE sample SET memory_bytes = 1e30, read_bytes = -5, node_load = 9e999
        WHERE bin = 7; UPDATE sample SET cpu_user_s = NULL WHERE bin % 2"
    render_again
    sqlite3 job.sqlite "DELETE FROM sample; DELETE FROM hardware; DELETE FROM step;
        UPDATE job SET name = NULL, state = NULL, elapsed_s = NULL, time_limit_s = NULL"
    render_again
    assert_text first 'not measured'
}

@test "the site gives its name and help address, and chooses the plots" {
    site_config <<'EOF'
[site]
name = Northfield Computing
help = help@example.org
[pdf]
plots = threads, swap
EOF
    render elapsed_s=60
    assert_text first 'Northfield Computing' help@example.org
    assert_text all "Threads The job's threads" 'not plotted: Swap'
    refute_text all 'network together' 'limit: 64 GiB'
}

@test "every plot that the manual names is accepted, and no other" {
    made_up job.sqlite elapsed_s=2
    # shellcheck disable=SC2016
    names=$(sed -n '/^| Plot /,/^$/p' "$CHECKOUT/docs/report.md" | cut -d'|' -f2 |
        grep -o '`[a-z_]*`' | tr -d '`')
    for name in $names; do
        printf '[pdf]\nplots = %s\n' "$name"
    done | site_config
    assert_equal "$(wc -l <<<"$names")" 28
    render_again
    site_config <<<$'[pdf]\nplots = cpu_usage'
    run ! profit report --format pdf -o job.pdf job.sqlite
    [[ $output == *profit.conf:*cpu_usage* ]]
}

@test "a missing or unusable font is named, and no file is left" {
    made_up job.sqlite elapsed_s=2
    echo earlier >text.ttf
    head -c 5000 "$(sed -n 's/^FONT = //p' "$CHECKOUT/config.mk")" >cut.ttf
    for font in "$PWD"/{absent,text,cut}.ttf; do
        site_config <<<$'[pdf]\nfont = '"$font"
        run -1 profit report --format pdf -o job.pdf job.sqlite
        [[ ${#lines[@]} == 1 && $output == *"$font"*'[pdf]'* && ! -e job.pdf ]]
    done
}

@test "an unusable fallback font costs only its characters" {
    site_config <<<$'[pdf]\nfallback_font = '"$PWD/job.sqlite"
    render "name='海洋'" elapsed_s=2
    assert_text all 海洋 'fonts lack'
}

@test "a summary and a comparison are laid out as soundly" {
    for nodes in 1 2 4 8; do
        made_up "$nodes.sqlite" nodes=$nodes cores=2 elapsed_s=$((10 + 80 / nodes))
        sqlite3 "$nodes.sqlite" "UPDATE job SET id = 9000 + $nodes, key = $nodes"
    done
    profit compare --format pdf -o job.pdf ./*.sqlite
    assert_sound
    assert_text all 9001 9008 Speed-up 'law, fitted'
    mkdir real
    profit run -o real/one -- true
    profit run -o real/two -- sleep 0.1
    profit summary --format pdf -o job.pdf real
    assert_sound
    assert_text all true sleep
}
