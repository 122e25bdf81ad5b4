/* SPDX-License-Identifier: MIT */
/* From a path or a descriptor to a reader with a whole header. */
#include <dirent.h>
#include <elf.h>
#include <endian.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "perfdata/reader_state.h"
#include "perfdata/scratch.h"
#include "perfdata/simpleperf.h"
#include "perfdata/sniff.h"
#include "perfdata/tracing.h"

#define PIPE_CAPACITY ((int)RS_MIB)
#define MAX_KALLSYMS_SIZE (256 * RS_MIB)

/* Makes a descriptor, or a failure to open one, the reader's. */
static int own(struct rs_reader *reader, int fd, struct rs_error *error)
{
    if (fd < 0 || rs_vector_push(&reader->descriptors, fd))
        return fd;
    close(fd);
    return rs_fail_memory(error);
}

/* The file form cannot be read from front to back, so one that comes through a pipe is saved first. */
static int read_piped_file(struct rs_reader *reader, struct rs_error *error)
{
    struct rs_input *input = &reader->framer.input;
    int fd = own(reader, rs_scratch_open(error), error);
    if (fd < 0)
        return fd;
    for (ssize_t ready; (ready = rs_input_need(input, 1)); rs_input_advance(input, (size_t)ready)) {
        int result = ready < 0 ? rs_reader_fail(reader, (int)ready, error)
                               : rs_scratch_write(fd, rs_input_bytes(input), (size_t)ready, input->position, error);
        if (result < 0)
            return result;
    }
    return rs_reader_read_file_header(reader, fd, input->position, error);
}

/* Before Linux 3.4 the magic was text, and only the header's size tells the byte order. */
static bool read_magic(const uint8_t *bytes, size_t size, bool *swap, uint64_t *header_size)
{
    struct rs_cursor start = rs_cursor_over(bytes, size, false);
    uint64_t magic = rs_cursor_u64(&start), stated_size = rs_cursor_u64(&start);
    if (start.failed)
        return false;
    bool is_old = !memcmp(bytes, RS_OLD_FILE_MAGIC, sizeof magic);
    *swap = is_old ? stated_size > UINT32_MAX : magic != RS_FILE_MAGIC;
    *header_size = *swap ? __builtin_bswap64(stated_size) : stated_size;
    return is_old || magic == RS_FILE_MAGIC || __builtin_bswap64(magic) == RS_FILE_MAGIC;
}

static int refuse(struct rs_reader *reader, size_t ready, struct rs_error *error)
{
    struct rs_input *input = &reader->framer.input;
    const char *verdict = rs_sniff(rs_input_bytes(input), ready);
    if (reader->refused && ready) {
        if ((input->fd = fcntl(input->fd, F_DUPFD_CLOEXEC, 0)) < 0)
            return rs_fail_errno(error, "cannot read %s", reader->name);
        *reader->refused = *input;
        input->window = (struct rs_buffer){0};
    }
    return rs_fail(error, EBADMSG, "%s is not a perf.data recording: %s", reader->name, verdict);
}

static int read_any_form(struct rs_reader *reader, int fd, struct rs_error *error)
{
    struct stat status;
    if (fstat(fd, &status) < 0)
        return rs_fail_errno(error, "cannot read %s", reader->name);
    if (isatty(fd))
        return rs_fail(error, EINVAL, "%s is a terminal; pipe a recording in, or name a file", reader->name);
    /* Files in /proc state a size of 0, and an inherited descriptor may be partway through its file. */
    bool is_stream = !S_ISREG(status.st_mode) || !status.st_size || lseek(fd, 0, SEEK_CUR) != 0;
    uint64_t end = is_stream ? UINT64_MAX : (uint64_t)status.st_size;
    if (S_ISFIFO(status.st_mode) && fcntl(fd, F_GETPIPE_SZ) < PIPE_CAPACITY)
        fcntl(fd, F_SETPIPE_SZ, PIPE_CAPACITY);
    reader->header.modified = is_stream ? 0 : status.st_mtime;
#ifdef STATX_BTIME /* musl has it since 1.2.5 */
    struct statx birth;
    if (!is_stream && statx(fd, "", AT_EMPTY_PATH, STATX_BTIME, &birth) == 0 && birth.stx_mask & STATX_BTIME)
        reader->header.created = (uint64_t)birth.stx_btime.tv_sec * RS_SECOND + birth.stx_btime.tv_nsec;
#endif

    struct rs_input *input = &reader->framer.input;
    rs_input_reset(input, fd, is_stream, 0, end);
    ssize_t ready = rs_input_need(input, RS_PIPE_HEADER_SIZE);
    if (ready < 0)
        return rs_reader_fail(reader, (int)ready, error);
    uint64_t header_size;
    if (!read_magic(rs_input_bytes(input), (size_t)ready, &reader->framer.swap, &header_size))
        return refuse(reader, (size_t)ready, error);
    reader->header.is_big_endian = reader->framer.swap != (BYTE_ORDER == BIG_ENDIAN);

    if (header_size != RS_PIPE_HEADER_SIZE)
        return is_stream ? read_piped_file(reader, error) : rs_reader_read_file_header(reader, fd, end, error);
    reader->header.is_pipe = reader->framer.is_pipe_form = true;
    rs_input_advance(input, RS_PIPE_HEADER_SIZE);
    if (!rs_vector_push(&reader->extents, (struct rs_extent){fd, RS_PIPE_HEADER_SIZE, end}))
        return rs_fail_memory(error);
    return rs_reader_read_pipe_header(reader, error);
}

static int is_data_file(const struct dirent *entry)
{
    const char *name = entry->d_name;
    return !strncmp(name, "data.", 5) && name[5] && !name[5 + strspn(name + 5, "0123456789")];
}

static int add_data_file(struct rs_reader *reader, const char *folder, const char *name, struct rs_error *error)
{
    char path[PATH_MAX];
    struct stat status;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    int fd = own(reader, rs_file_open_regular(path, error), error);
    if (fd < 0)
        return fd;
    if (fstat(fd, &status) < 0)
        return rs_fail_errno(error, "cannot read %s", path);
    reader->header.data_size += (uint64_t)status.st_size;
    struct rs_extent records = {fd, 0, (uint64_t)status.st_size};
    return rs_vector_push(&reader->extents, records) ? 0 : rs_fail_memory(error);
}

static int add_data_files(struct rs_reader *reader, const char *folder, struct rs_error *error)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_data_file, versionsort), result = 0;
    if (count < 0)
        return rs_fail_errno(error, "cannot list %s", folder);
    for (int i = 0; i < count; i++) {
        if (!result)
            result = add_data_file(reader, folder, entries[i]->d_name, error);
        free(entries[i]);
    }
    free((void *)entries);
    reader->header.is_directory = true;
    return result;
}

/* perf record --kcore saves the kernel's symbols beside the records. */
static int load_kallsyms(struct rs_reader *reader, const char *folder, struct rs_error *error)
{
    char path[PATH_MAX];
    struct rs_buffer text = {0};
    snprintf(path, sizeof path, "%s/kcore_dir/kallsyms", folder);
    /* It may be a link to one of the kernel's files, which state no size, and which a read may empty. */
    struct stat status;
    if (stat(path, &status) < 0 || !status.st_size)
        return 0;
    int result = rs_file_load(path, MAX_KALLSYMS_SIZE, &text, NULL);
    if (!result)
        result = rs_header_blob(&reader->header, &reader->header.kallsyms, text.data, text.size, NULL);
    rs_buffer_free(&text);
    return result == -ENOMEM ? rs_fail_memory(error) : 0;
}

static int read_directory(struct rs_reader *reader, const char *folder, struct rs_error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/data", folder);
    if (access(path, F_OK) < 0 && errno == ENOENT)
        return rs_fail(error, EISDIR, "%s is a directory, and not one that perf record wrote; name a recording in it",
                       folder);
    int fd = own(reader, rs_file_open_regular(path, error), error);
    int result = fd < 0 ? fd : read_any_form(reader, fd, error);
    if (!result && !reader->header.is_pipe)
        result = add_data_files(reader, folder, error);
    return result < 0 ? result : load_kallsyms(reader, folder, error);
}

static int read_path(struct rs_reader *reader, const char *path, struct rs_error *error)
{
    struct stat status;
    if (stat(path, &status) < 0)
        return rs_fail_errno(error, "cannot open %s", path);
    if (S_ISDIR(status.st_mode))
        return read_directory(reader, path, error);
    if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode))
        return rs_fail(error, EINVAL, "%s is not a perf.data recording: it is a %s", path,
                       S_ISSOCK(status.st_mode) ? "socket" : "device");
    /* The user named this path, so waiting for a FIFO's writer is what they asked for. */
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    fd = own(reader, fd < 0 ? rs_fail_errno(error, "cannot open %s", path) : fd, error);
    return fd < 0 ? fd : read_any_form(reader, fd, error);
}

static uint32_t machine_of_arch(const char *arch)
{
    /* By prefix, so a longer name comes before a shorter one that begins it. */
    static const struct {
        const char *prefix;
        uint32_t machine;
    } machines[] = {
        {"x86_64", EM_X86_64}, {"amd64", EM_X86_64},  {"x86", EM_386},     {"i386", EM_386},
        {"i486", EM_386},      {"i586", EM_386},      {"i686", EM_386},    {"aarch64", EM_AARCH64},
        {"arm64", EM_AARCH64}, {"arm", EM_ARM},       {"ppc64", EM_PPC64}, {"ppc", EM_PPC},
        {"s390", EM_S390},     {"riscv", EM_RISCV},   {"mips", EM_MIPS},   {"sparc64", EM_SPARCV9},
        {"sparc", EM_SPARC},   {"parisc", EM_PARISC}, {"loongarch", 258},
    };
    for (size_t i = 0; arch && i < RS_COUNT_OF(machines); i++)
        if (!strncmp(arch, machines[i].prefix, strlen(machines[i].prefix)))
            return machines[i].machine;
    return EM_NONE;
}

static int finish_header(struct rs_reader *reader, struct rs_error *error)
{
    struct rs_header *header = &reader->header;
    if (!header->events.count)
        return rs_fail(error, EBADMSG, "%s is a damaged or empty recording: it describes no event", reader->name);
    if (!header->elf_machine)
        header->elf_machine = machine_of_arch(header->arch);
    if (rs_simpleperf_name_events(header) < 0 || rs_tracing_data_name_events(header, NULL) < 0)
        return rs_fail_memory(error);
    bool has_new_fields = false;
    for (size_t i = 0; i < header->events.count; i++) {
        struct rs_header_event *event = &header->events.items[i];
        char name[RS_EVENT_NAME_ROOM];
        if (!event->name && !(event->name = rs_header_text(header, rs_header_event_name(event, name))))
            return rs_fail_memory(error);
        has_new_fields |= rs_layout_init(&(struct rs_layout){0}, &event->attr, NULL) < 0;
    }
    if (has_new_fields)
        rs_reader_warn(reader, "has sample fields that are newer than this ringside; they are left out");
    if (rs_header_has_feature(header, RS_FEATURE_STAT))
        rs_reader_warn(reader, "holds the counts of perf stat record, and no samples; perf stat report shows them");
    if (rs_header_has_feature(header, RS_FEATURE_DIRECTORY) && !header->is_directory)
        rs_reader_warn(reader, "is one part of a directory recording; name the directory to read all of it");
    return 0;
}

static int start(struct rs_reader *reader, const struct rs_reader_settings *settings, struct rs_error *error)
{
    const char *path = settings->path;
    bool is_input = path && !strcmp(path, "-");
    reader->warn = settings->warn;
    reader->context = settings->context;
    reader->refused = settings->refused;
    reader->framer.tally = &reader->tally;
    reader->name = is_input ? "standard input" : path ? rs_header_text(&reader->header, path) : "the input";
    if (!reader->name)
        return rs_fail_memory(error);
    int result = path && !is_input ? read_path(reader, path, error)
                                   : read_any_form(reader, path ? STDIN_FILENO : settings->fd, error);
    if (result < 0 || (result = finish_header(reader, error)) < 0)
        return result;

    bool is_stream = reader->header.is_pipe && reader->framer.input.is_stream;
    for (size_t i = 0; i < reader->extents.count && !is_stream; i++)
        reader->tally.bytes_total += reader->extents.items[i].end - reader->extents.items[i].start;
    if (!is_stream)
        rs_reader_enter_extent(reader, 0);
    return 0;
}

struct rs_reader *rs_reader_open(const struct rs_reader_settings *settings, struct rs_error *error)
{
    struct rs_reader *reader = calloc(1, sizeof *reader);
    if (!reader) {
        rs_error_set(error, ENOMEM, "out of memory");
    } else if (start(reader, settings, error) < 0) {
        rs_reader_close(reader);
        reader = NULL;
    }
    return reader;
}

void rs_reader_close(struct rs_reader *reader)
{
    if (!reader)
        return;
    for (size_t i = 0; i < reader->descriptors.count; i++)
        close(reader->descriptors.items[i]);
    rs_vector_free(&reader->descriptors);
    rs_vector_free(&reader->extents);
    rs_input_free(&reader->framer.input);
    rs_unpacker_free(&reader->framer.unpacker);
    rs_buffer_free(&reader->pending);
    rs_header_free(&reader->header);
    free(reader);
}
