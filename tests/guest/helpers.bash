# For tests that need what only the guest has. They may change the guest as they like, so they
# refuse to run anywhere else.
[[ -n ${GUEST:-} ]] || { echo "this file runs only under 'make check-guest'" >&2 && exit 1; }
# shellcheck source=tests/system/helpers.bash
. "$BATS_TEST_DIRNAME/../system/helpers.bash"

# nfs_export: a new folder of alice's, $EXPORT, served on loopback with root squash.
nfs_export() {
    systemctl start nfs-server
    EXPORT=$(mktemp -d /srv/export.XXXXXX)
    chown 64001:64001 "$EXPORT"
    exportfs -o rw,root_squash,no_subtree_check,async,insecure "127.0.0.1:$EXPORT"
}

# nfs_mount VERSION FOLDER [OPTIONS]: mounts $EXPORT, with a cache of its own as on a separate host.
# A cluster sees the mounts that were there when it started.
nfs_mount() {
    mkdir -p "$2"
    mount -t nfs -o "vers=$1,nolock,nosharecache${3:+,$3}" "127.0.0.1:$EXPORT" "$2"
}
