/* SPDX-License-Identifier: MIT */
#include "runtime/v8/library.h"

#include "base/map.h"

#define MAX_SYMBOLS 8192

struct symbols {
    struct rs_object *library;
    struct rs_v8_builtins builtins;
    struct rs_map places; /* by the hash of a name: the address, with the size in the top 16 bits */
};

static uint64_t hash_name(const char *name)
{
    return rs_hash_bytes(name, strlen(name), 0);
}

static bool is_wanted(const char *name)
{
    static const char internal[] = "_ZN2v88internal";
    static const char *const rests[] = {"7Version6m", "11interpreter9Bytecodes14kBytecodeSizesE", "8Builtins4nameE",
                                        "23DefaultEmbeddedBlob", "27DefaultEmbeddedBlob"};
    if (strncmp(name, internal, strlen(internal)) != 0)
        return !strncmp(name, "v8dbg_", strlen("v8dbg_"));
    for (size_t i = 0; i < RS_COUNT_OF(rests); i++)
        if (name[strlen(internal)] == *rests[i] && !strncmp(name + strlen(internal), rests[i], strlen(rests[i])))
            return true;
    return false;
}

static void note_symbol(void *context, const char *name, uint64_t address, uint64_t size)
{
    struct symbols *symbols = context;
    if (!strncmp(name, RS_V8_BUILTIN_PREFIX, strlen(RS_V8_BUILTIN_PREFIX))) {
        rs_v8_builtins_add_symbol(&symbols->builtins, name, address, size);
    } else if (is_wanted(name) && size <= UINT16_MAX && !(address >> 48) && symbols->places.count < MAX_SYMBOLS) {
        struct rs_map_entry *entry = rs_map_insert(&symbols->places, hash_name(name));
        if (entry)
            entry->value = address | size << 48;
    }
}

static uint64_t find_symbol(const struct symbols *symbols, const char *name, size_t *size)
{
    const struct rs_map_entry *entry = rs_map_find(&symbols->places, hash_name(name));
    if (size)
        *size = entry ? entry->value >> 48 : 0;
    return entry ? entry->value << 16 >> 16 : 0;
}

static size_t read_symbol(void *context, const char *name, void *bytes, size_t size)
{
    const struct symbols *symbols = context;
    size_t whole;
    uint64_t address = find_symbol(symbols, name, &whole);
    /* A constant of 0 is in .bss. */
    if (whole && !rs_runtime_read_file(symbols->library, address, bytes, RS_MIN(size, whole)))
        memset(bytes, 0, size);
    return whole;
}

static void describe(struct rs_v8_library *library, struct symbols *symbols)
{
    library->is_known = rs_v8_read_layout(&library->layout, read_symbol, symbols);
    library->builtins_end = symbols->builtins.end;
    library->builtin_count = symbols->builtins.list.count;
    if (library->builtin_count)
        memcpy(library->builtins, symbols->builtins.list.items, library->builtin_count * sizeof *library->builtins);
    else
        library->accessors = (struct rs_v8_builtin_accessors){
            find_symbol(symbols, "_ZN2v88internal23DefaultEmbeddedBlobCodeEv", NULL),
            find_symbol(symbols, "_ZN2v88internal27DefaultEmbeddedBlobCodeSizeEv", NULL),
            find_symbol(symbols, "_ZN2v88internal23DefaultEmbeddedBlobDataEv", NULL),
            find_symbol(symbols, "_ZN2v88internal8Builtins4nameENS0_7BuiltinE", NULL),
        };
}

const struct rs_v8_library *rs_v8_library_of(struct rs_object *object)
{
    const struct rs_v8_library *known = rs_runtime_facts(object);
    if (known)
        return known;
    struct symbols symbols = {object};
    rs_runtime_visit_all_symbols(object, note_symbol, &symbols);
    rs_v8_builtins_finish(&symbols.builtins);
    struct rs_v8_library *library =
        calloc(1, sizeof *library + symbols.builtins.list.count * sizeof *library->builtins);
    if (library)
        describe(library, &symbols);
    rs_v8_builtins_free(&symbols.builtins);
    rs_map_free(&symbols.places);
    return library ? rs_runtime_facts_keep(object, library) : NULL;
}
