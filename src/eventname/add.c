/* SPDX-License-Identifier: MIT */
#include "eventname/add.h"

#include "base/error.h"
#include "event/event.h"

struct rs_event *rs_event_list_add_spec(struct rs_event_list *list, const struct rs_event_spec *spec,
                                        struct rs_event *leader, uint32_t flags, struct rs_error *error)
{
    struct rs_cpus *cpus = spec->cpus ? rs_cpus_parse(spec->cpus, error) : NULL;
    if (spec->cpus && !cpus)
        return NULL;
    struct rs_event_options options = {
        .size = sizeof options,
        .name = spec->name,
        .filter = spec->filter,
        .probe = spec->probe,
        .cpus = cpus,
        .leader = leader,
        .flags = flags,
    };
    struct rs_event *event = rs_event_list_add(list, spec->attr, &options, error);
    if (event)
        event->is_uprobe = rs_tracepoint_is_uprobe(spec->tracepoint);
    rs_cpus_unref(cpus);
    return event;
}

int rs_event_list_add_parsed(struct rs_event_list *list, const struct rs_event_parser *parser, struct rs_error *error)
{
    struct rs_error failure;
    size_t base = rs_event_list_count(list), count = rs_event_parser_count(parser);
    for (size_t i = 0; i < count; i++) {
        const struct rs_event_spec *spec = rs_event_parser_at(parser, i);
        struct rs_event *leader = spec->leader == i ? NULL : rs_event_list_at(list, base + spec->leader);
        uint32_t flags = (spec->machine_wide ? RS_EVENT_SYSTEM_WIDE | RS_EVENT_COUNT_ONLY : 0) |
                         (spec->choices & RS_CHOSE_CPUS ? RS_EVENT_CONFINED : 0);
        if (rs_event_list_add_spec(list, spec, leader, flags, &failure))
            continue;
        while (i > 0)
            rs_event_list_remove(list, rs_event_list_at(list, base + --i), NULL);
        return rs_fail(error, failure.code, "%s", failure.message);
    }
    return (int)count;
}

int rs_event_list_parse(struct rs_event_list *list, const char *text, struct rs_error *error)
{
    struct rs_event_parser *parser = rs_event_parser_new(NULL, error);
    int result = parser ? rs_event_parser_parse(parser, text, error) : -ENOMEM;
    if (result >= 0)
        result = rs_event_list_add_parsed(list, parser, error);
    rs_event_parser_free(parser);
    return result;
}
