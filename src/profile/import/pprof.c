/* SPDX-License-Identifier: MIT */
/* pprof's profile.proto. Its fields come in any order and refer to each other, so each kind is read in a pass of its
 * own. */
#include <stdio.h>

#include "base/clock.h"
#include "base/cursor.h"
#include "base/text.h"
#include "profile/code.h"
#include "profile/import/formats.h"
#include "profile/import/pprof_fields.h"

enum {
    WIRE_VARINT = 0,
    WIRE_FIXED64 = 1,
    WIRE_DELIMITED = 2,
    WIRE_FIXED32 = 5,
    MOST_LINES_AT_AN_ADDRESS = 1024,
    FIELDS_TO_RECOGNIZE = 64,
    NUMBER_SLOTS = 16,
};

struct field {
    uint64_t number, value;
    unsigned wire;
    struct rs_cursor bytes;
};

/* The whole numbers of one message, by field. */
struct numbers {
    uint64_t of[NUMBER_SLOTS];
};

typedef RS_VECTOR(uint64_t) number_list;

struct column {
    uint64_t factor; /* from its unit to nanoseconds or bytes */
    uint64_t period; /* of sampling, in its own unit; 0 when unknown */
    bool is_count;
};

struct pprof {
    struct rs_import *import;
    struct rs_cursor whole;
    struct numbers top;
    const char *damage; /* the first thing found wrong */
    bool is_out_of_memory;
    RS_VECTOR(const char *) strings;
    RS_VECTOR(struct rs_profile_function) sources;                 /* the file's functions, which belong to no module */
    struct rs_map modules, modules_by_path, source_ids, locations; /* each to an index */
    struct column columns[RS_MOST_IMPORTED_EVENTS];
    const char *program;
    number_list ids, values;
};

/* False at the end, and when the cursor has failed. */
static bool next_field(struct rs_cursor *message, struct field *field)
{
    if (!rs_cursor_left(message))
        return false;
    uint64_t key = rs_cursor_uleb128(message);
    *field = (struct field){key >> 3, 0, key & 7, rs_cursor_over(NULL, 0, false)};
    if (field->wire == WIRE_VARINT)
        field->value = rs_cursor_uleb128(message);
    else if (field->wire == WIRE_DELIMITED)
        field->bytes = rs_cursor_slice(message, rs_cursor_uleb128(message));
    else if (field->wire == WIRE_FIXED64 || field->wire == WIRE_FIXED32)
        rs_cursor_bytes(message, field->wire == WIRE_FIXED64 ? 8 : 4);
    else
        rs_cursor_fail(message);
    if (!field->number)
        rs_cursor_fail(message);
    return !message->failed;
}

static bool is_field_of_a_profile(const struct field *field)
{
    bool is_delimited = field->number <= PROFILE_STRING || field->number == PROFILE_PERIOD_TYPE;
    return field->number < NUMBER_SLOTS &&
           (field->wire == (is_delimited ? WIRE_DELIMITED : WIRE_VARINT) || field->number == PROFILE_COMMENT);
}

/* There is no magic number. Text that begins with an empty line begins as a field does, but has no control codes. */
bool rs_looks_like_pprof(const struct rs_unpacked *bytes)
{
    struct rs_cursor start = rs_cursor_over(bytes->held.data, bytes->held.size, false);
    bool is_binary = false;
    for (const uint8_t *at = start.at; at < start.end && !is_binary; at++)
        is_binary = *at < '\t';
    struct field field;
    size_t count = 0;
    for (; count < FIELDS_TO_RECOGNIZE && next_field(&start, &field); count++)
        if (!is_field_of_a_profile(&field))
            return count >= 4 && is_binary;
    return count >= 2 && is_binary;
}

static bool is_sound(const struct pprof *pprof)
{
    return !pprof->damage && !pprof->is_out_of_memory;
}

/* Gives whether all is still well. */
static bool require(struct pprof *pprof, bool holds, const char *damage)
{
    if (!holds && is_sound(pprof))
        pprof->damage = damage;
    return holds && is_sound(pprof);
}

static bool allocated(struct pprof *pprof, bool ok)
{
    pprof->is_out_of_memory |= !ok;
    return ok && is_sound(pprof);
}

static struct numbers numbers_of(struct pprof *pprof, struct rs_cursor message)
{
    struct numbers numbers = {0};
    for (struct field field; next_field(&message, &field);)
        if (field.wire == WIRE_VARINT && field.number < NUMBER_SLOTS)
            numbers.of[field.number] = field.value;
    require(pprof, !message.failed, "it is cut short, or a field is malformed");
    return numbers;
}

/* Steps to the next string or message that has this field number. */
static bool next_part(struct pprof *pprof, struct rs_cursor *message, unsigned number, struct rs_cursor *part)
{
    for (struct field field; is_sound(pprof) && next_field(message, &field);)
        if (field.number == number && field.wire == WIRE_DELIMITED) {
            *part = field.bytes;
            return true;
        }
    return false;
}

/* A list may be packed, spelled out, or both. */
static void read_list(struct pprof *pprof, struct rs_cursor message, unsigned number, number_list *list)
{
    list->count = 0;
    for (struct field field; is_sound(pprof) && next_field(&message, &field);) {
        if (field.number == number && field.wire == WIRE_VARINT)
            allocated(pprof, rs_vector_push(list, field.value));
        while (field.number == number && rs_cursor_left(&field.bytes) && list->count <= RS_DEEPEST_IMPORTED_STACK &&
               is_sound(pprof))
            allocated(pprof, rs_vector_push(list, rs_cursor_uleb128(&field.bytes)));
        require(pprof, !field.bytes.failed, "a list of numbers is malformed");
        require(pprof, list->count <= RS_DEEPEST_IMPORTED_STACK, "a stack is deeper than 65,536 frames");
    }
    require(pprof, !message.failed, "a sample is malformed");
}

static const char *string_at(struct pprof *pprof, uint64_t index)
{
    return index && require(pprof, index < pprof->strings.count, "it refers to a string that it lacks")
               ? pprof->strings.items[index]
               : "";
}

static void remember(struct pprof *pprof, struct rs_map *map, uint64_t key, size_t index)
{
    struct rs_map_entry *entry = rs_map_insert(map, key);
    if (allocated(pprof, entry != NULL))
        entry->value = index;
}

static uint32_t recall(const struct rs_map *map, uint64_t key)
{
    const struct rs_map_entry *entry = rs_map_find(map, key);
    return entry ? (uint32_t)entry->value : RS_NONE;
}

static void read_strings(struct pprof *pprof)
{
    for (struct rs_cursor all = pprof->whole, part; next_part(pprof, &all, PROFILE_STRING, &part);) {
        const char *text = rs_import_text(pprof->import, (const char *)part.at, rs_cursor_left(&part));
        allocated(pprof, text && rs_vector_push(&pprof->strings, text));
    }
}

static struct rs_profile_event describe_type(const char *name, const char *unit, struct column *column)
{
    static const struct {
        const char *name;
        uint64_t factor;
        bool is_time;
    } units[] = {
        {"nanoseconds", 1, true},
        {"microseconds", RS_MICROSECOND, true},
        {"milliseconds", RS_MILLISECOND, true},
        {"seconds", RS_SECOND, true},
        {"bytes", 1},
        {"kilobytes", RS_KIB},
        {"megabytes", RS_MIB},
    };
    struct rs_profile_event event = {.name = *name ? name : "samples"};
    *column = (struct column){.factor = 1, .is_count = true};
    for (size_t i = 0; i < RS_COUNT_OF(units); i++) {
        if (strcmp(unit, units[i].name) == 0) {
            *column = (struct column){units[i].factor};
            event.period_is_time = units[i].is_time;
            event.period_is_bytes = !units[i].is_time;
        }
    }
    return event;
}

static void read_types(struct pprof *pprof)
{
    struct rs_import *import = pprof->import;
    struct rs_cursor all = pprof->whole, part;
    const char *period_unit = next_part(pprof, &all, PROFILE_PERIOD_TYPE, &part)
                                  ? string_at(pprof, numbers_of(pprof, part).of[VALUE_UNIT])
                                  : "";
    const char *preferred = string_at(pprof, pprof->top.of[PROFILE_DEFAULT_SAMPLE_TYPE]);
    bool has_preferred = false;
    for (all = pprof->whole; next_part(pprof, &all, PROFILE_SAMPLE_TYPE, &part);) {
        uint32_t index = (uint32_t)import->events.count;
        if (!require(pprof, index < RS_MOST_IMPORTED_EVENTS, "it has more than 64 sample types"))
            return;
        struct numbers type = numbers_of(pprof, part);
        const char *unit = string_at(pprof, type.of[VALUE_UNIT]);
        struct column *column = &pprof->columns[index];
        struct rs_profile_event event = describe_type(string_at(pprof, type.of[VALUE_TYPE]), unit, column);
        event.whole = index;
        if (!column->is_count && strcmp(unit, period_unit) == 0 && pprof->top.of[PROFILE_PERIOD] > 1)
            column->period = pprof->top.of[PROFILE_PERIOD];
        if (column->is_count && strcmp(event.name, "samples") == 0)
            import->origin.count_event = index;
        /* Unless the file says otherwise, the last is the one to show. */
        import->main_event = has_preferred ? import->main_event : index;
        has_preferred |= strcmp(event.name, preferred) == 0;
        allocated(pprof, rs_vector_push(&import->events, event));
    }
    require(pprof, import->events.count, "it has no sample type");
}

static enum rs_code_kind kind_of_module(const char *name)
{
    if (rs_starts_with(name, "[kernel") || rs_starts_with(name, "vmlinu") || strstr(name, ".ko"))
        return RS_CODE_KERNEL;
    if (rs_starts_with(name, "perf-") && strstr(name, ".map"))
        return RS_CODE_JIT;
    return rs_is_library_name(name) || strcmp(name, "[vdso]") == 0 ? RS_CODE_LIBRARY : RS_CODE_PROGRAM;
}

/* Module 0 is for locations that have no mapping. The first mapping is the program's. */
static void read_mappings(struct pprof *pprof)
{
    struct rs_import *import = pprof->import;
    allocated(pprof,
              rs_vector_push(&import->modules, (struct rs_profile_module){"[unknown]", "[unknown]", RS_CODE_PROGRAM}));
    for (struct rs_cursor all = pprof->whole, part; next_part(pprof, &all, PROFILE_MAPPING, &part);) {
        struct numbers mapping = numbers_of(pprof, part);
        const char *path = string_at(pprof, mapping.of[MAPPING_FILE]), *name = rs_base_name(path);
        if (!*name)
            continue;
        pprof->program = pprof->program ? pprof->program : name;
        uint32_t index = recall(&pprof->modules_by_path, (uintptr_t)path);
        if (index == RS_NONE) {
            struct rs_profile_module module = {name,
                                               path,
                                               kind_of_module(name),
                                               .start = mapping.of[MAPPING_START],
                                               .end = mapping.of[MAPPING_LIMIT],
                                               .offset = mapping.of[MAPPING_OFFSET]};
            remember(pprof, &pprof->modules_by_path, (uintptr_t)path, index = (uint32_t)import->modules.count);
            allocated(pprof, rs_vector_push(&import->modules, module));
        }
        remember(pprof, &pprof->modules, mapping.of[MAPPING_ID], index);
    }
}

static void read_functions(struct pprof *pprof)
{
    for (struct rs_cursor all = pprof->whole, part; next_part(pprof, &all, PROFILE_FUNCTION, &part);) {
        struct numbers function = numbers_of(pprof, part);
        const char *name = string_at(pprof, function.of[FUNCTION_NAME]);
        const char *raw_name = string_at(pprof, function.of[FUNCTION_SYSTEM_NAME]);
        const char *file = string_at(pprof, function.of[FUNCTION_FILE]);
        struct rs_profile_function source = {*name ? name : raw_name, *raw_name ? raw_name : name, *file ? file : NULL,
                                             .named = *name || *raw_name};
        remember(pprof, &pprof->source_ids, function.of[FUNCTION_ID], pprof->sources.count);
        allocated(pprof, rs_vector_push(&pprof->sources, source));
    }
}

/* Each frame gets a function of its own here; those that are alike become one when the profile is made. */
static void add_frame(struct pprof *pprof, struct rs_profile_function function, uint32_t module, uint64_t offset,
                      uint64_t line)
{
    struct rs_import *import = pprof->import;
    function.module = module;
    function.kind = import->modules.items[module].kind;
    function.kind = function.named ? rs_import_kind(function.name, function.kind) : function.kind;
    struct rs_profile_frame frame = {(uint32_t)import->functions.count, line < UINT32_MAX ? (uint32_t)line : 0,
                                     function.file, offset};
    if (require(pprof, import->frames.count < RS_MOST_IMPORTED_ROWS, "it has too many locations"))
        allocated(pprof, rs_vector_push(&import->functions, function) && rs_vector_push(&import->frames, frame));
}

static void read_location(struct pprof *pprof, struct rs_cursor message)
{
    struct rs_import *import = pprof->import;
    struct numbers location = numbers_of(pprof, message);
    uint32_t module = location.of[LOCATION_MAPPING] ? recall(&pprof->modules, location.of[LOCATION_MAPPING]) : 0;
    module = module == RS_NONE ? 0 : module;
    const struct rs_profile_module *mapped = &import->modules.items[module];
    uint64_t offset = location.of[LOCATION_ADDRESS] - mapped->start + mapped->offset;
    size_t first = import->frames.count;
    for (struct rs_cursor part; next_part(pprof, &message, LOCATION_LINE, &part);) {
        struct numbers line = numbers_of(pprof, part);
        uint32_t source = recall(&pprof->source_ids, line.of[LINE_FUNCTION]);
        require(pprof, source != RS_NONE || !line.of[LINE_FUNCTION], "a location refers to a function that it lacks");
        if (require(pprof, import->frames.count - first < MOST_LINES_AT_AN_ADDRESS, "a location has too many lines") &&
            source != RS_NONE && pprof->sources.items[source].named)
            add_frame(pprof, pprof->sources.items[source], module, offset, line.of[LINE_NUMBER]);
    }
    if (import->frames.count == first)
        add_frame(pprof, (struct rs_profile_function){0}, module, offset, 0);
    if (!is_sound(pprof))
        return;
    /* The file has the innermost first. */
    struct rs_profile_frame *frames = import->frames.items;
    for (size_t low = first, high = import->frames.count - 1; low < high; low++, high--) {
        struct rs_profile_frame inner = frames[low];
        frames[low] = frames[high];
        frames[high] = inner;
    }
    for (size_t i = first + 1; i < import->frames.count; i++)
        import->functions.items[frames[i].function].inlined = true;
    remember(pprof, &pprof->locations, location.of[LOCATION_ID], import->locations.count);
    struct rs_imported_location made = {(uint32_t)first, (uint32_t)(import->frames.count - first)};
    allocated(pprof, rs_vector_push(&import->locations, made));
}

/* Location 0 is for samples that have no stack. */
static void read_locations(struct pprof *pprof)
{
    if (is_sound(pprof))
        read_location(pprof, rs_cursor_over(NULL, 0, false));
    for (struct rs_cursor all = pprof->whole, part; next_part(pprof, &all, PROFILE_LOCATION, &part);)
        read_location(pprof, part);
}

static uint32_t read_stack(struct pprof *pprof, struct rs_cursor sample)
{
    read_list(pprof, sample, SAMPLE_LOCATIONS, &pprof->ids);
    uint32_t stack = pprof->ids.count ? RS_NONE : rs_stack_tree_child(&pprof->import->tree, RS_NONE, 0);
    for (size_t i = pprof->ids.count; i--;) {
        uint32_t location = recall(&pprof->locations, pprof->ids.items[i]);
        if (!require(pprof, location != RS_NONE, "a sample refers to a location that it lacks") ||
            (stack = rs_stack_tree_child(&pprof->import->tree, stack, location)) == RS_NONE)
            break;
    }
    allocated(pprof, stack != RS_NONE || !is_sound(pprof));
    return stack;
}

static void describe_thread(struct rs_profile_thread *thread, const char *key, struct rs_label label)
{
    bool is_id = !label.text && label.number > 0 && label.number <= INT32_MAX;
    if (label.text &&
        (strcmp(key, "thread") == 0 || strcmp(key, "thread_name") == 0 || strcmp(key, "thread name") == 0))
        thread->comm = label.text;
    else if (label.text && (strcmp(key, "process") == 0 || strcmp(key, "comm") == 0))
        thread->process = label.text;
    else if (is_id && strcmp(key, "pid") == 0)
        thread->pid = (int32_t)label.number;
    else if (is_id && (strcmp(key, "tid") == 0 || strcmp(key, "thread_id") == 0 || strcmp(key, "thread id") == 0))
        thread->tid = (int32_t)label.number;
}

static struct rs_profile_context read_context(struct pprof *pprof, struct rs_cursor sample)
{
    struct rs_import *import = pprof->import;
    struct rs_profile_context context = {0};
    struct rs_profile_thread thread = {-1, -1, NULL, pprof->program ? pprof->program : "[unknown]"};
    for (struct rs_cursor part; next_part(pprof, &sample, SAMPLE_LABEL, &part);) {
        struct numbers fields = numbers_of(pprof, part);
        const char *key = string_at(pprof, fields.of[LABEL_KEY]);
        char name[RS_LABEL_NAME_SIZE];
        snprintf(name, sizeof name, RS_IMPORTED_LABEL "%.*s", (int)(sizeof name - sizeof RS_IMPORTED_LABEL), key);
        struct rs_label label = {name, fields.of[LABEL_TEXT] ? string_at(pprof, fields.of[LABEL_TEXT]) : NULL,
                                 (int64_t)fields.of[LABEL_NUMBER]};
        describe_thread(&thread, key, label);
        allocated(pprof, (context.labels = rs_labels_add(&import->labels, context.labels, label)) != RS_NONE);
    }
    thread.comm = thread.comm ? thread.comm : thread.process;
    import->origin.has_thread_ids |= thread.pid > 0 || thread.tid > 0;
    allocated(pprof, (context.thread = rs_import_thread(import, thread)) != RS_NONE);
    return context;
}

/* By the column that counts them, or else by the period of sampling. 0 when neither is there. */
static uint64_t samples_behind(const struct pprof *pprof, uint32_t event)
{
    const struct column *column = &pprof->columns[event];
    uint32_t counter = pprof->import->origin.count_event;
    uint64_t value = pprof->values.items[event];
    if (counter != RS_NONE)
        return pprof->values.items[counter];
    return column->period ? RS_MAX((value + column->period / 2) / column->period, 1) : 0;
}

static void read_sample(struct pprof *pprof, struct rs_cursor sample)
{
    struct rs_import *import = pprof->import;
    read_list(pprof, sample, SAMPLE_VALUES, &pprof->values);
    require(pprof, pprof->values.count == import->events.count, "a sample lacks a value for each type, or has more");
    for (size_t i = 0; i < pprof->values.count; i++)
        require(pprof, pprof->values.items[i] <= INT64_MAX,
                "it has negative values, as a difference of two profiles does; give both of those to diff");
    uint32_t stack = read_stack(pprof, sample);
    struct rs_profile_context context = read_context(pprof, sample);
    for (; is_sound(pprof) && context.event < pprof->values.count; context.event++) {
        const struct rs_profile_event *event = &import->events.items[context.event];
        const struct column *column = &pprof->columns[context.event];
        uint64_t value = pprof->values.items[context.event], samples = samples_behind(pprof, context.event);
        if (!value)
            continue;
        import->origin.unsampled_events |= (uint64_t)!samples << context.event;
        samples = samples ? samples : column->is_count ? value : 1;
        if (require(pprof,
                    value <= (RS_LARGEST_IMPORTED_TOTAL - event->all_period) / column->factor &&
                        samples <= RS_LARGEST_IMPORTED_TOTAL - event->all_samples,
                    "its values add up to more than 2^63"))
            allocated(pprof, rs_import_add(import, context, stack, samples, value * column->factor) != RS_NONE);
    }
}

static void describe(struct pprof *pprof)
{
    struct rs_import *import = pprof->import;
    if (import->events.count == 1 || import->main_event == import->origin.count_event)
        import->origin.count_event = RS_NONE;
    struct rs_buffer text = {0};
    rs_buffer_printf(&text, "This is a pprof profile, which has no times%s",
                     import->origin.has_thread_ids ? " or CPUs" : ", CPUs or thread ids");
    size_t others = 0;
    for (uint32_t i = 0; i < import->events.count; i++)
        if (import->events.count > 1U + (import->origin.count_event != RS_NONE) && i != import->origin.count_event)
            rs_buffer_printf(&text, "%s%.40s", others++ ? ", " : "; --event chooses among ",
                             import->events.items[i].name);
    import->origin.remark = rs_header_text(&import->header, rs_buffer_string(&text));
    allocated(pprof, import->origin.remark && !text.failed);
    rs_buffer_free(&text);
    uint64_t duration = pprof->top.of[PROFILE_DURATION];
    if (duration && duration <= INT64_MAX)
        allocated(pprof, rs_header_set_note_number(&import->header, RS_NOTE_START_TIME, 0, NULL) == 0 &&
                             rs_header_set_note_number(&import->header, RS_NOTE_END_TIME, duration, NULL) == 0);
}

int rs_import_pprof(struct rs_import *import, struct rs_unpacked *bytes, struct rs_error *error)
{
    int result = rs_unpacked_fill(bytes, SIZE_MAX, error);
    if (result < 0)
        return result;
    struct pprof pprof = {import, rs_cursor_over(bytes->held.data, bytes->held.size, false)};
    pprof.top = numbers_of(&pprof, pprof.whole);
    read_strings(&pprof);
    read_types(&pprof);
    read_mappings(&pprof);
    read_functions(&pprof);
    read_locations(&pprof);
    for (struct rs_cursor all = pprof.whole, part; result == 0 && next_part(&pprof, &all, PROFILE_SAMPLE, &part);) {
        read_sample(&pprof, part);
        result = rs_import_check_size(import, error);
    }
    describe(&pprof);
    if (pprof.is_out_of_memory)
        result = rs_fail_memory(error);
    else if (pprof.damage)
        result = rs_fail(error, EBADMSG, "cannot read %s as a pprof profile: %s", import->name, pprof.damage);

    rs_vector_free(&pprof.strings);
    rs_vector_free(&pprof.sources);
    rs_map_free(&pprof.modules);
    rs_map_free(&pprof.modules_by_path);
    rs_map_free(&pprof.source_ids);
    rs_map_free(&pprof.locations);
    rs_vector_free(&pprof.ids);
    rs_vector_free(&pprof.values);
    return result;
}
