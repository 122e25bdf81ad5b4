/* SPDX-License-Identifier: MIT */
#include "output/counts/list.h"

#include "count/catalog.h"
#include "eventname/marker.h"
#include "output/common/escape.h"

enum {
    DESCRIPTION_COLUMN = 52
};

void rs_list_begin(struct rs_list_writer *writer)
{
    writer->json = (struct rs_json){.out = writer->out, .line_depth = 1};
    if (writer->as_json)
        rs_json_array(&writer->json, NULL);
}

void rs_list_end(struct rs_list_writer *writer)
{
    if (writer->as_json)
        rs_json_close(&writer->json);
}

static void add_member(struct rs_json *json, const char *key, const char *text)
{
    if (text)
        rs_json_string(json, key, text);
}

/* The keys are those of perf list --json. */
static void add_json(struct rs_json *json, const struct rs_event_entry *entry, bool supported)
{
    rs_json_object(json, NULL);
    add_member(json, "EventName", entry->name);
    add_member(json, "EventAlias", entry->alias);
    add_member(json, "EventType", rs_catalog_kind_name(entry->kind));
    add_member(json, "Unit", entry->pmu);
    add_member(json, "BriefDescription", entry->description);
    add_member(json, "Encoding", entry->encoding);
    rs_json_bool(json, "Supported", supported);
    rs_json_close(json);
}

static const char *heading(enum rs_event_kind kind)
{
    if (kind == RS_EVENT_MARKER)
        return "USDT markers";
    switch (kind) {
    case RS_EVENT_HARDWARE:
        return "Hardware events";
    case RS_EVENT_SOFTWARE:
        return "Software events";
    case RS_EVENT_CACHE:
        return "Cache events";
    case RS_EVENT_PMU:
        return "Events that the kernel's PMUs name";
    case RS_EVENT_TRACEPOINT:
        return "Tracepoints";
    default:
        return "Events of the tool and of the processor's vendor";
    }
}

static void add_line(struct rs_list_writer *writer, const struct rs_event_entry *entry, bool supported)
{
    struct rs_buffer *out = writer->out;
    if (entry->kind != writer->last_kind)
        rs_buffer_printf(out, "%s%s\n", writer->last_kind ? "\n" : "", heading(entry->kind));
    writer->last_kind = entry->kind;

    size_t start = out->size;
    rs_buffer_printf(out, "  %s%s%s%s", entry->name, entry->alias ? " OR " : "", entry->alias ? entry->alias : "",
                     supported ? "" : " <not supported>");
    const char *detail = writer->encodings && entry->encoding ? entry->encoding
                         : writer->descriptions               ? entry->description
                                                              : NULL;
    if (detail && *detail) {
        rs_buffer_fill(out, ' ', DESCRIPTION_COLUMN - RS_MIN(out->size - start, (size_t)DESCRIPTION_COLUMN - 2));
        rs_escape(out, RS_ESCAPE_TERMINAL, detail);
    }
    rs_buffer_char(out, '\n');
}

void rs_list_add(struct rs_list_writer *writer, const struct rs_event_entry *entry, bool supported)
{
    if (writer->as_json)
        add_json(&writer->json, entry, supported);
    else if (writer->names_only)
        rs_buffer_printf(writer->out, "%s\n", entry->name);
    else
        add_line(writer, entry, supported);
}
