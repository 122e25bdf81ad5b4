/* SPDX-License-Identifier: MIT */
/* Items on their way into a batch, and the records among them that had to be rebuilt. */
#ifndef RS_STREAM_ITEM_LIST_H
#define RS_STREAM_ITEM_LIST_H

#include "stream/source.h"

struct rs_item_list {
    RS_VECTOR(struct rs_item) items;
    struct rs_arena records;
};

#endif
