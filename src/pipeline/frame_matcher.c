/* SPDX-License-Identifier: MIT */
#include "pipeline/frame_matcher.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "object/object.h"
#include "symbol/plain_name.h"
#include "symbol/symbolizer.h"

enum {
    IS_KNOWN = 0x100,
    MOST_ADDRESSES = 1 << 19, /* so that memory does not grow with the recording */
};

/* Some outputs show a symbol's version and some do not, so either spelling will do. */
static unsigned match_spellings(struct rs_frame_matcher *matcher, const char *name)
{
    unsigned matches = rs_filter_match(matcher->filter, name);
    struct rs_plain_name plain = rs_plain_name(name);
    if (!plain.text[plain.length])
        return matches;
    char *copy = strndup(plain.text, plain.length);
    matcher->failed |= !copy;
    matches |= copy ? rs_filter_match(matcher->filter, copy) : 0;
    free(copy);
    return matches;
}

unsigned rs_match_name(struct rs_frame_matcher *matcher, const char *name)
{
    struct rs_map_entry *entry = rs_map_insert(&matcher->by_name, (uintptr_t)name);
    matcher->failed |= !entry;
    if (entry && !entry->value)
        entry->value = IS_KNOWN | match_spellings(matcher, name);
    return entry ? (unsigned)entry->value - IS_KNOWN : 0;
}

static unsigned match_unnamed(const struct rs_frame_matcher *matcher, const struct rs_object *object)
{
    char name[NAME_MAX + 3];
    snprintf(name, sizeof name, object->name[0] == '[' ? "%s" : "[%s]", object->name);
    return rs_filter_match(matcher->filter, name);
}

static unsigned look_up(struct rs_frame_matcher *matcher, struct rs_object *object, uint32_t epoch, uint64_t offset)
{
    struct rs_symbol symbol = {0};
    matcher->failed |= rs_symbolize(matcher->symbolizer, object, epoch, offset, RS_SYMBOLIZE_INLINE, &symbol) < 0;
    unsigned inlined = 0;
    for (uint32_t i = 0; i < symbol.inline_count; i++)
        inlined |= symbol.inlines[i].name ? rs_match_name(matcher, symbol.inlines[i].name) : 0;
    /* As in perf, a parent is a symbol. */
    return (inlined & ~(unsigned)RS_MATCH_PARENT) |
           (symbol.function.name ? rs_match_name(matcher, symbol.function.name) : match_unnamed(matcher, object));
}

unsigned rs_match_address(struct rs_frame_matcher *matcher, struct rs_object *object, uint32_t epoch, uint64_t offset)
{
    if (!object)
        return rs_match_name(matcher, "[unknown]");
    if (matcher->by_address.count >= MOST_ADDRESSES)
        rs_map_free(&matcher->by_address);
    struct rs_map_entry *entry = rs_map_insert(&matcher->by_address, offset + rs_hash_pair((uintptr_t)object, epoch));
    matcher->failed |= !entry;
    if (entry && !entry->value)
        entry->value = IS_KNOWN | look_up(matcher, object, epoch, offset);
    return entry ? (unsigned)entry->value - IS_KNOWN : 0;
}

void rs_frame_matcher_free(struct rs_frame_matcher *matcher)
{
    rs_map_free(&matcher->by_address);
    rs_map_free(&matcher->by_name);
}
