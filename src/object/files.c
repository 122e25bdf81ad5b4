/* SPDX-License-Identifier: MIT */
/* An object's own file: which one it is, and what others read from it. */
#include "object/files.h"

#include <limits.h>

#include <link.h>
#include <linux/fs.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "base/clock.h"
#include "object/frame_table.h"
#include "object/live.h"
#include "object/naming.h"
#include "object/safe_open.h"
#include "object/zip.h"
#include "perfdata/header.h"

#define FIND_ELSEWHERE "pass --symfs with a folder that has the recorded file, or --debuginfod"

static bool is_other_inode(const struct rs_object_state *state, const struct rs_elf *elf)
{
    const struct rs_file_identity *identity = &state->public.identity;
    bool same_device = major(elf->stamp.st_dev) == identity->major && minor(elf->stamp.st_dev) == identity->minor;
    if (!identity->inode)
        return false;
    /* Overlay file systems report devices of their own, and may set the high bits of an inode number. */
    if ((uint32_t)elf->stamp.st_ino != (uint32_t)identity->inode)
        return same_device || state->objects->options.live || state->contested;
    long generation = 0;
    return same_device && identity->generation && ioctl(elf->fd, FS_IOC_GETVERSION, &generation) == 0 &&
           (uint32_t)generation != (uint32_t)identity->generation;
}

/* The latest that an object may have been first mapped, as a date; 0 when nothing tells. */
static uint64_t date_of_mapping(const struct rs_object_state *state)
{
    const struct rs_header *header = state->objects->options.header;
    uint64_t clock_to_date = state->objects->clock_to_date;
    if (clock_to_date && state->first_mapped)
        return state->first_mapped + clock_to_date;
    if (header->modified <= 0)
        return 0;
    /* The recording was finished after its last sample. */
    uint64_t finished = ((uint64_t)header->modified + 1) * RS_SECOND;
    bool is_timed = state->first_mapped && state->first_mapped < header->last_sample_time;
    return finished - (is_timed ? RS_MIN(header->last_sample_time - state->first_mapped, finished - 1) : 0);
}

static bool was_written_since_mapped(const struct rs_object_state *state, const struct rs_elf *elf)
{
    uint64_t mapped = date_of_mapping(state), modified = rs_modified_at(&elf->stamp);
    if (modified > rs_clock_read(CLOCK_REALTIME) + RS_SECOND) /* the date means nothing */
        modified = 0;
    /* `cp -p` changes only the inode's date. So does chmod, so that counts only where little is lost by it. */
    if ((state->objects->options.live || state->has_recorded_names) && elf->stamp.st_nlink &&
        rs_changed_at(&elf->stamp) <= rs_clock_read(CLOCK_REALTIME) + RS_SECOND)
        modified = RS_MAX(modified, rs_changed_at(&elf->stamp));
    return mapped && modified > mapped;
}

/* An equal inode number shows that another host name is only another container, or a clone of this machine. */
static bool is_from_elsewhere(const struct rs_object_state *state, const struct rs_elf *elf)
{
    return !rs_objects_recorded_here(state->objects) && state->public.identity.inode != elf->stamp.st_ino;
}

/* Without a build id there are only the inode and the date, and they mean nothing for a copy that the user gave. */
static int check_match(const struct rs_object_state *state, const struct rs_elf *elf, bool is_copy,
                       struct rs_error *error)
{
    const struct rs_binary_id *recorded = &state->public.identity.build_id;
    char ours[RS_BINARY_ID_TEXT_SIZE], theirs[RS_BINARY_ID_TEXT_SIZE];
    if (recorded->size && !rs_binary_id_equal(recorded, &elf->build_id))
        return rs_fail(error, ESTALE, "the file there now is another build (build id %s, but %s was recorded)",
                       elf->build_id.size ? rs_binary_id_format(&elf->build_id, theirs) : "none",
                       rs_binary_id_format(recorded, ours));
    if (!rs_elf_has_code(elf) && elf->type != ET_REL)
        return rs_fail(error, ESTALE, "the file there is only a debug file");
    if (is_copy || (recorded->size && !state->contested))
        return 0;
    if (is_from_elsewhere(state, elf))
        return rs_fail(error, ESTALE, "it was recorded elsewhere with no build id, so the file here is not trusted");
    if (is_other_inode(state, elf) || was_written_since_mapped(state, elf))
        return rs_fail(error, ESTALE, RS_PROBLEM_REPLACED);
    return 0;
}

/* A path that ends in an archive's member is cut to the archive's. */
static struct rs_elf *open_elf(const struct rs_object_state *state, int root, char *path, struct rs_error *error)
{
    int fd = rs_safe_open(root, path, 0, error);
    char *mark = fd == -ENOENT ? strstr(path, RS_ZIP_MARK) : NULL;
    if (mark) {
        *mark = '\0';
        fd = rs_safe_open(root, path, 0, error);
    }
    /* No empty file was mapped as code: this one is being overwritten. */
    struct stat status;
    if (fd >= 0 && fstat(fd, &status) == 0 && !status.st_size) {
        close(fd);
        rs_error_set(error, ESTALE, RS_PROBLEM_REPLACED);
        return NULL;
    }
    const char *own_path = root < 0 && strncmp(path, "/proc/", 6) != 0 ? path : NULL;
    const char *member = mark || !own_path ? strstr(state->public.path, RS_ZIP_MARK) : NULL;
    struct rs_zip_member found;
    if (fd >= 0 && member && rs_zip_find_name(fd, member + strlen(RS_ZIP_MARK), &found))
        return rs_elf_adopt_part(fd, own_path, found.offset, found.size, error);
    return fd < 0 ? NULL : rs_elf_adopt(fd, own_path, error);
}

static bool try_file(struct rs_object_state *state, int root, const char *path, bool is_copy)
{
    char undeleted[PATH_MAX];
    struct rs_error error;
    size_t length = rs_path_length_undeleted(path);
    if (length >= sizeof undeleted)
        return false;
    snprintf(undeleted, sizeof undeleted, "%.*s", (int)length, path);
    /* What has a deleted file's name is some other file, unless its build id says otherwise. */
    bool may_be_there = !path[length] || is_copy || state->public.identity.build_id.size;
    struct rs_elf *elf = may_be_there ? open_elf(state, root, undeleted, &error) : NULL;
    if (!may_be_there)
        rs_error_set(&error, ENOENT, "it was deleted");
    if (elf && check_match(state, elf, is_copy, &error) == 0) {
        state->elf = elf;
        return true;
    }
    rs_elf_release(elf);
    if (!state->problem)
        rs_problem_set(&state->problem, "%s%s", error.code == ENOENT ? "the file is not there" : error.message,
                       error.code == ENOEXEC ? "" : "; " FIND_ELSEWHERE);
    return false;
}

bool rs_object_try_file(struct rs_object_state *state, int root, const char *path)
{
    return try_file(state, root, path, false);
}

static bool try_under_symfs(struct rs_object_state *state)
{
    const char *symfs = state->objects->options.symfs, *path = state->public.path;
    char joined[PATH_MAX];
    if (try_file(state, state->objects->symfs, path, true))
        return true;
    /* The user's own folder may hold links that lead out of it; or it may be flat. */
    if ((size_t)snprintf(joined, sizeof joined, "%s/%s", symfs, path) < sizeof joined &&
        try_file(state, -1, joined, true))
        return true;
    return state->public.identity.build_id.size &&
           try_file(state, state->objects->symfs, path + rs_folder_length(path), true);
}

/* Another tool's recording has no names of its own, but the container may still be there. */
static bool try_in_container(struct rs_object_state *state)
{
    if (state->root || state->contested || !state->public.identity.build_id.size)
        return false;
    struct rs_root *root = rs_private_root(state->objects, state->first_pid);
    if (root && try_file(state, root->fd, state->public.path, false))
        state->root = root;
    else
        rs_root_release(root);
    return state->root != NULL;
}

static void open_file(struct rs_object_state *state)
{
    const struct rs_objects_options *options = &state->objects->options;
    const struct rs_binary_id *id = &state->public.identity.build_id;
    if (options->symfs && try_under_symfs(state))
        return;
    if (state->public.path[0] == '/' && try_file(state, rs_root_fd(state->root), state->public.path, false)) {
        /* --symfs suggests another machine, so with no build id only the very same inode will do. */
        if (!options->symfs || id->size || state->elf->stamp.st_ino == state->public.identity.inode)
            return;
        rs_elf_release(state->elf);
        state->elf = NULL;
    }
    if (!options->live && try_in_container(state))
        return;
    struct rs_search search = rs_object_search(&state->public);
    if (!state->contested)
        state->elf = rs_search_build_id(&search, id, RS_FILE_BINARY);
}

static struct rs_elf *copy_own_vdso(void)
{
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    return header ? rs_elf_from_memory(header, header->e_shoff + (size_t)header->e_shnum * header->e_shentsize, NULL)
                  : NULL;
}

static void open_vdso(struct rs_object_state *state)
{
    const struct rs_binary_id *id = &state->public.identity.build_id;
    struct rs_elf *own = state->public.base ? NULL : copy_own_vdso();
    if (own && (id->size ? rs_elf_has_build_id(own, id) : rs_objects_recorded_on_this_release(state->objects))) {
        state->elf = own;
        return;
    }
    rs_elf_release(own);
    struct rs_search search = rs_object_search(&state->public);
    state->elf = rs_search_build_id(&search, id, RS_FILE_BINARY);
    rs_problem_set(&state->problem, state->public.base ? "the vDSO of 32-bit processes is not at hand"
                                                       : "it is the vDSO of another kernel than the one running here");
}

struct rs_search rs_object_search(struct rs_object *object)
{
    struct rs_object_state *state = rs_object_state(object);
    return (struct rs_search){state->objects, rs_root_fd(state->root), object->path};
}

void rs_object_give_up_file(struct rs_object_state *state)
{
    rs_elf_release(state->elf);
    state->elf = NULL;
    rs_problem_set(&state->problem, "too many deleted files, or files of containers, were in use to keep it open");
}

struct rs_elf *rs_object_elf(struct rs_object *object)
{
    struct rs_object_state *state = rs_object_state(object);
    if (atomic_load_explicit(&state->opened, memory_order_acquire))
        return state->elf;
    pthread_mutex_lock(&state->lock);
    if (!state->opened && (object->kind == RS_OBJECT_FILE || object->kind == RS_OBJECT_MODULE))
        open_file(state);
    else if (!state->opened && object->kind == RS_OBJECT_VDSO)
        open_vdso(state);
    if (!state->opened && state->elf && state->elf->fd >= 0 && rs_descriptor_is_scarce(state->elf->fd))
        rs_object_give_up_file(state);
    atomic_store_explicit(&state->opened, true, memory_order_release);
    pthread_mutex_unlock(&state->lock);
    return state->elf;
}

struct rs_elf *rs_object_debug_elf(struct rs_object *object)
{
    struct rs_object_state *state = rs_object_state(object);
    struct rs_elf *elf = rs_object_elf(object);
    if (!elf || rs_elf_has_dwarf(elf))
        return NULL;
    pthread_mutex_lock(&state->lock);
    if (!state->debug_sought) {
        struct rs_search search = rs_object_search(object);
        state->debug = rs_search_debug_file(&search, elf);
        state->debug_sought = true;
    }
    pthread_mutex_unlock(&state->lock);
    return state->debug;
}

/*
 * A debug file keeps the segments' addresses and sizes in memory, but not their offsets. The mapping has the offset,
 * and is known by its length. The first segment is at the start of the file.
 */
static bool place_by_mapping(const struct rs_object_state *state, uint64_t offset, uint64_t *address)
{
    static const uint64_t page_sizes[] = {4 * RS_KIB, 16 * RS_KIB, 64 * RS_KIB};
    bool is_first = true;
    for (size_t i = 0; i < state->debug->segments.count; i++) {
        const struct rs_elf_segment *segment = &state->debug->segments.items[i];
        if (segment->type != PT_LOAD)
            continue;
        for (size_t size = 0; segment->flags & PF_X && size < RS_COUNT_OF(page_sizes); size++) {
            uint64_t page = page_sizes[size], start = segment->address & ~(page - 1);
            bool fits = rs_align_up(segment->address + segment->memory_size, page) - start == state->code_length &&
                        state->code_offset % page == 0 && offset - state->code_offset < state->code_length;
            *address = start + offset - state->code_offset;
            if ((fits || (is_first && !state->code_offset && start == segment->address)) &&
                *address - segment->address < segment->memory_size)
                return true;
        }
        is_first = false;
    }
    return false;
}

struct rs_elf *rs_object_debug_elf_alone(struct rs_object *object, uint64_t offset, uint64_t *address)
{
    struct rs_object_state *state = rs_object_state(object);
    if (object->kind != RS_OBJECT_FILE || rs_object_elf(object))
        return NULL;
    pthread_mutex_lock(&state->lock);
    if (!state->debug_sought && !state->contested) {
        struct rs_search search = rs_object_search(object);
        state->debug = rs_search_debug_file_alone(&search, &object->identity.build_id);
    }
    state->debug_sought = true;
    bool is_placed = state->debug && place_by_mapping(state, offset, address);
    pthread_mutex_unlock(&state->lock);
    return is_placed ? state->debug : NULL;
}

void rs_object_doubt_file(struct rs_object_state *state)
{
    const struct rs_objects *objects = state->objects;
    const struct rs_header *header = objects->options.header;
    /* With a clock, the date of the first mapping has decided already. A copied recording has lost its own date. */
    if (objects->clock_to_date || objects->options.symfs || !header->created ||
        header->created / RS_SECOND > (uint64_t)header->modified || header->recorder == RS_RECORDED_BY_RINGSIDE)
        return;
    /* The recording was begun before its first sample. */
    uint64_t earliest = header->created;
    if (header->first_sample_time && header->first_sample_time < state->first_mapped)
        earliest += state->first_mapped - header->first_sample_time;
    const struct rs_elf *elf = rs_object_elf(&state->public);
    state->is_disowned = elf && (uint32_t)elf->stamp.st_ino == (uint32_t)state->public.identity.inode &&
                         rs_modified_at(&elf->stamp) > earliest &&
                         rs_modified_at(&elf->stamp) / RS_SECOND <= (uint64_t)header->modified;
}

bool rs_object_is_spent(struct rs_object *object)
{
    struct rs_object_state *state = rs_object_state(object);
    if (state->marked || (object->kind != RS_OBJECT_FILE && !state->jit))
        return false;
    if (state->retired || state->jit)
        return state->retired;
    if (state->root)
        return true;
    struct rs_object_state trial = {.public = *object, .objects = state->objects, .first_mapped = state->first_mapped};
    bool is_there = rs_object_try_file(&trial, -1, object->path);
    rs_object_close_files(&trial);
    return !is_there;
}

void rs_object_recheck_file(struct rs_object_state *state)
{
    const struct rs_binary_id *id = &state->public.identity.build_id;
    if (!state->opened || !id->size || (state->elf && rs_elf_has_build_id(state->elf, id)))
        return;
    rs_object_close_files(state);
    state->opened = state->frames_read = state->debug_sought = false;
}

void rs_object_close_files(struct rs_object_state *state)
{
    rs_frame_table_free(state->frames.table);
    rs_section_close(&state->debug_frame);
    free(state->eh_frame);
    free(state->eh_frame_hdr);
    free(state->problem);
    rs_elf_release(state->debug);
    rs_elf_release(state->elf);
    state->frames.table = NULL;
    state->eh_frame = state->eh_frame_hdr = state->problem = NULL;
    state->elf = state->debug = NULL;
}

struct rs_binary_id rs_object_build_id(struct rs_object *object)
{
    bool live = rs_object_state(object)->objects->options.live;
    if (object->identity.build_id.size)
        return object->identity.build_id;
    if (live && object->kind == RS_OBJECT_KERNEL)
        return rs_binary_id_of_kernel();
    if (live && object->kind == RS_OBJECT_MODULE) {
        char name[NAME_MAX];
        return rs_binary_id_of_module(rs_module_name(object, name, sizeof name));
    }
    const struct rs_elf *elf = rs_object_elf(object);
    return elf ? elf->build_id : (struct rs_binary_id){0};
}

bool rs_object_address_of(struct rs_object *object, uint64_t offset, uint64_t *address)
{
    const struct rs_elf *elf = rs_object_elf(object);
    return elf && rs_elf_address_of(elf, offset, address);
}

bool rs_object_offset_of(struct rs_object *object, uint64_t address, uint64_t *offset)
{
    const struct rs_elf *elf = rs_object_elf(object);
    return elf && rs_elf_offset_of(elf, address, offset);
}

ssize_t rs_object_read_code(struct rs_object *object, uint64_t offset, void *code, size_t size, struct rs_error *error)
{
    if (object->kind != RS_OBJECT_FILE && object->kind != RS_OBJECT_VDSO)
        return rs_fail(error, ENOENT, "the code of %s is in no file", object->name);
    const struct rs_elf *elf = rs_object_elf(object);
    const char *problem = rs_object_state(object)->problem;
    if (!elf)
        return rs_fail(error, ENOENT, "%s: %s", object->path, problem ? problem : "the file is not there");
    size = offset < elf->size ? (size_t)RS_MIN(size, elf->size - offset) : 0;
    if (size && !rs_elf_read(elf, offset, code, size))
        return rs_fail(error, ESTALE, "%s changed while it was in use", object->path);
    return (ssize_t)size;
}
