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

# A counter finds its period by trial, so the first samples hold almost nothing.
the_default_event_reaches_every_output() {
    as_user ringside record -- system_calls 300000 2>said
    lacks said 'cpu-clock|lost'
    ringside script >samples
    has samples ' 1 +cycles:u'
    has samples ' [0-9]{6,} +cycles:u'
    ringside report >rows
    has rows ' main$'
    for format in html svg pprof firefox speedscope trace; do
        ringside export --format $format -o exported
        [ -s exported ]
    done
    ringside merge -o twice.data perf.data perf.data
    ringside diff perf.data perf.data --fail-above 5%
    status=0
    ringside diff perf.data twice.data --fail-above 5% || status=$?
    [ $status = 1 ]
}

flight_and_top_sample_cycles() {
    as_user ringside flight --dir snaps --on exit -- system_calls 300000
    ringside info -i snaps/*.data --json >facts
    has facts '"name": *"cycles'
    ringside export -i snaps/*.data --format folded -o stacks
    has stacks '^system_calls;_start;.*main'
    ringside top --stdio -d 0.2 -- system_calls 500000 >shown
    has shown 'cycles'
    has shown 'system_calls'
}

refuses() {
    status=0
    ringside "$@" 2>said || status=$?
    [ $status != 0 ]
    lacks said 'no hardware counters'
}

refusals_give_the_kernels_reason() {
    ringside record -k realtime -- true 2>said
    has said 'cannot use the chosen clock, so sampling cpu-clock'
    refuses record -k realtime -e cycles -- true
    has said 'cannot be stamped with this clock'
    refuses record -e cycles -b -- true
    has said 'no such branch stacks'
    many=cycles,cycles,cycles,cycles,cycles,cycles,cycles,cycles,cycles
    refuses record -e "{$many}" -- true
    has said 'does not fit the group'
    ringside record -e "{$many}:W" --call-graph none -- true 2>said
    has said 'opened as separate events'
    ringside record -e '{cycles,instructions}:S' -- system_calls 1000 2>said
    lacks said 'cpu-clock'
}

run_tests stat_derives_ratios_from_real_counters stat_counts_for_an_ordinary_user list_and_doctor_find_the_pmu \
    record_samples_cycles_with_whole_stacks record_samples_cycles_for_an_ordinary_user record_samples_a_group \
    the_default_event_reaches_every_output flight_and_top_sample_cycles refusals_give_the_kernels_reason
