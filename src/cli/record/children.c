/* SPDX-License-Identifier: MIT */
#include "cli/record/children.h"

#include "capture/tree.h"
#include "cli/message.h"
#include "output/common/advice.h"

int cli_children_find(struct rs_capture_target *target, bool quiet, struct rs_error *error)
{
    rs_pid_vector found = {0};
    size_t closed = 0;
    int result = target->processes.count ? rs_tree_list(target, &found, &closed) : 0;
    target->descendants = found;
    if (result < 0)
        return rs_fail_memory(error);
    if (!quiet && !target->tree && found.count)
        cli_note("-p leaves out %zu child process%s that already run%s; add --tree to watch %s too", found.count,
                 found.count == 1 ? "" : "es", found.count == 1 ? "s" : "", found.count == 1 ? "it" : "them");
    if (!quiet && target->tree && closed)
        cli_note("--tree leaves out %zu child process%s that this user may not watch; run as root", closed,
                 closed == 1 ? "" : "es");
    return 0;
}

void cli_children_tell_of_survivors(void)
{
    cli_note("a child of the command was still running when the command ended, and was followed no "
             "further; " RS_ADVICE_ON_SURVIVORS);
}
