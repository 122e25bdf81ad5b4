#!/bin/sh
# stat, list and doctor on a kernel with kprobes, where settings may be changed and CPUs switched off.
# shellcheck source=tests/vm/tap.sh
. /tap.sh

counts_kprobes_and_returns_exactly() {
    ringside stat -x, -e kprobe:__x64_sys_getppid,kretprobe:__x64_sys_getppid system_calls 1234 >counts
    has counts '^1234,,kprobe:__x64_sys_getppid,'
    has counts '^1234,,kretprobe:__x64_sys_getppid,'
}

counts_a_uprobe_by_symbol() {
    ringside stat -x, -e uprobe:/bin/system_calls:ask_for_parent system_calls 77 >counts
    has counts '^77,'
}

refuses_a_kprobe_on_no_function() {
    status=0
    ringside stat -e kprobe:no_such_function true 2>message || status=$?
    [ $status = 1 ]
    has message 'no_such_function.*does not exist'
}

counts_tracepoints_and_leaves_tracefs_unmounted() {
    ringside stat -x, -e syscalls:sys_enter_getppid system_calls 55 >counts
    has counts '^55,'
    lacks /proc/mounts tracefs
}

counts_one_cgroup() {
    mkdir /sys/fs/cgroup/inside
    ringside stat -x, -e syscalls:sys_enter_getppid -G inside -- sh -c \
        'system_calls 5000; echo $$ >/sys/fs/cgroup/inside/cgroup.procs; exec system_calls 300' >counts
    has counts '^300,,syscalls:sys_enter_getppid,inside,'
}

counts_on_a_cpu_that_came_back() {
    online=/sys/devices/system/cpu/cpu1/online
    ringside stat -x, -a -A -e kprobe:__x64_sys_getppid -- sh -c \
        "taskset 2 system_calls 1000; echo 0 >$online; echo 1 >$online; sleep 3; taskset 2 system_calls 2000" >counts
    # The shell asks for its parent too.
    has counts '^CPU1,300[0-9],'
}

names_an_offline_cpu() {
    echo 0 >/sys/devices/system/cpu/cpu1/online
    ringside stat -x, -a -A -e cpu-clock true >counts
    ringside stat -C 1 true 2>message || true
    echo 1 >/sys/devices/system/cpu/cpu1/online
    has counts '^CPU0,'
    lacks counts '^CPU1,'
    has message 'CPU 1 is not online'
}

# each_fix_works ABILITY COMMAND: the command is refused until the change that doctor names is made.
each_fix_works() {
    as_user ringside doctor --json >report || true
    fix=$(sed -n "s/.*\"$1\": *{\"verdict\": *\"no\".*\"sudo \(sysctl [^\"]*\)\".*/\1/p" report)
    [ -n "$fix" ] || has report 'a fix'
    status=0
    as_user "$2" || status=$?
    [ $status = 1 ]
    $fix
    as_user "$2"
}

doctor_leads_from_debians_default_to_the_whole_machine() {
    trap 'sysctl -w kernel.perf_event_paranoid=2' EXIT
    sysctl -w kernel.perf_event_paranoid=3
    each_fix_works own_programs 'ringside stat true'
    each_fix_works kernel 'ringside stat -e cs:k true'
    each_fix_works whole_machine 'ringside stat -a true'
}

doctor_finds_kprobes() {
    ringside doctor >report
    has report 'yes +kprobes'
    as_user ringside doctor >report
    has report 'no +kprobes'
}

run_tests counts_kprobes_and_returns_exactly counts_a_uprobe_by_symbol refuses_a_kprobe_on_no_function \
    counts_tracepoints_and_leaves_tracefs_unmounted counts_one_cgroup counts_on_a_cpu_that_came_back \
    names_an_offline_cpu doctor_leads_from_debians_default_to_the_whole_machine doctor_finds_kprobes
