/* SPDX-License-Identifier: MIT */
#include "runtime/cpython/examine.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>

#include "base/file.h"
#include "object/live.h"
#include "object/safe_open.h"
#include "object/task_memory.h"
#include "symbol/elf_symbols.h"

enum symbol {
    RUNTIME,
    CODE_TYPE,
    LOOP,
    VERSION,
    NEW_IN_3_9,
    NEW_IN_3_10,
    TRACES_REFERENCES,
    SYMBOL_COUNT
};

static void find_symbols(const struct rs_elf *elf, struct rs_elf_symbol found[SYMBOL_COUNT])
{
    static const char *const names[SYMBOL_COUNT] = {
        [RUNTIME] = "_PyRuntime",
        [CODE_TYPE] = "PyCode_Type",
        [LOOP] = "_PyEval_EvalFrameDefault",
        [VERSION] = "Py_Version",
        [NEW_IN_3_9] = "PyFrame_GetBack",
        [NEW_IN_3_10] = "Py_NewRef",
        [TRACES_REFERENCES] = "_Py_ForgetReference",
    };
    const struct rs_elf_section *section = rs_elf_section_typed(elf, SHT_DYNSYM);
    section = section ? section : rs_elf_section_typed(elf, SHT_SYMTAB);
    struct rs_elf_symbols symbols = {0};
    bool is_read = section && rs_elf_symbols_load(elf, section, &symbols);
    for (size_t i = 0; is_read && i < symbols.count; i++) {
        struct rs_elf_symbol symbol = rs_elf_symbols_at(&symbols, i);
        for (size_t j = 0; symbol.section != SHN_UNDEF && symbol.name && j < SYMBOL_COUNT; j++)
            if (symbol.name[0] == names[j][0] && !strcmp(symbol.name, names[j]))
                found[j] = symbol;
    }
    free(symbols.entries);
    free(symbols.strings);
}

static bool read_data(const struct rs_elf *elf, uint64_t address, void *data, size_t size)
{
    uint64_t offset;
    return rs_elf_offset_of(elf, address, &offset) && rs_elf_read(elf, offset, data, size);
}

static struct rs_cpython_bounds find_bounds(const struct rs_elf *elf, uint64_t bias)
{
    struct rs_cpython_bounds bounds = {.start_code = UINT64_MAX};
    for (size_t i = 0; i < elf->segments.count; i++) {
        const struct rs_elf_segment *segment = &elf->segments.items[i];
        if (segment->type != PT_LOAD)
            continue;
        uint64_t start = bias + segment->address, end = start + segment->size;
        if (segment->flags & PF_X) {
            bounds.start_code = RS_MIN(bounds.start_code, start);
            bounds.end_code = RS_MAX(bounds.end_code, end);
        }
        bounds.start_data = RS_MAX(bounds.start_data, start);
        bounds.end_data = RS_MAX(bounds.end_data, end);
    }
    return bounds;
}

int rs_cpython_examine(const struct rs_elf *elf, uint64_t bias, struct rs_cpython_interpreter *python,
                       struct rs_error *error)
{
    struct rs_elf_symbol symbols[SYMBOL_COUNT] = {0};
    find_symbols(elf, symbols);
    if (!symbols[CODE_TYPE].value || !symbols[LOOP].value || !symbols[RUNTIME].value || !symbols[NEW_IN_3_9].value)
        return rs_fail(error, ENOTSUP, "a Python older than 3.9");
    if (elf->address_size != 8 || elf->swap)
        return rs_fail(error, ENOTSUP, "a Python for another kind of CPU");

    uint64_t version = symbols[NEW_IN_3_10].value ? 0x030a0000 : 0x03090000;
    if (symbols[VERSION].value && !read_data(elf, symbols[VERSION].value, &version, sizeof version))
        return rs_fail(error, ENOTSUP, "a Python whose version cannot be read");
    unsigned major = version >> 24 & 0xff, minor = version >> 16 & 0xff;
    uint8_t published[RS_CPYTHON_PUBLISHED_SIZE];
    bool is_read = read_data(elf, symbols[RUNTIME].value, published, sizeof published);
    struct rs_cpython_build build = {major, minor, is_read ? published : NULL, symbols[TRACES_REFERENCES].value != 0};
    bool is_free_threaded = rs_cpython_is_free_threaded(&build);
    if (major != 3 || !rs_cpython_layout_of(minor, is_free_threaded))
        return rs_fail(error, ENOTSUP, "%sPython %u.%u", is_free_threaded ? "free-threaded " : "", major, minor);

    *python = (struct rs_cpython_interpreter){.runtime = bias + symbols[RUNTIME].value,
                                              bias + symbols[CODE_TYPE].value,
                                              bias + symbols[LOOP].value,
                                              symbols[LOOP].size,
                                              find_bounds(elf, bias)};
    if (!rs_cpython_find_layout(&build, &python->layout))
        return rs_fail(error, ENOTSUP, "a build of Python %u.%u with an unusual layout", major, minor);
    return 0;
}

/* Only a privileged user may follow the first link. The path leads to the same file unless that was replaced. */
static int open_mapped(const struct rs_mmap_record *line, bool is_program)
{
    char path[RS_MAP_FILES_PATH_SIZE];
    struct rs_mapping_facts facts = {line->pid, line->pid, .start = line->start, .length = line->length};
    int fd = rs_file_open_regular(rs_map_files_path(&facts, path), NULL);
    if (fd >= 0)
        return fd;
    snprintf(path, sizeof path, "/proc/%u/%s", line->pid, is_program ? "exe" : "root");
    if (is_program)
        return rs_file_open_regular(path, NULL);
    int root = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    fd = root < 0 ? -1 : rs_safe_open(root, line->path, 0, NULL);
    rs_file_close(&root);
    return fd;
}

static bool examine_mapping(const struct rs_mmap_record *line, bool is_program, struct rs_cpython_interpreter *python)
{
    int fd = open_mapped(line, is_program);
    struct rs_elf *elf = fd < 0 ? NULL : rs_elf_adopt(fd, NULL, NULL);
    bool found = false;
    uint64_t bias;
    for (size_t i = 0; elf && !found && i < elf->segments.count; i++)
        found = elf->segments.items[i].flags & PF_X &&
                rs_elf_load_bias(&elf->segments.items[i], line->start, line->offset, &bias) &&
                rs_cpython_examine(elf, bias, python, NULL) == 0;
    rs_elf_release(elf);
    return found;
}

bool rs_cpython_examine_program(const char *path, struct rs_cpython_interpreter *python)
{
    int fd = rs_file_open_regular(path, NULL);
    struct rs_elf *elf = fd < 0 ? NULL : rs_elf_adopt(fd, NULL, NULL);
    bool found = elf && rs_cpython_examine(elf, 0, python, NULL) == 0;
    rs_elf_release(elf);
    return found;
}

bool rs_cpython_examine_process(uint32_t pid, struct rs_cpython_interpreter *python)
{
    struct rs_task_maps maps = {0};
    bool found = false, is_program = true;
    rs_task_maps_read((pid_t)pid, (pid_t)pid, &maps);
    for (size_t i = 0; !found && i < maps.lines.count; i++) {
        const struct rs_mmap_record *line = &maps.lines.items[i];
        if (!line->inode || !(line->prot & PROT_EXEC))
            continue;
        found = (is_program || strstr(line->path, "/libpython")) && examine_mapping(line, is_program, python);
        is_program = false;
    }
    rs_task_maps_free(&maps);
    return found;
}
