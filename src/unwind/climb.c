/* SPDX-License-Identifier: MIT */
#include "unwind/climb.h"

const struct rs_mapping *rs_climb_find_signed_code(const struct climb *climb, uint64_t *address)
{
    static const unsigned widths[] = {48, 47, 42, 39};
    for (size_t i = 0; i < RS_COUNT_OF(widths); i++) {
        uint64_t stripped = *address & ((UINT64_C(1) << widths[i]) - 1);
        const struct rs_mapping *mapping = find_code(climb, stripped);
        if (mapping) {
            *address = stripped;
            return mapping;
        }
    }
    return NULL;
}

bool rs_climb_locate_checked(const struct climb *climb, uint64_t address, struct site *site)
{
    if (!locate(climb, address, false, site))
        return false;
    enum rs_rule_kind kind = site->rule.kind;
    if (kind == RS_RULE_JIT || kind == RS_RULE_NO_FILE || kind == RS_RULE_OTHER_ARCH || kind == RS_RULE_SIGNAL ||
        kind == RS_RULE_ROOT)
        return true;
    if (site->rule.call_site == RS_SITE_NOT_EXAMINED)
        cached_rule(climb, site, false)->call_site = site->rule.call_site =
            rs_call_site_of(climb->arch, site->mapping->object, rs_mapping_offset(site->mapping, site->address));
    return site->rule.call_site != RS_SITE_NO_CALL;
}

enum rs_stack_end rs_climb_off_copy(const struct climb *climb, uint64_t address)
{
    if (climb->changed_stack || address - climb->walk->stack.start > RS_MAX_STACK_SIZE)
        return RS_STACK_OTHER_STACK;
    return climb->walk->copy_is_full ? RS_STACK_COPY_TOO_SMALL : RS_STACK_UNREADABLE;
}
