#!/usr/bin/env bats
# `make check-packages`: the .deb, the RPM, and an installation from a git clone.

load ../system/helpers
load ../system/install

setup_file() {
    rm -rf "$PROFIT_BUILD/packages"
    checkout_make deb >"$BATS_FILE_TMPDIR/deb.log" 2>&1 || fail "$(tail "$BATS_FILE_TMPDIR/deb.log")"
    DEB=$(echo "$PROFIT_BUILD"/packages/profit_*.deb)
    RELEASE=$(sed -n 's/^SLURM_RELEASE = //p' "$CHECKOUT/config.mk")
    export DEB RELEASE
}

teardown() {
    cluster_stop
}

@test "the .deb passes lintian and is tied to this release of Slurm" {
    lintian --fail-on error,warning "$DEB"
    run -0 dpkg-deb --field "$DEB" Depends
    [[ $output == *"slurm-client (>= $RELEASE)"*"slurm-client (<< $RELEASE.999)"* ]]
}

@test "the .deb installs on a clean system, reports on a job there, and is purged without trace" {
    ((EUID == 0)) || skip "Slurm tests need root"
    root=$BATS_TEST_TMPDIR/root
    # shellcheck source=tests/guest/image.bash
    . "$CHECKOUT/tests/guest/image.bash"
    # shellcheck disable=SC2034,SC2317 # for image_bootstrap: Slurm and what the test cluster needs
    image=$BATS_TEST_TMPDIR suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release) &&
        image_packages() { echo slurmctld,slurmd,munge,mount,iproute2,make; }
    image_bootstrap
    mkdir -p "$root/src/tests"
    cp -r "$CHECKOUT"/tests/{cluster,packages} "$root/src/tests"
    cp "$DEB" "$root/src/profit.deb"
    unshare --mount --pid --fork "$BATS_TEST_DIRNAME/clean-system.sh" "$root"

    qpdf --check "$root/src/profit-1.pdf"
    read_report "$root/src/profit-1.sqlite"
    assert_json '.job.state == "COMPLETED", .summary.cpu_s > 0, .nodes[0].name == "n1"'
    assert_equal "$(find "$root"/{etc,usr} -name '*profit*')" ""
}

@test "the RPM builds, holds the product and is tied to this release of Slurm" {
    # Debian's rpm knows of no installed packages.
    checkout_make rpm RPM_OPTIONS=--nodeps >"$BATS_TEST_TMPDIR/log" 2>&1 ||
        fail "$(tail "$BATS_TEST_TMPDIR/log")"
    package=$(echo "$PROFIT_BUILD"/packages/*/profit-[0-9]*.rpm)
    run -0 rpm -qp --requires "$package"
    [[ $output == *"slurm >= $RELEASE with slurm < $RELEASE.999"* ]]
    cd "$BATS_TEST_TMPDIR"
    rpm2archive -n - <"$package" | tar -x
    [[ -f $(echo usr/lib*/slurm/spank_profit.so) && -f $(echo usr/share/man/man1/profit.1*) ]]
    usr/bin/profit run -o report -- workload burn 1
    read_report report.sqlite
    assert_cpu_s .summary.cpu_s 1
}

@test "installed from a git clone, and with the clone deleted, profit reports on a job" {
    cluster_start --nodes 1
    cluster_enter
    git clone --quiet "$CHECKOUT" "$BATS_TEST_TMPDIR/clone"
    autoreconf -i "$BATS_TEST_TMPDIR/clone"
    install_from "$BATS_TEST_TMPDIR/clone"
    assert_job_is_reported
}
