/* SPDX-License-Identifier: MIT */
#include "object/kallsyms.h"

#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/system.h"
#include "object/lines.h"

/* A large kernel with all its modules prints about 20 MiB. */
#define SIZE_LIMIT (256 * RS_MIB)
#define TRAMPOLINE_LIMIT 65536

struct parser {
    rs_kallsyms_visitor *visit;
    void *context;
    bool any_symbol;
};

/* "ffffffffc0a01000 t ext4_readdir\t[ext4]" */
static int parse_line(void *context, char *line, uint64_t end RS_UNUSED)
{
    struct parser *parser = context;
    struct rs_kallsyms_entry entry = {0};
    if (!rs_line_take_hex(&line, &entry.address) || !line[0] || (line[1] != ' ' && line[1] != '\t'))
        return 0;
    entry.type = *line++;
    while (*line == ' ' || *line == '\t')
        line++;
    if (!*line)
        return 0;
    entry.name = line;
    /* Two searches for one byte are several times as fast as one for either. */
    line = strchrnul(line, '\t');
    char *space = memchr(entry.name, ' ', (size_t)(line - entry.name));
    line = space ? space : line;
    entry.name_length = (size_t)(line - entry.name);
    if (*line) {
        *line++ = '\0';
        line += strspn(line, " \t");
        if (*line == '[') {
            entry.module = line + 1;
            line[strcspn(line, "]")] = '\0';
        }
    }
    parser->any_symbol = true;
    return parser->visit(parser->context, &entry);
}

int rs_kallsyms_read(int fd, rs_kallsyms_visitor *visit, void *context, struct rs_error *error)
{
    struct parser parser = {visit, context, false};
    uint64_t offset = 0;
    int result = rs_lines_read(fd, &offset, SIZE_LIMIT, true, parse_line, &parser);
    if (result < 0)
        return rs_fail(error, -result, "cannot read kernel symbols: %s", strerror(-result));
    if (offset >= SIZE_LIMIT)
        return rs_fail(error, EFBIG, "kernel symbols exceed the limit of %zu MiB", SIZE_LIMIT / RS_MIB);
    if (!parser.any_symbol)
        return rs_fail(error, EINVAL, "not a copy of " RS_KALLSYMS_PATH ": no line has the form ADDRESS TYPE NAME");
    return 0;
}

struct text_search {
    struct rs_kernel_text *text;
    bool whole;
};

static int note_landmark(void *context, const struct rs_kallsyms_entry *entry)
{
    const struct text_search *search = context;
    struct rs_kernel_text *text = search->text;
    /* _text is at or before _stext, so the first symbol past either settles which there is. */
    if (!search->whole && text->reference && (entry->address > text->start || !text->start))
        return 1;
    if (entry->module || entry->name[0] != '_')
        return 0;
    if (!strcmp(entry->name, "_text")) {
        text->reference = "_text";
        text->start = entry->address;
    } else if (!strcmp(entry->name, "_stext") && !text->reference) {
        text->reference = "_stext";
        text->start = entry->address;
    } else if (!strcmp(entry->name, "_etext")) {
        text->end = entry->address;
    } else if (!strcmp(entry->name, "_entry_trampoline")) {
        text->trampoline_target = entry->address;
    } else if (!strcmp(entry->name, RS_ENTRY_TRAMPOLINE_NAME) && entry->address &&
               text->trampolines.count < TRAMPOLINE_LIMIT) {
        return rs_vector_push(&text->trampolines, entry->address) ? 0 : -ENOMEM;
    }
    return 0;
}

int rs_kernel_text_read(const char *path, bool whole, struct rs_kernel_text *text, struct rs_error *error)
{
    *text = (struct rs_kernel_text){0};
    int fd = rs_file_open_regular(path, error);
    if (fd < 0)
        return fd;
    int result = rs_kallsyms_read(fd, note_landmark, &(struct text_search){text, whole}, error);
    close(fd);
    if (!result && !text->reference)
        result = rs_fail(error, ENOENT, "neither _text nor _stext is listed");
    if (result < 0 || !text->trampoline_target)
        rs_vector_free(&text->trampolines);
    if (result < 0)
        rs_error_prefix(error, "%s", path);
    return result;
}

bool rs_kernel_may_have_trampolines(const char *machine, const char *release)
{
    return !strcmp(machine, "x86_64") && rs_release_is_older(release, 4, 20);
}
