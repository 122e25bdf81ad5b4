/* SPDX-License-Identifier: MIT */
#include "object/pid_reuse.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"

struct rs_pid_position rs_pid_position_now(void)
{
    struct rs_pid_position position = {0};
    struct rs_buffer statistics = {0};
    char load[128];
    const char *last = rs_file_read_text(load, sizeof load, "/proc/loadavg") > 0 ? strrchr(load, ' ') : NULL;
    const char *forks = rs_file_load("/proc/stat", 16 * RS_MIB, &statistics, NULL) == 0
                            ? strstr(rs_buffer_string(&statistics), "\nprocesses ")
                            : NULL;
    if (last && forks)
        position = (struct rs_pid_position){strtoull(forks + strlen("\nprocesses "), NULL, 10),
                                            (uint32_t)strtoul(last, NULL, 10)};
    rs_buffer_free(&statistics);
    return position;
}

unsigned rs_pid_uses_between(struct rs_pid_position then, struct rs_pid_position now, uint32_t pid)
{
    int64_t pid_max;
    /* Pids in use are passed over, so a round takes fewer forks than there are pids. */
    if (!then.last_pid || !now.last_pid || rs_file_read_number(&pid_max, "/proc/sys/kernel/pid_max") < 0 ||
        now.forks - then.forks > (uint64_t)pid_max / 2)
        return 2;
    if (then.last_pid <= now.last_pid)
        return pid > then.last_pid && pid <= now.last_pid;
    return pid > then.last_pid || pid <= now.last_pid;
}
