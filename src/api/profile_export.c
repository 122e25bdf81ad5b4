/* SPDX-License-Identifier: MIT */
#include "api/profile.h"
#include "base/sized.h"
#include "output/export/export.h"
#include "pipeline/pipeline.h"

static const struct rs_format *choose_format(const struct rs_public_profile *self, const char *name, const char *path,
                                             struct rs_error *error)
{
    if (name)
        return rs_format_find(name, error);
    const struct rs_format *format = path ? rs_format_of_path(path) : NULL;
    if (!format && !(format = self->format))
        rs_error_set(error, EINVAL, "the output implies no format; give `format` in rs_profile_export_options");
    return format;
}

/* Where an export goes. With a path, the format decides whether that is a file, which is then opened in `sink`. */
struct destination {
    struct rs_sink *sink;
    const char *path;
    const struct rs_export_directory *directory;
};

static int export_to(const struct rs_public_profile *self, struct destination to,
                     const struct rs_profile_export_options *theirs, struct rs_error *error)
{
    struct rs_profile_export_options given;
    int result = rs_sized_import(&given, sizeof given, theirs, "rs_profile_export_options", error);
    if (result < 0)
        return result;
    if (given.flags & ~(uint64_t)(RS_EXPORT_PERIODS | RS_EXPORT_SOURCE))
        return rs_fail(error, EINVAL, "rs_profile_export_options has a flag that this release does not know");
    const struct rs_format *format = choose_format(self, given.format, to.path, error);
    int event = format ? rs_public_profile_find_event(self, given.event, error) : -EINVAL;
    if (event < 0)
        return event;
    struct rs_analysis_options needs = {0};
    rs_format_prepare(format, &needs);
    if (!rs_public_profile_has(self, &needs))
        return rs_fail(error, EINVAL,
                       "the profile was loaded without what %s needs; give it as `format` in rs_profile_options",
                       format->name);

    struct rs_export_directory directory = {to.path};
    struct rs_export_options options = {
        .event = (uint32_t)event,
        .by_period = given.flags & RS_EXPORT_PERIODS,
        .with_source = given.flags & RS_EXPORT_SOURCE,
        .title = given.title,
        .labels = given.labels,
        .tally = self->loaded.source->tally,
        .threads = rs_pipeline_thread_count(self->options.threads),
        .warn = self->options.warn,
        .warn_context = self->options.context,
        .directory = to.path && strcmp(to.path, "-") != 0 ? &directory : to.directory,
    };
    for (; given.labels && given.labels[options.label_count]; options.label_count++) {
        const char *label = given.labels[options.label_count];
        if (!strchr(label, '=') || *label == '=')
            return rs_fail(error, EINVAL, "a label is KEY=VALUE, and '%s' is not", label);
    }
    if (to.path && !format->is_directory && (result = rs_sink_open(to.sink, to.path, error)) < 0)
        return result;
    return rs_export(format, &self->view, &options, to.sink, error);
}

int rs_profile_export_to_sink(struct rs_profile *profile, struct rs_sink *sink,
                              const struct rs_profile_export_options *options, struct rs_error *error)
{
    return export_to(rs_public_profile_of(profile), (struct destination){sink}, options, error);
}

static int export_and_close(struct rs_profile *profile, struct destination to,
                            const struct rs_profile_export_options *options, struct rs_error *error)
{
    struct rs_error own;
    int result = export_to(rs_public_profile_of(profile), to, options, error ? error : &own);
    if (result >= 0)
        result = rs_sink_close(to.sink, error);
    rs_sink_abandon(to.sink);
    return RS_MIN(result, 0);
}

int rs_profile_export_to_directory(struct rs_profile *profile, const struct rs_export_directory *directory,
                                   const struct rs_profile_export_options *options, struct rs_error *error)
{
    struct rs_sink unused = {0};
    return export_and_close(profile, (struct destination){&unused, .directory = directory}, options, error);
}

int rs_profile_export(struct rs_profile *profile, const char *path, const struct rs_profile_export_options *options,
                      struct rs_error *error)
{
    struct rs_sink sink = {0};
    return path ? export_and_close(profile, (struct destination){&sink, path}, options, error)
                : rs_fail(error, EINVAL, "the output's path is NULL");
}

int rs_profile_export_fd(struct rs_profile *profile, int fd, const struct rs_profile_export_options *options,
                         struct rs_error *error)
{
    struct rs_sink sink = {0};
    rs_sink_over(&sink, fd);
    return export_and_close(profile, (struct destination){&sink}, options, error);
}
