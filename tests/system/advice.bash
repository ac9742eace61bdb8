# What the tests of findings and advice share. A job's script is an argument here.

# judge SCRIPT [SBATCH OPTION...]: runs the job, and remembers it for follow_advice.
judge() {
    SCRIPT=$1 OPTIONS=("${@:2}")
    run_job --profit-interval=0.2 "${OPTIONS[@]}" <<<"$SCRIPT"
}

# The same for a job whose threads all fit its cores. The cluster's cores are this machine's, so a
# run in which threads had to wait was disturbed by something else, and is repeated.
judge_undisturbed() {
    for _ in 1 2 3; do
        judge "$@" || return
        [[ $(json '.cpu.run_wait_share > 0.1') == true ]] || return 0
    done
    fail "other programs kept taking the cores of this test"
}

# follow_advice [judge_undisturbed]: runs the last job again with its suggestions appended.
follow_advice() {
    local suggested
    mapfile -t suggested < <(json '.suggested_sbatch[]')
    ((${#suggested[@]})) || fail "nothing was suggested"
    "${1:-judge}" "$SCRIPT" "${OPTIONS[@]}" "${suggested[@]}"
}

# assert_warnings [ID...]: these, in this order, are all the findings above hints.
assert_warnings() {
    assert_equal "$(json '[.findings[] | select(.severity != "hint").id] | join(" ")')" "$*" ||
        fail "$(json '.findings[] | .text')"
}

assert_suggested() {
    assert_equal "$(json '.suggested_sbatch | join(" ")')" "$*"
}

# assert_advice ID WORDS
assert_advice() {
    local advice
    advice=$(json ".findings[] | select(.id == \"$1\") | .advice")
    [[ $advice == *"$2"* ]] || fail "$1 does not advise '$2':" "$(json '.findings[] | .id, .advice')"
}

# assert_first_page WORDS...: the PDF's first page has each of them, whatever its line breaks.
assert_first_page() {
    local page words
    page=$(pdftotext -l 1 "profit-$JOB.pdf" - | tr -d ' \n')
    for words; do
        [[ $page == *"${words// /}"* ]] || fail "not on the first page: $words" "$page" || return
    done
}

# For setup_file: the cluster gets the cores before this machine's other programs do.
cluster_prefer() {
    local folder
    [[ -n ${CLUSTER:-} ]] || return 0
    while read -r _ _ _ folder; do
        [[ ! -f $folder/cpu.shares ]] || echo 100000 >"$folder/cpu.shares"
        [[ ! -f $folder/cpu.weight ]] || echo 10000 >"$folder/cpu.weight"
    done <"$CLUSTER/state/cgroups"
}
