/* SPDX-License-Identifier: MIT */
/* Tells whether any of a command's descendants outlive it, wherever they have moved. One thread at a time. */
#ifndef RS_COUNT_SURVIVORS_H
#define RS_COUNT_SURVIVORS_H

#include <ringside/event.h>

/* An event that the descendants of `command` inherit, or NULL when it cannot be had. Free it with rs_event_list_free.
 */
struct rs_event_list *rs_survivors_watch(pid_t command);
/* Once the command has ended. It takes a moment when the answer is yes. False for NULL. */
bool rs_survivors_remain(struct rs_event_list *watch);

#endif
