/* SPDX-License-Identifier: MIT */
/* The frames of samples. Each distinct frame is named and formatted once, and then only copied. */
#include "base/hash.h"
#include "output/common/escape.h"
#include "output/common/labels.h"
#include "output/common/number.h"
#include "output/text/script/printer.h"
#include "unwind/chain.h"

/* Joined to the fields that shape a frame's text. */
enum {
    IN_STACK = 1,
    IS_RETURN = 2,
    SHOWS_CALL = 4, /* the address within the call, as perf has it for stacks that it unwound itself */
};

struct rs_cached_frame {
    uint64_t address, offset;
    const struct rs_object *object;
    uint32_t epoch, form;
    uint64_t size; /* of the text that follows */
};

enum {
    TRAILS = 128,
    TRAIL_FRAMES = 256,
    TRAIL_BYTES = 24 * 1024,
};

/* The outer frames of a thread's last stack, as text. The next stack mostly has the same, and copies them at once. */
struct rs_stack_trail {
    struct rs_seen_chain chain; /* borrowed from `batch` */
    uint64_t batch;
    uint32_t event, count;
    uint8_t cpumode;
    uint16_t sizes[TRAIL_FRAMES + 1]; /* of the text of so many outermost frames, which ends where `text` does */
    char text[TRAIL_BYTES];
};

struct rs_place rs_find_place(struct rs_printer *printer, const struct rs_chain_frame *frame, uint64_t time,
                              unsigned symbolize_flags)
{
    struct rs_place place = {.offset = frame->address};
    if (!frame->mapping)
        return place;
    struct rs_symbolizer *symbolizer = printer->plan->symbolizer;
    struct rs_object *object = frame->mapping->object;
    place.object = object;
    place.offset = frame->offset + frame->is_return_address;
    uint32_t epoch = rs_symbolizer_epoch(symbolizer, object, frame->offset, time);
    printer->out->failed |= rs_symbolize(symbolizer, object, epoch, frame->offset, symbolize_flags, &place.symbol) < 0;
    return place;
}

struct rs_chain_frame rs_locate_anywhere(const struct rs_task *task, uint64_t address)
{
    struct rs_chain_frame frame = rs_locate(task, PERF_RECORD_MISC_USER, address);
    return frame.mapping ? frame : rs_locate(task, PERF_RECORD_MISC_KERNEL, address);
}

void rs_put_symbol(struct rs_buffer *out, const struct rs_place *place, const char *name, uint32_t fields)
{
    rs_escape(out, RS_ESCAPE_TERMINAL, name ? name : "[unknown]");
    if ((fields & RS_FIELD_SYMOFF) && name && place->symbol.function.name) {
        rs_buffer_text(out, "+0x");
        rs_put_hex(out, place->offset - place->symbol.start, 0);
    }
}

void rs_put_object(struct rs_buffer *out, const struct rs_place *place, uint32_t fields)
{
    if (!(fields & RS_FIELD_DSO))
        return;
    rs_buffer_text(out, " (");
    rs_escape(out, RS_ESCAPE_TERMINAL, place->object ? place->object->path : "[unknown]");
    if ((fields & RS_FIELD_DSOFF) && place->object && place->object->kind != RS_OBJECT_KERNEL) {
        rs_buffer_text(out, "+0x");
        rs_put_hex(out, place->offset, 0);
    }
    rs_buffer_char(out, ')');
}

/* One level of one address: the function, or one that was inlined there. */
struct level {
    const struct rs_place *place;
    const struct rs_source_frame *source;
    uint64_t address;
    bool inlined;
};

static void put_source_line(struct rs_buffer *out, const struct rs_script_options *options, const struct level *level)
{
    const char *file = level->source->file;
    rs_buffer_text(out, "\n  ");
    if (file) {
        rs_escape(out, RS_ESCAPE_TERMINAL, options->full_paths ? file : rs_base_name(file));
        rs_buffer_printf(out, ":%u", level->source->line);
    } else {
        rs_escape(out, RS_ESCAPE_TERMINAL, level->place->object->name);
        rs_buffer_char(out, '[');
        rs_put_hex(out, level->place->offset, 0);
        rs_buffer_char(out, ']');
    }
}

static void put_level_text(struct rs_buffer *out, const struct rs_script_options *options, const struct level *level,
                           uint32_t form)
{
    rs_buffer_char(out, form & IN_STACK ? '\t' : ' ');
    rs_put_hex(out, options->old_layout && (form & IN_STACK) ? level->place->offset : level->address, 16);
    if (form & RS_FIELD_SYM) {
        rs_buffer_char(out, ' ');
        rs_put_symbol(out, level->place, level->source->name, form);
    }
    if (!level->inlined)
        rs_put_object(out, level->place, form);
    if ((form & RS_FIELD_SRCLINE) && level->place->object)
        put_source_line(out, options, level);
    if (level->inlined)
        rs_buffer_text(out, " (inlined)");
    if (form & IN_STACK)
        rs_buffer_char(out, '\n');
}

/* Each is followed by a comma: an object in a stack, and otherwise the bare members. */
static void put_level_json(struct rs_buffer *out, const struct level *level, uint32_t form)
{
    const struct rs_place *place = level->place;
    struct rs_json json = {.out = out, .depth = 1};
    if (form & IN_STACK)
        rs_json_object(&json, NULL);
    rs_json_address(&json, "ip", level->address);
    if (form & RS_FIELD_SYM)
        rs_json_string(&json, "sym", level->source->name);
    if ((form & RS_FIELD_SYMOFF) && place->symbol.function.name && !level->inlined)
        rs_json_unsigned(&json, "symoff", place->offset - place->symbol.start);
    if (form & RS_FIELD_DSO)
        rs_json_string(&json, "dso", place->object ? place->object->path : NULL);
    if ((form & RS_FIELD_DSOFF) && place->object)
        rs_json_address(&json, "dsoff", place->offset);
    if ((form & RS_FIELD_SRCLINE) && level->source->file) {
        rs_json_string(&json, "file", level->source->file);
        rs_json_unsigned(&json, "line", level->source->line);
    }
    if (level->inlined)
        rs_json_bool(&json, "inlined", true);
    if (form & IN_STACK)
        rs_json_close(&json);
    rs_buffer_char(out, ',');
}

static void format_frame(struct rs_printer *printer, const struct rs_chain_frame *frame, uint64_t time, uint32_t form,
                         struct rs_buffer *out)
{
    const struct rs_script_options *options = &printer->plan->options;
    bool inlines = options->inline_frames && (form & IN_STACK) && (form & (RS_FIELD_SYM | RS_FIELD_SRCLINE));
    unsigned flags = (inlines ? RS_SYMBOLIZE_INLINE : 0) | (form & RS_FIELD_SRCLINE ? RS_SYMBOLIZE_LINES : 0);
    struct rs_place place = rs_find_place(printer, frame, time, flags);
    bool steps_back = (form & SHOWS_CALL) && frame->address;
    place.offset -= steps_back;
    for (uint32_t i = 0; i <= place.symbol.inline_count; i++) {
        bool inlined = i < place.symbol.inline_count;
        struct level level = {&place, inlined ? &place.symbol.inlines[i] : &place.symbol.function,
                              frame->address - steps_back, inlined};
        if (options->json)
            put_level_json(out, &level, form);
        else
            put_level_text(out, options, &level, form);
    }
}

static void cache_frame(struct rs_printer *printer, struct rs_frame_cache *cache, struct rs_cached_frame key,
                        uint64_t hash, const struct rs_chain_frame *frame, uint64_t time)
{
    if (cache->text.size > printer->plan->cache_limit) {
        cache->text.size = 0;
        rs_index_clear(&cache->index);
    }
    size_t start = cache->text.size;
    rs_buffer_add(&cache->text, &key, sizeof key);
    format_frame(printer, frame, time, key.form, &cache->text);
    key.size = cache->text.size - start - sizeof key;
    rs_buffer_fill(&cache->text, 0, -cache->text.size % 8);
    if (cache->text.failed || !rs_index_add(&cache->index, hash, start)) {
        printer->out->failed = true;
        return;
    }
    memcpy(cache->text.data + start, &key, sizeof key);
    rs_buffer_add(printer->out, cache->text.data + start + sizeof key, key.size);
}

static inline void put_frame(struct rs_printer *printer, const struct rs_chain_frame *frame, uint64_t time,
                             uint32_t form)
{
    struct rs_frame_cache *cache = &printer->caches[frame->is_return_address];
    struct rs_object *object = frame->mapping ? frame->mapping->object : NULL;
    uint32_t epoch = object ? rs_symbolizer_epoch(printer->plan->symbolizer, object, frame->offset, time) : 0;
    uint64_t hash = rs_hash_pair(frame->address, epoch);
    struct rs_probe probe = rs_index_probe(&cache->index, hash);
    for (uint32_t id; (id = rs_index_next(&cache->index, &probe)) != RS_NONE;) {
        const struct rs_cached_frame *cached = (const void *)(cache->text.data + id);
        if (cached->address == frame->address && cached->offset == frame->offset && cached->object == object &&
            cached->epoch == epoch && cached->form == form) {
            rs_buffer_add(printer->out, cached + 1, cached->size);
            return;
        }
    }
    cache_frame(printer, cache, (struct rs_cached_frame){frame->address, frame->offset, object, epoch, form}, hash,
                frame, time);
}

/* Most of the innermost addresses are new to the thread's trail. */
enum {
    PREFETCHED_ENTRIES = 10
};

void rs_prefetch_frames(const struct rs_printer *printer, const struct rs_pipeline_item *later,
                        const struct rs_pipeline_item *sooner)
{
    rs_index_prefetch(&printer->caches[0].index, rs_hash_pair(later->ip, 0));
    for (size_t i = 2; i < RS_MIN(later->chain_length, PREFETCHED_ENTRIES); i++)
        rs_index_prefetch(&printer->caches[1].index, rs_hash_pair(later->chain[i], 0));
    for (size_t i = 1; i == 1 || i < RS_MIN(sooner->chain_length, PREFETCHED_ENTRIES); i++) {
        const struct rs_frame_cache *cache = &printer->caches[i > 1];
        struct rs_probe probe = rs_index_probe(&cache->index, rs_hash_pair(i > 1 ? sooner->chain[i] : sooner->ip, 0));
        uint32_t id = rs_index_next(&cache->index, &probe);
        for (size_t line = 0; id != RS_NONE && line < 3; line++)
            rs_prefetch(cache->text.data + RS_MIN(id + 64 * line, cache->text.size));
    }
}

void rs_put_location(struct rs_printer *printer, const struct rs_pipeline_item *item, uint32_t fields)
{
    struct rs_chain_frame frame = rs_locate(&item->task, item->record->misc, item->ip);
    put_frame(printer, &frame, item->time, fields & RS_FIELDS_OF_CODE);
}

static void put_truncation(struct rs_printer *printer, enum rs_stack_end end, uint32_t fields)
{
    if (printer->plan->options.json)
        rs_buffer_printf(printer->out, "{\"sym\":\"[truncated]\",\"reason\":\"%s\"},", rs_stack_end_text(end)->key);
    else if (fields & RS_FIELD_SYM)
        rs_buffer_printf(printer->out, "\t%16x [truncated]%s\n", 0, fields & RS_FIELD_DSO ? " ([unknown])" : "");
}

static void put_marker(struct rs_printer *printer, const char *name, uint32_t fields)
{
    if (printer->plan->options.json)
        rs_buffer_printf(printer->out, "{\"sym\":\"%s\"},", name);
    else if (fields & RS_FIELD_SYM)
        rs_buffer_printf(printer->out, "\t%16x %s%s\n", 0, name, fields & RS_FIELD_DSO ? " ([unknown])" : "");
}

/* Adds to the trail's outermost `kept` frames as many as fit of those that were just put out, up to `end`. */
static void extend_trail(const struct rs_printer *printer, struct rs_stack_trail *trail, size_t kept, size_t end)
{
    size_t start = end, size = trail->sizes[kept];
    for (size_t i = printer->frame_starts.count;
         i-- && kept < TRAIL_FRAMES && end - printer->frame_starts.items[i] <= TRAIL_BYTES - size;) {
        start = printer->frame_starts.items[i];
        trail->sizes[++kept] = (uint16_t)(size + end - start);
    }
    if (start < end)
        memcpy(trail->text + TRAIL_BYTES - trail->sizes[kept], printer->out->data + start, end - start);
    trail->count = (uint32_t)kept;
}

/* False when the limit on depth has cut it. */
static bool put_frames(struct rs_printer *printer, const struct rs_pipeline_item *item, struct rs_chain_reader *reader,
                       uint32_t fields)
{
    const struct rs_script_plan *plan = printer->plan;
    bool unwound = plan->header->events.items[item->layout_event].attr.sample_type & PERF_SAMPLE_STACK_USER;
    bool shows_calls = unwound && !plan->options.json && plan->header->recorder != RS_RECORDED_BY_SIMPLEPERF;
    uint32_t form = (fields & RS_FIELDS_OF_CODE) | IN_STACK;
    size_t left = plan->options.max_stack ? plan->options.max_stack : SIZE_MAX;
    for (struct rs_chain_frame frame; rs_chain_next(reader, &frame);) {
        if (left-- == 0)
            return false;
        if (RS_UNLIKELY(frame.begins_inferred))
            put_marker(printer, "[inferred]", fields);
        printer->frame_starts.items[printer->frame_starts.count++] = printer->out->size;
        bool shows_call = shows_calls && frame.cpumode == PERF_RECORD_MISC_USER;
        put_frame(printer, &frame, item->time,
                  frame.is_return_address ? form | IS_RETURN | (shows_call ? SHOWS_CALL : 0) : form);
        /* Code that changes may have another name next time, so only what lies beyond it can be kept. */
        if (RS_UNLIKELY(frame.mapping && frame.mapping->object->changes))
            printer->frame_starts.count = 0;
    }
    return true;
}

void rs_put_stack(struct rs_printer *printer, const struct rs_pipeline_item *item, uint32_t fields)
{
    size_t length = item->chain_length;
    enum rs_stack_end end = rs_chain_take_end(item->chain, &length);
    printer->frame_starts.count = 0;
    if (!rs_vector_reserve(&printer->frame_starts, length + 1) ||
        (!printer->trails && !(printer->trails = calloc(TRAILS, sizeof *printer->trails)))) {
        printer->out->failed = true;
        return;
    }
    struct rs_stack_trail *trail = &printer->trails[(uint32_t)item->task.thread->tid % TRAILS];
    struct rs_seen_chain chain = {item->task.user, item->task.kernel, item->chain, length};
    bool is_alike = trail->batch == printer->batch && trail->event == item->event && !printer->plan->options.max_stack;
    size_t shared = is_alike ? rs_chain_shared_callers(&trail->chain, &chain) : 0;
    shared = RS_MIN(shared, trail->count);

    if (RS_UNLIKELY(rs_is_probe_cost(item->record->misc, item->ip)))
        put_marker(printer, "[probe]", fields);
    struct rs_chain_reader reader = rs_chain_read(&item->task, item->record->misc, item->chain, length - shared);
    if (!put_frames(printer, item, &reader, fields))
        return;
    if (shared && (reader.at != reader.end || reader.cpumode != trail->cpumode)) {
        reader.end += shared;
        shared = 0;
        put_frames(printer, item, &reader, fields);
    }
    size_t new_end = printer->out->size;
    rs_buffer_add(printer->out, trail->text + TRAIL_BYTES - trail->sizes[shared], trail->sizes[shared]);
    extend_trail(printer, trail, shared, new_end);
    trail->chain = chain;
    trail->batch = reader.at == reader.end ? printer->batch : 0;
    trail->event = item->event;
    trail->cpumode = reader.cpumode;
    if (end != RS_STACK_WHOLE)
        put_truncation(printer, end, fields);
}

void rs_printer_free_frames(struct rs_printer *printer)
{
    for (size_t i = 0; i < RS_COUNT_OF(printer->caches); i++) {
        rs_index_free(&printer->caches[i].index);
        rs_buffer_free(&printer->caches[i].text);
    }
    free(printer->trails);
    rs_vector_free(&printer->frame_starts);
}
