/* SPDX-License-Identifier: MIT */
/* Anonymous mappings. The C library's own, for malloc and for stacks, do not come this way. */
#include <dlfcn.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sampler/sampler.h"

struct unmapping {
    struct rs_sampler_message message;
    bool was_in[RS_PAGE_SETS];
};

static struct {
    void *(*mmap)(void *, size_t, int, int, int, off_t);
    void *(*mremap)(void *, size_t, size_t, int, ...);
    int (*munmap)(void *, size_t);
} next;

static void get_ready(void)
{
    if (RS_LIKELY(next.munmap))
        return;
    rs_find_allocator();
    next.mmap = dlsym(RTLD_NEXT, "mmap");
    next.mremap = dlsym(RTLD_NEXT, "mremap");
    next.munmap = dlsym(RTLD_NEXT, "munmap");
}

/* Before threads can race for it. */
__attribute__((constructor)) static void start(void)
{
    get_ready();
}

static size_t whole_pages(size_t size)
{
    return (size_t)rs_align_up(size, (uint64_t)getpagesize());
}

/* The pages are taken out first, since afterwards they may already be another thread's. */
static struct unmapping begin_unmapping(const void *address, size_t size)
{
    struct unmapping unmapping = {{RS_HEAP_UNMAP, (uintptr_t)address, whole_pages(size), rs_serial_now()}};
    rs_yield_page((uintptr_t)address, unmapping.message.size);
    for (enum rs_page_set set = 0; set < RS_PAGE_SETS; set++)
        unmapping.was_in[set] = rs_take_pages(set, (uintptr_t)address, unmapping.message.size);
    return unmapping;
}

static void end_unmapping(const struct unmapping *unmapping, bool succeeded)
{
    if (succeeded && unmapping->was_in[RS_SAMPLED_PAGES])
        rs_announce(unmapping->message);
    for (enum rs_page_set set = 0; !succeeded && set < RS_PAGE_SETS; set++)
        if (unmapping->was_in[set])
            rs_add_pages(set, unmapping->message.address, unmapping->message.size);
}

static void *count_mapping(void *address, size_t size, uintptr_t caller)
{
    size = whole_pages(size);
    if (address == MAP_FAILED || rs_is_in_allocator(caller) ||
        !rs_add_pages(RS_ANONYMOUS_PAGES, (uintptr_t)address, size) || rs_skips(size))
        return address;
    return rs_sample_allocation(RS_HEAP_MAPPING, address, size, caller);
}

static void *map(void *hint, size_t size, int protection, int flags, int fd, off_t offset, uintptr_t caller)
{
    get_ready();
    struct unmapping replaced = begin_unmapping(hint, flags & MAP_FIXED ? size : 0);
    void *address = next.mmap(hint, size, protection, flags, fd, offset);
    end_unmapping(&replaced, address != MAP_FAILED);
    /* The others only set addresses aside, often by the terabyte. */
    bool is_memory = (flags & MAP_ANONYMOUS) && (protection & PROT_WRITE) && !(flags & MAP_NORESERVE);
    return is_memory ? count_mapping(address, size, caller) : address;
}

RS_INTERPOSE(void *, rs_mmap, "mmap", (void *hint, size_t size, int protection, int flags, int fd, off_t offset))
{
    return map(hint, size, protection, flags, fd, offset, RS_CALLER);
}

RS_INTERPOSE(void *, rs_mmap64, "mmap64", (void *hint, size_t size, int protection, int flags, int fd, off_t offset))
{
    return map(hint, size, protection, flags, fd, offset, RS_CALLER);
}

RS_INTERPOSE(int, rs_munmap, "munmap", (void *address, size_t size))
{
    get_ready();
    struct unmapping unmapping = begin_unmapping(address, size);
    int result = next.munmap(address, size);
    end_unmapping(&unmapping, result == 0);
    return result;
}

RS_INTERPOSE(void *, rs_mremap, "mremap", (void *old, size_t old_size, size_t size, int flags, ...))
{
    va_list arguments;
    va_start(arguments, flags);
    void *wanted = flags & ~MREMAP_MAYMOVE ? va_arg(arguments, void *) : NULL;
    va_end(arguments);
    get_ready();
    struct unmapping moved = begin_unmapping(old, old_size);
    struct unmapping replaced = begin_unmapping(wanted, flags & MREMAP_FIXED ? size : 0);
    void *address = next.mremap(old, old_size, size, flags, wanted);
    end_unmapping(&moved, address != MAP_FAILED);
    end_unmapping(&replaced, address != MAP_FAILED);
    return moved.was_in[RS_ANONYMOUS_PAGES] ? count_mapping(address, size, RS_CALLER) : address;
}
