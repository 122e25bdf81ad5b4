/* SPDX-License-Identifier: MIT */
/* Rules by (object, offset), so that every process that maps a file shares them. One thread at a time. */
#ifndef RS_UNWIND_RULE_CACHE_H
#define RS_UNWIND_RULE_CACHE_H

#include "unwind/rule.h"

/* 1 MiB. */
#define RS_RULE_CACHE_BITS 14

struct rs_cached_rule {
    const struct rs_object *object;
    uint64_t key;
    struct rs_rule rule;
};

/* All zeroes is empty. The newer of a set's two rules is first. */
struct rs_rule_cache {
    struct rs_cached_rule sets[1 << RS_RULE_CACHE_BITS][2];
};

/* The rule is valid until the next look-up. */
static inline struct rs_rule *rs_rule_cache_get(struct rs_rule_cache *cache, const struct rs_arch *arch,
                                                struct rs_object *object, uint64_t offset, bool exact)
{
    uint64_t key = offset << 2 | (uint64_t)arch->is_32_bit << 1 | exact;
    struct rs_cached_rule *set =
        cache->sets[(key + (uintptr_t)object) * 0x9e3779b97f4a7c15 >> (64 - RS_RULE_CACHE_BITS)];
    if (RS_LIKELY(set[0].key == key && set[0].object == object))
        return &set[0].rule;
    if (set[1].key == key && set[1].object == object)
        return &set[1].rule;
    set[1] = set[0];
    set[0] = (struct rs_cached_rule){object, key, rs_rule_for(arch, object, offset, exact)};
    return &set[0].rule;
}

#endif
