/* SPDX-License-Identifier: MIT */
/* The parser object, and the grouping of what it parsed. */
#include "eventname/parser.h"

#include <stdio.h>

#include "base/file.h"
#include "base/sized.h"

struct rs_event_parser *rs_event_parser_new(const struct rs_event_parser_options *options, struct rs_error *error)
{
    struct rs_event_parser_options ours;
    if (rs_sized_import(&ours, sizeof ours, options, "rs_event_parser_options", error) < 0)
        return NULL;
    const char *sysfs = ours.sysfs ? ours.sysfs : "/sys", *tracefs = ours.tracefs ? ours.tracefs : "";
    if (strlen(sysfs) > PATH_MAX / 2 || strlen(tracefs) > PATH_MAX / 2) {
        (void)rs_fail(error, ENAMETOOLONG, "the path of sysfs or tracefs is too long");
        return NULL;
    }
    struct rs_event_parser *parser = calloc(1, sizeof *parser);
    if (!parser || !(parser->pmus.sysfs = rs_arena_string(&parser->arena, sysfs, strlen(sysfs)))) {
        free(parser);
        (void)rs_fail_memory(error);
        return NULL;
    }
    parser->options = ours;
    parser->tracefs.mount = -1;
    snprintf(parser->tracefs.path, sizeof parser->tracefs.path, "%s", tracefs);
    return parser;
}

void rs_event_parser_free(struct rs_event_parser *parser)
{
    if (!parser)
        return;
    if (parser->markers)
        parser->markers->free(parser->markers);
    rs_pmus_free(&parser->pmus);
    rs_tracefs_close(&parser->tracefs);
    rs_vector_free(&parser->events);
    rs_arena_free(&parser->arena);
    rs_arena_free(&parser->scratch);
    free(parser);
}

size_t rs_event_parser_count(const struct rs_event_parser *parser)
{
    return parser->events.count;
}

const struct rs_event_spec *rs_event_parser_at(const struct rs_event_parser *parser, size_t position)
{
    return position < parser->events.count ? &parser->events.items[position]->spec : NULL;
}

const char *rs_event_parser_tracefs(struct rs_event_parser *parser, struct rs_error *error)
{
    return rs_tracefs_find(&parser->tracefs, error) < 0 ? NULL : parser->tracefs.path;
}

const char *rs_parser_keep(struct rs_event_parser *parser, const char *format, ...)
{
    struct rs_buffer buffer = {0};
    va_list arguments;
    va_start(arguments, format);
    rs_buffer_vprintf(&buffer, format, arguments);
    va_end(arguments);
    const char *text = rs_buffer_string(&buffer);
    const char *kept = buffer.failed ? NULL : rs_arena_string(&parser->arena, text, buffer.size);
    rs_buffer_free(&buffer);
    if (!kept)
        (void)rs_fail_memory(parser->text.error);
    return kept;
}

struct rs_parsed_event *rs_parser_add(struct rs_event_parser *parser, const char *name, struct rs_pmu *pmu)
{
    if (!name)
        return NULL;
    if (parser->events.count == RS_MOST_PARSED_EVENTS) {
        (void)rs_fail(parser->text.error, E2BIG, "more than %d events", RS_MOST_PARSED_EVENTS);
        return NULL;
    }
    struct rs_parsed_event *event = rs_arena_alloc(&parser->arena, sizeof *event);
    if (!event || !rs_vector_push(&parser->events, event)) {
        (void)rs_fail_memory(parser->text.error);
        return NULL;
    }
    memset(event, 0, sizeof *event);
    event->spec = (struct rs_event_spec){.name = name, .attr = &event->attr, .unit = "", .scale = 1};
    event->pmu = pmu;
    event->attr.type = pmu ? pmu->type : 0;
    return event;
}

uint64_t *rs_parsed_config(struct rs_parsed_event *event, unsigned word)
{
    static const size_t offsets[RS_CONFIG_WORDS] = {
        offsetof(struct perf_event_attr, config), offsetof(struct perf_event_attr, config1),
        offsetof(struct perf_event_attr, config2), RS_CONFIG3_OFFSET, RS_CONFIG3_OFFSET + 8};
    return &event->attr_words[offsets[word] / 8];
}

static int check_takes_filter(const struct rs_parsed_event *event, struct rs_error *error)
{
    if (event->takes_filter)
        return 0;
    int64_t address_filters;
    int result = event->pmu ? rs_file_read_number(&address_filters, "%s/nr_addr_filters", event->pmu->path) : -ENOENT;
    if (result == 0)
        return 0;
    if (result != -ENOENT)
        return rs_fail(error, -result, "cannot read %s/nr_addr_filters: %s", event->pmu->path, strerror(-result));
    return rs_fail(error, EINVAL, "%s takes no filter; only tracepoints, probes and tracing PMUs do", event->spec.name);
}

int rs_parser_add_filter(struct rs_event_parser *parser, struct rs_parsed_event *event, const char *filter)
{
    int result = check_takes_filter(event, parser->text.error);
    if (result < 0)
        return result;
    const char *earlier = event->spec.filter, *joined;
    if (!earlier)
        joined = rs_parser_keep(parser, "%s", filter);
    else if (event->takes_filter)
        joined = rs_parser_keep(parser, "(%s) && (%s)", earlier, filter);
    else
        joined = rs_parser_keep(parser, "%s,%s", earlier, filter);
    if (!joined)
        return -ENOMEM;
    event->spec.filter = joined;
    return 0;
}

int rs_event_parser_filter(struct rs_event_parser *parser, const char *filter, struct rs_error *error)
{
    if (parser->events.count == 0)
        return rs_fail(error, EINVAL, "a filter must follow the event that it is for");
    int result = 0;
    for (size_t i = parser->last_text_start; i < parser->events.count && result == 0; i++)
        result = check_takes_filter(parser->events.items[i], error);
    parser->text.error = error;
    for (size_t i = parser->last_text_start; i < parser->events.count && result == 0; i++)
        result = rs_parser_add_filter(parser, parser->events.items[i], filter);
    return result;
}

/* The kernel schedules a group on one PMU; events that need none of its counters may join any. */
static const struct rs_pmu *counter_pmu(const struct rs_parsed_event *event)
{
    return event->pmu && (event->pmu->is_core || event->pmu->machine_wide) ? event->pmu : NULL;
}

static bool must_split(struct rs_parsed_event *const *members, size_t count)
{
    const struct rs_pmu *seen = NULL;
    for (size_t i = 0; i < count; i++) {
        const struct rs_pmu *pmu = counter_pmu(members[i]);
        if (pmu && seen && pmu != seen && (members[i]->is_one_of_several || (pmu->is_core && seen->is_core)))
            return true;
        seen = pmu ? pmu : seen;
    }
    return false;
}

/* Moves the members that share the first one's PMU to the front, keeping every order. Returns their count. */
static size_t gather_same_pmu(struct rs_parsed_event **members, size_t count)
{
    size_t gathered = 1;
    for (size_t i = 1; i < count; i++) {
        struct rs_parsed_event *member = members[i];
        if (counter_pmu(member) != counter_pmu(members[0]))
            continue;
        memmove((void *)(members + gathered + 1), (void *)(members + gathered), (i - gathered) * sizeof *members);
        members[gathered++] = member;
    }
    return gathered;
}

static void complete(const struct rs_event_parser *parser, struct rs_parsed_event *event)
{
    const struct rs_pmu *pmu = event->pmu;
    event->attr.size = sizeof event->attr;
    for (unsigned word = 3; word < RS_CONFIG_WORDS; word++) {
        if (*rs_parsed_config(event, word))
            event->attr.size = RS_MAX(event->attr.size, RS_CONFIG3_OFFSET + (word - 2) * 8);
    }
    if (event->attr.type == PERF_TYPE_SOFTWARE && event->attr.config <= PERF_COUNT_SW_TASK_CLOCK) {
        event->spec.unit = "msec";
        event->spec.scale = 1e-6;
    }
    if (!pmu)
        return;
    event->spec.pmu = pmu->name;
    event->spec.machine_wide = pmu->machine_wide;
    if (!event->spec.cpus && (!pmu->is_core || rs_pmus_hybrid(&parser->pmus)))
        event->spec.cpus = pmu->cpus;
}

static int form_groups(struct rs_event_parser *parser, size_t first, const struct rs_group_syntax *group)
{
    struct rs_parsed_event **events = parser->events.items;
    size_t end = parser->events.count;
    const char *name = group->name ? rs_parser_keep(parser, "%s", group->name) : NULL;
    if (group->name && !name)
        return -ENOMEM;
    bool splits = group->braced && must_split(events + first, end - first);
    for (size_t leader = first, size; leader < end; leader += size) {
        size = !group->braced ? 1 : splits ? gather_same_pmu(events + leader, end - leader) : end - leader;
        for (size_t i = leader; i < leader + size; i++) {
            events[i]->spec.leader = leader;
            events[i]->spec.group_size = size;
            events[i]->spec.group_name = name;
            rs_modifiers_apply(events[i], group->modifiers, i == leader);
            complete(parser, events[i]);
        }
    }
    return 0;
}

static int add_group(struct rs_event_parser *parser, const struct rs_group_syntax *group)
{
    size_t first = parser->events.count;
    int result = 0;
    for (struct rs_event_syntax *event = group->events; event && result == 0; event = event->next)
        result = rs_resolve_event(parser, event);
    if (result == 0)
        result = rs_modifiers_check(&parser->text, group->modifiers, group->modifiers_at);
    return result < 0 ? result : form_groups(parser, first, group);
}

static int add_groups(struct rs_event_parser *parser)
{
    struct rs_group_syntax group;
    int result = rs_pmus_load(&parser->pmus, parser->text.error);
    while (result == 0 && (result = rs_syntax_next_group(&parser->text, &group)) > 0)
        result = add_group(parser, &group);
    return result;
}

int rs_event_parser_parse(struct rs_event_parser *parser, const char *text, struct rs_error *error)
{
    if (strnlen(text, RS_LONGEST_EVENT_TEXT + 1) > RS_LONGEST_EVENT_TEXT)
        return rs_fail(error, E2BIG, "the event list is longer than %d bytes", RS_LONGEST_EVENT_TEXT);
    /* A list that was saved on Windows may begin with a byte order mark, which no message could show. */
    if (strncmp(text, "\xef\xbb\xbf", 3) == 0)
        text += 3;
    /* Some look-ups fail before another succeeds, and the caller's error is written only on failure. */
    struct rs_error failure = {0};
    size_t first = parser->events.count;
    parser->text = (struct rs_event_text){.text = text, .scratch = &parser->scratch, .error = &failure};
    int result = add_groups(parser);
    parser->text = (struct rs_event_text){0};
    rs_arena_reset(&parser->scratch);

    if (result == 0 && parser->events.count == first)
        result = rs_fail(&failure, EINVAL, "the event list is empty");
    if (result < 0) {
        parser->events.count = first;
        if (error)
            *error = failure;
        return -failure.code;
    }
    parser->last_text_start = first;
    return (int)(parser->events.count - first);
}

const struct rs_event_spec *rs_event_parser_parse_one(struct rs_event_parser *parser, const char *text,
                                                      struct rs_error *error)
{
    size_t position = rs_event_parser_count(parser);
    int count = rs_event_parser_parse(parser, text, error);
    if (count > 1)
        rs_error_set(error, E2BIG, "that is %d events; name each on its own", count);
    return count == 1 ? rs_event_parser_at(parser, position) : NULL;
}
