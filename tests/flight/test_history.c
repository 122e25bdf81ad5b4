/* SPDX-License-Identifier: MIT */
#include "support/unit.h"

#include "codec/encode.h"
#include "flight/history.h"

#define SAMPLES 20000

static struct rs_header header;

static int make_header(void **state RS_UNUSED)
{
    struct perf_event_attr attr = {.sample_type =
                                       PERF_SAMPLE_IP | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_WEIGHT};
    return rs_header_add_event(&header, &attr, "samples", NULL);
}

static int free_header(void **state RS_UNUSED)
{
    rs_header_free(&header);
    return 0;
}

/* The same bytes each time for one time; chains share their outer frames, as real ones do. */
static const struct perf_event_header *sample_at(struct rs_buffer *buffer, uint64_t time)
{
    uint64_t chain[300], seed = time;
    struct rs_sample sample = {.ip = time, .time = time, .callchain = chain, .weight = ~time};
    sample.callchain_count = (uint32_t)(next_random(&seed) % RS_COUNT_OF(chain));
    for (uint32_t i = 0; i < sample.callchain_count; i++)
        chain[i] = i < 2 ? next_random(&seed) % 16 : sample.callchain_count - i;
    buffer->size = 0;
    assert_int_equal(rs_encode_sample(buffer, &header.events.items[0].layout, &sample), 0);
    return (const void *)buffer->data;
}

static struct rs_history *new_history(size_t max_memory)
{
    struct rs_history *history = calloc(1, sizeof *history);
    assert_non_null(history);
    history->settings = (struct rs_history_settings){&header, SAMPLES, max_memory, RS_NONE};
    return history;
}

static void add_samples(struct rs_history *history, uint64_t first, uint64_t last)
{
    struct rs_buffer buffer = {0};
    for (uint64_t time = first; time <= last; time++) {
        assert_int_equal(rs_history_add(history, &(struct rs_moment){sample_at(&buffer, time), time}), 0);
        assert_true(rs_history_bytes(history) <= history->settings.max_memory);
    }
    rs_buffer_free(&buffer);
}

static void assert_holds(struct rs_excerpt *excerpt, uint64_t first, uint64_t last)
{
    static struct rs_excerpt_reader reader;
    struct rs_buffer buffer = {0};
    struct rs_moment moment;
    reader = (struct rs_excerpt_reader){excerpt};
    for (uint64_t time = first; time <= last; time++) {
        assert_true(rs_excerpt_read(&reader, &moment));
        assert_int_equal(moment.time, time);
        assert_int_equal(moment.record->size, sample_at(&buffer, time)->size);
        assert_memory_equal(moment.record, buffer.data, buffer.size);
    }
    assert_false(rs_excerpt_read(&reader, &moment));
    rs_buffer_free(&buffer);
    rs_excerpt_free(excerpt);
}

TEST(an_excerpt_gives_the_same_bytes_whatever_happens_afterwards)
{
    struct rs_history *history = new_history(SIZE_MAX);
    struct rs_excerpt first, second;
    add_samples(history, 1, SAMPLES);
    /* The records themselves take 1,200 bytes each. */
    assert_true(rs_history_bytes(history) < 150 * SAMPLES);
    assert_int_equal(rs_history_excerpt(history, 777, &first), 0);
    add_samples(history, SAMPLES + 1, SAMPLES + 500);
    assert_int_equal(rs_history_excerpt(history, 5000, &second), 0);
    assert_int_equal(rs_history_samples_since(history, 6001), SAMPLES - 5500);
    assert_int_equal(rs_history_retire(history, UINT64_MAX), 0);
    assert_int_equal(rs_history_bytes(history), 0);
    assert_holds(&first, 777, SAMPLES);
    assert_holds(&second, 5000, SAMPLES + 500);
    rs_history_free(history);
    free(history);
}

TEST(the_cap_drops_the_oldest_and_says_where)
{
    struct rs_history *history = new_history(512 * RS_KIB);
    struct rs_excerpt excerpt;
    add_samples(history, 1, SAMPLES);
    assert_true(history->cut_at > 1 && rs_history_bytes(history) > 400 * RS_KIB);
    assert_int_equal(rs_history_excerpt(history, 0, &excerpt), 0);
    assert_holds(&excerpt, history->cut_at, SAMPLES);
    rs_history_free(history);
    free(history);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_excerpt_gives_the_same_bytes_whatever_happens_afterwards),
        cmocka_unit_test(the_cap_drops_the_oldest_and_says_where),
    };
    return cmocka_run_group_tests(tests, make_header, free_header);
}
