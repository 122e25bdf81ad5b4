/* SPDX-License-Identifier: MIT */
/* Analysers of what each process was: its command line, its parent, and how long it lived and ran. */
#ifndef RS_PROFILE_PROCESSES_H
#define RS_PROFILE_PROCESSES_H

#include "perfdata/command_lines.h"
#include "profile/analyser.h"

/* Labels each sample with its "cmdline", or where that is not known with its process's name in brackets. */
extern const struct rs_analyser rs_command_line_analyser;

/* Its result is a struct rs_process_tree. */
extern const struct rs_analyser rs_process_tree_analyser;

struct rs_process {
    int32_t pid;
    uint32_t parent;             /* a lower index, or RS_NONE */
    char name[32];               /* its last */
    struct rs_command_line line; /* of its last program; the size is 0 when it is not known */
    uint64_t start, end;         /* within the recording */
    bool was_born, has_ended;    /* within the recording */
    bool is_watched;             /* otherwise it is only named, as one that woke another */
    uint64_t samples, cpu_time;  /* of the events that measure time */
};

struct rs_process_tree {
    RS_VECTOR(struct rs_process) processes; /* as they first appear */
    uint64_t start, end;
    bool has_cpu_time; /* some event's samples stand for time */
};

#endif
