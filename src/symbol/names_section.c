/* SPDX-License-Identifier: MIT */
/* Collects the offsets that a recording uses, and has them looked up while it is still being made. */
#include "symbol/names_section.h"

#include "base/clock.h"
#include "base/thread.h"
#include "symbol/names_write.h"
#include "symbol/sources.h"

#define BATCH_SIZE 256
/* New offsets of known objects wait this long, so that the thread is not woken for each. */
#define NAP (50 * RS_MILLISECOND)

struct usage {
    struct rs_used_offsets used; /* under the builder's lock */
    size_t taken;                /* so many offsets have been looked up, or are being */
    size_t position;             /* in `all` */
    bool busy;
};

struct rs_names_builder {
    struct rs_symbolizer *symbolizer;
    RS_VECTOR(struct usage *) by_index; /* the adding thread's own */
    struct rs_names_encoder *encoder;   /* likewise; it has the objects that were let go */

    pthread_mutex_t lock;
    pthread_cond_t changed;
    RS_VECTOR(struct rs_used_offsets *) all;
    bool has_thread, stopping, asleep;
    pthread_t thread;
};

static struct usage *usage_at(const struct rs_names_builder *builder, size_t index)
{
    return RS_CONTAINER_OF(builder->all.items[index], struct usage, used);
}

/* The kernel goes first, since reading kallsyms takes longest.  */
static struct usage *find_work(const struct rs_names_builder *builder)
{
    struct usage *found = NULL;
    for (size_t i = 0; i < builder->all.count; i++) {
        struct usage *usage = usage_at(builder, i);
        if (!usage->busy && usage->taken < usage->used.offsets.count &&
            (!found || usage->used.object->kind == RS_OBJECT_KERNEL))
            found = usage;
    }
    return found;
}

/* Called with the lock held, which it drops meanwhile. False when there is nothing to do. */
static bool look_up_some(struct rs_names_builder *builder)
{
    struct usage *usage = find_work(builder);
    if (!usage)
        return false;
    struct rs_object *object = usage->used.object;
    uint64_t batch[BATCH_SIZE];
    size_t count = RS_MIN(usage->used.offsets.count - usage->taken, BATCH_SIZE);
    memcpy(batch, usage->used.offsets.items + usage->taken, count * sizeof *batch);
    usage->taken += count;
    usage->busy = true;
    pthread_mutex_unlock(&builder->lock);

    pthread_mutex_lock(&rs_object_names(object)->lock);
    /* Failures recur when writing. What JIT code is called is not final yet, but its files can be read. */
    if (object->changes)
        rs_sources_preload(builder->symbolizer, object, true);
    for (size_t i = 0; i < count && !object->changes; i++)
        rs_symbolizer_locate(builder->symbolizer, object, 0, batch[i], true);
    pthread_mutex_unlock(&rs_object_names(object)->lock);

    pthread_mutex_lock(&builder->lock);
    usage->busy = false;
    return true;
}

static void *work(void *context)
{
    struct rs_names_builder *builder = context;
    pthread_mutex_lock(&builder->lock);
    for (bool napped = false; !builder->stopping;) {
        if (look_up_some(builder)) {
            napped = false;
        } else if (napped) {
            builder->asleep = true;
            pthread_cond_wait(&builder->changed, &builder->lock);
        } else {
            uint64_t until = rs_now() + NAP;
            struct timespec deadline = {(time_t)(until / RS_SECOND), (long)(until % RS_SECOND)};
            pthread_cond_timedwait(&builder->changed, &builder->lock, &deadline);
            napped = true;
        }
    }
    pthread_mutex_unlock(&builder->lock);
    return NULL;
}

struct rs_names_builder *rs_names_builder_new(struct rs_symbolizer *symbolizer, bool background, struct rs_error *error)
{
    struct rs_names_builder *builder = calloc(1, sizeof *builder);
    if (!builder || !(builder->encoder = rs_names_encoder_new())) {
        free(builder);
        rs_fail_memory(error);
        return NULL;
    }
    builder->symbolizer = symbolizer;
    pthread_mutex_init(&builder->lock, NULL);
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&builder->changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
    /* Should the thread fail to start, writing does its work. */
    builder->has_thread = background && rs_thread_start(&builder->thread, work, builder) == 0;
    return builder;
}

static void free_usage(struct usage *usage)
{
    rs_used_offsets_free(&usage->used);
    free(usage);
}

void rs_names_builder_free(struct rs_names_builder *builder)
{
    if (!builder)
        return;
    pthread_mutex_lock(&builder->lock);
    builder->stopping = true;
    pthread_cond_signal(&builder->changed);
    pthread_mutex_unlock(&builder->lock);
    if (builder->has_thread)
        pthread_join(builder->thread, NULL);
    for (size_t i = 0; i < builder->all.count; i++)
        free_usage(usage_at(builder, i));
    rs_names_encoder_free(builder->encoder);
    rs_vector_free(&builder->all);
    rs_vector_free(&builder->by_index);
    pthread_cond_destroy(&builder->changed);
    pthread_mutex_destroy(&builder->lock);
    free(builder);
}

/* With the lock held. */
static struct usage *add_usage(struct rs_names_builder *builder, struct rs_object *object)
{
    while (builder->by_index.count <= object->index)
        if (!rs_vector_push(&builder->by_index, NULL))
            return NULL;
    struct usage *usage = calloc(1, sizeof *usage);
    if (!usage || !rs_vector_push(&builder->all, &usage->used)) {
        free(usage);
        return NULL;
    }
    usage->used.object = object;
    usage->position = builder->all.count - 1;
    return builder->by_index.items[object->index] = usage;
}

int rs_names_builder_add(struct rs_names_builder *builder, struct rs_object *object, uint64_t offset)
{
    struct usage *usage = object->index < builder->by_index.count ? builder->by_index.items[object->index] : NULL;
    /* For these two kinds the records say all there is. */
    if (usage ? rs_used_offsets_has(&usage->used, offset)
              : object->kind == RS_OBJECT_OTHER || object->kind == RS_OBJECT_KSYMBOL)
        return 0;
    pthread_mutex_lock(&builder->lock);
    bool wakes = !usage || builder->asleep;
    bool good = (usage || (usage = add_usage(builder, object))) && rs_used_offsets_add(&usage->used, offset);
    builder->asleep = false;
    pthread_mutex_unlock(&builder->lock);
    if (wakes)
        pthread_cond_signal(&builder->changed);
    return good ? 0 : -ENOMEM;
}

bool rs_names_builder_let_go(struct rs_names_builder *builder, struct rs_object *object)
{
    struct usage *usage = object->index < builder->by_index.count ? builder->by_index.items[object->index] : NULL;
    if (!usage)
        return true;
    pthread_mutex_lock(&builder->lock);
    bool is_done = !usage->busy && (!builder->has_thread || usage->taken == usage->used.offsets.count);
    if (is_done) {
        builder->all.items[usage->position] = builder->all.items[--builder->all.count];
        usage_at(builder, usage->position)->position = usage->position;
    }
    pthread_mutex_unlock(&builder->lock);
    if (!is_done)
        return false;
    if (object->kind == RS_OBJECT_JIT)
        rs_jit_files_poll(rs_object_state(object));
    rs_used_offsets_sort(&usage->used);
    rs_names_encoder_keep(builder->encoder, builder->symbolizer, &usage->used);
    builder->by_index.items[object->index] = NULL;
    free_usage(usage);
    return true;
}

int rs_names_builder_write(struct rs_names_builder *builder, uint64_t since, struct rs_buffer *section,
                           struct rs_error *error)
{
    bool good = true;
    pthread_mutex_lock(&builder->lock);
    /* Share what is left with the thread. */
    pthread_cond_signal(&builder->changed);
    while (builder->has_thread && look_up_some(builder))
        continue;
    for (size_t i = 0; i < builder->all.count; i++) {
        struct usage *usage = usage_at(builder, i);
        good &= rs_used_offsets_sort(&usage->used);
        usage->taken = usage->used.offsets.count;
    }
    pthread_mutex_unlock(&builder->lock);
    if (!good)
        return rs_fail_memory(error);
    for (size_t i = 0; i < builder->all.count; i++)
        if (builder->all.items[i]->object->kind == RS_OBJECT_JIT)
            rs_jit_files_poll(rs_object_state(builder->all.items[i]->object));
    return rs_names_encode(builder->encoder, builder->symbolizer, builder->all.items, builder->all.count, since,
                           section, error);
}
