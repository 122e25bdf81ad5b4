/* SPDX-License-Identifier: MIT */
#include "pipeline/patterns.h"

#include <ctype.h>

#include "base/buffer.h"

static void put_literal(struct rs_buffer *out, const char *text)
{
    for (; *text; text++) {
        if (strchr(".[]()*+?{}|^$\\", *text))
            rs_buffer_char(out, '\\');
        rs_buffer_char(out, *text);
    }
}

/* Such as "[unknown]", which as a set of letters would match nearly any name. */
static bool is_bracketed_name(const char *text)
{
    return text[0] == '[' && isalpha((unsigned char)text[1]) && isalpha((unsigned char)text[2]) &&
           strcspn(text, "]") + 1 == strlen(text) && strlen(text) > strlen("[abc]");
}

/* POSIX reads \d as the letter, so the commonest habits from other dialects are turned into its own. */
static void put_posix(struct rs_buffer *out, const char *text)
{
    for (bool in_set = false; *text;) {
        size_t length = text[0] == '\\' && text[1] ? 2 : 1;
        if (length == 2 && (text[1] == 'd' || (text[1] == 'D' && !in_set))) {
            rs_buffer_text(out, in_set ? "0-9" : text[1] == 'd' ? "[0-9]" : "[^0-9]");
        } else if (!in_set && strncmp(text, "(?:", 3) == 0) {
            rs_buffer_char(out, '(');
            length = 3;
        } else {
            in_set = *text == '[' || (in_set && *text != ']');
            rs_buffer_add(out, text, length);
        }
        text += length;
    }
}

static int refuse(const char *text, int code, const regex_t *compiled, struct rs_error *error)
{
    if (code == REG_ESPACE)
        return rs_fail_memory(error);
    char why[100];
    struct rs_buffer literal = {0};
    regerror(code, compiled, why, sizeof why);
    put_literal(&literal, text);
    int result = rs_fail(error, EINVAL, "'%s' is no regular expression (%s); for this very text, write '%s'", text, why,
                         rs_buffer_string(&literal));
    rs_buffer_free(&literal);
    return result;
}

static int compile(const char *text, regex_t *compiled, struct rs_error *error)
{
    bool any_case = strncmp(text, "(?i)", 4) == 0;
    struct rs_buffer posix = {0};
    (is_bracketed_name(text) ? put_literal : put_posix)(&posix, text + (any_case ? 4 : 0));
    const char *source = rs_buffer_string(&posix);
    int code =
        posix.failed ? REG_ESPACE : regcomp(compiled, source, REG_EXTENDED | REG_NOSUB | (any_case ? REG_ICASE : 0));
    rs_buffer_free(&posix);
    return code ? refuse(text, code, compiled, error) : 0;
}

static int add_pattern(struct rs_patterns *patterns, const char *text, size_t length, struct rs_error *error)
{
    struct rs_pattern pattern = {strndup(text, length), calloc(1, sizeof *pattern.compiled)};
    int result = pattern.text && pattern.compiled && rs_vector_reserve(&patterns->list, 1)
                     ? compile(pattern.text, pattern.compiled, error)
                     : rs_fail_memory(error);
    if (result < 0) {
        free(pattern.text);
        free(pattern.compiled);
        return result;
    }
    patterns->list.items[patterns->list.count++] = pattern;
    return 0;
}

int rs_patterns_parse(struct rs_patterns *patterns, const char *text, struct rs_error *error)
{
    int result = 0;
    for (size_t length; result == 0 && *(text += strspn(text, "\r\n")); text += length) {
        length = strcspn(text, "\r\n");
        result = add_pattern(patterns, text, length, error);
    }
    /* It would match everything, and is most likely a variable that was not set. */
    return result == 0 && !patterns->list.count ? rs_fail(error, EINVAL, "the pattern is empty") : result;
}

void rs_patterns_free(struct rs_patterns *patterns)
{
    for (size_t i = 0; i < patterns->list.count; i++) {
        regfree(patterns->list.items[i].compiled);
        free(patterns->list.items[i].compiled);
        free(patterns->list.items[i].text);
    }
    rs_vector_free(&patterns->list);
}

bool rs_patterns_match_by_word(const struct rs_patterns *patterns, const char *name, const char *word)
{
    for (size_t i = 0; i < patterns->list.count; i++) {
        const struct rs_pattern *pattern = &patterns->list.items[i];
        if (strstr(pattern->text, word) &&
            (strcmp(pattern->text, name) == 0 || regexec(pattern->compiled, name, 0, NULL, 0) == 0))
            return true;
    }
    return false;
}

bool rs_patterns_match(const struct rs_patterns *patterns, const char *name)
{
    return rs_patterns_match_by_word(patterns, name, "");
}
