/* SPDX-License-Identifier: MIT */
/* The two forms that a writer can put around its records. Each call gives 0 or a negative errno. */
#ifndef RS_PERFDATA_CONTAINER_H
#define RS_PERFDATA_CONTAINER_H

#include "perfdata/features.h"

struct rs_container {
    int fd;
    const struct rs_header *header;
    struct rs_feature_facts facts;
    uint64_t end;  /* of the records so far */
    uint64_t size; /* of all that is written */

    /* The file form only. */
    struct rs_file_header file;
    struct rs_buffer table;                  /* locates the features that stand in until the recording is finished */
    RS_VECTOR(struct rs_file_section) rooms; /* where each event's ids go */
    size_t ids_written;

    /* The pipe form only. */
    size_t build_ids_written;
};

struct rs_container_form {
    int (*begin)(struct rs_container *container);
    /* `records` are whole; the call may add to the buffer. After a failure, what came before can still be read. */
    int (*append)(struct rs_container *container, struct rs_buffer *records);
    int (*finish)(struct rs_container *container);
};

extern const struct rs_container_form rs_file_form, rs_pipe_form;

#endif
