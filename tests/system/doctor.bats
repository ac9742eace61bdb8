#!/usr/bin/env bats
# bats file_tags=concurrent
# `profit doctor` passes a sound installation on real Slurm, and names each fault put into it.

load helpers

setup_file() {
    cluster_start --nodes 1 --cgroups full
    [[ -z ${CLUSTER:-} ]] || cp "$CLUSTER/etc/plugstack.conf" "$BATS_FILE_TMPDIR"
}

teardown_file() {
    cluster_stop
}

setup() {
    cluster_enter
    PLUGSTACK=$CLUSTER/etc/plugstack.conf
    cp "$BATS_FILE_TMPDIR/plugstack.conf" "$PLUGSTACK"
    PLUGIN=$(cut -d' ' -f2 "$PLUGSTACK")
    site_config </dev/null
}

# says PATTERN: a line of the output matches it.
says() {
    grep -qE -- "$1" <<<"$output" || fail "no line matches: $1" "$output"
}

@test "a sound installation passes, on a login node and in a job" {
    for launcher in env srun; do
        run -0 as_user "$launcher" profit doctor
        for topic in Slurm plugstack plugin programs configuration rules font cgroups; do
            says "^ok +$topic "
        done
        says "^ok +configuration $PROFIT_CONFIG$"
        says '^[A-Za-z]+ +PAPI events '
        says '^[A-Za-z]+ +GPUs '
    done
}

@test "without a plugstack line it fails, and the line that it prints mends that" {
    echo "# optional $PLUGIN" >"$PLUGSTACK"
    run -1 as_user profit doctor
    says "^FAILED +plugstack +no line for profit in $PLUGSTACK"
    grep '^ *optional ' <<<"$output" >"$PLUGSTACK"
    run -0 as_user profit doctor
}

@test "it follows includes, and names a line that is required, late, repeated or misspelt" {
    mkdir "$CLUSTER/etc/plugstack.d"
    printf 'optional /nowhere/spank_pyxis.so\ninclude plugstack.d/*.conf\n' >"$PLUGSTACK"
    printf '\nrequired %s defualt=on\n' "$PLUGIN" >"$CLUSTER/etc/plugstack.d/a.conf"
    run -0 as_user profit doctor
    says "^WARNING +plugstack .*/a.conf:2: profit is 'required'"
    says '^WARNING +plugstack .*/a.conf:2: profit comes after pyxis'
    says "^WARNING +plugin .*'defualt=on'"
    echo "optional $PLUGIN" >"$CLUSTER/etc/plugstack.d/b.conf"
    run -1 as_user profit doctor
    says '^FAILED +plugstack .*/b.conf:1: profit is listed again'
}

@test "a plugin that is missing, that others may change, or that Slurm cannot load is named" {
    echo "optional $PWD/spank_profit.so" >"$PLUGSTACK"
    run -1 as_user profit doctor
    says "^FAILED +plugstack .*:1: cannot find $PWD/spank_profit.so"
    as_user touch spank_profit.so
    run -1 as_user profit doctor
    says '^WARNING +plugstack +others than root may change'
    says '^FAILED +plugin +sbatch does not offer --profit-report'
}

@test "it fails once Slurm says that it is of another release" {
    printf '#!/bin/sh\necho slurm 99.05.1\n' >upgraded
    chmod 755 upgraded
    run -1 as_root unshare --mount sh -c 'mount --bind upgraded "$(which scontrol)"; profit doctor'
    says '^FAILED +Slurm +99.05.1, but profit was built for [0-9]{2}\.[0-9]{2}$'
}

@test "a bad key, rule or font fails with its place" {
    site_config <<<$'[sampler]\nintervall = 2'
    run -1 as_user profit doctor
    says "^FAILED +configuration $PROFIT_CONFIG:4: .*intervall"
    site_config <<<$'[rule low-cpu]\ncondition = no.such_figure >'
    run -1 as_user profit doctor
    says "^FAILED +rules +$PROFIT_CONFIG:4: "
    site_config <<<$'[pdf]\nfont = /etc/passwd'
    run -1 as_user profit doctor
    says '^FAILED +font .*/etc/passwd'
}

@test "an unsafe archive and a missing spool are mended by the commands that it prints" {
    mkdir -m 777 archive
    site_config <<<"[output]"$'\n'"archive = $PWD/archive"$'\n'"spool = $PWD/spool/%u"
    run -0 as_user profit doctor
    says '^WARNING +archive '
    says '^WARNING +spool '
    grep '^ *install ' <<<"$output" | sh -e
    run -0 as_user profit doctor
    says '^ok +archive '
    says '^ok +spool '
}

@test "forbidden perf events are a warning" {
    run -0 as_user without-perf profit doctor
    says '^WARNING +perf events '
}

@test "a Slurm without cgroups gets the setting to make" {
    bare=$("$CHECKOUT/tests/cluster/cluster" start --until $$ --nodes 1 --cgroups none)
    CLUSTER=$bare run -0 as_user profit doctor
    CLUSTER=$bare cluster_stop
    says '^WARNING +cgroups +ProctrackType is proctrack/linuxproc'
    says '^ +ProctrackType=proctrack/cgroup$'
}
