/* SPDX-License-Identifier: MIT */
#include "runtime/hotspot/vm.h"

#include "base/clock.h"

#define COMPILE_ID_INTERVAL (20 * RS_MILLISECOND)
#define TRUST_AT_EXIT (250 * RS_MILLISECOND)
#define MAX_ENTRIES 4096
#define MAX_ENTRY_SIZE 128
#define MAX_NAME 64
#define PAGE (4 * RS_KIB)

const char *const rs_jvm_symbol_names[] = {
    [RS_JVM_FIELDS] = "gHotSpotVMStructs",
    [RS_JVM_FIELD_STRIDE] = "gHotSpotVMStructEntryArrayStride",
    [RS_JVM_FIELD_TYPE] = "gHotSpotVMStructEntryTypeNameOffset",
    [RS_JVM_FIELD_OFFSET] = "gHotSpotVMStructEntryOffsetOffset",
    [RS_JVM_FIELD_NAME] = "gHotSpotVMStructEntryFieldNameOffset",
    [RS_JVM_FIELD_IS_STATIC] = "gHotSpotVMStructEntryIsStaticOffset",
    [RS_JVM_FIELD_ADDRESS] = "gHotSpotVMStructEntryAddressOffset",
    [RS_JVM_TYPES] = "gHotSpotVMTypes",
    [RS_JVM_TYPE_STRIDE] = "gHotSpotVMTypeEntryArrayStride",
    [RS_JVM_TYPE_NAME] = "gHotSpotVMTypeEntryTypeNameOffset",
    [RS_JVM_TYPE_SIZE] = "gHotSpotVMTypeEntrySizeOffset",
    [RS_JVM_STUB_LIST] = "_ZN12StubCodeDesc5_listE",
    [RS_JVM_RETURN_BARRIER] = "_ZN12StubRoutines19_cont_returnBarrierE",
    [RS_JVM_LAST_COMPILE_ID] = "_ZN13CompileBroker15_compilation_idE",
};

/* Which versions must have it. */
enum need {
    ALWAYS,
    BEFORE_23,
    SINCE_23,
    OPTIONAL,
};

static const struct wanted {
    const char *type, *field; /* no field: the size of the type */
    size_t member;
    enum need need;
} wanted[] = {
#define AT(member) offsetof(struct rs_jvm_layout, member)
    {"Abstract_VM_Version", "_vm_major_version", AT(statics.version)},
    {"CodeCache", "_heaps", AT(statics.heaps)},
    {"CodeCache", "_low_bound", AT(statics.low_bound)},
    {"CodeCache", "_high_bound", AT(statics.high_bound)},
    {"AbstractInterpreter", "_code", AT(statics.interpreter)},
    {"StubRoutines", "_call_stub_return_address", AT(statics.call_stub_return)},
    {"PerfMemory", "_prologue", AT(statics.counters), OPTIONAL},
    {"GrowableArrayBase", "_len", AT(array.length)},
    {"GrowableArray<int>", "_data", AT(array.data)},
    {"CodeHeap", "_memory", AT(heap.memory)},
    {"CodeHeap", "_segmap", AT(heap.segment_map)},
    {"CodeHeap", "_log2_segment_size", AT(heap.log2_segment_size)},
    {"VirtualSpace", "_low", AT(heap.space_low)},
    {"VirtualSpace", "_high_boundary", AT(heap.space_high)},
    {"HeapBlock::Header", "_used", AT(heap.block_used)},
    {"HeapBlock", NULL, AT(heap.block_size)},
    {"CodeBlob", "_name", AT(blob.name)},
    {"CodeBlob", "_size", AT(blob.size)},
    {"CodeBlob", "_frame_size", AT(blob.frame_size)},
    {"CodeBlob", "_frame_complete_offset", AT(blob.frame_complete)},
    {"CodeBlob", "_oop_maps", AT(blob.oop_maps)},
    {"ImmutableOopMapSet", "_count", AT(blob.oop_map_count)},
    {"CodeBlob", "_code_begin", AT(blob.code_begin), BEFORE_23},
    {"CodeBlob", "_code_end", AT(blob.code_end), BEFORE_23},
    {"CodeBlob", "_code_offset", AT(blob.code_offset), SINCE_23},
    {"CodeBlob", "_data_offset", AT(blob.data_offset), SINCE_23},
    {"CodeBlob", "_mutable_data", AT(blob.mutable_data), SINCE_23},
    {"CodeBlob", "_mutable_data_size", AT(blob.mutable_size), SINCE_23},
    {"CodeBlob", "_relocation_size", AT(blob.relocation_size), SINCE_23},
    {"nmethod", NULL, AT(nmethod.size)},
    {"nmethod", "_method", AT(nmethod.method)},
    {"CompiledMethod", "_method", AT(nmethod.method)},
    {"nmethod", "_compile_id", AT(nmethod.compile_id)},
    {"nmethod", "_osr_entry_point", AT(nmethod.osr_entry)},
    {"nmethod", "_orig_pc_offset", AT(nmethod.original_pc)},
    {"nmethod", "_scopes_pcs_offset", AT(nmethod.pcs_offset)},
    {"nmethod", "_verified_entry_point", AT(nmethod.verified_entry), BEFORE_23},
    {"CompiledMethod", "_deopt_handler_begin", AT(nmethod.deopt), BEFORE_23},
    {"CompiledMethod", "_deopt_mh_handler_begin", AT(nmethod.deopt_mh), BEFORE_23},
    {"CompiledMethod", "_scopes_data_begin", AT(nmethod.scopes_begin), BEFORE_23},
    {"nmethod", "_metadata_offset", AT(nmethod.metadata_offset), BEFORE_23},
    {"nmethod", "_dependencies_offset", AT(nmethod.dependencies_offset), BEFORE_23},
    {"nmethod", "_verified_entry_offset", AT(nmethod.verified_offset), SINCE_23},
    {"nmethod", "_deopt_handler_offset", AT(nmethod.deopt_offset), SINCE_23},
    {"nmethod", "_deopt_mh_handler_offset", AT(nmethod.deopt_mh_offset), SINCE_23},
    {"nmethod", "_scopes_data_offset", AT(nmethod.scopes_offset), SINCE_23},
    {"nmethod", "_immutable_data", AT(nmethod.immutable_data), SINCE_23},
    {"nmethod", "_immutable_data_size", AT(nmethod.immutable_size), SINCE_23},
    {"PcDesc", NULL, AT(pc_desc.size)},
    {"PcDesc", "_pc_offset", AT(pc_desc.pc)},
    {"PcDesc", "_scope_decode_offset", AT(pc_desc.scope)},
    {"StubQueue", "_stub_buffer", AT(interpreter.buffer)},
    {"StubQueue", "_queue_end", AT(interpreter.end)},
    {"InterpreterCodelet", "_size", AT(interpreter.codelet_size)},
    {"InterpreterCodelet", "_description", AT(interpreter.codelet_description)},
    {"InterpreterCodelet", NULL, AT(interpreter.codelet_header_size)},
    {"Method", "_constMethod", AT(method.const_method)},
    {"Method", "_access_flags", AT(method.access_flags)},
    {"ConstMethod", NULL, AT(const_method.size)},
    {"ConstMethod", "_constants", AT(const_method.pool)},
    {"ConstMethod", "_constMethod_size", AT(const_method.words)},
    {"ConstMethod", "_flags", AT(const_method.flags)},
    {"ConstMethod", "_flags._flags", AT(const_method.flags)},
    {"ConstMethod", "_code_size", AT(const_method.code_size)},
    {"ConstMethod", "_name_index", AT(const_method.name_index)},
    {"ConstantPool", NULL, AT(pool.size)},
    {"ConstantPool", "_pool_holder", AT(pool.holder)},
    {"ConstantPool", "_cache", AT(pool.cache)},
    {"ConstantPool", "_length", AT(pool.length)},
    {"ConstantPool", "_source_file_name_index", AT(pool.source_file_index)},
    {"Symbol", "_length", AT(symbol.length)},
    {"Symbol", "_body", AT(symbol.body)},
    {"Klass", "_name", AT(class_name)},
    {"PerfDataPrologue", "entry_offset", AT(counters.first), OPTIONAL},
    {"PerfDataPrologue", "num_entries", AT(counters.count), OPTIONAL},
    {"PerfDataEntry", "entry_length", AT(counters.length), OPTIONAL},
    {"PerfDataEntry", "name_offset", AT(counters.name), OPTIONAL},
    {"PerfDataEntry", "data_offset", AT(counters.data), OPTIONAL},
    {"ThreadsSMRSupport", "_java_thread_list", AT(statics.threads), OPTIONAL},
    {"ThreadsList", "_length", AT(threads.count), OPTIONAL},
    {"ThreadsList", "_threads", AT(threads.items), OPTIONAL},
    {"JavaThread", "_stack_base", AT(threads.stack_base), OPTIONAL},
    {"JavaThread", "_stack_size", AT(threads.stack_size), OPTIONAL},
    {"JavaThread", "_anchor", AT(threads.anchor), OPTIONAL},
    {"JavaFrameAnchor", "_last_Java_sp", AT(threads.last_sp), OPTIONAL},
#undef AT
};

uint64_t rs_jvm_read_number(const struct rs_jvm_vm *vm, uint64_t address, size_t size)
{
    uint64_t bytes;
    struct rs_cursor cursor = rs_cursor_over(&bytes, size, false);
    return rs_jvm_read(vm, address, &bytes, size) ? rs_jvm_field(&cursor, 0, size) : 0;
}

bool rs_jvm_read_string(const struct rs_jvm_vm *vm, uint64_t address, char *text, size_t size)
{
    /* The next page may not be mapped. */
    size_t first = RS_MIN(size - 1, PAGE - address % PAGE);
    text[size - 1] = '\0';
    if (rs_jvm_read(vm, address, text, first) && (first == size - 1 || memchr(text, 0, first) ||
                                                  rs_jvm_read(vm, address + first, text + first, size - 1 - first)))
        return true;
    text[0] = '\0';
    return false;
}

uint32_t rs_jvm_stream_next(const struct rs_jvm_vm *vm, struct rs_cursor *stream)
{
    /* Since JDK 20 no byte of a number is 0. */
    uint32_t excluded = vm->version >= 20, sum = 0;
    for (unsigned i = 0; i < 5; i++) {
        uint32_t byte = rs_cursor_u8(stream);
        if (byte < excluded)
            rs_cursor_fail(stream);
        sum += (byte - excluded) << 6 * i;
        if (byte < 192)
            break;
    }
    return sum;
}

static uint64_t *member_of(struct rs_jvm_layout *layout, const struct wanted *item)
{
    return (uint64_t *)(void *)((char *)layout + item->member);
}

static uint64_t read_variable(const struct rs_jvm_vm *vm, enum rs_jvm_symbol symbol)
{
    return rs_jvm_read_number(vm, vm->symbols[symbol], 8);
}

static bool wants_type(const char *type)
{
    for (size_t i = 0; i < RS_COUNT_OF(wanted); i++)
        if (strcmp(wanted[i].type, type) == 0)
            return true;
    return false;
}

static void take(struct rs_jvm_layout *layout, const char *type, const char *field, uint64_t value)
{
    for (size_t i = 0; i < RS_COUNT_OF(wanted); i++)
        if (strcmp(wanted[i].type, type) == 0 && strcmp(wanted[i].field ? wanted[i].field : "", field) == 0)
            *member_of(layout, &wanted[i]) = value;
}

/* The table of fields, or that of types. False unless it is read to its end. */
static bool read_table(struct rs_jvm_vm *vm, bool of_fields)
{
    uint64_t at = read_variable(vm, of_fields ? RS_JVM_FIELDS : RS_JVM_TYPES);
    uint64_t stride = read_variable(vm, of_fields ? RS_JVM_FIELD_STRIDE : RS_JVM_TYPE_STRIDE);
    uint64_t type_at = read_variable(vm, of_fields ? RS_JVM_FIELD_TYPE : RS_JVM_TYPE_NAME);
    uint64_t value_at = read_variable(vm, of_fields ? RS_JVM_FIELD_OFFSET : RS_JVM_TYPE_SIZE);
    uint64_t field_at = read_variable(vm, RS_JVM_FIELD_NAME), static_at = read_variable(vm, RS_JVM_FIELD_IS_STATIC);
    uint64_t address_at = read_variable(vm, RS_JVM_FIELD_ADDRESS), last_type = 0;
    char type[MAX_NAME] = "", field[MAX_NAME] = "";
    uint8_t bytes[MAX_ENTRY_SIZE];
    bool is_wanted = false;
    for (unsigned i = 0; stride <= sizeof bytes && i < MAX_ENTRIES && rs_jvm_read(vm, at, bytes, stride); i++) {
        struct rs_cursor entry = rs_cursor_over(bytes, stride, false);
        uint64_t type_name = rs_jvm_field(&entry, type_at, 8);
        if (!type_name)
            return i && !entry.failed;
        if (type_name != last_type)
            is_wanted = rs_jvm_read_string(vm, type_name, type, sizeof type) && wants_type(type);
        last_type = type_name;
        at += stride;
        if (!is_wanted ||
            (of_fields && !rs_jvm_read_string(vm, rs_jvm_field(&entry, field_at, 8), field, sizeof field)))
            continue;
        bool is_static = of_fields && rs_jvm_field(&entry, static_at, 4);
        take(&vm->layout, type, field, rs_jvm_field(&entry, is_static ? address_at : value_at, 8));
    }
    return false;
}

/* Some of what is used is in no table, such as the layout of an interpreted frame. So a version must have been tried.
 */
static bool is_supported(struct rs_jvm_vm *vm)
{
    if (vm->version != 17 && vm->version != 21 && vm->version != 25)
        return false;
    for (size_t i = 0; i < RS_COUNT_OF(wanted); i++)
        if (*member_of(&vm->layout, &wanted[i]) == RS_JVM_ABSENT &&
            (wanted[i].need == ALWAYS || wanted[i].need == (vm->version < 23 ? BEFORE_23 : SINCE_23)))
            return false;
    /* Tables are stepped through by this. */
    return vm->layout.pc_desc.size >= 8 && vm->layout.pc_desc.size <= MAX_ENTRY_SIZE;
}

enum rs_jvm_state rs_jvm_vm_open(struct rs_jvm_vm *vm)
{
    const struct rs_jvm_layout *layout = &vm->layout;
    if (!vm->version) {
        memset(&vm->layout, 0xff, sizeof vm->layout);
        if (!read_table(vm, true) || !read_table(vm, false))
            return RS_JVM_NOT_READY;
        vm->version = (uint32_t)rs_jvm_read_number(vm, layout->statics.version, 4);
        if (!vm->version)
            return layout->statics.version == RS_JVM_ABSENT ? RS_JVM_UNSUPPORTED : RS_JVM_NOT_READY;
    }
    if (!is_supported(vm))
        return RS_JVM_UNSUPPORTED;
    /* The call stub is made after the code cache. */
    vm->call_stub_return = rs_jvm_read_number(vm, layout->statics.call_stub_return, 8);
    vm->low = rs_jvm_read_number(vm, layout->statics.low_bound, 8);
    vm->high = rs_jvm_read_number(vm, layout->statics.high_bound, 8);
    if (vm->call_stub_return <= vm->low || vm->call_stub_return >= vm->high || !vm->low)
        return RS_JVM_NOT_READY;
    return RS_JVM_READY;
}

/* Among the counters that jstat shows. They are made before the call stub, and are absent with -XX:-UsePerfData. */
static uint64_t find_counter(const struct rs_jvm_vm *vm, const char *wanted_name)
{
    const struct rs_jvm_layout *layout = &vm->layout;
    uint64_t start = rs_jvm_read_number(vm, layout->statics.counters, 8);
    uint64_t at = start + rs_jvm_read_number(vm, start + layout->counters.first, 4);
    uint64_t count = start ? rs_jvm_read_number(vm, start + layout->counters.count, 4) : 0;
    for (uint64_t i = 0; i < RS_MIN(count, MAX_ENTRIES); i++) {
        char name[MAX_NAME];
        if (!rs_jvm_read_string(vm, at + rs_jvm_read_number(vm, at + layout->counters.name, 4), name, sizeof name))
            break;
        if (strcmp(name, wanted_name) == 0)
            return at + rs_jvm_read_number(vm, at + layout->counters.data, 4);
        at += rs_jvm_read_number(vm, at + layout->counters.length, 4);
    }
    return 0;
}

static void note_compile_id(struct rs_jvm_vm *vm)
{
    size_t size = RS_COUNT_OF(vm->compiles);
    if (vm->compile_count && vm->now < vm->compiles[(vm->compile_count - 1) % size].time + COMPILE_ID_INTERVAL)
        return;
    uint64_t id = rs_jvm_read_number(vm, vm->symbols[RS_JVM_LAST_COMPILE_ID], 4);
    if (!id)
        return;
    vm->compiles[vm->compile_count % size].time = vm->now;
    vm->compiles[vm->compile_count++ % size].id = id;
}

bool rs_jvm_is_later_compile(const struct rs_jvm_vm *vm, uint64_t id)
{
    for (size_t i = 0; i < RS_MIN(vm->compile_count, RS_COUNT_OF(vm->compiles)); i++)
        if (vm->compiles[i].time >= vm->sample_time && vm->compiles[i].id < id)
            return true;
    return false;
}

bool rs_jvm_may_have_unloaded(const struct rs_jvm_vm *vm)
{
    uint64_t count;
    return vm->sample_time < vm->epoch_start ||
           (vm->unloaded_counter && rs_jvm_read(vm, vm->unloaded_counter, &count, sizeof count) && count != vm->epoch);
}

/* A program that has lately unloaded classes may have done so again, unseen. */
static bool has_lately_unloaded(const struct rs_jvm_vm *vm)
{
    return vm->epoch_start && vm->sample_time < vm->epoch_start + RS_SECOND;
}

bool rs_jvm_trusts_at_exit(const struct rs_jvm_vm *vm, uint64_t checked)
{
    return vm->is_gone && vm->sample_time < checked + TRUST_AT_EXIT && !has_lately_unloaded(vm);
}

void rs_jvm_vm_advance(struct rs_jvm_vm *vm, uint64_t sample_time, uint64_t now)
{
    vm->sample_time = sample_time;
    if (vm->now && now <= vm->now && sample_time <= vm->now)
        return;
    bool is_first = !vm->now;
    vm->now = RS_MAX(now, sample_time);
    /* `now` may be from well before this thread got to run. */
    int64_t offset = (int64_t)(vm->now - rs_now());
    vm->clock_offset = is_first ? offset : RS_MAX(vm->clock_offset, offset);
    if (is_first)
        vm->unloaded_counter = find_counter(vm, "java.cls.unloadedClasses");
    note_compile_id(vm);
    /* The counters are unmapped as the VM exits. */
    uint64_t count, low;
    bool has_count = vm->unloaded_counter && rs_runtime_read(vm->process, vm->unloaded_counter, &count, sizeof count);
    vm->is_gone =
        !has_count && (!rs_runtime_read(vm->process, vm->layout.statics.low_bound, &low, sizeof low) || low != vm->low);
    if (vm->is_gone)
        return;
    if (has_count ? count != vm->epoch && !is_first : has_lately_unloaded(vm))
        vm->epoch_start = rs_now() + (uint64_t)vm->clock_offset;
    vm->epoch = has_count ? count : vm->now;
    vm->last_look = vm->now;
}
