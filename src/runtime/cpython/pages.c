/* SPDX-License-Identifier: MIT */
#include "runtime/cpython/pages.h"

#include <string.h>

/* A page that so many walks have done without is dropped. */
#define OLDEST_AGE 12
/* Room for a few more frames. */
#define MARGIN 512

static bool read_directly(struct rs_cpython_memory *memory, uint64_t address, void *data, size_t size)
{
    struct rs_cpython_pages *pages = RS_CONTAINER_OF(memory, struct rs_cpython_pages, direct);
    struct iovec ours = {data, size}, theirs = {(void *)(uintptr_t)address, size};
    ssize_t got = size ? pages->copy(pages->context, &ours, &theirs, 1) : 0;
    if (got < 0)
        pages->failure = (int)-got;
    return got == (ssize_t)size;
}

static bool read_within_page(struct rs_cpython_pages *pages, uint64_t address, uint8_t *data, size_t size)
{
    struct rs_cpython_footprint *footprint = pages->footprint;
    size_t start = address % RS_CPYTHON_PAGE_SIZE, index = 0;
    while (index < footprint->count && footprint->pages[index].address != address - start)
        index++;
    if (index == RS_CPYTHON_MOST_PAGES)
        return read_directly(&pages->direct, address, data, size);
    struct rs_cpython_page *page = &footprint->pages[index];
    if (index == footprint->count)
        footprint->pages[footprint->count++] = (struct rs_cpython_page){address - start, RS_CPYTHON_PAGE_SIZE};
    if (!pages->states[index].is_copied || start < page->start || start + size > page->end) {
        page->start = (uint16_t)RS_MIN(page->start, start - RS_MIN(start, MARGIN));
        page->end = (uint16_t)RS_MAX(page->end, RS_MIN(start + size + MARGIN, RS_CPYTHON_PAGE_SIZE));
        pages->states[index].is_copied = read_directly(&pages->direct, page->address + page->start,
                                                       pages->bytes[index] + page->start, page->end - page->start);
        if (!pages->states[index].is_copied)
            return false;
    }
    if (!pages->states[index].first_use)
        pages->states[index].first_use = ++pages->uses;
    memcpy(data, pages->bytes[index] + start, size);
    return true;
}

static bool read_snapshot(struct rs_cpython_memory *memory, uint64_t address, void *data, size_t size)
{
    struct rs_cpython_pages *pages = RS_CONTAINER_OF(memory, struct rs_cpython_pages, snapshot);
    for (size_t done = 0, part; done < size; done += part) {
        part = RS_MIN(size - done, RS_CPYTHON_PAGE_SIZE - (address + done) % RS_CPYTHON_PAGE_SIZE);
        if (!read_within_page(pages, address + done, (uint8_t *)data + done, part))
            return false;
    }
    return true;
}

void rs_cpython_pages_init(struct rs_cpython_pages *pages)
{
    pages->direct.read = read_directly;
    pages->snapshot.read = read_snapshot;
}

void rs_cpython_pages_begin(struct rs_cpython_pages *pages, struct rs_cpython_footprint *footprint)
{
    struct iovec ours[RS_CPYTHON_MOST_PAGES], theirs[RS_CPYTHON_MOST_PAGES];
    pages->footprint = footprint;
    pages->uses = 0;
    memset(pages->states, 0, sizeof pages->states);
    for (size_t i = 0; i < footprint->count; i++) {
        const struct rs_cpython_page *page = &footprint->pages[i];
        ours[i] = (struct iovec){pages->bytes[i] + page->start, (size_t)(page->end - page->start)};
        theirs[i] = (struct iovec){(void *)(uintptr_t)(page->address + page->start), ours[i].iov_len};
    }
    ssize_t left = footprint->count ? pages->copy(pages->context, ours, theirs, footprint->count) : 0;
    for (size_t i = 0; i < footprint->count && (left -= (ssize_t)ours[i].iov_len) >= 0; i++)
        pages->states[i].is_copied = true;
}

/* The pages go in the order of the walk, so that the innermost frames are copied just after the pointer to them. */
void rs_cpython_pages_end(struct rs_cpython_pages *pages)
{
    struct rs_cpython_footprint *footprint = pages->footprint, next = {.count = pages->uses};
    uint16_t oldest = footprint->count == RS_CPYTHON_MOST_PAGES ? 0 : OLDEST_AGE;
    for (size_t i = 0; i < footprint->count; i++) {
        struct rs_cpython_page page = footprint->pages[i];
        page.age = pages->states[i].first_use ? 0 : page.age + 1;
        if (pages->states[i].first_use)
            next.pages[pages->states[i].first_use - 1] = page;
        else if (pages->states[i].is_copied && page.age <= oldest)
            next.pages[next.count++] = page;
    }
    *footprint = next;
}
