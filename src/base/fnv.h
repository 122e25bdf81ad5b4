/* SPDX-License-Identifier: MIT */
/* FNV-1a, for hashes that are stored. Unlike those of base/hash.h, it will never change. */
#ifndef RS_BASE_FNV_H
#define RS_BASE_FNV_H

#include "base/util.h"

#define RS_FNV_BASIS UINT64_C(0xcbf29ce484222325)

/* Goes on from `hash`, which starts as RS_FNV_BASIS. */
static inline uint64_t rs_fnv1a(uint64_t hash, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ (uint8_t)bytes[i]) * 0x100000001b3;
    return hash;
}

#endif
