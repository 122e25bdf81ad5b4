/* SPDX-License-Identifier: MIT */
#include "runtime/v8/layout.h"

#include <stdio.h>
#include <string.h>

#define VERSION(major, minor) ((major)*100LL + (minor))
#define OLDEST VERSION(10, 2) /* Node 18 */
#define NEWEST VERSION(14, 6) /* Node 26 */
#define REQUIRED INT32_MIN
#define ABSENT (-1)
#define MAX_CONSTANT 4096

struct reader {
    rs_v8_symbol_reader *read;
    void *context;
    bool failed;
};

/* `names` has the spellings of one constant, with spaces between. A field's name ends in its type, which changes. */
static int32_t constant(struct reader *reader, const char *names, int32_t otherwise)
{
    while (*names) {
        char symbol[128];
        int32_t value;
        size_t length = strcspn(names, " ");
        snprintf(symbol, sizeof symbol, "v8dbg_%.*s", (int)length, names);
        if (reader->read(reader->context, symbol, &value, sizeof value) == sizeof value) {
            reader->failed |= value < 0 || value > MAX_CONSTANT;
            return reader->failed ? 0 : value;
        }
        names += length + (names[length] == ' ');
    }
    reader->failed |= otherwise == REQUIRED;
    return otherwise == REQUIRED ? 0 : otherwise;
}

static void add_types(struct rs_v8_layout *layout, int32_t first, int32_t last, enum rs_v8_type type)
{
    if (first != ABSENT)
        layout->types[layout->type_count++] = (__typeof__(*layout->types)){first, last, type};
}

static void read_types(struct rs_v8_layout *layout, struct reader *reader)
{
    static const struct {
        const char *name;
        enum rs_v8_type type;
        int32_t otherwise;
    } named[] = {
        {"type_Map__MAP_TYPE", RS_V8_MAP, REQUIRED},
        {"type_SharedFunctionInfo__SHARED_FUNCTION_INFO_TYPE", RS_V8_SHARED, REQUIRED},
        {"type_SharedFunctionInfoWrapper__SHARED_FUNCTION_INFO_WRAPPER_TYPE", RS_V8_SHARED_WRAPPER, ABSENT},
        {"type_ScopeInfo__SCOPE_INFO_TYPE", RS_V8_SCOPE_INFO, REQUIRED},
        {"type_Script__SCRIPT_TYPE", RS_V8_SCRIPT, REQUIRED},
        {"type_DebugInfo__DEBUG_INFO_TYPE", RS_V8_DEBUG_INFO, ABSENT},
        {"type_BytecodeArray__BYTECODE_ARRAY_TYPE", RS_V8_BYTECODE, REQUIRED},
        {"type_InterpreterData__INTERPRETER_DATA_TYPE", RS_V8_INTERPRETER_DATA, ABSENT},
        {"type_FeedbackVector__FEEDBACK_VECTOR_TYPE", RS_V8_FEEDBACK_VECTOR, REQUIRED},
        {"type_Code__CODE_TYPE", RS_V8_CODE, REQUIRED},
        {"type_InstructionStream__INSTRUCTION_STREAM_TYPE", RS_V8_INSTRUCTION_STREAM, ABSENT},
        {"type_ByteArray__BYTE_ARRAY_TYPE", RS_V8_BYTE_ARRAY, REQUIRED},
        {"type_TrustedByteArray__TRUSTED_BYTE_ARRAY_TYPE", RS_V8_BYTE_ARRAY, ABSENT},
        {"type_FixedArray__FIXED_ARRAY_TYPE", RS_V8_ARRAY, REQUIRED},
        {"type_WeakFixedArray__WEAK_FIXED_ARRAY_TYPE", RS_V8_ARRAY, REQUIRED},
        {"type_TrustedFixedArray__TRUSTED_FIXED_ARRAY_TYPE", RS_V8_ARRAY, ABSENT},
        {"type_TrustedWeakFixedArray__TRUSTED_WEAK_FIXED_ARRAY_TYPE", RS_V8_ARRAY, ABSENT},
        {"type_ProtectedFixedArray__PROTECTED_FIXED_ARRAY_TYPE", RS_V8_ARRAY, ABSENT},
    };
    _Static_assert(RS_COUNT_OF(named) + 2 <= RS_V8_MAX_TYPES, "room for each type");
    for (size_t i = 0; i < RS_COUNT_OF(named); i++) {
        int32_t value = constant(reader, named[i].name, named[i].otherwise);
        add_types(layout, value, value, named[i].type);
        layout->has_instruction_streams |= value != ABSENT && named[i].type == RS_V8_INSTRUCTION_STREAM;
    }
    add_types(layout, 0, constant(reader, "FirstNonstringType", REQUIRED) - 1, RS_V8_STRING);
    /* The constructors of classes, arrays and promises have types of their own, which follow. */
    const int32_t constructor_types = 14;
    int32_t closure = constant(reader, "type_JSFunction__JS_FUNCTION_TYPE", REQUIRED);
    add_types(layout, closure, constant(reader, "LastJSFunctionType", closure + constructor_types), RS_V8_CLOSURE);
}

/* What the rest of this folder takes for granted. A build with compressed pointers fails here. */
static void check_fixed_offsets(struct reader *reader)
{
    static const struct {
        const char *name;
        int32_t value;
    } fixed[] = {
        {"TaggedSize", 8},
        {"SmiShiftSize", 31},
        {"class_Map__instance_type__uint16_t", 12},
        {"class_FixedArrayBase__length__SMI", 8},
        {"class_FixedArray__data__uintptr_t", 16},
        {"class_String__length__int32_t", 12},
        {"class_SeqOneByteString__chars__char", 16},
        {"class_ConsString__second__String", 24},
        {"class_SlicedString__offset__SMI", 24},
        {"class_Script__source__Object", 8},
        {"class_Script__name__Object", 16},
        {"CodeKindFieldMask", 15},
        {"CodeKindFieldShift", 0},
    };
    for (size_t i = 0; i < RS_COUNT_OF(fixed); i++)
        reader->failed |= constant(reader, fixed[i].name, fixed[i].value) != fixed[i].value;
}

static void read_code_layout(struct rs_v8_layout *layout, struct reader *reader)
{
    layout->stream_has_relocations = VERSION(layout->major, layout->minor) > VERSION(11, 3);
    layout->instructions_start = constant(
        reader, "class_InstructionStream__instruction_start__uintptr_t class_Code__instruction_start__uintptr_t",
        REQUIRED);
    layout->code_stream = constant(reader,
                                   "class_Code__instruction_stream__Tagged_InstructionStream_ "
                                   "class_Code__instruction_stream__InstructionStream",
                                   32);
    layout->code_flags = constant(reader, "class_Code__flags__uint32_t", 48);
    layout->code_size = constant(reader, "class_Code__instruction_size__int", 56);
    layout->code_data = layout->stream_has_relocations ? 8 : 16;
    layout->code_positions = layout->code_data + 8;
    layout->kind_interpreted = constant(reader, "CodeKindInterpretedFunction", REQUIRED);
    layout->kind_baseline = constant(reader, "CodeKindBaseline", REQUIRED);
    /* V8 14 put one more kind near the start of the list. */
    layout->kind_regexp = layout->major >= 14 && layout->kind_interpreted == 10 ? 4 : 3;
    layout->deopt_literals = constant(reader, "DeoptimizationDataLiteralArrayIndex", 2);
    layout->deopt_inlinings = constant(reader, "DeoptimizationDataInliningPositionsIndex", 7);
    layout->deopt_shared = layout->deopt_inlinings - 1;
    layout->has_breakable_positions = layout->major >= 14;
    layout->frame_wasm = constant(reader, "frametype_WasmFrame", ABSENT);
}

static void read_bytecode_sizes(struct rs_v8_layout *layout, const struct reader *reader)
{
    uint8_t sizes[sizeof layout->bytecode_sizes];
    size_t size =
        reader->read(reader->context, "_ZN2v88internal11interpreter9Bytecodes14kBytecodeSizesE", sizes, sizeof sizes);
    if (size > sizeof sizes || size % 3)
        return;
    for (size_t scale = 0; scale < 3; scale++)
        memcpy(layout->bytecode_sizes[scale], sizes + scale * (size / 3), size / 3);
}

bool rs_v8_read_layout(struct rs_v8_layout *layout, rs_v8_symbol_reader *read, void *context)
{
    struct reader reader = {read, context, false};
    *layout = (struct rs_v8_layout){0};
    read(context, "_ZN2v88internal7Version6major_E", &layout->major, sizeof layout->major);
    read(context, "_ZN2v88internal7Version6minor_E", &layout->minor, sizeof layout->minor);
    if (VERSION(layout->major, layout->minor) < OLDEST || VERSION(layout->major, layout->minor) > NEWEST)
        return false;
    check_fixed_offsets(&reader);
    read_types(layout, &reader);
    read_code_layout(layout, &reader);
    read_bytecode_sizes(layout, &reader);
    layout->closure_shared = constant(&reader, "class_JSFunction__shared__SharedFunctionInfo", REQUIRED);
    layout->shared_name = constant(&reader,
                                   "class_SharedFunctionInfo__name_or_scope_info__Object "
                                   "class_SharedFunctionInfo__name_or_scope_info__Tagged_Object_ "
                                   "class_SharedFunctionInfo__name_or_scope_info__Tagged_NameOrScopeInfoT_",
                                   REQUIRED);
    layout->shared_script = layout->shared_name + 16;
    layout->scope_first_variable = constant(&reader, "scopeinfo_idx_first_vars", REQUIRED);
    layout->bytecode_start = constant(&reader, "class_BytecodeArray__data__uintptr_t", REQUIRED);
    bool has_wrapper = constant(&reader, "class_BytecodeArray__wrapper__Tagged_BytecodeWrapper_", ABSENT) != ABSENT;
    layout->bytecode_positions = has_wrapper ? 24 : 32;
    layout->bytecode_constants = has_wrapper ? 40 : 16;
    return !reader.failed;
}
