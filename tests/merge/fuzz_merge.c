/* SPDX-License-Identifier: MIT */
/*
 * Any bytes as the inputs of a merge: two recordings around SEPARATOR, or else one, twice. Whatever they are, an output
 * must read back with no warning and with every sample.
 */
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "merge/merge.h"
#include "support/loaded.h"

#define SEPARATOR "\nNEXT RECORDING\n"

static const char kernel_symbols[] = "ffffffff81000000 T _text\nffffffff81000100 T work\nffffffff81010000 T _etext\n"
                                     "ffffffffc0000000 t ext4_read\t[ext4]\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static _Noreturn void give_up(void *context RS_UNUSED, const char *message)
{
    fprintf(stderr, "the merged recording is wrong: %s\n", message);
    abort();
}

static void read_back(const char *path, const struct rs_merge_totals *totals)
{
    struct rs_loaded loaded;
    struct rs_error error;
    /* Wall time follows the note of the parts. */
    struct rs_analysis_options options = {.threads = 1, .stacks = true, .wall = true};
    if (load_recording(&loaded, &(struct rs_file_source_settings){.path = path, .warn = give_up}, false, &options,
                       &error) < 0)
        give_up(NULL, error.message);
    if (loaded.profile->account.damaged_records)
        give_up(NULL, "it has damaged records");
    if (loaded.source->tally->records[PERF_RECORD_SAMPLE] != totals->sample_records)
        give_up(NULL, "it has another count of samples");
    rs_loaded_close(&loaded);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *end = data + size, *cut = memmem(data, size, SEPARATOR, strlen(SEPARATOR));
    const uint8_t *rest = cut ? cut + strlen(SEPARATOR) : data;
    struct memory_file first = memory_file_of(data, (size_t)((cut ? cut : end) - data));
    struct memory_file second = memory_file_of(rest, (size_t)(end - rest));
    struct memory_file kallsyms = memory_file_of(kernel_symbols, sizeof kernel_symbols - 1);
    char output[PATH_MAX];
    const char *folder = getenv("TMPDIR");
    snprintf(output, sizeof output, "%s/ringside-fuzz-%d.data", folder ? folder : "/tmp", getpid());

    struct rs_merge_settings settings = {
        .inputs = (const char *[]){first.path, second.path},
        .input_count = 2,
        .output = {.path = output},
        .naming = naming_without_files(NULL),
        .threads = 1,
    };
    settings.naming.kallsyms = kallsyms.path;
    struct rs_merge_totals totals;
    struct rs_error error = {0};
    if (rs_merge(&settings, &totals, &error) == 0)
        read_back(output, &totals);
    else if (!error.message[0] || access(output, F_OK) == 0)
        give_up(NULL, "a failure gave no message, or left a file");
    unlink(output);
    close(first.fd);
    close(second.fd);
    close(kallsyms.fd);
    return 0;
}
