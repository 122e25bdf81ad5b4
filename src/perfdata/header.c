/* SPDX-License-Identifier: MIT */
#include "perfdata/header.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include <ringside/event_name.h>

#include "base/parse.h"
#include "perfdata/tracing.h"

void rs_header_free(struct rs_header *header)
{
    for (size_t i = 0; i < header->events.count; i++)
        rs_vector_free(&header->events.items[i].ids);
    for (size_t i = 0; i < header->files.count; i++)
        rs_vector_free(&header->files.items[i].symbols);
    rs_vector_free(&header->events);
    rs_vector_free(&header->command_line);
    rs_vector_free(&header->pmus);
    rs_vector_free(&header->build_ids);
    rs_vector_free(&header->notes);
    rs_vector_free(&header->sections);
    rs_vector_free(&header->details);
    rs_vector_free(&header->files);
    rs_map_free(&header->event_by_id);
    rs_arena_free(&header->arena);
    *header = (struct rs_header){0};
}

const char *rs_header_text(struct rs_header *header, const char *text)
{
    return rs_arena_string(&header->arena, text, strlen(text));
}

int rs_header_blob(struct rs_header *header, struct rs_blob *blob, const void *data, size_t size,
                   struct rs_error *error)
{
    char *copy = rs_arena_alloc(&header->arena, size + 1);
    if (!copy)
        return rs_fail_memory(error);
    if (size)
        memcpy(copy, data, size);
    copy[size] = '\0';
    *blob = (struct rs_blob){copy, size};
    return 0;
}

/* Replaces *text, unless it is NULL, by the header's own copy. */
static bool adopt(struct rs_header *header, const char **text)
{
    return !*text || (*text = rs_header_text(header, *text));
}

int rs_header_add_event(struct rs_header *header, const struct perf_event_attr *attr, const char *name,
                        struct rs_error *error)
{
    if (header->events.count == RS_MAX_EVENTS)
        return rs_fail(error, E2BIG, "more events than the limit of %d", RS_MAX_EVENTS);
    struct rs_header_event event = {.name = name, .leader = (uint32_t)header->events.count};
    size_t size = RS_MIN(attr->size ? attr->size : sizeof *attr, sizeof event.whole_attr);
    memcpy(&event.whole_attr, attr, size);
    event.attr.size = (uint32_t)RS_MAX(size, PERF_ATTR_SIZE_VER0);
    /* A field from a newer kernel leaves the layout right for those that we know. */
    rs_layout_init(&event.layout, &event.attr, NULL);
    /* For a sample with no period perf takes this member, even where it holds a frequency. */
    event.layout.period = RS_MAX(event.attr.sample_period, 1);
    if (!adopt(header, &event.name) || !rs_vector_push(&header->events, event))
        return rs_fail_memory(error);
    return (int)event.leader;
}

bool rs_header_points_at_probe(const struct rs_header *header, const struct perf_event_attr *attr)
{
    for (size_t i = 0; attr->config1 && i < header->pmus.count; i++) {
        const struct rs_header_pmu *pmu = &header->pmus.items[i];
        if (pmu->type == attr->type && (strcmp(pmu->name, "uprobe") == 0 || strcmp(pmu->name, "kprobe") == 0))
            return true;
    }
    return false;
}

int rs_header_add_id(struct rs_header *header, uint32_t event, uint64_t id, struct rs_error *error)
{
    if (event >= header->events.count)
        return rs_fail(error, EINVAL, "there is no event %" PRIu32, event);
    if (rs_header_event_of_id(header, id) == event)
        return 0;
    if (header->event_by_id.count == RS_MAX_EVENT_IDS)
        return rs_fail(error, E2BIG, "more event ids than the limit of %u", RS_MAX_EVENT_IDS);
    struct rs_header_event *owner = &header->events.items[event];
    struct rs_map_entry *entry = rs_vector_reserve(&owner->ids, 1) ? rs_map_insert(&header->event_by_id, id) : NULL;
    if (!entry)
        return rs_fail_memory(error);
    entry->value = event;
    owner->ids.items[owner->ids.count++] = id;
    return 0;
}

int rs_header_add_group(struct rs_header *header, uint32_t leader, uint32_t members, const char *name,
                        struct rs_error *error)
{
    if (!members || leader >= header->events.count || members > header->events.count - leader)
        return rs_fail(error, EINVAL, "a group names events that do not exist");
    struct rs_header_event *group = &header->events.items[leader];
    uint64_t counters = 0;
    for (uint32_t i = 0; i < members; i++) {
        if (group[i].members || group[i].leader != leader + i)
            return rs_fail(error, EINVAL, "an event is in two groups");
        counters |= group[i].layout.branch_sample_type & PERF_SAMPLE_BRANCH_COUNTERS;
    }
    if (!adopt(header, &name))
        return rs_fail_memory(error);
    group->members = members;
    group->group_name = name;
    for (uint32_t i = 0; i < members; i++) {
        group[i].leader = leader;
        group[i].layout.branch_sample_type |= counters;
    }
    return 0;
}

const char *rs_header_event_name(const struct rs_header_event *event, char room[RS_EVENT_NAME_ROOM])
{
    if (event->name)
        return event->name;
    rs_event_attr_name(&event->attr, room, RS_EVENT_NAME_ROOM);
    return room;
}

int rs_header_add_build_id(struct rs_header *header, const char *path, uint16_t cpumode, const void *bytes, size_t size,
                           struct rs_error *error)
{
    struct rs_header_build_id build_id = {
        .path = path, .pid = -1, .cpumode = cpumode, .exact_size = true, .size = RS_MIN(size, RS_BUILD_ID_ROOM)};
    memcpy(build_id.bytes, bytes, build_id.size);
    if (!adopt(header, &build_id.path) || !rs_vector_push(&header->build_ids, build_id))
        return rs_fail_memory(error);
    return 0;
}

static struct rs_header_pair *find_note(const struct rs_header *header, const char *key)
{
    for (size_t i = 0; i < header->notes.count; i++)
        if (!strcmp(header->notes.items[i].key, key))
            return &header->notes.items[i];
    return NULL;
}

int rs_header_set_note(struct rs_header *header, const char *key, const char *value, struct rs_error *error)
{
    struct rs_header_pair *note = find_note(header, key);
    if (note && !strcmp(note->value, value))
        return 0;
    if (!note && header->notes.count == RS_MAX_NOTES)
        return rs_fail(error, E2BIG, "more notes than the limit of %d", RS_MAX_NOTES);
    if (!adopt(header, &value))
        return rs_fail_memory(error);
    if (note)
        note->value = value;
    else if (!adopt(header, &key) || !rs_vector_push(&header->notes, (struct rs_header_pair){key, value}))
        return rs_fail_memory(error);
    return 0;
}

int rs_header_set_note_number(struct rs_header *header, const char *key, uint64_t value, struct rs_error *error)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, value);
    return rs_header_set_note(header, key, text, error);
}

const char *rs_header_note(const struct rs_header *header, const char *key)
{
    const struct rs_header_pair *note = find_note(header, key);
    return note ? note->value : NULL;
}

bool rs_header_note_number(const struct rs_header *header, const char *key, uint64_t *value)
{
    const char *text = rs_header_note(header, key);
    return text && rs_parse_number(text, value, NULL) == 0;
}

static struct rs_header_section *find_section(const struct rs_header *header, const char *tag)
{
    for (size_t i = 0; i < header->sections.count; i++)
        if (!strcmp(header->sections.items[i].tag, tag))
            return &header->sections.items[i];
    return NULL;
}

int rs_header_set_section(struct rs_header *header, const char *tag, uint32_t version, const void *data, size_t size,
                          struct rs_error *error)
{
    struct rs_header_section section = {.version = version}, *old = find_section(header, tag);
    if ((size_t)snprintf(section.tag, sizeof section.tag, "%s", tag) >= sizeof section.tag)
        return rs_fail(error, EINVAL, "the section tag %s is too long", tag);
    if (!old && header->sections.count == RS_MAX_SECTIONS)
        return rs_fail(error, E2BIG, "more sections than the limit of %d", RS_MAX_SECTIONS);
    int result = rs_header_blob(header, &section.contents, data, size, error);
    if (result < 0)
        return result;
    if (old)
        *old = section;
    else if (!rs_vector_push(&header->sections, section))
        return rs_fail_memory(error);
    return 0;
}

const struct rs_header_section *rs_header_section(const struct rs_header *header, const char *tag)
{
    return find_section(header, tag);
}

static int copy_events(struct rs_header *to, const struct rs_header *from, struct rs_error *error)
{
    int result = 0;
    for (uint32_t i = 0; i < from->events.count && result >= 0; i++) {
        const struct rs_header_event *event = &from->events.items[i];
        result = rs_header_add_event(to, &event->attr, event->name, error);
        for (size_t j = 0; j < event->ids.count && result >= 0; j++)
            result = rs_header_add_id(to, i, event->ids.items[j], error);
    }
    for (uint32_t i = 0; i < from->events.count && result >= 0; i++) {
        const struct rs_header_event *event = &from->events.items[i];
        if (event->members)
            result = rs_header_add_group(to, i, event->members, event->group_name, error);
    }
    return RS_MIN(result, 0);
}

static bool copy_machine(struct rs_header *to, const struct rs_header *from)
{
    to->cpus_available = from->cpus_available;
    to->cpus_online = from->cpus_online;
    to->total_memory_kib = from->total_memory_kib;
    to->clock = from->clock;
    to->hostname = from->hostname;
    to->os_release = from->os_release;
    to->version = from->version;
    to->arch = from->arch;
    to->cpu_description = from->cpu_description;
    to->cpuid = from->cpuid;
    bool good = adopt(to, &to->hostname) && adopt(to, &to->os_release) && adopt(to, &to->version) &&
                adopt(to, &to->arch) && adopt(to, &to->cpu_description) && adopt(to, &to->cpuid);
    for (size_t i = 0; i < from->command_line.count && good; i++) {
        const char *word = from->command_line.items[i];
        good = adopt(to, &word) && rs_vector_push(&to->command_line, word);
    }
    for (size_t i = 0; i < from->pmus.count && good; i++) {
        struct rs_header_pmu pmu = from->pmus.items[i];
        good = adopt(to, &pmu.name) && rs_vector_push(&to->pmus, pmu);
    }
    for (size_t i = 0; i < from->build_ids.count && good; i++) {
        struct rs_header_build_id build_id = from->build_ids.items[i];
        good = adopt(to, &build_id.path) && rs_vector_push(&to->build_ids, build_id);
    }
    return good;
}

int rs_header_copy(struct rs_header *to, const struct rs_header *from, struct rs_error *error)
{
    int result = copy_machine(to, from) ? copy_events(to, from, error) : rs_fail_memory(error);
    if (!result && from->tracing_data.size)
        result = rs_tracing_data_set(to, from->tracing_data.data, from->tracing_data.size, error);
    for (size_t i = 0; i < from->notes.count && !result; i++)
        result = rs_header_set_note(to, from->notes.items[i].key, from->notes.items[i].value, error);
    for (size_t i = 0; i < from->sections.count && !result; i++) {
        const struct rs_header_section *section = &from->sections.items[i];
        const struct rs_blob *contents = &section->contents;
        result = rs_header_set_section(to, section->tag, section->version, contents->data, contents->size, error);
    }
    if (result < 0)
        rs_header_free(to);
    return result;
}
