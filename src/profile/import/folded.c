/* SPDX-License-Identifier: MIT */
/* Folded stacks: "outermost;...;leaf COUNT" on each line. */
#include <stdio.h>

#include "base/text.h"
#include "profile/import/formats.h"

enum {
    MOST_DECIMALS = 9,
    BILLION = 1000000000,
    LINES_TO_RECOGNIZE = 20,
    LONGEST_QUOTE = 60,
};

struct span {
    const char *start, *end;
};

struct count {
    uint64_t whole;
    uint32_t billionths;
};

struct folded {
    struct rs_import *import;
    size_t line;
    size_t stacks, stacks_with_two_counts;
    struct count total;
    RS_VECTOR(uint32_t) billionths; /* by row; the row's period has the whole part */
    struct rs_buffer name;
};

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static size_t length_of(struct span text)
{
    return (size_t)(text.end - text.start);
}

static struct span trim(struct span text)
{
    while (text.start < text.end && is_blank(*text.start))
        text.start++;
    while (text.start < text.end && is_blank(text.end[-1]))
        text.end--;
    return text;
}

/* Takes one line off `rest`, with its LF, CRLF or CR. False if the line may go on in bytes that are yet to come. */
static bool take_line(struct span *rest, bool has_ended, struct span *line)
{
    const char *end = rest->start;
    while (end < rest->end && *end != '\n' && *end != '\r')
        end++;
    if (rest->start == rest->end || (!has_ended && rest->end - end < 2))
        return false;
    *line = (struct span){rest->start, end};
    rest->start = end + (end < rest->end) + (rest->end - end > 1 && end[0] == '\r' && end[1] == '\n');
    /* Files that were joined have a byte order mark in the middle. */
    if (length_of(*line) >= 3 && memcmp(line->start, "\xef\xbb\xbf", 3) == 0)
        line->start += 3;
    return true;
}

static bool holds_no_stack(struct span line)
{
    line = trim(line);
    return line.start == line.end || *line.start == '#';
}

/* Cuts the last word off `text`, which keeps the blank before it. */
static struct span take_last_word(struct span *text)
{
    struct span word = trim(*text);
    for (text->end = word.end; text->end > word.start && !is_blank(text->end[-1]);)
        text->end--;
    return (struct span){text->end, word.end};
}

static bool read_exponent(struct span text, long *exponent)
{
    bool is_negative = text.start < text.end && *text.start == '-';
    text.start += is_negative || (text.start < text.end && *text.start == '+');
    if (!length_of(text) || length_of(text) > 3)
        return false;
    for (*exponent = 0; text.start < text.end; text.start++) {
        if (!is_digit(*text.start))
            return false;
        *exponent = *exponent * 10 + (is_negative ? '0' - *text.start : *text.start - '0');
    }
    return true;
}

/* "12", "0.5" or "1.2e+06", exactly: strtod would round large counts, and heed the locale. Too large is UINT64_MAX. */
static bool read_count(struct span text, struct count *count)
{
    const char *end = text.start += text.start < text.end && *text.start == '+', *point = NULL;
    for (; end < text.end && (is_digit(*end) || (*end == '.' && !point)); end++)
        point = *end == '.' ? end : point;
    long exponent = 0;
    if (end - text.start == (point != NULL) ||
        (end < text.end &&
         ((*end != 'e' && *end != 'E') || !read_exponent((struct span){end + 1, text.end}, &exponent))))
        return false;
    *count = (struct count){0};
    const char *at = text.start;
    for (long place = (point ? point : end) - text.start + exponent; place > -MOST_DECIMALS; place--) {
        at += at == point;
        unsigned digit = at < end ? (unsigned)(*at++ - '0') : 0;
        if (place > 0) {
            count->whole = count->whole > (UINT64_MAX - digit) / 10 ? UINT64_MAX : count->whole * 10 + digit;
            continue;
        }
        if (!digit && at == end)
            break;
        for (long power = MOST_DECIMALS - 1 + place; power > 0; power--)
            digit *= 10;
        count->billionths += digit;
    }
    return true;
}

static bool has_folded_name(const char *path)
{
    return strstr(path, ".folded") || strstr(path, ".collapsed");
}

/* A bad line deserves its number, so one good line among the first is enough. Other text rarely has such a line. */
bool rs_looks_folded(const struct rs_unpacked *bytes)
{
    struct span rest = {bytes->held.data, bytes->held.data + bytes->held.size}, line;
    if (memchr(rest.start, 0, RS_MIN(length_of(rest), 512)))
        return false;
    for (size_t seen = 0; seen < LINES_TO_RECOGNIZE && take_line(&rest, true, &line);) {
        if (holds_no_stack(line))
            continue;
        bool has_callers = memchr(line.start, ';', length_of(line));
        bool is_cut = line.end == rest.end && !bytes->has_ended, is_first = !seen++;
        struct span word = take_last_word(&line);
        if (is_cut ? has_callers && is_first && !strchr("{<", *line.start)
                   : length_of(line) && (has_callers || is_first) && read_count(word, &(struct count){0}))
            return true;
    }
    return has_folded_name(bytes->name);
}

static enum rs_code_kind kind_of(const char *name)
{
    size_t length = strlen(name);
    const char *mark = length > 4 ? name + length - 4 : "";
    return rs_import_kind(name, strcmp(mark, "_[k]") == 0   ? RS_CODE_KERNEL
                                : strcmp(mark, "_[j]") == 0 ? RS_CODE_JIT
                                                            : RS_CODE_PROGRAM);
}

/* Undoes what our own export does to a semicolon, and to a # that would begin a comment. */
static struct span unescape(struct rs_buffer *out, struct span name)
{
    out->size = 0;
    for (const char *at = name.start; at < name.end; at++) {
        bool is_semicolon = name.end - at >= 4 && memcmp(at, "\\x3b", 4) == 0;
        bool is_hash = at == name.start && name.end - at >= 4 && memcmp(at, "\\x23", 4) == 0;
        rs_buffer_add(out, is_semicolon ? ";" : is_hash ? "#" : at, 1);
        at += is_semicolon || is_hash ? 3 : 0;
    }
    return out->failed ? name : (struct span){out->data, out->data + out->size};
}

/* Names are the only strings, so string N is also function, frame and location N. */
static uint32_t location_of(struct folded *folded, struct span name)
{
    struct rs_import *import = folded->import;
    if (memchr(name.start, '\\', length_of(name)))
        name = unescape(&folded->name, name);
    uint32_t id = folded->name.failed ? RS_NONE : rs_string_table_id(&import->strings, name.start, length_of(name));
    if (id != import->locations.count)
        return id;
    const char *text = import->strings.strings.items[id];
    struct rs_profile_function function = {text, text, .kind = kind_of(text), .named = true};
    bool ok = rs_vector_push(&import->functions, function) &&
              rs_vector_push(&import->frames, (struct rs_profile_frame){id}) &&
              rs_vector_push(&import->locations, (struct rs_imported_location){id, 1});
    return ok ? id : RS_NONE;
}

/* No function calls these, so what stands before one is a thread's name. */
static bool begins_thread(const char *name)
{
    static const char *const names[] = {"_start",
                                        "clone3",
                                        "__clone",
                                        "__clone3",
                                        "__GI___clone",
                                        "__GI___clone3",
                                        "runtime.goexit",
                                        "runtime.goexit.abi0",
                                        "[truncated]",
                                        "ret_from_fork_asm",
                                        NULL};
    return rs_is_one_of(name, names);
}

RS_PRINTF(3, 4) static int refuse(const struct folded *folded, struct rs_error *error, const char *format, ...)
{
    char reason[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    return rs_fail(error, EBADMSG, "%s, line %zu: %s", folded->import->name, folded->line, reason);
}

static int refuse_count(const struct folded *folded, struct span word, struct rs_error *error)
{
    const char *dots = length_of(word) > LONGEST_QUOTE ? "..." : "",
               *start = *dots ? word.end - LONGEST_QUOTE : word.start;
    int length = (int)(word.end - start);
    if (*word.start == '-' && read_count((struct span){word.start + 1, word.end}, &(struct count){0}))
        return refuse(folded, error, "the count %s%.*s is negative; to compare two profiles, give both to diff", dots,
                      length, start);
    if (is_digit(*word.start) && is_digit(word.end[-1]) && memchr(word.start, ',', length_of(word)))
        return refuse(folded, error, "the comma in '%s%.*s' could mean two things; write counts as 1234 or 1.5", dots,
                      length, start);
    return refuse(folded, error, "it ends in '%s%.*s', not in a space and a count, as in 'main;parse 12'", dots, length,
                  start);
}

static void add_billionths(uint64_t *whole, uint32_t *billionths, uint32_t more)
{
    *whole += (*billionths + more) / BILLION;
    *billionths = (*billionths + more) % BILLION;
}

static int add_stack(struct folded *folded, struct span names, struct count count, struct rs_error *error)
{
    struct rs_import *import = folded->import;
    static const char unknown[] = "[unknown]";
    struct rs_profile_thread thread = {-1, -1};
    uint32_t stack = RS_NONE;
    if (!length_of(trim(names)))
        names = (struct span){unknown, unknown + sizeof unknown - 1};
    for (size_t depth = 0; names.start < names.end;) {
        const char *end = memchr(names.start, ';', length_of(names));
        struct span name = trim((struct span){names.start, end ? end : names.end});
        names.start = end ? end + 1 : names.end;
        if (!length_of(name))
            continue;
        if (depth++ == RS_DEEPEST_IMPORTED_STACK)
            return refuse(folded, error, "the stack is deeper than %d frames", RS_DEEPEST_IMPORTED_STACK);
        size_t known = import->tree.nodes.count;
        uint32_t location = location_of(folded, name);
        if (location == RS_NONE || (stack = rs_stack_tree_child(&import->tree, stack, location)) == RS_NONE)
            return rs_fail_memory(error);
        if (depth == 1)
            thread.comm = thread.process = import->functions.items[location].name;
        import->skips_roots |= depth == 2 && stack == known && begins_thread(import->functions.items[location].name);
    }
    if (stack == RS_NONE)
        return refuse(folded, error, "the stack has semicolons, but no name");
    struct rs_profile_context context = {.thread = rs_import_thread(import, thread)};
    uint32_t row = context.thread == RS_NONE ? RS_NONE : rs_import_add(import, context, stack, 0, count.whole);
    if (row == RS_NONE || (row == folded->billionths.count && !rs_vector_push(&folded->billionths, 0)))
        return rs_fail_memory(error);
    add_billionths(&import->table.rows.items[row].period, &folded->billionths.items[row], count.billionths);
    return rs_import_check_size(import, error);
}

static int add_line(struct folded *folded, struct span line, struct rs_error *error)
{
    folded->line++;
    if (memchr(line.start, 0, length_of(line)))
        return refuse(folded, error, "it holds a NUL byte, so the file is damaged or no text");
    if (holds_no_stack(line))
        return 0;
    struct count count;
    struct span word = take_last_word(&line), rest = line;
    if (!read_count(word, &count))
        return refuse_count(folded, word, error);
    if (!length_of(line))
        return refuse(folded, error, "it has a count, but no stack before it");
    if (count.whole >= RS_LARGEST_IMPORTED_TOTAL - folded->total.whole)
        return refuse(folded, error, "the counts add up to 2^63 or so, which is too much; use a larger unit");
    folded->total.whole += count.whole;
    add_billionths(&folded->total.whole, &folded->total.billionths, count.billionths);
    folded->stacks++;
    folded->stacks_with_two_counts += read_count(take_last_word(&rest), &(struct count){0}) && length_of(trim(rest));
    return count.whole || count.billionths ? add_stack(folded, line, count, error) : 0;
}

static int read_lines(struct folded *folded, struct rs_unpacked *bytes, struct rs_error *error)
{
    for (struct rs_buffer *held = &bytes->held;;) {
        struct span rest = {held->data, held->data + held->size}, line;
        int result = 0;
        while (result == 0 && take_line(&rest, bytes->has_ended, &line))
            result = add_line(folded, line, error);
        if (result < 0 || bytes->has_ended)
            return result;
        memmove(held->data, rest.start, held->size = length_of(rest));
        if ((result = rs_unpacked_fill(bytes, 2 * held->size + RS_IMPORT_FIRST_LOOK, error)) < 0)
            return result;
    }
}

/* Periods keep the fractions, in as large a unit as will do. Samples are whole, and one at least for each stack. */
static void settle_counts(struct folded *folded)
{
    struct rs_import *import = folded->import;
    struct rs_profile_event *event = import->events.items;
    uint32_t scale = 1, carried = BILLION / 2;
    for (size_t i = 0; i < folded->billionths.count; i++)
        while (folded->billionths.items[i] % (BILLION / scale) &&
               folded->total.whole < RS_LARGEST_IMPORTED_TOTAL / 10 / scale) {
            scale *= 10;
            import->origin.decimals++;
        }
    uint64_t due = 0;
    event->all_period = 0;
    for (size_t i = 0; i < folded->billionths.count; i++) {
        struct rs_profile_row *row = &import->table.rows.items[i];
        due += row->period;
        add_billionths(&due, &carried, folded->billionths.items[i]);
        row->samples = due > event->all_samples ? due - event->all_samples : 1;
        row->period = row->period * scale + folded->billionths.items[i] / (BILLION / scale);
        event->all_samples += row->samples;
        event->all_period += row->period;
    }
    import->origin.unsampled_events = scale > 1;
}

static int describe(struct folded *folded, struct rs_error *error)
{
    struct rs_import *import = folded->import;
    char text[1024], unit[96] = "";
    if (import->origin.decimals)
        snprintf(unit, sizeof unit, "; the counts have fractions, so periods are in units of 1e-%u",
                 import->origin.decimals);
    snprintf(text, sizeof text, "These are folded stacks, which have no times, units, thread ids, files or lines%s",
             unit);
    if (!(import->origin.remark = rs_header_text(&import->header, text)))
        return rs_fail_memory(error);
    if (folded->stacks > 1 && folded->stacks_with_two_counts == folded->stacks)
        rs_warn(import->warn, import->context,
                "every line of %s ends in two numbers, as in a differential file; only the last is taken for the count",
                import->name);
    return 0;
}

int rs_import_folded(struct rs_import *import, struct rs_unpacked *bytes, struct rs_error *error)
{
    struct folded folded = {import};
    if (!rs_vector_push(&import->events, (struct rs_profile_event){.name = "samples"}) ||
        !rs_vector_push(&import->modules, (struct rs_profile_module){"[unknown]", "[unknown]", RS_CODE_PROGRAM}))
        return rs_fail_memory(error);
    int result = read_lines(&folded, bytes, error);
    if (result == 0) {
        settle_counts(&folded);
        result = describe(&folded, error);
    }
    rs_vector_free(&folded.billionths);
    rs_buffer_free(&folded.name);
    return result;
}
