# shellcheck shell=bash
# Fetches, builds and boots the guests of scripts/test-vm. Each lives in .cache/vm/ARCH, ARCH being Debian's name.

# guest_apt ARCH PROGRAM ARGUMENT...: apt for another architecture, with a state of its own.
guest_apt() {
    local arch=$1 program=$2 state=$PWD/.cache/vm/$1/apt
    shift 2
    mkdir -p "$state"/{lists/partial,cache/archives/partial,debs}
    : >"$state/status"
    (cd "$state/debs" && "$program" -q -oAPT::Architecture="$arch" -oAPT::Architectures="$arch" \
        -oDir::State::Lists="$state/lists" -oDir::State::Status="$state/status" -oDir::Cache="$state/cache" \
        -oDir::State::extended_states="$state/extended_states" \
        -oAPT::Sandbox::User="$(id -un)" -oDebug::NoLocking=1 "$@")
}

guest_fetch_kernel() {
    local arch=$1 kernel
    if [[ -n ${VM_KERNEL:-} ]]; then
        cp "$VM_KERNEL" ".cache/vm/$arch/apt/debs/linux-image-given.deb"
        return
    fi
    kernel=$(guest_apt "$arch" apt-cache depends "linux-image-$arch" | awk '/Depends: linux-image-/ { print $2; exit }')
    [[ -n $kernel ]] || {
        echo "apt has no linux-image-$arch; the guests are made from Debian's packages" >&2
        return 1
    }
    guest_apt "$arch" apt-get download -q "$kernel"
}

# guest_fetch ARCH PACKAGE...: unpacks the distribution's kernel and the packages into packages/. Nothing is installed.
# VM_KERNEL names a linux-image package file to take instead.
guest_fetch() {
    local arch=$1 home=.cache/vm/$1 deb link target
    shift
    [[ $(cat "$home/fetched" 2>/dev/null) != "$*${VM_KERNEL:-}" ]] || return 0
    echo "Fetching the $arch kernel and, with what they need: $*" >&2
    rm -rf "$home"/{packages,apt,fetched,build,build-tool}
    guest_apt "$arch" apt-get update -q
    guest_fetch_kernel "$arch"
    guest_apt "$arch" apt-get install -q --download-only --yes --no-install-recommends "$@"
    mkdir -p "$home/packages"
    for deb in "$home"/apt/{debs,cache/archives}/*.deb; do
        if [[ $deb == */linux-image-* ]]; then
            dpkg-deb --fsys-tarfile "$deb" | tar -xC "$home/packages" --wildcards './boot/vmlinuz-*' '*/net/dummy.ko*'
        else
            dpkg-deb -x "$deb" "$home/packages"
        fi
    done
    # An absolute link would lead to this machine's libraries.
    find "$home/packages" -type l -lname '/*' -printf '%p %l\n' | while read -r link target; do
        ln -sfn "$PWD/$home/packages$target" "$link"
    done
    rm -rf "$home/apt"
    echo "$*${VM_KERNEL:-}" >"$home/fetched"
}

# guest_new_root ARCH: an initramfs tree with busybox, the module that the tests load, and init.
guest_new_root() {
    local home=.cache/vm/$1 module
    rm -rf "$home/root"
    mkdir -p "$home"/root/{bin,lib,dev,proc,sys,tmp,tests}
    cp "$(find "$home/packages" -path '*/bin/busybox')" "$home/root/bin/"
    module=$(find "$home/packages" -name 'dummy.ko*')
    xzcat -f "$module" >"$home/root/lib/dummy.ko"
    cp tests/vm/init tests/vm/tap.sh "$home/root/"
}

# guest_add_libraries ARCH FOLDER...: copies what the tree's programs need, and what that needs, from the folders.
guest_add_libraries() {
    local root=.cache/vm/$1/root name found added=1
    shift
    while ((added)); do
        added=0
        while read -r name; do
            [[ $name == /* ]] || name=/lib/$name
            [[ ! -e $root$name ]] || continue
            found=$(find "$@" -maxdepth 1 -name "${name##*/}" -print -quit 2>/dev/null || true)
            [[ -n $found ]] || {
                echo "the guest's programs need ${name##*/}, which is in none of: $*" >&2
                return 1
            }
            install -D "$found" "$root$name"
            added=1
        done < <(find "$root" -type f -exec readelf -dl {} + 2>/dev/null |
            sed -nE 's/.*(Shared library: \[|program interpreter: )([^]]*)\].*/\2/p' | sort -u)
    done
}

# guest_boot ARCH KERNEL_FLAGS QEMU...: runs the tree's init, and leaves the console in console.log.
guest_boot() {
    local home=.cache/vm/$1 flags=$2
    shift 2
    (cd "$home/root" && find . | cpio --quiet -o -H newc -R 0:0) >"$home/initrd"
    timeout --foreground "${VM_TIMEOUT:-1500}" "$@" -smp 2 -m 1024 -nic none -display none -monitor none -no-reboot \
        -serial "file:$home/console.log" -kernel "$home"/packages/boot/vmlinuz-* -initrd "$home/initrd" \
        -append "$flags quiet panic=-1" </dev/null || true
}
