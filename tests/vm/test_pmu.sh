#!/bin/sh
# The arm64 tool on a PMU, which takes 4 cycles for each instruction.
# shellcheck source=tests/vm/tap.sh
. /tap.sh

stat_derives_ratios_from_real_counters() {
    ringside stat -x, system_calls 20000 >counts
    has counts '^[0-9]+,,cycles,.*,0\.9[0-9]+,GHz$|^[0-9]+,,cycles,.*,1\.0[0-9]+,GHz$'
    has counts '^[0-9]+,,instructions,.*,0\.25,insn per cycle$'
    has counts '^<not supported>,,branch-misses,'
}

stat_counts_for_an_ordinary_user() {
    as_user ringside stat -x, -e instructions system_calls 1000 >counts
    has counts '^[1-9][0-9]+,,instructions:u,'
}

list_and_doctor_find_the_pmu() {
    ringside list >events
    has events '^  instructions '
    has events 'armv8_pmuv3.*/inst_retired/ OR inst_retired'
    lacks events '^  LLC-loads'
    ringside doctor >report
    has report 'yes +hardware counters'
}

# Nearly every sample must have a whole stack.
expect_whole_stacks() {
    ringside export -i perf.data --format folded -o stacks
    whole=$(awk '/^system_calls;_start;.*;main[; ]/ { n += $NF } END { print n + 0 }' stacks)
    all=$(awk '{ n += $NF } END { print n + 0 }' stacks)
    sort -rnk 2 stacks | head -n 10
    [ "$all" -ge 100 ]
    [ $((whole * 100 / all)) -ge 95 ]
}

record_samples_cycles_with_whole_stacks() {
    ringside record -F 500 -- system_calls 500000
    ringside info --json >facts
    has facts '"name": *"cycles'
    expect_whole_stacks
}

record_samples_cycles_for_an_ordinary_user() {
    as_user ringside record -c 100000 -- system_calls 500000
    expect_whole_stacks
}

record_samples_a_group() {
    ringside record -e '{cycles,instructions}' -c 1000000 --call-graph fp -- system_calls 200000
    ringside report --no-children --sort comm --json >rows
    has rows '"event": *"cycles".*"comm": *"system_calls"'
    has rows '"event": *"instructions".*"comm": *"system_calls"'
}

run_tests stat_derives_ratios_from_real_counters stat_counts_for_an_ordinary_user list_and_doctor_find_the_pmu \
    record_samples_cycles_with_whole_stacks record_samples_cycles_for_an_ordinary_user record_samples_a_group
