"""Stacks that unwind data alone does not give: whole, or inferred, or cut with their true cause."""

import os
import platform
import shutil
import struct
import subprocess
from pathlib import Path

import flight_fixtures
import forged
import pytest
from harness import WORKLOADS, share
from test_stacks import TRUNCATED, assert_whole, needs, perf_stack, record, through
from test_unwind_steps import step_check

either_user = flight_fixtures.either_user
pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="the workloads are for x86-64")

INFERRED = "[inferred]"


def build(*command):
    if subprocess.run([needs(command[0]), "-O2", *command[1:], "-o", "program"], capture_output=True).returncode:
        pytest.skip(f"{' '.join(map(str, command[:2]))} builds nothing here")
    return "./program"


def has_run(stack, *names):
    return any(stack[i:i + len(names)] == names for i in range(len(stack)))


@pytest.mark.parametrize("frame_pointers", ["-fomit-frame-pointer", "-fno-omit-frame-pointer"])
def test_precise_samples_at_every_instruction(workload, frame_pointers):
    counts, details = step_check("precise", workload("frames.c", "-static", frame_pointers))
    assert counts["whole"] >= counts["checked"] - 5, details
    assert 0 < counts["inferred"] < 0.02 * counts["checked"] and counts["misled"] <= 5, details


def test_registers_that_the_kernel_gives_as_minus_one(workload):
    # The dynamic linker's resolver reckons its frame from %rbx.
    counts, details = step_check("kernel", workload("frames.c", "-fuse-ld=bfd", "-Wl,-z,lazy"))
    assert counts["inferred"] > 0 and counts["misled"] == 0, details
    # Its large frame may hold an earlier chain of calls intact. The search then gives up, and a stack may end there.
    assert counts["checked"] - counts["whole"] < counts["inferred"] / 2, details


def test_musl_at_every_instruction():
    counts, details = step_check("x86_64", build("musl-gcc", "-static", WORKLOADS / "frames.c"))
    assert counts["whole"] > 0.98 * counts["checked"] and counts["misled"] == 0, details


@pytest.mark.parametrize("linking", ["-static", "-pie"])
def test_roots_on_musl(ringside, can_record, linking):
    Path("roots.c").write_text(f"""#include <pthread.h>
        #include "{WORKLOADS}/spin.h"
        FN void *work(void *unused) {{ SPIN(0.06); return unused; }}
        int main(void) {{ pthread_t t; pthread_create(&t, 0, work, 0); work(0); return pthread_join(t, 0); }}""")
    stacks = through(record(ringside, "--", build("musl-gcc", linking, "roots.c")), "work")
    assert_whole(stacks)
    assert 0.2 < share(stacks, lambda stack: stack[1] == "_start" and "main" in stack) < 0.8
    assert share(stacks, lambda stack: INFERRED in stack) < 0.05


@pytest.mark.parametrize("start", ["call", "jump", "bare", "null", "function", "makecontext"])
def test_a_fiber_is_whole(ringside, can_record, workload, start):
    stacks = through(record(ringside, "--", workload("fibers.c", "-Wl,-z,now"), start), "leaf")
    assert_whole(stacks)
    assert all(has_run(stack, "body", "leaf") and stack.index("body") <= 2
               for stack in stacks if TRUNCATED not in stack)


def test_a_rule_that_reads_below_the_stack_pointer(either_user, workload):
    stacks = through(record(either_user, "--", workload("red_zone.c")), "red_zone")
    assert share(stacks, lambda stack: stack[1] == "_start" and has_run(stack, "main", "caller", "red_zone")) > 0.98


def test_litter_on_the_stack_is_not_taken_for_proof(ringside, can_record, workload):
    stacks = through(record(ringside, "--", workload("red_zone.c"), "pointer"), "red_zone")
    assert share(stacks, lambda stack: has_run(stack, "caller", "red_zone")) < 0.05
    assert share(stacks, lambda stack: has_run(stack, INFERRED, "red_zone")) > 0.9


def test_openssl(ringside, can_record):
    Path("zeroes").write_bytes(bytes(16 << 20))
    assert_whole(record(ringside, "--", needs("openssl"), "sha512", *["zeroes"] * 5))


def test_exceptions(ringside, can_record, workload):
    stacks = through(record(ringside, "--", workload("throws.cc"), 150000, frequency=4000), "_Unwind_RaiseException")
    assert_whole(stacks)
    assert all(stack.count("main") <= 1 for stack in stacks)
    assert share(stacks, lambda stack: has_run(stack, "main", "_Unwind_RaiseException")) < 0.005


@pytest.mark.parametrize("flags", [["-fno-omit-frame-pointer"], ["-fomit-frame-pointer"],
                                   ["-fno-omit-frame-pointer", "-fno-asynchronous-unwind-tables"]])
def test_32_bit_code(ringside, can_record, flags):
    program = build("gcc", "-m32", "-nostdlib", "-static", *flags, WORKLOADS / "narrow.c")
    if subprocess.run(program, shell=True, capture_output=True).returncode:
        pytest.skip("this machine runs no 32-bit x86 code")
    stacks = through(record(ringside, "--", program), "leaf")
    callers = ("_start", "main", "middle")
    if "-fno-asynchronous-unwind-tables" in flags:
        assert share(stacks, lambda stack: has_run(stack, *callers, INFERRED, "leaf")) > 0.9
    else:
        assert share(stacks, lambda stack: stack[1] == "_start" and has_run(stack, *callers, "leaf")) > 0.9


def test_c_calls_back_into_go(ringside, can_record, public_dir):
    Path("back.go").write_text("""package main
        // extern void back(void);
        // __attribute__((noinline)) static void middle(void) { back(); __asm__ volatile(""); }
        import "C"
        var sink int
        //go:noinline
        func leaf() { for i := 0; i < 100000000; i++ { sink += i } }
        //export back
        func back() { leaf(); sink++ }
        //go:noinline
        func viaC() { C.middle(); sink++ }
        func main() { viaC(); sink++ }""".replace("        ", ""))
    environment = {**os.environ, "GOCACHE": str(public_dir / "go-cache"), "GOFLAGS": "-buildvcs=false"}
    subprocess.run([needs("go"), "build", "back.go"], check=True, env=environment)
    stacks = through(record(ringside, "--", "./back"), "main.leaf")
    assert share(stacks, lambda stack: stack[1].startswith("runtime.goexit") and INFERRED in stack
                 and has_run(stack, "main.main", "main.viaC")) > 0.9


def test_a_frame_larger_than_any_copy(either_user, workload, perf):
    stacks = through(record(either_user, "--", workload("deep.c"), "frame", frequency=500), "leaf")
    assert share(stacks, lambda stack: stack[1] == "_start" and has_run(stack, "main", INFERRED, "giant", "leaf")) > 0.5
    assert all(stack[stack.index("giant") - 1] in (INFERRED, TRUNCATED) for stack in stacks if "giant" in stack)
    assert INFERRED in either_user("script").stdout and INFERRED in either_user("script", "--json").stdout
    assert "inferred_callers" in [finding["kind"] for finding in either_user.info()["findings"]]
    # The mark is no frame to perf.
    names = perf_stack(perf, "main")
    assert names[-1] == "_start" and "[unknown]" not in names


def test_earlier_stacks_complete_a_deep_one(ringside, can_record, workload):
    program = shutil.copy(workload("deep.c"), "./deep")
    stacks = record(ringside, "--call-graph", "dwarf,32768", "--", program, frequency=1000)
    for caller in "one", "other":
        deep = through(stacks, "under_" + caller)
        whole = [stack for stack in deep if TRUNCATED not in stack]
        assert whole and all(INFERRED in stack and stack.count("descend") == 200 for stack in whole)
        assert all(has_run(stack, "main", caller, "descend") for stack in whole)
    assert ringside("script", "-j", 1).stdout == ringside("script", "-j", 7).stdout
    assert ringside.folded("-j", 1) == ringside.folded("-j", 7)


CALLCHAIN, BRANCH_STACK, REGS_USER, STACK_USER = 1 << 5, 1 << 11, 1 << 12, 1 << 13
IN_KERNEL, IN_USER, DEFERRED = -128, -512, -640
CODE = 0x400000


def ending_of(ringside, sample_type, fields, misc=forged.USER, branch_type=0, registers=0):
    """Why the one stack of a made-up recording stops, or None."""
    attr = struct.pack("II5Q24xQQI36x", forged.SOFTWARE, 128, forged.CPU_CLOCK, 4000, 7 | sample_type, 0,
                       forged.SAMPLE_ID_ALL, branch_type, registers, 8192) + bytes(16)
    ip = CODE + 64 if misc == forged.USER else forged.TEXT
    data = forged.name(7, "task") + forged.mapping("/gone", CODE, 4096, 7)
    data += forged.record(forged.SAMPLE, misc, struct.pack("QIIQ", ip, 7, 7, 1) + struct.pack(f"{len(fields)}q",
                                                                                              *fields))
    header = struct.pack("8s8Q32x", b"PERFILE2", 104, len(attr), 104, len(attr), 104 + len(attr), len(data), 0, 0)
    Path("perf.data").write_bytes(header + attr + data)
    endings = [finding["subject"] for finding in ringside.info()["findings"] if finding["kind"] == "truncated_stacks"]
    return endings[0] if endings else None


@pytest.mark.parametrize("calls, ending", [(31, None), (32, "lbr_full"), (0, "not_sampled")])
def test_lbr_stacks(ringside, calls, ending):
    fields = [2, IN_USER, CODE + 64, calls, *[CODE + 8, CODE + 64, 0] * calls]
    assert ending_of(ringside, CALLCHAIN | BRANCH_STACK, fields, branch_type=1 | 1 << 11) == ending


def test_a_deferred_stack_that_never_came(ringside):
    fields = [4, IN_KERNEL, forged.TEXT - 2**64, DEFERRED, 1234]
    assert ending_of(ringside, CALLCHAIN, fields, forged.KERNEL) == "unreadable"


def test_a_system_call_with_no_stack_copy(ringside):
    rcx, rsp, rip = CODE + 64, 0x7000000, CODE + 64
    assert ending_of(ringside, REGS_USER | STACK_USER, [2, rcx, rsp, rip, 0], forged.KERNEL, registers=0x184)
