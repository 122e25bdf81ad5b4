/* SPDX-License-Identifier: MIT */
#include "symbol/kernel.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/thread.h"
#include "object/kallsyms.h"
#include "object/naming.h"
#include "object/safe_open.h"
#include "perfdata/header.h"
#include "symbol/kallsyms_cache.h"

#define GIVE_SYMBOLS "pass that kernel's symbols with --kallsyms or --vmlinux"

static bool is_guest(const struct rs_object *object)
{
    return !strcmp(object->name, RS_GUEST_KERNEL_NAME);
}

/* A recording has one kernel. Should it describe a second, as two joined files do, that one gets no names. */
static bool is_the_kernel(const struct rs_kernel_names *kernel, const struct rs_object *object)
{
    return !is_guest(object) && object->base == kernel->reference_address;
}

void rs_kernel_names_adopt(struct rs_kernel_names *kernel, const struct rs_object *object)
{
    const char *bracket = strchr(object->recorded_path, ']');
    pthread_mutex_lock(&kernel->lock);
    if (!kernel->is_known && !is_guest(object)) {
        kernel->is_known = true;
        kernel->reference_address = object->base;
        kernel->vmlinux_path = object->path[0] == '/' ? strdup(object->path) : NULL;
        snprintf(kernel->reference, sizeof kernel->reference, "%s", bracket && bracket[1] ? bracket + 1 : "_stext");
    }
    if (is_the_kernel(kernel, object) && object->identity.build_id.size)
        kernel->build_id = object->identity.build_id;
    pthread_mutex_unlock(&kernel->lock);
}

static int open_running_kallsyms(struct rs_error *error)
{
    int fd = rs_kallsyms_cache_open();
    return fd >= 0 ? fd : rs_file_open_regular(RS_KALLSYMS_PATH, error);
}

static void *read_ahead(void *tables)
{
    int fd = open_running_kallsyms(NULL);
    if (fd >= 0)
        rs_kallsyms_tables_read(tables, fd, NULL);
    rs_file_close(&fd);
    return NULL;
}

void rs_kernel_names_read_ahead(struct rs_kernel_names *kernel)
{
    const struct rs_objects_options *options = &kernel->objects->options;
    if (!kernel->is_reading_ahead && !kernel->kallsyms_read && !options->kallsyms && !options->vmlinux &&
        !options->header->kallsyms.size && rs_objects_recorded_on_this_release(kernel->objects))
        kernel->is_reading_ahead = rs_thread_start(&kernel->reader, read_ahead, &kernel->kallsyms) == 0;
}

static void join_reader(struct rs_kernel_names *kernel)
{
    if (kernel->is_reading_ahead)
        pthread_join(kernel->reader, NULL);
    kernel->is_reading_ahead = false;
}

void rs_kernel_names_free(struct rs_kernel_names *kernel)
{
    join_reader(kernel);
    rs_binary_release(kernel->binaries, kernel->vmlinux);
    rs_kallsyms_tables_free(&kernel->kallsyms);
    free(kernel->vmlinux_path);
    free(kernel->problem);
    pthread_mutex_destroy(&kernel->lock);
}

/* The first problem is the one that matters. Those that the user's own flags cause are warnings too. */
RS_PRINTF(3, 4) static void note_problem(struct rs_kernel_names *kernel, bool warns, const char *format, ...)
{
    char text[768];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (warns)
        rs_objects_warn(kernel->objects, "%s", text);
    if (!kernel->problem)
        kernel->problem = strdup(text);
}

static bool is_kernel_running(const struct rs_kernel_names *kernel)
{
    struct rs_binary_id running = rs_binary_id_of_kernel();
    if (!kernel->objects->options.live && kernel->build_id.size && running.size)
        return rs_binary_id_equal(&kernel->build_id, &running);
    return rs_objects_recorded_on_this_release(kernel->objects);
}

static int open_blob(const struct rs_blob *blob, struct rs_error *error)
{
    int fd = memfd_create("ringside-kallsyms", MFD_CLOEXEC);
    if (fd >= 0 && rs_file_write_all(fd, blob->data, blob->size) == 0)
        return fd;
    int result = rs_fail_errno(error, "cannot read the recording's kernel symbols");
    rs_file_close(&fd);
    return result;
}

/* perf keeps a copy for each kernel that it has recorded. */
static int open_perfs_kallsyms(const struct rs_kernel_names *kernel)
{
    char path[PATH_MAX], hex[RS_BINARY_ID_TEXT_SIZE];
    const char *home = secure_getenv("HOME");
    if (!home || !kernel->build_id.size)
        return -ENOENT;
    snprintf(path, sizeof path, "%s/.debug/" RS_KERNEL_NAME "/%s/kallsyms", home,
             rs_binary_id_format(&kernel->build_id, hex));
    return rs_safe_open(-1, path, 0, NULL);
}

static int open_kallsyms(struct rs_kernel_names *kernel, struct rs_error *error)
{
    const struct rs_objects_options *options = &kernel->objects->options;
    if (options->kallsyms)
        return rs_file_open_regular(options->kallsyms, error);
    if (options->header->kallsyms.size)
        return open_blob(&options->header->kallsyms, error);
    if (!options->live && !kernel->reference_address)
        return rs_fail(error, ENODATA,
                       "kernel addresses were hidden from the recorder (kernel.kptr_restrict); record as root, or "
                       "pass --kallsyms with a copy of " RS_KALLSYMS_PATH " from the same boot");
    if ((kernel->is_running = is_kernel_running(kernel)))
        return open_running_kallsyms(error);
    int fd = open_perfs_kallsyms(kernel);
    const char *release = options->header->os_release;
    return fd >= 0
               ? fd
               : rs_fail(error, ESTALE, "the recording is from another kernel (%s) than the one running; " GIVE_SYMBOLS,
                         release ? release : "of unknown release");
}

/* KASLR moves the whole kernel, so one symbol tells by how much. */
static int place_kallsyms(struct rs_kernel_names *kernel, struct rs_error *error)
{
    const struct rs_table_symbol *reference = rs_symbol_table_named(&kernel->kallsyms.kernel, kernel->reference);
    if (!kernel->reference_address)
        return 0;
    if (!reference)
        return rs_fail(error, EINVAL, "the kernel symbols lack %s, by which the recording places the kernel",
                       kernel->reference);
    kernel->kallsyms_shift = reference->start - kernel->reference_address;
    /* With no build id, only an unmoved kernel is evidence enough. */
    if (kernel->kallsyms_shift && kernel->is_running && !kernel->build_id.size)
        return rs_fail(error, ESTALE, "the recording is from another boot and has no kernel build id; " GIVE_SYMBOLS);
    return 0;
}

static void read_kallsyms(struct rs_kernel_names *kernel)
{
    const char *given = kernel->objects->options.kallsyms;
    struct rs_error error;
    if (kernel->kallsyms_read)
        return;
    kernel->kallsyms_read = true;
    join_reader(kernel);
    int fd = open_kallsyms(kernel, &error), result = 0;
    if (!kernel->is_running || !kernel->kallsyms.kernel.symbols.count) {
        rs_kallsyms_tables_free(&kernel->kallsyms);
        result = fd < 0 ? fd : rs_kallsyms_tables_read(&kernel->kallsyms, fd, &error);
    }
    rs_file_close(&fd);
    if (!result && (result = place_kallsyms(kernel, &error)) < 0)
        rs_kallsyms_tables_free(&kernel->kallsyms);
    if (result < 0 && given)
        note_problem(kernel, true, "%s is not used: %s%s", given, error.message,
                     result == -EACCES ? "; copy " RS_KALLSYMS_PATH " as root" : "");
    else if (result == -EACCES)
        note_problem(kernel, false,
                     "kernel addresses are hidden from this user; run as root, or set "
                     "kernel.kptr_restrict to 0 and kernel.perf_event_paranoid to 1");
    else if (result < 0)
        note_problem(kernel, false, "%s", error.message);
}

static struct rs_elf *open_given_vmlinux(struct rs_kernel_names *kernel, const char *path)
{
    struct rs_error error;
    char ours[RS_BINARY_ID_TEXT_SIZE], theirs[RS_BINARY_ID_TEXT_SIZE];
    int fd = rs_file_open_regular(path, &error);
    struct rs_elf *elf = fd < 0 ? NULL : rs_elf_adopt(fd, path, &error);
    if (!elf) {
        note_problem(kernel, true, "%s is not used: %s", path, error.message);
    } else if (kernel->build_id.size && !rs_elf_has_build_id(elf, &kernel->build_id)) {
        note_problem(kernel, true, "%s is not used: it is another kernel (build id %s, but %s was recorded)", path,
                     elf->build_id.size ? rs_binary_id_format(&elf->build_id, theirs) : "none",
                     rs_binary_id_format(&kernel->build_id, ours));
        rs_elf_release(elf);
        return NULL;
    }
    return elf;
}

static struct rs_elf *search_vmlinux(const struct rs_kernel_names *kernel, const struct rs_search *search)
{
    static const char *const places[][2] = {
        {"/usr/lib/debug/boot/vmlinux-", ""},
        {"/usr/lib/debug/lib/modules/", "/vmlinux"},
        {"/boot/vmlinux-", ""},
        {"/lib/modules/", "/build/vmlinux"},
    };
    const struct rs_binary_id *id = &kernel->build_id;
    const char *release = kernel->objects->options.header->os_release;
    struct rs_elf *elf = NULL;
    if (id->size && kernel->vmlinux_path)
        elf = rs_search_path(search, rs_elf_has_build_id, id, "%s", kernel->vmlinux_path);
    for (size_t i = 0; !elf && id->size && release && i < RS_COUNT_OF(places); i++)
        elf = rs_search_path(search, rs_elf_has_build_id, id, "%s%s%s", places[i][0], release, places[i][1]);
    return elf ? elf : rs_search_build_id(search, id, RS_FILE_DEBUG);
}

static void read_vmlinux(struct rs_kernel_names *kernel, const struct rs_search *search)
{
    const char *given = kernel->objects->options.vmlinux;
    if (kernel->vmlinux_read)
        return;
    kernel->vmlinux_read = true;
    if (kernel->objects->options.live && !kernel->build_id.size)
        kernel->build_id = rs_binary_id_of_kernel();
    if (!kernel->reference_address) {
        if (given)
            note_problem(kernel, true, "%s is not used: the recorder could not see where KASLR put the kernel", given);
        return;
    }
    struct rs_elf *elf = given ? open_given_vmlinux(kernel, given) : search_vmlinux(kernel, search);
    struct rs_binary *binary = elf ? rs_binary_acquire(kernel->binaries, elf, NULL) : NULL;
    rs_elf_release(elf);
    uint64_t reference = binary ? rs_binary_address_of(binary, kernel->reference) : 0;
    if (reference) {
        kernel->vmlinux = binary;
        kernel->vmlinux_shift = reference - kernel->reference_address;
    } else if (binary) {
        if (given)
            note_problem(kernel, true, "%s is not used: it has no symbol %s", given, kernel->reference);
        rs_binary_release(kernel->binaries, binary);
    }
}

static void describe_from(struct rs_symbol_table *table, uint64_t shift, uint64_t address, struct rs_answer *answer)
{
    const struct rs_table_symbol *symbol = table ? rs_symbol_table_find(table, address + shift) : NULL;
    if (symbol)
        rs_answer_function(answer, symbol->name, symbol->start - shift, symbol->size);
}

void rs_kernel_describe(struct rs_kernel_names *kernel, struct rs_object *object, uint64_t address, bool with_source,
                        struct rs_answer *answer)
{
    const struct rs_objects_options *options = &kernel->objects->options;
    struct rs_search search = rs_object_search(object);
    pthread_mutex_lock(&kernel->lock);
    if (is_the_kernel(kernel, object)) {
        if (options->vmlinux || !options->kallsyms)
            read_vmlinux(kernel, &search);
        if (kernel->vmlinux) {
            rs_binary_describe(kernel->vmlinux, &search, address + kernel->vmlinux_shift, with_source, answer);
            answer->start -= answer->size ? kernel->vmlinux_shift : 0;
        } else {
            read_kallsyms(kernel);
            describe_from(&kernel->kallsyms.kernel, kernel->kallsyms_shift, address, answer);
        }
    }
    pthread_mutex_unlock(&kernel->lock);
}

/* Lines are "NAME SIZE USES USERS STATE ADDRESS [TAINTS]". 0 when it is not loaded. */
static uint64_t running_module_address(const char *name)
{
    struct rs_buffer modules = {0};
    uint64_t address = 0;
    if (rs_file_load("/proc/modules", 16 * RS_MIB, &modules, NULL) == 0) {
        size_t length = strlen(name);
        for (const char *line = rs_buffer_string(&modules); line && !address; line = strchr(line, '\n')) {
            line += *line == '\n';
            const char *field = !strncmp(line, name, length) && line[length] == ' ' ? strstr(line, " 0x") : NULL;
            address = field ? strtoull(field, NULL, 16) : 0;
        }
    }
    rs_buffer_free(&modules);
    return address;
}

/* A module's first function is at or near its start. */
static bool starts_at(const struct rs_symbol_table *table, uint64_t address)
{
    for (size_t i = 0; table && i < table->symbols.count; i++)
        if (table->symbols.items[i].start >= address)
            return table->symbols.items[i].start - address < 4 * RS_KIB;
    return false;
}

static void settle_module(struct rs_kernel_names *kernel, const struct rs_object *object,
                          struct rs_module_names *module)
{
    char name[NAME_MAX];
    rs_module_name(object, name, sizeof name);
    read_kallsyms(kernel);
    struct rs_symbol_table *table = rs_kallsyms_tables_module(&kernel->kallsyms, name);
    if (!object->base || !kernel->kallsyms.kernel.symbols.count)
        return;
    if (kernel->is_running) {
        /* The same build serves wherever it is loaded now. An unknown one must not have moved. */
        struct rs_binary_id running = rs_binary_id_of_module(name);
        uint64_t address = running_module_address(name);
        bool has_id = object->identity.build_id.size && running.size;
        if (address && (has_id ? !rs_binary_id_equal(&running, &object->identity.build_id) : address != object->base))
            return;
        module->shift = address ? address - object->base : 0;
        int fd = address && !starts_at(table, address) ? rs_file_open_regular(RS_KALLSYMS_PATH, NULL) : -1;
        if (fd >= 0 && rs_kallsyms_tables_read_module(&kernel->kallsyms, fd, name, NULL) == 0)
            table = rs_kallsyms_tables_module(&kernel->kallsyms, name);
        rs_file_close(&fd);
    }
    if (starts_at(table, object->base + module->shift) && (kernel->is_running || !kernel->kallsyms_shift))
        module->table = table;
}

void rs_kernel_describe_module(struct rs_kernel_names *kernel, struct rs_object *object, struct rs_module_names *module,
                               uint64_t address, struct rs_answer *answer)
{
    pthread_mutex_lock(&kernel->lock);
    if (!module->settled)
        settle_module(kernel, object, module);
    module->settled = true;
    describe_from(module->table, module->shift, address, answer);
    pthread_mutex_unlock(&kernel->lock);
}

const char *rs_kernel_problem(struct rs_kernel_names *kernel, const struct rs_object *object)
{
    if (is_guest(object))
        return "it is a virtual machine's kernel, whose symbols are not read";
    pthread_mutex_lock(&kernel->lock);
    const char *problem = kernel->problem;
    if (object->kind == RS_OBJECT_KERNEL && !is_the_kernel(kernel, object))
        problem = "the recording describes more than one kernel";
    else if (object->kind == RS_OBJECT_KERNEL && kernel->vmlinux)
        problem = rs_binary_problem(kernel->vmlinux);
    pthread_mutex_unlock(&kernel->lock);
    return problem;
}
