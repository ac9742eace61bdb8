# Builds the guest's root folder and disk once for each recipe, outside the checkout.
# shellcheck disable=SC2154 # suite and checkout are the caller's

image_packages() {
    {
        sed -n '/^# To build and run/,/^$/{/^[a-z]/s/ .*//p}' "$checkout/etc/packages.txt"
        grep -v '^#' "$checkout/tests/guest/packages.txt"
    } | xargs | tr ' ' ,
}

# The mirror and the options that this machine's own apt uses. Without a Debian mirror there,
# mmdebstrap takes its default.
image_bootstrap() {
    local mirror
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    apt-config dump | grep -E '^Acquire::(https?::|Check-|Retries)' >"$image/apt.conf" || true
    mmdebstrap --quiet --variant=apt --include="$(image_packages)" --aptopt="$image/apt.conf" \
        --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/doc/*' \
        --dpkgopt='path-exclude=/usr/share/locale/*' \
        --dpkgopt='path-exclude=*/kernel/sound/*' --dpkgopt='path-exclude=*/kernel/drivers/gpu/*' \
        --dpkgopt='path-exclude=*/kernel/drivers/media/*' \
        --dpkgopt='path-exclude=*/kernel/drivers/net/wireless/*' \
        "$suite" "$image/root" ${mirror:+"$mirror"}
}

image_build() {
    local kernel
    echo "Building a Debian $suite guest in $image" >&2
    rm -rf --one-file-system "$image"
    mkdir -p "$image"
    image_bootstrap
    mkdir "$image/root/src"
    printf '127.0.0.1 localhost guest\n' >"$image/root/etc/hosts"
    echo guest >"$image/root/etc/hostname"
    kernel=$(basename "$image"/root/usr/lib/modules/*)
    in_root mktirfs -o /initrd -M no -m no --include-modules=virtio_pci,virtio_blk,ext4 "$kernel"
    cp "$image/root/boot/vmlinuz-$kernel" "$image/kernel"
    mke2fs -q -t ext4 -O ^has_journal -d "$image/root" "$image/disk.new" 12G >/dev/null
    mv "$image/disk.new" "$image/disk"
}

# Sets $image.
image_prepare() {
    local cache=${XDG_CACHE_HOME:-$HOME/.cache}/profit-guest key
    key=$({ image_packages && cat "${BASH_SOURCE[0]}"; } | sha256sum | cut -c1-12)
    image=$cache/$suite-$key
    mkdir -p "$cache"
    (
        flock 9
        [[ -f $image/disk ]] || image_build
    ) 9>"$image.lock"
}

# in_root COMMAND...: runs natively in the guest's root folder, with $work as /src.
in_root() {
    unshare --mount --pid --fork sh -ec 'mount --rbind /dev "$0/dev"; mount -t proc proc "$0/proc"
        mount --bind "$1" "$0/src"; shift; exec chroot "$0" "$@"' "$image/root" "$work" \
        env -i -C /src HOME=/root PATH=/usr/bin:/usr/sbin "$@"
}
