/* SPDX-License-Identifier: MIT */
/* pprof's profile.proto, gzipped. Each event is a column of values, and each of the profile's rows is a sample. */
#include <stdio.h>

#include "base/map.h"
#include "object/object.h"
#include "output/common/escape.h"
#include "output/export/gzip.h"
#include "output/export/pieces.h"
#include "output/export/protobuf.h"
#include "output/export/writer.h"
#include "profile/heap/heap.h"
#include "profile/import/pprof_fields.h"
#include "profile/roles.h"

struct mapping {
    uint64_t id; /* 0 when no code of the module is used */
    uint64_t first_offset, end_offset;
    bool has_lines;
};

enum {
    AHEAD = 16,
    ROWS_IN_A_PIECE = 8192,
    MOST_ID_BYTES = 5,
};

struct frame {
    uint32_t location; /* of the address whose innermost frame it is; 0 until written */
    bool inlined;
};

/* The id that a function last got, and the file that went with it. */
struct last_function {
    const char *file;
    uint64_t id;
};

struct pprof {
    const struct rs_export *job;
    const struct rs_profile *profile;
    struct rs_buffer out;
    struct rs_string_table strings;
    struct rs_map function_ids; /* by function and file */
    struct mapping *mappings;   /* by module */
    struct frame *frames;
    struct last_function *last_functions;
    struct rs_buffer fields; /* of the next location */
    uint32_t state_locations[RS_STATE_RUNNABLE + 1];
    uint32_t location_count;
    uint32_t *columns; /* by event; 0, which is the count of samples, when it is not shown */
    uint32_t column_count;
    uint32_t counted_event;
    double time_per_cycle;   /* nanoseconds; 0 unless a last column gives the counted event as CPU time */
    struct rs_pieces labels; /* by context */
};

/* Like the buffer, the tables only note that memory ran out. */
static uint32_t string_id(struct pprof *pprof, const char *text)
{
    uint32_t id = text ? rs_string_table_id(&pprof->strings, text, strlen(text)) : 0;
    if (id == RS_NONE)
        pprof->out.failed = true;
    return id;
}

static void put_string(struct pprof *pprof, unsigned field, const char *text)
{
    rs_proto_number(&pprof->out, field, string_id(pprof, text));
}

static void put_value_type(struct pprof *pprof, unsigned field, uint32_t type, const char *unit)
{
    size_t mark = rs_proto_begin(&pprof->out, field);
    rs_proto_number(&pprof->out, VALUE_TYPE, type);
    put_string(pprof, VALUE_UNIT, unit);
    rs_proto_end(&pprof->out, mark);
}

/* The names that Go's heap profiles have, and that tools look for. NULL for an event of another kind. */
static const char *heap_type_of(const struct rs_heap *heap, uint32_t event)
{
    static const char *const names[][2] = {
        [RS_HEAP_VIEW_ALLOCATED] = {"alloc_space", "alloc_objects"},
        [RS_HEAP_VIEW_PEAK] = {"peak_space", "peak_objects"},
        [RS_HEAP_VIEW_LIVE] = {"inuse_space", "inuse_objects"},
    };
    for (enum rs_heap_view view = 0; heap && view < RS_HEAP_VIEW_COUNT; view++)
        if (event == heap->bytes[view] || event == heap->objects[view])
            return names[view][event == heap->objects[view]];
    return NULL;
}

/* Profile stores know CPU time by the name "cpu", and cannot query a name with ':' or '/'. Gives a string's id. */
static uint32_t type_of(struct pprof *pprof, uint32_t event)
{
    const struct rs_profile_event *described = &pprof->profile->events.items[event];
    if (described->role == RS_ROLE_WALL)
        return string_id(pprof, "wall");
    if (described->period_is_time && event == pprof->counted_event)
        return string_id(pprof, "cpu");
    const char *heap_type = heap_type_of(rs_heap_of(pprof->profile), event);
    if (heap_type)
        return string_id(pprof, heap_type);
    /* The first column has that name. */
    char name[256];
    snprintf(name, sizeof name, "%s", strcmp(described->name, "samples") == 0 ? "events" : described->name);
    for (char *at = name; (at = strpbrk(at, ":/"));)
        *at = at[1] ? '_' : '\0';
    return string_id(pprof, name);
}

static const char *unit_of(const struct pprof *pprof, uint32_t event)
{
    const struct rs_profile_event *described = &pprof->profile->events.items[event];
    return described->period_is_time ? "nanoseconds" : described->period_is_bytes ? "bytes" : "count";
}

static void put_column(struct pprof *pprof, uint32_t event)
{
    pprof->columns[event] = pprof->column_count++;
    put_value_type(pprof, PROFILE_SAMPLE_TYPE, type_of(pprof, event), unit_of(pprof, event));
}

static void put_columns(struct pprof *pprof)
{
    const struct rs_profile *profile = pprof->profile;
    uint32_t chosen = pprof->job->options->event;
    uint32_t counted = pprof->counted_event = chosen == profile->wall_event ? profile->main_event : chosen;
    put_value_type(pprof, PROFILE_SAMPLE_TYPE, string_id(pprof, "samples"), "count");
    pprof->column_count = 1;
    put_column(pprof, counted);
    for (uint32_t event = 0; event < profile->events.count; event++)
        if (event != counted &&
            (event == chosen || rs_export_shows_event(profile, event) || heap_type_of(rs_heap_of(profile), event)))
            put_column(pprof, event);

    const struct rs_profile_event *totals = &profile->events.items[counted];
    uint64_t period = totals->samples ? totals->period / totals->samples : 0;
    uint32_t type = type_of(pprof, counted);
    const char *unit = unit_of(pprof, counted);
    if ((pprof->time_per_cycle = rs_export_time_per_cycle(pprof->job, counted)) > 0) {
        period = (uint64_t)((double)period * pprof->time_per_cycle + 0.5);
        type = string_id(pprof, "cpu");
        unit = "nanoseconds";
        put_value_type(pprof, PROFILE_SAMPLE_TYPE, type, unit);
    }
    rs_proto_number(&pprof->out, PROFILE_DEFAULT_SAMPLE_TYPE, chosen == counted ? type : type_of(pprof, chosen));
    put_value_type(pprof, PROFILE_PERIOD_TYPE, type, unit);
    rs_proto_number(&pprof->out, PROFILE_PERIOD, period);
}

/* A module may have been mapped in many places; pprof gets one, which holds every offset that is used. */
static void measure_mappings(struct pprof *pprof)
{
    const struct rs_profile *profile = pprof->profile;
    for (size_t i = 0; i < profile->modules.count; i++) {
        const struct rs_profile_module *module = &profile->modules.items[i];
        pprof->mappings[i].first_offset = module->offset;
        pprof->mappings[i].end_offset = module->offset + (module->end - module->start);
    }
    for (size_t i = 0; i < profile->frames.count; i++) {
        const struct rs_profile_frame *frame = &profile->frames.items[i];
        uint32_t module = profile->functions.items[frame->function].module;
        if (module == RS_NONE || !(profile->modules.items[module].object || profile->modules.items[module].end))
            continue;
        struct mapping *mapping = &pprof->mappings[module];
        mapping->id = module + 1;
        mapping->first_offset = RS_MIN(mapping->first_offset, frame->offset);
        mapping->end_offset = RS_MAX(mapping->end_offset, frame->offset + 1);
        mapping->has_lines |= frame->line != 0;
    }
}

static uint64_t address_of(const struct rs_profile_module *module, uint64_t offset)
{
    return module->start + (offset - module->offset);
}

static void put_mapping(struct pprof *pprof, const struct rs_profile_module *module, const struct mapping *mapping)
{
    struct rs_buffer *out = &pprof->out;
    struct rs_binary_id build_id = module->object ? rs_object_build_id(module->object) : (struct rs_binary_id){0};
    char build_id_text[RS_BINARY_ID_TEXT_SIZE];
    size_t mark = rs_proto_begin(out, PROFILE_MAPPING);
    rs_proto_number(out, MAPPING_ID, mapping->id);
    rs_proto_number(out, MAPPING_START, address_of(module, mapping->first_offset));
    rs_proto_number(out, MAPPING_LIMIT, address_of(module, mapping->end_offset));
    rs_proto_number(out, MAPPING_OFFSET, mapping->first_offset);
    put_string(pprof, MAPPING_FILE, module->path);
    put_string(pprof, MAPPING_BUILD_ID, rs_binary_id_format(&build_id, build_id_text));
    /* Even with names missing: otherwise pprof names the code again, from whatever file is now at that path. */
    rs_proto_number(out, MAPPING_HAS_FUNCTIONS, true);
    rs_proto_number(out, MAPPING_HAS_FILES, mapping->has_lines);
    rs_proto_number(out, MAPPING_HAS_LINES, mapping->has_lines);
    rs_proto_number(out, MAPPING_HAS_INLINES, mapping->has_lines);
    rs_proto_end(out, mark);
}

/* pprof takes the first mapping for the program's. */
static void put_mappings(struct pprof *pprof)
{
    const struct rs_profile_module *modules = pprof->profile->modules.items;
    size_t count = pprof->profile->modules.count, first = count;
    measure_mappings(pprof);
    for (size_t i = 0; i < count; i++)
        if (pprof->mappings[i].id && modules[i].kind == RS_CODE_PROGRAM &&
            (first == count || modules[i].samples > modules[first].samples))
            first = i;
    if (first < count)
        put_mapping(pprof, &modules[first], &pprof->mappings[first]);
    for (size_t i = 0; i < count; i++)
        if (pprof->mappings[i].id && i != first)
            put_mapping(pprof, &modules[i], &pprof->mappings[i]);
}

/* A line in pprof is in its function's file, so a function with lines in two files is written twice. */
static uint64_t function_id(struct pprof *pprof, const char *name, const char *raw_name, const char *file)
{
    struct rs_buffer *out = &pprof->out;
    uint32_t name_id = string_id(pprof, name), raw_id = string_id(pprof, raw_name), file_id = string_id(pprof, file);
    struct rs_map_entry *entry = rs_map_insert(&pprof->function_ids, (uint64_t)raw_id << 32 | file_id);
    if (!entry) {
        out->failed = true;
        return 0;
    }
    if (!entry->value) {
        entry->value = pprof->function_ids.count;
        size_t mark = rs_proto_begin(out, PROFILE_FUNCTION);
        rs_proto_number(out, FUNCTION_ID, entry->value);
        rs_proto_number(out, FUNCTION_NAME, name_id);
        rs_proto_number(out, FUNCTION_SYSTEM_NAME, raw_id);
        rs_proto_number(out, FUNCTION_FILE, file_id);
        rs_proto_end(out, mark);
    }
    return entry->value;
}

static void put_line(struct rs_buffer *out, uint64_t function, uint32_t line)
{
    size_t mark = rs_proto_begin(out, LOCATION_LINE);
    rs_proto_number(out, LINE_FUNCTION, function);
    rs_proto_number(out, LINE_NUMBER, line);
    rs_proto_end(out, mark);
}

/* Empties `fields` into a new location. */
static uint32_t put_location(struct pprof *pprof)
{
    size_t mark = rs_proto_begin(&pprof->out, PROFILE_LOCATION);
    rs_proto_number(&pprof->out, LOCATION_ID, ++pprof->location_count);
    rs_buffer_add(&pprof->out, pprof->fields.data, pprof->fields.size);
    rs_proto_end(&pprof->out, mark);
    pprof->out.failed |= pprof->fields.failed;
    pprof->fields.size = 0;
    return pprof->location_count;
}

static void put_state_location(struct pprof *pprof, enum rs_thread_state state)
{
    put_line(&pprof->fields, function_id(pprof, rs_export_state_frame(state), rs_export_state_frame(state), NULL), 0);
    pprof->state_locations[state] = put_location(pprof);
}

/* The nodes from `stack` out to the first that is not inlined are one address and the functions there. */
static uint32_t put_code_location(struct pprof *pprof, uint32_t stack)
{
    const struct rs_profile *profile = pprof->profile;
    uint32_t module = rs_stack_function(profile, stack)->module;
    uint64_t offset = profile->frames.items[profile->stacks.items[stack].frame].offset;
    uint64_t mapping = module == RS_NONE ? 0 : pprof->mappings[module].id;
    rs_proto_number(&pprof->fields, LOCATION_MAPPING, mapping);
    rs_proto_number(&pprof->fields, LOCATION_ADDRESS,
                    mapping ? address_of(&profile->modules.items[module], offset) : offset);
    for (;; stack = profile->stacks.items[stack].parent) {
        const struct rs_profile_frame *frame = &profile->frames.items[profile->stacks.items[stack].frame];
        const struct rs_profile_function *function = &profile->functions.items[frame->function];
        struct last_function *last = &pprof->last_functions[frame->function];
        if (!last->id || last->file != frame->file) {
            const char *raw_name = function->named && *function->raw_name ? function->raw_name : function->name;
            *last = (struct last_function){frame->file, function_id(pprof, function->name, raw_name, frame->file)};
        }
        put_line(&pprof->fields, last->id, frame->line);
        if (!function->inlined)
            return put_location(pprof);
    }
}

static void need_location(struct pprof *pprof, uint32_t stack)
{
    struct frame *frame = &pprof->frames[pprof->profile->stacks.items[stack].frame];
    if (!frame->location)
        frame->location = put_code_location(pprof, stack);
}

/* Callers come first: they are few and fill most of each sample, so they should have the short ids. */
static void put_locations(struct pprof *pprof)
{
    const struct rs_profile *profile = pprof->profile;
    const struct rs_profile_stack *stacks = profile->stacks.items;
    for (size_t i = 0; i < profile->frames.count; i++)
        pprof->frames[i].inlined = profile->functions.items[profile->frames.items[i].function].inlined;
    for (size_t i = 0; i < profile->stacks.count; i++)
        if (stacks[i].parent != RS_NONE && !pprof->frames[stacks[i].frame].inlined)
            need_location(pprof, stacks[i].parent);
    for (size_t i = 0; i < profile->rows.count; i++) {
        uint32_t later = stacks[profile->rows.items[RS_MIN(i + AHEAD, profile->rows.count - 1)].stack].frame;
        rs_prefetch(&pprof->frames[later]);
        rs_prefetch(&profile->frames.items[later]);
        const struct rs_profile_context *context = rs_row_context(profile, i);
        if (!pprof->columns[context->event])
            continue;
        need_location(pprof, profile->rows.items[i].stack);
        if (!pprof->state_locations[context->state] && rs_row_needs_state_frame(profile, i))
            put_state_location(pprof, context->state);
    }
}

static void add_label(struct pprof *pprof, const char *key, unsigned field, uint64_t value)
{
    struct rs_buffer *out = &pprof->labels.text;
    size_t mark = rs_proto_begin(out, SAMPLE_LABEL);
    rs_proto_number(out, LABEL_KEY, string_id(pprof, key));
    rs_proto_number(out, field, value);
    rs_proto_end(out, mark);
}

/* One of the user's labels replaces ours of the same key. */
static void add_own_label(struct pprof *pprof, const char *key, unsigned field, uint64_t value)
{
    const struct rs_summary *summary = &pprof->job->summary;
    for (size_t i = 0; i < summary->labels.count; i++)
        if (!strcmp(summary->labels.items[i].key, key))
            return;
    if (value)
        add_label(pprof, key, field, value);
}

static void add_text_label(struct pprof *pprof, const char *key, const char *text)
{
    add_own_label(pprof, key, LABEL_TEXT, string_id(pprof, text));
}

static bool render_labels(struct pprof *pprof)
{
    const struct rs_profile *profile = pprof->profile;
    const struct rs_summary *summary = &pprof->job->summary;
    for (size_t i = 0; i < profile->contexts.count; i++) {
        const struct rs_profile_context *context = &profile->contexts.items[i];
        const struct rs_profile_thread *thread = &profile->threads.items[context->thread];
        for (size_t label = 0; label < summary->labels.count; label++)
            add_label(pprof, summary->labels.items[label].key, LABEL_TEXT,
                      string_id(pprof, summary->labels.items[label].value));
        add_text_label(pprof, "process", thread->process);
        add_text_label(pprof, "thread", thread->comm);
        /* As numbers, since a store starts a new series for each text that a label takes. */
        add_own_label(pprof, "pid", LABEL_NUMBER, (uint64_t)(int64_t)thread->pid);
        add_own_label(pprof, "tid", LABEL_NUMBER, (uint64_t)(int64_t)thread->tid);
        if (context->event == profile->wall_event)
            add_text_label(pprof, "state", rs_export_state_name(context->state));
        if (context->waker != RS_NONE)
            add_text_label(pprof, "waker", profile->threads.items[context->waker].comm);
        if (!rs_pieces_end(&pprof->labels))
            return false;
    }
    return true;
}

struct step {
    uint32_t stack;
    uint32_t size; /* of its id and those of its callers */
};

/* The location ids of the last row, innermost first. They end where `ids` does, as the next row shares the callers. */
struct path {
    RS_VECTOR(struct step) steps; /* outermost first */
    RS_VECTOR(uint32_t) climbed;
    RS_VECTOR(uint8_t) ids;
};

static size_t size_of_ids(const struct path *path)
{
    return path->steps.count ? path->steps.items[path->steps.count - 1].size : 0;
}

static bool add_step(struct path *path, uint32_t stack, uint32_t id)
{
    size_t size = size_of_ids(path), length = 1, capacity = path->ids.capacity;
    if (size + MOST_ID_BYTES > capacity) {
        if (!rs_vector_reserve(&path->ids, 2 * (size + MOST_ID_BYTES)))
            return false;
        memmove(path->ids.items + path->ids.capacity - size, path->ids.items + capacity - size, size);
    }
    for (uint32_t rest = id >> 7; rest; rest >>= 7)
        length++;
    uint8_t *at = path->ids.items + path->ids.capacity - size - length;
    for (; id >= 0x80; id >>= 7)
        *at++ = (uint8_t)(id | 0x80);
    *at = (uint8_t)id;
    return rs_vector_push(&path->steps, (struct step){stack, (uint32_t)(size + length)});
}

/* A caller's index is lower than its callee's. */
static bool move_to(const struct pprof *pprof, struct path *path, uint32_t stack)
{
    const struct rs_profile_stack *stacks = pprof->profile->stacks.items;
    for (; stack != RS_NONE; stack = stacks[stack].parent) {
        while (path->steps.count && path->steps.items[path->steps.count - 1].stack > stack)
            path->steps.count--;
        if (path->steps.count && path->steps.items[path->steps.count - 1].stack == stack)
            break;
        if (!rs_vector_push(&path->climbed, stack))
            return false;
        while (pprof->frames[stacks[stack].frame].inlined)
            stack = stacks[stack].parent;
    }
    path->steps.count = stack == RS_NONE ? 0 : path->steps.count;
    while (path->climbed.count) {
        stack = path->climbed.items[--path->climbed.count];
        if (!add_step(path, stack, pprof->frames[stacks[stack].frame].location))
            return false;
    }
    return true;
}

static void put_sample(const struct pprof *pprof, size_t index, const struct path *path, struct rs_buffer *out)
{
    const struct rs_profile_row *row = &pprof->profile->rows.items[index];
    const struct rs_profile_context *context = rs_row_context(pprof->profile, index);
    uint32_t event = context->event;
    size_t sample = rs_proto_begin(out, PROFILE_SAMPLE);
    size_t list = rs_proto_begin(out, SAMPLE_LOCATIONS);
    if (rs_row_needs_state_frame(pprof->profile, index))
        rs_buffer_uleb128(out, pprof->state_locations[context->state]);
    rs_buffer_add(out, path->ids.items + path->ids.capacity - size_of_ids(path), size_of_ids(path));
    rs_proto_end(out, list);
    list = rs_proto_begin(out, SAMPLE_VALUES);
    rs_buffer_uleb128(out, event == pprof->counted_event ? row->samples : 0);
    for (uint32_t column = 1; column < pprof->column_count; column++)
        rs_buffer_uleb128(out, column == pprof->columns[event] ? row->period : 0);
    if (pprof->time_per_cycle > 0)
        rs_buffer_uleb128(out, event == pprof->counted_event
                                   ? (uint64_t)RS_MIN((double)row->period * pprof->time_per_cycle + 0.5, 0x1p62)
                                   : 0);
    rs_proto_end(out, list);
    rs_pieces_copy(&pprof->labels, row->context, out);
    rs_proto_end(out, sample);
}

static void put_samples(const void *context, size_t piece, struct rs_buffer *out)
{
    const struct pprof *pprof = context;
    const struct rs_profile *profile = pprof->profile;
    struct path path = {0};
    size_t end = RS_MIN(profile->rows.count, (piece + 1) * ROWS_IN_A_PIECE);
    for (size_t i = piece * ROWS_IN_A_PIECE; i < end && !out->failed; i++) {
        if (!pprof->columns[rs_row_context(profile, i)->event])
            continue;
        rs_prefetch(&pprof->frames[profile->stacks.items[profile->rows.items[RS_MIN(i + AHEAD, end - 1)].stack].frame]);
        if (move_to(pprof, &path, profile->rows.items[i].stack))
            put_sample(pprof, i, &path, out);
        else
            out->failed = true;
    }
    rs_vector_free(&path.steps);
    rs_vector_free(&path.climbed);
    rs_vector_free(&path.ids);
}

static void put_comment(struct pprof *pprof, const char *topic, const char *text)
{
    char comment[1024];
    snprintf(comment, sizeof comment, "%s: %s", topic, text);
    put_string(pprof, PROFILE_COMMENT, comment);
}

static void put_summary(struct pprof *pprof)
{
    const struct rs_summary *summary = &pprof->job->summary;
    rs_proto_number(&pprof->out, PROFILE_TIME, summary->date);
    rs_proto_number(&pprof->out, PROFILE_DURATION, summary->end - summary->start);
    if (summary->filter)
        put_comment(pprof, "Filter", summary->filter);
    if (summary->trigger.text)
        put_comment(pprof, "Trigger", summary->trigger.text);
    for (size_t i = 0; i < summary->findings.list.count; i++)
        put_comment(pprof, "Missing", summary->findings.list.items[i].text);
}

static void put_strings(struct pprof *pprof)
{
    for (size_t i = 0; i < pprof->strings.strings.count; i++) {
        size_t mark = rs_proto_begin(&pprof->out, PROFILE_STRING);
        /* go tool pprof prints these to the terminal as they are. */
        rs_escape(&pprof->out, RS_ESCAPE_TERMINAL, pprof->strings.strings.items[i]);
        rs_proto_end(&pprof->out, mark);
    }
}

int rs_write_pprof(const struct rs_export *job, struct rs_sink *sink, struct rs_error *error)
{
    const struct rs_profile *profile = job->profile;
    struct pprof pprof = {
        .job = job,
        .profile = profile,
        .mappings = rs_array_new(profile->modules.count, sizeof *pprof.mappings),
        .frames = rs_array_new(profile->frames.count, sizeof *pprof.frames),
        .last_functions = rs_array_new(profile->functions.count, sizeof *pprof.last_functions),
        .columns = rs_array_new(profile->events.count, sizeof *pprof.columns),
    };
    bool ok = pprof.mappings && pprof.frames && pprof.last_functions && pprof.columns && string_id(&pprof, "") == 0;
    if (ok) {
        put_columns(&pprof);
        put_mappings(&pprof);
        put_locations(&pprof);
        ok = render_labels(&pprof);
        put_summary(&pprof);
        put_strings(&pprof);
    }
    struct rs_gzip_input input = {&pprof.out, (profile->rows.count + ROWS_IN_A_PIECE - 1) / ROWS_IN_A_PIECE,
                                  put_samples, &pprof};
    ok = ok && rs_gzip(&sink->buffer, &input, job->options->threads);

    rs_buffer_free(&pprof.out);
    rs_string_table_free(&pprof.strings);
    rs_map_free(&pprof.function_ids);
    rs_pieces_free(&pprof.labels);
    free(pprof.mappings);
    rs_buffer_free(&pprof.fields);
    free(pprof.frames);
    free(pprof.last_functions);
    free(pprof.columns);
    return ok ? 0 : rs_fail_memory(error);
}
