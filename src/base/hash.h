/* SPDX-License-Identifier: MIT */
/* Fast hashes for in-memory tables. Never store one in a file. */
#ifndef RS_BASE_HASH_H
#define RS_BASE_HASH_H

#include <string.h>

#include "base/util.h"

/* Folds a wide multiplication, so that every input bit reaches every output bit. */
static inline uint64_t rs_hash_pair(uint64_t a, uint64_t b)
{
    uint64_t x = a ^ 0x9e3779b97f4a7c15, y = b ^ 0xd6e8feb86659fd93;
#ifdef __SIZEOF_INT128__
    __extension__ unsigned __int128 product = (unsigned __int128)x * y;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
#else
    uint64_t mixed = (x ^ x >> 32) * 0xd6e8feb86659fd93 + y;
    mixed = (mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15;
    return mixed ^ mixed >> 32;
#endif
}

static inline uint64_t rs_hash_u64(uint64_t value)
{
    return rs_hash_pair(rs_hash_pair(value, 0), 0);
}

static inline uint64_t rs_hash_bytes(const void *data, size_t size, uint64_t seed)
{
    const char *at = data;
    uint64_t hash = rs_hash_pair(seed, size), words[2];
    for (; size >= sizeof words; size -= sizeof words, at += sizeof words) {
        memcpy(words, at, sizeof words);
        hash = rs_hash_pair(words[0] ^ hash, words[1]);
    }
    words[0] = words[1] = 0;
    if (size >= sizeof words[1]) {
        memcpy(&words[1], at, sizeof words[1]);
        size -= sizeof words[1];
        at += sizeof words[1];
    }
    while (size)
        words[0] = words[0] << 8 | (unsigned char)at[--size];
    return rs_hash_pair(words[0] ^ hash, words[1]);
}

#endif
