"""`ringside script`, byte for byte beside both perfs, on recordings that perf makes here."""

import json
import re
import struct
import subprocess

import pytest
from harness import ROOT

PROGRAM = """
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
static volatile long sink;
static inline void inner(long count) { for (long i = 0; i < count; i++) sink += i; }
__attribute__((noipa)) void work(long count) { inner(count); sink++; }
__attribute__((noipa)) void touch(char *pages) { for (int i = 0; i < 200; i++) pages[i * 4096] = 1; }
int main(void) { for (int i = 0; i < 3; i++) { work(5000000); touch(malloc(1 << 20)); usleep(100); } }
"""

RECORDINGS = {
    "flat": "-e cpu-clock:u -F 2000 -k mono --sample-cpu",
    "stacks": "-e cpu-clock:u -F 2000 --call-graph fp --user-callchains",
    "dwarf": "-e cpu-clock:u -F 1000 --call-graph dwarf,2048 --user-callchains",
    "group": "-e {cpu-clock:u,page-faults:u}:S -F 1000",
    "memory": "-e page-faults:u -c 3 -d -W --data-page-size --code-page-size",
    "registers": "-e cpu-clock:u -F 1000 --user-regs --intr-regs --switch-events",
    "tracepoints": "-e sched:sched_switch -e syscalls:sys_enter_clock_nanosleep",
}


@pytest.fixture(scope="module")
def recorded(perf, can_record, tmp_path_factory):
    folder = tmp_path_factory.mktemp("script")
    (folder / "app.c").write_text(PROGRAM)
    subprocess.run(["gcc", "-O2", "-g", "-fno-omit-frame-pointer", "app.c", "-o", "app"], cwd=folder, check=True)

    def record(name):
        path = folder / f"{name}.data"
        if not path.exists():
            flags = ["-q", "-N", "--no-bpf-event", "-o", path, *RECORDINGS[name].split()]
            done = perf("record", *flags, folder / "app", status=None)
            if done.returncode:
                path.unlink(missing_ok=True)
                pytest.skip(f"perf cannot record {RECORDINGS[name]} here: {done.stderr.strip()[:80]}")
        return path

    return record


def layout_of(peer):
    """The flags that make ringside space its lines as this perf does."""
    release = tuple(map(int, re.search(r"(\d+)\.(\d+)", peer("--version").stdout).groups()))
    if (6, 1) < release < (7, 2):
        pytest.skip("the layout changed in steps between perf 6.1 and 7.2")
    return ["--old-layout"] if release <= (6, 1) else []


def without_library_names(text):
    """Which of a library function's aliases is shown is no matter of layout."""
    return re.sub(r"(?m)(?<=[0-9a-f] )\S+ \((/usr)?/lib.*?\)|\S+ \(\[(vdso|kernel.kallsyms)\]\)", "LIBRARY", text)


def assert_same(ringside, peer, path, *flags):
    theirs = peer("script", "-i", path, *flags).stdout
    ours = ringside("script", "-i", path, *flags, *layout_of(peer)).stdout
    assert theirs.strip()
    assert without_library_names(ours) == without_library_names(theirs)
    return ours


@pytest.mark.parametrize(
    "name, flags",
    [
        ("flat", ""),
        ("flat", "-F +pid,+misc,+tod --ns"),
        ("flat", "-F comm,ip,sym --symbols work"),
        ("flat", "--deltatime -F -period"),
        ("stacks", "--no-inline"),
        ("stacks", "-G --reltime"),
        ("group", ""),
        ("memory", "-F comm,tid,addr,ip,weight,data_page_size,code_page_size"),
        ("registers", "-F tid,ip,uregs,iregs"),
        ("registers", "--show-switch-events --show-task-events --show-mmap-events"),
        ("tracepoints", ""),
    ],
)
def test_text_is_perfs(ringside, each_perf, recorded, name, flags):
    assert_same(ringside, each_perf, recorded(name), *flags.split())


def test_unwound_stacks_inline_frames_and_lines_are_perfs(ringside, new_perf, recorded):
    def own_frames(program, *flags):
        text = program("script", "-i", recorded("dwarf"), "--symbols", "work", *flags).stdout
        return re.findall(r"(?m)^\t +[0-9a-f]+ (?:inner|work|main)\+.*(?:\n  .*)?", text)

    ours = own_frames(ringside)
    assert any(frame.endswith("(inlined)") for frame in ours) and ours == own_frames(new_perf)
    assert own_frames(ringside, "-F", "+srcline") == own_frames(new_perf, "-F", "+srcline")


def samples_in(data):
    """The offset and size of each sample record."""
    at, size = struct.unpack_from("QQ", data, 40)
    end = at + size
    while at < end:
        kind, _, size = struct.unpack_from("IHH", data, at)
        if kind == 9:
            yield at, size
        at += size


def test_memory_sources_are_worded_as_perfs(ringside, new_perf, recorded, scratch):
    sources = [1 << bit for bit in range(46)] + [level << 33 | 0x42 for level in range(16)]
    sources += [0x103A00000080, 0x82600000040, 0x64068900006, 0x68100142]
    data = bytearray(recorded("memory").read_bytes())
    (attrs,) = struct.unpack_from("Q", data, 24)
    struct.pack_into("I", data, attrs, 4)  # a raw event shows its memory fields by default
    samples = list(samples_in(data))
    assert len(samples) >= len(sources)
    for (at, size), source in zip(samples, sources):
        struct.pack_into("QQ", data, at + size - 32, 0x000300020000_0001, source)
    (scratch / "perf.data").write_bytes(data)
    assert "|LVL Remote node, same socket RAM miss|" in assert_same(ringside, new_perf, "perf.data")


def test_branch_stacks_are_perfs(ringside, each_perf, recorded, scratch):
    """No branch recorder is needed: a call chain of three addresses has the bytes of a stack of one branch."""
    data = bytearray(recorded("stacks").read_bytes())
    (attrs,) = struct.unpack_from("Q", data, 24)
    (sample_type,) = struct.unpack_from("Q", data, attrs + 24)
    struct.pack_into("Q", data, attrs + 24, sample_type & ~(1 << 5) | 1 << 11)
    for number, (at, size) in enumerate(samples_in(data)):
        (ip,) = struct.unpack_from("Q", data, at + 8)
        flags = 1 << number % 4 | number << 4 | number % 11 << 20
        struct.pack_into("Q", data, at + 40, size >= 72)
        if size >= 72:
            struct.pack_into("QQQ", data, at + 48, ip, ip + 1, flags)
    (scratch / "perf.data").write_bytes(data)
    for fields in "ip,brstack", "ip,dso,brstack", "brstacksym":
        ours = assert_same(ringside, each_perf, "perf.data", "--dsos", "app", "-F", fields)
    assert re.search(r"work\+0x\w+/work\+0x\w+/P/-/-/\d+/COND", ours)
    first = json.loads(ringside("script", "--json", "-S", "work", "-F", "brstacksym").stdout.split("\n")[0])
    assert first["brstack"][0]["from"]["sym"] == "work"
    offsets = ringside("script", "-G", "-S", "work", "-F", "ip,dsoff,brstackoff").stdout
    assert re.search(r"app\+(0x\w+)\) \1 ", offsets)


def test_json_lines_hold_what_the_text_holds(ringside, recorded):
    path = recorded("dwarf")
    lines = ringside("script", "-i", path, "--json", "-F", "+srcline").stdout.splitlines()
    samples = [json.loads(line) for line in lines]
    assert len(samples) == ringside.info(path)["samples"]
    assert [sample["time"] for sample in samples] == sorted(sample["time"] for sample in samples)
    stack = next(sample["stack"] for sample in samples if sample["stack"][0]["sym"] == "inner")
    assert [(frame["sym"], frame["line"], frame.get("inlined")) for frame in stack[:3]] == [
        ("inner", 6, True),
        ("work", 7, None),
        ("main", 9, None),
    ]


def test_json_gives_each_tracepoint_field(ringside, recorded):
    lines = ringside("script", "-i", recorded("tracepoints"), "--json").stdout.splitlines()
    switch = next(sample for sample in map(json.loads, lines) if sample["event"] == "sched:sched_switch")
    assert switch["fields"]["prev_pid"] == switch["tid"]
    assert f"prev_comm={switch['fields']['prev_comm']} " in switch["trace"]


def test_a_pipe_gives_what_the_file_gives(ringside, recorded):
    path = recorded("stacks")
    piped = ringside("script", input=path.read_bytes(), binary=True).stdout.decode()
    assert piped == ringside("script", "-i", path).stdout


def test_a_closed_pipe_ends_it_quietly(ringside, recorded):
    child = ringside.start("script", "-i", recorded("stacks"))
    child.stdout.close()
    assert (child.stderr.read(), child.wait()) == ("", 0)
    child.stderr.close()


def test_a_full_disk_is_an_error(ringside, recorded):
    with open("/dev/full", "w") as full:
        assert "No space left" in ringside("script", "-i", recorded("stacks"), stdout=full, status=1).stderr


@pytest.mark.parametrize(
    "flags, status, message",
    [
        ("-F sim", 2, "did you mean 'sym'"),
        ("-F insn", 2, "field of perf script that ringside does not have"),
        ("-F comm,+pid", 2, "not both"),
        ("--dlfilter x", 2, "flag of perf script"),
        ("--time 3,2", 2, "time"),
        ("-F +addr", 1, "record with -d"),
    ],
)
def test_mistakes_are_named(ringside, recorded, flags, status, message):
    done = ringside("script", "-i", recorded("stacks"), *flags.split(), status=status)
    assert message in done.stderr and not done.stdout


def with_print_format(program):
    sound = (ROOT / "tests/output/seeds/output_recording/tracepoint").read_bytes()
    return re.sub(rb"(?<=print fmt: ).*", lambda found: program.encode().ljust(len(found[0])), sound)


def test_a_format_that_would_crash_the_parser_still_gives_the_samples(ringside):
    assert ringside("script", input=with_print_format('"%d", 8 / 2'), binary=True).stdout.endswith(b"demo:tick: 4\n")
    done = ringside("script", input=with_print_format('"%d", 8 / 0'), binary=True)
    assert b" demo:tick: " in done.stdout and b"without its fields" in done.stderr


@pytest.mark.parametrize(
    "program",
    [
        '"%s", __print_hex(REC->comm, (REC->common_pid & 6) * 9999999)',
        '"%s", __print_array(REC->comm, (REC->common_pid & 6) * 9999999, 4)',
        '"%*d", (REC->common_pid & 6) * 99999999, 1',
    ],
)
def test_a_format_that_is_unsafe_for_this_sample_is_not_run(ringside, program):
    shown = ringside("script", "-F", "trace", input=with_print_format(program), binary=True).stdout
    assert shown == b"comm=app name=abc function=0x1010\n"
