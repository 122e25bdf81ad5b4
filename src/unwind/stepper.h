/* SPDX-License-Identifier: MIT */
/* How a language's runtime takes part in a walk: it steps over the frames of its own code, and sees all the frames. */
#ifndef RS_UNWIND_STEPPER_H
#define RS_UNWIND_STEPPER_H

#include "process/space.h"
#include "unwind/chain.h"
#include "unwind/frame.h"

/* One frame of the machine's stack. */
struct rs_native_frame {
    uint64_t address; /* a return address, unless `exact` */
    uint64_t sp, fp;  /* 0 where not known */
    uint64_t carried; /* whatever the runtime's step from the frame before left here; or 0 */
    bool exact;
    bool begins_inferred; /* the sample does not prove this frame, or those after it */
};

enum rs_stepper_result {
    RS_STEPPER_DECLINED, /* the unwinder steps as it would with no runtime */
    RS_STEPPER_STEPPED,  /* `caller` is set */
    RS_STEPPER_STOPPED,  /* `end` is set */
};

struct rs_stepper_step {
    struct rs_native_frame frame;
    const struct rs_mapping *mapping;     /* of the frame's code; NULL only after a call through a null pointer */
    const struct rs_registers *registers; /* by DWARF number; past the first frame, mostly just sp and fp */
    const struct rs_stack_copy *stack;
    const struct rs_space *space;
    bool is_retired; /* the registers are from after the instruction at the address, as in a precise sample */
    /* Results. The unwinder stops if the caller's address is no code, or its stack pointer is below the frame's. */
    struct rs_native_frame caller;
    enum rs_stack_end end; /* RS_STACK_COPY_TOO_SMALL for any read beyond the copy; the unwinder tells why */
};

struct rs_stepper {
    /* Is offered every frame. It may be asked more than once, and about guesses, so it must only answer. */
    enum rs_stepper_result (*step)(struct rs_stepper *stepper, struct rs_stepper_step *step);

    /* Set by the walk; they last until the unwinder's next call. There are no frames without a user stack. */
    const struct rs_native_frame *frames; /* innermost first */
    size_t frame_count;
    size_t kernel_count; /* the entries of the chain that come before the user's */
    struct rs_registers registers;
    struct rs_stack_copy stack;
    bool is_retired; /* of the first frame */
};

#endif
