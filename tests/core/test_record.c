/* SPDX-License-Identifier: MIT */
/* The decoder against bytes laid out by hand from the ABI, against the encoder, and against the real kernel. */
#include <sys/prctl.h>

#include "codec/encode.h"
#include "core/kernel.h"

#define ALL_FIELDS ((UINT64_C(1) << 24) - 1)
#define ALL_FORMATS 31

static uint64_t pair(uint32_t first, uint32_t second)
{
    uint64_t word;
    memcpy(&word, (uint32_t[]){first, second}, sizeof word);
    return word;
}

static const struct perf_event_header *as_record(uint64_t *words, size_t size, uint32_t type)
{
    *(struct perf_event_header *)words = (struct perf_event_header){type, 0, (uint16_t)size};
    return (const struct perf_event_header *)words;
}

static struct rs_layout layout_of(struct perf_event_attr attr)
{
    struct rs_layout layout;
    assert_int_equal(rs_layout_init(&layout, &attr, NULL), 0);
    return layout;
}

static const struct perf_event_attr everything = {
    .sample_type = ALL_FIELDS,
    .read_format = ALL_FORMATS,
    .branch_sample_type = PERF_SAMPLE_BRANCH_HW_INDEX | PERF_SAMPLE_BRANCH_COUNTERS,
    .sample_regs_user = 0x11,
    .sample_regs_intr = 0x4,
    .sample_id_all = 1,
};

static const struct perf_event_header *full_sample(uint64_t words[64])
{
    const uint64_t by_hand[] = {
        0,           5,  1,  pair(2, 3), 4,  6,  5,  7,  pair(8, 0), 9, /* header, identifier .. period */
        2,           10, 11, 12,         13, 14, 15, 16, 17,            /* a group of two */
        2,           18, 19,                                            /* call chain */
        pair(4, 20),                                                    /* raw */
        1,           21, 22, 23,         0,  24,                        /* one branch, with index and counter */
        2,           25, 26,                                            /* user registers */
        16,          27, 0,  8,                                         /* stack */
        28,          29, 30,                                            /* weight, source, transaction */
        2,           31,                                                /* interrupt registers */
        32,          33, 34, 35,                                        /* physical address, cgroup, page sizes */
        8,           36,                                                /* aux */
    };
    return as_record(memcpy(words, by_hand, sizeof by_hand), sizeof by_hand, PERF_RECORD_SAMPLE);
}

TEST(every_sample_field_is_where_the_abi_puts_it)
{
    uint64_t words[64], user = 0, interrupt = 0;
    struct rs_layout layout = layout_of(everything);
    struct rs_sample s;
    assert_int_equal(rs_sample_decode(&layout, full_sample(words), &s, NULL), 0);
    assert_true(rs_regs_get(&s.user_regs, 4, &user) && rs_regs_get(&s.intr_regs, 2, &interrupt));
    assert_false(rs_regs_get(&s.user_regs, 1, &user) || rs_regs_get(&s.user_regs, 64, &user));
    struct rs_value first = rs_values_at(&s.values, 0), second = rs_values_at(&s.values, 1);
    const uint64_t in_order[] = {
        s.ip,
        s.pid,
        s.tid,
        s.time,
        s.id,
        s.addr,
        s.stream_id,
        s.cpu,
        s.period,
        s.values.time_enabled,
        s.values.time_running,
        first.value,
        first.id,
        first.lost,
        second.value,
        second.id,
        second.lost,
        s.callchain[0],
        s.callchain[1],
        *(const uint32_t *)s.raw,
        s.branch_hw_index,
        s.branches[0].from,
        s.branches[0].to,
        s.branch_counters[0],
        s.user_regs.values[0],
        user,
        *(const uint64_t *)s.stack,
        s.weight,
        s.data_src,
        s.transaction,
        interrupt,
        s.phys_addr,
        s.cgroup,
        s.data_page_size,
        s.code_page_size,
        *(const uint64_t *)s.aux,
    };
    for (size_t i = 0; i < RS_COUNT_OF(in_order); i++)
        assert_int_equal(in_order[i], i + 1);
    assert_true(s.stack_size == 8 && s.stack_capacity == 16 && s.raw_size == 4 && s.aux_size == 8);

    struct rs_buffer again = {0};
    assert_int_equal(rs_encode_sample(&again, &layout, &s), 0);
    assert_int_equal(again.size, ((struct perf_event_header *)words)->size);
    assert_memory_equal(again.data, words, again.size);
    rs_buffer_free(&again);
}

/* In a block of exactly its size, so that AddressSanitizer sees any read beyond it. */
static int decode_cut(const struct rs_layout *layout, const void *whole, size_t size)
{
    struct perf_event_header *cut = malloc(size);
    assert_non_null(cut);
    memcpy(cut, whole, size);
    cut->size = (uint16_t)size;
    int result = rs_record_decode(layout, cut, &(struct rs_record){0}, NULL);
    free(cut);
    return result;
}

TEST(any_choice_of_fields_round_trips_and_any_cut_is_refused)
{
    uint64_t words[64], seed = 1;
    struct rs_layout full = layout_of(everything);
    struct rs_sample source, sample;
    assert_int_equal(rs_sample_decode(&full, full_sample(words), &source, NULL), 0);
    for (int round = 0; round < 2000; round++) {
        struct perf_event_attr attr = everything;
        attr.sample_type = next_random(&seed) & (round % 2 ? ALL_FIELDS : 0x103ef);
        attr.read_format = next_random(&seed) & ALL_FORMATS;
        attr.branch_sample_type &= next_random(&seed);
        struct rs_layout layout = layout_of(attr);
        struct rs_buffer once = {0}, twice = {0};
        assert_int_equal(rs_encode_sample(&once, &layout, &source), 0);
        const struct perf_event_header *record = (const void *)once.data;
        assert_int_equal(rs_sample_decode(&layout, record, &sample, NULL), 0);
        assert_int_equal(rs_encode_sample(&twice, &layout, &sample), 0);
        assert_memory_equal(once.data, twice.data, once.size);

        assert_int_equal(sample.time, attr.sample_type & PERF_SAMPLE_TIME ? 4 : 0);
        assert_int_equal(sample.period, attr.sample_type & PERF_SAMPLE_PERIOD ? 9 : 1);
        assert_true(rs_record_time(&layout, record) == sample.time && rs_record_id(&layout, record) == sample.id);
        assert_true(rs_record_pid(&layout, record) == sample.pid && rs_record_tid(&layout, record) == sample.tid);
        assert_int_equal(rs_record_cpu(&layout, record), sample.cpu);
        for (size_t size = 8; size < once.size; size += 4)
            assert_int_equal(decode_cut(&layout, record, size), -EBADMSG);
        rs_buffer_free(&once);
        rs_buffer_free(&twice);
    }
}

TEST(a_huge_count_is_refused_and_named)
{
    const struct {
        uint64_t field;
        const char *name;
    } cases[] = {
        {PERF_SAMPLE_CALLCHAIN, "call chain"}, {PERF_SAMPLE_READ, "counter values"},
        {PERF_SAMPLE_RAW, "raw data"},         {PERF_SAMPLE_BRANCH_STACK, "branch stack"},
        {PERF_SAMPLE_STACK_USER, "stack"},     {PERF_SAMPLE_AUX, "last fields"},
    };
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        struct rs_layout layout =
            layout_of((struct perf_event_attr){.sample_type = cases[i].field, .read_format = PERF_FORMAT_GROUP});
        /* Times 8, this count overflows to something small. */
        uint64_t words[4] = {0, UINT64_C(1) << 61 | (cases[i].field == PERF_SAMPLE_RAW ? UINT32_MAX : 1)};
        struct rs_error error;
        struct rs_sample sample;
        assert_int_equal(rs_sample_decode(&layout, as_record(words, 32, PERF_RECORD_SAMPLE), &sample, &error),
                         -EBADMSG);
        assert_contains(error.message, cases[i].name);
    }
}

TEST(every_other_record_type_round_trips_and_checks_its_size)
{
    static const struct perf_ns_link_info links[2] = {{1, 2}, {3, 4}};
    static const uint64_t chain[] = {PERF_CONTEXT_USER, 5}, values[] = {1, 2, 3, 4, 5, 6};
    /* Each with the size that the ABI gives its body. */
    const struct {
        size_t size;
        struct rs_record record;
    } cases[] = {
        {40, {PERF_RECORD_MMAP, .mmap = {1, 2, 3, 4, 5, .path = "/bin/sh"}}},
        {72, {PERF_RECORD_MMAP2, .mmap = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, "/a"}}},
        {72, {PERF_RECORD_MMAP2, .mmap = {1, 2, .path = "/b", .build_id_size = 3, .build_id = {1, 2, 3}}}},
        {16, {PERF_RECORD_LOST, .lost = {1, 2}}},
        {8, {PERF_RECORD_LOST_SAMPLES, .lost = {0, 2}}},
        {24, {PERF_RECORD_COMM, .comm = {1, 2, "12345678"}}},
        {24, {PERF_RECORD_FORK, .task = {1, 2, 3, 4, 5}}},
        {24, {PERF_RECORD_EXIT, .task = {1, 2, 3, 4, 5}}},
        {24, {PERF_RECORD_THROTTLE, .throttle = {1, 2, 3}}},
        {24, {PERF_RECORD_UNTHROTTLE, .throttle = {1, 2, 3}}},
        {56, {PERF_RECORD_READ, .read = {1, 2, {ALL_FORMATS, 1, 2, 3, values}}}},
        {24, {PERF_RECORD_AUX, .aux = {1, 2, 3}}},
        {8, {PERF_RECORD_ITRACE_START, .itrace_start = {1, 2}}},
        {0, {PERF_RECORD_SWITCH, PERF_RECORD_MISC_SWITCH_OUT}},
        {8, {PERF_RECORD_SWITCH_CPU_WIDE, .context_switch = {1, 2}}},
        {48, {PERF_RECORD_NAMESPACES, .namespaces = {1, 2, 2, links}}},
        {24, {PERF_RECORD_KSYMBOL, .ksymbol = {1, 2, 3, 4, "bpf_pro"}}},
        {16, {PERF_RECORD_BPF_EVENT, .bpf = {1, 2, 3, "tag"}}},
        {16, {PERF_RECORD_CGROUP, .cgroup = {1, "/"}}},
        {24, {PERF_RECORD_TEXT_POKE, .text_poke = {1, 5, 7, (const uint8_t *)"older", (const uint8_t *)"younger"}}},
        {8, {PERF_RECORD_AUX_OUTPUT_HW_ID, .aux_hw_id = 1}},
        {32, {PERF_RECORD_CALLCHAIN_DEFERRED, .deferred = {1, 2, chain}}},
    };
    struct rs_layout layout = layout_of(everything);
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        struct rs_record source = cases[i].record, decoded;
        struct rs_buffer once = {0}, twice = {0};
        source.sample_id = (struct rs_sample_id){21, 22, 23, 24, 25, 26};
        assert_int_equal(rs_encode_record(&once, &layout, &source), 0);
        assert_int_equal(once.size, 8 + cases[i].size + 48);
        const struct perf_event_header *record = (const void *)once.data;
        assert_int_equal(rs_record_decode(&layout, record, &decoded, NULL), 0);
        assert_int_equal(rs_encode_record(&twice, &layout, &decoded), 0);
        assert_memory_equal(once.data, twice.data, once.size);
        assert_true(rs_record_tid(&layout, record) == 22 && rs_record_time(&layout, record) == 23);
        assert_true(rs_record_id(&layout, record) == 24 && rs_record_cpu(&layout, record) == 26);
        assert_non_null(rs_record_type_name(source.type));
        for (size_t size = 8; size < once.size; size += 8)
            assert_int_equal(decode_cut(&layout, record, size), -EBADMSG);
        rs_buffer_free(&once);
        rs_buffer_free(&twice);
    }
}

TEST(what_is_unknown_or_too_large_is_said_to_be)
{
    uint64_t words[4] = {0, 1, 2, 3};
    struct rs_layout layout = layout_of(everything);
    struct rs_record decoded;
    assert_int_equal(rs_record_decode(&layout, as_record(words, 32, 68), &decoded, NULL), -EOPNOTSUPP);
    assert_int_equal(rs_record_id(&layout, as_record(words, 32, 68)), 0);
    assert_string_equal(rs_record_type_name(68), "FINISHED_ROUND");
    assert_null(rs_record_type_name(40));

    struct rs_buffer buffer = {0};
    assert_int_equal(rs_encode_sample(&buffer, &layout, &(struct rs_sample){.callchain_count = 8190}), -E2BIG);
    assert_int_equal(buffer.size, 0);
    rs_buffer_free(&buffer);
    assert_int_equal(rs_layout_init(&layout, &(struct perf_event_attr){.sample_type = 1 << 30}, NULL), -EOPNOTSUPP);
}

TEST(attributes_newer_than_the_system_header_are_reachable)
{
    union rs_attr attr = {.attr.sigtrap = 1};
    assert_true(rs_attr_flag(&attr.attr, (enum rs_attr_flag)37));
    rs_attr_set_flag(&attr.attr, RS_ATTR_DEFER_OUTPUT, true);
    assert_true(rs_attr_flag(&attr.attr, RS_ATTR_DEFER_OUTPUT) && !rs_attr_flag(&attr.attr, RS_ATTR_DEFER_CALLCHAIN));
    assert_int_equal(rs_attr_smallest_size(&attr), 64);
    attr.attr.sample_regs_user = 1;
    assert_int_equal(rs_attr_smallest_size(&attr), 96);
    attr.newer.config3 = 1;
    assert_int_equal(rs_attr_smallest_size(&attr), 136);
}

struct observations {
    const struct rs_layout *layout;
    struct pages pages;
    pid_t child;
    unsigned seen; /* a bit for each record type that had the expected contents */
};

static bool is_expected_sample(const struct observations *seen, const struct perf_event_header *record)
{
    struct rs_sample sample;
    assert_int_equal(rs_sample_decode(seen->layout, record, &sample, NULL), 0);
    if (page_number(&seen->pages, sample.addr) < 0)
        return false;
    assert_true(sample.pid == (uint32_t)getpid() && sample.period == 1 && sample.stream_id == sample.id);
    assert_int_equal(rs_values_at(&sample.values, 0).id, sample.id);
    assert_true(sample.callchain[0] == PERF_CONTEXT_USER && sample.callchain[1] == sample.ip);
    assert_true(sample.user_regs.abi != PERF_SAMPLE_REGS_ABI_NONE && sample.intr_regs.mask == 3);
    assert_true(sample.stack_capacity == 256 && sample.stack_size > 0);
    /* The last field: all before it had the right lengths. */
    return sample.code_page_size >= PAGE && sample.code_page_size % PAGE == 0;
}

static int observe(void *context, const struct perf_event_header *record)
{
    struct observations *seen = context;
    struct rs_record decoded;
    assert_int_equal(rs_record_decode(seen->layout, record, &decoded, NULL), 0);
    assert_int_equal(decoded.sample_id.tid, gettid());
    bool expected = record->type == PERF_RECORD_SWITCH;
    if (record->type == PERF_RECORD_SAMPLE)
        expected = is_expected_sample(seen, record);
    if (record->type == PERF_RECORD_COMM)
        expected = strcmp(decoded.comm.name, "renamed") == 0;
    if (record->type == PERF_RECORD_FORK)
        expected = decoded.task.pid == (uint32_t)seen->child && decoded.task.parent_pid == (uint32_t)getpid();
    if (record->type == PERF_RECORD_MMAP2)
        expected = (uintptr_t)seen->pages.base - decoded.mmap.start < decoded.mmap.length &&
                   decoded.mmap.prot == (PROT_READ | PROT_WRITE) && strcmp(decoded.mmap.path, "//anon") == 0;
    seen->seen |= (unsigned)expected << record->type;
    return 0;
}

TEST(the_real_kernel_agrees)
{
    struct perf_event_attr attr = fault_sampler();
    attr.sample_type = ALL_FIELDS & ~(PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_AUX);
    attr.read_format = ALL_FORMATS;
    attr.sample_regs_user = attr.sample_regs_intr = 3;
    attr.sample_stack_user = 256;
    attr.comm = attr.task = attr.mmap = attr.mmap2 = attr.mmap_data = attr.context_switch = 1;
    need_event(attr, 0, -1, "event with every field");
    struct rs_event_list *list = list_of(attr);
    open_list(list, THIS_THREAD);
    map_list(list, 256 << 10);

    struct observations seen = {rs_event_layout(rs_event_list_at(list, 0)), reserve_pages(1)};
    touch_pages(&seen.pages, 1);
    prctl(PR_SET_NAME, "renamed");
    usleep(1000);
    struct child child = start_child(&seen.pages, 0);
    seen.child = child.pid;
    run_child(child);
    assert_int_equal(rs_event_list_disable(list, NULL), 0);
    assert_true(rs_event_list_drain(list, observe, &seen) > 0);
    assert_int_equal(seen.seen, 1 << PERF_RECORD_SAMPLE | 1 << PERF_RECORD_COMM | 1 << PERF_RECORD_FORK |
                                    1 << PERF_RECORD_MMAP2 | 1 << PERF_RECORD_SWITCH);
    release_pages(&seen.pages);
    rs_event_list_free(list);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_sample_field_is_where_the_abi_puts_it),
        cmocka_unit_test(any_choice_of_fields_round_trips_and_any_cut_is_refused),
        cmocka_unit_test(a_huge_count_is_refused_and_named),
        cmocka_unit_test(every_other_record_type_round_trips_and_checks_its_size),
        cmocka_unit_test(what_is_unknown_or_too_large_is_said_to_be),
        cmocka_unit_test(attributes_newer_than_the_system_header_are_reachable),
        cmocka_unit_test(the_real_kernel_agrees),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
