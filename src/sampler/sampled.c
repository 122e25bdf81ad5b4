/* SPDX-License-Identifier: MIT */
/* Nothing here is ever unlinked or unmapped, which is what lets it do without locks. */
#include <sys/mman.h>

#include "sampler/kernel.h"
#include "sampler/sampler.h"

#define NODES_IN_CHUNK 16384
#define MOST_CHUNKS 4096
/* One bit stands for the smallest page, and one leaf for 4 GiB. */
#define PAGE_BITS 12
#define LEAF_BITS 20
#define ADDRESS_BITS 48

/* In a bucket's list. A free one has no block, and waits for the bucket's next. */
struct node {
    _Atomic(const void *) block;
    uint32_t next;
};

_Atomic uint16_t rs_bucket_sizes[1 << RS_BUCKET_BITS];
static _Atomic uint32_t first_nodes[1 << RS_BUCKET_BITS]; /* nodes count from 1 */
static _Atomic uint32_t last_node;
static _Atomic(void *) chunks[MOST_CHUNKS];
static _Atomic(void *) leaves[RS_PAGE_SETS][1 << (ADDRESS_BITS - LEAF_BITS - PAGE_BITS)];

void *rs_map_own(uintptr_t hint, size_t size, int protection)
{
    long address = RS_SYSTEM_CALL(SYS_mmap, (long)hint, (long)size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    return address < 0 ? NULL : (void *)address;
}

void rs_unmap_own(void *address, size_t size)
{
    RS_SYSTEM_CALL(SYS_munmap, (long)address, (long)size);
}

static void *provide(_Atomic(void *) *place, size_t size)
{
    void *known = atomic_load(place), *fresh = known ? NULL : rs_map_own(0, size, PROT_READ | PROT_WRITE);
    if (fresh && atomic_compare_exchange_strong(place, &known, fresh))
        return fresh;
    if (fresh)
        rs_unmap_own(fresh, size);
    return known;
}

static struct node *node_at(uint32_t number)
{
    return (struct node *)atomic_load(&chunks[number / NODES_IN_CHUNK]) + number % NODES_IN_CHUNK;
}

static bool replace(size_t bucket, const void *from, const void *to)
{
    for (uint32_t number = atomic_load(&first_nodes[bucket]); number; number = node_at(number)->next) {
        const void *found = atomic_load(&node_at(number)->block);
        if (found == from && atomic_compare_exchange_strong(&node_at(number)->block, &found, to))
            return true;
    }
    return false;
}

static bool add_node(size_t bucket, const void *block)
{
    if (atomic_load(&last_node) >= (MOST_CHUNKS - 1) * NODES_IN_CHUNK)
        return false;
    uint32_t number = atomic_fetch_add(&last_node, 1) + 1;
    if (!provide(&chunks[number / NODES_IN_CHUNK], NODES_IN_CHUNK * sizeof(struct node)))
        return false;
    struct node *node = node_at(number);
    atomic_store(&node->block, block);
    uint32_t first = atomic_load(&first_nodes[bucket]);
    do
        node->next = first;
    while (!atomic_compare_exchange_weak(&first_nodes[bucket], &first, number));
    return true;
}

bool rs_add_block(const void *block)
{
    size_t bucket = rs_bucket_of(block);
    /* It is there already if it was freed through an allocator's own interface. */
    if (replace(bucket, block, block))
        return true;
    if (!replace(bucket, NULL, block) && !add_node(bucket, block))
        return false;
    atomic_fetch_add(&rs_bucket_sizes[bucket], 1);
    return true;
}

bool rs_take_block(const void *block)
{
    if (!block || !rs_may_be_sampled(block) || !replace(rs_bucket_of(block), block, NULL))
        return false;
    atomic_fetch_sub(&rs_bucket_sizes[rs_bucket_of(block)], 1);
    return true;
}

static bool is_within_table(uintptr_t address, size_t size)
{
    return size && !((address | size | (address + size)) >> ADDRESS_BITS);
}

/* The bits from *page on, and before `end`, that share a word. Moves *page past them. */
static uint64_t next_bits(uint64_t *page, uint64_t end)
{
    uint64_t first = *page % 64, count = RS_MIN(64 - first, end - *page);
    *page += count;
    return UINT64_MAX >> (64 - count) << first;
}

static _Atomic uint64_t *word_of(void *leaf, uint64_t page)
{
    return (_Atomic uint64_t *)leaf + page % (1 << LEAF_BITS) / 64;
}

bool rs_add_pages(enum rs_page_set set, uintptr_t address, size_t size)
{
    if (!is_within_table(address, size))
        return false;
    for (uint64_t page = address >> PAGE_BITS, end = ((address + size - 1) >> PAGE_BITS) + 1; page < end;) {
        void *leaf = provide(&leaves[set][page >> LEAF_BITS], (1 << LEAF_BITS) / 8);
        if (!leaf)
            return false;
        _Atomic uint64_t *word = word_of(leaf, page);
        atomic_fetch_or(word, next_bits(&page, end));
    }
    return true;
}

bool rs_take_pages(enum rs_page_set set, uintptr_t address, size_t size)
{
    bool found = false;
    if (!is_within_table(address, size))
        return false;
    for (uint64_t page = address >> PAGE_BITS, end = ((address + size - 1) >> PAGE_BITS) + 1; page < end;) {
        void *leaf = atomic_load(&leaves[set][page >> LEAF_BITS]);
        if (!leaf) {
            page = ((page >> LEAF_BITS) + 1) << LEAF_BITS;
            continue;
        }
        _Atomic uint64_t *word = word_of(leaf, page);
        uint64_t bits = next_bits(&page, end);
        if (atomic_load(word) & bits)
            found |= (atomic_fetch_and(word, ~bits) & bits) != 0;
    }
    return found;
}
