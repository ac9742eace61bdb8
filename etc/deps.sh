#!/bin/bash
# Installs what is missing of etc/packages.txt, with apt or dnf. It starts and enables no service.
set -euo pipefail
list=$(dirname "$0")/packages.txt
# The test cluster starts its own daemons.
services=(munge slurmctld slurmd)

column() {
    awk -v n="$1" '!/^#/ && NF && $n != "-" { print $n }' "$list" | sort -u
}

missing_apt() {
    dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p' | sort -u |
        comm -13 - <(column 1)
}

missing_dnf() {
    local package
    for package in $(column 2); do
        rpm -q --quiet --whatprovides "$package" || echo "$package"
    done
}

# Debian starts a package's service as it installs it, unless policy-rc.d forbids that.
install_apt() {
    local package available=() policy=/usr/sbin/policy-rc.d
    local apt=(apt-get -q -o DPkg::Lock::Timeout=300)
    "${apt[@]}" update || echo "deps: going on with the package lists at hand" >&2
    for package in "$@"; do
        if [[ $(LC_ALL=C apt-cache policy "$package") == *'Candidate: '[0-9]* ]]; then
            available+=("$package")
        else
            echo "deps: this distribution has no $package; going on without it" >&2
        fi
    done
    if [[ ! -e $policy ]]; then
        trap 'rm -f /usr/sbin/policy-rc.d' EXIT
        install -m 755 /dev/stdin $policy <<<$'#!/bin/sh\nexit 101'
    fi
    DEBIAN_FRONTEND=noninteractive "${apt[@]}" install -y --no-install-recommends "${available[@]}"
    for package in "${services[@]}"; do
        if [[ " ${available[*]} " == *" $package "* ]] && command -v systemctl >/dev/null; then
            systemctl --quiet disable "$package.service"
        fi
    done
}

# Enterprise Linux has several of the packages only in EPEL and CRB, and some not at all.
install_dnf() {
    dnf install -y --setopt=strict=0 "$@"
}

if command -v apt-get >/dev/null; then
    tool=apt
elif command -v dnf >/dev/null; then
    tool=dnf
else
    echo "deps: neither apt nor dnf is here; install the packages in $list by hand" >&2
    exit 0
fi

mapfile -t missing < <("missing_$tool")
if ((${#missing[@]} == 0)); then
    exit 0
elif ((EUID == 0)); then
    "install_$tool" "${missing[@]}"
elif "$(dirname "$0")/can-sudo.sh"; then
    exec sudo "$0"
else
    echo "deps: cannot get root, so going on without: ${missing[*]}" >&2
fi
