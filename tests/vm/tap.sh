# shellcheck shell=sh
# For the guest's shell tests. Each test is a function, which fails at its first failing command.

run_tests() {
    echo "1..$#"
    number=0
    for name in "$@"; do
        number=$((number + 1))
        folder=$(mktemp -d)
        chmod 777 "$folder"
        (
            set -ex
            cd "$folder"
            "$name"
        ) >"$folder.log" 2>&1
        # shellcheck disable=SC2181 # as the condition of an `if`, the subshell would ignore -e
        if [ $? = 0 ]; then
            echo "ok $number - $name"
        else
            tail -n 30 "$folder.log" | cut -c 1-200 | sed 's/^/| /'
            echo "not ok $number - $name"
        fi
    done
}

# has FILE PATTERN: fails, and shows the file, unless a line matches.
has() {
    grep -qE -- "$2" "$1" || {
        head -n 20 "$1"
        return 1
    }
}

lacks() {
    ! grep -E -- "$2" "$1"
}

as_user() {
    su nobody -c "cd $PWD && $*"
}
