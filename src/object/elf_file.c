/* SPDX-License-Identifier: MIT */
#include "object/elf_file.h"

#include <gelf.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/file.h"
#include "base/system.h"
#include "object/elf_dynamic.h"
#include "object/safe_open.h"

#define NOTES_LIMIT (64 * RS_KIB)
#define NOTE_BLOCK_LIMIT 32
#define SPARSENESS_LIMIT 64

enum likeness {
    CHANGED,
    /* Renamed or linked, or else overwritten: `cp -p` puts the date back, and reproducible builds all have one date. */
    SAME_DATE,
    UNTOUCHED,
};

static enum likeness compare_with_stamp(const struct rs_elf *elf, int fd)
{
    struct stat now;
    if (fstat(fd, &now) < 0 || now.st_dev != elf->stamp.st_dev || now.st_ino != elf->stamp.st_ino ||
        now.st_size != elf->stamp.st_size || memcmp(&now.st_mtim, &elf->stamp.st_mtim, sizeof now.st_mtim) != 0)
        return CHANGED;
    /* Deletion changes that date too, and may hide an overwrite, which only a build id would show. */
    bool is_deleted = !now.st_nlink && !elf->build_id.size;
    return is_deleted || !memcmp(&now.st_ctim, &elf->stamp.st_ctim, sizeof now.st_ctim) ? UNTOUCHED : SAME_DATE;
}

static bool is_inside(const struct rs_elf *elf, uint64_t offset, uint64_t size)
{
    return offset <= elf->size && size <= elf->size - offset;
}

static bool read_at(const struct rs_elf *elf, int fd, uint64_t offset, void *data, size_t size)
{
    return rs_file_read_at(fd, data, size, elf->base + offset) == (ssize_t)size;
}

static struct rs_binary_id id_in_block(const struct rs_elf *elf, int fd, uint64_t offset, uint64_t size,
                                       uint64_t alignment)
{
    struct rs_binary_id id = {0};
    size = RS_MIN(size, NOTES_LIMIT);
    void *notes = malloc((size_t)size + 1);
    if (notes && is_inside(elf, offset, size) &&
        (fd < 0 ? rs_elf_read(elf, offset, notes, (size_t)size) : read_at(elf, fd, offset, notes, (size_t)size)))
        id = rs_binary_id_in_notes(notes, (size_t)size, elf->swap, alignment == 8 ? 8 : 4);
    free(notes);
    return id;
}

/* Sections come first, since a debug file's segments may point at nothing. */
static struct rs_binary_id read_build_id(const struct rs_elf *elf, int fd)
{
    struct rs_binary_id id = {0};
    unsigned blocks = 0;
    for (size_t i = 0; i < elf->sections.count && !id.size; i++) {
        const struct rs_elf_section *section = &elf->sections.items[i];
        if (section->type == SHT_NOTE && blocks++ < NOTE_BLOCK_LIMIT)
            id = id_in_block(elf, fd, section->offset, section->size, section->alignment);
    }
    for (size_t i = 0; i < elf->segments.count && !id.size; i++) {
        const struct rs_elf_segment *segment = &elf->segments.items[i];
        if (segment->type == PT_NOTE && blocks++ < NOTE_BLOCK_LIMIT)
            id = id_in_block(elf, fd, segment->offset, segment->size, segment->alignment);
    }
    return id;
}

/* A file that was only touched still has its build id and its size. */
static bool is_same_build(const struct rs_elf *elf, int fd)
{
    struct stat now;
    if (!elf->build_id.size || fstat(fd, &now) < 0 || now.st_size != elf->stamp.st_size)
        return false;
    struct rs_binary_id id = read_build_id(elf, fd);
    return rs_binary_id_equal(&id, &elf->build_id);
}

static int borrow_descriptor(const struct rs_elf *elf)
{
    return elf->fd >= 0 || !elf->path ? elf->fd : rs_safe_open(-1, elf->path, 0, NULL);
}

static void return_descriptor(const struct rs_elf *elf, int fd)
{
    if (fd != elf->fd)
        rs_file_close(&fd);
}

/* With no build id to go by, a date with nanoseconds will do: builds share only those that are set in seconds. */
static bool has_same_bytes(const struct rs_elf *elf, int fd)
{
    enum likeness likeness = compare_with_stamp(elf, fd);
    return likeness == UNTOUCHED || is_same_build(elf, fd) ||
           (likeness == SAME_DATE && !elf->build_id.size && elf->stamp.st_mtim.tv_nsec);
}

static bool read_from_file(const struct rs_elf *elf, uint64_t offset, void *data, size_t size)
{
    int fd = borrow_descriptor(elf);
    /* The check follows the read, so that a write during the read is seen. */
    bool good = fd >= 0 && read_at(elf, fd, offset, data, size) && has_same_bytes(elf, fd);
    return_descriptor(elf, fd);
    return good;
}

bool rs_elf_read(const struct rs_elf *elf, uint64_t offset, void *data, size_t size)
{
    if (!is_inside(elf, offset, size))
        return false;
    if (elf->copy && size)
        memcpy(data, elf->copy + offset, size);
    return elf->copy || read_from_file(elf, offset, data, size);
}

void *rs_elf_load(const struct rs_elf *elf, uint64_t offset, uint64_t size)
{
    char *data =
        is_inside(elf, offset, size) && size < RS_MIN(RS_ELF_SECTION_LIMIT, SIZE_MAX) ? malloc(size + 1) : NULL;
    if (!data || !rs_elf_read(elf, offset, data, (size_t)size)) {
        free(data);
        return NULL;
    }
    data[size] = '\0';
    return data;
}

bool rs_elf_is_lost(const struct rs_elf *elf)
{
    char nothing;
    return !rs_elf_read(elf, 0, &nothing, 0);
}

bool rs_elf_has_changed(const struct rs_elf *elf)
{
    int fd = borrow_descriptor(elf);
    bool is_same = fd >= 0 && (compare_with_stamp(elf, fd) == UNTOUCHED || is_same_build(elf, fd));
    return_descriptor(elf, fd);
    return !is_same;
}

bool rs_elf_has_code(const struct rs_elf *elf)
{
    bool has_sections = false;
    for (size_t i = 0; i < elf->sections.count; i++) {
        const struct rs_elf_section *section = &elf->sections.items[i];
        has_sections |= (section->flags & SHF_EXECINSTR) != 0;
        if (section->flags & SHF_EXECINSTR && section->type != SHT_NOBITS)
            return true;
    }
    return !has_sections;
}

bool rs_elf_keep_copy(struct rs_elf *elf)
{
    elf->copy = rs_elf_load(elf, 0, elf->size);
    return elf->copy != NULL;
}

void rs_elf_count_in(struct rs_elf *elf, struct rs_elf_holdings *holdings)
{
    elf->holdings = holdings;
    holdings->bytes += elf->copy ? (size_t)elf->size : 0;
    holdings->descriptors += elf->fd >= 0;
}

static bool read_segments(struct rs_elf *elf, Elf *handle)
{
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(handle, i, &header); i++) {
        struct rs_elf_segment segment = {header.p_type,   header.p_flags, header.p_offset, header.p_vaddr,
                                         header.p_filesz, header.p_align, header.p_memsz};
        if (!rs_vector_push(&elf->segments, segment))
            return false;
    }
    return true;
}

/* A file whose section table is missing or damaged still has its segments. */
static bool read_sections(struct rs_elf *elf, Elf *handle)
{
    GElf_Shdr names, header;
    size_t names_index;
    if (elf_getshdrstrndx(handle, &names_index) || !gelf_getshdr(elf_getscn(handle, names_index), &names) ||
        !is_inside(elf, names.sh_offset, names.sh_size))
        return true;
    if (!(elf->section_names = rs_elf_load(elf, names.sh_offset, names.sh_size)))
        return false;
    for (size_t i = 0; gelf_getshdr(elf_getscn(handle, i), &header); i++) {
        struct rs_elf_section section = {
            .name = elf->section_names + RS_MIN(header.sh_name, names.sh_size),
            .type = is_inside(elf, header.sh_offset, header.sh_size) ? header.sh_type : SHT_NOBITS,
            .link = header.sh_link,
            .flags = header.sh_flags,
            .address = header.sh_addr,
            .offset = header.sh_offset,
            .size = header.sh_size,
            .alignment = header.sh_addralign,
        };
        if (!rs_vector_push(&elf->sections, section))
            return false;
    }
    return true;
}

static int read_header(struct rs_elf *elf, Elf *handle, struct rs_error *error)
{
    GElf_Ehdr header;
    if (!handle || elf_kind(handle) != ELF_K_ELF || !gelf_getehdr(handle, &header))
        return rs_fail(error, ENOEXEC, "it is not an ELF file");
    elf->type = header.e_type;
    elf->machine = header.e_machine;
    elf->entry = header.e_entry;
    elf->address_size = header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
    elf->swap = (header.e_ident[EI_DATA] == ELFDATA2MSB) != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    return read_segments(elf, handle) ? 0 : rs_fail_memory(error);
}

/* Ends the handle, which may be NULL. */
static int read_headers(struct rs_elf *elf, Elf *handle, struct rs_error *error)
{
    int result = read_header(elf, handle, error);
    if (result == 0 && (!read_sections(elf, handle) || (!elf->sections.count && !rs_elf_make_sections(elf, 0))))
        result = rs_fail(error, EIO, "its ELF headers cannot be read");
    elf_end(handle);
    elf->build_id = read_build_id(elf, elf->fd);
    return result;
}

/* libelf takes a whole file or an image, so it gets an image in which only the pages with headers are touched. */
static int read_headers_of_part(struct rs_elf *elf, struct rs_error *error)
{
    char *image = elf->size < RS_MIN(RS_ELF_SECTION_LIMIT, SIZE_MAX) ? calloc(1, (size_t)elf->size + 1) : NULL;
    if (!image)
        return rs_fail_memory(error);
    GElf_Ehdr header;
    Elf *first = rs_elf_read(elf, 0, image, sizeof header) ? elf_memory(image, sizeof header) : NULL;
    if (first && gelf_getehdr(first, &header)) {
        const uint64_t tables[][2] = {{header.e_phoff, (uint64_t)header.e_phnum * header.e_phentsize},
                                      {header.e_shoff, (uint64_t)header.e_shnum * header.e_shentsize}};
        for (size_t i = 0; i < RS_COUNT_OF(tables); i++)
            if (is_inside(elf, tables[i][0], tables[i][1]))
                rs_elf_read(elf, tables[i][0], image + tables[i][0], (size_t)tables[i][1]);
    }
    elf_end(first);
    int result = read_headers(elf, elf_memory(image, (size_t)elf->size), error);
    free(image);
    return result;
}

static int read_file_headers(struct rs_elf *elf, struct rs_error *error)
{
    if (fstat(elf->fd, &elf->stamp) < 0)
        return rs_fail_errno(error, "cannot read the file");
    /* Holes cost their maker nothing, and would cost us memory. Some file systems count no blocks at all. */
    if (elf->stamp.st_blocks &&
        elf->stamp.st_size / SPARSENESS_LIMIT > elf->stamp.st_blocks * DEV_BSIZE + (off_t)RS_MIB)
        return rs_fail(error, ENOEXEC, "it is a sparse file of little but holes");
    elf->size = RS_MIN(elf->size, (uint64_t)elf->stamp.st_size - RS_MIN(elf->base, (uint64_t)elf->stamp.st_size));
    return elf->base ? read_headers_of_part(elf, error)
                     : read_headers(elf, elf_begin(elf->fd, ELF_C_READ, NULL), error);
}

/* The kernel hands out the lowest free number, so a high one means that few are left. */
bool rs_descriptor_is_scarce(int fd)
{
    size_t limit = rs_descriptor_limit();
    return (size_t)fd >= limit - limit / 4;
}

/* Takes over the descriptor and the copy, on failure too. */
static struct rs_elf *new_elf(int fd, char *copy, uint64_t size, struct rs_error *error)
{
    struct rs_elf *elf = fd >= 0 || copy ? malloc(sizeof *elf) : NULL;
    if (!elf) {
        rs_file_close(&fd);
        free(copy);
        rs_fail_memory(error);
        return NULL;
    }
    *elf = (struct rs_elf){.references = 1, .fd = fd, .size = size, .copy = copy};
    elf_version(EV_CURRENT);
    return elf;
}

struct rs_elf *rs_elf_adopt_part(int fd, const char *path, uint64_t base, uint64_t size, struct rs_error *error)
{
    struct rs_elf *elf = new_elf(fd, NULL, size, error);
    if (!elf)
        return NULL;
    elf->base = base;
    if ((path && !(elf->path = strdup(path)) ? rs_fail_memory(error) : read_file_headers(elf, error)) < 0) {
        rs_elf_release(elf);
        return NULL;
    }
    if (path && rs_descriptor_is_scarce(fd))
        rs_file_close(&elf->fd);
    return elf;
}

struct rs_elf *rs_elf_adopt(int fd, const char *path, struct rs_error *error)
{
    return rs_elf_adopt_part(fd, path, 0, UINT64_MAX, error);
}

struct rs_elf *rs_elf_from_memory(const void *image, size_t size, struct rs_error *error)
{
    struct rs_elf *elf = new_elf(-1, malloc(size + 1), size, error);
    if (elf && read_headers(elf, elf_memory(memcpy(elf->copy, image, size), size), error) == 0)
        return elf;
    rs_elf_release(elf);
    return NULL;
}

struct rs_elf *rs_elf_adopt_loaded(char *image, size_t size, uint64_t address, uint64_t offset)
{
    struct rs_elf *elf = new_elf(-1, image, size, NULL);
    Elf *handle = elf ? elf_memory(image, size) : NULL;
    bool good = elf && read_header(elf, handle, NULL) == 0, is_placed = false;
    elf_end(handle);
    uint64_t bias = 0;
    for (size_t i = 0; good && !is_placed && i < elf->segments.count; i++)
        is_placed =
            elf->segments.items[i].flags & PF_X && rs_elf_load_bias(&elf->segments.items[i], address, offset, &bias);
    if (!is_placed || !rs_elf_make_sections(elf, bias)) {
        rs_elf_release(elf);
        return NULL;
    }
    elf->build_id = read_build_id(elf, -1);
    return elf;
}

struct rs_elf *rs_elf_retain(struct rs_elf *elf)
{
    if (elf)
        atomic_fetch_add(&elf->references, 1);
    return elf;
}

void rs_elf_release(struct rs_elf *elf)
{
    if (!elf || atomic_fetch_sub(&elf->references, 1) > 1)
        return;
    if (elf->holdings) {
        elf->holdings->bytes -= elf->copy ? (size_t)elf->size : 0;
        elf->holdings->descriptors -= elf->fd >= 0;
    }
    rs_file_close(&elf->fd);
    rs_vector_free(&elf->segments);
    rs_vector_free(&elf->sections);
    free(elf->section_names);
    free(elf->copy);
    free(elf->path);
    free(elf);
}

const struct rs_elf_section *rs_elf_section_named(const struct rs_elf *elf, const char *name)
{
    for (size_t i = 0; elf && i < elf->sections.count; i++) {
        const struct rs_elf_section *section = &elf->sections.items[i];
        if (section->type != SHT_NOBITS && section->size && !strcmp(section->name, name))
            return section;
    }
    return NULL;
}

const struct rs_elf_section *rs_elf_section_typed(const struct rs_elf *elf, uint32_t type)
{
    for (size_t i = 0; elf && i < elf->sections.count; i++)
        if (elf->sections.items[i].type == type && elf->sections.items[i].size)
            return &elf->sections.items[i];
    return NULL;
}

bool rs_elf_address_of(const struct rs_elf *elf, uint64_t offset, uint64_t *address)
{
    for (size_t i = 0; i < elf->segments.count; i++) {
        const struct rs_elf_segment *segment = &elf->segments.items[i];
        if (segment->type == PT_LOAD && offset - segment->offset < segment->size) {
            *address = offset - segment->offset + segment->address;
            return true;
        }
    }
    return false;
}

bool rs_elf_offset_of(const struct rs_elf *elf, uint64_t address, uint64_t *offset)
{
    for (size_t i = 0; i < elf->segments.count; i++) {
        const struct rs_elf_segment *segment = &elf->segments.items[i];
        if (segment->type == PT_LOAD && address - segment->address < segment->size) {
            *offset = address - segment->address + segment->offset;
            return true;
        }
    }
    return false;
}

bool rs_elf_load_bias(const struct rs_elf_segment *segment, uint64_t address, uint64_t offset, uint64_t *bias)
{
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    *bias = address - (segment->address + (offset - segment->offset));
    return segment->type == PT_LOAD && offset >= (segment->offset & ~(page - 1)) &&
           offset < segment->offset + segment->size;
}
