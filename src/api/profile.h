/* SPDX-License-Identifier: MIT */
/* What stands behind a public struct rs_profile. */
#ifndef RS_API_PROFILE_H
#define RS_API_PROFILE_H

#include <ringside/profile.h>

#include "base/clock.h"
#include "output/common/findings.h"
#include "output/common/sink.h"
#include "profile/loaded.h"

/* As `report` has it. */
#define RS_DEFAULT_TIME_QUANTUM (100 * RS_MILLISECOND)

struct rs_export_directory;
struct rs_format;

struct rs_public_profile {
    struct rs_profile view; /* what the caller points to: a copy of `loaded.profile` that owns nothing */
    struct rs_loaded loaded;
    struct rs_profile_options options;
    struct rs_arena option_text;
    struct rs_analysis_options analysis;
    const struct rs_format *format; /* or NULL */
    uint32_t event;

    RS_VECTOR(struct rs_event_total) events;
    struct rs_findings gathered;
    RS_VECTOR(struct rs_profile_finding) findings;
    RS_VECTOR(struct rs_row_total) rows;
    struct rs_arena row_text;
    RS_VECTOR(struct rs_stack_total) stacks;
    struct rs_stack_frame *frames; /* one for each node of the profile's stacks; made at the first listing */
};

static inline struct rs_public_profile *rs_public_profile_of(const struct rs_profile *profile)
{
    return RS_CONTAINER_OF(profile, struct rs_public_profile, view);
}

/* The index of the event called `name`, or of the chosen one; or a negative errno. */
int rs_public_profile_find_event(const struct rs_public_profile *self, const char *name, struct rs_error *error);
/* Whether all that `needs` asks for was kept at loading. */
bool rs_public_profile_has(const struct rs_public_profile *self, const struct rs_analysis_options *needs);

/* rs_profile_export, for a caller that opens the output before the long wait of loading. It leaves the sink open. */
int rs_profile_export_to_sink(struct rs_profile *profile, struct rs_sink *sink,
                              const struct rs_profile_export_options *options, struct rs_error *error);
/* The same for a format that is a directory. */
int rs_profile_export_to_directory(struct rs_profile *profile, const struct rs_export_directory *directory,
                                   const struct rs_profile_export_options *options, struct rs_error *error);

#endif
