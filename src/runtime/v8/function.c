/* SPDX-License-Identifier: MIT */
#include "runtime/v8/function.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/v8/text.h"

#define FIRST_FIELD 8 /* a function's bytecode or code, a wrapper's function, InterpreterData's bytecode */
#define CONTEXT_AFTER_SHARED 8
#define FEEDBACK_VECTOR_SHARED 24
#define BYTECODE_LENGTH 8
#define UNCOMPILED_START 16
#define SCRIPT_FUNCTIONS 88
#define MAX_CONSTANTS 128
#define NEIGHBOURS ((size_t)4)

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

uint64_t rs_v8_context_of(struct rs_v8_heap *heap, uint64_t closure)
{
    struct rs_v8_object object;
    if (rs_v8_load(heap, closure, &object) != RS_V8_CLOSURE)
        return 0;
    return rs_v8_word(&object, heap->layout->closure_shared + CONTEXT_AFTER_SHARED);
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

/* Where a function begins, compiled or not; or RS_V8_NO_POSITION. It only steers a search. */
static int32_t start_of(struct rs_v8_heap *heap, uint64_t shared)
{
    struct rs_v8_object object, part;
    if (rs_v8_load(heap, shared, &object) != RS_V8_SHARED)
        return RS_V8_NO_POSITION;
    if (rs_v8_load(heap, rs_v8_word(&object, heap->layout->shared_name), &part) == RS_V8_SCOPE_INFO)
        return rs_v8_small_integer(rs_v8_field(heap, &part, find_scope_fields(heap->layout, &part).positions));
    rs_v8_load(heap, rs_v8_word(&object, FIRST_FIELD), &part);
    return part.pointer ? (int32_t)rs_v8_word(&part, UNCOMPILED_START) : RS_V8_NO_POSITION;
}

/* A script lists its functions, weakly, and nearly in the order of its source. */
static uint64_t search_script(struct rs_v8_heap *heap, const struct rs_v8_script *script, uint64_t bytecode,
                              int32_t start)
{
    struct rs_v8_object object;
    if (!script || rs_v8_load(heap, script->pointer, &object) != RS_V8_SCRIPT)
        return 0;
    size_t size = 0, count = 0;
    uint64_t *list = (void *)rs_v8_copy_bytes(heap, rs_v8_word(&object, SCRIPT_FUNCTIONS), RS_V8_ARRAY, &size);
    for (size_t i = 0; list && i < size / sizeof *list; i++)
        if (list[i] & RS_V8_WEAK && rs_v8_is_pointer(list[i] & ~RS_V8_WEAK))
            list[count++] = list[i] & ~RS_V8_WEAK;
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (start_of(heap, list[middle]) < start)
            low = middle + 1;
        else
            high = middle;
    }
    uint64_t found = 0;
    for (size_t i = low - RS_MIN(low, NEIGHBOURS); !found && i < RS_MIN(low + NEIGHBOURS, count); i++)
        found = rs_v8_owns_bytecode(heap, list[i], bytecode) ? list[i] : 0;
    free(list);
    return found;
}

/* A module's body runs once, before any other function of its script. But it defines those. */
static const struct rs_v8_script *script_by_constants(struct rs_v8_heap *heap, const struct rs_v8_object *bytecode)
{
    struct rs_v8_object constants, constant;
    rs_v8_load(heap, rs_v8_word(bytecode, heap->layout->bytecode_constants), &constants);
    for (int32_t i = 0; i < MAX_CONSTANTS; i++)
        if (rs_v8_load(heap, rs_v8_element(heap, &constants, i), &constant) == RS_V8_SHARED)
            return rs_v8_script_at(heap, rs_v8_word(&constant, heap->layout->shared_script));
    return NULL;
}

static uint64_t owner_by(struct rs_v8_heap *heap, uint64_t clue, uint64_t bytecode)
{
    uint64_t shared = rs_v8_shared_of(heap, clue);
    return rs_v8_owns_bytecode(heap, shared, bytecode) ? shared : 0;
}

static struct rs_v8_bytecode *read_bytecode(struct rs_v8_heap *heap, const struct rs_v8_object *array,
                                            const struct rs_v8_clues *clues)
{
    struct rs_v8_bytecode bytecode = {.positions = rs_v8_bytecode_positions(heap, array),
                                      .checked = rs_v8_first_check(&heap->clock, clues->values[0]),
                                      .size = rs_v8_small_integer(rs_v8_word(array, BYTECODE_LENGTH))};
    for (size_t i = 0; !bytecode.shared && i < RS_COUNT_OF(clues->values); i++)
        bytecode.shared = owner_by(heap, clues->values[i], array->pointer);
    uint64_t closure;
    if (!bytecode.shared && clues->closure_slot &&
        rs_v8_read(heap, clues->closure_slot, &closure, sizeof closure) == sizeof closure)
        bytecode.shared = owner_by(heap, closure, array->pointer);
    for (size_t i = 0; !bytecode.shared && clues->scripts && bytecode.positions.count && i < RS_V8_LIKELY_SCRIPTS; i++)
        bytecode.shared = search_script(heap, clues->scripts[i], array->pointer, bytecode.positions.entries[0].source);
    if (!bytecode.shared && bytecode.positions.count)
        bytecode.shared =
            search_script(heap, script_by_constants(heap, array), array->pointer, bytecode.positions.entries[0].source);
    bytecode.function = rs_v8_function_at(heap, bytecode.shared);
    return bytecode.function ? rs_arena_copy(&heap->arena, &bytecode, sizeof bytecode) : NULL;
}

struct rs_v8_bytecode *rs_v8_bytecode_at(struct rs_v8_heap *heap, uint64_t value, const struct rs_v8_clues *clues)
{
    struct rs_v8_bytecode *known = rs_map_pointer(&heap->bytecodes, value);
    if (known && rs_v8_check_holds(&heap->clock, &known->checked, clues->values[0]))
        return known;
    if (known && rs_v8_owns_bytecode(heap, known->shared, value) &&
        rs_v8_function_at(heap, known->shared) == known->function) {
        rs_v8_renew_check(&heap->clock, &known->checked, clues->values[0]);
        return known;
    }
    struct rs_v8_object array;
    if (rs_v8_load(heap, value, &array) != RS_V8_BYTECODE)
        return known && rs_v8_is_recent(&heap->clock, &known->checked) ? known : NULL;
    struct rs_v8_bytecode *bytecode = read_bytecode(heap, &array, clues);
    if (known && (!bytecode || !rs_v8_same_function(bytecode->function, known->function)))
        heap->clock.last_change = heap->clock.now;
    if (bytecode || known)
        rs_v8_remember(&heap->bytecodes, value, bytecode);
    return bytecode;
}
