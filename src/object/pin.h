/* SPDX-License-Identifier: MIT */
/* Takes hold of files as running processes map them, within a budget. For the registry's thread. */
#ifndef RS_OBJECT_PIN_H
#define RS_OBJECT_PIN_H

#include "object/state.h"

/* Gets the object's file, if that is not done, so that deleting or replacing it no longer matters. */
void rs_pin(struct rs_object_state *state, const struct rs_mapping_facts *facts);
/*
 * Call it before the object of a mapping is chosen, with the one that would serve, or NULL. It retires that one if the
 * mapping is better served afresh: its file was overwritten, or was not to be had and now is.
 */
void rs_pin_review(struct rs_objects *objects, struct rs_object_state *state, const struct rs_mapping_facts *facts);
/* Before the object is freed. */
void rs_pin_forget(struct rs_object_state *state);

#endif
