/* SPDX-License-Identifier: MIT */
/*
 * Hands tracing data to libtraceevent. That library crashes on many damaged formats, so a child process tries them
 * first, and those that kill it are left out.
 */
#include <endian.h>
#include <event-parse.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "perfdata/tracing.h"
#include "perfdata/tracing_formats.h"

#define MAX_BAD_FORMATS 16
#define TRIAL_CPU_SECONDS 5
#define TRIAL_RECORD_SIZE 4096

/* Prints a record in which every 32-bit word is `fill`, to take one side or the other of the format's conditions. */
static void print_made_up_record(struct tep_event *format, uint32_t fill)
{
    uint32_t words[TRIAL_RECORD_SIZE / sizeof fill];
    struct tep_handle *handle = format->tep;
    struct trace_seq text;
    uint16_t type = (uint16_t)tep_read_number(handle, &(uint16_t){(uint16_t)format->id}, sizeof type);
    for (size_t i = 0; i < RS_COUNT_OF(words); i++)
        words[i] = (uint32_t)tep_read_number(handle, &fill, sizeof fill);
    memcpy(words, &type, sizeof type);
    trace_seq_init(&text);
    tep_print_event(handle, &text, &(struct tep_record){.data = words, .size = TRIAL_RECORD_SIZE}, "%s",
                    TEP_PRINT_INFO);
    trace_seq_destroy(&text);
}

/* Runs in the child, and counts the formats that it survives. */
static _Noreturn void try_formats(struct tep_handle *handle, struct rs_formats formats, volatile size_t *survived)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGABRT};
    for (size_t i = 0; i < RS_COUNT_OF(faults); i++)
        signal(faults[i], SIG_DFL);
    prctl(PR_SET_DUMPABLE, 0);
    setrlimit(RLIMIT_CPU, &(struct rlimit){TRIAL_CPU_SECONDS, TRIAL_CPU_SECONDS});
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    for (; rs_formats_next(&formats); ++*survived) {
        struct tep_event *format = NULL;
        tep_parse_format(handle, &format, (const char *)formats.text.at, rs_cursor_left(&formats.text), formats.system);
        for (uint32_t fill = 0; format && fill <= 1; fill++)
            print_made_up_record(format, fill);
    }
    _exit(0);
}

/* How many of the next formats are safe to use. All of them, where no child can be started. */
static size_t count_safe_formats(struct tep_handle *handle, const struct rs_formats *formats)
{
    size_t *survived = mmap(NULL, sizeof *survived, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (survived == MAP_FAILED)
        return SIZE_MAX;
    pid_t child = fork();
    if (!child)
        try_formats(handle, *formats, survived);
    if (child > 0)
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    size_t count = child < 0 ? SIZE_MAX : *survived;
    munmap(survived, sizeof *survived);
    return count;
}

static void add_formats(struct tep_handle *handle, struct rs_formats *formats)
{
    size_t safe = count_safe_formats(handle, formats), bad = 0;
    while (rs_formats_next(formats)) {
        if (safe) {
            tep_parse_event(handle, (const char *)formats->text.at, rs_cursor_left(&formats->text), formats->system);
            safe--;
        } else if (++bad < MAX_BAD_FORMATS) {
            safe = count_safe_formats(handle, formats);
        }
    }
}

/* After the formats come the kernel's constant strings, which some tracepoints record by address. */
static void add_constant_strings(struct tep_handle *handle, struct rs_cursor *cursor)
{
    rs_cursor_bytes(cursor, rs_cursor_u32(cursor)); /* kallsyms */
    struct rs_cursor strings = rs_cursor_slice(cursor, rs_cursor_u32(cursor));
    for (char line[1024], *rest; rs_formats_line(&strings, line, sizeof line);) {
        uint64_t address = strtoull(line, &rest, 16);
        /* libtraceevent takes the quotes off, and looks at the two characters before the last. */
        if (!strncmp(rest, " : \"", 4) && strlen(rest) > 6)
            tep_register_print_string(handle, rest + 3, address);
    }
}

struct tep_handle *rs_tracing_data_parse(const struct rs_header *header, struct rs_error *error)
{
    struct rs_formats formats;
    if (!rs_formats_open(&formats, &header->tracing_data)) {
        if (header->tracing_data.size)
            rs_error_set(error, EBADMSG, "the recording's tracepoint formats are damaged");
        else
            rs_error_set(error, ENOENT, "the recording holds no tracepoint formats");
        return NULL;
    }
    struct tep_handle *handle = tep_alloc();
    if (!handle) {
        rs_error_set(error, ENOMEM, "out of memory");
        return NULL;
    }
    tep_set_file_bigendian(handle, formats.big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
    tep_set_local_bigendian(handle, BYTE_ORDER == BIG_ENDIAN ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
    tep_set_long_size(handle, formats.long_size == 4 ? 4 : 8);
    tep_set_page_size(handle, (int)formats.page_size);
    add_formats(handle, &formats);
    add_constant_strings(handle, &formats.cursor);
    return handle;
}
