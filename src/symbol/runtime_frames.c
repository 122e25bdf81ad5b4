/* SPDX-License-Identifier: MIT */
#include "symbol/runtime_frames.h"

#include "symbol/sources.h"

#define FULL_COUNT (RS_RUNTIME_FRAME_LIMIT / 2)
#define FULL_BYTES (16 * RS_MIB)

struct frame {
    const char *function, *file;
    uint32_t line;
    uint32_t first; /* of the same function, which gives all its frames one start */
};

struct rs_runtime_frames {
    RS_VECTOR(struct frame) all; /* frame N is at N - 1 */
    struct rs_index index;
    struct rs_map firsts;
    struct rs_string_table strings;
};

static uint32_t intern(struct rs_runtime_frames *frames, const char *function, const char *file, uint32_t line)
{
    if (frames->all.count + 1 >= RS_RUNTIME_FRAME_LIMIT || frames->strings.arena.total >= 2 * FULL_BYTES)
        return RS_UNREADABLE_FRAME;
    uint32_t function_id = rs_string_table_id(&frames->strings, function, strlen(function));
    uint32_t file_id = rs_string_table_id(&frames->strings, file, strlen(file));
    if (function_id == RS_NONE || file_id == RS_NONE)
        return RS_UNREADABLE_FRAME;
    struct frame wanted = {frames->strings.strings.items[function_id],
                           *file ? frames->strings.strings.items[file_id] : NULL, line};
    uint64_t key = (uint64_t)function_id << 32 | file_id, hash = rs_hash_pair(key, line);
    struct rs_probe probe = rs_index_probe(&frames->index, hash);
    for (uint32_t id; (id = rs_index_next(&frames->index, &probe)) != RS_NONE;) {
        const struct frame *known = &frames->all.items[id];
        if (known->function == wanted.function && known->file == wanted.file && known->line == line)
            return id + 1;
    }
    struct rs_map_entry *first = rs_map_insert(&frames->firsts, key);
    if (!first)
        return RS_UNREADABLE_FRAME;
    wanted.first = first->value ? (uint32_t)first->value : (uint32_t)frames->all.count + 1;
    uint32_t id = rs_index_append(&frames->index, hash, &frames->all, wanted);
    if (id == RS_NONE)
        return RS_UNREADABLE_FRAME;
    first->value = wanted.first;
    return id + 1;
}

uint32_t rs_runtime_frames_intern(struct rs_object *object, const char *function, const char *file, uint32_t line)
{
    struct rs_object_names *names = rs_object_names(object);
    pthread_mutex_lock(&names->lock);
    if (!names->runtime_frames)
        names->runtime_frames = calloc(1, sizeof *names->runtime_frames);
    uint32_t frame =
        names->runtime_frames ? intern(names->runtime_frames, function, file ? file : "", line) : RS_UNREADABLE_FRAME;
    pthread_mutex_unlock(&names->lock);
    return frame;
}

bool rs_runtime_frames_are_full(struct rs_object *object)
{
    struct rs_object_names *names = rs_object_names(object);
    pthread_mutex_lock(&names->lock);
    const struct rs_runtime_frames *frames = names->runtime_frames;
    bool is_full = frames && (frames->all.count >= FULL_COUNT || frames->strings.arena.total >= FULL_BYTES);
    pthread_mutex_unlock(&names->lock);
    return is_full;
}

const char *rs_runtime_problem(struct rs_object *object)
{
    const struct rs_object_names *names = rs_object_names(object);
    const char *problem = names->runtime_problem;
    for (size_t i = 0; !problem && i < names->stored.count; i++)
        problem = names->stored.items[i]->runtime_problem;
    return problem;
}

void rs_runtime_problem_set(struct rs_object *object, const char *cause, const char *fix)
{
    struct rs_object_state *state = rs_object_state(object);
    pthread_mutex_lock(&state->lock);
    char *problem = NULL;
    if (!rs_object_names(object)->runtime_problem) {
        rs_problem_set(&problem, "%s%s%s", cause, fix ? "; " : "", fix ? fix : "");
        rs_object_names(object)->runtime_problem = problem;
    }
    pthread_mutex_unlock(&state->lock);
}

const void *rs_runtime_facts(struct rs_object *object)
{
    return rs_object_names(object)->runtime_facts;
}

const void *rs_runtime_facts_keep(struct rs_object *object, void *facts)
{
    void *first = NULL;
    if (atomic_compare_exchange_strong(&rs_object_names(object)->runtime_facts, &first, facts))
        return facts;
    free(facts);
    return first;
}

void rs_runtime_frames_describe(const struct rs_runtime_frames *frames, uint64_t offset, struct rs_answer *answer)
{
    uint64_t number = offset >> RS_RUNTIME_FRAME_SHIFT;
    if (number == RS_UNREADABLE_FRAME) {
        rs_answer_function(answer, RS_UNREADABLE_FRAME_NAME, 0, 0);
    } else if (frames && number <= frames->all.count) {
        const struct frame *frame = &frames->all.items[number - 1];
        rs_answer_function(answer, frame->function, (uint64_t)frame->first << RS_RUNTIME_FRAME_SHIFT, 0);
        answer->frames[0].file = frame->file;
        answer->frames[0].line = frame->line;
    }
}

void rs_runtime_frames_free(struct rs_runtime_frames *frames)
{
    if (!frames)
        return;
    rs_vector_free(&frames->all);
    rs_index_free(&frames->index);
    rs_map_free(&frames->firsts);
    rs_string_table_free(&frames->strings);
    free(frames);
}
