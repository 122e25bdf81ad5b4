/* SPDX-License-Identifier: MIT */
#include "runtime/v8/v8.h"

#include <elf.h>
#include <inttypes.h>
#include <stdio.h>

#include "runtime/v8/library.h"
#include "runtime/v8/state.h"

#define MAX_KNOWN_BYTES (48 * RS_MIB)
#define MAX_KNOWN_ENTRIES (512 * RS_KIB)
#define PERF_MAP_FIX "start node with --perf-basic-prof to name its compiled functions"

void *rs_v8_open_with(struct rs_runtime_process *process, const struct rs_v8_layout *layout)
{
    struct rs_v8 *v8 = malloc(sizeof *v8);
    if (v8)
        *v8 = (struct rs_v8){process, *layout, .heap = {&v8->layout, process}};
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
    const struct rs_v8_library *library = rs_v8_library_of(process->library);
    if (library && !library->is_known)
        report_unknown(process, &library->layout);
    struct rs_v8 *v8 = library && library->is_known ? rs_v8_open_with(process, &library->layout) : NULL;
    if (!v8)
        return NULL;
    v8->accessors = library->accessors;
    if (library->builtin_count && rs_vector_reserve(&v8->builtins.list, library->builtin_count)) {
        memcpy(v8->builtins.list.items, library->builtins, library->builtin_count * sizeof *library->builtins);
        v8->builtins.list.count = library->builtin_count;
        v8->builtins.start = library->builtins[0].start;
        v8->builtins.end = library->builtins_end;
    }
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
        v8->facts.count + v8->numbers.count + v8->heap.bytecodes.count > MAX_KNOWN_ENTRIES)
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
    .walks_deeper = true,
};
