/* SPDX-License-Identifier: MIT */
/* How to get from one address to its caller, reduced to the few bytes that nearly all code needs. Any thread. */
#ifndef RS_UNWIND_RULE_H
#define RS_UNWIND_RULE_H

#include "object/frame_table.h"
#include "unwind/arch.h"

struct rs_object;

enum rs_rule_kind {
    RS_RULE_OFFSETS,
    RS_RULE_GENERAL, /* it takes the whole row */
    RS_RULE_CARRIED, /* the code is moving its return address; the frame pointer is the caller's */
    RS_RULE_ROOT,
    RS_RULE_SIGNAL,     /* a signal trampoline: the kernel's frame has the interrupted registers */
    RS_RULE_NO_DATA,    /* code in a file, of which nothing could be learnt */
    RS_RULE_JIT,        /* code that cannot be seen */
    RS_RULE_NO_FILE,    /* the file is not at hand */
    RS_RULE_DAMAGED,    /* its entry cannot be read */
    RS_RULE_OTHER_ARCH, /* the file is for another machine */
};

/* What is known of the instruction before a return address. */
enum rs_call_site {
    RS_SITE_NOT_EXAMINED,
    RS_SITE_NO_CALL,
    RS_SITE_INDIRECT,
    RS_SITE_DIRECT,
    RS_SITE_DIRECT_TO_DESCRIBED, /* it calls a function that has unwind data */
};

/* What the instruction at an exact address does. The first two are added to its length. */
enum rs_effect {
    RS_EFFECT_GOES_ON = 0x10,
    RS_EFFECT_CALLS = 0x20,
    RS_EFFECT_RETURNS = 0x30,
    RS_EFFECT_KEEPS_FRAME = 0x40, /* a jump, or one that cannot be seen */
    RS_EFFECT_LENGTH = 0x0f,
};

/* What kind of function Go's table shows. No register has these numbers. */
enum rs_go_role {
    RS_GO_PLAIN = 0x40,
    RS_GO_PREEMPTS,       /* a signal handler made up the call, so it returns to an exact address */
    RS_GO_BORROWS_RECORD, /* it switches stacks with no frame, as systemstack does before Go 1.21 */
};

struct rs_rule {
    int32_t cfa_offset;
    int32_t fp_offset, return_address_offset; /* from the CFA; 0 while the register still has the value */
    uint8_t kind;
    union {                /* 0 until it is needed */
        uint8_t call_site; /* at a return address */
        uint8_t effect;    /* at an exact address */
    };
    union {
        uint8_t carrier; /* the register with a carried address, or RS_NO_REGISTER if it is at sp + cfa_offset */
        uint8_t go_role;
    };
    bool cfa_from_fp : 1;
    bool inferred : 1;      /* from the machine code, so what it finds is to be checked */
    bool in_go : 1;         /* Go's unwind data ignores the frame pointer and the runtime's switches of stack */
    bool has_no_record : 1; /* nothing else is known, but following the frame pointer would skip a frame */
    bool not_called : 1;    /* a return address that no call left there, which is named as it is */
    bool follows_clone : 1; /* a root if this is the child */
    bool in_unwinder : 1;   /* it throws exceptions, and overwrites its own return address to do so */
};

/* The rule at `offset`, which is a return address unless `exact`. */
struct rs_rule rs_rule_for(const struct rs_arch *arch, struct rs_object *object, uint64_t offset, bool exact);
/* For an object that has a file. */
enum rs_call_site rs_call_site_of(const struct rs_arch *arch, struct rs_object *object, uint64_t offset);
unsigned rs_effect_of(const struct rs_arch *arch, struct rs_object *object, uint64_t offset);
/* The code at a return address does not expect it: it traps or exits at once. */
bool rs_is_dead_end(const struct rs_arch *arch, struct rs_object *object, uint64_t offset);

/* Readies `code` to read the object's file. */
void rs_code_open(struct rs_code *code, struct rs_object *object);

/* The entry that describes that same place, and the address to ask it about. */
bool rs_rule_entry(struct rs_object *object, uint64_t offset, bool exact, struct rs_fde *fde, uint64_t *address);

/* The frame keeps its caller's frame pointer and its return address side by side. */
static inline bool rs_rule_has_frame_record(const struct rs_rule *rule)
{
    return rule->kind == RS_RULE_OFFSETS && rule->fp_offset && rule->return_address_offset == rule->fp_offset + 8;
}

#endif
