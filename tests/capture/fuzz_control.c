/* SPDX-License-Identifier: MIT */
/* Any text as the commands of --control, and as each file of /proc that a recorder parses. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/proc.h"
#include "capture/control.h"
#include "capture/steal.h"
#include "object/task_memory.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_as_proc(char *text)
{
    uint64_t number;
    rs_status_number(text, "Tgid", 10, &number);
    rs_keyed_number(text, "nr_throttled");

    struct rs_steal_meter meter = {0};
    struct rs_cpus *cpus = rs_cpus_new((int[]){0, 1, 7}, 3, NULL);
    for (size_t start = 0; start < 2; start++) {
        rs_steal_meter_add_running(&meter, 1, start << 30);
        rs_steal_meter_read(&meter, text + start * strlen(text) / 2, cpus, true);
    }
    if (rs_steal_of_target(meter.evidence, 1 << 30, 1 << 29) > 1 << 30)
        abort();
    rs_steal_meter_free(&meter);
    rs_cpus_unref(cpus);

    bool is_unified;
    const char *path = rs_cgroup_path(text, "cpu", &is_unified);
    if (path && (*path != '/' || strchr(path, '\n')))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup(size ? (const char *)data : "", size), *line = strdup(text);
    read_as_proc(text);
    rs_maps_parse_line(line, &(struct rs_mmap_record){0});
    free(text);
    free(line);

    struct rs_control control = {.commands = memfd_create("commands", MFD_CLOEXEC), .answers = -1};
    if (pwrite(control.commands, data, size, 0) != (ssize_t)size)
        abort();
    for (bool more = true; more;) {
        struct rs_control_command command;
        bool found = rs_control_next(&control, &command);
        if (found && command.argument && (strlen(command.argument) >= RS_CONTROL_LINE_SIZE || !*command.argument))
            abort();
        more = found || control.commands >= 0;
    }
    return 0;
}
