/* SPDX-License-Identifier: MIT */
#include "story.h"

#include <inttypes.h>

#include "codec/encode.h"
#include "symbol/symbolizer.h"

void story_begin(struct story *story, struct perf_event_attr flags)
{
    *story = (struct story){.now = 1000000};
    flags.size = sizeof flags;
    flags.type = PERF_TYPE_SOFTWARE;
    flags.sample_id_all = 1;
    flags.sample_type =
        PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN;
    for (unsigned event = CLOCK_EVENT; event <= WAIT_EVENT; event++) {
        flags.config = event == CLOCK_EVENT ? PERF_COUNT_SW_CPU_CLOCK : PERF_COUNT_SW_CONTEXT_SWITCHES;
        flags.sample_period = event == CLOCK_EVENT ? CLOCK_PERIOD : 1;
        assert_int_equal(rs_header_add_event(&story->header, &flags, "event", NULL), event);
        assert_int_equal(rs_header_add_id(&story->header, event, event + 1, NULL), 0);
    }
}

void story_end_analysis(struct story *story)
{
    rs_profile_free(story->profile);
    rs_analysis_free(story->analysis);
    rs_symbolizer_free(story->symbolizer);
    rs_objects_free(story->objects);
    rs_queue_free(story->queue);
    *story = (struct story){story->header, story->records, story->now, .text = story->text};
}

void story_end(struct story *story)
{
    story_end_analysis(story);
    rs_buffer_free(&story->records);
    rs_buffer_free(&story->text);
    rs_header_free(&story->header);
}

void story_record(struct story *story, uint32_t pid, uint32_t tid, struct rs_record record)
{
    record.sample_id = (struct rs_sample_id){.pid = pid, .tid = tid, .time = story->now++, .id = CLOCK_EVENT + 1};
    assert_int_equal(rs_encode_record(&story->records, &story->header.events.items[CLOCK_EVENT].layout, &record), 0);
}

void story_comm(struct story *story, uint32_t pid, uint32_t tid, const char *name, uint16_t misc)
{
    story_record(story, pid, tid, (struct rs_record){PERF_RECORD_COMM, misc, .comm = {pid, tid, name}});
}

static uint16_t cpumode_of(uint64_t address)
{
    return address >> 63 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
}

void story_map(struct story *story, uint32_t pid, uint64_t start, uint64_t length, const char *path)
{
    struct rs_mmap_record mmap = {.pid = pid, .tid = pid, .start = start, .length = length, .path = path};
    story_record(story, pid, pid, (struct rs_record){PERF_RECORD_MMAP, cpumode_of(start), .mmap = mmap});
}

void story_fork(struct story *story, uint32_t pid, uint32_t tid, uint32_t parent)
{
    story_record(story, parent, parent, (struct rs_record){PERF_RECORD_FORK, .task = {pid, parent, tid, parent}});
}

void story_exit(struct story *story, uint32_t pid, uint32_t tid)
{
    story_record(story, pid, tid, (struct rs_record){PERF_RECORD_EXIT, .task = {pid, pid, tid, tid}});
}

void story_chain(struct story *story, unsigned event, uint32_t pid, uint32_t tid, const uint64_t *chain, size_t length)
{
    struct rs_sample sample = {
        .ip = chain[0],
        .time = story->now++,
        .id = event + 1,
        .pid = pid,
        .tid = tid,
        .misc = cpumode_of(chain[0]),
        .callchain = chain,
        .callchain_count = (uint32_t)length,
    };
    assert_int_equal(rs_encode_sample(&story->records, &story->header.events.items[event].layout, &sample), 0);
}

int story_try_analyze(struct story *story, struct rs_analysis_options options, struct rs_error *error)
{
    story_end_analysis(story);
    options.stacks = options.group_unnamed = true;
    struct rs_objects_options files = {.header = &story->header, .symfs = "/usr/include"};
    if (!(story->queue = rs_queue_new(&story->header, 0, error)) ||
        rs_queue_add(story->queue, story->records.data, story->records.size, error) < 0 ||
        rs_queue_finish(story->queue, error) < 0 || !(story->objects = rs_objects_new(&files, error)) ||
        !(story->symbolizer = rs_symbolizer_new(story->objects, error)) ||
        !(story->analysis =
              rs_analysis_new(rs_queue_source(story->queue), story->objects, story->symbolizer, &options, error)))
        return -error->code;
    int more;
    while ((more = rs_analysis_step(story->analysis, error)) > 0)
        continue;
    return more == 0 && (story->profile = rs_analysis_take(story->analysis, error)) ? 0 : -error->code;
}

const struct rs_profile *story_analyze(struct story *story, struct rs_analysis_options options)
{
    struct rs_error error = {0};
    assert_ok(story_try_analyze(story, options, &error), error);
    assert_non_null(story->profile);
    return story->profile;
}

static void add_stack(struct rs_buffer *text, const struct rs_profile *profile, uint32_t stack)
{
    if (stack == RS_NONE)
        return;
    add_stack(text, profile, profile->stacks.items[stack].parent);
    rs_buffer_printf(text, ";%s", rs_stack_function(profile, stack)->name);
}

const char *story_rows(struct story *story, struct rs_analysis_options options)
{
    static const char *const states[] = {"", " blocked", " runnable"};
    const struct rs_profile *profile = story_analyze(story, options);
    story->text.size = 0;
    for (size_t i = 0; i < profile->rows.count; i++) {
        const struct rs_profile_row *row = &profile->rows.items[i];
        const struct rs_profile_context *context = &profile->contexts.items[row->context];
        if (context->event != (options.wall ? profile->wall_event : CLOCK_EVENT))
            continue;
        rs_buffer_text(&story->text, profile->threads.items[context->thread].comm);
        add_stack(&story->text, profile, row->stack);
        rs_buffer_printf(&story->text, "%s %" PRIu64 "\n", states[context->state],
                         options.wall ? row->period : row->samples);
    }
    return rs_buffer_string(&story->text);
}
