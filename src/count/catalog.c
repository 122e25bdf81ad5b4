/* SPDX-License-Identifier: MIT */
#include "count/catalog.h"

#include <fnmatch.h>
#include <string.h>

#include "base/error.h"
#include "count/fallback.h"
#include "count/marker/source.h"
#include "count/resolver.h"
#include "eventname/marker.h"

static const struct {
    enum rs_event_kind kind;
    const char *name, *short_name;
} kinds[] = {
    {RS_EVENT_HARDWARE, "hardware", "hw"}, {RS_EVENT_SOFTWARE, "software", "sw"},
    {RS_EVENT_CACHE, "cache", "hwcache"},  {RS_EVENT_PMU, "pmu", "pmu"},
    {RS_EVENT_VENDOR, "vendor", "pfm"},    {RS_EVENT_TRACEPOINT, "tracepoint", "tracepoints"},
    {RS_EVENT_MARKER, "sdt", "usdt"},
};

const char *rs_catalog_kind_name(enum rs_event_kind kind)
{
    for (size_t i = 0; i < RS_COUNT_OF(kinds); i++) {
        if (kinds[i].kind == kind)
            return kinds[i].name;
    }
    return "";
}

static unsigned kind_named(const char *word)
{
    for (size_t i = 0; i < RS_COUNT_OF(kinds); i++) {
        if (strcmp(word, kinds[i].name) == 0 || strcmp(word, kinds[i].short_name) == 0)
            return kinds[i].kind;
    }
    return 0;
}

static bool name_matches(const char *name, const char *word)
{
    return name && (strpbrk(word, "*?[") ? fnmatch(word, name, FNM_CASEFOLD) == 0 : strcasestr(name, word) != NULL);
}

static bool is_asked_for(const struct rs_catalog_query *query, const struct rs_event_entry *entry)
{
    if (query->pmu && (!entry->pmu || strcmp(entry->pmu, query->pmu) != 0))
        return false;
    for (char *const *word = query->words; *word; word++) {
        unsigned kind = kind_named(*word);
        if (kind ? kind == entry->kind : name_matches(entry->name, *word) || name_matches(entry->alias, *word))
            return true;
    }
    return !query->words[0];
}

struct listing {
    const struct rs_catalog_query *query;
    struct rs_event_parser *trials;
    bool has_counters;
    int shown, hidden;
};

/* Only the kernel's "no such event" counts: a user who may open nothing still learns the names. */
static bool kernel_has(struct listing *listing, const char *name)
{
    size_t position = rs_event_parser_count(listing->trials);
    if (rs_event_parser_parse(listing->trials, name, NULL) < 0)
        return true;
    for (const struct rs_event_spec *spec; (spec = rs_event_parser_at(listing->trials, position)); position++) {
        if (!rs_code_is_unsupported(rs_try_with_fallbacks(spec, 0).code))
            return true;
    }
    return false;
}

static int consider(void *context, const struct rs_event_entry *entry)
{
    struct listing *listing = context;
    if (!is_asked_for(listing->query, entry))
        return 0;
    bool supported = true;
    if (entry->kind & (RS_EVENT_HARDWARE | RS_EVENT_SOFTWARE | RS_EVENT_CACHE))
        supported = kernel_has(listing, entry->name);
    /* libpfm4 goes by the processor's model, which a virtual machine reports with or without a PMU. */
    else if (entry->kind == RS_EVENT_VENDOR && strcmp(entry->pmu, "tool") != 0)
        supported = listing->has_counters;
    if (!supported && !listing->query->with_unsupported) {
        listing->hidden++;
        return 0;
    }
    listing->shown++;
    return listing->query->visit(listing->query->context, entry, supported);
}

static unsigned kinds_to_search(const struct rs_catalog_query *query)
{
    unsigned wanted = query->words[0] ? 0 : RS_EVENT_ALL_KINDS;
    for (char *const *word = query->words; *word; word++)
        wanted |= kind_named(*word) ? kind_named(*word) : RS_EVENT_ALL_KINDS;
    return wanted & (query->pmu ? RS_EVENT_PMU | RS_EVENT_VENDOR : RS_EVENT_ALL_KINDS);
}

static int list_with(struct rs_event_parser *parser, struct listing *listing, struct rs_error *error)
{
    const struct rs_catalog_query *query = listing->query;
    unsigned wanted = kinds_to_search(query);
    struct rs_error closed;
    if (wanted & RS_EVENT_TRACEPOINT && !rs_event_parser_tracefs(parser, &closed)) {
        query->warn(query->context, closed.message);
        wanted &= ~(unsigned)RS_EVENT_TRACEPOINT;
    }
    listing->has_counters = wanted & RS_EVENT_VENDOR && kernel_has(listing, "cycles");
    int result = rs_event_parser_list(parser, wanted, consider, listing, error);
    if (result == 0 && listing->hidden && query->words[0])
        query->warn(query->context, "events that this machine cannot count are left out; --all shows them");
    return result < 0 ? result : listing->shown;
}

static bool asks_for_markers(const struct rs_catalog_query *query)
{
    for (char *const *word = query->words; *word; word++)
        if (kind_named(*word) == RS_EVENT_MARKER || strncmp(*word, "sdt_", strlen("sdt_")) == 0)
            return true;
    return false;
}

static int list_markers(struct listing *listing, struct rs_error *error)
{
    const struct rs_catalog_query *query = listing->query;
    struct rs_marker_scope scope = {.tasks = &query->pid, .task_count = query->pid != 0, .every_process = !query->pid};
    int result = rs_markers_list(&scope, query->file, consider, listing, error);
    return result < 0 ? result : listing->shown;
}

int rs_catalog_list(const struct rs_catalog_query *query, struct rs_error *error)
{
    if (query->file || query->pid)
        return list_markers(&(struct listing){query}, error);
    struct rs_event_parser *parser = rs_resolver_stat_parser_new(error);
    struct listing listing = {query, parser ? rs_resolver_parser_new(error) : NULL};
    int result = listing.trials ? list_with(parser, &listing, error) : -ENOMEM;
    if (result >= 0 && asks_for_markers(query))
        result = list_markers(&listing, error);
    rs_event_parser_free(listing.trials);
    rs_event_parser_free(parser);
    return result;
}
