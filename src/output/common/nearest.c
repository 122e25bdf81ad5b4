/* SPDX-License-Identifier: MIT */
#include "output/common/nearest.h"

#include <ctype.h>
#include <string.h>

#include "base/parse.h"

#define UNLIKE SIZE_MAX

enum {
    EDIT = 100, /* the distance of one wrong letter */
    SHORTEST_PART = 3,
};

struct rs_nearest rs_nearest_to(const char *typed)
{
    struct rs_nearest nearest = {0};
    for (size_t length = 0; *typed && !strchr("|,\r\n", *typed) && length + 1 < sizeof nearest.typed; typed++)
        if (!strchr("^$\\*+?()", *typed) && !(typed[0] == '.' && typed[1] == '*'))
            nearest.typed[length++] = *typed;
    return nearest;
}

/* "ns::Cart<int>::total<T>" is "ns::Cart::total", in `size` bytes at most. */
static void copy_outside_templates(char *out, size_t size, const char *name, size_t length)
{
    size_t used = 0, depth = 0;
    for (size_t i = 0; i < length && used + 1 < size; i++) {
        depth += name[i] == '<' && i;
        if (!depth)
            out[used++] = name[i];
        depth -= depth && name[i] == '>';
    }
    out[used] = '\0';
}

static const char *last_part(const char *name)
{
    const char *part = name;
    for (; *name; name++)
        if ((*name == ':' || *name == '.') && (isalpha((unsigned char)name[1]) || name[1] == '_'))
            part = name + 1;
    return part;
}

static size_t edits(const char *typed, const char *name)
{
    struct rs_suggestion suggestion = {.typed = typed};
    return rs_suggestion_offer(&suggestion, name) ? EDIT * suggestion.distance + 1 : UNLIKE;
}

/* A slip in the start of a longer name: "prase" for "parse_header". */
static size_t edits_at_start(const char *typed, const char *name)
{
    char start[RS_NEAREST_TEXT_SIZE] = "";
    memcpy(start, name, strnlen(name, strlen(typed)));
    size_t distance = edits(typed, start);
    return distance <= EDIT * (strlen(typed) / 5) + 1 ? distance + 3 * EDIT / 2 : UNLIKE;
}

static size_t distance_of(const char *typed, const char *name)
{
    size_t whole = edits(typed, name), part = edits(last_part(typed), last_part(name));
    size_t distance = RS_MIN(whole, part == UNLIKE ? UNLIKE : part + EDIT / 2);
    size_t shorter = RS_MIN(strlen(typed), strlen(name)), longer = RS_MAX(strlen(typed), strlen(name));
    /* The kernel cuts a thread's name short, and people leave out a part. */
    if (shorter >= SHORTEST_PART && (strcasestr(name, typed) || (2 * shorter > longer && strcasestr(typed, name))))
        distance = RS_MIN(distance, EDIT + RS_MIN(longer - shorter, (size_t)EDIT - 1) + 1);
    return distance == UNLIKE ? edits_at_start(typed, last_part(name)) : distance;
}

void rs_nearest_offer(struct rs_nearest *nearest, const char *name, size_t length)
{
    char bare[2 * RS_NEAREST_TEXT_SIZE];
    copy_outside_templates(bare, sizeof bare, name, length);
    bool is_same = length == strlen(nearest->typed) && memcmp(name, nearest->typed, length) == 0;
    struct rs_near_name offered = {name, length,
                                   !*nearest->typed ? UNLIKE
                                   : is_same        ? 0
                                                    : distance_of(nearest->typed, bare)};
    size_t place = 0;
    for (; place < nearest->count && nearest->items[place].distance <= offered.distance; place++)
        if (nearest->items[place].length == length && memcmp(nearest->items[place].name, name, length) == 0)
            return;
    if (offered.distance == UNLIKE || place == RS_MOST_NEAREST)
        return;
    nearest->count += nearest->count < RS_MOST_NEAREST;
    memmove(nearest->items + place + 1, nearest->items + place, (nearest->count - 1 - place) * sizeof offered);
    nearest->items[place] = offered;
}
