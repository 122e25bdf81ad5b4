/* SPDX-License-Identifier: MIT */
#include "runtime/hotspot/code_cache.h"

#include "base/clock.h"

#define MAX_HEADER 512
#define MAX_PART (8 * RS_MIB)
#define MAX_FRAME_WORDS (1 << 17)
/* If code that ran this lately is found replaced, the samples since then may be of either, and get no name. */
#define LATELY (100 * RS_MILLISECOND)
#define FREE_SEGMENT 0xff
#define MAX_SEGMENT_READS 256

/* A HeapBlock and the header of the blob in it. */
struct header {
    uint8_t bytes[MAX_HEADER];
    struct rs_cursor blob;
};

enum part {
    CODE,
    PC_DESCS,
    SCOPES,
    METADATA,
    PART_COUNT
};

static void read_heaps(const struct rs_jvm_vm *vm, struct rs_jvm_code_cache *cache)
{
    const struct rs_jvm_layout *layout = &vm->layout;
    uint64_t array = rs_jvm_read_number(vm, layout->statics.heaps, 8);
    uint64_t count = rs_jvm_read_number(vm, array + layout->array.length, 4);
    uint64_t items = rs_jvm_read_number(vm, array + layout->array.data, 8);
    count = RS_MIN(count, RS_COUNT_OF(cache->heaps));
    for (size_t i = 0; i < count; i++) {
        uint64_t heap = rs_jvm_read_number(vm, items + 8 * i, 8);
        cache->heaps[i] = (struct rs_jvm_code_heap){
            rs_jvm_read_number(vm, heap + layout->heap.memory + layout->heap.space_low, 8),
            rs_jvm_read_number(vm, heap + layout->heap.memory + layout->heap.space_high, 8),
            rs_jvm_read_number(vm, heap + layout->heap.segment_map + layout->heap.space_low, 8),
            rs_jvm_read_number(vm, heap + layout->heap.log2_segment_size, 4) % 32};
        /* A read has failed. The next look-up tries again. */
        if (!cache->heaps[i].log2_segment_size)
            return;
    }
    cache->heap_count = count;
}

/* A heap has a byte for each segment, which says how far to go back towards the start of its block. */
static uint64_t find_block(const struct rs_jvm_vm *vm, const struct rs_jvm_code_heap *heap, uint64_t pc)
{
    uint64_t segment = (pc - heap->low) >> heap->log2_segment_size;
    uint8_t map[1024];
    for (unsigned reads = 0; reads < MAX_SEGMENT_READS; reads++) {
        uint64_t first = segment - RS_MIN(segment, sizeof map - 1);
        if (!rs_jvm_read(vm, heap->segment_map + first, map, segment - first + 1))
            return 0;
        for (; segment >= first; segment -= map[segment - first]) {
            if (!map[segment - first])
                return heap->low + (segment << heap->log2_segment_size);
            if (map[segment - first] == FREE_SEGMENT || map[segment - first] > segment)
                return 0;
        }
    }
    return 0;
}

static uint64_t find_blob(const struct rs_jvm_vm *vm, struct rs_jvm_code_cache *cache, uint64_t pc)
{
    if (!cache->heap_count)
        read_heaps(vm, cache);
    for (size_t i = 0; i < cache->heap_count; i++) {
        if (pc < cache->heaps[i].low || pc >= cache->heaps[i].high)
            continue;
        uint64_t block = find_block(vm, &cache->heaps[i], pc);
        return block ? block + vm->layout.heap.block_size : 0;
    }
    return 0;
}

/* False unless the block is in use. */
static bool read_header(const struct rs_jvm_vm *vm, uint64_t start, struct header *header)
{
    const struct rs_jvm_layout *layout = &vm->layout;
    uint64_t size = layout->heap.block_size + layout->nmethod.size;
    if (size > sizeof header->bytes || !rs_jvm_read(vm, start - layout->heap.block_size, header->bytes, size))
        return false;
    struct rs_cursor block = rs_cursor_over(header->bytes, size, false);
    bool is_used = rs_jvm_field(&block, layout->heap.block_used, 1) == 1;
    rs_cursor_seek(&block, layout->heap.block_size);
    header->blob = rs_cursor_slice(&block, layout->nmethod.size);
    return is_used && !header->blob.failed;
}

static struct rs_jvm_blob_identity identity_of(const struct rs_jvm_layout *layout, struct rs_cursor *header,
                                               const struct rs_jvm_blob *blob)
{
    return (struct rs_jvm_blob_identity){
        rs_jvm_field(header, layout->blob.name, 8), rs_jvm_field(header, layout->blob.size, 4),
        rs_jvm_is_nmethod(blob) ? rs_jvm_field(header, layout->nmethod.compile_id, 4) : 0};
}

static bool is_still_there(const struct rs_jvm_vm *vm, const struct rs_jvm_blob *blob)
{
    struct header header;
    if (!read_header(vm, blob->range.start, &header))
        return false;
    struct rs_jvm_blob_identity identity = identity_of(&vm->layout, &header.blob, blob);
    return memcmp(&identity, &blob->identity, sizeof identity) == 0;
}

static enum rs_jvm_blob_kind kind_named(const char *name)
{
    static const struct {
        const char *name;
        enum rs_jvm_blob_kind kind;
    } kinds[] = {
        {"nmethod", RS_JVM_COMPILED},
        {"native nmethod", RS_JVM_NATIVE_WRAPPER},
        {"Interpreter", RS_JVM_INTERPRETER},
        {"I2C/C2I adapters", RS_JVM_ADAPTER},
        {"MethodHandles adapters", RS_JVM_ADAPTER},
        {"vtable chunks", RS_JVM_DISPATCH},
        {"InlineCacheBuffer", RS_JVM_DISPATCH},
        {"native signature handlers", RS_JVM_DISPATCH},
    };
    for (size_t i = 0; i < RS_COUNT_OF(kinds); i++)
        if (strcmp(kinds[i].name, name) == 0)
            return kinds[i].kind;
    return RS_JVM_STUB;
}

/* Until JDK 22 an nmethod's tables follow its code. */
static void describe_inline_tables(const struct rs_jvm_layout *layout, struct rs_cursor *header,
                                   struct rs_jvm_blob *blob, struct rs_code_range *parts)
{
    uint64_t scopes = rs_jvm_field(header, layout->nmethod.scopes_begin, 8);
    uint64_t pcs = blob->range.start + rs_jvm_field(header, layout->nmethod.pcs_offset, 4);
    blob->verified_entry = rs_jvm_field(header, layout->nmethod.verified_entry, 8);
    if (blob->kind != RS_JVM_COMPILED)
        return;
    blob->deopt_handlers[0] = rs_jvm_field(header, layout->nmethod.deopt, 8);
    blob->deopt_handlers[1] = rs_jvm_field(header, layout->nmethod.deopt_mh, 8);
    parts[METADATA] =
        (struct rs_code_range){blob->range.start + rs_jvm_field(header, layout->nmethod.metadata_offset, 4), scopes};
    parts[SCOPES] = (struct rs_code_range){scopes, pcs};
    parts[PC_DESCS] =
        (struct rs_code_range){pcs, blob->range.start + rs_jvm_field(header, layout->nmethod.dependencies_offset, 4)};
}

/* Later they are on the C heap. */
static void describe_outside_tables(const struct rs_jvm_layout *layout, struct rs_cursor *header,
                                    struct rs_jvm_blob *blob, struct rs_code_range *parts)
{
    uint64_t immutable = rs_jvm_field(header, layout->nmethod.immutable_data, 8);
    uint64_t mutable = rs_jvm_field(header, layout->blob.mutable_data, 8);
    uint64_t scopes = immutable + rs_jvm_field(header, layout->nmethod.scopes_offset, 4);
    blob->verified_entry = blob->code_start + rs_jvm_field(header, layout->nmethod.verified_offset, 2);
    if (blob->kind != RS_JVM_COMPILED)
        return;
    blob->deopt_handlers[0] = blob->range.start + rs_jvm_field(header, layout->nmethod.deopt_offset, 4);
    blob->deopt_handlers[1] = blob->range.start + rs_jvm_field(header, layout->nmethod.deopt_mh_offset, 4);
    parts[METADATA] = (struct rs_code_range){mutable + rs_jvm_field(header, layout->blob.relocation_size, 4),
                                             mutable + rs_jvm_field(header, layout->blob.mutable_size, 4)};
    parts[SCOPES] = (struct rs_code_range){scopes, immutable + rs_jvm_field(header, layout->nmethod.immutable_size, 4)};
    parts[PC_DESCS] = (struct rs_code_range){immutable + rs_jvm_field(header, layout->nmethod.pcs_offset, 4), scopes};
}

/* Fills in the blob from its header, and says where its parts are. */
static bool describe(const struct rs_jvm_vm *vm, struct rs_jvm_blob *blob, struct rs_code_range *parts)
{
    const struct rs_jvm_layout *layout = &vm->layout;
    struct header copy;
    struct rs_cursor *header = &copy.blob;
    if (!read_header(vm, blob->range.start, &copy) ||
        !rs_jvm_read_string(vm, rs_jvm_field(header, layout->blob.name, 8), blob->name, sizeof blob->name))
        return false;
    blob->kind = kind_named(blob->name);
    blob->identity = identity_of(layout, header, blob);
    blob->range.end = blob->range.start + blob->identity.size;
    bool is_old = vm->version < 23;
    parts[CODE] = is_old
                      ? (struct rs_code_range){rs_jvm_field(header, layout->blob.code_begin, 8),
                                               rs_jvm_field(header, layout->blob.code_end, 8)}
                      : (struct rs_code_range){blob->range.start + rs_jvm_field(header, layout->blob.code_offset, 4),
                                               blob->range.start + rs_jvm_field(header, layout->blob.data_offset, 4)};
    blob->code_start = parts[CODE].start;
    uint64_t words = rs_jvm_field(header, layout->blob.frame_size, 4);
    blob->frame_size = words < MAX_FRAME_WORDS ? 8 * (uint32_t)words : 0;
    uint64_t complete = rs_jvm_field(header, layout->blob.frame_complete, is_old ? 4 : 2);
    blob->prologue_end = complete < INT16_MAX ? blob->code_start + complete : 0;
    if (rs_jvm_is_nmethod(blob)) {
        blob->method = rs_jvm_field(header, layout->nmethod.method, 8);
        blob->osr_entry = blob->kind == RS_JVM_COMPILED ? rs_jvm_field(header, layout->nmethod.osr_entry, 8) : 0;
        blob->original_pc_offset = (uint32_t)rs_jvm_field(header, layout->nmethod.original_pc, 4);
        (is_old ? describe_inline_tables : describe_outside_tables)(layout, header, blob, parts);
    }
    /* The interpreter's blob is cut down after it is made, and its header does not say so. */
    if (blob->kind == RS_JVM_INTERPRETER) {
        uint64_t queue = rs_jvm_read_number(vm, layout->statics.interpreter, 8);
        parts[CODE].start = blob->code_start = rs_jvm_read_number(vm, queue + layout->interpreter.buffer, 8);
        parts[CODE].end = blob->range.end =
            blob->code_start + rs_jvm_read_number(vm, queue + layout->interpreter.end, 4);
    }
    for (size_t i = 0; i < PART_COUNT; i++)
        if (parts[i].end - parts[i].start > MAX_PART)
            return false;
    return !header->failed && blob->name[0] && blob->range.start < parts[CODE].start &&
           parts[CODE].start < parts[CODE].end && parts[CODE].end <= blob->range.end;
}

/* Each safepoint has a scope and a map of its references. */
static bool records_everything(const struct rs_jvm_vm *vm, const struct rs_jvm_blob *blob)
{
    const struct rs_jvm_layout *layout = &vm->layout;
    struct rs_cursor table = blob->pc_descs;
    uint64_t maps = rs_jvm_read_number(vm, blob->range.start + layout->blob.oop_maps, 8), scopes = 0;
    uint32_t map_count;
    for (uint64_t at = 0; at < rs_cursor_left(&blob->pc_descs); at += layout->pc_desc.size)
        scopes += rs_jvm_field(&table, at + layout->pc_desc.scope, 4) != 0;
    return rs_jvm_read(vm, maps + layout->blob.oop_map_count, &map_count, sizeof map_count) && scopes > map_count;
}

static struct rs_jvm_blob *read_blob(const struct rs_jvm_vm *vm, uint64_t start, uint64_t pc)
{
    struct rs_jvm_blob head = {.range.start = start, .size = sizeof head};
    struct rs_code_range parts[PART_COUNT] = {0};
    if (!start || !describe(vm, &head, parts) || pc < parts[CODE].start || pc >= parts[CODE].end ||
        (head.kind == RS_JVM_COMPILED && rs_jvm_is_later_compile(vm, head.identity.compile_id)))
        return NULL;
    for (size_t i = 0; i < PART_COUNT; i++)
        head.size += parts[i].end - parts[i].start;
    struct rs_jvm_blob *blob = malloc(head.size);
    if (!blob)
        return NULL;
    *blob = head;
    struct rs_cursor *cursors[PART_COUNT] = {&blob->code, &blob->pc_descs, &blob->scopes, &blob->metadata};
    uint8_t *at = blob->bytes;
    bool is_whole = true;
    for (size_t i = 0; i < PART_COUNT; i++) {
        size_t size = parts[i].end - parts[i].start;
        is_whole = is_whole && (!size || rs_jvm_read(vm, parts[i].start, at, size));
        *cursors[i] = rs_cursor_over(at, size, false);
        at += size;
    }
    blob->records_everything = is_whole && blob->kind == RS_JVM_COMPILED && records_everything(vm, blob);
    /* It may have been freed between the reads. */
    if (is_whole && is_still_there(vm, blob) && !(rs_jvm_is_nmethod(blob) && rs_jvm_may_have_unloaded(vm)))
        return blob;
    free(blob);
    return NULL;
}

static void free_blob(struct rs_jvm_blob *blob)
{
    rs_map_free(&blob->sites);
    rs_arena_free(&blob->memory);
    free(blob);
}

static struct rs_jvm_blob *blob_of(struct rs_code_range *range)
{
    return range ? RS_CONTAINER_OF(range, struct rs_jvm_blob, range) : NULL;
}

static void evict(void *context, struct rs_code_range *old, struct rs_code_range *successor)
{
    struct rs_jvm_vm *vm = context;
    if (vm->sample_time < blob_of(old)->last_used + LATELY)
        blob_of(successor)->valid_from = vm->now + 1;
    vm->cached_bytes -= blob_of(old)->size;
    free_blob(blob_of(old));
}

static struct rs_jvm_blob *add_blob(struct rs_jvm_vm *vm, struct rs_jvm_code_cache *cache, uint64_t pc)
{
    struct rs_jvm_blob *blob = read_blob(vm, find_blob(vm, cache, pc), pc);
    if (!blob || !rs_code_map_insert(&cache->blobs, &blob->range, evict, vm)) {
        free(blob);
        return NULL;
    }
    blob->checked = vm->now;
    vm->cached_bytes += blob->size;
    return blob;
}

struct rs_jvm_blob *rs_jvm_blob_at(struct rs_jvm_vm *vm, struct rs_jvm_code_cache *cache, uint64_t pc)
{
    struct rs_jvm_blob *blob = blob_of(rs_code_map_find(&cache->blobs, pc));
    bool is_current = blob && (vm->sample_time <= blob->checked || blob->kind == RS_JVM_INTERPRETER);
    if (!is_current && blob && is_still_there(vm, blob)) {
        blob->checked = vm->now;
    } else if (!is_current) {
        struct rs_jvm_blob *fresh = add_blob(vm, cache, pc);
        if (fresh || (blob && rs_jvm_is_nmethod(blob) && !rs_jvm_trusts_at_exit(vm, blob->checked)))
            blob = fresh;
    }
    if (!blob)
        return NULL;
    blob->last_used = RS_MAX(blob->last_used, vm->sample_time);
    return vm->sample_time >= blob->valid_from && pc - blob->code_start < rs_cursor_left(&blob->code) ? blob : NULL;
}

static ssize_t read_code(void *file, uint64_t address, void *bytes, size_t size)
{
    const struct rs_jvm_blob *blob = file;
    /* A window begins a little before the instruction that is wanted. */
    size_t before = address < blob->code_start ? RS_MIN(blob->code_start - address, size) : 0;
    uint64_t offset = address + before - blob->code_start, length = rs_cursor_left(&blob->code);
    if (offset >= length)
        return 0;
    size = RS_MIN(size - before, length - offset);
    memset(bytes, 0, before);
    memcpy((uint8_t *)bytes + before, blob->code.start + offset, size);
    return (ssize_t)(before + size);
}

void rs_jvm_blob_code(struct rs_jvm_blob *blob, struct rs_code *code)
{
    code->read = read_code;
    code->file = blob;
    code->window_start = code->window_size = 0;
}

void rs_jvm_code_cache_free(struct rs_jvm_code_cache *cache)
{
    for (size_t i = 0; i < cache->blobs.ranges.count; i++)
        free_blob(blob_of(cache->blobs.ranges.items[i]));
    rs_code_map_free(&cache->blobs);
}
