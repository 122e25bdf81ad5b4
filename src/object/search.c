/* SPDX-License-Identifier: MIT */
/* The places where binaries and debug files are kept. */
#include <limits.h>
#include <stdio.h>
#include <zlib.h>

#include "base/buffer.h"
#include "base/file.h"
#include "object/debuginfod.h"
#include "object/files.h"
#include "object/naming.h"
#include "object/safe_open.h"

#define DEBUG_FOLDER "/usr/lib/debug"

int rs_folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash - path) : 0;
}

bool rs_elf_has_build_id(const struct rs_elf *candidate, const void *id)
{
    return rs_binary_id_equal(&candidate->build_id, id);
}

static struct rs_elf *keep_if(struct rs_elf *elf, rs_elf_test *test, const void *context)
{
    if (elf && test(elf, context))
        return elf;
    rs_elf_release(elf);
    return NULL;
}

static struct rs_elf *open_in(int root, const char *path)
{
    int fd = rs_safe_open(root, path, 0, NULL);
    /* What has no path of ours would have to stay open. */
    if (fd >= 0 && root >= 0 && rs_descriptor_is_scarce(fd))
        rs_file_close(&fd);
    return fd < 0 ? NULL : rs_elf_adopt(fd, root < 0 ? path : NULL, NULL);
}

struct rs_elf *rs_search_path(const struct rs_search *search, rs_elf_test *test, const void *context,
                              const char *path_format, ...)
{
    char path[PATH_MAX], under_symfs[PATH_MAX];
    va_list arguments;
    va_start(arguments, path_format);
    size_t length = (size_t)vsnprintf(path, sizeof path, path_format, arguments);
    va_end(arguments);
    if (length >= sizeof path)
        return NULL;
    const char *symfs = search->objects->options.symfs;
    struct rs_elf *elf = search->root >= 0 ? keep_if(open_in(search->root, path), test, context) : NULL;
    if (!elf && symfs)
        elf = keep_if(open_in(search->objects->symfs, path), test, context);
    /* The user's own folder may hold links that lead out of it. */
    if (!elf && symfs && (size_t)snprintf(under_symfs, sizeof under_symfs, "%s/%s", symfs, path) < sizeof under_symfs)
        elf = keep_if(open_in(-1, under_symfs), test, context);
    /* A container may name only files of its own, and the host's that are kept for debugging. */
    bool may_leave_root = !strncmp(path, DEBUG_FOLDER "/", sizeof DEBUG_FOLDER) && !strstr(path, "/../");
    if (!elf && (search->root < 0 || may_leave_root))
        elf = keep_if(open_in(-1, path), test, context);
    return elf;
}

/* A debug file has the binary's build id and none of its code; perf's cache may hold a stripped binary. */
static bool has_code(const struct rs_elf *candidate, const void *id)
{
    return rs_elf_has_code(candidate) && rs_elf_has_build_id(candidate, id);
}

static bool has_names(const struct rs_elf *candidate)
{
    return rs_elf_has_dwarf(candidate) || rs_elf_section_typed(candidate, SHT_SYMTAB) ||
           rs_elf_section_named(candidate, ".debug_str");
}

static bool has_names_and_id(const struct rs_elf *candidate, const void *id)
{
    return has_names(candidate) && rs_elf_has_build_id(candidate, id);
}

/* Old recordings pad ids to 20 bytes, and the files are named by the true length: 8, 16 or 20. */
static struct rs_binary_id without_padding(struct rs_binary_id id)
{
    static const uint8_t zeroes[12];
    if (id.size == 20 && !memcmp(id.bytes + 16, zeroes, 4))
        id.size = memcmp(id.bytes + 8, zeroes, 12) ? 16 : 8;
    return id;
}

static struct rs_elf *search_folders(const struct rs_search *search, const struct rs_binary_id *id,
                                     enum rs_file_role role, rs_elf_test *test)
{
    static const char *const cached[] = {"/debug", "/elf", "/vdso", ""};
    char hex[RS_BINARY_ID_TEXT_SIZE];
    rs_binary_id_format(id, hex);
    struct rs_elf *elf = rs_search_path(search, test, id, DEBUG_FOLDER "/.build-id/%.2s/%s.debug", hex, hex + 2);
    if (!elf && role == RS_FILE_BINARY)
        elf = rs_search_path(search, test, id, "/usr/lib/.build-id/%.2s/%s", hex, hex + 2);
    const char *home = secure_getenv("HOME");
    const struct rs_search own = {search->objects, -1, search->path};
    for (size_t i = 0; !elf && home && !search->objects->options.live && i < RS_COUNT_OF(cached); i++)
        elf = rs_search_path(&own, test, id, "%s/.debug/.build-id/%.2s/%s%s", home, hex, hex + 2, cached[i]);
    return elf;
}

static struct rs_elf *search_servers(const struct rs_search *search, const struct rs_binary_id *id,
                                     enum rs_file_role role, rs_elf_test *test)
{
    return keep_if(rs_debuginfod_find(search->objects, id, role == RS_FILE_DEBUG), test, id);
}

struct rs_elf *rs_search_build_id(const struct rs_search *search, const struct rs_binary_id *id, enum rs_file_role role)
{
    if (!id->size)
        return NULL;
    struct rs_binary_id exact = without_padding(*id);
    rs_elf_test *test = role == RS_FILE_DEBUG ? has_names_and_id : has_code;
    struct rs_elf *elf = search_folders(search, &exact, role, test);
    return elf ? elf : search_servers(search, &exact, role, test);
}

struct debug_link {
    const struct rs_elf *binary;
    uint32_t checksum;
};

static bool has_checksum(const struct rs_elf *elf, uint32_t expected)
{
    uint8_t block[16 * RS_KIB];
    uLong checksum = crc32(0, NULL, 0);
    uint64_t size = elf->size;
    for (uint64_t at = 0; at < size && size < RS_ELF_SECTION_LIMIT; at += sizeof block) {
        size_t count = (size_t)RS_MIN(sizeof block, size - at);
        if (!rs_elf_read(elf, at, block, count))
            return false;
        checksum = crc32(checksum, block, (uInt)count);
    }
    return checksum == expected;
}

static bool is_linked_file(const struct rs_elf *candidate, const void *context)
{
    const struct debug_link *link = context;
    const struct stat *binary = &link->binary->stamp;
    if (!has_names(candidate) ||
        (candidate->stamp.st_dev == binary->st_dev && candidate->stamp.st_ino == binary->st_ino))
        return false;
    if (link->binary->build_id.size || candidate->build_id.size)
        return rs_elf_has_build_id(candidate, &link->binary->build_id);
    return has_checksum(candidate, link->checksum);
}

static struct rs_elf *search_debug_link(const struct rs_search *search, const struct rs_elf *binary)
{
    static const char *const places[][2] = {{"", ""}, {"", "/.debug"}, {DEBUG_FOLDER, ""}};
    const struct rs_elf_section *section = rs_elf_section_named(binary, ".gnu_debuglink");
    void *contents = section && section->size < PATH_MAX ? rs_elf_load(binary, section->offset, section->size) : NULL;
    if (!contents)
        return NULL;
    struct rs_cursor cursor = rs_cursor_over(contents, (size_t)section->size, binary->swap);
    const char *name = rs_cursor_string(&cursor);
    rs_cursor_seek(&cursor, rs_align_up(rs_cursor_offset(&cursor), 4));
    struct debug_link link = {binary, rs_cursor_u32(&cursor)};
    struct rs_elf *elf = NULL;
    for (size_t i = 0; !elf && !cursor.failed && !strchr(name, '/') && i < RS_COUNT_OF(places); i++)
        elf = rs_search_path(search, is_linked_file, &link, "%s%.*s%s/%s", places[i][0], rs_folder_length(search->path),
                             search->path, places[i][1], name);
    free(contents);
    return elf;
}

/* Keeps the one with DWARF; failing that, the first. */
static struct rs_elf *better_of(struct rs_elf *first, struct rs_elf *second)
{
    bool takes_second = !first || (!rs_elf_has_dwarf(first) && rs_elf_has_dwarf(second));
    rs_elf_release(takes_second ? first : second);
    return takes_second ? second : first;
}

struct rs_elf *rs_search_debug_file(const struct rs_search *search, const struct rs_elf *binary)
{
    const struct rs_binary_id *id = &binary->build_id;
    struct rs_elf *elf = search_debug_link(search, binary);
    if (!id->size)
        return elf;
    if (!rs_elf_has_dwarf(elf))
        elf = better_of(elf, search_folders(search, id, RS_FILE_DEBUG, has_names_and_id));
    if (!rs_elf_has_dwarf(elf))
        elf = better_of(elf, rs_search_path(search, has_names_and_id, id, DEBUG_FOLDER "%s.debug", search->path));
    if (!rs_elf_has_dwarf(elf))
        elf = better_of(elf, rs_search_path(search, has_names_and_id, id, DEBUG_FOLDER "%s", search->path));
    /* An unstripped copy under --symfs, of a binary that was pinned or found elsewhere. */
    if (!rs_elf_has_dwarf(elf) && search->objects->options.symfs)
        elf = better_of(elf, rs_search_path(search, has_names_and_id, id, "%s", search->path));
    if (!rs_elf_has_dwarf(elf))
        elf = better_of(elf, search_servers(search, id, RS_FILE_DEBUG, has_names_and_id));
    return elf;
}

struct rs_elf *rs_search_debug_file_alone(const struct rs_search *search, const struct rs_binary_id *id)
{
    /* Only the binary has the link, so these are the names that links mostly have. */
    static const char *const places[][3] = {{"", "", ".debug"},     {"", "/.debug", ".debug"},
                                            {"", "/.debug", ""},    {DEBUG_FOLDER, "", ".debug"},
                                            {DEBUG_FOLDER, "", ""}, {"", "", ""}};
    if (!id->size)
        return NULL;
    struct rs_binary_id exact = without_padding(*id);
    struct rs_elf *elf = search_folders(search, &exact, RS_FILE_DEBUG, has_names_and_id);
    int folder = rs_folder_length(search->path);
    const char *name = search->path + folder;
    int length = (int)rs_path_length_undeleted(name);
    for (size_t i = 0; !elf && i < RS_COUNT_OF(places); i++) {
        elf = rs_search_path(search, has_names_and_id, id, "%s%.*s%s%.*s%s", places[i][0], folder, search->path,
                             places[i][1], length, name, places[i][2]);
        /* --symfs may be flat. */
        if (!elf && search->objects->options.symfs && !places[i][0][0] && !places[i][1][0])
            elf = rs_search_path(search, has_names_and_id, id, "%.*s%s", length, name, places[i][2]);
    }
    return elf ? elf : search_servers(search, &exact, RS_FILE_DEBUG, has_names_and_id);
}

/* Both sections hold a path and an id. DWARF 5's has a version before them, and its id is in no note. */
static const char *parse_supplement_link(struct rs_cursor *cursor, bool is_standard, struct rs_binary_id *id)
{
    if (is_standard)
        rs_cursor_bytes(cursor, 3);
    const char *path = rs_cursor_string(cursor);
    size_t size = is_standard ? (size_t)rs_cursor_uleb128(cursor) : rs_cursor_left(cursor);
    const void *bytes = rs_cursor_bytes(cursor, size);
    *id = rs_binary_id_from(bytes, bytes ? size : 0);
    return path;
}

/* The path, for free(), or NULL. */
static char *read_supplement_link(const struct rs_elf *elf, const char *name, struct rs_binary_id *id)
{
    struct rs_section section;
    *id = (struct rs_binary_id){0};
    if (!rs_section_open(&section, elf, name))
        return NULL;
    struct rs_cursor cursor = rs_section_cursor(&section, 0, PATH_MAX);
    char *path = strdup(parse_supplement_link(&cursor, !strcmp(name, ".debug_sup"), id));
    rs_section_close(&section);
    return path;
}

static bool is_supplement(const struct rs_elf *candidate, const void *id)
{
    struct rs_binary_id own;
    free(read_supplement_link(candidate, ".debug_sup", &own));
    return rs_binary_id_equal(&own, id) || rs_elf_has_build_id(candidate, id);
}

struct rs_elf *rs_search_supplement(const struct rs_search *search, const struct rs_elf *debug)
{
    struct rs_binary_id id;
    char *path = read_supplement_link(debug, ".gnu_debugaltlink", &id);
    if (!path && !(path = read_supplement_link(debug, ".debug_sup", &id)))
        return NULL;
    struct rs_elf *elf = NULL;
    if (path[0] == '/') {
        elf = rs_search_path(search, is_supplement, &id, "%s", path);
    } else {
        /* The path starts from the debug file's true folder, and that file is often reached by a link. */
        char *real = debug->path ? realpath(debug->path, NULL) : NULL;
        const char *starts[] = {real, search->path};
        for (size_t i = !real; !elf && i < RS_COUNT_OF(starts); i++)
            elf = rs_search_path(search, is_supplement, &id, "%.*s/%s", rs_folder_length(starts[i]), starts[i], path);
        free(real);
    }
    free(path);
    return elf ? elf : rs_search_build_id(search, &id, RS_FILE_DEBUG);
}
