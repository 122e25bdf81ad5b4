/* SPDX-License-Identifier: MIT */
/* Plays the kernel's side of a ring, on a memory file that is mapped as an event would be. */
#ifndef RS_TESTS_SIMULATOR_H
#define RS_TESTS_SIMULATOR_H

#include <sys/mman.h>
#include <unistd.h>

#include <ringside/ring.h>

#include "support/unit.h"

struct simulator {
    int fd;
    size_t size, mapped_size;
    struct perf_event_mmap_page *page; /* the producer's view; a test may point it at the reader's */
    void *mapping;
    uint64_t head;
};

/* Every byte of a record follows from its serial number, so that a torn or misplaced one shows. */
static inline uint64_t word_of(uint64_t serial, size_t index)
{
    return index == 1 ? serial : serial * 0x9e3779b97f4a7c15 + index;
}

/* Returns its serial number. */
static inline uint64_t check_record(const struct perf_event_header *record)
{
    const uint64_t *words = (const uint64_t *)record;
    assert_int_equal((uintptr_t)record % 8, 0);
    assert_int_equal(record->type, PERF_RECORD_SAMPLE);
    assert_true(record->size >= 16);
    for (size_t i = 2; i < record->size / 8U; i++)
        if (words[i] != word_of(words[1], i))
            fail_msg("record %llu of %u bytes is wrong at word %zu", (unsigned long long)words[1], record->size, i);
    return words[1];
}

static inline struct simulator simulator_new(size_t size, size_t aux_size)
{
    struct simulator kernel = {.fd = memfd_create("ring", MFD_CLOEXEC), .size = size};
    kernel.mapped_size = (size_t)sysconf(_SC_PAGESIZE) + size + aux_size;
    assert_int_equal(ftruncate(kernel.fd, (off_t)kernel.mapped_size), 0);
    kernel.page = kernel.mapping = mmap(NULL, kernel.mapped_size, PROT_READ | PROT_WRITE, MAP_SHARED, kernel.fd, 0);
    assert_true(kernel.mapping != MAP_FAILED);
    return kernel;
}

static inline void simulator_free(struct simulator *kernel)
{
    munmap(kernel->mapping, kernel->mapped_size);
    close(kernel->fd);
}

static inline char *simulator_data(const struct simulator *kernel)
{
    return (char *)kernel->page + sysconf(_SC_PAGESIZE);
}

static inline void simulator_fill(struct simulator *kernel, uint64_t position, uint64_t serial, size_t size)
{
    uint64_t *words = (uint64_t *)simulator_data(kernel);
    size_t mask = kernel->size / 8 - 1;
    *(struct perf_event_header *)&words[position / 8 & mask] =
        (struct perf_event_header){PERF_RECORD_SAMPLE, 0, (uint16_t)size};
    for (size_t i = 1; i < size / 8; i++)
        words[(position / 8 + i) & mask] = word_of(serial, i);
}

static inline void simulator_publish(struct simulator *kernel)
{
    __atomic_store_n(&kernel->page->data_head, kernel->head, __ATOMIC_RELEASE);
}

/* Starts both sides at any position. */
static inline void simulator_seek(struct simulator *kernel, uint64_t position)
{
    kernel->page->data_tail = kernel->page->data_head = kernel->head = position;
}

/* False when the ring is full. */
static inline bool write_forward(struct simulator *kernel, uint64_t serial, size_t size)
{
    if (kernel->head + size - __atomic_load_n(&kernel->page->data_tail, __ATOMIC_ACQUIRE) > kernel->size)
        return false;
    simulator_fill(kernel, kernel->head, serial, size);
    kernel->head += size;
    simulator_publish(kernel);
    return true;
}

/* The caller publishes. */
static inline void write_backward(struct simulator *kernel, uint64_t serial, size_t size)
{
    kernel->head -= size;
    simulator_fill(kernel, kernel->head, serial, size);
}

/* Mostly small, and now and then as large as the ring or the format allows. */
static inline size_t random_record_size(uint64_t *seed, size_t limit)
{
    limit = limit < RS_RECORD_MAX_SIZE ? limit : RS_RECORD_MAX_SIZE;
    uint64_t kind = next_random(seed) % 100;
    return kind == 0 ? limit : 16 + next_random(seed) % ((kind < 5 ? limit : 256) / 8 - 1) * 8;
}

static inline struct rs_ring *simulator_map(const struct simulator *kernel, struct rs_ring_options options)
{
    struct rs_error error;
    struct rs_ring *ring = rs_ring_new(NULL);
    options.size = sizeof options;
    options.data_size = kernel->size;
    assert_non_null(ring);
    assert_ok(rs_ring_map(ring, kernel->fd, &options, &error), error);
    return ring;
}

#endif
