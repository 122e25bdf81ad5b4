/* SPDX-License-Identifier: MIT */
#include "unwind/chain.h"

static const struct rs_stack_end_text texts[RS_STACK_END_COUNT] = {
    [RS_STACK_WHOLE] = {"whole", "they reach their root"},
    [RS_STACK_COPY_TOO_SMALL] = {"copy_too_small", "the stack is deeper than the copy of it"},
    [RS_STACK_NO_UNWIND_DATA] = {"no_unwind_data", "code has neither unwind data nor a frame pointer"},
    [RS_STACK_NO_FILE] = {"no_file", "a program or library is missing, or is another build"},
    [RS_STACK_UNMAPPED] = {"unmapped", "an address is in no recorded mapping"},
    [RS_STACK_UNREADABLE] = {"unreadable", "a page of the stack was not in memory"},
    [RS_STACK_OTHER_STACK] = {"other_stack", "the callers are on another stack, as with sigaltstack"},
    [RS_STACK_BAD_UNWIND_DATA] = {"bad_unwind_data", "the unwind data does not match the code"},
    [RS_STACK_UNSUPPORTED] = {"unsupported", "only x86 and 64-bit Arm code can be unwound"},
    [RS_STACK_TOO_DEEP] = {"too_deep", "the stack has more frames than a call chain may hold"},
    [RS_STACK_NOT_SAMPLED] = {"not_sampled",
                              "the way to the caller is in a register or in memory that the sample lacks"},
    [RS_STACK_LBR_FULL] = {"lbr_full", "the stack is deeper than the CPU's record of calls"},
    [RS_STACK_RUNTIME] = {"runtime", "a frame of generated code could not be read"},
    [RS_STACK_ON_HEAP] = {"on_heap", "a virtual thread has left its outer frames on the heap"},
};

const struct rs_stack_end_text *rs_stack_end_text(enum rs_stack_end end)
{
    return &texts[end < RS_STACK_END_COUNT ? end : RS_STACK_UNSUPPORTED];
}
