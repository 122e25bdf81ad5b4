/* SPDX-License-Identifier: MIT */
/* The insides of a merge. For merge/ only; one thread at a time. */
#ifndef RS_MERGE_STATE_H
#define RS_MERGE_STATE_H

#include "latency/throttling.h"
#include "merge/ids.h"
#include "merge/merge.h"
#include "merge/places.h"
#include "merge/tracepoints.h"
#include "pipeline/pipeline.h"
#include "profile/loaded.h"
#include "symbol/variables.h"

/* The input that is being copied. */
struct rs_merge_input {
    const char *path;
    struct rs_loaded loaded;
    const struct rs_header *header;
    struct rs_raw_converter *raw;
    bool lacks_fields;
    RS_VECTOR(uint32_t) events;   /* the output's event for each of its own; RS_NONE for one that takes no samples */
    uint32_t first_event;         /* the first of those that is one, or else 0 */
    struct rs_map events_of_kind; /* how many it has of each */

    bool has_begun;
    uint64_t first_time; /* on its own clock, once it has begun */
    uint64_t start;      /* the same moment on the output's */
    uint64_t last_sample_time;

    /* perf may end with each event's whole loss, which then replaces what its LOST records said. */
    bool has_loss_totals;
    struct rs_map pending_losses; /* by event of the output */
};

struct rs_merge {
    const struct rs_merge_settings *settings;
    struct rs_merge_totals totals;
    struct rs_header header;
    struct rs_writer *writer;
    RS_VECTOR(enum rs_event_role) roles; /* of the header's events */
    struct rs_map event_by_kind;         /* an index plus 1, by a hash of the kind and the rank within it */

    struct rs_id_space tasks, cgroups;
    struct rs_places places;
    struct rs_variables variables;
    uint64_t now; /* the newest time in the output */
    uint64_t lost_records, end_time;
    uint64_t bytes_done, bytes_total; /* of the inputs */
    struct rs_buffer parts;           /* see profile/parts.h */
    struct rs_buffer command_lines;   /* their section */
    struct rs_buffer lock_names;      /* the same */
    rs_throttlings throttlings;
    struct rs_buffer records; /* on their way to the writer */
    RS_VECTOR(uint64_t) chain;

    struct rs_merge_input input;
};

/* Names the input, when one is open. */
void rs_merge_warn(struct rs_merge *merge, const char *format, ...) RS_PRINTF(2, 3);

/* events.c: the first pass offers each input and then settles; the second maps each input's events. */
int rs_merge_offer_events(struct rs_merge *merge, struct rs_error *error);
int rs_merge_settle_events(struct rs_merge *merge, struct rs_error *error);
int rs_merge_map_events(struct rs_merge *merge, struct rs_error *error);

static inline uint64_t rs_merge_event_id(uint32_t event)
{
    return (uint64_t)event + 1;
}

/* notes.c: what the header says of the inputs. The first is for the first pass, the second for an input's end. */
int rs_merge_offer_notes(struct rs_merge *merge, bool is_first, struct rs_error *error);
void rs_merge_note_part(struct rs_merge *merge);
int rs_merge_settle_notes(struct rs_merge *merge, struct rs_error *error);

/* command_lines.c: at an input's end. False when out of memory. */
bool rs_merge_copy_command_lines(struct rs_merge *merge);

/* latency.c: the first is for an input's end, and is false when out of memory. */
bool rs_merge_copy_latency(struct rs_merge *merge);
int rs_merge_settle_latency(struct rs_merge *merge, struct rs_error *error);

/* records.c */
int rs_merge_copy_batch(void *context, const struct rs_pipeline_batch *batch, struct rs_error *error);
int rs_merge_copy_losses(struct rs_merge *merge, struct rs_error *error);

/* A time of the input's, on the output's clock. What came before its start is moved up to it. */
static inline uint64_t rs_merge_time(const struct rs_merge_input *input, uint64_t time)
{
    /* A damaged time must not wrap the clock for the inputs that follow. */
    const uint64_t longest = UINT64_C(1) << 56;
    return input->start + RS_MIN(time - RS_MIN(time, input->first_time), longest);
}

#endif
