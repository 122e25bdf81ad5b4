/* SPDX-License-Identifier: MIT */
#include "event/user_read.h"

#include <pthread.h>
#include <sys/mman.h>

#include "ring/ring.h"

/* Lives in a page that fork() clears, because the child has the same pthread_t and none of the control pages. */
struct rs_thread_token {
    bool valid;
    pthread_t thread;
};

struct rs_thread_token *rs_thread_token_new(void)
{
    struct rs_thread_token *token =
        mmap(NULL, rs_page_size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (token == MAP_FAILED)
        return NULL;
    if (madvise(token, rs_page_size(), MADV_WIPEONFORK) < 0) {
        rs_thread_token_free(token);
        return NULL;
    }
    *token = (struct rs_thread_token){true, pthread_self()};
    return token;
}

bool rs_thread_token_is_mine(const struct rs_thread_token *token)
{
    return token && token->valid && pthread_equal(token->thread, pthread_self());
}

void rs_thread_token_free(struct rs_thread_token *token)
{
    if (token)
        munmap(token, rs_page_size());
}

#if defined(__x86_64__)

static uint64_t read_counter(uint32_t number)
{
    uint32_t low, high;
    __asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(number) : "memory");
    return (uint64_t)high << 32 | low;
}

static uint64_t read_cycles(void)
{
    uint32_t low, high;
    __asm__ volatile("rdtsc" : "=a"(low), "=d"(high) : : "memory");
    return (uint64_t)high << 32 | low;
}

#elif defined(__aarch64__)

/* A register's name is part of the instruction, so each counter needs one of its own. */
#define READ_REGISTER(name)                                                                                            \
    ({                                                                                                                 \
        uint64_t value;                                                                                                \
        __asm__ volatile("mrs %0, " name : "=r"(value) : : "memory");                                                  \
        value;                                                                                                         \
    })
#define COUNTER(n)                                                                                                     \
    case n:                                                                                                            \
        return READ_REGISTER("pmevcntr" #n "_el0");
#define TEN_COUNTERS(tens)                                                                                             \
    COUNTER(tens##0)                                                                                                   \
    COUNTER(tens##1)                                                                                                   \
    COUNTER(tens##2)                                                                                                   \
    COUNTER(tens##3)                                                                                                   \
    COUNTER(tens##4) COUNTER(tens##5) COUNTER(tens##6) COUNTER(tens##7) COUNTER(tens##8) COUNTER(tens##9)

static uint64_t read_counter(uint32_t number)
{
    switch (number) {
        TEN_COUNTERS()
        TEN_COUNTERS(1)
        TEN_COUNTERS(2)
        COUNTER(30)
    case 31:
        return READ_REGISTER("pmccntr_el0");
    default:
        /* The fixed instruction counter of Armv9.4, PMICNTR_EL0, which older assemblers do not know by name. */
        return READ_REGISTER("s3_3_c9_c4_0");
    }
}

static uint64_t read_cycles(void)
{
    __asm__ volatile("isb" : : : "memory");
    return READ_REGISTER("cntvct_el0");
}

#endif

void rs_user_read_request(struct perf_event_attr *attr RS_UNUSED)
{
#ifdef __aarch64__
    /* The "rdpmc" term of the core PMUs. For any other type config1 means something else. */
    if (attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE || attr->type == PERF_TYPE_RAW)
        attr->config1 |= 2;
#endif
}

bool rs_user_read(const struct perf_event_mmap_page *page RS_UNUSED, struct rs_reading *reading RS_UNUSED)
{
#if defined(__x86_64__) || defined(__aarch64__)
    return rs_user_read_with(page, (struct rs_counter_registers){read_counter, read_cycles}, reading);
#else
    return false;
#endif
}
