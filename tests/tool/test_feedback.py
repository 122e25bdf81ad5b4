"""The commands of docs/feedback.md, with the real BOLT, AutoFDO and llvm-profgen."""

import os
import re
import shutil
import struct
import subprocess
from pathlib import Path

import pytest
from forged import SAMPLE
from forged_hardware import ANY_BRANCH, BRANCH_STACK, branch
from harness import ROOT, Program

pytestmark = pytest.mark.unsanitized
FLAGS = "-e cycles:u --call-graph none"


def find_tool(name):
    folders = [os.environ["PATH"], *map(str, sorted(Path("/usr/lib").glob("llvm-*/bin"), reverse=True))]
    path = shutil.which(name, path=":".join(folders))
    if not path:
        pytest.skip(f"{name} is not installed")
    return Program(path)


def add_branches(source, target, branches):
    """Gives each sample of a real recording the branches that a CPU would have."""
    data = bytearray(source.read_bytes())
    attrs, _, start, size = struct.unpack_from("4Q", data, 24)
    attr = data[attrs:attrs + 80]
    struct.pack_into("Q", data, attrs + 24, struct.unpack_from("Q", data, attrs + 24)[0] | BRANCH_STACK)
    struct.pack_into("Q", data, attrs + 72, ANY_BRANCH)
    data = data.replace(attr, data[attrs:attrs + 80])  # the event's description repeats it
    records, at = b"", start
    while at < start + size:
        kind, misc, length = struct.unpack_from("IHH", data, at)
        extra = struct.pack("Q", len(branches)) + b"".join(branches) if kind == SAMPLE else b""
        records += struct.pack("IHH", kind, misc, length + len(extra)) + data[at + 8:at + length] + extra
        at += length
    struct.pack_into("Q", data, 48, len(records))
    for section in range(at, at + 16 * bin(int.from_bytes(data[72:104], "little")).count("1"), 16):
        struct.pack_into("Q", data, section, struct.unpack_from("Q", data, section)[0] + len(records) - size)
    target.write_bytes(data[:start] + records + data[at:])


@pytest.fixture(scope="module")
def recorded(ringside, can_record, workload):
    """The program, its samples in each function, and its recordings without and with branches."""
    if os.uname().machine != "x86_64":
        pytest.skip("the branches are found in x86 code")
    assert FLAGS in (ROOT / "docs/feedback.md").read_text()
    program = workload("sharing.c", "-gdwarf-4", "-no-pie", "-Wl,--emit-relocs")
    plain, with_branches = program.with_suffix(".data"), program.with_suffix(".branches")
    ringside("record", *FLAGS.replace("cycles", "cpu-clock").split(), "-F", 4999, "-o", plain, "--", program, 3 * 10**7)
    code = subprocess.run(["objdump", "--disassemble=produce", program], capture_output=True, text=True).stdout
    jumps = [(int(source, 16), int(target, 16)) for source, target in re.findall(r"(\w+):\t.*\tj\w+ +(\w+) ", code)]
    add_branches(plain, with_branches, [branch(*next(jump for jump in jumps if jump[1] < jump[0]))] * 16)
    return program, ringside.samples_by("sym", path=plain), plain, with_branches


def test_bolt_reads_samples_and_branches(ringside, perf, recorded):
    program, samples, plain, with_branches = recorded
    find_tool("perf2bolt")("-nl", "-p", plain, "-o", "plain.fdata", program)
    counts = re.findall(r"^1 produce \w+ (\d+)$", Path("plain.fdata").read_text(), re.M)
    assert sum(map(int, counts)) == samples["produce"] > 0
    find_tool("perf2bolt")("-p", with_branches, "-o", "branches.fdata", program)
    taken = re.search(r"^1 produce \w+ 1 produce \w+ 0 (\d+)$", Path("branches.fdata").read_text(), re.M)
    assert int(taken[1]) == ringside.samples_by("symbol_from", path=with_branches)["produce"]


def test_autofdo_reads_samples_and_branches(recorded):
    program, _, plain, with_branches = recorded
    for profile, uses_branches in (plain, "false"), (with_branches, "true"):
        common = f"--binary={program}", f"--profile={profile}", f"--use_lbr={uses_branches}"
        find_tool("create_gcov")(*common, f"--gcov={uses_branches}.gcov", "--gcov_version=2")
        dump = find_tool("dump_gcov")("--gcov_version=2", f"{uses_branches}.gcov").stdout
        assert re.search(r"^produce total:[1-9]", dump, re.M)
        find_tool("create_llvm_prof")(*common, f"--out={uses_branches}.prof", "--format=text")
        assert re.search(r"^produce:[1-9]", Path(f"{uses_branches}.prof").read_text(), re.M)


def test_llvm_profgen_reads_our_script(ringside, recorded):
    program, _, _, with_branches = recorded
    script = ringside("script", "-i", with_branches, "-G", "-F", "ip,brstack", "--show-mmap-events").stdout
    Path("script").write_text(script)
    find_tool("llvm-profgen")(f"--binary={program}", "--perfscript=script", "--format=text", "--output=out.prof")
    assert re.search(r"^produce:[1-9]", Path("out.prof").read_text(), re.M)
