/* SPDX-License-Identifier: MIT */
#include "fake_jvm.h"

#include <elf.h>
#include <stdio.h>

#include "base/clock.h"
#include "runtime/hotspot/frames.h"
#include "runtime/hotspot/x86_64.h"

enum {
    CODE_SIZE = 4096,
    SEGMENT = 64,
    BLOCK_HEADER = 16,
    BLOB_HEADER = 240,
    ENTRY = 40,
};

static const struct {
    const char *type, *field;
    uint64_t offset;
} fields[] =
    {
        {"GrowableArrayBase", "_len", 0},
        {"GrowableArray<int>", "_data", 8},
        {"CodeHeap", "_memory", 0},
        {"CodeHeap", "_segmap", 16},
        {"CodeHeap", "_log2_segment_size", 32},
        {"VirtualSpace", "_low", 0},
        {"VirtualSpace", "_high_boundary", 8},
        {"HeapBlock::Header", "_used", 8},
        {"CodeBlob", "_name", 0},
        {"CodeBlob", "_size", 8},
        {"CodeBlob", "_frame_size", 12},
        {"CodeBlob", "_frame_complete_offset", 16},
        {"CodeBlob", "_code_begin", 24},
        {"CodeBlob", "_code_end", 32},
        {"CodeBlob", "_code_offset", 40},
        {"CodeBlob", "_data_offset", 44},
        {"CodeBlob", "_mutable_data", 48},
        {"CodeBlob", "_mutable_data_size", 56},
        {"CodeBlob", "_relocation_size", 60},
        {"nmethod", "_method", 64},
        {"nmethod", "_compile_id", 72},
        {"nmethod", "_orig_pc_offset", 76},
        {"nmethod", "_osr_entry_point", 80},
        {"nmethod", "_verified_entry_point", 88},
        {"CompiledMethod", "_deopt_handler_begin", 96},
        {"CompiledMethod", "_deopt_mh_handler_begin", 104},
        {"CompiledMethod", "_scopes_data_begin", 112},
        {"nmethod", "_scopes_pcs_offset", 120},
        {"nmethod", "_metadata_offset", 124},
        {"nmethod", "_dependencies_offset", 128},
        {"nmethod", "_verified_entry_offset", 132},
        {"nmethod", "_deopt_handler_offset", 136},
        {"nmethod", "_deopt_mh_handler_offset", 140},
        {"nmethod", "_scopes_data_offset", 144},
        {"nmethod", "_immutable_data_size", 148},
        {"nmethod", "_immutable_data", 152},
        {"CodeBlob", "_oop_maps", 160},
        {"ImmutableOopMapSet", "_count", 0},
        {"PcDesc", "_pc_offset", 0},
        {"PcDesc", "_scope_decode_offset", 4},
        {"StubQueue", "_stub_buffer", 0},
        {"StubQueue", "_queue_end", 8},
        {"InterpreterCodelet", "_description", 0},
        {"InterpreterCodelet", "_size", 8},
        {"Method", "_constMethod", 0},
        {"Method", "_access_flags", 8},
        {"ConstMethod", "_constants", 0},
        {"ConstMethod", "_constMethod_size", 8},
        {"ConstMethod", "_flags", 12},
        {"ConstMethod", "_code_size", 14},
        {"ConstMethod", "_name_index", 16},
        {"ConstantPool", "_pool_holder", 0},
        {"ConstantPool", "_cache", 8},
        {"ConstantPool", "_length", 16},
        {"ConstantPool", "_source_file_name_index", 20},
        {"Symbol", "_length", 0},
        {"Symbol", "_body", 2},
        {"Klass", "_name", 0},
        {"PerfDataPrologue", "entry_offset", 0},
        {"PerfDataPrologue", "num_entries", 4},
        {"PerfDataEntry", "entry_length", 0},
        {"PerfDataEntry", "name_offset", 4},
        {"PerfDataEntry", "data_offset", 8},
        {"ThreadsList", "_length", 0},
        {"ThreadsList", "_threads", 8},
        {"JavaThread", "_stack_base", 0},
        {"JavaThread", "_stack_size", 8},
        {"JavaThread", "_anchor", 16},
        {"JavaFrameAnchor", "_last_Java_sp", 0},
},
  types[] = {
      {"HeapBlock", "", BLOCK_HEADER}, {"nmethod", "", 168},    {"PcDesc", "", 8},
      {"InterpreterCodelet", "", 16},  {"ConstMethod", "", 24}, {"ConstantPool", "", 24},
};

static void put_bytes(struct fake_jvm *jvm, uint64_t address, const void *bytes, size_t size)
{
    memcpy(jvm->image + (address - FAKE_BASE), bytes, size);
}

void fake_put(struct fake_jvm *jvm, uint64_t address, size_t size, uint64_t value)
{
    put_bytes(jvm, address, &value, size);
}

static uint64_t allocate(struct fake_jvm *jvm, size_t size)
{
    jvm->used += rs_align_up(size, 8);
    return FAKE_BASE + jvm->used - rs_align_up(size, 8);
}

static uint64_t copy(struct fake_jvm *jvm, const void *bytes, size_t size)
{
    uint64_t address = allocate(jvm, size);
    put_bytes(jvm, address, bytes, size);
    return address;
}

#define WORDS(jvm, ...) copy(jvm, (uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}))

static uint64_t string(struct fake_jvm *jvm, const char *text)
{
    return copy(jvm, text, strlen(text) + 1);
}

static uint64_t symbol(struct fake_jvm *jvm, const char *text)
{
    uint64_t address = allocate(jvm, 2 + strlen(text));
    fake_put(jvm, address, 2, strlen(text));
    put_bytes(jvm, address + 2, text, strlen(text));
    return address;
}

/* Of 20 bytecodes, of which the first ten are on `line`, and the rest on the next. `line` is from 96 to 127. */
static struct fake_method add_method(struct fake_jvm *jvm, const char *class, const char *name, unsigned line)
{
    uint8_t excluded = jvm->version >= 20;
    struct fake_method method = {.pool_cache = allocate(jvm, 8), .class_name = symbol(jvm, class)};
    uint64_t pool = WORDS(jvm, WORDS(jvm, method.class_name), method.pool_cache, 3 | UINT64_C(2) << 32, 0,
                          symbol(jvm, name), symbol(jvm, "Cart.java"));
    uint64_t constant = WORDS(jvm, pool, 7 | UINT64_C(1) << 32 | UINT64_C(20) << 48, 1, 0, 0, 0, 0);
    const uint8_t lines[] = {0xff, excluded, (uint8_t)(2 * line + excluded), excluded, 10 << 3 | 1, 0};
    method.bytecodes = constant + 24;
    put_bytes(jvm, method.bytecodes + 20, lines, sizeof lines);
    method.address = WORDS(jvm, constant, 0);
    return method;
}

/* The address of its code, which has `room` bytes after it. */
static uint64_t add_blob(struct fake_jvm *jvm, const char *name, const void *code, size_t size, size_t room)
{
    uint64_t block = FAKE_BASE + jvm->code_used, blob = block + BLOCK_HEADER, start = blob + BLOB_HEADER;
    uint64_t length = rs_align_up(BLOCK_HEADER + BLOB_HEADER + size + room, SEGMENT);
    for (uint64_t i = 0; i < length / SEGMENT; i++)
        fake_put(jvm, jvm->segment_map + jvm->code_used / SEGMENT + i, 1, i);
    jvm->code_used += length;
    fake_put(jvm, block + 8, 1, 1);
    fake_put(jvm, blob, 8, string(jvm, name));
    fake_put(jvm, blob + 8, 4, length - BLOCK_HEADER);
    fake_put(jvm, blob + 24, 8, start);
    fake_put(jvm, blob + 32, 8, start + size);
    fake_put(jvm, blob + 40, 4, BLOB_HEADER);
    fake_put(jvm, blob + 44, 4, BLOB_HEADER + size);
    put_bytes(jvm, start, code, size);
    return start;
}

static void add_compiled(struct fake_jvm *jvm)
{
    static const char code[40] = "\x89\x84\x24\x00\xc0\xfe\xff" /* mov %eax, -0x14000(%rsp) */
                                 "\x55\x48\x83\xec\x20"         /* push %rbp; sub $32, %rsp */
                                 "\xff\x74\x24\x08"             /* push 8(%rsp) */
                                 "\x8f\x44\x24\x00"             /* pop (%rsp) */
                                 "\xe8\x00\x10\x00\x00"         /* call */
                                 "\x48\x83\xc4\x20\x5d\xc3"     /* add $32, %rsp; pop %rbp; ret */
                                 "\xe9\x00\x10\x00\x00";        /* jmp */
    uint8_t excluded = jvm->version >= 20;
    /* Each is its caller's scope, its method and its bytecode. */
    uint8_t scopes[8] = {0, 0, 1, 1 + 12, 1, 2, 1 + 3};
    for (size_t i = 0; i < sizeof scopes; i++)
        scopes[i] += excluded;
    const int32_t pcs[] = {-1, 0, AT_BODY, 4, AT_AFTER_CALL, 4, 1000, 0};
    uint64_t start = jvm->compiled = add_blob(jvm, "nmethod", code, sizeof code, 128), blob = start - BLOB_HEADER;
    uint64_t metadata = start + sizeof code, first = metadata + 16;
    bool is_old = jvm->version < 23;
    uint64_t pcs_at = jvm->pc_descs = is_old ? first + sizeof scopes : first;
    jvm->scopes = is_old ? first : first + sizeof pcs;
    jvm->compile_id = blob + 72;
    put_bytes(jvm, metadata, (uint64_t[]){jvm->outer.address, jvm->inner.address}, 16);
    put_bytes(jvm, jvm->scopes, scopes, sizeof scopes);
    put_bytes(jvm, pcs_at, pcs, sizeof pcs);
    const uint64_t header[][3] = {
        {12, 4, COMPILED_FRAME_SIZE / 8},
        {16, 4, AT_BODY},
        {48, 8, metadata},
        {56, 4, 16},
        {64, 8, jvm->outer.address},
        {72, 4, 1},
        {76, 4, ORIGINAL_PC_OFFSET},
        {88, 8, start},
        {96, 8, start + AT_DEOPT_HANDLER},
        {112, 8, jvm->scopes},
        {120, 4, pcs_at - (is_old ? blob : first)},
        {124, 4, metadata - blob},
        {128, 4, pcs_at + sizeof pcs - blob},
        {136, 4, BLOB_HEADER + AT_DEOPT_HANDLER},
        {144, 4, sizeof pcs},
        {148, 4, sizeof pcs + sizeof scopes},
        {152, 8, first},
        {160, 8, jvm->oop_map_count = WORDS(jvm, 1)},
    };
    for (size_t i = 0; i < RS_COUNT_OF(header); i++)
        fake_put(jvm, blob + header[i][0], header[i][1], header[i][2]);
}

static uint64_t add_interpreter(struct fake_jvm *jvm)
{
    static const char entry[] = "\x58\x6a\x00\x50"         /* pop %rax; push $0; push %rax */
                                "\x55\x48\x8b\xec\x41\x55" /* push %rbp; mov %rsp, %rbp; push %r13 */
                                "\x6a\x00\x6a\x00\x6a\x00\x6a\x00\x6a\x00\x6a\x00\x6a\x00\x6a\x00"
                                "\x90\x48\x8b\x5d\xf8\xc9"          /* nop; mov -8(%rbp), %rbx; leave */
                                "\x41\x5d\x48\x8b\xe3\x41\xff\xe5"; /* pop %r13; mov %rbx, %rsp; jmp *%r13 */
    const uint64_t codelet[12] = {string(jvm, "method entry point"), sizeof codelet};
    uint64_t start = add_blob(jvm, "Interpreter", codelet, sizeof codelet, 0);
    jvm->interpreter = start + 32;
    put_bytes(jvm, jvm->interpreter, entry, sizeof entry);
    return WORDS(jvm, start, sizeof codelet);
}

static uint64_t add_counters(struct fake_jvm *jvm)
{
    uint64_t start = WORDS(jvm, 8 | UINT64_C(1) << 32, 56 | UINT64_C(24) << 32, 16, 0);
    jvm->unloaded_classes = start + 24;
    string(jvm, "java.cls.unloadedClasses");
    return start;
}

static uint64_t put_entry(struct fake_jvm *jvm, uint64_t at, const char *type, const char *field, bool is_static,
                          uint64_t value)
{
    put_bytes(jvm, at, (uint64_t[]){string(jvm, type), string(jvm, field), is_static, value, value}, ENTRY);
    return at + ENTRY;
}

static void add_tables(struct fake_jvm *jvm, uint64_t interpreter_queue)
{
    uint64_t heap = WORDS(jvm, FAKE_BASE, FAKE_BASE + CODE_SIZE, jvm->segment_map, 0, 6);
    uint64_t thread = WORDS(jvm, FAKE_STACK + sizeof jvm->stack, sizeof jvm->stack, FAKE_MAIN_SP);
    const struct {
        const char *type, *field;
        uint64_t address;
    } statics[] = {
        {"Abstract_VM_Version", "_vm_major_version", jvm->version_variable = WORDS(jvm, jvm->version)},
        {"CodeCache", "_heaps", WORDS(jvm, WORDS(jvm, 1, WORDS(jvm, heap)))},
        {"CodeCache", "_low_bound", WORDS(jvm, FAKE_BASE)},
        {"CodeCache", "_high_bound", WORDS(jvm, FAKE_BASE + CODE_SIZE)},
        {"AbstractInterpreter", "_code", WORDS(jvm, interpreter_queue)},
        {"StubRoutines", "_call_stub_return_address", WORDS(jvm, jvm->call_stub_return)},
        {"PerfMemory", "_prologue", WORDS(jvm, add_counters(jvm))},
        {"ThreadsSMRSupport", "_java_thread_list", WORDS(jvm, WORDS(jvm, 1, WORDS(jvm, thread)))},
    };
    uint64_t field_table = allocate(jvm, (RS_COUNT_OF(fields) + RS_COUNT_OF(statics) + 1) * ENTRY), at = field_table;
    for (size_t i = 0; i < RS_COUNT_OF(fields); i++)
        at = put_entry(jvm, at, fields[i].type, fields[i].field, false, fields[i].offset);
    for (size_t i = 0; i < RS_COUNT_OF(statics); i++)
        at = put_entry(jvm, at, statics[i].type, statics[i].field, true, statics[i].address);
    uint64_t type_table = at = allocate(jvm, (RS_COUNT_OF(types) + 1) * ENTRY);
    for (size_t i = 0; i < RS_COUNT_OF(types); i++)
        at = put_entry(jvm, at, types[i].type, "", false, types[i].offset);
    const uint64_t values[] = {field_table, ENTRY, 0, 24, 8, 16, 32, type_table, ENTRY, 0, 24};
    for (size_t i = 0; i < RS_COUNT_OF(values); i++)
        jvm->symbols[i] = WORDS(jvm, values[i]);
    jvm->symbols[RS_JVM_LAST_COMPILE_ID] = WORDS(jvm, 0);
    uint64_t stub = jvm->call_stub_return - 6;
    jvm->symbols[RS_JVM_STUB_LIST] = WORDS(jvm, WORDS(jvm, 0, 0, string(jvm, "call_stub"), stub, stub + 8));
}

static size_t read_image(struct rs_runtime_process *process, uint64_t address, void *data, size_t size)
{
    struct fake_jvm *jvm = RS_CONTAINER_OF(process, struct fake_jvm, process);
    if (jvm->is_gone || address - FAKE_BASE >= sizeof jvm->image)
        return 0;
    size = RS_MIN(size, sizeof jvm->image - (address - FAKE_BASE));
    memcpy(data, jvm->image + (address - FAKE_BASE), size);
    return size;
}

static uint32_t intern(struct rs_runtime_process *process, const char *function, const char *file, uint32_t line)
{
    struct fake_jvm *jvm = RS_CONTAINER_OF(process, struct fake_jvm, process);
    if (jvm->name_count == RS_COUNT_OF(jvm->names))
        return RS_UNREADABLE_FRAME;
    snprintf(jvm->names[jvm->name_count], sizeof *jvm->names, file ? "%s(%s:%u)" : "%s", function, file, line);
    return jvm->name_count++;
}

static void report(struct rs_runtime_process *process, const char *cause, const char *fix)
{
    struct fake_jvm *jvm = RS_CONTAINER_OF(process, struct fake_jvm, process);
    snprintf(jvm->report, sizeof jvm->report, "%s; %s", cause, fix);
}

void fake_jvm_init(struct fake_jvm *jvm, uint32_t version)
{
    static const char call_stub[] = "\x55\x48\x8b\xec\xff\xd6\xc9\xc3"; /* push %rbp; mov; call *%rsi; leave; ret */
    /* From compiled to interpreted code: pop %rax; mov %rsp, %r13; sub $16, %rsp; mov %rax, (%rsp); jmp *%rcx */
    static const char adapter[] = "\x58\x4c\x8b\xec\x48\x83\xec\x10\x48\x89\x04\x24\xff\xe1";
    *jvm = (struct fake_jvm){
        {.elf_machine = EM_X86_64, .read = read_image, .intern = intern, .report = report},
        version,
        .used = CODE_SIZE,
        .names = {"?"},
        .name_count = 1,
    };
    jvm->segment_map = allocate(jvm, CODE_SIZE / SEGMENT);
    memset(jvm->image + CODE_SIZE, 0xff, CODE_SIZE / SEGMENT);
    jvm->main = add_method(jvm, "Main", "main", 100);
    jvm->outer = add_method(jvm, "shop/Cart", "outer", 110);
    jvm->inner = add_method(jvm, "shop/Cart", "inner", 120);
    jvm->lambda = add_method(jvm, "Cart$$Lambda$14+0x0000000800c01000", "\xed\xa0\x81\xed\xb0\x80", 100);
    jvm->call_stub_return = add_blob(jvm, "StubRoutines (1)", call_stub, sizeof call_stub, 0) + 6;
    jvm->adapter = add_blob(jvm, "I2C/C2I adapters", adapter, sizeof adapter, 0);
    add_compiled(jvm);
    add_tables(jvm, add_interpreter(jvm));
    fake_interpreted_frame(jvm, &jvm->main, 11);
}

void fake_jvm_free(struct fake_jvm *jvm)
{
    if (jvm->state)
        rs_runtime_hotspot.close(jvm->state);
}

uint64_t *fake_slot(struct fake_jvm *jvm, uint64_t address)
{
    return &jvm->stack[(address - FAKE_STACK) / 8];
}

void fake_interpreted_frame(struct fake_jvm *jvm, const struct fake_method *method, uint32_t bci)
{
    uint64_t *fp = fake_slot(jvm, FAKE_MAIN_FP);
    fp[-8] = method->bytecodes + bci;
    fp[-6] = method->pool_cache;
    fp[-3] = method->address;
    fp[-1] = FAKE_MAIN_FP + 16;
    fp[0] = FAKE_MAIN_FP + 32;
    fp[1] = jvm->call_stub_return;
    fp[5] = FAKE_NATIVE;
}

static void write_text(struct fake_jvm *jvm, const struct rs_runtime_stack *stack)
{
    jvm->text[0] = '\0';
    for (size_t i = 0; i < stack->frames.count; i++) {
        const struct rs_runtime_frame *frame = &stack->frames.items[i];
        size_t length = strlen(jvm->text);
        if (!frame->hidden)
            snprintf(jvm->text + length, sizeof jvm->text - length, "%s%s", length ? " " : "",
                     frame->native.address ? "native" : jvm->names[frame->number]);
    }
}

uint64_t fake_waiting_caller(struct fake_jvm *jvm)
{
    const struct rs_stack_copy stack = {(uint8_t *)jvm->stack, FAKE_STACK, sizeof jvm->stack};
    struct rs_stepper_step step = {{FAKE_NATIVE, FAKE_STACK}, .stack = &stack};
    struct rs_jvm reader = {.vm.process = &jvm->process};
    memcpy(reader.vm.symbols, jvm->symbols, sizeof jvm->symbols);
    if (rs_jvm_vm_open(&reader.vm) != RS_JVM_READY)
        return 0;
    rs_jvm_vm_advance(&reader.vm, 1, 2);
    bool has_stepped = rs_jvm_step_to_native_method(&reader, &step) == RS_STEPPER_STEPPED;
    rs_jvm_forget(&reader);
    return has_stepped ? step.caller.address : 0;
}

const char *fake_walk(struct fake_jvm *jvm, uint64_t time, const struct rs_registers *registers)
{
    uint64_t sp = registers->values[RS_JVM_SP], skipped = RS_MIN(sp - FAKE_STACK, sizeof jvm->stack);
    struct rs_native_frame frames[32] = {{registers->pc, sp, registers->values[RS_JVM_FP], .exact = registers->exact}};
    struct rs_stepper stepper = {.frames = frames,
                                 .frame_count = 1,
                                 .registers = *registers,
                                 .stack = {(uint8_t *)jvm->stack + skipped, sp, sizeof jvm->stack - skipped}};
    const struct rs_sample sample = {.time = time};
    const struct rs_registers none = {0};
    struct rs_runtime_stack stack = {&sample, .native = &stepper};
    if (!jvm->state && !(jvm->state = rs_hotspot_open(&jvm->process, jvm->symbols)))
        return "";
    jvm->process.now = time + 10 * RS_MILLISECOND;
    rs_runtime_hotspot.begin(jvm->state, &sample);
    while (stepper.frame_count < RS_COUNT_OF(frames)) {
        struct rs_stepper_step step = {frames[stepper.frame_count - 1], NULL,
                                       stepper.frame_count == 1 ? registers : &none, &stepper.stack};
        enum rs_stepper_result result = rs_runtime_hotspot.step(jvm->state, &step);
        if (result == RS_STEPPER_STOPPED)
            stack.end = step.end;
        if (result != RS_STEPPER_STEPPED)
            break;
        frames[stepper.frame_count++] = step.caller;
    }
    rs_runtime_hotspot.finish(jvm->state, &stack);
    jvm->end = stack.end;
    write_text(jvm, &stack);
    rs_vector_free(&stack.frames);
    return jvm->text;
}
