/* SPDX-License-Identifier: MIT */
/* From a parsed name to an event of a list. Thread rules are ringside/event.h's. */
#ifndef RS_EVENTNAME_ADD_H
#define RS_EVENTNAME_ADD_H

#include <ringside/event.h>
#include <ringside/event_name.h>

/* Adds it with its filter, probe and CPUs. The spec may be an altered copy. The event is the list's. */
struct rs_event *rs_event_list_add_spec(struct rs_event_list *list, const struct rs_event_spec *spec,
                                        struct rs_event *leader, uint32_t flags, struct rs_error *error);

#endif
