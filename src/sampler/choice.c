/* SPDX-License-Identifier: MIT */
/* Every byte has the same chance of being sampled, so the gaps between samples are exponential. */
#include <unistd.h>

#include "sampler/kernel.h"
#include "sampler/sampler.h"

#define SITE_BITS 10
/* A site is thinned once it has lately had the samples of this many bytes. */
#define UNTHINNED_BYTES (UINT64_C(1) << 30)
#define FEWEST_UNTHINNED 256
#define LN_2_TIMES_2_32 UINT64_C(2977044472)

/* A caller at one depth of one thread's stack. A race only changes how much is thinned, which the message tells. */
struct site {
    _Atomic uint32_t tag, second;
    _Atomic uint64_t samples; /* halved each second */
};

RS_THREAD_LOCAL size_t rs_bytes_to_sample;
static RS_THREAD_LOCAL uint64_t random_state; /* 0 until the thread has drawn its first gap */
static struct site sites[1 << SITE_BITS];

/* A program may have a getenv of its own, as bash does. */
static const char *find_setting(void)
{
    for (char **setting = environ; *setting; setting++) {
        const char *name = RS_SAMPLER_VARIABLE "=", *at = *setting;
        while (*name && *name == *at)
            name++, at++;
        if (!*name)
            return at;
    }
    return "";
}

uint64_t rs_sampler_interval(void)
{
    static _Atomic uint64_t known;
    uint64_t interval = atomic_load(&known);
    if (interval || !environ)
        return interval;
    const char *text = find_setting();
    for (; *text >= '0' && *text <= '9' && interval <= RS_SAMPLER_LONGEST_INTERVAL; text++)
        interval = 10 * interval + (uint64_t)(*text - '0');
    if (!interval || *text || interval > RS_SAMPLER_LONGEST_INTERVAL)
        interval = RS_SAMPLER_DEFAULT_INTERVAL;
    atomic_store(&known, interval);
    rs_find_allocator_code();
    return interval;
}

static uint64_t mix(uint64_t word)
{
    word = (word ^ word >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    word = (word ^ word >> 27) * UINT64_C(0x94d049bb133111eb);
    return word ^ word >> 31;
}

static uint64_t next_random(void)
{
    return mix(random_state += UINT64_C(0x9e3779b97f4a7c15));
}

/* -log2(word / 2^64), with 24 bits of fraction. Each squaring of the mantissa gives one. */
static uint64_t negative_log2(uint64_t word)
{
    unsigned zeroes = (unsigned)__builtin_clzll(word | 1);
    uint64_t mantissa = (word | 1) << zeroes >> 32, fraction = 0;
    for (int i = 0; i < 24; i++) {
        mantissa = mantissa * mantissa >> 31;
        fraction = fraction << 1 | mantissa >> 32;
        mantissa >>= mantissa >> 32;
    }
    return ((uint64_t)(zeroes + 1) << 24) - fraction;
}

static size_t draw_gap(uint64_t interval)
{
    uint64_t exponential = negative_log2(next_random()) * LN_2_TIMES_2_32 >> 32;
    return (size_t)(exponential * interval >> 24) + 1;
}

void rs_choose_anew(void)
{
    random_state = 0;
    rs_bytes_to_sample = 0;
}

/*
 * A site with thousands of samples gains little from more, and each costs a trap. The result depends on the past alone,
 * so estimates stay unbiased.
 */
static uint32_t thinning_at(uintptr_t caller, uint64_t interval)
{
    uint64_t hash = mix(caller ^ mix((uintptr_t)__builtin_frame_address(0)));
    uint64_t allowance = RS_MAX(UNTHINNED_BYTES / interval, FEWEST_UNTHINNED);
    struct site *site = &sites[hash >> (64 - SITE_BITS)];
    uint32_t second = (uint32_t)(rs_kernel_now() / RS_SECOND);
    uint32_t age = second - atomic_load_explicit(&site->second, memory_order_relaxed);
    uint64_t samples = atomic_load_explicit(&site->samples, memory_order_relaxed) >> RS_MIN(age, 63);
    if (atomic_load_explicit(&site->tag, memory_order_relaxed) != (uint32_t)hash) {
        if (samples > allowance / 8)
            return 1;
        atomic_store_explicit(&site->tag, (uint32_t)hash, memory_order_relaxed);
        samples = 0;
    }
    atomic_store_explicit(&site->second, second, memory_order_relaxed);
    atomic_store_explicit(&site->samples, samples + 1, memory_order_relaxed);
    return (uint32_t)(samples / allowance) + 1;
}

void *rs_sample_allocation(enum rs_heap_kind kind, void *address, size_t size, uintptr_t caller)
{
    uint64_t interval = rs_sampler_interval();
    if (!interval)
        return address;
    if (!random_state) {
        random_state = mix(rs_kernel_now()) ^ (uintptr_t)&random_state;
        rs_bytes_to_sample = draw_gap(interval);
        if (rs_skips(size))
            return address;
    }
    rs_bytes_to_sample = draw_gap(interval);
    if (!address || rs_is_in_allocator(caller) || !rs_can_announce())
        return address;
    uint32_t thinning = thinning_at(caller, interval);
    if (next_random() % thinning == 0 &&
        (kind == RS_HEAP_BLOCK ? rs_add_block(address) : rs_add_pages(RS_SAMPLED_PAGES, (uintptr_t)address, size)))
        rs_announce_allocation((struct rs_sampler_message){kind,
                                                           (uintptr_t)address,
                                                           size,
                                                           atomic_fetch_add(&rs_last_serial, 1) + 1,
                                                           {interval, rs_is_in_operator_new(caller), thinning}});
    return address;
}
