# shellcheck shell=bash
# Shared by the scripts, which run from the project's root.

# install_packages NAME...: installs the missing ones on Debian and Ubuntu; elsewhere names them and stops.
install_packages() {
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    [[ -z ${RINGSIDE_NO_INSTALL:-} ]] || return 0

    if ! command -v apt-get >/dev/null; then
        echo "This set-up installs only on Debian and Ubuntu. Install your distribution's equivalents of:" >&2
        echo "  ${missing[*]}" >&2
        echo "and run it again with RINGSIDE_NO_INSTALL=1." >&2
        exit 1
    fi
    if ((EUID != 0)); then
        command -v sudo >/dev/null || {
            echo "As root, run: apt-get install ${missing[*]}" >&2
            exit 1
        }
        as_root=(sudo)
    fi
    "${as_root[@]}" apt-get update -qq
    # Ubuntu splits perf by kernel release.
    if [[ " ${missing[*]} " == *" linux-perf "* && -z $(apt-cache madison linux-perf) ]]; then
        missing=("${missing[@]/linux-perf/linux-tools-generic}")
    fi
    echo "Installing: ${missing[*]}" >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        -o Dpkg::Options::=--force-unsafe-io "${missing[@]}" >/dev/null
}

# install_groups GROUP...: the same for groups in scripts/packages.txt.
install_groups() {
    local group names packages=()
    while read -r group names; do
        # shellcheck disable=SC2206 # the names are meant to split
        if [[ -n $group && " $* " == *" $group "* ]]; then packages+=($names); fi
    done <scripts/packages.txt
    install_packages "${packages[@]}"
}

# configure DIR OPTION...: sets a build folder up, or brings its options up to date.
configure() {
    local dir=$1 output
    shift
    if [[ -f $dir/build.ninja ]]; then
        output=$(meson setup --reconfigure "$dir" "$@" 2>&1)
    else
        output=$(meson setup "$dir" "$@" 2>&1)
    fi || {
        echo "$output" >&2
        return 1
    }
}

# configure_sanitized LEVEL: one build serves the tests under ASan and UBSan, and the fuzzers. Optimizing the checks
# takes four times as long, which only a long run earns back.
configure_sanitized() {
    CC=clang CXX=clang++ CC_LD=lld configure build-asan -Dwerror=true -Db_sanitize=address,undefined -Db_lundef=false \
        -Dfuzz=true -Doptimization="$1"
}
