/* SPDX-License-Identifier: MIT */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "capture/control.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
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
