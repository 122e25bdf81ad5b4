/* SPDX-License-Identifier: MIT */
/* Where a writer's bytes go: a new private file that takes its name in one step, or a stream. One thread at a time. */
#ifndef RS_PERFDATA_DESTINATION_H
#define RS_PERFDATA_DESTINATION_H

#include "base/new_file.h"
#include "perfdata/writer.h"

struct rs_destination {
    int fd;
    bool is_stream, owns_fd;
    bool keep_old, kept_old, published;
    char *name; /* the file's path, or what messages call the stream */
    struct rs_new_file file;
};

/* Nothing at the path changes yet. Close the destination even if this fails. */
int rs_destination_open(struct rs_destination *destination, const struct rs_writer_settings *settings,
                        struct rs_error *error);
/* Gives a file its name, in place of what had it. Does nothing the second time, or for a stream. */
int rs_destination_publish(struct rs_destination *destination, struct rs_error *error);
/* Undoes rs_destination_publish. */
void rs_destination_withdraw(struct rs_destination *destination);
/* A file that was never published is removed. */
void rs_destination_close(struct rs_destination *destination);

#endif
