/* SPDX-License-Identifier: MIT */
#include "count/resolver.h"

#include <string.h>

#include "count/vendor.h"
#include "symbol/symbolizer.h"

static const struct rs_event_entry stopwatches[] = {
    [RS_STOPWATCH_DURATION] = {RS_EVENT_VENDOR, "duration_time", NULL, "tool", "Wall time; for stat only"},
    [RS_STOPWATCH_USER] = {RS_EVENT_VENDOR, "user_time", NULL, "tool", "The command's user time; for stat only"},
    [RS_STOPWATCH_SYSTEM] = {RS_EVENT_VENDOR, "system_time", NULL, "tool", "The command's system time; for stat only"},
};

static int find_symbol(RS_UNUSED void *context, const char *path, const char *symbol, uint64_t *offset,
                       struct rs_error *error)
{
    uint64_t size;
    return rs_find_function(path, symbol, offset, &size, error);
}

static int find_with_stopwatches(void *context, const char *pmu, const char *name, struct perf_event_attr *attr)
{
    for (size_t i = 0; !pmu && i < RS_COUNT_OF(stopwatches); i++) {
        if (strcmp(name, stopwatches[i].name) == 0) {
            attr->type = RS_TYPE_STOPWATCH;
            attr->config = i;
            return 0;
        }
    }
    return rs_vendor_find(context, pmu, name, attr);
}

static int list_with_stopwatches(void *context, rs_event_visit_fn *visit, void *visit_context)
{
    int result = 0;
    for (size_t i = 0; i < RS_COUNT_OF(stopwatches) && result == 0; i++)
        result = visit(visit_context, &stopwatches[i]);
    return result ? result : rs_vendor_list(context, visit, visit_context);
}

struct rs_event_parser *rs_resolver_parser_new(struct rs_error *error)
{
    struct rs_event_parser_options options = {.size = sizeof options,
                                              .find_symbol = find_symbol,
                                              .find_vendor = rs_vendor_find,
                                              .list_vendor = rs_vendor_list};
    return rs_event_parser_new(&options, error);
}

struct rs_event_parser *rs_resolver_stat_parser_new(struct rs_error *error)
{
    struct rs_event_parser_options options = {.size = sizeof options,
                                              .find_symbol = find_symbol,
                                              .find_vendor = find_with_stopwatches,
                                              .list_vendor = list_with_stopwatches};
    return rs_event_parser_new(&options, error);
}
