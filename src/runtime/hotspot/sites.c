/* SPDX-License-Identifier: MIT */
#include "runtime/hotspot/sites.h"

#include "runtime/hotspot/scopes.h"
#include "unwind/arch.h"

#define MAX_STUBS 2048

/* A StubCodeDesc, which has been like this since JDK 9 but is in no table. */
struct stub_description {
    uint64_t next, group, name, begin, end;
};

/* One blob holds many routines, such as jbyte_disjoint_arraycopy. */
static void read_routines(struct rs_jvm_vm *vm, struct rs_jvm_blob *blob)
{
    struct stub_description stub = {rs_jvm_read_number(vm, vm->symbols[RS_JVM_STUB_LIST], 8)};
    for (unsigned i = 0; i < MAX_STUBS && stub.next && rs_jvm_read(vm, stub.next, &stub, sizeof stub); i++) {
        if (stub.begin < blob->code_start || stub.end <= stub.begin || stub.end > blob->range.end)
            continue;
        struct rs_jvm_routine routine = {stub.begin, stub.end, stub.name, blob->routines};
        blob->routines = rs_arena_copy(&blob->memory, &routine, sizeof routine);
    }
}

static uint32_t name_stub(struct rs_jvm_vm *vm, struct rs_jvm_blob *blob, uint64_t pc)
{
    char name[sizeof blob->name] = "";
    if (!blob->routines && strncmp(blob->name, "StubRoutines", strlen("StubRoutines")) == 0)
        read_routines(vm, blob);
    const struct rs_jvm_routine *routine = blob->routines;
    while (routine && (pc < routine->begin || pc >= routine->end))
        routine = routine->next;
    if (routine)
        rs_jvm_read_string(vm, routine->name, name, sizeof name);
    return vm->process->intern(vm->process, name[0] ? name : blob->name, NULL, 0);
}

static size_t describe_nmethod(struct rs_jvm_vm *vm, struct rs_jvm_methods *methods, struct rs_jvm_blob *blob,
                               uint64_t pc, bool exact, struct rs_jvm_site *site, uint32_t *numbers)
{
    if (!rs_jvm_may_be_instruction(vm, blob, pc))
        return 0;
    uint32_t scope = exact ? 0 : rs_jvm_scope_at(vm, blob, pc);
    /* A method with no bytecodes records nothing. One of them enters a continuation. */
    site->is_recorded = scope || (!exact && blob->kind == RS_JVM_NATIVE_WRAPPER && site->is_call);
    site->extent = scope ? (struct rs_jvm_extent){blob->frame_size, true} : rs_jvm_extent_at(blob, pc);
    bool is_in_body = site->extent.size >= blob->frame_size && pc >= blob->prologue_end;
    if (!scope && is_in_body && blob->kind == RS_JVM_COMPILED)
        scope = rs_jvm_scope_around(vm, methods, blob, pc);
    return rs_jvm_scope_frames(vm, methods, blob, scope, numbers);
}

const struct rs_jvm_site *rs_jvm_site_at(struct rs_jvm_vm *vm, struct rs_jvm_methods *methods, struct rs_jvm_blob *blob,
                                         uint64_t pc, bool exact)
{
    uint64_t key = pc << 1 | exact, target;
    struct rs_jvm_site *site = rs_map_pointer(&blob->sites, key), head = {0};
    if (site)
        return site;
    uint32_t numbers[RS_JVM_MAX_INLINED];
    struct rs_code code;
    rs_jvm_blob_code(blob, &code);
    head.is_call = !exact && rs_arch_x86_64.call_before(&code, pc, &target) != RS_CALL_NONE;
    if (rs_jvm_is_nmethod(blob)) {
        head.count = (uint32_t)describe_nmethod(vm, methods, blob, pc, exact, &head, numbers);
    } else {
        numbers[head.count++] = name_stub(vm, blob, pc - !exact);
        if (blob->kind == RS_JVM_STUB)
            head.extent = rs_jvm_extent_in_stub(blob, pc, exact);
    }
    size_t size = sizeof head + head.count * sizeof *numbers;
    site = head.count ? rs_arena_alloc(&blob->memory, size) : NULL;
    struct rs_map_entry *entry = site ? rs_map_insert(&blob->sites, key) : NULL;
    if (!entry)
        return NULL;
    *site = head;
    memcpy(site->numbers, numbers, head.count * sizeof *numbers);
    size_t cost = 2 * (size + sizeof *entry);
    blob->size += cost;
    vm->cached_bytes += cost;
    return entry->pointer = site;
}
