/* SPDX-License-Identifier: MIT */
/*
 * The Python frames of an allocation. They change within microseconds, and reading them at a sample from outside takes
 * BPF, and so root. They go on the stack, which the sample copies.
 */
#include <alloca.h>
#include <dlfcn.h>
#include <string.h>

#include "runtime/cpython/versions.h"
#include "runtime/cpython/walk.h"
#include "sampler/kernel.h"
#include "sampler/sampler.h"

/* Both take about 6 KiB of the thread's stack, and must fit the smallest stack copy. */
#define MOST_FRAMES 256
#define MOST_DESCRIBED 6144
#define KNOWN_CODES 8192
#define READER_COUNT 8
#define SMALLEST_PAGE 4096

/* Too large for a stack that is not ours. */
struct reader {
    atomic_bool is_busy;
    struct rs_cpython_memory memory;
    struct rs_cpython_walk walk;
    uint64_t readable_page;
    struct rs_cpython_stack stack;
    struct rs_cpython_description description;
    size_t described_size;
    char described[MOST_DESCRIBED];
};

static struct rs_cpython_interpreter python;
static void *(*own_thread_state)(void); /* NULL without a Python that we know */
static struct reader readers[READER_COUNT];
static _Atomic uint64_t described_ids[KNOWN_CODES];

void rs_find_python(void)
{
    if (!(python.code_type = (uintptr_t)dlsym(RTLD_DEFAULT, "PyCode_Type")) || !dlsym(RTLD_DEFAULT, "PyFrame_GetBack"))
        return;
    const unsigned long *version = dlsym(RTLD_DEFAULT, "Py_Version");
    unsigned long number = version ? *version : dlsym(RTLD_DEFAULT, "Py_NewRef") ? 0x030a0000 : 0x03090000;
    struct rs_cpython_build build = {number >> 24 & 0xff, number >> 16 & 0xff, dlsym(RTLD_DEFAULT, "_PyRuntime"),
                                     dlsym(RTLD_DEFAULT, "_Py_ForgetReference") != NULL};
    if (build.runtime && rs_cpython_find_layout(&build, &python.layout))
        own_thread_state = dlsym(RTLD_DEFAULT, "PyGILState_GetThisThreadState");
}

/* The kernel reads the mask before it rejects the request. No sandbox forbids this call, and it changes nothing. */
static bool is_readable(uint64_t page)
{
    return page && RS_SYSTEM_CALL(SYS_rt_sigprocmask, -1, (long)page, 0, 8) == -EINVAL;
}

/* Python may be half way through a change, so no pointer is trusted. */
static bool read_own(struct rs_cpython_memory *memory, uint64_t address, void *data, size_t size)
{
    struct reader *reader = RS_CONTAINER_OF(memory, struct reader, memory);
    if (address + size < address)
        return false;
    for (uint64_t page = address & -(uint64_t)SMALLEST_PAGE; page < address + size; page += SMALLEST_PAGE) {
        if (page != reader->readable_page && !is_readable(page))
            return false;
        reader->readable_page = page;
    }
    memcpy(data, (const void *)(uintptr_t)address, size);
    return true;
}

/* One that finds no room is described at a later sample, or read by the recorder if the process is still there. */
static void describe(struct reader *reader, const struct rs_cpython_code_object *code, uint64_t id)
{
    _Atomic uint64_t *known = &described_ids[(id >> 1) % KNOWN_CODES];
    if (!id || atomic_load_explicit(known, memory_order_relaxed) == id)
        return;
    struct rs_cpython_description_head *head = &reader->description.head;
    uint64_t size = rs_cpython_describe(&reader->walk, code, id, &reader->description);
    if (size > MOST_DESCRIBED - reader->described_size) {
        size -= head->lines_size;
        head->lines_size = 0;
        head->is_partial = true;
    }
    if (size > MOST_DESCRIBED - reader->described_size)
        return;
    memcpy(reader->described + reader->described_size, &reader->description, size);
    if (!head->is_partial || !reader->described_size)
        atomic_store_explicit(known, id, memory_order_relaxed);
    reader->described_size += size;
}

/* False at the end. A frame that fails its checks is the last, and has no code. */
static bool take_step(struct reader *reader)
{
    struct rs_cpython_walk *walk = &reader->walk;
    struct rs_cpython_stack *stack = &reader->stack;
    struct rs_cpython_raw_frame raw;
    struct rs_cpython_code_object code;
    enum rs_cpython_step step = rs_cpython_next_frame(walk, &raw);
    if (step == RS_CPYTHON_SHIM && stack->head.count && !stack->frames[stack->head.count - 1].anchor)
        stack->frames[stack->head.count - 1].anchor = raw.anchor;
    if (step == RS_CPYTHON_ROOT || step == RS_CPYTHON_SHIM)
        return step == RS_CPYTHON_SHIM;
    bool has_code = step == RS_CPYTHON_FRAME && rs_cpython_read_code(walk, raw.code, &code);
    if (has_code && rs_cpython_is_trampoline(&code))
        return true;
    if ((stack->head.is_cut = stack->head.count == MOST_FRAMES))
        return false;
    struct rs_cpython_frame *frame = &stack->frames[stack->head.count++];
    int32_t offset = has_code ? rs_cpython_offset(walk, &raw, &code) : RS_CPYTHON_NO_OFFSET;
    *frame = (struct rs_cpython_frame){0};
    if (offset == RS_CPYTHON_NO_OFFSET)
        return false;
    uint64_t id =
        rs_cpython_code_id(&code, rs_cpython_hash_text(walk, code.name), rs_cpython_hash_text(walk, code.file));
    *frame = (struct rs_cpython_frame){id, code.address, offset, raw.anchor};
    describe(reader, &code, id);
    return true;
}

static void read_frames(struct reader *reader)
{
    struct rs_cpython_thread_state thread;
    reader->memory.read = read_own;
    reader->walk.python = python;
    reader->walk.memory = &reader->memory;
    reader->readable_page = UINT64_MAX;
    reader->described_size = 0;
    reader->stack.head = (struct rs_cpython_stack_head){RS_CPYTHON_STACK};
    if (rs_cpython_read_thread(&reader->walk, (uintptr_t)own_thread_state(), &thread) &&
        rs_cpython_begin_frames(&reader->walk, &thread))
        for (int i = 0; i < RS_CPYTHON_MOST_STEPS && take_step(reader); i++) {
        }
}

static __attribute__((noinline)) void announce_with(struct rs_sampler_message message, const void *data, size_t size)
{
    message.attachment = (uintptr_t)memcpy(alloca(size), data, size);
    rs_announce(message);
}

void rs_announce_allocation(struct rs_sampler_message message)
{
    struct reader *reader = readers;
    while (own_thread_state && reader < readers + READER_COUNT && atomic_exchange(&reader->is_busy, true))
        reader++;
    if (!own_thread_state || reader == readers + READER_COUNT) {
        rs_announce(message);
        return;
    }
    read_frames(reader);
    if (reader->described_size)
        announce_with((struct rs_sampler_message){RS_HEAP_PYTHON_CODE, .size = reader->described_size},
                      reader->described, reader->described_size);
    announce_with(message, &reader->stack,
                  sizeof reader->stack.head + reader->stack.head.count * sizeof *reader->stack.frames);
    atomic_store(&reader->is_busy, false);
}
