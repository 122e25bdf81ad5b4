/* SPDX-License-Identifier: MIT */
/* Sessions on this thread, which counts page faults of its own making; and a simulated trace device. */
#include <poll.h>

#include "base/file.h"
#include "capture/drain.h"
#include "capture/provider.h"
#include "capture/recorder.h"
#include "capture/watch.h"
#include "core/simulator.h"

#define AUX_SIZE (64 * RS_KIB)

struct rig {
    pid_t tid;
    struct rs_capture_target target;
    struct rs_session_settings settings;
    struct rs_session *session;
    char *pages; /* the last that were touched */
    size_t size;
    uint64_t faults, lost, last_time; /* that came from the source */
};

static void open_rig(struct rig *rig, const char *event)
{
    struct rs_error error;
    rig->tid = gettid();
    rig->target = (struct rs_capture_target){.scope = RS_SCOPE_TASKS, .threads = {&rig->tid, 1, 1}, .no_inherit = true};
    rig->settings.target = &rig->target;
    rig->settings.plan.parser = rs_event_parser_new(NULL, NULL);
    rig->settings.plan.sample_type = PERF_SAMPLE_ADDR;
    assert_ok(rs_event_parser_parse(rig->settings.plan.parser, event, &error), error);
    rig->session = rs_session_open(&rig->settings, &error);
    if (!rig->session && (error.code == EACCES || error.code == EPERM || error.code == ENOSYS)) {
        rs_event_parser_free(rig->settings.plan.parser);
        skip_because("%s", error.message);
    }
    if (!rig->session)
        fail_msg("%s", error.message);
    assert_ok(rs_session_start(rig->session, &error), error);
}

static void close_rig(struct rig *rig)
{
    rs_session_close(rig->session);
    rs_event_parser_free(rig->settings.plan.parser);
    if (rig->pages)
        munmap(rig->pages, rig->size);
}

static void fault(struct rig *rig, size_t count)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    if (!rig->pages)
        rig->pages = mmap(NULL, rig->size = page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(rig->pages != MAP_FAILED);
    while (count--) {
        *(volatile char *)rig->pages = 1;
        madvise(rig->pages, page, MADV_DONTNEED);
    }
}

static void tally(struct rig *rig, const struct rs_item *item, uint32_t event)
{
    const struct rs_layout *layout = &rs_session_header(rig->session)->events.items[item->event].layout;
    struct rs_sample sample;
    struct rs_record record;
    if (item->record->type == PERF_RECORD_SAMPLE) {
        assert_int_equal(rs_sample_decode(layout, item->record, &sample, NULL), 0);
        assert_true(item->time >= rig->last_time);
        assert_true(sample.stack_capacity <= sample.stack_size + 16);
        rig->last_time = item->time;
        rig->faults += item->event == event && sample.addr == (uintptr_t)rig->pages;
    } else if (item->record->type == PERF_RECORD_LOST) {
        assert_int_equal(rs_record_decode(layout, item->record, &record, NULL), 0);
        rig->lost += record.lost.count;
    }
}

static int take_ready(struct rig *rig, uint32_t event)
{
    struct rs_source *source = rs_session_source(rig->session);
    struct rs_item_batch *batch;
    int result;
    while ((result = rs_source_next(source, &batch, NULL)) > 0) {
        for (size_t i = 0; i < batch->count; i++)
            tally(rig, &batch->items[i], event);
        rs_source_release(source, batch);
    }
    return result;
}

TEST(records_come_by_themselves_or_at_once_after_a_flush)
{
    struct rig rig = {.settings.plan.stack_size = 8192};
    open_rig(&rig, "page-faults/period=1/u");
    fault(&rig, 20);
    assert_int_equal(rs_session_flush(rig.session, NULL), 0);
    assert_int_equal(take_ready(&rig, 0), -EAGAIN);
    assert_int_equal(rig.faults, 20);

    for (fault(&rig, 5); take_ready(&rig, 0) == -EAGAIN && rig.faults < 25;)
        assert_int_equal(poll(&(struct pollfd){.fd = rs_session_descriptor(rig.session), .events = POLLIN}, 1, 20000),
                         1);
    assert_int_equal(rs_session_stop(rig.session, NULL), 0);
    assert_int_equal(take_ready(&rig, 0), 0);
    assert_int_equal(rig.faults, 25);
    close_rig(&rig);
}

/* Each few samples wake the drain thread, so its rounds fall between a flush and the read that follows. */
TEST(a_flush_holds_while_the_drain_thread_is_busy)
{
    struct rig rig = {.settings.plan = {.stack_size = 8192, .ring_size = 256 * RS_KIB}};
    open_rig(&rig, "page-faults/period=1/u");
    uint64_t made = 0, most_missing = 0;
    for (unsigned round = 0; round < 1000; round++) {
        assert_int_equal(rs_session_flush(rig.session, NULL), 0);
        uint64_t flushed = made;
        fault(&rig, round % 13);
        made += round % 13;
        assert_int_equal(take_ready(&rig, 0), -EAGAIN);
        most_missing = RS_MAX(most_missing, flushed - RS_MIN(flushed, rig.faults));
    }
    assert_int_equal(rs_session_stop(rig.session, NULL), 0);
    assert_int_equal(take_ready(&rig, 0), 0);
    /* Only what the ring had no room for, and so never came, may have been missing. */
    assert_in_range(rig.faults, made / 2, made);
    assert_in_range(most_missing, 0, made - rig.faults);
    close_rig(&rig);
}

TEST(a_consumer_that_never_comes_costs_counted_samples_and_no_memory)
{
    struct rig rig = {
        .settings = {.plan = {.call_graph = RS_CALL_GRAPH_NONE, .ring_size = 16 * RS_KIB}, .backlog = 32 * RS_KIB}};
    open_rig(&rig, "page-faults/period=1/u");
    if (rs_session_plan(rig.session)->dropped_features) {
        close_rig(&rig);
        skip_because("before Linux 6.0 the last loss cannot be read");
    }
    fault(&rig, 20000);
    assert_int_equal(rs_session_stop(rig.session, NULL), 0);
    assert_int_equal(take_ready(&rig, 0), 0);
    assert_int_equal(rig.lost, rs_session_account(rig.session).lost_samples);
    assert_in_range(rig.faults, 1, 10000);
    /* The thread has a few faults that are not of its making. */
    assert_in_range(rig.faults + rig.lost, 20000, 22000);
    close_rig(&rig);
}

TEST(a_trigger_is_heard_only_while_it_is_watched)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_DUMMY,
                                   .sample_type = PERF_SAMPLE_ADDR,
                                   .exclude_kernel = 1};
    struct rs_plan_trigger trigger = {"trigger", &attr, RS_CALL_GRAPH_NONE};
    struct rig rig = {.settings.plan = {.triggers = &trigger, .trigger_count = 1}};
    struct rs_error error;
    open_rig(&rig, "cpu-clock:u");
    for (int round = 0; round < 2; round++) {
        fault(&rig, 100);
        struct perf_event_attr faults = {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_PAGE_FAULTS};
        struct rs_watch *watch = rs_session_watch(rig.session, 0, &faults, NULL, 0, &error);
        if (!watch)
            fail_msg("%s", error.message);
        fault(&rig, 7);
        rs_session_unwatch(rig.session, watch);
    }
    assert_int_equal(rs_session_stop(rig.session, NULL), 0);
    assert_int_equal(take_ready(&rig, 1), 0);
    assert_int_equal(rig.faults, 14);
    close_rig(&rig);
}

TEST(a_snapshot_consumes_nothing_and_says_how_far_back_it_is_whole)
{
    struct rig rig = {.settings.plan = {.call_graph = RS_CALL_GRAPH_FP, .overwrite = true, .ring_size = 64 * RS_KIB}};
    open_rig(&rig, "page-faults/period=1/u");
    for (size_t round = 1; round <= 3; round++) {
        struct rs_session_snapshot snapshot;
        fault(&rig, round < 3 ? 10 : 20000);
        assert_int_equal(rs_session_snapshot(rig.session, &snapshot, NULL), 0);
        rig.faults = rig.last_time = 0;
        for (size_t i = 0; i < snapshot.items.count; i++)
            tally(&rig, &snapshot.items.items[i], 0);
        assert_in_range(rig.faults, round < 3 ? 10 * round : 50, round < 3 ? 10 * round : 19999);
        assert_int_equal(snapshot.whole_since != 0, round == 3);
        rs_session_snapshot_free(&snapshot);
    }
    close_rig(&rig);
}

struct thinner {
    struct rs_provider provider;
    const struct rig *rig;
    unsigned seen;
};

static int plan_faults(struct rs_provider *provider, struct rs_plan *plan,
                       const struct rs_capture_target *target RS_UNUSED, struct rs_error *error)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_PAGE_FAULTS,
                                   .sample_type = PERF_SAMPLE_ADDR,
                                   .exclude_kernel = 1};
    return rs_plan_provide(plan, provider, NULL, &attr, "faults", error) ? 0 : -ENOMEM;
}

static bool keep_every_other(struct rs_provider *provider, size_t event, const struct rs_layout *layout,
                             struct perf_event_header *record)
{
    struct thinner *thinner = RS_CONTAINER_OF(provider, struct thinner, provider);
    struct rs_sample sample;
    return event == 0 && rs_sample_decode(layout, record, &sample, NULL) == 0 &&
           sample.addr == (uintptr_t)thinner->rig->pages && thinner->seen++ % 2;
}

TEST(a_provider_adds_an_event_and_edits_its_samples)
{
    static const struct rs_provider_ops ops = {.plan = plan_faults, .edit = keep_every_other};
    struct rig rig = {0};
    struct thinner thinner = {{&ops}, &rig};
    rig.settings.plan = (struct rs_plan_settings){
        .call_graph = RS_CALL_GRAPH_NONE, .providers = {&thinner.provider}, .provider_count = 1};
    fault(&rig, 0);
    open_rig(&rig, "cpu-clock:u");
    assert_string_equal(rs_session_header(rig.session)->events.items[1].name, "faults");
    fault(&rig, 20);
    assert_int_equal(rs_session_enable(rig.session, NULL, false, NULL), 0);
    fault(&rig, 20);
    assert_int_equal(rs_session_stop(rig.session, NULL), 0);
    assert_int_equal(take_ready(&rig, 1), 0);
    assert_int_equal(rig.faults, 10);
    close_rig(&rig);
}

static int map_simulated(void *context, const struct rs_ring_slot *slot RS_UNUSED, struct rs_ring *ring,
                         const struct rs_ring_options *options, struct rs_error *error)
{
    return rs_ring_map(ring, ((const struct simulator *)context)->fd, options, error);
}

static void add_simulated_tracer(struct rig *rig, struct simulator *device)
{
    struct rs_error error;
    struct rs_event_options options = {.size = sizeof options, .flags = RS_EVENT_AUX};
    struct rs_map_options sizes = {
        .size = sizeof sizes, .ring_size = device->size, .aux_size = AUX_SIZE, .context = device, .map = map_simulated};
    struct rs_event_channel *channel = rs_event_channel_new(RS_CHANNEL_SAMPLES, 0, &error);
    assert_non_null(channel);
    assert_non_null(rs_event_list_add(channel->list, &rs_session_plan(rig->session)->tracking.attr, &options, NULL));
    assert_ok(rs_event_list_open(channel->list, NULL, &error), error);
    assert_ok(rs_event_list_map(channel->list, &sizes, &error), error);
    assert_ok(rs_drain_add(rs_session_drain(rig->session), &channel->base, &error), error);
}

static char trace_byte(uint64_t position)
{
    return (char)(position * 7 + position / 251);
}

/* Checks that the file's AUXTRACE records follow on from each other, and returns where the last one ends. */
static uint64_t check_trace_in(const char *path)
{
    struct rs_buffer file = {0};
    assert_int_equal(rs_file_load(path, 64 * RS_MIB, &file, NULL), 0);
    const struct rs_file_section *data = &((const struct rs_file_header *)(const void *)file.data)->data;
    uint64_t position = 0;
    for (const char *at = file.data + data->offset; at < file.data + data->offset + data->size;) {
        const struct perf_event_header *record = (const void *)at;
        const uint64_t *words = (const void *)at;
        at += record->size;
        if (record->type != RS_FILE_RECORD_AUXTRACE)
            continue;
        assert_int_equal(words[2], position);
        for (uint64_t i = 0; i < words[1]; i++)
            assert_true(*at++ == trace_byte(position++));
    }
    rs_buffer_free(&file);
    return position;
}

TEST(a_trace_that_wraps_reaches_the_file_whole)
{
    struct rig rig = {0};
    struct rs_error error;
    char path[] = "/tmp/ringside-test-XXXXXX";
    open_rig(&rig, "cpu-clock:u");
    struct simulator device = simulator_new(64 * RS_KIB, AUX_SIZE);
    add_simulated_tracer(&rig, &device);
    close(mkstemp(path));
    struct rs_recorder *recorder =
        rs_recorder_new(rig.session, &(struct rs_recorder_settings){.path = path, .no_names = true}, &error);
    assert_non_null(recorder);

    uint64_t head = 0, seed = 1;
    while (head < 5 * AUX_SIZE) {
        for (size_t left = 8 + next_random(&seed) % (AUX_SIZE / 8) * 8; left--; head++)
            simulator_data(&device)[device.size + head % AUX_SIZE] = trace_byte(head);
        __atomic_store_n(&device.page->aux_head, head, __ATOMIC_RELEASE);
        assert_ok(rs_session_flush(rig.session, &error), error);
        assert_ok(rs_recorder_step(recorder, &error), error);
        assert_int_equal(__atomic_load_n(&device.page->aux_tail, __ATOMIC_ACQUIRE), head);
    }
    assert_ok(rs_recorder_finish(recorder, &error), error);
    rs_recorder_free(recorder);
    assert_int_equal(check_trace_in(path), head);

    close_rig(&rig);
    simulator_free(&device);
    unlink(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_come_by_themselves_or_at_once_after_a_flush),
        cmocka_unit_test(a_provider_adds_an_event_and_edits_its_samples),
        cmocka_unit_test(a_flush_holds_while_the_drain_thread_is_busy),
        cmocka_unit_test(a_consumer_that_never_comes_costs_counted_samples_and_no_memory),
        cmocka_unit_test(a_trigger_is_heard_only_while_it_is_watched),
        cmocka_unit_test(a_snapshot_consumes_nothing_and_says_how_far_back_it_is_whole),
        cmocka_unit_test(a_trace_that_wraps_reaches_the_file_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
