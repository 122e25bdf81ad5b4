/* SPDX-License-Identifier: MIT */
/*
 * rings RECORDING CPUS THREADS: what recording whole stacks would cost on a machine with that many busy CPUs.
 *
 * The recording's stack copies stand for the contents of the rings, and each CPU plays them from a place of its own, at
 * 999 Hz. They take the recorder's way: copied out in rounds, ordered, tied to tasks, unwound, and encoded as plain
 * chains. Prints the stacks, those of them that are whole, their mean depth, and the CPU and wall seconds.
 */
#include <err.h>
#include <stdio.h>
#include <time.h>

#include "base/clock.h"
#include "capture/load.h"
#include "codec/encode.h"
#include "pipeline/pipeline.h"
#include "profile/loaded.h"
#include "stream/queue.h"
#include "unwind/chain.h"

#define INTERVAL (RS_SECOND / 999)

enum {
    SAMPLES_IN_A_ROUND = 10,
    ROUNDS = 150,
    FIRST_TID = 1 << 23,
};

struct simulation {
    struct rs_loaded loaded;
    const struct rs_layout *layout;
    struct rs_layout plain_layout;
    struct rs_queue *queue;
    struct rs_pipeline *pipeline;
    struct rs_arena memory;
    RS_VECTOR(const struct perf_event_header *) samples;
    struct rs_buffer encoded;
    uint64_t now, stacks, whole, frames;
};

static struct rs_error failure;

static void check(bool ok)
{
    if (!ok)
        errx(1, "%s", failure.code ? failure.message : "out of memory");
}

/* Keeps the samples, and passes on the records that describe their processes. None of those ends. */
static void read_recording(struct simulation *run)
{
    struct rs_item_batch *batch;
    int more;
    while ((more = rs_source_next(run->loaded.source, &batch, &failure)) > 0) {
        for (const struct rs_item *item = batch->items; item < batch->items + batch->count; item++) {
            const struct perf_event_header *record = item->record;
            run->now = RS_MAX(run->now, item->time);
            if (record->type == PERF_RECORD_SAMPLE)
                check((record = rs_arena_copy(&run->memory, record, record->size)) &&
                      rs_vector_push(&run->samples, record));
            else if (record->type != PERF_RECORD_EXIT && record->type < RS_RECORD_TOOL_TYPES)
                check(rs_queue_add(run->queue, record, record->size, &failure) == 0);
        }
        rs_source_release(run->loaded.source, batch);
    }
    check(more == 0);
    if (!run->samples.count)
        errx(1, "the recording has no samples");
}

static int commit(void *context, const struct rs_pipeline_batch *batch, struct rs_error *error)
{
    struct simulation *run = context;
    run->encoded.size = 0;
    for (const struct rs_pipeline_item *item = batch->items; item < batch->items + batch->count; item++) {
        struct rs_sample sample;
        if (item->record->type != PERF_RECORD_SAMPLE || rs_sample_decode(run->layout, item->record, &sample, NULL) < 0)
            continue;
        sample.callchain = item->chain;
        sample.callchain_count = item->chain_length;
        if (rs_encode_sample(&run->encoded, &run->plain_layout, &sample) < 0)
            return rs_fail_memory(error);
        size_t length = item->chain_length;
        run->stacks++;
        run->whole += rs_chain_take_end(item->chain, &length) == RS_STACK_WHOLE;
        run->frames += length;
    }
    return 0;
}

static void play_round(struct simulation *run, unsigned cpus, unsigned round)
{
    struct rs_load load = {.spares = rs_queue_take_spares(run->queue)};
    for (unsigned cpu = 0; cpu < cpus; cpu++) {
        for (size_t i = 0; i < SAMPLES_IN_A_ROUND; i++) {
            size_t place = run->samples.count * cpu / cpus + (size_t)round * SAMPLES_IN_A_ROUND + i;
            const struct perf_event_header *record = run->samples.items[place % run->samples.count];
            uint64_t *copy = rs_load_room(&load, record->size);
            check(copy != NULL);
            memcpy(copy, record, record->size);
            load.last->size += record->size;
            ((uint32_t *)(copy + run->layout->tid.in_sample))[1] = FIRST_TID + cpu;
            copy[run->layout->time.in_sample] = run->now + i * INTERVAL + cpu + 1;
        }
    }
    for (struct rs_chunk *chunk; (chunk = rs_load_take_chunk(&load));)
        check(rs_queue_adopt(run->queue, chunk, &failure) == 0);
    rs_load_free(&load);
    /* The recorder lets records settle for a round. */
    check(rs_queue_advance(run->queue, run->now, &failure) == 0);
    run->now += SAMPLES_IN_A_ROUND * INTERVAL;
    int more;
    while ((more = rs_pipeline_step(run->pipeline, &failure)) > 0)
        continue;
    check(more == -EAGAIN);
}

static double cpu_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    static struct simulation run;
    if (argc != 4)
        errx(2, "usage: rings RECORDING CPUS THREADS");
    unsigned cpus = (unsigned)strtoul(argv[2], NULL, 10), threads = (unsigned)strtoul(argv[3], NULL, 10);
    struct rs_file_source_settings file = {argv[1]};
    check(rs_loaded_open(&run.loaded, &file, (struct rs_objects_options){0}, &failure) == 0);
    const struct rs_header *header = run.loaded.source->header;
    run.layout = &header->events.items[0].layout;
    union rs_attr plain = {.attr = header->events.items[0].attr};
    plain.attr.sample_type &= ~(uint64_t)(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER);
    check(rs_layout_init(&run.plain_layout, &plain.attr, &failure) == 0);
    check((run.queue = rs_queue_new(header, 256 * RS_MIB, &failure)) != NULL);
    read_recording(&run);
    struct rs_pipeline_options options = {
        .threads = threads, .stacks = true, .record_task = RS_TASK_SUBJECT, .context = &run, .commit = commit};
    check((run.pipeline = rs_pipeline_new(rs_queue_source(run.queue), run.loaded.objects, &options, &failure)) != NULL);

    uint64_t began = rs_now();
    double cpu_before = cpu_seconds();
    for (unsigned round = 0; round < ROUNDS; round++)
        play_round(&run, cpus, round);
    printf("%.0f %.0f %.1f %.3f %.3f\n", (double)run.stacks, (double)run.whole, (double)run.frames / (double)run.stacks,
           cpu_seconds() - cpu_before, (double)(rs_now() - began) / 1e9);
    return 0;
}
