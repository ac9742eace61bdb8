#!/usr/bin/env bats
# `make dist`, `make install` and `make uninstall`, the man pages and the completion.

load helpers
load install

teardown() {
    cluster_stop
}

@test "installed from the source archive, and with its tree deleted, profit reports on a job" {
    cluster_start --nodes 1
    cluster_enter
    archive=$BATS_TEST_TMPDIR/source.tar.gz
    checkout_make dist DIST_ARCHIVE="$archive"
    tar -C "$BATS_TEST_TMPDIR" -xzf "$archive"
    install_from "$BATS_TEST_TMPDIR"/profit-[0-9]*
    assert_job_is_reported
}

@test "install honours DESTDIR and keeps an edited profit.conf, and uninstall leaves only that" {
    root="$BATS_TEST_TMPDIR/a root"
    checkout_make install DESTDIR="$root"
    config=$(find "$root" -name profit.conf)
    echo '# ours' >>"$config"
    checkout_make install DESTDIR="$root"
    "$(find "$root" -path '*/bin/profit')" explain low-cpu
    checkout_make uninstall DESTDIR="$root"
    assert_equal "$(find "$root" ! -type d)" "$config"
    assert_equal "$(tail -n 1 "$config")" '# ours'
}

# completions WORD...: what bash offers for the last word of `profit WORD...`.
completions() {
    # shellcheck source=etc/packaging/profit.bash
    . "$CHECKOUT/etc/packaging/profit.bash"
    COMP_WORDS=(profit "$@") COMP_CWORD=$# COMPREPLY=()
    _profit profit "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo "${COMPREPLY[*]}"
}

@test "bash completes commands, options, formats and rules" {
    assert_equal "$(completions c)" "calibrate clean compare"
    assert_equal "$(completions report --o)" --output
    assert_equal "$(completions probe --format '')" "csv json text"
    assert_equal "$(completions explain time-)" "time-limit time-overrequest"
    assert_equal "$(completions run -- ls --)" ""
}

@test "the man pages are sound, and name every command, option and key" {
    for page in "$CHECKOUT"/docs/man/*.[1-8]; do
        assert_equal "$(groff -man -ww -z "$page" 2>&1)" ""
    done
    text=$(sed 's/\\-/-/g' "$CHECKOUT/docs/man/profit.1")
    for command in $(completions '' | grep -oE '(^| )[a-z]+'); do
        section=$(sed -n "/^\.SS \"profit ${command}[ \"]/,/^\.S[SH] [^\"]/p" <<<"$text" |
            sed '1!{/^\.S[SH]/Q}')
        [[ -n $section ]] || fail "profit.1 lacks $command"
        for option in $(completions "$command" --); do
            [[ $option == --help || $section == *"$option"* ]] || fail "profit.1 lacks $command $option"
        done
    done
    for key in $(sed -nE 's/^#([a-z_0-9]+) =.*/\1/p' "$CHECKOUT/etc/profit.conf" | xargs); do
        grep -qw "$key" "$CHECKOUT/docs/man/profit.conf.5" || fail "profit.conf.5 lacks $key"
    done
}
