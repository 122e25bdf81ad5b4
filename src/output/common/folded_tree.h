/* SPDX-License-Identifier: MIT */
/* The calls of a whole event, with recursion folded. For call_tree.c. */
#ifndef RS_OUTPUT_COMMON_FOLDED_TREE_H
#define RS_OUTPUT_COMMON_FOLDED_TREE_H

#include "output/common/call_tree.h"

/* Fills the tree's empty nodes. Frames of one class are merged, and those of class RS_NONE left out. False when out of
 * memory. */
bool rs_folded_tree_build(struct rs_call_tree *tree, const uint32_t *class_of_frame);

#endif
