# What every system test may use: a throwaway cluster for the file, jobs on it, and assertions on
# reports. docs/testing.md has an example.
bats_require_minimum_version 1.5.0

CHECKOUT=$(realpath "$BATS_TEST_DIRNAME/../..")
export PROFIT_BUILD=${PROFIT_BUILD:-$CHECKOUT/build}
PATH=$PROFIT_BUILD:$PROFIT_BUILD/kernels:$PROFIT_BUILD/workloads:$PATH
# How long a wait lasts before the test fails. An emulated guest needs more.
PATIENCE_S=${PATIENCE_S:-120}
MIB=1048576

# shellcheck source=tests/cluster/wait.bash
. "$CHECKOUT/tests/cluster/wait.bash"

fail() {
    printf '%s\n' "$@" >&2
    return 1
}

# eventually COMMAND...: waits until COMMAND succeeds.
eventually() {
    wait_until "$PATIENCE_S" "$@"
}

## The cluster. $CLUSTER is its folder, which has the same path inside and outside.

# For setup_file; takes the options of `cluster start`. The plugin, and profit in a test, read
# $PROFIT_CONFIG, which site_config writes.
cluster_start() {
    ((EUID == 0)) || return 0
    CLUSTER=$("$CHECKOUT/tests/cluster/cluster" start --until "$BATS_ROOT_PID" "$@")
    export CLUSTER PROFIT_CONFIG=$CLUSTER/etc/profit.conf
    site_config </dev/null
    sed -i "s|spank_profit.so|& config=$PROFIT_CONFIG|" "$CLUSTER/etc/plugstack.conf"
}

# From release 5, Open MPI's daemons refuse loopback. Both ends of this link are inside the cluster.
cluster_link() {
    [[ -z ${CLUSTER:-} ]] || as_root sh -ec 'ip link add mpi0 type veth peer name mpi1
        ip address add 192.0.2.1/24 dev mpi0; ip link set mpi0 up; ip link set mpi1 up'
}

# For teardown_file.
cluster_stop() {
    [[ -z ${CLUSTER:-} ]] || "$CHECKOUT/tests/cluster/cluster" stop "$CLUSTER"
}

# For setup: skips the test without a cluster, or else enters a new folder of alice's.
# cluster_enter NAME enters the folder of that name, for jobs that setup_file submits.
cluster_enter() {
    [[ -n ${CLUSTER:-} ]] || skip "Slurm tests need root"
    local folder=$CLUSTER/home/alice/${1:-test$BATS_TEST_NUMBER}
    [[ -d $folder ]] || as_user mkdir "$folder"
    cd "$folder" || return
    [[ ! -f $CLUSTER/tmp/${folder##*/}.job ]] || JOB=$(<"$CLUSTER/tmp/${folder##*/}.job")
}

# Standard input becomes the site's configuration, in which rules apply to jobs of any length.
# Without a cluster it goes into the test's own folder.
site_config() {
    export PROFIT_CONFIG=${PROFIT_CONFIG:-${BATS_TEST_TMPDIR:-$BATS_FILE_TMPDIR}/profit.conf}
    { printf '[thresholds]\nmin_job_s = 0\n' && cat; } >"$PROFIT_CONFIG"
}

# as_user [--user bob] [--node n2] COMMAND...: runs inside the cluster, as alice by default.
as_user() {
    "$CHECKOUT/tests/cluster/cluster" run "$CLUSTER" "$@"
}

as_root() {
    as_user --user root "$@"
}

## Jobs. A script comes on standard input, without its #! line. $JOB is the last job's id.

# submit_plain [SBATCH OPTION...]: its output goes to the files out and err.
submit_plain() {
    JOB=$({ echo '#!/bin/bash' && cat; } | as_user sbatch --parsable -o out -e err "$@")
    echo "$JOB" >"$CLUSTER/tmp/${PWD##*/}.job"
}

submit() {
    submit_plain --profit-report "$@"
}

# job_field FIELD [JOB]: as in `squeue --Format`.
job_field() {
    as_user squeue -h -t all -j "${2:-$JOB}" -O "$1:" | sort -u
}

job_is() {
    [[ $(job_field State "${2:-$JOB}") == "$1" ]]
}

job_is_over() {
    local active
    active=$(as_user squeue -h -j "${1:-$JOB}") && [[ -z $active ]]
}

# wait_job [JOB]: returns when every node has finished with it, and so after its report.
wait_job() {
    eventually job_is_over "${1:-$JOB}" ||
        fail "$(as_root sh -c 'squeue; sinfo -R; ps -eo pid,stat,wchan,args' | cut -c1-150)" \
            "$(tail -n 8 "$CLUSTER"/log/{slurmctld,n1}.log)"
}

# run_job [SBATCH OPTION...]: submits, waits, expects success and reads the report.
run_job() {
    submit "$@"
    finish_job COMPLETED
}

# finish_job STATE: waits for $JOB, expects that state of Slurm and reads the report.
finish_job() {
    wait_job
    assert_equal "$(job_field State)" "$1" || { tail -n 20 out err >&2 && false; }
    # An emulated guest on a busy host can miss the plugin's deadline. Do as the user is then told.
    if [[ ${GUEST:-} == tcg ]] && grep -qs 'report was not finished' err; then
        as_user profit report "$JOB" >/dev/null
    fi
    read_report "profit-$JOB.sqlite" || { tail -n 20 err >&2 && false; }
}

# assert_cluster_clean: no node is drained, and no process or cgroup of a job is left.
assert_cluster_clean() {
    assert_equal "$(as_root sinfo -h -p main -o %t | sort -u)" idle
    wait_until 10 cluster_is_empty || { as_root ps -ef >&2 && false; }
}

cluster_is_empty() {
    [[ -z $(as_root sh -c 'pgrep -u alice; pgrep -f "^slurmstepd: \[[0-9]"
        find /sys/fs/cgroup -name "step_*" 2>/dev/null') ]]
}

# The path of an installed file in the cluster's own copy of the build, which a test may damage.
installed() {
    find "$CLUSTER/root" -name "$1" -type f
}

# replace_on NODE PROGRAM: there, the shell script on standard input takes that program's place.
replace_on() {
    { echo '#!/bin/sh' && cat; } | install /dev/stdin "$CLUSTER/etc/$1-${2##*/}"
    as_root --node "$1" mount --bind "$CLUSTER/etc/$1-${2##*/}" "$2"
}

# real_profit: the path of a copy of the program, for a script that has taken its place.
real_profit() {
    cp -n "$(installed profit)"{,-real}
    installed profit-real
}

# The spool folders in alice's home.
spools() {
    find "$CLUSTER/home/alice/.cache/profit" -mindepth 1 -maxdepth 1
}

# needs_memory_cgroup: for what Slurm itself cannot do without one.
needs_memory_cgroup() {
    [[ ${CLUSTER_CGROUPS:-} != none ]] || skip "needs a memory cgroup"
}

# needs_real_cores: emulated ones miss timer interrupts, and take seconds to start an MPI program.
needs_real_cores() {
    [[ ${GUEST:-} != tcg ]] || skip "needs cores that are not emulated"
}

## Reports. An EXPRESSION is jq's, over the report that was read last.

read_report() {
    REPORT=${BATS_TEST_TMPDIR:-$BATS_FILE_TMPDIR}/report.json
    profit report --format json "$1" >"$REPORT"
}

json() {
    jq -r "$@" "$REPORT"
}

# sql QUERY: on the SQLite file of $JOB.
sql() {
    sqlite3 -readonly "profit-$JOB.sqlite" "$1"
}

# assert_files NAME...: the current folder holds these and nothing else.
assert_files() {
    assert_equal "$(find . -mindepth 1 -maxdepth 1 -printf '%P\n' | sort | xargs)" \
        "$(printf '%s\n' "$@" | sort | xargs)"
}

# assert_message PATTERN: the job's standard error has one line of ours that matches.
assert_message() {
    [[ $(grep -ciE "^profit: .*($1)" err) == 1 ]] || fail "not one line about '$1' in:" "$(<err)"
}

assert_equal() {
    [[ $1 == "$2" ]] || fail "expected: $2" "     got: $1"
}

# assert_json EXPRESSION: every value that it yields is true, and it yields one.
assert_json() {
    [[ $(json "[$1] | length > 0 and all(. == true)") == true ]] ||
        fail "not true: $1" "$(json -c '[.job.state, .findings[]?.id, .notes[]?.text]')"
}

# assert_between EXPRESSION LOW HIGH; the limits are expressions too.
assert_between() {
    [[ $(json "[$1] as \$all | ($2) as \$low | ($3) as \$high | \$all | length > 0 and
        all(type == \"number\" and . >= \$low and . <= \$high)") == true ]] ||
        fail "$1 is $(json -c "[$1]"), not between $(json "$2") and $(json "$3")"
}

# assert_near EXPRESSION EXPECTED PERCENT [AMOUNT]: within PERCENT or AMOUNT, whichever is more.
assert_near() {
    local margin="([($2) * $3 / 100, ${4:-0}] | max)"
    assert_between "$1" "($2) - $margin" "($2) + $margin"
}

# The accuracy that profit promises: assert_cpu_s EXPRESSION SECONDS, assert_mib EXPRESSION MIB.
assert_cpu_s() {
    local margin="([($2) * 0.03, 0.1] | max)"
    assert_between "$1" "($2) - $margin" "($2) + $margin + $(emulation_cpu_s)"
}

# No workload can allow for all that starting and ending its processes costs. That is milliseconds,
# except under emulation, where it also grows with the host's load: so measure it there.
emulation_cpu_s() {
    local TIMEFORMAT='0.3 + 5 * (%U + %S)'
    [[ ${GUEST:-} == tcg ]] || { echo 0 && return; }
    { time { bash -c true && bash -c true; }; } 2>&1
}

# What a script that ended with `times >./times` used itself and in its sruns, which is part of the
# job. It is hundredths of a second, but far more under emulation.
script_cpu_s() {
    tr 'ms\n' ' ' <./times | awk '{ print $2 + $4 + $6 + $8 }'
}

assert_mib() {
    assert_near "($1) / $MIB" "$2" 5 16
}

assert_finding() {
    assert_json "any(.findings[]; .id == \"$1\")"
}

refute_finding() {
    assert_json "all(.findings[]; .id != \"$1\")"
}

# A job that failed or was only partly measured is never told to ask for less.
refute_asking_for_less() {
    assert_json 'all(.findings[]; .id | test("overrequest|smaller-partition|idle-node") | not)'
}
