/* SPDX-License-Identifier: MIT */
/* What record, flight, top and stat say of children that they do not follow. */
#ifndef RS_CLI_RECORD_CHILDREN_H
#define RS_CLI_RECORD_CHILDREN_H

#include "capture/target.h"

#define CLI_TREE_HELP "with -p, also watch the children that it already has"
#define CLI_TREE_CONFLICT "--tree needs -p"

/* Fills in the target's `descendants`, and unless `quiet` tells of those that are left out. */
int cli_children_find(struct rs_capture_target *target, bool quiet, struct rs_error *error);

void cli_children_tell_of_survivors(void);

#endif
