/* SPDX-License-Identifier: MIT */
/* Damages the memory and the stack of a made-up JVM between walks that begin anywhere in its code. */
#include "base/clock.h"
#include "fake_jvm.h"
#include "runtime/hotspot/x86_64.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Mostly a pointer to something that is there. */
static uint64_t next_value(struct rs_cursor *input, const struct fake_jvm *jvm)
{
    const uint64_t bases[] = {jvm->compiled, jvm->interpreter, jvm->adapter,      jvm->call_stub_return - 6,
                              FAKE_STACK,    FAKE_STACK + 256, jvm->main.address, 0};
    unsigned kind = rs_cursor_u8(input) % (RS_COUNT_OF(bases) + 2);
    return kind < RS_COUNT_OF(bases)    ? bases[kind] + rs_cursor_u8(input)
           : kind == RS_COUNT_OF(bases) ? FAKE_BASE + rs_cursor_u16(input) % jvm->used
                                        : rs_cursor_u64(input);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const uint32_t versions[] = {17, 21, 25};
    static struct fake_jvm jvm;
    struct rs_cursor input = rs_cursor_over(data, RS_MIN(size, 1024), false);
    struct rs_registers registers = {0};
    uint64_t time = 1;
    fake_jvm_init(&jvm, versions[rs_cursor_u8(&input) % RS_COUNT_OF(versions)]);
    rs_register_set(&registers, RS_JVM_SP, FAKE_MAIN_SP - COMPILED_FRAME_SIZE);
    rs_register_set(&registers, RS_JVM_FP, FAKE_MAIN_FP);
    *fake_slot(&jvm, FAKE_MAIN_SP - 8) = jvm.interpreter + AT_RUNNING;
    *fake_slot(&jvm, FAKE_MAIN_SP - 16) = FAKE_MAIN_FP;
    while (rs_cursor_left(&input)) {
        uint8_t action = rs_cursor_u8(&input), detail = action >> 2;
        uint64_t value = next_value(&input, &jvm);
        switch (action & 3) {
        case 0:
            registers.pc = value;
            registers.exact = !(detail & 1);
            jvm.is_gone = detail == 63;
            fake_walk(&jvm, time += detail * RS_MILLISECOND, &registers);
            break;
        case 1:
            fake_put(&jvm, FAKE_BASE + rs_cursor_u16(&input) % jvm.used, 1 << (detail & 3), value);
            break;
        case 2:
            jvm.stack[detail] = value;
            break;
        default:
            rs_register_set(&registers, detail % 16, value);
        }
    }
    fake_waiting_caller(&jvm);
    fake_jvm_free(&jvm);
    return 0;
}
