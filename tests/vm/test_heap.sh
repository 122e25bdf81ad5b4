#!/bin/sh
# --heap on the guest's watchpoints. Those of arm64 stop before their instruction, and those of x86 after it.
# shellcheck source=tests/vm/tap.sh
. /tap.sh

expect_lives() {
    ringside export -i perf.data --format folded --event heap-live -o live
    has live '^lives;_start;.*;main;before_fork 33554432$'
    has live ';main;in_child 50331648$'
    has live ';main;after_exec 67108864$'
    has live ';main;holed 41943040$'
    has live ';main;grown 100663296$'
    lacks live 'before_exec|replaced|rs_'
}

heap_is_exact_for_root() {
    ringside record --heap -e cpu-clock -F 99 -- /bin/lives
    expect_lives
}

heap_is_exact_for_an_ordinary_user() {
    as_user TMPDIR=\$PWD ringside record --heap -e cpu-clock -F 99 -- /bin/lives
    expect_lives
}

run_tests heap_is_exact_for_root heap_is_exact_for_an_ordinary_user
