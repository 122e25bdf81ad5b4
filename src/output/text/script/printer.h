/* SPDX-License-Identifier: MIT */
/* What the parts of `script` share. Each printer belongs to one thread. */
#ifndef RS_OUTPUT_TEXT_SCRIPT_PRINTER_H
#define RS_OUTPUT_TEXT_SCRIPT_PRINTER_H

#include "base/index.h"
#include "output/common/json.h"
#include "output/text/script/script.h"
#include "pipeline/frame_matcher.h"
#include "pipeline/frames.h"
#include "pipeline/pipeline.h"
#include "symbol/symbolizer.h"

/* Read-only while the walk runs. */
struct rs_script_plan {
    struct rs_script_options options;
    const struct rs_header *header;
    struct rs_symbolizer *symbolizer;
    struct rs_filter *filter;
    size_t cache_limit; /* a cache of frames starts afresh beyond this, so memory does not grow with the recording */
    uint32_t *fields;   /* for each event */
    const char **event_texts; /* for each event, its name as the text layout has it */
};

/* The text of frames that were shown lately, each after its key. All zeroes is empty. */
struct rs_frame_cache {
    struct rs_index index;
    struct rs_buffer text;
};

struct rs_printer {
    const struct rs_script_plan *plan;
    struct rs_buffer *out;
    struct rs_frame_cache caches[2]; /* of the samples' own addresses, which are many, and of callers */
    struct rs_stack_trail *trails;
    RS_VECTOR(size_t) frame_starts; /* in `out`, for the stack at hand */
    uint64_t batch;                 /* the number of the one at hand, plus one */
    struct rs_frame_matcher matcher;
    unsigned matches; /* the enum rs_frame_match of any frame so far */
    bool has_kept, has_dropped;

    /* These follow from one sample to the next, so a recording that needs them is printed by one printer, in order. */
    const struct rs_machine *machine;
    struct rs_tracepoints *tracepoints;
    uint64_t time_origin;
    bool has_time_origin;
    size_t data_source_width;
};

/* An address, named. A failure to allocate fails `out`. */
struct rs_place {
    const struct rs_object *object; /* NULL in no known mapping */
    uint64_t offset;                /* of the address itself, in the object */
    struct rs_symbol symbol;
};

struct rs_place rs_find_place(struct rs_printer *printer, const struct rs_chain_frame *frame, uint64_t time,
                              unsigned symbolize_flags);
/* A data or branch address, which may be the kernel's or the program's whatever the sample's own mode. */
struct rs_chain_frame rs_locate_anywhere(const struct rs_task *task, uint64_t address);

/* Whether the filter's rules on names keep the sample. */
bool rs_printer_keeps(struct rs_printer *printer, const struct rs_pipeline_item *item);

/* "name+0x12" and " (path)", as far as `fields` asks. */
void rs_put_symbol(struct rs_buffer *out, const struct rs_place *place, const char *name, uint32_t fields);
void rs_put_object(struct rs_buffer *out, const struct rs_place *place, uint32_t fields);

/* The sample's own address, or each frame of its stack: lines of text, or JSON. */
void rs_put_location(struct rs_printer *printer, const struct rs_pipeline_item *item, uint32_t fields);
void rs_put_stack(struct rs_printer *printer, const struct rs_pipeline_item *item, uint32_t fields);
/* Fetches ahead in two steps: for an item that comes later, and for one that was `later` before. */
void rs_prefetch_frames(const struct rs_printer *printer, const struct rs_pipeline_item *later,
                        const struct rs_pipeline_item *sooner);
void rs_printer_free_frames(struct rs_printer *printer);

/* Decodes the sample if `fields` need more than the item has, and returns those of them that can be shown. */
static inline uint32_t rs_decode_details(const struct rs_printer *printer, const struct rs_pipeline_item *item,
                                         uint32_t fields, struct rs_sample *sample)
{
    if (!(fields & RS_FIELDS_OF_DETAIL))
        return fields;
    const struct rs_layout *layout = &printer->plan->header->events.items[item->layout_event].layout;
    if (rs_sample_decode(layout, item->record, sample, NULL) < 0)
        return fields & ~RS_FIELDS_OF_DETAIL;
    /* A member of a group has only what its leader recorded. */
    return item->event == item->layout_event ? fields : fields & rs_fields_in(sample->fields);
}

bool rs_shows_stack(const struct rs_printer *printer, const struct rs_pipeline_item *item, uint32_t fields);

/* From the name of the thread to the time. */
void rs_put_line_start(struct rs_printer *printer, const struct rs_pipeline_item *item, const char *comm,
                       uint32_t fields);
void rs_json_line_start(struct rs_printer *printer, struct rs_json *json, const struct rs_pipeline_item *item,
                        const char *comm, uint32_t fields);

void rs_put_sample_text(struct rs_printer *printer, const struct rs_pipeline_item *item, uint32_t fields);
void rs_put_sample_json(struct rs_printer *printer, const struct rs_pipeline_item *item, uint32_t fields);
/* A record that is no sample, in either form. */
void rs_put_side_record(struct rs_printer *printer, const struct rs_pipeline_item *item, uint32_t fields);

#endif
