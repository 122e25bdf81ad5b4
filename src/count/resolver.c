/* SPDX-License-Identifier: MIT */
#include "count/resolver.h"

#include <string.h>

#include "count/vendor.h"
#include "eventname/parser.h"
#include "object/go/table.h"
#include "object/safe_open.h"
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

/* The C of a cgo program is safe, where a table tells it apart. */
static bool is_go_code(const struct rs_elf *elf, uint64_t offset)
{
    struct rs_go_table *table = rs_go_table_new(elf);
    struct rs_go_function function;
    uint64_t address;
    bool is_go = table ? rs_elf_address_of(elf, offset, &address) && rs_go_find_function(table, address, &function)
                       : rs_elf_is_go(elf);
    rs_go_table_free(table);
    return is_go;
}

static int check_return_probe(const char *path, uint64_t offset, struct rs_error *error)
{
    int fd = rs_safe_open(-1, path, 0, NULL);
    struct rs_elf *elf = fd < 0 ? NULL : rs_elf_adopt(fd, path, NULL);
    bool is_go = elf && is_go_code(elf, offset);
    rs_elf_release(elf);
    return is_go ? rs_fail(error, EINVAL,
                           "a uretprobe would kill a Go program; count calls with uprobe:, or time them with --calls")
                 : 0;
}

static struct rs_event_parser *new_parser(const struct rs_event_parser_options *options, struct rs_error *error)
{
    struct rs_event_parser *parser = rs_event_parser_new(options, error);
    if (parser)
        parser->check_return_probe = check_return_probe;
    return parser;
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
    return new_parser(&options, error);
}

struct rs_event_parser *rs_resolver_stat_parser_new(struct rs_error *error)
{
    struct rs_event_parser_options options = {.size = sizeof options,
                                              .find_symbol = find_symbol,
                                              .find_vendor = find_with_stopwatches,
                                              .list_vendor = list_with_stopwatches};
    return new_parser(&options, error);
}
