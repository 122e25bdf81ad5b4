/* SPDX-License-Identifier: MIT */
/* The keys of a recording's notes. They are part of the file format. Times are nanoseconds of the samples' clock. */
#ifndef RS_PERFDATA_NOTE_KEYS_H
#define RS_PERFDATA_NOTE_KEYS_H

/* What was recorded, and how. */
#define RS_NOTE_COMMAND "command"
#define RS_NOTE_START_TIME "start_time"
#define RS_NOTE_END_TIME "end_time"
#define RS_NOTE_FALLBACK "fallback"
#define RS_NOTE_LABEL_PREFIX "label."
#define RS_NOTE_PARTS "parts"                 /* of a merged recording; see profile/parts.h */
#define RS_NOTE_SCOPE "scope"                 /* command, tasks, cgroup or machine */
#define RS_NOTE_RING_SIZE "ring_size"         /* bytes, as are the next two */
#define RS_NOTE_MOST_LOCKED "ring_size.limit" /* of all of one CPU's rings; absent when there is none */
#define RS_NOTE_STACK_SIZE "stack_size"       /* of the first event's copies */

/* Each is 1 or absent. */
#define RS_NOTE_ORDINARY_USER "ordinary_user"
#define RS_NOTE_MAY_OWN_CGROUP "may_own_cgroup" /* --own-cgroup would have worked */
#define RS_NOTE_KERNEL_HIDDEN "kernel_hidden"
#define RS_NOTE_OFF_CPU "off_cpu"
#define RS_NOTE_OVERWRITE "overwrite"
#define RS_NOTE_OUTLIVED "outlived"           /* some child still ran when the command ended */
#define RS_NOTE_PID_NAMESPACE "pid_namespace" /* the recorder's is not the machine's first */

/* What the samples are measured against, and what they lack. */
#define RS_NOTE_CPU_TIME_PREFIX "cpu_time."
#define RS_NOTE_USER_TIME RS_NOTE_CPU_TIME_PREFIX "user"
#define RS_NOTE_SYSTEM_TIME RS_NOTE_CPU_TIME_PREFIX "system"
#define RS_NOTE_LOST_RECORDS "lost_records"
#define RS_NOTE_LOST_OUTSIDE_RINGS "lost_outside_rings"
#define RS_NOTE_CLOSED_PROGRAMS "closed_programs"
#define RS_NOTE_EXISTING_CHILDREN "existing_children" /* of -p, which were not followed */

/* What the hypervisor took while the target was on a CPU. CPU time leaves it out. */
#define RS_NOTE_STEAL "steal"
#define RS_NOTE_STEAL_WHOLE RS_NOTE_STEAL ".whole"   /* the time on a CPU that it is part of */
#define RS_NOTE_STEAL_SYSTEM RS_NOTE_STEAL ".system" /* the part of that time which the kernel used */

/* A flight recorder's snapshot. */
#define RS_NOTE_TRIGGER "trigger"
#define RS_NOTE_TRIGGER_TIME "trigger.time"
#define RS_NOTE_TRIGGER_START "trigger.start"
#define RS_NOTE_TRIGGER_PID "trigger.pid"
#define RS_NOTE_TRIGGER_TID "trigger.tid"
#define RS_NOTE_TRIGGER_SIGNAL "trigger.signal"
#define RS_NOTE_TRIGGER_STACK "trigger.stack"
#define RS_NOTE_TRIGGER_ARGUMENTS "trigger.arguments" /* of a marker */
#define RS_NOTE_TRIGGER_JOINED "trigger.joined"
#define RS_NOTE_TRIGGER_LIMITED "trigger.limited" /* the triggers that saw only some hits within the window */
#define RS_NOTE_WINDOW "window"
#define RS_NOTE_WINDOW_WANTED "window.wanted"
#define RS_NOTE_GAP "gap"

#endif
