/* SPDX-License-Identifier: MIT */
/* Written sysfs and tracefs trees, and parsers over them with hooks that know a few names. */
#ifndef RS_TESTS_EVENTNAME_MACHINES_H
#define RS_TESTS_EVENTNAME_MACHINES_H

#include <ringside/event_name.h>

enum machine {
    SERVER, /* one kind of core, uncore and power PMUs, probes */
    HYBRID, /* cpu_atom is type 8 and cpu_core type 4 */
    BARE,   /* no PMU at all */
    MACHINE_COUNT
};

enum {
    FAKE_SYMBOL_OFFSET = 0x1130
};

/* The first call writes the trees, in a folder that is removed at exit. */
const char *machines_folder(void);
struct rs_event_parser *machine_parser(enum machine machine);

#endif
