/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <unistd.h>

#include <ringside/event.h>

#include "base/util.h"
#include "machines.h"
#include "support/unit.h"

static struct rs_event_parser *parser;

static int free_parser(RS_UNUSED void **state)
{
    rs_event_parser_free(parser);
    parser = NULL;
    return 0;
}

static const struct rs_event_spec *at(size_t position)
{
    const struct rs_event_spec *spec = rs_event_parser_at(parser, position);
    assert_non_null(spec);
    return spec;
}

/* Gives the first of exactly `count` events. */
static const struct rs_event_spec *parse(enum machine machine, const char *text, int count)
{
    struct rs_error error;
    free_parser(NULL);
    parser = machine_parser(machine);
    int result = rs_event_parser_parse(parser, text, &error);
    assert_ok(result, error);
    if (result != count)
        fail_msg("%s gave %d events", text, result);
    return at(0);
}

static void assert_event(const struct rs_event_spec *spec, const char *name, uint32_t type, uint64_t config)
{
    assert_string_equal(spec->name, name);
    assert_int_equal(spec->attr->type, type);
    assert_int_equal(spec->attr->config, config);
}

TEST(encodes_single_names)
{
    static const struct {
        const char *text;
        uint32_t type;
        uint64_t config, config1;
    } cases[] = {
        {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
        {"branch-instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
        {"branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
        {"ref-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES},
        {"cs", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES},
        {"cgroup-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CGROUP_SWITCHES},
        {"software/faults/", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
        {"software/config=5/", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN},
        {"L1-dcache-load-misses", PERF_TYPE_HW_CACHE, 0x10000},
        {"l1d-miss-write", PERF_TYPE_HW_CACHE, 0x10100},
        {"LLC-prefetches", PERF_TYPE_HW_CACHE, 0x202},
        {"branch-load-misses", PERF_TYPE_HW_CACHE, 0x10005},
        {"r1a8", PERF_TYPE_RAW, 0x1a8},
        {"r20000038f", PERF_TYPE_RAW, 0x20000038f},
        {"r3c/cmask=2/", PERF_TYPE_RAW, 0x200003c},
        {"cpu/r0x1a8/", 4, 0x1a8},
        {"cpu/event=0x28f,umask=3/", 4, 0x20000038f},
        {"cpu/event=168,umask=1,inv,cmask=1/", 4, 0x18001a8},
        {"cpu/umask=2,config=0xffff/", 4, 0x02ff},
        {"cpu/cycles/", 4, 0x3c},
        {"cpu/instructions/", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
        {"cycles/config1=2/", PERF_TYPE_HARDWARE, 0, 2},
        {"mem-loads", 4, 0x1cd, 3},
        {"cpu/event=MEM-LOADS/", 4, 0x1cd, 3},
        {"cpu/ldlat=28,mem-loads/", 4, 0x1cd, 28},
        {"mem-loads/ldlat=4/", 4, 0x1cd, 4},
        {"cpu/by-core,umask=7/", 4, 0x710},
        {"inst_retired.any", PERF_TYPE_RAW, 0xc0},
        {"INST_RETIRED:ANY:u", PERF_TYPE_RAW, 0xc0},
        {"cpu/lsd.uops,cmask=1/", 4, 0x10001a8},
        {"sched:sched_switch", PERF_TYPE_TRACEPOINT, 316},
        {"9p:9p_client_req:k", PERF_TYPE_TRACEPOINT, 900},
        {"probe:up", PERF_TYPE_TRACEPOINT, 2000},
    };
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        const struct rs_event_spec *spec = parse(SERVER, cases[i].text, 1);
        assert_event(spec, cases[i].text, cases[i].type, cases[i].config);
        assert_int_equal(spec->attr->config1, cases[i].config1);
        assert_null(spec->cpus);
        assert_int_equal(spec->group_size, 1);
    }
}

TEST(a_plain_name_sets_nothing_else)
{
    const struct rs_event_spec *spec = parse(SERVER, "instructions", 1);
    struct perf_event_attr expected = {.size = sizeof expected, .config = PERF_COUNT_HW_INSTRUCTIONS};
    assert_memory_equal(spec->attr, &expected, sizeof expected);
    assert_int_equal(spec->choices, 0);
}

TEST(applies_modifiers)
{
    const struct perf_event_attr *attr = parse(SERVER, "cycles:uppGID", 1)->attr;
    assert_true(!attr->exclude_user && attr->exclude_kernel && attr->exclude_hv && attr->precise_ip == 2);
    assert_true(attr->exclude_host && !attr->exclude_guest && attr->exclude_idle && attr->pinned);
    attr = parse(SERVER, "cpu/event=1/kh", 1)->attr;
    assert_true(attr->exclude_user && !attr->exclude_kernel && !attr->exclude_hv);
    assert_int_equal(parse(SERVER, "cycles:PSW", 1)->choices,
                     RS_CHOSE_MOST_PRECISE | RS_CHOSE_SAMPLE_READ | RS_CHOSE_WEAK_GROUP);
}

TEST(applies_terms_for_sampling)
{
    const struct rs_event_spec *spec =
        parse(SERVER, "cycles/period=0x100,overwrite,call-graph=dwarf,stack-size=1001,name='a,b/c'/u", 1);
    assert_string_equal(spec->name, "a,b/c");
    assert_string_equal(spec->call_graph, "dwarf");
    assert_int_equal(spec->stack_size, 1008);
    assert_true(spec->attr->sample_period == 256 && !spec->attr->freq && spec->attr->write_backward);
    assert_int_equal(spec->choices, RS_CHOSE_RATE | RS_CHOSE_OVERWRITE | RS_CHOSE_NAME | RS_CHOSE_LEVELS);

    spec = parse(SERVER, "cs/freq=99,no-overwrite,no-inherit,time,max-stack=4,cpu=1,cpu=4-5,cpu=power/", 1);
    assert_true(spec->attr->sample_freq == 99 && spec->attr->freq && !spec->attr->write_backward);
    assert_true(!spec->attr->inherit && spec->attr->sample_type == PERF_SAMPLE_TIME);
    assert_int_equal(spec->attr->sample_max_stack, 4);
    assert_string_equal(spec->cpus, "1,4-5,0,28");
}

TEST(forms_groups)
{
    parse(SERVER, "cs,core{cycles:k,instructions}:uD,faults", 4);
    assert_true(at(1)->leader == 1 && at(2)->leader == 1 && at(2)->group_size == 2 && at(3)->leader == 3);
    assert_string_equal(at(2)->group_name, "core");
    assert_string_equal(at(2)->name, "instructions");
    assert_true(!at(1)->attr->exclude_kernel && !at(1)->attr->exclude_user && at(2)->attr->exclude_kernel);
    assert_true(at(1)->attr->pinned && !at(2)->attr->pinned && !at(3)->attr->exclude_kernel);
}

TEST(reads_units_scales_and_cpus)
{
    const struct rs_event_spec *spec = parse(SERVER, "power/energy-pkg/,level,task-clock", 3);
    assert_string_equal(spec->unit, "Joules");
    assert_true(spec->scale == 0x1p-32 && spec->machine_wide && !spec->snapshot && at(1)->snapshot);
    assert_string_equal(spec->cpus, "0,28");
    assert_string_equal(at(2)->unit, "msec");
}

TEST(grows_the_attribute_for_config3)
{
    const struct rs_event_spec *spec = parse(SERVER, "arm_spe/inv_event_filter=0xffffffffffffffff/", 1);
    uint64_t config3;
    memcpy(&config3, (const char *)spec->attr + 128, sizeof config3);
    assert_true(spec->attr->size >= 136 && config3 == UINT64_MAX && !spec->machine_wide);
}

TEST(spans_the_instances_of_an_uncore_pmu)
{
    static const char *const texts[] = {"imc/reads/", "uncore_imc/reads/", "*imc*/reads/", "reads"};
    for (size_t i = 0; i < RS_COUNT_OF(texts); i++) {
        assert_event(parse(SERVER, texts[i], 2), texts[i], 12, 4);
        assert_event(at(1), texts[i], 13, 4);
        assert_true(!at(0)->merges && at(1)->merges);
    }
    parse(SERVER, "clockticks", 3);
    assert_event(at(0), "power/clockticks/", 20, 7);
    assert_event(at(2), "uncore_imc/clockticks/", 13, 0xff);
    assert_true(!at(1)->merges && at(2)->merges);

    parse(SERVER, "{imc/reads/,imc/clockticks/}", 4);
    assert_true(at(1)->attr->type == 12 && at(1)->leader == 0 && at(3)->attr->type == 13 && at(3)->leader == 2);
}

TEST(makes_an_event_for_each_kind_of_core)
{
    parse(HYBRID, "instructions:u,LLC-loads,r1a8,cs", 7);
    assert_event(at(0), "cpu_atom/instructions/u", PERF_TYPE_HARDWARE, 0x800000001);
    assert_event(at(1), "cpu_core/instructions/u", PERF_TYPE_HARDWARE, 0x400000001);
    assert_string_equal(at(0)->cpus, "16-23");
    assert_string_equal(at(1)->cpus, "0-15");
    assert_true(at(1)->attr->exclude_kernel && !at(1)->merges && !at(1)->machine_wide);
    assert_event(at(2), "cpu_atom/LLC-loads/", PERF_TYPE_HW_CACHE, 0x800000002);
    assert_event(at(4), "cpu_atom/r1a8/", 8, 0x1a8);
    assert_event(at(5), "cpu_core/r1a8/", 4, 0x1a8);
    assert_null(at(6)->cpus);

    parse(HYBRID, "cpu_atom/cycles/,slots,mem-stores/period=5/,inst_retired.any,lsd.uops", 7);
    assert_event(at(0), "cpu_atom/cycles/", PERF_TYPE_HARDWARE, 0x800000000);
    assert_event(at(1), "cpu_core/slots/", 4, 0x40);
    assert_event(at(2), "cpu_atom/mem-stores,period=5/", 8, 0xd0);
    assert_event(at(4), "cpu_atom/inst_retired.any/", 8, 0xc1);
    assert_event(at(6), "cpu_core/lsd.uops/", 4, 0x1a8);
}

TEST(splits_a_group_by_kind_of_core)
{
    parse(HYBRID, "{cycles,faults,instructions}:D", 5);
    static const char *const names[] = {"cpu_atom/cycles/", "cpu_atom/instructions/", "cpu_core/cycles/",
                                        "cpu_core/instructions/", "faults"};
    for (size_t i = 0; i < RS_COUNT_OF(names); i++) {
        assert_string_equal(at(i)->name, names[i]);
        assert_int_equal(at(i)->leader, i / 2 * 2);
        assert_int_equal(at(i)->attr->pinned, i % 2 == 0);
    }
    assert_int_equal(parse(HYBRID, "{cpu_core/cycles/,faults}", 2)->group_size, 2);
}

TEST(expands_tracepoint_globs_and_joins_filters)
{
    struct rs_error error;
    parse(BARE, "sched:sched_wak*/filter=\"pid == 1\"/", 2);
    assert_string_equal(at(1)->tracepoint, "sched:sched_waking");
    assert_ok(rs_event_parser_filter(parser, "prio < 9 || prio > 99", &error), error);
    assert_string_equal(at(0)->filter, "(pid == 1) && (prio < 9 || prio > 99)");
    assert_string_equal(at(1)->filter, at(0)->filter);
    parse(BARE, "*:*", 5);

    parse(BARE, "sched:sched_switch,cs", 2);
    assert_int_equal(rs_event_parser_filter(parser, "prev_pid == 1", &error), -EINVAL);
    assert_contains(error.message, "cs takes no filter");
    assert_null(at(0)->filter);
}

TEST(encodes_breakpoints)
{
    const struct perf_event_attr *attr = parse(BARE, "mem:0x1000", 1)->attr;
    assert_true(attr->type == PERF_TYPE_BREAKPOINT && attr->bp_addr == 0x1000);
    assert_true(attr->bp_type == HW_BREAKPOINT_RW && attr->bp_len == 4);
    attr = parse(BARE, "mem:4096/8:w:u", 1)->attr;
    assert_true(attr->bp_addr == 4096 && attr->bp_type == HW_BREAKPOINT_W && attr->bp_len == 8 && attr->exclude_kernel);
    attr = parse(BARE, "mem:0x1000:x/period=2/k", 1)->attr;
    assert_true(attr->bp_type == HW_BREAKPOINT_X && attr->sample_period == 2 && attr->exclude_user);
}

TEST(encodes_probes)
{
    parse(SERVER, "kprobe:vfs_read+0x10,kretprobe:up:k,kprobe:0xffffffff81000000", 3);
    assert_string_equal((const char *)(uintptr_t)at(0)->attr->kprobe_func, "vfs_read");
    assert_true(at(0)->attr->type == 6 && at(0)->attr->config == 0 && at(0)->attr->probe_offset == 16);
    assert_string_equal(at(1)->probe, "up");
    assert_true(at(1)->attr->config == 1 && at(1)->attr->exclude_user);
    assert_true(!at(2)->probe && !at(2)->attr->config1 && at(2)->attr->kprobe_addr == 0xffffffff81000000);

    assert_int_equal(chdir(machines_folder()), 0);
    parse(SERVER,
          "uprobe:./program:main+4/ref_ctr_offset=1/,uretprobe:program:ns::up,uprobe:program:up,"
          "uprobe:program:0x40:u",
          4);
    assert_true(at(0)->probe[0] == '/' && strstr(at(0)->probe, "/program"));
    assert_true(at(0)->attr->probe_offset == FAKE_SYMBOL_OFFSET + 4 && at(0)->attr->config == UINT64_C(1) << 32);
    assert_true(at(1)->attr->type == 7 && at(1)->attr->config == 1 && at(2)->choices == 0);
    assert_true(at(3)->attr->probe_offset == 0x40 && at(3)->attr->exclude_kernel);
}

TEST(takes_blanks_and_line_ends)
{
    parse(SERVER, "\xef\xbb\xbf \r\n cycles , { cs , cpu/ event = 1 , inv / }\r\n\r\nfaults,\r\ndummy\r\n", 5);
    assert_string_equal(at(0)->name, "cycles");
    assert_int_equal(at(2)->attr->config, 0x800001);
    assert_string_equal(at(4)->name, "dummy");
}

TEST(names_the_place_and_the_cause_of_each_mistake)
{
    static const struct {
        enum machine machine;
        const char *text;
        int code;
        const char *place, *cause;
    } cases[] = {
        {SERVER, "cycles,instrctions", ENOENT, "column 8 ", "did you mean 'instructions'?"},
        {SERVER, "cs\nfautls:u", ENOENT, "line 2: column 1 of 'fautls:u'", "did you mean 'faults'?"},
        {SERVER, "sched:sched_swich", ENOENT, "column 1 ", "did you mean 'sched:sched_switch'?"},
        {SERVER, "sched_waking", ENOENT, "column 1 ", "did you mean 'sched:sched_waking'?"},
        {SERVER, "inst_retird.any", ENOENT, "column 1 ", "did you mean 'inst_retired.any'?"},
        {SERVER, "powr/energy-pkg/", ENOENT, "column 1 ", "did you mean 'power'?"},
        {SERVER, "power/energy-pgk/", ENOENT, "column 7 ", "did you mean 'energy-pkg'?"},
        {SERVER, "cpu/event=1,umsak=2/", ENOENT, "column 13 ", "did you mean 'umask'?"},
        {SERVER, "cs/overwite/", ENOENT, "column 4 ", "did you mean 'overwrite'?"},
        {SERVER, "block:*", ENOENT, "column 1 ", "no tracepoint matches"},
        {SERVER, "L1-icache-stores", ENOENT, "column 1 ", "unknown event"},
        {SERVER, "r10000000000000000", ENOENT, "column 1 ", "unknown event"},
        {SERVER, "cycles:ux", EINVAL, "column 9 ", "unknown modifier 'x'"},
        {SERVER, "cycles:pppp", EINVAL, "column 11 ", "too often"},
        {SERVER, "cycles:b", EINVAL, "column 8 ", "not supported"},
        {SERVER, "cycles:", EINVAL, "column 8 ", "expected a modifier"},
        {SERVER, "cycles:u/period=1/", EINVAL, "column 8 ", "come last"},
        {SERVER, "{cs}:q", EINVAL, "column 6 ", "unknown modifier"},
        {SERVER, "cpu/umask=256/", EINVAL, "column 5 ", "at most 0xff"},
        {SERVER, "cpu/event=12z/", EINVAL, "column 11 ", "12z"},
        {SERVER, "cpu/by-core/", EINVAL, "column 5 ", "needs the term umask"},
        {SERVER, "cpu/mem-loads,cycles/", EINVAL, "column 15 ", "second event"},
        {SERVER, "cpu/broken=1/", EPROTO, "column 5 ", "no list of bits"},
        {SERVER, "cycles/cmask=1/", EINVAL, "column 8 ", "generic event"},
        {SERVER, "cs/period=1,freq=2/", EINVAL, "column 18 ", "contradicts"},
        {SERVER, "cs/period/", EINVAL, "column 4 ", "needs a value"},
        {SERVER, "cs/call-graph=up/", EINVAL, "column 15 ", "fp, dwarf"},
        {SERVER, "cs/percore/", EINVAL, "column 4 ", "not supported"},
        {SERVER, "cs/name='x/", EINVAL, "column 9 ", "never closed"},
        {SERVER, "cpu/event=1", EINVAL, "column 12 ", "closes the terms"},
        {SERVER, "{cs,faults", EINVAL, "column 11 ", "closes the group"},
        {SERVER, "{cs,{faults}}", EINVAL, "column 5 ", "cannot hold a group"},
        {SERVER, "cs,,faults", EINVAL, "column 4 ", "expected an event"},
        {SERVER, "cs,", EINVAL, "column 4 ", "expected an event"},
        {SERVER, "cs faults", EINVAL, "column 4 ", "expected ','"},
        {SERVER, " ", EINVAL, "", "empty"},
        {SERVER, "mem:0x10:rx", EINVAL, "column 11 ", "r, w, rw or x"},
#ifdef __x86_64__
        {SERVER, "mem:0x1001:w", EINVAL, "column 5 ", "must be aligned"},
#endif
        {SERVER, "mem:main", EINVAL, "column 5 ", "main"},
        {SERVER, "kprobe:f/config1=1/", EINVAL, "column 10 ", "already sets"},
        {SERVER, "kprobe/config1=1/", EINVAL, "column 1 ", "kprobe:FUNCTION"},
        {SERVER, "uprobe:/", EINVAL, "column 8 ", "uprobe:FILE:FUNCTION"},
        {SERVER, "uprobe:/:mian", ENOENT, "column 10 ", "no function mian"},
        {SERVER, "uprobe:/no/such/file:main", ENOENT, "column 8 ", "/no/such/file"},
        {HYBRID, "cpu/event=1/", ENOENT, "column 1 ", "did you mean 'cpu_"},
        {HYBRID, "cpu_atom/slots/", ENOENT, "column 10 ", "cpu_atom has no term or event 'slots'"},
        {BARE, "cpu/event=1/", ENOENT, "column 1 ", "no hardware counters"},
        {BARE, "kprobe:vfs_read", EOPNOTSUPP, "column 1 ", "CONFIG_KPROBE_EVENTS"},
    };
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        struct rs_error error = {0};
        parse(cases[i].machine, "dummy", 1);
        int result = rs_event_parser_parse(parser, cases[i].text, &error);
        if (result != -cases[i].code || error.code != cases[i].code)
            fail_msg("%s gave %d: %s", cases[i].text, result, error.message);
        assert_contains(error.message, cases[i].place);
        assert_contains(error.message, cases[i].cause);
        assert_int_equal(rs_event_parser_count(parser), 1);
    }
}

static int parse_entry(void *context, const struct rs_event_entry *entry)
{
    struct rs_error error;
    char name[64];
    *(unsigned *)context |= entry->kind;
    if (entry->encoding && strchr(entry->encoding, '?'))
        return 0;
    size_t position = rs_event_parser_count(parser);
    assert_ok(rs_event_parser_parse(parser, entry->name, &error), error);
    if (entry->alias)
        assert_ok(rs_event_parser_parse(parser, entry->alias, &error), error);
    if (entry->kind & (RS_EVENT_HARDWARE | RS_EVENT_SOFTWARE | RS_EVENT_CACHE)) {
        rs_event_attr_name(at(position)->attr, name, sizeof name);
        assert_string_equal(name, entry->name);
    }
    return 0;
}

TEST(every_listed_name_parses_and_comes_back_from_its_attribute)
{
    for (enum machine machine = SERVER; machine <= HYBRID; machine++) {
        struct rs_error error;
        unsigned kinds = 0;
        parse(machine, "dummy", 1);
        assert_ok(rs_event_parser_list(parser, RS_EVENT_ALL_KINDS, parse_entry, &kinds, &error), error);
        assert_int_equal(kinds, RS_EVENT_ALL_KINDS);
    }
}

TEST(names_attributes)
{
    static const char *const cases[][2] = {
        {"cpu-cycles:ppu", "cycles:upp"}, {"faults:uk", "page-faults:ku"},        {"r1a8:G", "raw 0x1a8:G"},
        {"mem:16:w", "mem:0x10:w"},       {"power/level/", "type 20 config 0x9"}, {"l1d-miss", "L1-dcache-load-misses"},
    };
    char name[64];
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        assert_int_equal(rs_event_attr_name(parse(SERVER, cases[i][0], 1)->attr, name, sizeof name),
                         strlen(cases[i][1]));
        assert_string_equal(name, cases[i][1]);
    }
    assert_int_equal(rs_event_attr_name(parse(SERVER, "cycles", 1)->attr, name, 4), 6);
    assert_string_equal(name, "cyc");
}

TEST(adds_events_and_groups_to_a_list)
{
    struct rs_error error;
    struct rs_event_list *list = rs_event_list_new(&error);
    assert_int_equal(rs_event_list_parse(list, "dummy", &error), 1);
    parse(HYBRID, "{cycles,instructions}", 4);
    assert_int_equal(rs_event_list_add_parsed(list, parser, &error), 4);
    parse(HYBRID, "cs,cs/cpu=9-1/", 2);
    assert_true(rs_event_list_add_parsed(list, parser, &error) < 0);
    free_parser(NULL);

    assert_int_equal(rs_event_list_count(list), 5);
    assert_string_equal(rs_event_name(rs_event_list_at(list, 4)), "cpu_core/instructions/");
    assert_ptr_equal(rs_event_leader(rs_event_list_at(list, 4)), rs_event_list_at(list, 3));
    rs_event_list_free(list);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(encodes_single_names),
        cmocka_unit_test(a_plain_name_sets_nothing_else),
        cmocka_unit_test(applies_modifiers),
        cmocka_unit_test(applies_terms_for_sampling),
        cmocka_unit_test(forms_groups),
        cmocka_unit_test(reads_units_scales_and_cpus),
        cmocka_unit_test(grows_the_attribute_for_config3),
        cmocka_unit_test(spans_the_instances_of_an_uncore_pmu),
        cmocka_unit_test(makes_an_event_for_each_kind_of_core),
        cmocka_unit_test(splits_a_group_by_kind_of_core),
        cmocka_unit_test(expands_tracepoint_globs_and_joins_filters),
        cmocka_unit_test(encodes_breakpoints),
        cmocka_unit_test(encodes_probes),
        cmocka_unit_test(takes_blanks_and_line_ends),
        cmocka_unit_test(names_the_place_and_the_cause_of_each_mistake),
        cmocka_unit_test(every_listed_name_parses_and_comes_back_from_its_attribute),
        cmocka_unit_test(names_attributes),
        cmocka_unit_test(adds_events_and_groups_to_a_list),
    };
    return cmocka_run_group_tests(tests, NULL, free_parser);
}
