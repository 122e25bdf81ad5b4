/* SPDX-License-Identifier: MIT */
/* Makes tracing data from this machine's tracefs. */
#include <endian.h>
#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include <ringside/event_name.h>

#include "base/file.h"
#include "perfdata/marker_fields.h"

#define MAX_FORMAT_SIZE RS_MIB

/* Finds "system/event" for a tracepoint: from its name if that is right, or else by looking at every id. */
static bool find_folder(const char *tracefs, const struct rs_header_event *event, char *folder, size_t size)
{
    int64_t id;
    const char *colon = event->name ? strchr(event->name, ':') : NULL;
    if (colon) {
        snprintf(folder, size, "%.*s/%.*s", (int)(colon - event->name), event->name, (int)strcspn(colon + 1, ":/"),
                 colon + 1);
        if (!rs_file_read_number(&id, "%s/events/%s/id", tracefs, folder) && (uint64_t)id == event->attr.config)
            return true;
    }
    char pattern[PATH_MAX];
    glob_t paths;
    snprintf(pattern, sizeof pattern, "%s/events/*/*/id", tracefs);
    if (glob(pattern, GLOB_NOSORT, NULL, &paths) != 0)
        return false;
    bool found = false;
    for (size_t i = 0; i < paths.gl_pathc && !found; i++) {
        const char *path = paths.gl_pathv[i], *name = path + strlen(tracefs) + strlen("/events/");
        found = !rs_file_read_number(&id, "%s", path) && (uint64_t)id == event->attr.config;
        snprintf(folder, size, "%.*s", (int)(strlen(name) - strlen("/id")), name);
    }
    globfree(&paths);
    return found;
}

/* Appends a file of tracefs's events folder, after its size. */
static int add_file(struct rs_buffer *out, const char *tracefs, const char *name, const char *ending,
                    struct rs_error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/events/%s%s", tracefs, name, ending);
    rs_buffer_u64(out, 0);
    size_t start = out->size;
    int result = rs_file_load(path, MAX_FORMAT_SIZE, out, error);
    uint64_t size = out->size - start;
    if (!out->failed)
        memcpy(out->data + start - sizeof size, &size, sizeof size);
    return result;
}

static bool is_first_use(const struct rs_header *header, size_t index)
{
    const struct perf_event_attr *attr = &header->events.items[index].attr;
    for (size_t i = 0; i < index && attr->type == PERF_TYPE_TRACEPOINT; i++)
        if (header->events.items[i].attr.type == attr->type && header->events.items[i].attr.config == attr->config)
            return false;
    return attr->type == PERF_TYPE_TRACEPOINT;
}

/* Each tracepoint is written as a system of its own, which the format allows. */
static int add_system(struct rs_buffer *out, const char *tracefs, const struct rs_header_event *event,
                      struct rs_error *error)
{
    char folder[2 * NAME_MAX + 2];
    if (!find_folder(tracefs, event, folder, sizeof folder))
        return rs_fail(error, ENOENT, "tracefs has no tracepoint with the id %" PRIu64, (uint64_t)event->attr.config);
    const char *marker = strstr(folder, "_sdt_");
    bool is_ours = marker && strncmp(folder, RS_MARKER_GROUP_PREFIX, strlen(RS_MARKER_GROUP_PREFIX)) == 0;
    const char *system = is_ours ? marker + 1 : folder;
    rs_buffer_add(out, system, strcspn(system, "/"));
    rs_buffer_char(out, '\0');
    rs_buffer_u32(out, 1);
    return add_file(out, tracefs, folder, "/format", error);
}

/* The kernel's constant strings, if a format has a field that may point to one and they can be read. */
static void add_constant_strings(struct rs_buffer *out, const char *tracefs)
{
    static const char pointer_field[] = "field:const char *";
    char path[PATH_MAX];
    struct rs_buffer strings = {0};
    snprintf(path, sizeof path, "%s/printk_formats", tracefs);
    if (!out->failed && memmem(out->data, out->size, pointer_field, sizeof pointer_field - 1) &&
        rs_file_load(path, MAX_FORMAT_SIZE, &strings, NULL) < 0)
        strings.size = 0;
    rs_buffer_u32(out, (uint32_t)strings.size);
    rs_buffer_add(out, strings.data, strings.size);
    rs_buffer_free(&strings);
}

static int write_data(struct rs_buffer *out, const struct rs_header *header, const char *tracefs, uint32_t count,
                      struct rs_error *error)
{
    static const char *const ring_formats[] = {"header_page", "header_event"};
    rs_buffer_add(out, RS_TRACING_MAGIC "0.6", sizeof RS_TRACING_MAGIC "0.6");
    rs_buffer_char(out, BYTE_ORDER == BIG_ENDIAN);
    rs_buffer_char(out, sizeof(long));
    rs_buffer_u32(out, (uint32_t)sysconf(_SC_PAGESIZE));
    int result = 0;
    for (size_t i = 0; i < RS_COUNT_OF(ring_formats) && !result; i++) {
        rs_buffer_add(out, ring_formats[i], strlen(ring_formats[i]) + 1);
        result = add_file(out, tracefs, ring_formats[i], "", error);
    }
    rs_buffer_u32(out, 0); /* ftrace's own formats */
    rs_buffer_u32(out, count);
    for (size_t i = 0; i < header->events.count && !result; i++)
        if (is_first_use(header, i))
            result = add_system(out, tracefs, &header->events.items[i], error);
    rs_buffer_u32(out, 0); /* kallsyms */
    add_constant_strings(out, tracefs);
    rs_buffer_u64(out, 0); /* saved command names */
    return !result && out->failed ? rs_fail_memory(error) : result;
}

int rs_tracing_data_synthesize(struct rs_header *header, const char *tracefs, struct rs_error *error)
{
    uint32_t count = 0;
    for (size_t i = 0; i < header->events.count; i++)
        count += is_first_use(header, i);
    if (!count)
        return 0;

    struct rs_error own_error = {ENOMEM, "out of memory"};
    struct rs_event_parser *parser = tracefs ? NULL : rs_event_parser_new(NULL, &own_error);
    if (parser)
        tracefs = rs_event_parser_tracefs(parser, &own_error);
    struct rs_buffer data = {0};
    int result = tracefs ? write_data(&data, header, tracefs, count, error)
                         : rs_fail(error, own_error.code, "%s", own_error.message);
    if (!result)
        result = rs_tracing_data_set(header, data.data, data.size, error);
    rs_buffer_free(&data);
    rs_event_parser_free(parser);
    return result;
}
