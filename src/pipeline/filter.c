/* SPDX-License-Identifier: MIT */
#include "pipeline/filter.h"

#include <ctype.h>
#include <fcntl.h>

#include "base/file.h"
#include "base/parse.h"
#include "base/string_table.h"
#include "pipeline/patterns.h"
#include "symbol/plain_name.h"

#define LARGEST_NAME_FILE (64 * RS_MIB)

/* Both ends are included. */
struct range {
    uint64_t first, last;
};

typedef RS_VECTOR(struct range) range_list;

struct rs_filter {
    struct rs_string_table comms, dsos, symbols;
    range_list pids, tids, cpus, times;
    struct rs_patterns focus, ignore, parent;
    unsigned needed_matches;
};

struct time_span {
    uint64_t first, last;
};

/* Cuts the next item out of *rest, in place. Separators within <> and () belong to a C++ name. NULL at the end. */
static char *next_item(char **rest, const char *separators)
{
    char *item = *rest;
    while (*item && (isspace((unsigned char)*item) || strchr(separators, *item)))
        item++;
    char *end = item;
    for (int depth = 0; *end && *end != '\n' && *end != '\r' && (depth > 0 || !strchr(separators, *end)); end++) {
        if (end - item >= 8 && strncmp(end - 8, "operator", 8) == 0 && strchr("<>", *end))
            end += end[1] == end[0];
        else
            depth += (*end == '<' || *end == '(') - (*end == '>' || *end == ')');
    }
    *rest = end + (*end != '\0');
    while (end > item && isspace((unsigned char)end[-1]))
        end--;
    *end = '\0';
    return *item ? item : NULL;
}

/* The user chose the path, so it may be a pipe. */
static int load_names(const char *path, struct rs_buffer *text, struct rs_error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    int result =
        fd < 0 ? rs_fail_errno(error, "cannot open %s", path) : rs_file_read_all(fd, LARGEST_NAME_FILE, text, error);
    rs_file_close(&fd);
    if (result == 0 && strlen(rs_buffer_string(text)) != text->size)
        return text->failed ? rs_fail_memory(error)
                            : rs_fail(error, EINVAL, "%s is UTF-16 or binary; save it as UTF-8", path);
    return result;
}

static int add_names_from_file(struct rs_string_table *names, const char *path, struct rs_error *error)
{
    struct rs_buffer text = {0};
    int result = load_names(path, &text, error);
    size_t count = 0;
    if (result == 0 && text.size) {
        char *rest = text.data + (strncmp(text.data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
        for (char *name; result == 0 && (name = next_item(&rest, "\n")); count++)
            result = rs_string_table_intern(names, name) ? 0 : rs_fail_memory(error);
    }
    rs_buffer_free(&text);
    /* An empty list would keep everything. */
    return result == 0 && !count ? rs_fail(error, EINVAL, "%s holds no name", path) : result;
}

static int add_name(void *names, char *item, const struct time_span *span RS_UNUSED, struct rs_error *error)
{
    if (strncmp(item, "file://", 7) == 0)
        return add_names_from_file(names, item + 7, error);
    return rs_string_table_intern(names, item) ? 0 : rs_fail_memory(error);
}

static int add_range(range_list *ranges, struct range range, struct rs_error *error)
{
    if (range.first > range.last)
        return rs_fail(error, EINVAL, "the range ends before it starts");
    return rs_vector_push(ranges, range) ? 0 : rs_fail_memory(error);
}

static int add_numbers(void *ranges, char *item, const struct time_span *span RS_UNUSED, struct rs_error *error)
{
    char *dash = strchr(item + 1, '-');
    if (dash)
        *dash = '\0';
    struct range range;
    if (rs_parse_number(item, &range.first, error) < 0 ||
        rs_parse_number(dash ? dash + 1 : item, &range.last, error) < 0)
        return -EINVAL;
    return add_range(ranges, range, error);
}

static int add_seconds(void *ranges, char *item, const struct time_span *span RS_UNUSED, struct rs_error *error)
{
    char *last = strchrnul(item, ',');
    if (*last)
        *last++ = '\0';
    struct range range = {0, UINT64_MAX};
    if ((*item && rs_parse_duration(item, &range.first, error) < 0) ||
        (*last && rs_parse_duration(last, &range.last, error) < 0))
        return -EINVAL;
    return add_range(ranges, range, error);
}

/* "10%-30%", "10%/2" (the second tenth) or "10%" (the first). */
static int add_percentages(void *ranges, char *item, const struct time_span *span, struct rs_error *error)
{
    if (!strchr(item, '%'))
        return rs_fail(error, EINVAL, "'%s' lacks its %%; write 10%%,20%% for two slices and 10.5%% for one", item);
    char *second = item + strcspn(item, "-/"), separator = *second;
    if (separator)
        *second++ = '\0';
    double from, to;
    uint64_t slice = 1;
    if (rs_parse_percent(item, &from, error) < 0 || (separator == '-' && rs_parse_percent(second, &to, error) < 0) ||
        (separator == '/' && rs_parse_number(second, &slice, error) < 0))
        return -EINVAL;
    if (separator != '-') {
        to = from * (double)slice;
        from = to - from;
    }
    if (from < 0 || from >= to || to > 100.000001)
        return rs_fail(error, EINVAL, "the slice must lie between 0%% and 100%%");
    if (span->first >= span->last)
        return rs_fail(error, EINVAL, "this recording does not say when it starts and ends; give seconds instead");

    long double length = (long double)(span->last - span->first);
    struct range range = {span->first + (uint64_t)(length * from / 100), span->last};
    if (to < 100)
        range.last = RS_MAX(range.first + 1, span->first + (uint64_t)(length * to / 100)) - 1;
    return add_range(ranges, range, error);
}

/* Where spaces separate items, those beside a `joint` do not: "1.5, 2" is one range, and so is "0 - 3". */
static void close_up(char *text, char joint)
{
    char *out = text;
    for (const char *at = text; *at;) {
        size_t blanks = strspn(at, " \t");
        if (!blanks || (at[blanks] != joint && (out == text || out[-1] != joint)))
            *out++ = *at;
        at += blanks ? blanks : 1;
    }
    *out = '\0';
}

struct rule {
    const char *name, *text, *separators;
    char joint;
    void *target;
    int (*add)(void *target, char *item, const struct time_span *span, struct rs_error *error);
};

static int parse_rule(const struct rule *rule, const struct time_span *span, struct rs_error *error)
{
    char *copy = strdup(rule->text), *rest = copy;
    if (!copy)
        return rs_fail_memory(error);
    if (rule->joint)
        close_up(copy, rule->joint);
    int result = rs_fail(error, EINVAL, "the list is empty");
    for (char *item; (item = next_item(&rest, rule->separators));)
        if ((result = rule->add(rule->target, item, span, error)) < 0)
            break;
    free(copy);
    if (result < 0)
        rs_error_prefix(error, "%s filter '%s'", rule->name, rule->text);
    return result;
}

static int compare_ranges(const void *a, const void *b)
{
    return RS_COMPARE(((const struct range *)a)->first, ((const struct range *)b)->first);
}

static int parse_patterns(struct rs_patterns *patterns, const char *name, const char *text, struct rs_error *error)
{
    int result = text ? rs_patterns_parse(patterns, text, error) : 0;
    if (result < 0)
        rs_error_prefix(error, "--%s", name);
    return result;
}

struct rs_filter *rs_filter_new(const struct rs_filter_options *options, uint64_t first_time, uint64_t last_time,
                                struct rs_error *error)
{
    struct rs_filter *filter = calloc(1, sizeof *filter);
    if (!filter) {
        (void)rs_fail_memory(error);
        return NULL;
    }
    bool percentages = options->time && strchr(options->time, '%');
    const struct rule rules[] = {
        {"the command", options->comms, ",", 0, &filter->comms, add_name},
        {"the file", options->dsos, ",", 0, &filter->dsos, add_name},
        {"the symbol", options->symbols, ",", 0, &filter->symbols, add_name},
        {"the process", options->pids, ", \t", '-', &filter->pids, add_numbers},
        {"the thread", options->tids, ", \t", '-', &filter->tids, add_numbers},
        {"the CPU", options->cpus, ", \t", '-', &filter->cpus, add_numbers},
        {"the time", options->time, percentages ? "," : " \t", ',', &filter->times,
         percentages ? add_percentages : add_seconds},
    };
    for (size_t i = 0; i < RS_COUNT_OF(rules); i++) {
        if (rules[i].text && parse_rule(&rules[i], &(struct time_span){first_time, last_time}, error) < 0) {
            rs_filter_free(filter);
            return NULL;
        }
    }
    if (parse_patterns(&filter->focus, "focus", options->focus, error) < 0 ||
        parse_patterns(&filter->ignore, "ignore", options->ignore, error) < 0 ||
        parse_patterns(&filter->parent, "parent", options->parent, error) < 0) {
        rs_filter_free(filter);
        return NULL;
    }
    filter->needed_matches = (options->focus ? RS_MATCH_FOCUS : 0) | (options->excludes_other ? RS_MATCH_PARENT : 0);
    rs_vector_sort(&filter->times, compare_ranges);
    return filter;
}

void rs_filter_free(struct rs_filter *filter)
{
    if (!filter)
        return;
    rs_string_table_free(&filter->comms);
    rs_string_table_free(&filter->dsos);
    rs_string_table_free(&filter->symbols);
    rs_vector_free(&filter->pids);
    rs_vector_free(&filter->tids);
    rs_vector_free(&filter->cpus);
    rs_vector_free(&filter->times);
    rs_patterns_free(&filter->focus);
    rs_patterns_free(&filter->ignore);
    rs_patterns_free(&filter->parent);
    free(filter);
}

static bool keeps_name(const struct rs_string_table *names, const char *name)
{
    return !names->strings.count || (name && rs_string_table_find(names, name, strlen(name)) != RS_NONE);
}

static bool keeps_number(const range_list *ranges, uint64_t number)
{
    for (size_t i = 0; i < ranges->count; i++)
        if (ranges->items[i].first <= number && number <= ranges->items[i].last)
            return true;
    return !ranges->count;
}

bool rs_filter_keeps_task(const struct rs_filter *filter, const char *comm, int32_t pid, int32_t tid, uint32_t cpu)
{
    return keeps_name(&filter->comms, comm) && keeps_number(&filter->pids, (uint32_t)pid) &&
           keeps_number(&filter->tids, (uint32_t)tid) && keeps_number(&filter->cpus, cpu);
}

bool rs_filter_keeps_time(const struct rs_filter *filter, uint64_t time)
{
    return keeps_number(&filter->times, time);
}

bool rs_filter_clip_time(const struct rs_filter *filter, uint64_t *start, uint64_t *end)
{
    for (size_t i = 0; i < filter->times.count && *start < *end; i++) {
        struct range range = filter->times.items[i];
        if (range.last >= *start && range.first < *end) {
            *start = RS_MAX(*start, range.first);
            *end = RS_MIN(*end - 1, range.last) + 1;
            return true;
        }
    }
    return !filter->times.count && *start < *end;
}

bool rs_filter_has_code_rule(const struct rs_filter *filter)
{
    return filter->dsos.strings.count || filter->symbols.strings.count;
}

bool rs_filter_keeps_code(const struct rs_filter *filter, const char *dso, const char *symbol)
{
    if (!keeps_name(&filter->dsos, dso))
        return false;
    if (keeps_name(&filter->symbols, symbol))
        return true;
    struct rs_plain_name plain = rs_plain_name(symbol ? symbol : "");
    return rs_string_table_find(&filter->symbols, plain.text, plain.length) != RS_NONE;
}

unsigned rs_filter_match(const struct rs_filter *filter, const char *name)
{
    /* "lock" and "run" are meant for functions, not for the frame that ends every wait. */
    const char *word = strcmp(name, "[blocked]") == 0 ? "blocked" : strcmp(name, "[runnable]") == 0 ? "runnable" : "";
    return (rs_patterns_match_by_word(&filter->focus, name, word) ? RS_MATCH_FOCUS : 0) |
           (rs_patterns_match_by_word(&filter->ignore, name, word) ? RS_MATCH_IGNORE : 0) |
           (!*word && rs_patterns_match(&filter->parent, name) ? RS_MATCH_PARENT : 0);
}

bool rs_filter_keeps_stack(const struct rs_filter *filter, unsigned matches)
{
    return (matches & (filter->needed_matches | RS_MATCH_IGNORE)) == filter->needed_matches;
}
