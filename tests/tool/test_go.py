"""Stripped Go: names, lines, inlined calls, stacks and triggers. RINGSIDE_GOS lists the compilers, and adds the builds
that must compile Go's library anew."""

import json
import os
import re
import shutil
import struct
import tempfile
from collections import Counter
from pathlib import Path

import flight_fixtures
import pytest
from flight_fixtures import SECOND, notes, only_snapshot, samples, snapshots
from harness import BUILD, WORKLOADS, Program, share

either_user = flight_fixtures.either_user

GOS = [path for path in os.environ.get("RINGSIDE_GOS", "").split(":") if path]
SOURCE = WORKLOADS / "goroutines.go"
STRIP = "-s -w"
ROOTS = {"runtime.goexit", "runtime.mstart", "runtime.rt0_go", "runtime.mcall", "runtime.morestack"}
# Each is the flags of `go build`, those of its linker, and its environment.
LAYOUTS = {"plain": ([], "", {})}
C_LAYOUTS = {"external": ([], "", {})}
if GOS:
    LAYOUTS |= {
        "pie": (["-buildmode=pie"], "", {}),
        "arm64": ([], "", {"GOARCH": "arm64"}),
        "386": ([], "", {"GOARCH": "386"}),
        "big-endian": ([], "", {"GOARCH": "s390x"}),
    }
    C_LAYOUTS |= {
        "pie": (["-buildmode=pie"], "", {}),
        "pie by lld": (["-buildmode=pie"], "-extldflags=-fuse-ld=lld", {}),
        "static": ([], "-extldflags=-static", {}),
    }


def run(*command, **options):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    return Program(shutil.which(command[0]))(*command[1:], **options).stdout


@pytest.fixture(scope="module", params=GOS or ["go"])
def go(request):
    return request.param


@pytest.fixture(scope="module")
def build(go, public_dir):
    built = {}

    def build(source=SOURCE, layout=LAYOUTS["plain"], strip=STRIP):
        flags, link_flags, settings = layout
        key = repr((source, layout, strip))
        if key not in built:
            built[key] = Path(tempfile.mkdtemp(dir=public_dir)) / source.stem
            built[key].parent.chmod(0o755)
            environment = {**os.environ, "CC": "gcc", "CGO_ENABLED": str(int(source.stem == "calls_c")), **settings}
            run(go, "build", *flags, f"-ldflags={strip} {link_flags}", "-o", built[key], source, env=environment,
                timeout=110)
        return built[key]

    return build


def line_of(mark):
    return next(number for number, text in enumerate(SOURCE.read_text().split("\n"), 1) if text.endswith("// " + mark))


def without_section_headers(program, path):
    image = bytearray(program.read_bytes())
    struct.pack_into("Q", image, 40, 0)
    struct.pack_into("HH", image, 60, 0, 0)
    Path(path).write_bytes(image)
    Path(path).chmod(0o755)
    return Path(path).resolve()


def user_stacks(tool):
    """Each stack's names, outermost first, less the kernel's."""
    found = Counter()
    for sample in samples(tool, "perf.data"):
        frames = [frame for frame in reversed(sample["stack"]) if "kernel" not in frame.get("dso", "")]
        found[tuple(frame.get("sym") or "" for frame in frames)] += 1
    return found


def test_a_release_build_has_names_lines_and_inlined_calls(either_user, build):
    tool, program = either_user, shutil.copy(build(), "program")
    tool("record", "-F", 4000, "--", f"./{program}", "split")
    tool("annotate", "main.(*Cart).Total")
    lines = tool.json("annotate", "main.work")["lines"]
    hottest = max(lines, key=lambda line: line["total_samples"])
    text = SOURCE.read_text().splitlines()[hottest["line"] - 1]
    assert text.endswith("// work")
    # An ordinary user may have no way into the checkout.
    assert hottest["text"] == text or (tool.user and hottest["text"] is None)
    os.remove(program)

    stacks = Counter({stack: count for stack, count in user_stacks(tool).items() if "main.work" in stack})
    assert {stack[:4] for stack in stacks} == {("runtime.goexit", "runtime.main", "main.main", "main.work")}
    assert share(stacks, lambda stack: "main.(*Cart).Total" in stack) == pytest.approx(0.75, abs=0.08)
    assert share(stacks, lambda stack: "main.sum[...]" in stack) == pytest.approx(0.25, abs=0.08)
    places = set()
    for line in tool("script", "--json", "-F", "+srcline").stdout.splitlines():
        frames = json.loads(line)["stack"]
        if frames and frames[0].get("sym") == "main.mix" and frames[3]["sym"] == "main.work":
            places.add(tuple((frame["sym"], frame["file"], frame["line"]) for frame in frames[:4]))
    calls = {"main.mix": "mix", "main.price": "price", "main.(*Cart).Total": "Total", "main.work": "work"}
    assert places == {tuple((name, str(SOURCE), line_of(mark)) for name, mark in calls.items())}
    assert "stripped" not in "".join(line for line in tool("report").stdout.splitlines() if "program" in line)


@pytest.mark.unsanitized
def test_a_stripped_build_compares_with_a_whole_one(ringside, can_record, go, build):
    ringside("record", "-o", "whole.data", "--", build(strip=""), "split", "brief")
    ringside("record", "--", without_section_headers(build(), "goroutines"), "split", "brief")
    for path in "whole.data", "perf.data":
        assert any(stack[1:6] == ("runtime.goexit", "runtime.main", "main.main", "main.work", "main.sum[...]")
                   for stack in ringside.folded(path=path))
    assert "main.sum[...]" in ringside("diff", "whole.data", "perf.data", "--json").stdout
    ringside("export", "--format", "pprof", "-o", "out.pb.gz")
    assert re.search(rf"main\.mix \S+goroutines.go:{line_of('mix')}", run("go", "tool", "pprof", "-raw", "out.pb.gz"))


def test_stacks_through_the_runtime(either_user, build):
    either_user("record", "-F", 10000, "--", build(), "runtime")
    stacks = Counter({stack: count for stack, count in user_stacks(either_user).items() if stack})
    assert share(stacks, lambda stack: stack[0] in ROOTS and "[inferred]" not in stack) > 0.97
    stacks = Counter({stack: count for stack, count in stacks.items() if "[inferred]" not in stack})
    # Between them these have functions with no frame, assembly, the vDSO and the system stack.
    callers = {"main.clearAndCopy": "main.churn", "main.allocate": "main.churn", "main.readClock": "main.churn",
               "runtime.newstack": "runtime.morestack"}
    pairs = Counter(pair for stack in stacks.elements() if stack[0] in ROOTS for pair in zip(stack, stack[1:]))
    for callee, caller in callers.items():
        assert {outer for outer, inner in pairs if inner == callee} <= {caller}
    assert all(pairs["main.churn", callee] for callee in ["main.clearAndCopy", "main.allocate", "main.readClock"])
    assert not any(outer == "main.churn" and inner.startswith(("runtime.duff", "time.")) for outer, inner in pairs)
    assert not any(pairs[root, "runtime.systemstack"] for root in ROOTS)
    switches = {stack[i] for stack in stacks for i in range(len(stack)) if stack[i + 1:i + 3] == (
        "runtime.systemstack", "runtime.(*mheap).alloc.func1")}
    assert switches == {"runtime.(*mheap).alloc"}
    clock = Counter({stack: count for stack, count in stacks.items() if "time.now" in stack})
    assert share(clock, lambda stack: stack[0] == "runtime.goexit" and "main.readClock" in stack) > 0.9


@pytest.mark.parametrize("layout", C_LAYOUTS)
def test_go_that_calls_c(ringside_as_user, user_can_record, build, layout):
    if "lld" in layout and not shutil.which("ld.lld"):
        pytest.skip("lld is not installed")
    program = build(WORKLOADS / "calls_c.go", C_LAYOUTS[layout])
    for path in [program, without_section_headers(program, "bare")][:2 if GOS else 1]:
        ringside_as_user("record", "--", path)
        stacks = user_stacks(ringside_as_user)
        main = ("runtime.goexit", "runtime.main", "main.main")
        assert share(stacks, lambda stack: stack[:3] == main) > 0.9
        assert stacks[(*main, "main.inGo", "main.mix")]
        in_c = [stack for stack in stacks if "runtime.asmcgocall" in stack[:-1] and "main.inC" in stack]
        assert in_c and all(stack[stack.index("runtime.asmcgocall") - 1] == "runtime.cgocall" for stack in in_c)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_address_agrees_with_the_debug_information(build, layout):
    whole = build(layout=LAYOUTS[layout], strip="")
    run("llvm-objcopy", "--strip-all", whole, "stripped")
    found = re.search(r" \.text +\S+ +(\S+) \S+ (\S+)", run("readelf", "-SW", whole))
    start, size = int(found[1], 16), int(found[2], 16)
    addresses = range(start, start + size, 52 if GOS else 404)
    text = "".join(f"{address:#x}\n" for address in addresses)
    ours = Program(BUILD / "tests/symbol/symbolize")(Path("stripped").resolve(), input=text).stdout.split("\n")
    theirs = run("llvm-symbolizer", "--no-demangle", "--output-style=JSON", "--obj", whole, input=text).splitlines()
    named = inlined = 0
    differences = []
    for address, our_line, their_line in zip(addresses, ours, theirs):
        name, *fields = our_line.split("\t")
        frames = [(fields[i], Path(fields[i + 1]).name, int(fields[i + 2])) for i in range(0, len(fields), 3)]
        expected = [(frame["FunctionName"], Path(frame["FileName"]).name, frame["Line"])
                    for frame in json.loads(their_line)["Symbol"]]
        named += bool(name)
        inlined += len(frames) > 1
        # Early releases leave what is inlined into a wrapper out of their DWARF.
        if not name or not expected[0][2] or (frames[-1][1] == "<autogenerated>" and len(expected) < len(frames)):
            continue
        if [comparable(*frame) for frame in frames] != [comparable(*frame) for frame in expected]:
            differences.append((hex(address), frames, expected))
    assert named > 0.9 * len(addresses) and inlined > 0.1 * len(addresses)
    # Go's DWARF is a line off in rare places, where `go tool addr2line` agrees with us.
    assert len(differences) <= len(addresses) // 2000, differences[:3]


def test_a_table_of_another_release_gets_advice_and_no_names(build):
    image, count = re.subn(rb"[\xf0\xf1](\xff\xff\xff\0\0[\1\4]\x08)", b"\xfa\\1", build().read_bytes())
    Path("old").write_bytes(image)
    entry = struct.unpack_from("Q", image, 24)[0]
    done = Program(BUILD / "tests/symbol/symbolize")(Path("old").resolve(), input=f"{entry:x}\n")
    names, problem = done.stdout.splitlines()
    assert count and names.split() == ["0"] and "build it without -ldflags=-s" in problem


def comparable(name, file, line):
    return re.sub(r"\[.*\]", "[...]", name.removesuffix(".abi0")).replace("·", "."), file, line


def fly(tool, *args, **options):
    done = tool("flight", "--dir", "d", *args, **options)
    if "may miss calls" in done.stderr:
        pytest.skip(f"no hardware breakpoints: {done.stderr.splitlines()[-1]}")
    return done


def test_a_slow_call_is_timed_though_its_stack_moves(either_user, build):
    done = fly(either_user, "--burst", "0", "--on", "slow:main.handle:250ms", "--", build(), "serve")
    assert done.stdout == "done\n"
    facts = notes(either_user, only_snapshot())
    assert facts["trigger.time"] - facts["trigger.start"] >= 0.3 * SECOND


def test_a_call_counts_once_though_it_starts_again_on_a_larger_stack(ringside_as_user, user_can_record, build):
    # A goroutine that is preempted on the breakpoint itself hits it twice.
    done = fly(ringside_as_user, "--on", "call:main.handle", "--burst", "20s", "--", build(), "serve",
               env={**os.environ, "GODEBUG": "asyncpreemptoff=1"})
    [names] = [sample["names"] for sample in samples(ringside_as_user, only_snapshot()) if "call:" in sample["event"]]
    assert (names[0], names[-1]) == ("main.handle", "runtime.goexit")
    assert 0 < int(re.search(r"(\d+) later trigger", done.stderr)[1]) <= 20


@pytest.mark.parametrize("strip", [STRIP, ""])
def test_a_name_is_not_taken_for_the_functions_within_it(ringside, can_record, build, strip):
    for name in "main.mix", "main":
        done = ringside("flight", "--dir", "d", "--on", f"call:{name}@goroutines", "--", build(strip=strip), "split",
                        "brief", status=None)
        assert f"has no function {name};" in done.stderr and "stripped" not in done.stderr
    assert not snapshots()
    fly(ringside, "--on", "call:main.sum[...]", "--", build(strip=strip), "split", "brief")
    assert snapshots()


def test_a_return_probe_is_refused(ringside, root, build):
    if not Path("/sys/bus/event_source/devices/uprobe").exists():
        pytest.skip("the kernel has no uprobes")
    place = f"{build()}:main.handle"
    for command in ["stat", "-e", f"uretprobe:{place}"], ["record", "-e", f"uretprobe:{place}"]:
        done = ringside(*command, "--", build(), "serve", status=2)
        assert "would kill a Go program" in done.stderr and not done.stdout
    ringside("stat", "-e", f"uprobe:{place}", "true")
