/* SPDX-License-Identifier: MIT */
#include "runtime/v8/function.h"

#include <inttypes.h>
#include <stdio.h>

#include "runtime/v8/text.h"

#define FIRST_FIELD 8 /* a function's bytecode or code, a wrapper's function, InterpreterData's bytecode */
#define FEEDBACK_VECTOR_SHARED 24
#define BYTECODE_LENGTH 8

/* A ScopeInfo begins with flags and counts. The flags say which optional fields follow its variables. */
#define SCOPE_FLAGS 8
#define SCOPE_VARIABLE_COUNT 24
#define SCOPE_POSITIONS 32
#define SCOPE_MAX_LISTED_NAMES 75
#define SCOPE_TYPE 0xf
#define SCOPE_HAS_CLASS_VARIABLE (1 << 10)
#define SCOPE_HAS_NAME (3 << 12)
#define SCOPE_HAS_INFERRED_NAME (1 << 14)

/* Offsets; 0 for a field that is absent. */
struct scope_fields {
    uint64_t name, inferred_name, positions;
};

static struct scope_fields find_scope_fields(const struct rs_v8_layout *layout, const struct rs_v8_object *scope)
{
    const uint64_t word = sizeof(uint64_t);
    bool has_positions_first = layout->scope_first_variable > 3;
    /* The flags were once a small integer, which is the upper half of its word. */
    uint64_t stored = rs_v8_word(scope, SCOPE_FLAGS), flags = (uint32_t)stored ? (uint32_t)stored : stored >> 32;
    uint64_t variables = (uint32_t)rs_v8_small_integer(rs_v8_word(scope, SCOPE_VARIABLE_COUNT));
    bool has_module_count = layout->major >= 12 && (flags & SCOPE_TYPE) == (has_positions_first ? 5 : 3);
    uint64_t at = 1 + (uint64_t)layout->scope_first_variable + has_module_count;
    at += (variables < SCOPE_MAX_LISTED_NAMES ? variables : 1) + variables + !!(flags & SCOPE_HAS_CLASS_VARIABLE);
    struct scope_fields fields = {0};
    if (flags & SCOPE_HAS_NAME) {
        fields.name = at * word;
        at += 2;
    }
    if (flags & SCOPE_HAS_INFERRED_NAME)
        fields.inferred_name = at++ * word;
    fields.positions = has_positions_first ? SCOPE_POSITIONS : at * word;
    return fields;
}

static bool read_scope(struct rs_v8_heap *heap, uint64_t value, struct rs_v8_function *function, char *name)
{
    struct rs_v8_object scope;
    if (rs_v8_load(heap, value, &scope) != RS_V8_SCOPE_INFO)
        return false;
    struct scope_fields fields = find_scope_fields(heap->layout, &scope);
    uint64_t start = rs_v8_field(heap, &scope, fields.positions), end = rs_v8_field(heap, &scope, fields.positions + 8);
    uint64_t own_name = fields.name ? rs_v8_field(heap, &scope, fields.name) : 0;
    function->start = rs_v8_small_integer(start);
    function->end = rs_v8_small_integer(end);
    *name = '\0';
    if ((uint32_t)start || (uint32_t)end || function->start > function->end ||
        (own_name && !rs_v8_read_name(heap, own_name, name)))
        return false;
    if (!*name && fields.inferred_name)
        rs_v8_read_name(heap, rs_v8_field(heap, &scope, fields.inferred_name), name);
    return true;
}

/* Views add up functions by name, so those that have none are told apart by their place. */
static void name_anonymous(const struct rs_v8_function *function, char *name)
{
    const char *file = function->script->file, *slash = strrchr(file, '/');
    uint32_t line = rs_v8_line_of(function->script, function->start);
    if (slash && *file == '/')
        file = slash + 1;
    if (*file && line)
        snprintf(name, RS_V8_NAME_SIZE, "<anonymous> %.200s:%" PRIu32, file, line);
    else
        snprintf(name, RS_V8_NAME_SIZE, "<anonymous>");
}

const struct rs_v8_function *rs_v8_function_at(struct rs_v8_heap *heap, uint64_t shared)
{
    const struct rs_v8_layout *layout = heap->layout;
    struct rs_v8_object object;
    if (rs_v8_load(heap, shared, &object) == RS_V8_SHARED_WRAPPER)
        rs_v8_load(heap, rs_v8_word(&object, FIRST_FIELD), &object);
    if (object.type != RS_V8_SHARED)
        return NULL;
    /* After the script come counts, flags and the function's number within the script. */
    uint64_t scope = rs_v8_word(&object, layout->shared_name), script = rs_v8_word(&object, layout->shared_script);
    uint64_t identity[] = {scope, script, rs_v8_word(&object, layout->shared_script + 8),
                           rs_v8_word(&object, layout->shared_script + 16)};
    struct rs_v8_function function = {.fingerprint = rs_hash_bytes(identity, sizeof identity, 0)};
    const struct rs_v8_function *known = rs_map_pointer(&heap->functions, object.pointer);
    if (known && known->fingerprint == function.fingerprint)
        return known;
    char name[RS_V8_NAME_SIZE];
    if (!read_scope(heap, scope, &function, name) || !(function.script = rs_v8_script_at(heap, script)))
        return NULL;
    if (!*name)
        name_anonymous(&function, name);
    function.name = rs_arena_string(&heap->arena, name, strlen(name));
    struct rs_v8_function *kept = function.name ? rs_arena_copy(&heap->arena, &function, sizeof function) : NULL;
    rs_v8_remember(&heap->functions, object.pointer, kept);
    return kept;
}

uint64_t rs_v8_shared_of(struct rs_v8_heap *heap, uint64_t value)
{
    struct rs_v8_object object;
    if (rs_v8_load(heap, value, &object) == RS_V8_CLOSURE)
        return rs_v8_word(&object, heap->layout->closure_shared);
    return object.type == RS_V8_FEEDBACK_VECTOR ? rs_v8_word(&object, FEEDBACK_VECTOR_SHARED) : 0;
}

uint64_t rs_v8_unwrap_bytecode(struct rs_v8_heap *heap, uint64_t value)
{
    struct rs_v8_object object;
    if (rs_v8_load(heap, value, &object) == RS_V8_CODE)
        rs_v8_load(heap, rs_v8_word(&object, heap->layout->code_data), &object);
    if (object.type == RS_V8_INTERPRETER_DATA)
        rs_v8_load(heap, rs_v8_word(&object, FIRST_FIELD), &object);
    return object.type == RS_V8_BYTECODE ? object.pointer : 0;
}

bool rs_v8_owns_bytecode(struct rs_v8_heap *heap, uint64_t shared, uint64_t bytecode)
{
    struct rs_v8_object object;
    if (!bytecode || rs_v8_load(heap, shared, &object) != RS_V8_SHARED)
        return false;
    uint64_t data = rs_v8_word(&object, FIRST_FIELD);
    return data == bytecode || rs_v8_unwrap_bytecode(heap, data) == bytecode;
}

static struct rs_v8_bytecode *read_bytecode(struct rs_v8_heap *heap, const struct rs_v8_object *array,
                                            const struct rs_v8_clues *clues)
{
    for (size_t i = 0; i < RS_COUNT_OF(clues->values); i++) {
        struct rs_v8_bytecode bytecode = {.shared = rs_v8_shared_of(heap, clues->values[i]), .checked = heap->round};
        if (!rs_v8_owns_bytecode(heap, bytecode.shared, array->pointer) ||
            !(bytecode.function = rs_v8_function_at(heap, bytecode.shared)))
            continue;
        bytecode.positions = rs_v8_bytecode_positions(heap, array);
        bytecode.size = rs_v8_small_integer(rs_v8_word(array, BYTECODE_LENGTH));
        return rs_arena_copy(&heap->arena, &bytecode, sizeof bytecode);
    }
    return NULL;
}

const struct rs_v8_bytecode *rs_v8_bytecode_at(struct rs_v8_heap *heap, uint64_t value, const struct rs_v8_clues *clues)
{
    struct rs_v8_bytecode *known = rs_map_pointer(&heap->bytecodes, value);
    if (known && (known->checked == heap->round || (rs_v8_owns_bytecode(heap, known->shared, value) &&
                                                    rs_v8_function_at(heap, known->shared) == known->function))) {
        known->checked = heap->round;
        return known;
    }
    struct rs_v8_object array;
    if (rs_v8_load(heap, value, &array) != RS_V8_BYTECODE)
        return known && rs_v8_is_recent(heap, known->checked) ? known : NULL;
    /* What has moved cannot be checked by its old address again, so it is read anew in each round that needs it. */
    struct rs_v8_bytecode *bytecode = read_bytecode(heap, &array, clues);
    if (bytecode || known)
        rs_v8_remember(&heap->bytecodes, value, bytecode);
    return bytecode;
}
