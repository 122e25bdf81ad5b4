/* SPDX-License-Identifier: MIT */
#include "output/common/classes.h"

#include "base/map.h"
#include "profile/label_sets.h"

struct classifier {
    const struct rs_profile *profile;
    const struct rs_sort_keys *keys;
    struct rs_string_table strings;
    struct rs_map numbers; /* makes any 64-bit value, and so any tuple, a small number */
    bool failed;
};

static uint32_t dense_number(struct rs_map *map, uint64_t value, bool *failed)
{
    struct rs_map_entry *entry = rs_map_insert(map, value);
    *failed |= !entry;
    if (entry && !entry->value)
        entry->value = map->count;
    return entry ? (uint32_t)entry->value - 1 : 0;
}

static uint32_t number(struct classifier *classifier, uint64_t value)
{
    return dense_number(&classifier->numbers, value, &classifier->failed);
}

static uint32_t pair(struct classifier *classifier, uint32_t first, uint32_t second)
{
    return number(classifier, (uint64_t)first << 32 | second);
}

static uint32_t text_number(struct classifier *classifier, const char *text)
{
    if (!text)
        return RS_NONE;
    uint32_t id = rs_string_table_id(&classifier->strings, text, strlen(text));
    classifier->failed |= id == RS_NONE;
    return id;
}

static uint32_t context_value(struct classifier *classifier, size_t index, enum rs_sort_key key)
{
    const struct rs_profile_context *context = &classifier->profile->contexts.items[index];
    const struct rs_profile_thread *threads = classifier->profile->threads.items;
    if (rs_sort_key_is_label(key)) {
        const struct rs_label *label = rs_sort_key_label(classifier->keys, key, classifier->profile, (uint32_t)index);
        return number(classifier, (uintptr_t)label);
    }
    switch (key) {
    case RS_KEY_COMM:
        return text_number(classifier, threads[context->thread].comm);
    case RS_KEY_PID:
    case RS_KEY_TID:
        return number(classifier, rs_thread_key(&threads[context->thread]));
    case RS_KEY_TGID:
        return number(classifier, rs_process_key(&threads[context->thread]));
    case RS_KEY_CPU:
        return context->cpu;
    case RS_KEY_CGROUP:
        return text_number(classifier, context->cgroup);
    case RS_KEY_TIME:
        return number(classifier, context->time);
    case RS_KEY_STATE:
        return context->state;
    case RS_KEY_WAKER:
        return context->waker;
    default:
        return 0;
    }
}

/*
 * Overloads and statics that share a name stay apart; the inlined or recompiled copies of one function do not. For
 * people a function is a name in a source file, as on the page, whether it was inlined or called.
 */
static uint32_t function_value(struct classifier *classifier, const struct rs_profile_function *function)
{
    uint32_t module = text_number(classifier, classifier->profile->modules.items[function->module].name);
    if (classifier->profile->is_tidy)
        return pair(classifier, pair(classifier, module, text_number(classifier, function->name)),
                    text_number(classifier, function->file));
    uint64_t place = function->inlined ? UINT64_MAX : function->kind == RS_CODE_JIT ? 0 : function->start;
    return pair(classifier, pair(classifier, module, text_number(classifier, function->name)),
                number(classifier, place));
}

static uint32_t frame_value(struct classifier *classifier, size_t index, enum rs_sort_key key)
{
    const struct rs_profile_frame *frame = &classifier->profile->frames.items[index];
    const struct rs_profile_function *function = &classifier->profile->functions.items[frame->function];
    switch (key) {
    case RS_KEY_DSO:
        return text_number(classifier, classifier->profile->modules.items[function->module].name);
    case RS_KEY_SYM:
        return function_value(classifier, function);
    case RS_KEY_SRCFILE:
        return text_number(classifier, frame->file);
    case RS_KEY_SRCLINE:
        if (frame->file)
            return pair(classifier, RS_NONE, pair(classifier, text_number(classifier, frame->file), frame->line));
        return frame_value(classifier, index, RS_KEY_SYMOFF);
    case RS_KEY_SYMOFF:
        return pair(classifier, function_value(classifier, function), number(classifier, frame->offset));
    default:
        return 0;
    }
}

static uint32_t *classify(const struct rs_profile *profile, const struct rs_sort_keys *keys, size_t item_count,
                          uint32_t (*value)(struct classifier *, size_t, enum rs_sort_key), uint32_t *count)
{
    uint32_t *classes = calloc(item_count + 1, sizeof *classes);
    struct classifier classifier = {profile, keys, .failed = !classes};
    *count = 1;
    for (size_t k = 0; k < keys->count && !classifier.failed; k++) {
        struct rs_map refined = {0};
        for (size_t i = 0; i < item_count; i++) {
            uint64_t both = (uint64_t)classes[i] << 32 | value(&classifier, i, keys->items[k]);
            classes[i] = dense_number(&refined, both, &classifier.failed);
        }
        *count = (uint32_t)RS_MAX(refined.count, 1);
        rs_map_free(&refined);
    }
    rs_map_free(&classifier.numbers);
    rs_string_table_free(&classifier.strings);
    if (!classifier.failed)
        return classes;
    free(classes);
    return NULL;
}

uint32_t *rs_classify_contexts(const struct rs_profile *profile, const struct rs_sort_keys *keys, uint32_t *count)
{
    return classify(profile, keys, profile->contexts.count, context_value, count);
}

uint32_t *rs_classify_frames(const struct rs_profile *profile, const struct rs_sort_keys *keys, uint32_t *count)
{
    return classify(profile, keys, profile->frames.count, frame_value, count);
}
