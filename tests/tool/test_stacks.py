"""Recorded stacks reach their root, or say why they do not."""

import os
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import flight_fixtures
import pytest
from harness import PEERS, WORKLOADS, share, wait_until

either_user = flight_fixtures.either_user

TRUNCATED = "[truncated]"


def record(tool, *args, frequency=2000, **options):
    tool("record", "-F", frequency, *args, **options)
    return tool.folded("--no-inline")


def whole_share(stacks):
    return share(stacks, lambda stack: TRUNCATED not in stack)


def assert_whole(stacks):
    """A short run leaves room for a few samples on a stack page that is only just being faulted in."""
    assert sum(count for stack, count in stacks.items() if TRUNCATED in stack) <= 3 + 0.005 * sum(stacks.values())


def through(stacks, name):
    found = Counter({stack: count for stack, count in stacks.items() if name in stack[1:]})
    assert sum(found.values()) >= 20, stacks
    return found


def perf_stack(perf, name):
    """The names, innermost first, in perf's reading of the first stack that has this one."""
    text = perf("script", "-f", "--max-stack", 1000, "-F", "ip,sym").stdout
    return next(names for sample in text.split("\n\n") if name in (names := sample.split()[1::2]))


def needs(program):
    return shutil.which(program) or pytest.skip(f"{program} is not installed")


def test_containers(either_user, workload):
    stacks = record(either_user, "--", workload("containers.cc"), "0.3")
    assert_whole(stacks)
    assert all(stack[1] == "_start" for stack in through(stacks, "main") if TRUNCATED not in stack)


@pytest.mark.parametrize("command", [
    "g++ -O1 -c calls.cc -o /dev/null",
    "/usr/bin/python3 -c 'import decimal, email, json, re; [json.loads(json.dumps([i] * 99)) for i in range(10000)]'",
    "seq 60000 | sort -R --parallel=2 | gzip -9 | sha256sum",
], ids=["g++", "python", "coreutils"])
def test_programs_of_the_distribution(either_user, command):
    shutil.copy(WORKLOADS / "calls.cc", ".")
    assert_whole(record(either_user, "--", "sh", "-c", command, frequency=999))


def test_more_than_127_frames_are_kept(either_user, workload, perf):
    for stack in through(record(either_user, "--", workload("recurse.c"), 300, frequency=500), "leaf"):
        assert stack[1] == "_start" and stack.count("descend") == 300
    assert perf_stack(perf, "leaf").count("descend") == 300


def test_a_hole_in_the_stack_is_mended(either_user, workload):
    program = workload("roomy.c", "-pthread", "-fno-stack-clash-protection")

    def newest_stacks_are_whole():
        found = flight_fixtures.samples(either_user, flight_fixtures.take(either_user))
        stacks = [sample["names"] for sample in found if sample["names"][:1] == ["leaf"]]
        return len(stacks) > 20 and all(stack[1:3] == ["roomy", "start"] for stack in stacks[-10:])

    with flight_fixtures.flying(either_user, "-F", 999, "--burst", 0, "--", program, stdin=subprocess.PIPE):
        wait_until(newest_stacks_are_whole, "whole stacks")


def test_a_stack_deeper_than_its_copy_is_marked(ringside, can_record, workload, each_perf):
    for stack in through(record(ringside, "--stack-size", "4K", "--", workload("recurse.c"), 500), "leaf"):
        assert stack[1] == TRUNCATED and set(stack[2:stack.index("leaf")]) == {"descend"}
    assert "--stack-size" in ringside("info").stdout
    # The mark is no frame to perf.
    assert perf_stack(each_perf, "leaf")[-1] == "descend"


def test_frame_pointers_carry_on_past_the_copy(either_user, workload):
    program = workload("recurse.c", "-fno-omit-frame-pointer")
    stacks = through(record(either_user, "--stack-size", "1K", "--", program, 60), "descend")
    # A leaf with no frame of its own is where a chain of frame pointers alone would skip a caller.
    deep = [stack for stack in stacks if "leaf" in stack]
    assert deep and all(stack.count("descend") == 60 and stack[stack.index("descend") - 1] == "main" for stack in deep)


def test_through_a_signal_handler(ringside, can_record, workload, each_perf):
    for stack in through(record(ringside, "--", workload("sighandler.c")), "handler_work"):
        handler = stack.index("on_signal")
        assert stack[1] == "_start" and stack[handler + 1] == "handler_work"
        assert stack[stack.index("main"):][:3] == ("main", "outer", "interrupted")
    expected = ["on_signal", "interrupted", "outer", "main"]
    assert [name for name in perf_stack(each_perf, "handler_work") if name in expected] == expected


def test_a_handler_on_its_own_stack_stops_at_what_it_interrupted(ringside, can_record, workload):
    for stack in through(record(ringside, "--", workload("sighandler.c"), "altstack"), "handler_work"):
        assert stack[1] == TRUNCATED and "main" not in stack and stack.index("on_signal") == 4
    assert "sigaltstack" in ringside("info").stdout


def test_perfs_stack_copies_are_unwound_afterwards(ringside, can_record, workload, perf):
    program = shutil.copy(workload("recurse.c"), "./recurse")
    flags = ("-N", "--no-bpf-event", "-o", "perf.data", "-e", "cpu-clock:u", "-F", 500, "--call-graph", "dwarf")
    if perf("record", *flags, program, 20, status=None).returncode:
        pytest.skip("perf cannot record call chains for this user")
    for stack in through(ringside.folded("--no-inline"), "leaf"):
        assert stack[1] == "_start" and stack.count("descend") == 20
    # Without its file a frame has no known caller, whatever the frame pointer holds.
    os.unlink(program)
    assert whole_share(ringside.folded()) < 0.05
    assert "--symfs" in ringside("info").stdout


def test_a_process_that_is_dropping_its_memory_has_no_user_stack_to_miss(ringside, root):
    script = "import os; from mmap import *; m = mmap(-1, 1 << 28, MAP_PRIVATE | MAP_POPULATE); os.execlp('true', 'x')"
    stacks = through(record(ringside, "--", "/usr/bin/python3", "-c", script, frequency=10000), "exit_mmap")
    assert whole_share(stacks) == 1 and not any("_start" in stack for stack in stacks)


def test_32_bit_code_gets_no_invented_caller(ringside, can_record):
    Path("loop.s").write_text(".globl _start\n_start: mov %esp, %ebp\n call spin\n mov $1, %eax\n xor %ebx, %ebx\n"
                              " int $0x80\nspin: mov $300000000, %ecx\n1: dec %ecx\n jnz 1b\n ret\n")
    build = "as --32 loop.s -o loop.o && ld -m elf_i386 loop.o -o loop && ./loop"
    if subprocess.run(build, shell=True, capture_output=True).returncode:
        pytest.skip("this machine builds or runs no 32-bit x86 code")
    stacks = through(record(ringside, "--", "./loop"), "spin")
    assert all(stack[1:3] == (TRUNCATED, "spin") for stack in stacks), stacks


def test_node_through_native_and_generated_code(either_user):
    Path("work.js").write_text("""
        function fibonacci(n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
        function parse(text) { return JSON.parse(text).length; }
        function work(text) { while (process.cpuUsage().user < 6e5) fibonacci(26) + parse(text); }
        work(JSON.stringify(Array.from({length: 20000}, (_, i) => ({i}))));
        console.log(process.pid);""")
    done = either_user("record", "-F", 2000, "--", needs("node"), "--perf-basic-prof", "work.js")
    os.unlink(f"/tmp/perf-{int(done.stdout)}.map")
    stacks = either_user.folded("--no-inline")
    assert whole_share(stacks) >= 0.99
    generated = [stack for stack in stacks if any("fibonacci" in name for name in stack) and TRUNCATED not in stack]
    assert generated and all(stack[1] == "_start" and any("node::Start" in name for name in stack)
                             for stack in generated)


def test_python_through_its_trampolines(ringside, can_record):
    python = PEERS / "python/bin/python3.12"
    if not python.exists():
        pytest.skip("Python 3.12 is absent; scripts/get-peers brings it where micromamba exists")
    script = "import os, time\ndef key(x): return -x\nwhile time.process_time() < 0.2: sorted(range(999), key=key)\n"
    done = ringside("record", "-F", 2000, "--", python, "-X", "perf", "-c", script + "print(os.getpid())")
    os.unlink(f"/tmp/perf-{int(done.stdout)}.map")
    stacks = through(ringside.folded("--no-inline"), "py::key:<string>")
    assert share(stacks, lambda stack: stack[1] == "_start" and "py::<module>:<string>" in stack) > 0.9


@pytest.mark.parametrize("link_flags", ["", "-s -w"], ids=["debug_frame", "stripped"])
def test_go(ringside, can_record, public_dir, link_flags):
    Path("work.go").write_text("""package main
        import "sort"
        //go:noinline
        func work(done chan bool) {
            for round := 0; round < 20; round++ {
                var all []int
                for i := 0; i < 100000; i++ { all = append(all, i * 7919 % 10007) }
                sort.Ints(all)
            }
            done <- true
        }
        func main() { done := make(chan bool); go work(done); <-done }""")
    environment = {**os.environ, "GOCACHE": str(public_dir / "go-cache"), "GOFLAGS": "-buildvcs=false"}
    subprocess.run([needs("go"), "build", "-ldflags", link_flags, "work.go"], check=True, env=environment)
    stacks = record(ringside, "--", "./work")
    assert whole_share(stacks) >= 0.98
    if not link_flags:
        assert all(stack[1].startswith("runtime.goexit") for stack in through(stacks, "main.work")
                   if TRUNCATED not in stack)
