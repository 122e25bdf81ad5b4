/* SPDX-License-Identifier: MIT */
/* Loading a profile, and what it says of itself. */
#include "api/profile.h"

#include "base/sized.h"
#include "output/common/filter_text.h"
#include "output/common/sort_key.h"
#include "output/export/export.h"
#include "profile/core_kinds.h"
#include "profile/roles.h"

#define KNOWN_FLAGS                                                                                                    \
    (RS_PROFILE_WALL | RS_PROFILE_NO_INLINE | RS_PROFILE_LINES | RS_PROFILE_DEBUGINFOD | RS_PROFILE_INTERPRETER_FRAMES)

static int import_options(struct rs_public_profile *self, const struct rs_profile_options *theirs,
                          struct rs_error *error)
{
    struct rs_profile_options *options = &self->options;
    int result = rs_sized_import(options, sizeof *options, theirs, "rs_profile_options", error);
    if (result < 0)
        return result;
    if (options->flags & ~(uint64_t)KNOWN_FLAGS)
        return rs_fail(error, EINVAL, "rs_profile_options has a flag that this release does not know");
    const char **texts[] = {&options->event,   &options->format, &options->keys,   &options->comms,
                            &options->pids,    &options->tids,   &options->dsos,   &options->symbols,
                            &options->cpus,    &options->time,   &options->symfs,  &options->kallsyms,
                            &options->vmlinux, &options->focus,  &options->ignore, &options->parent};
    for (size_t i = 0; i < RS_COUNT_OF(texts); i++)
        if (*texts[i] && !(*texts[i] = rs_arena_string(&self->option_text, *texts[i], strlen(*texts[i]))))
            return rs_fail_memory(error);
    return 0;
}

static int plan_analysis(struct rs_public_profile *self, struct rs_error *error)
{
    const struct rs_profile_options *options = &self->options;
    self->analysis = (struct rs_analysis_options){
        .threads = options->threads,
        .stacks = true,
        .inline_frames = !(options->flags & RS_PROFILE_NO_INLINE),
        .interpreter_frames = options->flags & RS_PROFILE_INTERPRETER_FRAMES,
        .group_unnamed = true,
        .max_stack = options->max_stack,
        .wall = options->flags & RS_PROFILE_WALL,
        .cores_apart = rs_core_kind_length(options->event) != 0,
        .filter = {.comms = options->comms,
                   .dsos = options->dsos,
                   .symbols = options->symbols,
                   .pids = options->pids,
                   .tids = options->tids,
                   .cpus = options->cpus,
                   .time = options->time,
                   .focus = options->focus,
                   .ignore = options->ignore,
                   .parent = options->parent},
    };
    if (options->format && !(self->format = rs_format_find(options->format, error)))
        return -EINVAL;
    if (self->format)
        rs_format_prepare(self->format, &self->analysis);
    struct rs_sort_keys keys = {0};
    if (options->keys && rs_sort_keys_parse(options->keys, &keys, error) < 0)
        return -EINVAL;
    rs_sort_keys_prepare(&keys, RS_DEFAULT_TIME_QUANTUM, &self->analysis);
    /* Without a format, rows may yet be listed by thread. */
    self->analysis.threads_by_name &= self->format && self->format->threads_by_name;
    if (options->flags & RS_PROFILE_LINES)
        self->analysis.detail = RS_DETAIL_LINES;
    return 0;
}

static void advise_on_filter(const struct rs_public_profile *self)
{
    struct rs_buffer advice = {0};
    if (self->options.warn && rs_put_filter_advice(&advice, &self->view))
        self->options.warn(self->options.context, rs_buffer_string(&advice));
    rs_buffer_free(&advice);
}

static int analyze(struct rs_public_profile *self, const char *path, struct rs_error *error)
{
    const struct rs_profile_options *options = &self->options;
    struct rs_file_source_settings file = {
        .path = path ? path : "", .warn = options->warn, .context = options->context, .takes_profiles = true};
    struct rs_objects_options naming = {.symfs = options->symfs,
                                        .kallsyms = options->kallsyms,
                                        .vmlinux = options->vmlinux,
                                        .debuginfod = options->flags & RS_PROFILE_DEBUGINFOD};
    int result = rs_loaded_open(&self->loaded, &file, naming, error);
    if (result < 0)
        return result;
    self->analysis.wall |=
        self->format && self->format->shows_waits && rs_records_switches(self->loaded.source->header);
    if ((result = rs_loaded_analyze(&self->loaded, &self->analysis, options->progress, options->context, error)) < 0)
        return result;
    self->view = *self->loaded.profile;
    advise_on_filter(self);
    self->event = options->flags & RS_PROFILE_WALL ? self->view.wall_event : self->view.main_event;
    if ((result = rs_public_profile_find_event(self, options->event, error)) >= 0)
        self->event = (uint32_t)result;
    return result;
}

static int describe(struct rs_public_profile *self, struct rs_error *error)
{
    for (size_t i = 0; i < self->view.events.count; i++) {
        const struct rs_profile_event *event = &self->view.events.items[i];
        struct rs_event_total total = {event->name, event->samples,        event->period,
                                       event->lost, event->period_is_time, i == self->event};
        if ((event->role == RS_ROLE_MEASURE || event->role == RS_ROLE_WALL || total.is_chosen) &&
            !rs_vector_push(&self->events, total))
            return rs_fail_memory(error);
    }
    int result = rs_findings_gather(&self->gathered, &self->view, self->loaded.source->tally, error);
    for (size_t i = 0; result >= 0 && i < self->gathered.list.count; i++) {
        const struct rs_finding *found = &self->gathered.list.items[i];
        struct rs_profile_finding finding = {found->kind, found->text, found->fix, found->serious};
        result = rs_vector_push(&self->findings, finding) ? 0 : rs_fail_memory(error);
    }
    return result;
}

struct rs_profile *rs_profile_load(const char *path, const struct rs_profile_options *options, struct rs_error *error)
{
    struct rs_error own;
    error = error ? error : &own;
    struct rs_public_profile *self = rs_new(sizeof *self, error);
    if (!self)
        return NULL;
    if (import_options(self, options, error) >= 0 && plan_analysis(self, error) >= 0 &&
        analyze(self, path, error) >= 0 && describe(self, error) >= 0)
        return &self->view;
    rs_profile_close(&self->view);
    return NULL;
}

void rs_profile_close(struct rs_profile *profile)
{
    if (!profile)
        return;
    struct rs_public_profile *self = rs_public_profile_of(profile);
    free(self->frames);
    rs_vector_free(&self->stacks);
    rs_arena_free(&self->row_text);
    rs_vector_free(&self->rows);
    rs_vector_free(&self->findings);
    rs_findings_free(&self->gathered);
    rs_vector_free(&self->events);
    rs_loaded_close(&self->loaded);
    rs_arena_free(&self->option_text);
    free(self);
}

const struct rs_event_total *rs_profile_event(const struct rs_profile *profile, size_t index)
{
    const struct rs_public_profile *self = rs_public_profile_of(profile);
    return index < self->events.count ? &self->events.items[index] : NULL;
}

const struct rs_profile_finding *rs_profile_finding(const struct rs_profile *profile, size_t index)
{
    const struct rs_public_profile *self = rs_public_profile_of(profile);
    return index < self->findings.count ? &self->findings.items[index] : NULL;
}

int rs_public_profile_find_event(const struct rs_public_profile *self, const char *name, struct rs_error *error)
{
    const struct rs_profile *profile = &self->view;
    if (name && profile->wall_event != RS_NONE && strcmp(name, profile->events.items[profile->wall_event].name) == 0)
        return (int)profile->wall_event;
    return name ? rs_export_find_event(profile, name, error) : (int)self->event;
}

bool rs_public_profile_has(const struct rs_public_profile *self, const struct rs_analysis_options *needs)
{
    const struct rs_analysis_options *has = &self->analysis;
    return needs->detail <= has->detail && needs->timeline <= has->timeline && needs->by_cpu <= has->by_cpu &&
           needs->by_cgroup <= has->by_cgroup && (!needs->time_quantum || has->time_quantum) &&
           (!needs->filter.parent || has->filter.parent) && needs->wall <= has->wall &&
           has->threads_by_name <= needs->threads_by_name;
}
