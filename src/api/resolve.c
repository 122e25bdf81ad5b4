/* SPDX-License-Identifier: MIT */
/* The frames of a recording's current item. */
#include "api/recording.h"
#include "pipeline/frames.h"

#define NAMING_FLAGS (RS_RESOLVE_INLINE | RS_RESOLVE_LINES)

static bool add_frame(struct rs_recording *recording, struct rs_recorded_frame frame,
                      const struct rs_source_frame *source, bool is_inlined)
{
    frame.function = source->name;
    frame.raw_function = source->raw_name;
    frame.file = source->file;
    frame.line = source->line;
    frame.is_inlined = is_inlined;
    return rs_vector_push(&recording->frames, frame);
}

static bool add_frames(struct rs_recording *recording, const struct rs_chain_frame *place, unsigned flags)
{
    size_t count = recording->frames.count;
    struct rs_recorded_frame frame = {
        .address = place->address,
        .module = "[unknown]",
        .is_inferred = place->begins_inferred || (count && recording->frames.items[count - 1].is_inferred),
        .is_kernel = place->cpumode == PERF_RECORD_MISC_KERNEL || place->cpumode == PERF_RECORD_MISC_GUEST_KERNEL,
    };
    struct rs_symbol symbol = {0};
    if (place->mapping) {
        struct rs_object *object = place->mapping->object;
        unsigned wanted =
            (flags & RS_RESOLVE_INLINE ? RS_SYMBOLIZE_INLINE : 0) | (flags & RS_RESOLVE_LINES ? RS_SYMBOLIZE_LINES : 0);
        uint32_t epoch = rs_symbolizer_epoch(recording->loaded.symbolizer, object, place->offset, recording->item.time);
        if (rs_symbolize(recording->loaded.symbolizer, object, epoch, place->offset, wanted, &symbol) < 0)
            return false;
        frame.module = object->name;
        frame.module_path = object->path;
        frame.module_offset = place->offset + place->is_return_address;
        frame.function_offset = symbol.function.name ? frame.module_offset - symbol.start : 0;
    }
    bool good = true;
    for (uint32_t i = 0; i < symbol.inline_count && good; i++)
        good = add_frame(recording, frame, &symbol.inlines[i], true);
    return good && add_frame(recording, frame, &symbol.function, false);
}

static int begin(struct rs_recording *recording, unsigned flags, unsigned known_flags, struct rs_error *error)
{
    recording->frames.count = 0;
    recording->stack_end = RS_STACK_WHOLE;
    if (flags & ~known_flags)
        return rs_fail(error, EINVAL, "a flag for resolving is unknown, or does not apply here");
    return recording->item.record ? 0
                                  : rs_fail(error, EINVAL, "there is no current item; call rs_recording_next first");
}

static int end(struct rs_recording *recording, bool good, struct rs_error *error)
{
    if (!good)
        recording->frames.count = 0;
    return good ? (int)recording->frames.count : rs_fail_memory(error);
}

int rs_recording_resolve_stack(struct rs_recording *recording, unsigned flags, struct rs_error *error)
{
    const struct rs_sample *sample = recording->item.sample;
    int result = begin(recording, flags, NAMING_FLAGS, error);
    if (result < 0 || !sample)
        return result < 0 ? result : rs_fail(error, EINVAL, "the current item is no sample");

    if ((result = rs_pipeline_want_stacks(recording->pipeline, error)) < 0)
        return result;
    const uint64_t *chain = recording->given->chain;
    size_t length = recording->given->chain_length;
    recording->stack_end = rs_chain_take_end(chain, &length);

    /* Without an address of its own, a sample has only its chain. */
    struct rs_chain_reader reader = rs_chain_read(&recording->task, sample->misc, chain, length);
    struct rs_chain_frame place = rs_locate(&recording->task, sample->misc, sample->ip);
    bool good = true;
    if ((sample->fields & PERF_SAMPLE_IP) || !rs_chain_pass_markers(&reader)) {
        good = add_frames(recording, &place, flags);
        reader = rs_chain_read_callers(&recording->task, sample->misc, sample->ip, chain, length);
    }
    while (good && rs_chain_next(&reader, &place))
        good = add_frames(recording, &place, flags);
    return end(recording, good, error);
}

int rs_recording_resolve_address(struct rs_recording *recording, uint64_t address, unsigned flags,
                                 struct rs_error *error)
{
    int result = begin(recording, flags, NAMING_FLAGS | RS_RESOLVE_KERNEL | RS_RESOLVE_RETURN_ADDRESS, error);
    if (result < 0)
        return result;
    bool is_return_address = flags & RS_RESOLVE_RETURN_ADDRESS;
    uint16_t mode = flags & RS_RESOLVE_KERNEL ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
    struct rs_chain_frame place = rs_locate(&recording->task, mode, address - is_return_address);
    place.address = address;
    place.is_return_address = is_return_address;
    return end(recording, add_frames(recording, &place, flags), error);
}

const struct rs_recorded_frame *rs_recording_frame(const struct rs_recording *recording, size_t index)
{
    return index < recording->frames.count ? &recording->frames.items[index] : NULL;
}

const char *rs_recording_truncation(const struct rs_recording *recording)
{
    return recording->stack_end == RS_STACK_WHOLE ? NULL : rs_stack_end_text(recording->stack_end)->cause;
}
