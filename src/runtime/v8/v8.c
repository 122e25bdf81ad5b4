/* SPDX-License-Identifier: MIT */
#include "runtime/v8/v8.h"

#include <elf.h>
#include <inttypes.h>
#include <stdio.h>

#include "runtime/v8/state.h"

#define MAX_KNOWN_BYTES (48 * RS_MIB)
#define MAX_KNOWN_ENTRIES (512 * RS_KIB)
#define MAX_SYMBOLS 8192
#define PERF_MAP_FIX "start node with --perf-basic-prof to name its compiled functions"

struct symbols {
    struct rs_runtime_process *process;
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
    if (whole && !rs_runtime_read_file(symbols->process->library, address, bytes, RS_MIN(size, whole)))
        memset(bytes, 0, size);
    return whole;
}

static size_t read_memory(void *context, uint64_t address, void *bytes, size_t size)
{
    struct rs_runtime_process *process = context;
    return process->read(process, address, bytes, size);
}

void *rs_v8_open_with(struct rs_runtime_process *process, const struct rs_v8_layout *layout)
{
    struct rs_v8 *v8 = malloc(sizeof *v8);
    if (v8)
        *v8 = (struct rs_v8){process, *layout, .heap = {&v8->layout, read_memory, process}};
    return v8;
}

static void report_unknown(struct rs_runtime_process *process, const struct rs_v8_layout *layout)
{
    char cause[160];
    snprintf(cause, sizeof cause,
             "it runs JavaScript on V8 %" PRId32 ".%" PRId32 ", in a version or a build that ringside does not know",
             layout->major, layout->minor);
    process->report(process, layout->major ? cause : "it runs JavaScript on a V8 that ringside does not know",
                    PERF_MAP_FIX);
}

static void *open_v8(struct rs_runtime_process *process)
{
    if (process->elf_machine != EM_X86_64) {
        process->report(process, "it runs JavaScript, whose functions ringside finds only on x86-64", PERF_MAP_FIX);
        return NULL;
    }
    struct symbols symbols = {process};
    struct rs_v8_layout layout;
    struct rs_v8 *v8 = NULL;
    rs_runtime_visit_all_symbols(process->library, note_symbol, &symbols);
    if (!rs_v8_read_layout(&layout, read_symbol, &symbols))
        report_unknown(process, &layout);
    else
        v8 = rs_v8_open_with(process, &layout);
    if (v8 && symbols.builtins.list.count) {
        rs_v8_builtins_finish(&symbols.builtins);
        v8->builtins = symbols.builtins;
    } else {
        rs_v8_builtins_free(&symbols.builtins);
    }
    if (v8 && !v8->builtins.list.count)
        v8->accessors = (struct rs_v8_builtin_accessors){
            find_symbol(&symbols, "_ZN2v88internal23DefaultEmbeddedBlobCodeEv", NULL),
            find_symbol(&symbols, "_ZN2v88internal27DefaultEmbeddedBlobCodeSizeEv", NULL),
            find_symbol(&symbols, "_ZN2v88internal23DefaultEmbeddedBlobDataEv", NULL),
            find_symbol(&symbols, "_ZN2v88internal8Builtins4nameENS0_7BuiltinE", NULL),
        };
    rs_map_free(&symbols.places);
    return v8;
}

static void forget(struct rs_v8 *v8)
{
    rs_v8_heap_clear(&v8->heap);
    memset((void *)v8->scripts, 0, sizeof v8->scripts);
    rs_map_free(&v8->facts);
    rs_map_free(&v8->numbers);
}

static void close_v8(void *state)
{
    struct rs_v8 *v8 = state;
    forget(v8);
    rs_v8_builtins_free(&v8->builtins);
    free(v8);
}

static void begin(void *state, const struct rs_sample *sample)
{
    struct rs_v8 *v8 = state;
    rs_v8_heap_begin(&v8->heap, sample->time, v8->process->now);
    if (v8->heap.arena.total > MAX_KNOWN_BYTES ||
        v8->facts.count + v8->numbers.count + v8->heap.granules.count + v8->heap.bytecodes.count > MAX_KNOWN_ENTRIES)
        forget(v8);
}

const struct rs_runtime rs_runtime_v8 = {
    .module = "[javascript]",
    .markers = (const char *const[]){"v8dbg_SmiTag", NULL},
    .open = open_v8,
    .close = close_v8,
    .begin = begin,
    .step = rs_v8_step,
    .finish = rs_v8_finish,
};
