/* SPDX-License-Identifier: MIT */
#include "unwind/chain.h"

static const struct rs_stack_end_text texts[RS_STACK_END_COUNT] = {
    [RS_STACK_WHOLE] = {"whole", "they reach their root", NULL},
    [RS_STACK_COPY_TOO_SMALL] = {"copy_too_small", "the stack is deeper than the copy of it",
                                 "copy more with --stack-size, or build with -fno-omit-frame-pointer"},
    [RS_STACK_NO_UNWIND_DATA] = {"no_unwind_data", "code has neither unwind data nor a frame pointer",
                                 "build with -fasynchronous-unwind-tables, or have the JIT keep frame pointers"},
    [RS_STACK_NO_FILE] = {"no_file", "a program or library is missing, or is another build",
                          "point --symfs at the files that were recorded"},
    [RS_STACK_UNMAPPED] = {"unmapped", "an address is in no recorded mapping",
                           "if records were lost, record with a larger ring (-m)"},
    [RS_STACK_UNREADABLE] = {"unreadable", "a page of the stack was not in memory", NULL},
    [RS_STACK_OTHER_STACK] = {"other_stack", "the callers are on another stack, as with sigaltstack",
                              "build with -fno-omit-frame-pointer"},
    [RS_STACK_BAD_UNWIND_DATA] = {"bad_unwind_data", "the unwind data does not match the code", NULL},
    [RS_STACK_UNSUPPORTED] = {"unsupported", "only x86 and 64-bit Arm code can be unwound", NULL},
    [RS_STACK_TOO_DEEP] = {"too_deep", "the stack has more frames than a call chain may hold",
                           "with --call-graph fp, leave that flag out or raise kernel.perf_event_max_stack"},
    [RS_STACK_NOT_SAMPLED] = {"not_sampled",
                              "the way to the caller is in a register or in memory that the sample lacks", NULL},
    [RS_STACK_LBR_FULL] = {"lbr_full", "the stack is deeper than the CPU's record of calls",
                           "record without --call-graph lbr"},
};

const struct rs_stack_end_text *rs_stack_end_text(enum rs_stack_end end)
{
    return &texts[end < RS_STACK_END_COUNT ? end : RS_STACK_UNSUPPORTED];
}
