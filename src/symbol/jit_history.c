/* SPDX-License-Identifier: MIT */
/* What an address of JIT code has held: by the recording's names, the process's files, and its parent's. */
#include "perfdata/header.h"
#include "symbol/sources.h"

/* The epoch of what a process had from its parent. */
#define INHERITED (RS_JIT_FUNCTION_LIMIT * 4)

struct inherited {
    struct rs_source_frame frame;
    uint64_t start, size;
    bool is_certain; /* otherwise the parent may have announced it just after the fork */
};

/* With the parent's lock held. False: out of memory. */
static bool describe_at_fork(struct rs_symbolizer *symbolizer, struct rs_object *parent, uint64_t address,
                             uint64_t forked, struct rs_answer *answer, bool *is_certain)
{
    struct rs_object_names *names = rs_object_names(parent);
    /* Release 0.1 stored a child's names as its parent's. */
    if (names->stored.count) {
        if (!rs_stored_names_history(&symbolizer->stored, &names->stored, address, &names->history))
            return false;
        rs_stored_names_describe(&symbolizer->stored, rs_code_history_at(&names->history, forked), answer);
        return true;
    }
    uint32_t epoch = rs_jit_own_epoch_at(names->jit, parent, address, forked);
    const struct rs_jit_function *function = rs_jit_own_function(names->jit, epoch);
    *is_certain = function && function->by && function->by + RS_LONGEST_TICK <= forked;
    rs_jit_describe_own(names->jit, epoch, address, answer);
    return true;
}

static bool keep_inherited(struct rs_jit_names *jit, uint64_t address, const struct rs_answer *answer, bool is_certain)
{
    struct rs_string_table *strings = &jit->inherited_strings;
    struct inherited code = {answer->frames[0], answer->start, answer->size, is_certain};
    if ((code.frame.raw_name && !(code.frame.raw_name = rs_string_table_intern(strings, code.frame.raw_name))) ||
        (code.frame.file && !(code.frame.file = rs_string_table_intern(strings, code.frame.file))))
        return false;
    void *copy = rs_arena_copy(&strings->arena, &code, sizeof code);
    struct rs_map_entry *entry = copy ? rs_map_insert(&jit->inherited, address) : NULL;
    if (entry)
        entry->pointer = copy;
    return entry != NULL;
}

/* Locks are taken from child to parent only. */
static bool ask_ancestors(struct rs_symbolizer *symbolizer, struct rs_object *object, uint64_t address)
{
    struct rs_answer answer;
    bool good = true;
    rs_answer_clear(&answer);
    for (const struct rs_jit_files *child = rs_object_state(object)->jit; good && !answer.count && child->parent;
         child = child->parent->jit) {
        struct rs_object *parent = &child->parent->public;
        bool is_certain = false;
        pthread_mutex_lock(&rs_object_names(parent)->lock);
        good = describe_at_fork(symbolizer, parent, address, child->forked, &answer, &is_certain) &&
               (!answer.count || keep_inherited(rs_object_names(object)->jit, address, &answer, is_certain));
        pthread_mutex_unlock(&rs_object_names(parent)->lock);
    }
    return good;
}

/* The parent's function holds until the child announces one of its own there. */
static bool add_inherited(struct rs_symbolizer *symbolizer, struct rs_object *object, uint64_t address)
{
    struct rs_jit_names *jit = rs_object_names(object)->jit;
    rs_code_history *history = &rs_object_names(object)->history;
    const struct rs_jit_function *own = history->count ? rs_jit_own_function(jit, history->items[0].epoch) : NULL;
    if (history->count && (!own || !own->by))
        return true;
    if (!rs_map_find(&jit->inherited, address) && !ask_ancestors(symbolizer, object, address))
        return false;
    const struct inherited *code = rs_map_pointer(&jit->inherited, address);
    if (!code || !code->frame.raw_name ||
        (own && (!code->is_certain || (own->name && !strcmp(own->name, code->frame.raw_name)))))
        return true;

    struct rs_code_version earlier[2];
    size_t count = 0;
    if (!own || own->after)
        earlier[count++] = (struct rs_code_version){0, INHERITED};
    if (own && own->after < own->by)
        earlier[count++] = (struct rs_code_version){own->after, 0};
    if (!rs_vector_reserve(history, RS_COUNT_OF(earlier)))
        return false;
    if (own)
        history->items[0].from = own->by;
    memmove(history->items + count, history->items, history->count * sizeof *earlier);
    memcpy(history->items, earlier, count * sizeof *earlier);
    history->count += count;
    return true;
}

/* A map may have been written, or made readable, since the recorder looked. It is the last such process's, if any's. */
static bool look_again(struct rs_object *object, uint64_t address)
{
    struct rs_object_state *state = rs_object_state(object);
    struct rs_object_names *names = rs_object_names(object);
    const struct rs_stored_object *stored = names->stored.items[names->stored.count - 1];
    /* A merged recording has other pids and times than its processes had. */
    if (rs_header_note(state->objects->options.header, RS_NOTE_PARTS))
        return true;
    pthread_mutex_lock(&state->lock);
    state->jit->recorded.is_set = true;
    state->jit->recorded.first_mapped = stored->from;
    state->jit->recorded.claim = stored->object.identity.generation;
    pthread_mutex_unlock(&state->lock);

    rs_code_history found = {0};
    bool good = rs_jit_own_history(names->jit, object, address, &found);
    for (size_t i = 0; good && i < found.count; i++)
        good = rs_vector_push(
            &names->history, (struct rs_code_version){RS_MAX(found.items[i].from, stored->from), found.items[i].epoch});
    rs_vector_free(&found);
    return good;
}

bool rs_jit_history(struct rs_symbolizer *symbolizer, struct rs_object *object, uint64_t address)
{
    struct rs_object_names *names = rs_object_names(object);
    rs_code_history *history = &names->history;
    if (!names->stored.count)
        return rs_jit_own_history(names->jit, object, address, history) &&
               (!rs_object_state(object)->jit->parent || add_inherited(symbolizer, object, address));
    if (!rs_sources_stored_history(symbolizer, object, address))
        return false;
    bool is_stored = history->count && history->items[history->count - 1].epoch != RS_STORED_EPOCH;
    return is_stored || look_again(object, address);
}

void rs_jit_describe_code(const struct rs_jit_names *jit, uint32_t epoch, uint64_t address, struct rs_answer *answer)
{
    const struct inherited *code = epoch == INHERITED ? rs_map_pointer(&jit->inherited, address) : NULL;
    if (code) {
        rs_answer_function(answer, code->frame.raw_name, code->start, code->size);
        answer->frames[0] = code->frame;
    } else {
        rs_jit_describe_own(jit, epoch, address, answer);
    }
}
