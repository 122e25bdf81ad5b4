#!/bin/sh
# The flight recorder's triggers, each of which rests on a different kernel interface.
# shellcheck source=tests/vm/tap.sh
. /tap.sh

# snapshot_has PATTERN: there is one snapshot, and one of its stacks matches.
snapshot_has() {
    set -- "$1" snaps/*.data
    [ $# = 2 ]
    ringside export -i "$2" --format folded -o stacks
    has stacks "$1"
}

crash() {
    status=0
    "$@" || status=$?
    [ $status = 139 ]
    ringside info -i snaps/*.data >summary
    has summary 'trigger.signal: 11$'
}

saves_the_window_at_exit() {
    ringside flight --dir snaps --on exit -F 500 -- system_calls 300000
    snapshot_has '^system_calls;_start;.*main'
}

saves_a_crash_through_the_tracepoint() {
    crash ringside flight --dir snaps -F 100 -- timeout -s SEGV 2 system_calls 1000000000
}

saves_a_crash_through_ptrace() {
    crash as_user ringside flight --dir snaps --ptrace -F 100 -- timeout -s SEGV 2 system_calls 1000000000
}

saves_a_call_through_a_breakpoint() {
    as_user ringside flight --dir snaps --on call:ask_for_parent -- system_calls 1
    ringside script -i snaps/*.data >samples
    has samples ask_for_parent
}

saves_overwrite_rings() {
    ringside flight --dir snaps --on exit --call-graph fp -F 500 -- system_calls 300000
    snapshot_has '^system_calls;'
}

run_tests saves_the_window_at_exit saves_a_crash_through_the_tracepoint saves_a_crash_through_ptrace \
    saves_a_call_through_a_breakpoint saves_overwrite_rings
