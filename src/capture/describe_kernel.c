/* SPDX-License-Identifier: MIT */
/* Describing the kernel's text, its modules and its BPF programs. */
#include "capture/describe.h"

#include <inttypes.h>
#include <linux/bpf.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "object/kallsyms.h"

#define LARGEST_LIST (16 * RS_MIB)
#define MAX_BPF_FUNCTIONS 256

struct module {
    uint64_t start, size;
    char name[64]; /* "[ext4]" */
};

typedef RS_VECTOR(struct module) module_vector;

static int describe_range(struct rs_description *description, const char *name, uint64_t start, uint64_t end,
                          uint64_t offset)
{
    struct rs_record record = {
        .type = PERF_RECORD_MMAP,
        .misc = PERF_RECORD_MISC_KERNEL,
        .mmap = {.pid = UINT32_MAX, .start = start, .length = end - start, .offset = offset, .path = name},
    };
    return rs_describe_record(description, &record, -1, 0);
}

static int compare_modules(const void *a, const void *b)
{
    return RS_COMPARE(((const struct module *)a)->start, ((const struct module *)b)->start);
}

/* Each line is "ext4 974848 1 mbcache,jbd2, Live 0xffffffffc0a00000 (E)". */
static int read_modules(const char *path, module_vector *modules)
{
    struct rs_buffer text = {0};
    int result = rs_file_load(path, LARGEST_LIST, &text, NULL) == -ENOMEM ? -ENOMEM : 0;
    rs_buffer_char(&text, '\0');
    for (char *rest = text.failed ? NULL : text.data, *line; result == 0 && (line = strsep(&rest, "\n"));) {
        const char *size = strchr(line, ' '), *address = strstr(line, " 0x");
        if (!address)
            continue;
        struct module module = {strtoull(address, NULL, 16), strtoull(size, NULL, 10)};
        snprintf(module.name, sizeof module.name, "[%.*s]", (int)(size - line), line);
        if (module.start && !rs_vector_push(modules, module))
            result = -ENOMEM;
    }
    result = text.failed ? -ENOMEM : result;
    rs_buffer_free(&text);
    rs_vector_sort(modules, compare_modules);
    return result;
}

static int describe_text(struct rs_description *description, const struct rs_kernel_text *text, uint64_t text_size,
                         const module_vector *modules)
{
    uint64_t end = text->end ? text->end : text_size ? text->start + text_size : UINT64_MAX;
    for (size_t i = 0; i < modules->count; i++)
        if (modules->items[i].start > text->start)
            end = RS_MIN(end, modules->items[i].start);
    char name[64];
    snprintf(name, sizeof name, "[kernel.kallsyms]%s", text->reference);
    int result = describe_range(description, name, text->start, end, text->start);

    for (size_t i = 0; result == 0 && text->trampoline_target && i < text->trampolines.count; i++) {
        uint64_t start = text->trampolines.items[i];
        result = describe_range(description, RS_ENTRY_TRAMPOLINE_NAME, start, start + RS_ENTRY_TRAMPOLINE_SIZE,
                                text->trampoline_target);
    }
    return result;
}

int rs_describe_kernel_from(struct rs_description *description, const char *kallsyms, const char *modules_path,
                            bool trampolines, uint64_t text_size)
{
    struct rs_kernel_text text = {0};
    module_vector modules = {0};
    int result = rs_kernel_text_read(kallsyms, trampolines, &text, NULL);
    description->kernel_hidden = result < 0 || !text.start;
    result = result == -ENOMEM ? result : read_modules(modules_path, &modules);
    if (result == 0 && !description->kernel_hidden)
        result = describe_text(description, &text, text_size, &modules);

    for (size_t i = 0; result == 0 && i < modules.count; i++) {
        /* The size counts a module's data too, which since Linux 6.4 lies elsewhere. */
        const struct module *module = &modules.items[i];
        uint64_t end = RS_MIN(module->start + module->size, i + 1 < modules.count ? module[1].start : UINT64_MAX);
        result = describe_range(description, module->name, module->start, end, 0);
    }
    rs_vector_free(&modules);
    rs_vector_free(&text.trampolines);
    return result;
}

/* Finding _etext in kallsyms takes tens of milliseconds, and /proc/iomem has the size at once. 0 when it is hidden. */
static uint64_t kernel_text_size(void)
{
    struct rs_buffer text = {0};
    rs_file_load("/proc/iomem", LARGEST_LIST, &text, NULL);
    const char *all = rs_buffer_string(&text), *line = strstr(all, " : Kernel code\n");
    uint64_t size = 0;
    if (line) {
        while (line > all && line[-1] != '\n')
            line--;
        char *dash;
        uint64_t first = strtoull(line, &dash, 16), last = strtoull(dash + 1, NULL, 16);
        /* On arm64 the range begins at _stext, up to 64 KiB past _text. */
        size = last > first ? last - first + 1 + 64 * RS_KIB : 0;
    }
    rs_buffer_free(&text);
    return size;
}

static int call_bpf(enum bpf_cmd command, union bpf_attr *arguments)
{
    return (int)syscall(SYS_bpf, command, arguments, sizeof *arguments);
}

/* The names are those of kallsyms, except that only a program's first function has one beside its tag. */
static int describe_program(struct rs_description *description, int fd)
{
    uint64_t addresses[MAX_BPF_FUNCTIONS] = {0};
    uint32_t lengths[MAX_BPF_FUNCTIONS] = {0};
    uint8_t tags[MAX_BPF_FUNCTIONS][BPF_TAG_SIZE] = {0};
    struct bpf_prog_info info = {
        .nr_jited_ksyms = MAX_BPF_FUNCTIONS,
        .nr_jited_func_lens = MAX_BPF_FUNCTIONS,
        .nr_prog_tags = MAX_BPF_FUNCTIONS,
        .jited_ksyms = (uintptr_t)addresses,
        .jited_func_lens = (uintptr_t)lengths,
        .prog_tags = (uintptr_t)tags,
    };
    union bpf_attr query;
    memset(&query, 0, sizeof query);
    query.info.bpf_fd = (uint32_t)fd;
    query.info.info_len = sizeof info;
    query.info.info = (uintptr_t)&info;
    if (call_bpf(BPF_OBJ_GET_INFO_BY_FD, &query) < 0)
        return 0;

    int result = 0;
    for (size_t i = 0; result == 0 && i < MAX_BPF_FUNCTIONS && addresses[i] && lengths[i]; i++) {
        uint64_t tag = 0;
        for (size_t byte = 0; byte < BPF_TAG_SIZE; byte++)
            tag = tag << 8 | tags[i][byte];
        char name[64];
        snprintf(name, sizeof name, "bpf_prog_%016" PRIx64 "%s%.*s", tag, i == 0 && info.name[0] ? "_" : "",
                 i == 0 ? (int)sizeof info.name : 0, info.name);
        struct rs_record record = {
            .type = PERF_RECORD_KSYMBOL,
            .ksymbol = {addresses[i], lengths[i], PERF_RECORD_KSYMBOL_TYPE_BPF, 0, name},
        };
        result = rs_describe_record(description, &record, -1, 0);
    }
    return result;
}

static int describe_programs(struct rs_description *description)
{
    int result = 0;
    for (uint32_t id = 0; result == 0;) {
        union bpf_attr query;
        memset(&query, 0, sizeof query);
        query.start_id = id;
        if (call_bpf(BPF_PROG_GET_NEXT_ID, &query) < 0)
            break;
        id = query.next_id;
        memset(&query, 0, sizeof query);
        query.prog_id = id;
        int fd = call_bpf(BPF_PROG_GET_FD_BY_ID, &query);
        if (fd >= 0)
            result = describe_program(description, fd);
        rs_file_close(&fd);
    }
    return result;
}

int rs_describe_kernel(struct rs_description *description)
{
    struct utsname system;
    bool trampolines = uname(&system) == 0 && rs_kernel_may_have_trampolines(system.machine, system.release);
    int result =
        rs_describe_kernel_from(description, RS_KALLSYMS_PATH, "/proc/modules", trampolines, kernel_text_size());
    return result == 0 && !description->kernel_hidden ? describe_programs(description) : result;
}
