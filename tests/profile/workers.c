/* SPDX-License-Identifier: MIT */
/* Seeded recordings of several CPUs give the same profile for any number of workers and any size of batch. */
#include <inttypes.h>
#include <unistd.h>

#include "codec/encode.h"
#include "perfdata/writer.h"
#include "profile/analysis.h"
#include "stream/source.h"
#include "support/unit.h"
#include "symbol/symbolizer.h"

enum {
    CPUS = 3,
    ROUNDS = 4,
    RECORDS_IN_ROUND = 9000,
    PIDS = 4,
};

struct maker {
    struct rs_header header;
    struct rs_buffer rings[CPUS];
    uint32_t running[CPUS];
    uint64_t seed, now;
};

static uint32_t below(struct maker *maker, uint32_t bound)
{
    return (uint32_t)(next_random(&maker->seed) % bound);
}

static void add_change(struct maker *maker, uint32_t cpu)
{
    static const char *const names[] = {"/a", "/b", "/c"};
    uint32_t pid = 10 + below(maker, PIDS), parent = 10 + below(maker, PIDS);
    const char *name = names[below(maker, RS_COUNT_OF(names))];
    struct rs_mmap_record mmap = {
        .pid = pid, .tid = pid, .start = 0x1000 + below(maker, 2) * 0x1000UL, .length = 0x1000, .path = name};
    struct rs_record changes[] = {
        {PERF_RECORD_MMAP, PERF_RECORD_MISC_USER, .mmap = mmap},
        {PERF_RECORD_MMAP, PERF_RECORD_MISC_USER, .mmap = mmap},
        {PERF_RECORD_COMM, below(maker, 2) ? PERF_RECORD_MISC_COMM_EXEC : 0, .comm = {pid, pid, name + 1}},
        {PERF_RECORD_FORK, .task = {pid, parent, pid, parent}},
        {PERF_RECORD_EXIT, .task = {pid, pid, pid, pid}},
    };
    struct rs_record *change = &changes[below(maker, RS_COUNT_OF(changes))];
    change->sample_id = (struct rs_sample_id){.pid = pid, .tid = pid, .time = maker->now, .id = 1, .cpu = cpu};
    assert_int_equal(rs_encode_record(&maker->rings[cpu], &maker->header.events.items[0].layout, change), 0);
}

static void add_sample(struct maker *maker, uint32_t cpu)
{
    uint64_t chain[PERF_MAX_STACK_DEPTH];
    uint32_t length = below(maker, 200) ? below(maker, 9) : PERF_MAX_STACK_DEPTH, event = below(maker, 50) == 0;
    for (uint32_t i = 0; i < length; i++)
        chain[i] = 0x1800 + (i < 8 && !below(maker, 3)) * 0x1000UL + (i < 2 ? below(maker, 3) : 0);
    if (length > 3 && !below(maker, 3))
        chain[below(maker, length)] = PERF_CONTEXT_USER;
    if (length >= 3 && !below(maker, 4))
        memcpy(chain + length - 2 - below(maker, 2), (uint64_t[]){PERF_CONTEXT_HV, PERF_CONTEXT_USER},
               2 * sizeof *chain);
    if (!below(maker, cpu ? 100 : 2))
        maker->running[cpu] = below(maker, PIDS + 1);
    struct rs_sample sample = {
        .ip = length ? chain[0] : 0x2400,
        .time = maker->now,
        .id = event + 1,
        .pid = 10 + maker->running[cpu] % PIDS,
        .tid = 10 + maker->running[cpu],
        .cpu = cpu,
        .period = 1 + below(maker, 1000),
        .misc = PERF_RECORD_MISC_USER,
        .cgroup = below(maker, 2),
        .callchain = chain,
        .callchain_count = length,
    };
    const struct rs_layout *layout = &maker->header.events.items[event].layout;
    struct rs_buffer *ring = &maker->rings[cpu];
    size_t start = ring->size;
    assert_int_equal(rs_encode_sample(ring, layout, &sample), 0);
    if (!below(maker, 2000)) /* a chain that is longer than its record */
        ((uint64_t *)(void *)(ring->data + start))[layout->fixed_words] += 2;
}

static void write_recording(const char *path, uint64_t seed, uint64_t more_fields, uint32_t calm)
{
    struct maker maker = {.seed = seed, .now = 1000};
    struct perf_event_attr attr = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof attr,
        .sample_period = 1,
        .sample_id_all = 1,
        .sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                       PERF_SAMPLE_CALLCHAIN | more_fields,
    };
    for (unsigned event = 0; event < 2; event++) {
        assert_int_equal(rs_header_add_event(&maker.header, &attr, "event", NULL), event);
        assert_int_equal(rs_header_add_id(&maker.header, event, event + 1, NULL), 0);
    }
    struct rs_writer *writer = rs_writer_open(&maker.header, &(struct rs_writer_settings){.path = path}, NULL);
    assert_non_null(writer);
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < RECORDS_IN_ROUND; i++, maker.now += below(&maker, 3))
            (below(&maker, calm) ? add_sample : add_change)(&maker, below(&maker, CPUS));
        for (struct rs_buffer *ring = maker.rings; ring < maker.rings + CPUS; rs_buffer_free(ring++))
            assert_int_equal(rs_writer_add(writer, ring->data, ring->size, NULL), 0);
        assert_int_equal(rs_writer_end_round(writer, NULL), 0);
    }
    assert_int_equal(rs_writer_finish(writer, NULL), 0);
    rs_writer_close(writer);
    rs_header_free(&maker.header);
}

static void describe(const struct rs_profile *profile, struct rs_buffer *text)
{
    const struct rs_profile_account *account = &profile->account;
    rs_buffer_printf(text, "%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n",
                     account->samples, account->stacks, account->truncated, account->damaged_records,
                     account->first_time, account->last_time);
    for (size_t i = 0; i < profile->events.count; i++)
        rs_buffer_printf(text, "%" PRIu64 " %" PRIu64 "\n", profile->events.items[i].all_samples,
                         profile->events.items[i].all_period);
    for (size_t i = 0; i < profile->modules.count; i++)
        rs_buffer_printf(text, "%s %" PRIx64 "\n", profile->modules.items[i].name, profile->modules.items[i].start);
    for (uint32_t i = 0; i < profile->stacks.count; i++)
        rs_buffer_printf(text, "%u %s\n", profile->stacks.items[i].parent, rs_stack_function(profile, i)->name);
    for (size_t i = 0; i < profile->rows.count; i++) {
        const struct rs_profile_row *row = &profile->rows.items[i];
        const struct rs_profile_context *context = &profile->contexts.items[row->context];
        const struct rs_profile_thread *thread = &profile->threads.items[context->thread];
        rs_buffer_printf(text, "%u %s %d %u %" PRIu64 " %u %s %" PRIu64 " %" PRIu64 "\n", context->event, thread->comm,
                         thread->tid, context->cpu, context->time, row->stack,
                         rs_stack_function(profile, row->stack)->name, row->samples, row->period);
    }
}

/* A source whose batches have one item each, so that no sample shares a caller with the one before. */
struct dripper {
    struct rs_source source, *file;
    struct rs_item_batch *whole, single;
    size_t next;
};

static int next(struct rs_source *source, struct rs_item_batch **batch, struct rs_error *error)
{
    struct dripper *dripper = RS_CONTAINER_OF(source, struct dripper, source);
    int result = dripper->whole ? 1 : rs_source_next(dripper->file, &dripper->whole, error);
    if (result > 0)
        dripper->single = (struct rs_item_batch){&dripper->whole->items[dripper->next++], 1};
    *batch = &dripper->single;
    return result;
}

static void release(struct rs_source *source, struct rs_item_batch *batch RS_UNUSED)
{
    struct dripper *dripper = RS_CONTAINER_OF(source, struct dripper, source);
    if (dripper->next < dripper->whole->count)
        return;
    rs_source_release(dripper->file, dripper->whole);
    dripper->whole = NULL;
    dripper->next = 0;
}

static void analyze(const char *path, size_t memory, struct rs_analysis_options options, bool drips,
                    struct rs_buffer *text)
{
    static const struct rs_source_ops ops = {next, release};
    struct rs_source *file =
        rs_file_source_open(&(struct rs_file_source_settings){.path = path, .memory = memory}, NULL);
    assert_non_null(file);
    struct dripper dripper = {{&ops, file->header, file->tally}, file};
    options.threads = drips ? 1 : options.threads;
    struct rs_objects *objects =
        rs_objects_new(&(struct rs_objects_options){.header = file->header, .symfs = "/usr/include"}, NULL);
    struct rs_symbolizer *symbolizer = rs_symbolizer_new(objects, NULL);
    struct rs_analysis *analysis = rs_analysis_new(drips ? &dripper.source : file, objects, symbolizer, &options, NULL);
    assert_non_null(analysis);
    while (rs_analysis_step(analysis, NULL) > 0)
        continue;
    struct rs_profile *profile = rs_analysis_take(analysis, NULL);
    assert_non_null(profile);
    describe(profile, text);
    rs_profile_free(profile);
    rs_analysis_free(analysis);
    rs_symbolizer_free(symbolizer);
    rs_objects_free(objects);
    rs_source_close(file);
}

TEST(workers_change_no_row_and_no_total)
{
    const struct {
        uint64_t more_fields;
        uint32_t calm; /* samples for each other record */
        size_t memory;
        struct rs_analysis_options options;
    } cases[] = {
        {PERF_SAMPLE_PERIOD, 9000, 0, {.threads = 1, .stacks = true}},
        {PERF_SAMPLE_PERIOD | PERF_SAMPLE_CPU, 700, 0, {.threads = 5, .stacks = true, .group_unnamed = true}},
        {0, 3000, 0, {.threads = 2, .threads_by_name = true}},
        {PERF_SAMPLE_PERIOD, 3000, 1, {.threads = 3, .stacks = true, .max_stack = 5}},
        {PERF_SAMPLE_CGROUP | PERF_SAMPLE_PERIOD, 9000, 0, {.threads = 2, .stacks = true, .by_cgroup = true}},
        {PERF_SAMPLE_CPU, 9000, 0, {.threads = 3, .stacks = true, .by_cpu = true, .time_quantum = 20000}},
    };
    char path[] = "/tmp/ringside-workers-XXXXXX";
    close(mkstemp(path));
    for (size_t i = 0; i < RS_COUNT_OF(cases); i++) {
        struct rs_buffer singly = {0}, together = {0};
        write_recording(path, i + 1, cases[i].more_fields, cases[i].calm);
        analyze(path, cases[i].memory, cases[i].options, true, &singly);
        analyze(path, cases[i].memory, cases[i].options, false, &together);
        assert_true(strcmp(rs_buffer_string(&singly), rs_buffer_string(&together)) == 0);
        rs_buffer_free(&singly);
        rs_buffer_free(&together);
    }
    unlink(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(workers_change_no_row_and_no_total),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
