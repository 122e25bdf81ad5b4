/* SPDX-License-Identifier: MIT */
#include "profile/core_kinds.h"

#include "base/hash.h"
#include "eventname/generic.h"

size_t rs_core_kind_length(const char *name)
{
    static const char *const families[] = {"cpu_core", "cpu_atom", "cpu_lowpower", "armv7_",
                                           "armv8_",   "armv9_",   "apple_"};
    for (size_t i = 0; name && i < RS_COUNT_OF(families); i++)
        if (strncmp(name, families[i], strlen(families[i])) == 0)
            return strcspn(name, "/") + (strchr(name, '/') != NULL);
    return 0;
}

void rs_put_whole_name(struct rs_buffer *out, const char *name)
{
    size_t kind = rs_core_kind_length(name);
    const char *rest = name + kind;
    size_t length = strcspn(rest, kind ? "/" : "");
    rs_buffer_add(out, rest, length);
    if (rest[length] && rest[length + 1])
        rs_buffer_printf(out, ":%s", rest + length + 1);
}

static bool is_generic(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

/* 0 for an event that is for any core. A file without names has the PMU's type in the top half of `config`. */
static uint64_t core_of(const struct rs_header_event *event)
{
    size_t kind = rs_core_kind_length(event->name);
    return kind ? rs_hash_bytes(event->name, kind, 0) : is_generic(&event->attr) ? event->attr.config >> 32 : 0;
}

/* Equal for events that count the same thing. */
static uint64_t subject_of(const struct rs_header_event *event)
{
    const struct perf_event_attr *attr = &event->attr;
    char generic[RS_GENERIC_NAME_SIZE];
    const char *name = generic;
    if (!is_generic(attr) || !rs_generic_name((struct rs_generic_event){attr->type, (uint32_t)attr->config}, generic))
        name = event->name + rs_core_kind_length(event->name);
    return rs_hash_bytes(name, strcspn(name, ":/"), 2U * attr->exclude_user + attr->exclude_kernel);
}

uint32_t *rs_find_wholes(const struct rs_header *header, bool is_merged)
{
    struct rs_map counts = {0}, firsts = {0};
    uint32_t *wholes = calloc(header->events.count + 1, sizeof *wholes);
    for (uint32_t i = 0; wholes && i < header->events.count; i++) {
        const struct rs_header_event *event = &header->events.items[i];
        wholes[i] = i;
        if (!core_of(event) && !(is_merged && is_generic(&event->attr)))
            continue;
        /* An event may be asked for twice: the Nth on one kind of core goes with the Nth on another. */
        uint64_t subject = subject_of(event);
        struct rs_map_entry *count = rs_map_insert(&counts, rs_hash_pair(subject, core_of(event)));
        struct rs_map_entry *first = count ? rs_map_insert(&firsts, rs_hash_pair(subject, count->value++)) : NULL;
        if (!first) {
            free(wholes);
            wholes = NULL;
        } else if (first->value) {
            wholes[i] = (uint32_t)first->value - 1;
        } else {
            first->value = i + 1;
        }
    }
    rs_map_free(&counts);
    rs_map_free(&firsts);
    return wholes;
}
