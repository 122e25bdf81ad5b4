/* SPDX-License-Identifier: MIT */
#include "process/thread.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct rs_thread *rs_thread_new(uint64_t serial, int32_t pid, int32_t tid, const char *comm, const char *process)
{
    char stand_in[16];
    if (!comm)
        snprintf(stand_in, sizeof stand_in, ":%d", tid);
    const char *name = comm ? comm : stand_in;
    size_t name_size = strlen(name) + 1, process_size = process ? strlen(process) + 1 : 0;
    struct rs_thread *thread = malloc(sizeof *thread + name_size + process_size);
    if (!thread)
        return NULL;
    char *text = memcpy(thread + 1, name, name_size);
    *thread = (struct rs_thread){
        .serial = serial,
        .pid = pid,
        .tid = tid,
        .comm = text,
        .process = process ? memcpy(text + name_size, process, process_size) : text,
        .named = comm != NULL,
        .references = 1,
    };
    return thread;
}

const struct rs_thread *rs_thread_hold(const struct rs_thread *thread)
{
    if (thread)
        ((struct rs_thread *)thread)->references++;
    return thread;
}

void rs_thread_release(const struct rs_thread *thread)
{
    struct rs_thread *owned = (struct rs_thread *)thread;
    if (!owned || --owned->references)
        return;
    rs_thread_release(owned->named_later);
    free(owned);
}
