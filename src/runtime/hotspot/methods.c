/* SPDX-License-Identifier: MIT */
#include "runtime/hotspot/methods.h"

#include <stdio.h>

#include "base/vector.h"

#define MAX_HEADER 128
#define MAX_SYMBOL 1024
#define MAX_LINE_TABLE (64 * RS_KIB)
#define ACC_NATIVE 0x100
#define HAS_LINE_TABLE 1

typedef RS_VECTOR(struct rs_jvm_line) line_vector;

struct names {
    char class[MAX_SYMBOL], method[MAX_SYMBOL], file[MAX_SYMBOL];
};

/* The cursor has failed if it cannot be read. */
static struct rs_cursor read_header(const struct rs_jvm_vm *vm, uint64_t address, uint64_t size,
                                    uint8_t bytes[MAX_HEADER])
{
    struct rs_cursor header = rs_cursor_over(bytes, RS_MIN(size, MAX_HEADER), false);
    if (address % 8 || !rs_jvm_read(vm, address, bytes, rs_cursor_left(&header)))
        rs_cursor_fail(&header);
    return header;
}

/* Class files encode each half of a surrogate pair on its own. */
static void join_surrogates(char *text)
{
    for (uint8_t *at = (uint8_t *)text; (at = (uint8_t *)strchr((char *)at, 0xed)); at++) {
        if (strnlen((char *)at, 6) < 6 || (at[1] & 0xf0) != 0xa0 || at[3] != 0xed || (at[4] & 0xf0) != 0xb0)
            continue;
        uint32_t point = 0x10000 + ((at[1] & 15) << 16 | (at[2] & 63) << 10 | (at[4] & 15) << 6 | (at[5] & 63));
        at[0] = (uint8_t)(0xf0 | point >> 18);
        for (unsigned i = 1; i < 4; i++)
            at[i] = 0x80 | (point >> (18 - 6 * i) & 63);
        memmove(at + 4, at + 6, strlen((char *)at + 6) + 1);
    }
}

/* `slot` holds the address of a Symbol. */
static bool read_symbol(const struct rs_jvm_vm *vm, uint64_t slot, char text[MAX_SYMBOL])
{
    /* One read gets most names along with their length. */
    uint64_t symbol = rs_jvm_read_number(vm, slot, 8), body = vm->layout.symbol.body;
    uint8_t bytes[MAX_HEADER];
    size_t got = symbol ? vm->process->read(vm->process, symbol, bytes, sizeof bytes) : 0;
    struct rs_cursor head = rs_cursor_over(bytes, got, false);
    size_t length = rs_jvm_field(&head, vm->layout.symbol.length, 2);
    length = RS_MIN(length, MAX_SYMBOL - 1);
    rs_cursor_seek(&head, body);
    const void *whole = rs_cursor_bytes(&head, length);
    text[length] = '\0';
    if (whole)
        memcpy(text, whole, length);
    if (!length || !(whole || rs_jvm_read(vm, symbol + body, text, length)) || strlen(text) != length)
        return false;
    join_surrogates(text);
    return true;
}

/* A hidden class has its address in its name, and before JDK 21 a lambda's has a serial number. Both vary by run. */
static void make_stable(char *class)
{
    char *suffix = strrchr(class, '+');
    if (!suffix || strncmp(suffix, "+0x", 3) != 0 || suffix[3 + strspn(suffix + 3, "0123456789abcdef")])
        return;
    *suffix = '\0';
    char *number = strrchr(class, '$');
    size_t length = strlen("$$Lambda");
    if (number && (size_t)(number - class) >= length && strncmp(number - length, "$$Lambda", length) == 0)
        *number = '\0';
}

static bool read_names(const struct rs_jvm_vm *vm, uint64_t pool, uint64_t name_index, struct names *names,
                       uint64_t *cache)
{
    const struct rs_jvm_layout *layout = &vm->layout;
    uint8_t bytes[MAX_HEADER];
    struct rs_cursor header = read_header(vm, pool, layout->pool.size, bytes);
    uint64_t length = rs_jvm_field(&header, layout->pool.length, 4), slots = pool + layout->pool.size;
    uint64_t class = rs_jvm_field(&header, layout->pool.holder, 8);
    uint64_t file_index = rs_jvm_field(&header, layout->pool.source_file_index, 2);
    *cache = rs_jvm_field(&header, layout->pool.cache, 8);
    /* An intrinsic of method handles has a tiny pool of its own, with its class's index for the file. */
    names->file[0] = '\0';
    if (header.failed || length > UINT16_MAX + 1 || !name_index || name_index >= length ||
        !read_symbol(vm, class + layout->class_name, names->class) ||
        !read_symbol(vm, slots + 8 * name_index, names->method) ||
        (file_index && file_index < length && !read_symbol(vm, slots + 8 * file_index, names->file)))
        return false;
    make_stable(names->class);
    /* The class file format forbids these. */
    return !strpbrk(names->class, ".;[") && !strpbrk(names->method, ".;[/");
}

static uint32_t next_signed(const struct rs_jvm_vm *vm, struct rs_cursor *stream)
{
    uint32_t value = rs_jvm_stream_next(vm, stream);
    return value >> 1 ^ -(value & 1);
}

static int compare_lines(const void *left, const void *right)
{
    const struct rs_jvm_line *a = left, *b = right;
    return a->bci != b->bci ? RS_COMPARE(a->bci, b->bci) : RS_COMPARE(a->line, b->line);
}

/* The table follows the bytecodes, and other tables follow it. One that does not decode gives no lines. */
static void read_lines(const struct rs_jvm_vm *vm, uint64_t address, size_t size, uint32_t code_size,
                       line_vector *lines)
{
    uint8_t *bytes = malloc(size);
    struct rs_cursor stream =
        rs_cursor_over(bytes && rs_jvm_read(vm, address, bytes, size) ? bytes : NULL, size, false);
    struct rs_jvm_line row = {0};
    for (uint8_t byte; (byte = rs_cursor_u8(&stream));) {
        row.bci += byte == 0xff ? next_signed(vm, &stream) : (uint32_t)byte >> 3;
        row.line += byte == 0xff ? next_signed(vm, &stream) : byte & 7U;
        if (row.bci >= code_size || row.line > UINT16_MAX || !rs_vector_push(lines, row))
            rs_cursor_fail(&stream);
    }
    if (stream.failed)
        lines->count = 0;
    rs_vector_sort(lines, compare_lines);
    free(bytes);
}

/* "com.shop.Cart.total", in "com/shop/Cart.java". */
static struct rs_jvm_method *new_method(const struct names *names, const line_vector *lines)
{
    const char *slash = strrchr(names->class, '/');
    size_t package_length = slash && !strchr(names->file, '/') ? (size_t)(slash + 1 - names->class) : 0;
    size_t name_size = strlen(names->class) + strlen(names->method) + 2;
    size_t file_size = package_length + strlen(names->file) + 1;
    size_t head = sizeof(struct rs_jvm_method) + (lines->count + 1) * sizeof *lines->items;
    struct rs_jvm_method *method = calloc(1, head + name_size + file_size);
    if (!method)
        return NULL;
    char *name = (char *)method + head, *file = name + name_size;
    snprintf(name, name_size, "%s.%s", names->class, names->method);
    for (char *at = name; (at = strchr(at, '/'));)
        *at = '.';
    snprintf(file, file_size, "%.*s%s", (int)package_length, names->class, names->file);
    method->size = head + name_size + file_size;
    method->name = name;
    method->file = names->file[0] ? file : NULL;
    method->line_count = lines->count + 1;
    if (lines->count)
        memcpy(method->lines + 1, lines->items, lines->count * sizeof *lines->items);
    return method;
}

static struct rs_jvm_method *read_method(const struct rs_jvm_vm *vm, uint64_t address)
{
    const struct rs_jvm_layout *layout = &vm->layout;
    uint8_t bytes[MAX_HEADER];
    struct rs_cursor header = read_header(vm, address, layout->method.access_flags + 2, bytes);
    bool is_native = rs_jvm_field(&header, layout->method.access_flags, 2) & ACC_NATIVE;
    uint64_t constant = rs_jvm_field(&header, layout->method.const_method, 8), pool_cache;
    if (header.failed)
        return NULL;
    header = read_header(vm, constant, layout->const_method.size, bytes);
    uint64_t size = 8 * rs_jvm_field(&header, layout->const_method.words, 4);
    uint32_t code_size = (uint32_t)rs_jvm_field(&header, layout->const_method.code_size, 2);
    uint64_t pool = rs_jvm_field(&header, layout->const_method.pool, 8);
    uint64_t name_index = rs_jvm_field(&header, layout->const_method.name_index, 2);
    bool has_lines = rs_jvm_field(&header, layout->const_method.flags, 2) & HAS_LINE_TABLE;
    uint64_t code_end = layout->const_method.size + code_size;
    struct names names;
    if (header.failed || size < code_end || !read_names(vm, pool, name_index, &names, &pool_cache))
        return NULL;
    line_vector lines = {0};
    if (has_lines && size > code_end)
        read_lines(vm, constant + code_end, RS_MIN(size - code_end, MAX_LINE_TABLE), code_size, &lines);
    struct rs_jvm_method *method = new_method(&names, &lines);
    rs_vector_free(&lines);
    if (!method)
        return NULL;
    method->bytecodes = constant + layout->const_method.size;
    method->pool_cache = pool_cache;
    method->code_size = code_size;
    method->is_native = is_native;
    return method;
}

/* NULL if no method is there, or if it may be another than the sample's. */
static struct rs_jvm_method *replace(struct rs_jvm_vm *vm, struct rs_jvm_methods *methods, uint64_t address,
                                     struct rs_jvm_method *old)
{
    struct rs_jvm_method *method = read_method(vm, address);
    bool is_same = method && old && strcmp(old->name, method->name) == 0;
    bool is_alive = method && !rs_jvm_may_have_unloaded(vm);
    struct rs_map_entry *entry = is_same || is_alive ? rs_map_insert(&methods->by_address, address) : NULL;
    if (!entry) {
        free(method);
        return NULL;
    }
    /* An unloaded method looks the same until its memory is used again, and nothing counts that. */
    method->epoch = is_alive ? vm->epoch : old->epoch;
    method->checked = vm->now;
    method->valid_from = is_same ? old->valid_from : old && !vm->unloaded_counter ? vm->now + 1 : vm->epoch_start;
    vm->cached_bytes += method->size - (old ? old->size : 0);
    free(old);
    return entry->pointer = method;
}

struct rs_jvm_method *rs_jvm_method_at(struct rs_jvm_vm *vm, struct rs_jvm_methods *methods, uint64_t address,
                                       bool afresh)
{
    struct rs_jvm_method *method = rs_map_pointer(&methods->by_address, address);
    if (method && method->epoch == vm->epoch)
        method->checked = RS_MAX(method->checked, vm->last_look);
    if (!method || afresh || (vm->sample_time > method->checked && !rs_jvm_trusts_at_exit(vm, method->checked)))
        method = replace(vm, methods, address, method);
    return method && vm->sample_time >= method->valid_from ? method : NULL;
}

uint32_t rs_jvm_method_frame(const struct rs_jvm_vm *vm, struct rs_jvm_method *method, uint32_t bci)
{
    size_t low = 0, high = bci == RS_JVM_NO_BCI ? 1 : method->line_count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (method->lines[middle].bci <= bci)
            low = middle;
        else
            high = middle;
    }
    struct rs_jvm_line *line = &method->lines[low];
    if (!line->number)
        line->number = vm->process->intern(vm->process, method->name, method->file, line->line);
    return line->number;
}

void rs_jvm_methods_free(struct rs_jvm_methods *methods)
{
    for (struct rs_map_entry *entry = NULL; (entry = rs_map_next(&methods->by_address, entry));)
        free(entry->pointer);
    rs_map_free(&methods->by_address);
}
