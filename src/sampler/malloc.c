/* SPDX-License-Identifier: MIT */
/* The malloc family. The usual path of each is a subtraction, and a jump to the next definition. */
#include <dlfcn.h>
#include <errno.h>
#include <link.h>

#include "sampler/sampler.h"

struct code_range {
    uintptr_t start, size;
};

static void *first_malloc(size_t size);
static void first_free(void *block);

static struct {
    void *(*malloc)(size_t);
    void (*free)(void *);
    void *(*calloc)(size_t, size_t), *(*realloc)(void *, size_t);
    void *(*aligned_alloc)(size_t, size_t), *(*memalign)(size_t, size_t), *(*valloc)(size_t), *(*pvalloc)(size_t);
    int (*posix_memalign)(void **, size_t, size_t);
} next = {first_malloc, first_free};

static struct code_range allocator;
static bool is_ready;

static int find_segment(struct dl_phdr_info *object, size_t size RS_UNUSED, void *context)
{
    struct code_range *range = context;
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        if (segment->p_type == PT_LOAD && range->start - object->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
            *range = (struct code_range){object->dlpi_addr + segment->p_vaddr, segment->p_memsz};
            return 1;
        }
    }
    return 0;
}

/* It first runs before there is a second thread, since starting one allocates. */
void rs_find_allocator(void)
{
    static bool has_begun;
    if (has_begun)
        return;
    has_begun = true;
    int saved = errno;
    next.calloc = dlsym(RTLD_NEXT, "calloc");
    next.realloc = dlsym(RTLD_NEXT, "realloc");
    next.aligned_alloc = dlsym(RTLD_NEXT, "aligned_alloc");
    next.memalign = dlsym(RTLD_NEXT, "memalign");
    next.posix_memalign = dlsym(RTLD_NEXT, "posix_memalign");
    next.valloc = dlsym(RTLD_NEXT, "valloc");
    next.pvalloc = dlsym(RTLD_NEXT, "pvalloc");
    next.free = dlsym(RTLD_NEXT, "free");
    next.malloc = dlsym(RTLD_NEXT, "malloc");
    is_ready = true;
    errno = saved;
}

void rs_find_allocator_code(void)
{
    rs_find_allocator();
    struct code_range range = {(uintptr_t)next.malloc};
    dl_iterate_phdr(find_segment, &range);
    bool is_c_library = (uintptr_t)dlsym(RTLD_NEXT, "getppid") - range.start < range.size;
    allocator = is_c_library ? (struct code_range){0} : range;
}

/* False for a call from within dlsym, which before glibc 2.34 asks for memory that it can do without. */
static inline bool get_ready(void)
{
    if (RS_UNLIKELY(!is_ready))
        rs_find_allocator();
    return is_ready;
}

static void *first_malloc(size_t size)
{
    return get_ready() ? next.malloc(size) : NULL;
}

static void first_free(void *block)
{
    if (get_ready())
        next.free(block);
}

bool rs_is_in_allocator(uintptr_t address)
{
    return address - allocator.start < allocator.size;
}

void rs_announce_free(const void *block)
{
    if (rs_take_block(block))
        rs_announce((struct rs_sampler_message){RS_HEAP_FREE, (uintptr_t)block, .serial = rs_serial_now()});
}

/* These two are apart so that their callers need no frame. */
static __attribute__((noinline)) void *sample_malloc(size_t size, uintptr_t caller)
{
    return rs_sample_allocation(RS_HEAP_BLOCK, next.malloc(size), size, caller);
}

static __attribute__((noinline)) void check_and_free(void *block)
{
    rs_announce_free(block);
    next.free(block);
}

RS_INTERPOSE(void *, rs_malloc, "malloc", (size_t size))
{
    return rs_skips(size) ? next.malloc(size) : sample_malloc(size, RS_CALLER);
}

RS_INTERPOSE(void, rs_free, "free", (void *block))
{
    if (rs_may_be_sampled(block))
        check_and_free(block);
    else
        next.free(block);
}

#define ALLOCATE(size, call)                                                                                           \
    (!get_ready() ? NULL : rs_skips(size) ? (call) : rs_sample_allocation(RS_HEAP_BLOCK, call, size, RS_CALLER))

/* If the product overflows, the call fails. */
RS_INTERPOSE(void *, rs_calloc, "calloc", (size_t count, size_t size))
{
    size_t bytes = count * size;
    return ALLOCATE(bytes, next.calloc(count, size));
}

RS_INTERPOSE(void *, rs_aligned_alloc, "aligned_alloc", (size_t alignment, size_t size))
{
    return ALLOCATE(size, next.aligned_alloc(alignment, size));
}

RS_INTERPOSE(void *, rs_memalign, "memalign", (size_t alignment, size_t size))
{
    return ALLOCATE(size, next.memalign(alignment, size));
}

RS_INTERPOSE(void *, rs_valloc, "valloc", (size_t size))
{
    return ALLOCATE(size, next.valloc(size));
}

RS_INTERPOSE(void *, rs_pvalloc, "pvalloc", (size_t size))
{
    return ALLOCATE(size, next.pvalloc(size));
}

RS_INTERPOSE(int, rs_posix_memalign, "posix_memalign", (void **block, size_t alignment, size_t size))
{
    if (!get_ready())
        return ENOMEM;
    if (rs_skips(size))
        return next.posix_memalign(block, alignment, size);
    int failure = next.posix_memalign(block, alignment, size);
    rs_sample_allocation(RS_HEAP_BLOCK, failure ? NULL : *block, size, RS_CALLER);
    return failure;
}

/* It counts as a free and a new allocation, whether the block moves or not. */
static void *reallocate(void *old, size_t size, uintptr_t caller)
{
    if (!get_ready())
        return NULL;
    bool was_sampled = rs_may_be_sampled(old) && rs_take_block(old), skips = rs_skips(size);
    if (!was_sampled && skips)
        return next.realloc(old, size);
    uint64_t serial = rs_serial_now();
    void *block = next.realloc(old, size);
    if (was_sampled && !block && size)
        rs_add_block(old);
    else if (was_sampled)
        rs_announce((struct rs_sampler_message){RS_HEAP_FREE, (uintptr_t)old, .serial = serial});
    return skips ? block : rs_sample_allocation(RS_HEAP_BLOCK, block, size, caller);
}

RS_INTERPOSE(void *, rs_realloc, "realloc", (void *old, size_t size))
{
    return reallocate(old, size, RS_CALLER);
}
