/* SPDX-License-Identifier: MIT */
/* Every byte has the same chance of being sampled, so the gaps between samples are exponential. */
#include <unistd.h>

#include "sampler/kernel.h"
#include "sampler/sampler.h"

#define SITE_BITS 10
/* A site is thinned once it has lately had the samples of this many bytes: at length, about 350 MB a second. */
#define UNTHINNED_BYTES (UINT64_C(64) << 20)
#define FEWEST_UNTHINNED 128
#define HALF_LIFE (128 * RS_MILLISECOND)
#define LN_2_TIMES_2_32 UINT64_C(2977044472)

/* A caller at one depth of one thread's stack. */
struct site {
    atomic_bool is_busy;
    uint32_t tag;
    uint64_t period, samples; /* `samples` is halved in each period */
    /* Of a run of this many samples, one at a random place is told. So the site's sum is as good as with all. */
    uint32_t run, left, chosen;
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

static uint32_t thin_at(struct site *site, uint32_t tag, uint64_t allowance)
{
    /* Within a run, the system call would cost more than all the rest. */
    uint64_t period = site->left % 8 && site->tag == tag ? site->period : rs_kernel_now() / HALF_LIFE;
    site->samples >>= RS_MIN(period - site->period, 63);
    site->period = period;
    if (site->tag != tag) {
        if (site->samples > allowance / 8)
            return 1;
        site->tag = tag;
        site->samples = site->left = 0;
    }
    uint32_t run = (uint32_t)(site->samples++ / allowance) + 1;
    if (!site->left || run < site->run / 4) {
        site->left = site->run = run;
        site->chosen = (uint32_t)(next_random() % run);
    }
    return --site->left == site->chosen ? site->run : 0;
}

/*
 * Each sample costs a trap, and a hot loop would have tens of thousands a second. Gives how many this one stands for,
 * or 0 to drop it. That is 1 on average, so estimates stay unbiased.
 */
static uint32_t thin(uintptr_t caller, uint64_t interval)
{
    uint64_t hash = mix(caller ^ mix((uintptr_t)__builtin_frame_address(0)));
    struct site *site = &sites[hash >> (64 - SITE_BITS)];
    if (atomic_exchange(&site->is_busy, true))
        return 1;
    uint32_t thinning = thin_at(site, (uint32_t)hash, RS_MAX(UNTHINNED_BYTES / interval, FEWEST_UNTHINNED));
    atomic_store(&site->is_busy, false);
    return thinning;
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
    uint32_t thinning = thin(caller, interval);
    if (thinning &&
        (kind == RS_HEAP_BLOCK ? rs_add_block(address) : rs_add_pages(RS_SAMPLED_PAGES, (uintptr_t)address, size)))
        rs_announce_allocation((struct rs_sampler_message){kind,
                                                           (uintptr_t)address,
                                                           size,
                                                           atomic_fetch_add(&rs_last_serial, 1) + 1,
                                                           {interval, rs_is_in_operator_new(caller), thinning}});
    return address;
}
