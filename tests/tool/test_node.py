"""JavaScript in Node. RINGSIDE_NODES lists the programs to test, with colons between."""

import gzip
import itertools
import json
import os
import re
import shutil
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest
from flight_fixtures import either_user, flying, running, take  # noqa: F401
from harness import WORKLOADS, Program, share, wait_until

pytestmark = pytest.mark.usefixtures("can_record")

NODES = os.environ.get("RINGSIDE_NODES", shutil.which("node") or "node").split(":")
UNREADABLE = "[unreadable]"
CALLERS = {"leafA": "pathA", "leafB": "pathB", "pathA": "round", "pathB": "round", "squeeze": "round", "order": "round",
           "byLength": "order", "round": "main"}


@pytest.fixture(scope="module", params=NODES)
def node(request):
    if not os.access(request.param, os.X_OK) or os.uname().machine != "x86_64":
        pytest.skip("needs node, on x86-64")
    return request.param


@pytest.fixture(scope="module")
def scripts(public_dir):
    return Path(shutil.copytree(WORKLOADS / "node", public_dir / "node", dirs_exist_ok=True))


def record(tool, scripts, flags, *command):
    """Keeps node alive until the recorder has caught up, however busy the machine. Gives what it printed."""
    def activity():
        stat = Path(f"/proc/{recorder.pid}/stat").read_text().rsplit(")", 1)[1].split()
        return stat[0] == "S" and stat[11:13]

    def is_idle():
        before = activity()
        time.sleep(0.12)
        return before and before == activity()

    environment = {**os.environ, "NODE_OPTIONS": f"--require {scripts}/linger.js"}
    with tool.start("record", *flags, "--", *command, stdin=subprocess.PIPE, env=environment) as recorder:
        output = list(itertools.takewhile(lambda line: line != "done\n", recorder.stdout))
        wait_until(lambda: recorder.poll() is not None or is_idle(), "the recorder")
        errors = recorder.communicate(timeout=60)[1]
        assert recorder.returncode == 0, errors
    return output


@pytest.fixture(scope="module")
def mixed(ringside, can_record, node, scripts):
    record(ringside, scripts, ["-F", 2000, "-o", scripts / "mixed.data"], node, scripts / "mixed.js", 0.7)
    return scripts / "mixed.data"


def samples(tool, path="perf.data", *flags):
    """Each stack, outermost first."""
    lines = tool("script", "-i", path, "--json", "-F", "+srcline", *flags).stdout.splitlines()
    return [json.loads(line).get("stack", [])[::-1] for line in lines]


def names(stack):
    return [frame.get("sym") for frame in stack]


def functions(stack):
    return [frame for frame in stack if frame.get("dso") == "[javascript]" and not frame["sym"].startswith("Builtins_")]


def assert_mixed(stacks, least=200):
    """No stack is impossible, most are whole, and every line is the function's own."""
    source = (WORKLOADS / "node/mixed.js").read_text().split("\n")
    ours = [stack for stack in stacks if CALLERS.keys() & names(stack) or "deflate" in names(stack)]
    whole = [stack for stack in ours if not {UNREADABLE, "[inferred]"} & set(names(stack)) and "_start" in names(stack)]
    # A recorder that is kept waiting marks more frames.
    assert len(whole) >= max(least, 0.6 * len(ours))
    lines = Counter()
    for stack in whole:
        called = functions(stack)
        assert "main" in names(called) and ("deflate" not in names(stack) or "squeeze" in names(called)), names(stack)
        for caller, frame in zip(called, called[1:]):
            if frame["sym"] in CALLERS:
                assert caller["sym"] == CALLERS[frame["sym"]], names(stack)
                assert frame["file"].endswith("/mixed.js")
                assert not frame.get("line") or f"function {frame['sym']}(" in source[frame["line"] - 1]
                lines[bool(frame.get("line"))] += 1
    assert share(lines, bool) > 0.95
    return Counter(name for stack in whole for name in set(names(stack)))


def test_one_stack_with_no_flag(ringside, mixed):
    counts = assert_mixed(samples(ringside, mixed))
    assert counts["deflate"] + counts["deflate.part.0"] and counts["byLength"] and counts["Builtins_ArrayPrototypeSort"]
    assert counts["leafA"] > 0.9 * counts["pathA"] and counts["leafB"] > 0.9 * counts["pathB"]
    assert counts["Builtins_InterpreterEntryTrampoline"] < 0.02 * counts["main"]
    assert "perf-basic-prof" not in ringside("report", "-i", mixed).stdout


@pytest.mark.unsanitized
@pytest.mark.parametrize("tier", ["--jitless", "--always-sparkplug --no-opt --no-maglev", "--maglev --no-opt"])
def test_each_tier(ringside_as_user, user_can_record, node, scripts, tier):
    """A single tier runs both leaves at one speed, so the split is exact."""
    known = Program(node)("--v8-options").stdout
    flags = [flag for flag in tier.split() if f"  --{flag[2:].removeprefix('no-')} " in known or flag == "--no-opt"]
    if "--maglev" in tier and not re.search(r"--maglev .*\n.*default: --maglev", known):
        pytest.skip("this Node does not use Maglev")
    record(ringside_as_user, scripts, ["-F", 4000], node, *flags, scripts / "mixed.js", 0.5)
    counts = assert_mixed(samples(ringside_as_user))
    assert counts["pathA"] / (counts["pathA"] + counts["pathB"]) == pytest.approx(0.75, abs=0.07)
    assert counts["leafA"] > 0.9 * counts["pathA"]


@pytest.mark.unsanitized
def test_an_inline_cache_is_under_the_function_that_called_it(ringside, node, scripts):
    record(ringside, scripts, [], node, "--no-turbo-inlining", scripts / "megamorphic.js", 0.25)
    stacks = Counter({stack: count for stack, count in ringside.folded().items()
                      if stack[-1] == "Builtins_LoadIC_Megamorphic" and "onlyCalls" in stack})
    assert {stack[-2] for stack in stacks} - {UNREADABLE} == {"loads"}


@pytest.mark.unsanitized
def test_code_that_is_freed_and_replaced(ringside, node, scripts):
    record(ringside, scripts, ["-F", 2000], node, "--expose-gc", scripts / "churn.js", 0.8)
    order, seen, sound = ["outer", "middle", "inner"], set(), Counter()
    for stack in samples(ringside):
        made = [frame for frame in functions(stack) if re.fullmatch(r"(outer|middle|inner)_\d+", frame["sym"])]
        if not made:
            continue
        number = made[0]["sym"].split("_")[1]
        seen.add(number)
        for frame in made:
            kind = frame["sym"].removesuffix(f"_{number}")
            assert kind in order and frame["file"] == f"made_{number}.js", names(stack)
            assert frame.get("line", 0) in {"outer": (0, 1), "middle": (0, 2, 3), "inner": (0, 3)}[kind]
        is_whole = UNREADABLE not in names(stack) and "_start" in names(stack) and "[inferred]" not in names(stack)
        sound[is_whole] += 1
        if is_whole:
            assert names(made) == [f"{kind}_{number}" for kind in order[:len(made)]]
    assert len(seen) > 2 and sound[True]


@pytest.mark.unsanitized
def test_each_kind_of_function_and_call(ringside, node, scripts, workload):
    addon = shutil.copy(workload("node/addon.c", "-shared", "-fPIC"), "addon.node")
    module = Path("a module é.mjs").resolve()
    module.write_bytes(b"// first\r\n\r\nexport function inModule(spin) {\r\n  spin();\r\n}\r\n")
    record(ringside, scripts, ["--off-cpu"], node, scripts / "kinds.js", Path(addon).resolve(), module)
    stacks = [stack for stack in samples(ringside) if "spin" in names(stack)]
    callers = {}
    for stack in stacks:
        callers.setdefault(names(stack)[names(stack).index("spin") - 1], []).append(stack)
    source = (scripts / "kinds.js").read_text().split("\n")
    anonymous = f"<anonymous> kinds.js:{source.index('    [1].forEach(() => spin());') + 1}"
    assert callers.keys() - {UNREADABLE, "[inferred]"} == {
        "Cart", "total", "get size", "helpers.inferred", "größe", "合計𠮷", anonymous, "generate", "match", "descend",
        "calledBack", "inModule", "later", "inWorker", "main"}

    def usual(caller, key):
        return Counter(key(stack) for stack in callers[caller]).most_common(1)[0][0]

    def between(first, last):
        return lambda stack: tuple(name for name in names(stack) if name in (first, "addon_call", last))

    assert usual("calledBack", between("main", "calledBack")) == ("main", "addon_call", "calledBack")
    assert usual("descend", lambda stack: names(stack).count("descend")) == 201
    assert usual("inWorker", lambda stack: any("Worker::Run" in (name or "") for name in names(stack)))
    assert usual("inModule", lambda stack: next((frame["file"], frame["line"]) for frame in stack
                                                if frame.get("sym") == "inModule")) == (str(module), 4)
    assert any("<regular expression>" in names(stack) for stack in callers["match"])
    waits = ringside.folded("--wall")
    assert any(stack[stack.index("nap") - 1] == "main" for stack in waits if "nap" in stack)


def test_views_and_exports(ringside, mixed, perf):
    shown = ringside.folded("--interpreter-frames", path=mixed)
    assert any(name.startswith(("Builtins_InterpreterEntryTrampoline", "libnode")) for stack in shown for name in stack)
    assert ringside.samples_by("sym", path=mixed).most_common(1)[0][0] == "leafA"
    assert "function leafA()" in ringside("annotate", "-i", mixed, "leafA").stdout
    assert "leafA" in ringside("diff", mixed, mixed, "--json").stdout
    ringside("export", "-i", mixed, "--format", "pprof", "-o", "out.pb.gz")
    assert all(text in gzip.decompress(Path("out.pb.gz").read_bytes()) for text in (b"leafA", b"/mixed.js"))
    assert "[javascript]" in perf("report", "-f", "-i", mixed, "--stdio", "--sort", "dso", "-g", "none").stdout


@pytest.mark.unsanitized
def test_attached_and_in_flight(either_user, node, scripts):  # noqa: F811
    with running(Program(node, either_user.user), scripts / "mixed.js", 60) as program:
        pid = int(program.stdout.readline())
        with flying(either_user, "-p", pid, "-F", 2000):
            wait_until(lambda: sum(either_user.folded(path=take(either_user)).values()) > 500, "samples")
            snapshot = take(either_user)
    assert_mixed(samples(either_user, snapshot))


@pytest.mark.unsanitized
def test_in_a_container_with_a_perf_map(ringside, root, node, scripts):
    unshare = ["unshare", "--pid", "--mount", "--fork", "--mount-proc"]
    if not shutil.which("unshare") or Program(unshare[0])(*unshare[1:], "true", status=None).returncode:
        pytest.skip("namespaces are not allowed here")
    command = f"mount -t tmpfs none /mnt && cp {scripts}/mixed.js /mnt && exec {node} --perf-prof /mnt/mixed.js 0.4"
    assert record(ringside, scripts, ["-F", 2000], *unshare, "sh", "-c", command) == ["1\n"]
    assert_mixed(samples(ringside))


def test_an_unknown_version_gets_one_line(ringside, workload):
    ringside("record", "--", workload("node/future.c", "-rdynamic"))
    advice = [line for line in ringside("report", "--all").stdout.splitlines() if "V8 99.1" in line]
    assert len(advice) == 1 and "--perf-basic-prof" in advice[0]
    assert share(ringside.folded(), lambda stack: "main" in stack) > 0.8


def test_the_line_on_a_runtime_hides_none_on_its_symbols(ringside, workload):
    ringside("record", "--", workload("node/future.c", "-Wl,--export-dynamic-symbol=v8dbg_SmiTag", "-s"))
    said = {finding["kind"]: finding["text"] for finding in ringside.json("report")["findings"]}
    assert "V8" in said["runtime"] and "it is stripped" in said["missing_symbols"]


@pytest.mark.unsanitized
def test_no_runtimes_leaves_stacks_native(ringside, node, scripts):
    ringside("record", "--no-runtimes", "--", node, scripts / "mixed.js", 0.2)
    stacks = ringside.folded()
    assert share(stacks, lambda stack: any("node::Start" in name for name in stack)) > 0.3
    assert not [stack for stack in stacks if "leafA" in stack]
    assert "--perf-basic-prof" in ringside("report").stdout


@pytest.mark.unsanitized
def test_a_stack_deeper_than_its_copy(ringside, node, scripts):
    Path("deep.js").write_text(
        "const end = process.cpuUsage().user + 5e5;\n"
        "function spin() { while (process.cpuUsage().user < end) for (let i = 0; i < 1e5; i++); }\n"
        "function descend(n) { return n ? descend(n - 1) + 1 : spin(); }\n"
        "descend(1500);\n")
    record(ringside, scripts, [], node, "deep.js")
    whole = [stack for stack in ringside.folded() if "spin" in stack and "_start" in stack and UNREADABLE not in stack]
    assert whole and all(stack.count("descend") == 1501 and "[inferred]" in stack for stack in whole)


@pytest.mark.unsanitized
def test_a_perf_map_names_a_process_that_ended_unread(ringside, node, scripts):
    pid = ringside("record", "--overwrite", "--", node, "--perf-basic-prof", scripts / "mixed.js", 0.2).stdout
    stacks = ringside.folded()
    os.unlink(f"/tmp/perf-{int(pid)}.map")
    assert share(stacks, lambda stack: "mixed.js" in stack[-1]) > 0.1
    assert not [stack for stack in stacks if UNREADABLE in stack]
