#!/bin/sh
# record and report with kprobes, a module and page-table isolation.
# shellcheck source=tests/vm/tap.sh
. /tap.sh

fold() {
    ringside export -i perf.data --format folded -o stacks
}

records_each_hit_of_a_kprobe_with_its_whole_stack() {
    ringside record -e kprobe:__x64_sys_getppid -c 1 -- system_calls 40
    fold
    has stacks '^system_calls;_start;.*main;ask_for_parent;.*getppid;entry_SYSCALL_64.*;__[a-z0-9]*_sys_getppid(_\[k\])? 40$'
}

names_a_function_in_a_module() {
    insmod /lib/dummy.ko numdummies=1
    trap 'rmmod dummy' EXIT
    ringside record -e kprobe:dummy_get_stats64 -c 1 -- cat /proc/net/dev
    ringside report --no-children --sort dso,sym --json >rows
    has rows '"dso": *"\[dummy\]", *"sym": *"dummy_get_stats64"'
}

names_a_module_that_is_gone() {
    insmod /lib/dummy.ko numdummies=1
    trap 'rmmod dummy 2>/dev/null || true' EXIT
    ringside record -e kprobe:dummy_get_stats64 -c 1 -- cat /proc/net/dev
    rmmod dummy
    ringside report --no-children --sort dso,sym --json >rows
    has rows '"dso": *"\[dummy\]", *"sym": *"dummy_get_stats64"'
}

names_every_kernel_sample_under_page_table_isolation() {
    dmesg >messages
    has messages 'page tables isolation: (force )?enabled'
    ringside record -F 500 -- system_calls 300000
    ringside report --no-children --sort dso,sym --json >rows
    has rows '"dso": *"\[kernel.kallsyms\]", *"sym": *"(entry_SYSCALL_64|do_syscall_64|syscall_)'
    lacks rows '"dso": *"\[(unknown|kernel.kallsyms)\]", *"sym": *"(0x|\[unknown)'
}

records_for_an_ordinary_user() {
    as_user ringside record -F 500 -- system_calls 300000
    fold
    has stacks '^system_calls;_start;.*main'
    lacks stacks 'do_syscall_64'
}

records_on_a_cpu_that_came_back() {
    online=/sys/devices/system/cpu/cpu1/online
    ringside record -a -e kprobe:__x64_sys_getppid -c 1 --call-graph none -- sh -c \
        "echo 0 >$online; echo 1 >$online; sleep 4; taskset 2 system_calls 200"
    ringside report --no-children --sort comm --json >rows
    has rows '"comm": *"system_calls", *"samples": *200,'
}

attaches_and_records_waits() {
    sleep 60 &
    trap 'kill $!' EXIT
    ringside record --off-cpu -p $! -- sleep 1
    ringside export --wall --format folded -o stacks
    has stacks '^sleep;'
}

records_a_cgroup_of_its_own() {
    ringside record --own-cgroup --all-cgroups --namespaces -F 500 -- system_calls 300000
    ringside report --no-children --sort cgroup --json >rows
    has rows '"cgroup": *"/ringside-'
}

records_overwrite_rings() {
    ringside record --overwrite -z -F 500 -- system_calls 300000
    fold
    has stacks '^system_calls;_start;.*main'
}

reads_a_group_through_its_leader() {
    ringside record -e '{cpu-clock,task-clock}:S' -F 500 -- system_calls 300000
    ringside info --json >summary
    has summary '"name": *"task-clock[^"]*", *"samples": *[1-9]'
}

run_tests records_each_hit_of_a_kprobe_with_its_whole_stack names_a_function_in_a_module names_a_module_that_is_gone \
    names_every_kernel_sample_under_page_table_isolation records_for_an_ordinary_user records_on_a_cpu_that_came_back \
    attaches_and_records_waits records_a_cgroup_of_its_own records_overwrite_rings reads_a_group_through_its_leader
