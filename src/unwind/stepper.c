/* SPDX-License-Identifier: MIT */
/* The steps that a runtime takes, and the frames that it is shown. */
#include "unwind/climb.h"

static struct rs_native_frame current_frame(const struct climb *climb)
{
    const uint64_t *sp = known(climb, climb->arch->sp), *fp = known(climb, climb->arch->fp);
    return (struct rs_native_frame){climb->here.address, sp ? *sp : 0, fp ? *fp : 0, climb->carried,
                                    climb->registers.exact};
}

void rs_climb_note_frame(struct climb *climb)
{
    climb->walk->frames[climb->walk->count] = current_frame(climb);
}

bool rs_climb_by_stepper(struct climb *climb, bool *goes_on)
{
    struct rs_stack_walk *walk = climb->walk;
    struct rs_stepper_step step = {
        current_frame(climb), climb->here.mapping,
        &climb->registers,    &walk->stack,
        walk->space,          walk->is_retired && !walk->count && climb->here.rule.kind == RS_RULE_JIT};
    enum rs_stepper_result result = walk->stepper->step(walk->stepper, &step);
    struct site caller;
    climb->carried = 0;
    if (result == RS_STEPPER_DECLINED)
        return false;
    if (result == RS_STEPPER_STOPPED) {
        bool is_off_copy = step.end == RS_STACK_COPY_TOO_SMALL;
        *goes_on = stop(climb, is_off_copy ? rs_climb_off_copy(climb, walk->stack.start + walk->stack.size) : step.end);
    } else if (step.caller.sp && step.caller.sp < step.frame.sp) {
        *goes_on = stop(climb, RS_STACK_BAD_UNWIND_DATA);
    } else if (!locate(climb, step.caller.address, step.caller.exact, &caller)) {
        *goes_on = stop(climb, RS_STACK_UNMAPPED);
    } else {
        set_frame(climb, step.caller.sp ? &step.caller.sp : NULL, step.caller.fp ? &step.caller.fp : NULL);
        climb->carried = step.caller.carried;
        if (step.caller.begins_inferred)
            mark_inferred(climb);
        *goes_on = enter(climb, &caller, step.caller.exact);
    }
    return true;
}

size_t rs_stack_walk_gather_frames(const struct rs_stack_walk *walk)
{
    struct rs_native_frame *frames = walk->frames;
    bool has_fp = rs_register_known(&walk->sampled, walk->arch->fp), exact = false, begins_inferred = false;
    frames[0] = (struct rs_native_frame){walk->sampled.pc, walk->sampled.values[walk->arch->sp],
                                         has_fp ? walk->sampled.values[walk->arch->fp] : 0, .exact = true};
    size_t count = 1;
    for (size_t at = 0; at < walk->count; at++) {
        if (rs_chain_at_inferred(walk->callers + at, walk->count - at)) {
            begins_inferred = true;
            at++;
        } else if (rs_chain_is_marker(walk->callers[at])) {
            exact = true;
        } else {
            struct rs_native_frame frame = frames[at + 1];
            frames[count++] =
                (struct rs_native_frame){walk->callers[at], frame.sp, frame.fp, frame.carried, exact, begins_inferred};
            exact = begins_inferred = false;
        }
    }
    return count;
}
