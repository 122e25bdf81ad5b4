/* SPDX-License-Identifier: MIT */
#include "count/marker/source.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/parse.h"
#include "count/marker/files.h"
#include "count/marker/operands.h"
#include "count/marker/probes.h"
#include "eventname/parser.h"
#include "perfdata/marker_fields.h"

/* As many as x86-64 has. */
#define MOST_BREAKPOINTS 4

struct source {
    struct rs_marker_source base;
    struct rs_event_parser *parser;
    struct rs_marker_scope scope;
    RS_VECTOR(pid_t) tasks;
    struct rs_marker_files files; /* the scope's */
    bool has_searched;
    struct rs_probe_owner owner;
    struct rs_error no_probes; /* its code is 0 until the owner has failed to open */
};

struct place {
    const struct rs_marker_file *file;
    const struct rs_marker_site *site;
    size_t order;
};

/* The sites of one marker. */
struct marker {
    char name[RS_MARKER_NAME_SIZE];
    const struct place *places;
    size_t count;
};

#define WARN(source, ...) rs_warn((source)->scope.warn, (source)->scope.context, __VA_ARGS__)

static int search(const struct rs_marker_scope *scope, struct rs_marker_files *files, struct rs_error *error)
{
    int result = 0;
    for (size_t i = 0; result == 0 && i < scope->task_count; i++)
        result = rs_marker_files_add_mapped(files, scope->tasks[i]);
    if (result == 0 && scope->command)
        result = rs_marker_files_add_command(files, scope->command);
    if (result == 0 && scope->every_process)
        result = rs_marker_files_add_mapped(files, 0);
    return result < 0 ? rs_fail_memory(error) : 0;
}

static int compare_names(const struct place *first, const struct place *second)
{
    int order = strcmp(first->site->provider, second->site->provider);
    return order ? order : strcmp(first->site->name, second->site->name);
}

static int compare_places(const void *a, const void *b)
{
    const struct place *first = a, *second = b;
    int order = compare_names(first, second);
    return order ? order : RS_COMPARE(first->order, second->order);
}

typedef int marker_fn(void *context, const struct marker *marker);

/* In the order of their names. A result other than 0 ends the visit, and is returned. */
static int each_marker(const struct rs_marker_files *files, marker_fn *visit, void *context, struct rs_error *error)
{
    RS_VECTOR(struct place) places = {0};
    int result = 0;
    for (size_t i = 0; i < files->all.count; i++) {
        const struct rs_marker_file *file = &files->all.items[i];
        for (size_t j = 0; result == 0 && j < file->notes.sites.count; j++)
            if (!rs_vector_push(&places, (struct place){file, &file->notes.sites.items[j], places.count}))
                result = rs_fail_memory(error);
    }
    rs_vector_sort(&places, compare_places);
    for (size_t first = 0, end; result == 0 && first < places.count; first = end) {
        for (end = first + 1; end < places.count && !compare_names(&places.items[first], &places.items[end]); end++) {
        }
        struct marker marker = {.places = &places.items[first], .count = end - first};
        rs_marker_name(marker.places->site, marker.name);
        result = visit(context, &marker);
    }
    rs_vector_free(&places);
    return result;
}

/* The sites of one event must agree on its fields. A constant fits any; a size of 0 leaves the argument out. */
static size_t agree_on_fields(const struct marker *marker, struct rs_marker_operand fields[RS_MOST_MARKER_ARGUMENTS])
{
    size_t most = rs_marker_operands(marker->places->file->elf, marker->places->site, fields);
    for (size_t i = 0; i < RS_MOST_MARKER_ARGUMENTS; i++)
        if (i >= most || !*fields[i].fetch)
            fields[i] = (struct rs_marker_operand){0};
    for (const struct place *place = marker->places + 1; place < marker->places + marker->count; place++) {
        struct rs_marker_operand operands[RS_MOST_MARKER_ARGUMENTS];
        size_t count = rs_marker_operands(place->file->elf, place->site, operands);
        most = RS_MAX(most, count);
        for (size_t i = 0; i < most; i++) {
            const struct rs_marker_operand *theirs = &operands[i];
            struct rs_marker_operand *ours = &fields[i];
            if (!ours->size || i >= count || !*theirs->fetch)
                ours->size = 0;
            else if (ours->is_constant && theirs->size >= ours->size)
                *ours = *theirs;
            else if (theirs->is_constant ? theirs->size > ours->size && !ours->is_constant : theirs->size != ours->size)
                *ours = (struct rs_marker_operand){0};
            else if (theirs->size > ours->size)
                ours->size = theirs->size;
        }
    }
    return most;
}

/* A note does not say which arguments are strings, so whatever may be a pointer is fetched as one too. */
static void put_fields(struct rs_buffer *line, const struct place *place, const struct rs_marker_operand *fields,
                       size_t count, bool with_text)
{
    struct rs_marker_operand operands[RS_MOST_MARKER_ARGUMENTS];
    rs_marker_operands(place->file->elf, place->site, operands);
    for (size_t i = 0; i < count; i++) {
        if (!fields[i].size)
            continue;
        rs_buffer_printf(line, " arg%zu=%s:%c%d", i + 1, operands[i].fetch, fields[i].is_signed ? 's' : 'u',
                         8 * fields[i].size);
        if (with_text && fields[i].size == sizeof(void *) && !fields[i].is_signed)
            rs_buffer_printf(line, " arg%zu" RS_MARKER_TEXT_SUFFIX "=+0(%s):string", i + 1, operands[i].fetch);
    }
}

struct lookup {
    struct source *source;
    const struct rs_marker_request *request;
    struct rs_suggestion suggestion;
    char nearest[RS_MARKER_NAME_SIZE];
    size_t found;
    struct rs_error *error;
};

static int define_sites(const struct lookup *lookup, const struct marker *marker, const char *probe)
{
    struct rs_marker_operand fields[RS_MOST_MARKER_ARGUMENTS];
    size_t count = lookup->request->no_arguments ? 0 : agree_on_fields(marker, fields);
    for (size_t i = 0; i < count; i++)
        if (!fields[i].size && !lookup->source->scope.only_counts)
            WARN(lookup->source, "%s is recorded without arg%zu, which a probe cannot read at all of its sites",
                 marker->name, i + 1);
    struct rs_buffer line = {0};
    int result = 0;
    for (const struct place *place = marker->places; result == 0 && place < marker->places + marker->count; place++) {
        line.size = 0;
        rs_buffer_printf(&line, "p:%s /proc/self/fd/%d:0x%" PRIx64, probe, place->file->fd, place->site->offset);
        if (place->site->semaphore_offset)
            rs_buffer_printf(&line, "(0x%" PRIx64 ")", place->site->semaphore_offset);
        put_fields(&line, place, fields, count, !lookup->request->no_text && !lookup->source->scope.only_counts);
        const char *text = rs_buffer_string(&line);
        result = line.failed ? -ENOMEM : rs_probe_owner_define(&lookup->source->owner, text);
        if (result < 0)
            result = rs_fail(lookup->error, -result, "the kernel refuses a probe on %s in %s: %s", marker->name,
                             place->file->path, strerror(-result));
    }
    rs_buffer_free(&line);
    return result;
}

static int add_probe(const struct lookup *lookup, const struct marker *marker)
{
    char probe[RS_PROBE_NAME_SIZE];
    int64_t id;
    rs_probe_owner_name(&lookup->source->owner, marker->places->site->provider, marker->places->site->name, probe);
    int result = define_sites(lookup, marker, probe);
    if (result < 0)
        return result;
    result = rs_file_read_number(&id, "%s/events/%s/id", rs_event_parser_tracefs(lookup->source->parser, NULL), probe);
    if (result < 0)
        return rs_fail(lookup->error, -result, "tracefs does not show the probe on %s", marker->name);
    return lookup->request->add(lookup->request->context, &(struct rs_marker_event){marker->name, (uint64_t)id});
}

static uint64_t address_in_process(const struct place *place)
{
    uint64_t within = place->site->offset - place->file->offset;
    return within < place->file->end - place->file->start ? place->file->start + within : 0;
}

static const char *why_no_breakpoints(const struct source *source, const struct marker *marker)
{
    for (size_t i = 0; i < marker->count; i++)
        if (marker->places[i].site->semaphore_offset)
            return "it has a semaphore, which a breakpoint cannot set";
    if (marker->count > MOST_BREAKPOINTS)
        return "it has more sites than the CPU has breakpoints";
    for (size_t i = 0; i < marker->count; i++)
        if (source->scope.task_count != 1 || source->scope.has_others || !address_in_process(&marker->places[i]))
            return "a breakpoint can stand in with -p for one process and no @FILE, or in flight's --on";
    return NULL;
}

static int add_breakpoints(const struct lookup *lookup, const struct marker *marker)
{
    const struct source *source = lookup->source;
    const char *why_not = why_no_breakpoints(source, marker);
    if (why_not && geteuid() != 0)
        return rs_fail(lookup->error, EACCES, "a probe on %s needs root; %s", marker->name, why_not);
    if (why_not)
        return rs_fail(lookup->error, EACCES, "no probe on %s (%s); %s", marker->name, source->no_probes.message,
                       why_not);
    if (*marker->places->site->operands && !source->scope.only_counts)
        WARN(source, "%s is watched by a breakpoint, without its arguments; a probe needs root and tracefs",
             marker->name);
    int result = 0;
    for (size_t i = 0; result == 0 && i < marker->count; i++)
        result = lookup->request->add(
            lookup->request->context,
            &(struct rs_marker_event){marker->name, .address = address_in_process(&marker->places[i]), .site = i});
    return result;
}

static bool may_probe(struct source *source)
{
    if (source->owner.fd < 0 && !source->no_probes.code) {
        struct rs_error error;
        const char *tracefs = rs_event_parser_tracefs(source->parser, &error);
        if (!tracefs || rs_probe_owner_open(&source->owner, tracefs, &error) < 0)
            source->no_probes = error;
    }
    return source->owner.fd >= 0;
}

static int add_if_named(void *context, const struct marker *marker)
{
    struct lookup *lookup = context;
    if (fnmatch(lookup->request->pattern, marker->name, 0) == 0) {
        lookup->found++;
        return may_probe(lookup->source) ? add_probe(lookup, marker) : add_breakpoints(lookup, marker);
    }
    rs_suggestion_offer(&lookup->suggestion, marker->name);
    if (lookup->suggestion.nearest == marker->name)
        lookup->suggestion.nearest = memcpy(lookup->nearest, marker->name, sizeof lookup->nearest);
    return 0;
}

static int refuse_unknown(const struct lookup *lookup)
{
    const struct rs_marker_request *request = lookup->request;
    if (lookup->suggestion.nearest)
        return rs_fail(lookup->error, ENOENT, "no marker '%s'; did you mean '%s'?", request->pattern, lookup->nearest);
    if (request->file)
        return rs_fail(lookup->error, ENOENT, "no such marker; 'ringside list --file %s' shows them", request->file);
    return rs_fail(lookup->error, ENOENT,
                   "no such marker in the program or its libraries; for a file that is run or loaded later, add @FILE");
}

static int find(struct rs_marker_source *base, const struct rs_marker_request *request, struct rs_error *error)
{
    struct source *source = RS_CONTAINER_OF(base, struct source, base);
    struct rs_marker_files named = {0};
    struct lookup lookup = {source, request, {request->pattern}, .error = error};
    int result = 0;
    if (request->file)
        result = rs_marker_files_add(&named, request->file, error);
    else if (!source->has_searched)
        source->has_searched = (result = search(&source->scope, &source->files, error)) == 0;
    if (result == 0)
        result = each_marker(request->file ? &named : &source->files, add_if_named, &lookup, error);
    rs_marker_files_free(&named);
    return result == 0 && !lookup.found ? refuse_unknown(&lookup) : result;
}

static void free_source(struct rs_marker_source *base)
{
    struct source *source = RS_CONTAINER_OF(base, struct source, base);
    rs_probe_owner_close(&source->owner);
    rs_marker_files_free(&source->files);
    rs_vector_free(&source->tasks);
    free(source);
}

int rs_markers_offer(struct rs_event_parser *parser, const struct rs_marker_scope *scope, struct rs_error *error)
{
    struct source *source = malloc(sizeof *source);
    if (!source)
        return rs_fail_memory(error);
    *source = (struct source){{find, free_source}, parser, *scope, .owner.fd = -1};
    parser->markers = &source->base;
    for (size_t i = 0; i < scope->task_count; i++)
        if (!rs_vector_push(&source->tasks, scope->tasks[i]))
            return rs_fail_memory(error);
    source->scope.tasks = source->tasks.items;
    return 0;
}

bool rs_markers_are_probes(struct rs_event_parser *parser)
{
    return parser && parser->markers && may_probe(RS_CONTAINER_OF(parser->markers, struct source, base));
}

struct listing {
    rs_event_visit_fn *visit;
    void *context;
};

static int list_marker(void *context, const struct marker *marker)
{
    const struct listing *listing = context;
    const struct place *place = marker->places;
    struct rs_marker_operand fields[RS_MOST_MARKER_ARGUMENTS];
    size_t count = agree_on_fields(marker, fields);
    char description[PATH_MAX + 64];
    snprintf(description, sizeof description, "%zu argument%s, %zu site%s%s; %s", count, count == 1 ? "" : "s",
             marker->count, marker->count == 1 ? "" : "s", place->site->semaphore_offset ? ", a semaphore" : "",
             place->file->path);
    return listing->visit(listing->context,
                          &(struct rs_event_entry){RS_EVENT_MARKER, marker->name, .description = description,
                                                   .encoding = place->site->operands});
}

int rs_markers_list(const struct rs_marker_scope *scope, const char *file, rs_event_visit_fn *visit, void *context,
                    struct rs_error *error)
{
    struct rs_marker_files files = {0};
    int result = file ? rs_marker_files_add(&files, file, error) : search(scope, &files, error);
    if (result == 0)
        result = each_marker(&files, list_marker, &(struct listing){visit, context}, error);
    rs_marker_files_free(&files);
    return result;
}
