"""Python's own frames: exact through BPF, and polled without. RINGSIDE_PYTHONS lists the interpreters to test."""

import json
import os
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from flight_fixtures import only_snapshot, running
from harness import ROOT, WORKLOADS, Program, share

PYTHONS = os.environ.get("RINGSIDE_PYTHONS", "/usr/bin/python3").split(":")
CASES = ["flicker", "methods", "coroutines", "callback", "threads", "workers", "deep", "churn"]
UNREADABLE = "[unreadable]"


@pytest.fixture(scope="module", params=PYTHONS)
def python(request):
    return Program(request.param)


@pytest.fixture(scope="module")
def script(public_dir):
    """A workload, where any user can read it."""
    return lambda name: Path(shutil.copy(WORKLOADS / name, public_dir))


@pytest.fixture(scope="module")
def exact(ringside, root, python, public_dir):
    """The tool, where it may use BPF."""
    path = public_dir / "bpf.data"
    ringside("record", "-F", 5000, "-o", path, python.path, "-c", "for i in range(2000000): pass")
    for finding in findings(ringside, path):
        if "BPF cannot be used" in finding["text"]:
            pytest.skip(finding["text"])
    return ringside


@pytest.fixture(scope="module")
def polling(ringside_as_user, user_can_record, python):
    if not ringside_as_user.user:
        return ringside_as_user
    try:
        Program(python.path, ringside_as_user.user)("-V", cwd="/")
    except (PermissionError, AssertionError):
        pytest.skip(f"an ordinary user cannot run {python.path}")
    return ringside_as_user


@pytest.fixture(scope="module", params=["exact", "polling"])
def tool(request, python):
    found = request.getfixturevalue(request.param)
    found.is_exact = request.param == "exact"
    return found


def findings(tool, path="perf.data"):
    return tool.json("report", "-i", path)["findings"]


def samples(tool, path="perf.data", *flags):
    """Each sample's frames, outermost first."""
    lines = tool("script", "-i", path, "--json", "-F", "+srcline", *flags).stdout.splitlines()
    return [sample["stack"][::-1] for sample in map(json.loads, lines) if "stack" in sample]


def in_python(frames):
    return [frame for frame in frames if frame.get("dso") == "[python]"]


def short(name):
    """As before 3.11."""
    return name.rsplit(".", 1)[-1]


def count_stacks(stacks):
    return Counter(tuple(short(frame["sym"]) for frame in in_python(frames)) for frames in stacks)


def under(stacks, name):
    """The stacks that hold a function, from there inwards."""
    found = Counter()
    for stack, count in stacks.items():
        if name in stack:
            found[stack[stack.index(name):]] += count
    return found


def callers_of(stacks, name):
    return {stack[at - 1] if at else None for stack in stacks for at, callee in enumerate(stack) if callee == name}


def record(tool, folder, *words):
    path = folder / f"python-{tool.user}.data"
    folder.chmod(0o777)
    path.unlink(missing_ok=True)
    tool("record", "-o", path, *words, cwd=folder)
    return path


@pytest.fixture(scope="module")
def folder(public_dir):
    (public_dir / "python").mkdir(exist_ok=True)
    return public_dir / "python"


@pytest.fixture(scope="module")
def hard(tool, python, script, folder):
    """A recording of interpreted.py, and its samples."""
    path = record(tool, folder, python.path, script("interpreted.py"), 0.15, *CASES)
    return path, samples(tool, path)


def test_the_layout_is_that_of_the_headers(python):
    headers = python("-c", "import sysconfig; print(sysconfig.get_path('include'))").stdout.strip()
    if not Path(headers, "internal").exists():
        pytest.skip("this Python's headers are not installed")
    entry = Program(ROOT / "scripts/cpython-layout")(python.path).stdout
    assert entry.startswith("{.minor") and entry in (ROOT / "src/runtime/cpython/layouts.inc").read_text()


@pytest.mark.unsanitized
def test_paths_that_take_turns_have_their_shares_and_never_mix(tool, python, script):
    tool("record", python.path, script("mixed.py"), 1)
    stacks = count_stacks(samples(tool))
    possible = {"leaf_a": "path_a", "leaf_b": "path_b", "by_length": "order", "numbers": "consume", "path_a": "main"}
    assert {callee: callers_of(stacks, callee) for callee in possible} == {k: {v} for k, v in possible.items()}
    a, b = (sum(under(stacks, path).values()) for path in ("path_a", "path_b"))
    assert a / (a + b) == pytest.approx(0.75, abs=0.08 if tool.is_exact else 0.2)
    assert share(stacks, lambda stack: stack[:2] == ("<module>", "main")) > 0.85
    assert share(tool.folded(), lambda stack: "squeeze" in stack and "deflate" in stack) > 0.05 or not tool.is_exact


@pytest.mark.unsanitized
@pytest.mark.parametrize("words", [[1], [0.5, "fork"]], ids=["alone", "two at once"])
def test_brief_calls_and_generators_keep_their_shares(polling, python, script, words):
    polling("record", python.path, script("brief.py"), *words)
    stacks = under(count_stacks(samples(polling)), "main")
    assert share(stacks, lambda stack: stack[-1] == UNREADABLE) < 0.03
    assert share(stacks, lambda stack: "left" in stack) > 0.25 < share(stacks, lambda stack: "right" in stack)


def test_each_running_thread_is_polled_from_its_own_cpu(polling, python, script):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("there is only one CPU")
    done = polling("record", python.path, script("watch_poller.py"))
    assert done.stdout.split() == ["joined", "followed", "spread"]


def test_brief_calls_are_never_given_to_another_caller(hard):
    stacks = count_stacks(hard[1])
    for colour in "red", "blue":
        assert callers_of(stacks, colour) == {"alternate"}
        assert callers_of(stacks, f"on_{colour}") | callers_of(stacks, f"{colour}_items") <= {colour}
    assert share(under(stacks, "flicker"), lambda stack: UNREADABLE in stack) < 0.3


@pytest.mark.parametrize("path", [
    ("coroutines", "repeat", "<lambda>", "serve", "fetch", "burn"),
    ("callback", "repeat", "<lambda>", "compare", "burn"),
    ("first", "repeat", "burn"),
    ("second", "repeat", "burn"),
    ("workers", "worker", "repeat", "burn"),
    ("deep", *["descend"] * 300, "repeat", "burn"),
], ids=lambda path: path[0])
def test_stacks_are_whole(hard, path):
    stacks = under(count_stacks(hard[1]), path[0])
    assert stacks[path] >= 40
    assert {stack for stack in stacks if stack[-1] == "burn"} == {path}


def test_names_files_and_lines_are_a_tracebacks(hard, python):
    qualifies = python("-c", "import sys; print(sys.version_info >= (3, 11))").stdout.strip() == "True"
    source = (WORKLOADS / "interpreted.py").read_text().splitlines()
    stacks = [in_python(frames) for frames in hard[1]]
    stacks = [frames for frames in stacks if [frame["sym"] for frame in frames[-2:]] == ["größe_合計", "burn"]]
    assert len(stacks) >= 40
    for frames in stacks:
        assert [frame["sym"] for frame in frames[-4:-2]] == (["Cart.__init__", "Cart.total"] if qualifies else
                                                             ["__init__", "total"])
        assert short(frames[-5]["sym"]) in ("<listcomp>", "<lambda>")
        assert all(frame["file"].endswith("/interpreted.py") for frame in frames)
        calls = [source[frame["line"] - 1].strip() for frame in frames[-4:-1]]
        assert calls == ["self.total()", "größe_合計()", "burn()"]
    lines = Counter(source[frames[-1]["line"] - 1] for frames in stacks if frames[-1]["line"])
    assert share(lines, lambda line: "the hot line" in line) > 0.3


def test_code_that_takes_a_freed_address_has_its_own_name(hard, tool):
    made = [frames for frames in map(in_python, hard[1]) if frames and frames[-1]["sym"].startswith("made_")]
    assert len({frames[-1]["sym"] for frames in made}) >= (20 if tool.is_exact else 3)
    for *_, caller, frame in made:
        number = int(frame["sym"][len("made_"):])
        assert (short(caller["sym"]), frame["file"]) == (f"call_{number % 2}", f"<made {number}>")


def test_native_frames_are_those_of_the_same_moment_or_none(hard, tool):
    stacks = [frames for frames in hard[1] if any(short(frame["sym"]) == "compare" for frame in in_python(frames))]
    remarks = [finding for finding in findings(tool, hard[0]) if finding["kind"] == "runtime"]
    if not tool.is_exact:
        assert stacks and all(frames == in_python(frames) for frames in stacks)
        assert all(frames == in_python(frames) for frames in samples(tool, hard[0], "--interpreter-frames")
                   if any(frame["sym"] == "burn" for frame in frames))
        assert len(remarks) == 1 and "as root" in remarks[0]["fix"]
        return
    assert stacks and not remarks
    for frames in stacks:
        kinds = "".join("P" if frame["dso"] == "[python]" else "c" if "/libc.so" in frame["dso"] else "-"
                        for frame in frames)
        assert frames[0]["sym"] == "_start" and re.match(r"-+c+PPPP-+c+-+P", kinds), frames


def test_the_interpreters_frames_are_shown_on_request(hard, tool):
    def loops(*flags):
        stacks = [stack for stack in tool.folded(*flags, path=hard[0]) if "burn" in stack]
        return {any("_PyEval_EvalFrameDefault" in name for name in stack) for stack in stacks}

    assert loops() == {False}
    assert (True in loops("--interpreter-frames")) == tool.is_exact


def test_other_views_and_readers(hard, tool, perf):
    path = hard[0]
    annotated = tool.json("annotate", "-i", path, "burn")
    hottest = max(annotated["lines"], key=lambda line: line["samples"])
    assert "in range(5000)" in hottest["text"] or "the hot line" in hottest["text"]
    assert not annotated["instructions"] and not annotated["notes"]
    assert "burn" in tool("diff", "--all", path, path).stdout
    tool("merge", "-o", "both.data", path, shutil.copyfile(path, "copy.data"))
    assert tool.samples_by("sym", path="both.data")["burn"] == 2 * tool.samples_by("sym", path=path)["burn"]
    for kind in "speedscope", "firefox", "svg":
        tool("export", "-i", path, "--format", kind, "-o", kind)
        assert b"descend" in (subprocess.run(["zcat", "-f", kind], stdout=subprocess.PIPE).stdout)
    assert len(perf("script", "-f", "-i", path, "-G", "-F", "tid").stdout.split()) == tool.info(path)["samples"]


def wall_time_under(tool, name, path="perf.data"):
    return sum(span for stack, span in tool.folded("--wall", path=path).items() if name in map(short, stack)) / 1e9


def test_waits_have_python_stacks(tool, python, script):
    tool("record", "--off-cpu", python.path, script("interpreted.py"), 0.5, "waits")
    assert wall_time_under(tool, "nap") > 0.3 and wall_time_under(tool, "hold") > 0.3


def test_a_wait_that_begins_before_the_interpreter_is_found(tool, python):
    code = "import time\ndef nap(): time.sleep(0.6)\nnap()"
    tool("record", "--off-cpu", "env", python.path, "-IS", "-c", code)
    assert wall_time_under(tool, "nap") > 0.3


def test_attaching_gives_frames_from_the_first_sample_and_to_waits_under_way(tool, python):
    code = ("import threading, time\ndef idle(): time.sleep(60)\ndef busy():\n print(flush=True)\n while True: pass\n"
            "threading.Thread(target=idle).start()\nbusy()")
    with running(Program(python.path, tool.user), "-c", code) as target:
        target.stdout.readline()
        tool("record", "--off-cpu", "-p", target.pid, "sleep", 0.3)
    stacks = count_stacks(samples(tool))
    assert share(stacks, lambda stack: stack[-1:] in [("busy",), ("idle",)]) > 0.95
    assert wall_time_under(tool, "idle") > 0.29


def test_a_process_in_a_container(exact, polling, python, script):
    unshare = shutil.which("unshare")
    for tool, flags in (exact, ["-pfm", "--mount-proc"]), (polling, ["-Urpfm", "--mount-proc"]):
        if Program(unshare, tool.user)(*flags, "true", status=None).returncode:
            pytest.skip("cannot make such namespaces here")
        path = f"{tool.user}.data"
        tool("record", "-o", path, unshare, *flags, python.path, script("interpreted.py"), 0.2, "threads")
        assert under(count_stacks(samples(tool, path)), "first")["first", "repeat", "burn"] >= 20


def test_flight(tool, python, script):
    tool("flight", "--dir", "d", "--on", "exit", "-F", 999, python.path, script("interpreted.py"), 0.2, "coroutines")
    assert sum(under(count_stacks(samples(tool, only_snapshot())), "fetch").values()) >= 50


def test_overwrite_rings(tool, python, script):
    tool("record", "--overwrite", python.path, script("interpreted.py"), 0.4, "coroutines")
    assert share(count_stacks(samples(tool)), lambda stack: stack[-2:] == ("fetch", "burn")) > 0.2


CALLS = """import os, sys, time
def one(): os.getppid()
def other(): os.getppid()
time.sleep(0.3)
for _ in range(100): one(); other(); one()
"""


@pytest.mark.parametrize("event", ["syscalls:sys_enter_getppid", "uprobe:{libc}:getppid"])
def test_each_hit_of_a_tracepoint_or_probe_has_its_own_frames(exact, python, event):
    libc = re.search(r"/\S+/libc\.so\S*", Path("/proc/self/maps").read_text())[0]
    if exact("record", "-e", event.format(libc=libc), "true", status=None).returncode:
        pytest.skip("this kernel has no such event")
    exact("record", "-m", "16M", "-e", event.format(libc=libc), python.path, "-c", CALLS)
    assert count_stacks(samples(exact)) == {("<module>", "one"): 200, ("<module>", "other"): 100}


def test_other_events_get_no_polled_stack(polling, python):
    polling("record", "-e", "page-faults", "-c", 10, python.path, "-c", "def fill(): b'x' * 30000000\nfill()")
    assert not any(map(in_python, samples(polling)))
    assert any("as root" in finding["fix"] for finding in findings(polling) if finding["kind"] == "runtime")


def test_lost_frames_are_not_counted_as_lost_samples(exact, python):
    # The recorder is stopped for each burst. The kernel tells of one's losses in the next, once there is room.
    code = ("import os, signal, time\nprint(os.getpid(), flush=True)\nrecorder = int(input())\n"
            "for _ in range(3):\n os.kill(recorder, signal.SIGSTOP)\n"
            " for _ in range(1000): os.getppid()\n os.kill(recorder, signal.SIGCONT)\n time.sleep(0.05)\n"
            "print(flush=True)\ninput()")
    event = "syscalls:sys_enter_getppid"
    if exact("record", "-e", event, "true", status=None).returncode:
        pytest.skip("this kernel has no such event")
    with running(python, "-c", code, stdin=subprocess.PIPE) as target:
        pid = int(target.stdout.readline())
        Path("go").write_text(f"echo $PPID >/proc/{pid}/fd/0; head -n 1 /proc/{pid}/fd/1 >/dev/null")
        exact("record", "-m", "128K", "-e", event, "-p", pid, "sh", "go")
    info = exact.info()
    assert info["lost"] > 0 and info["samples"] + info["lost"] == 3000


def test_no_runtimes(tool, python):
    tool("record", "--no-runtimes", python.path, "-c", "for i in range(1000000): pass")
    stacks = samples(tool)
    assert stacks and not any(map(in_python, stacks))


def test_an_unknown_version_gets_one_line(ringside, can_record):
    Path("future.c").write_text("""
        const unsigned long Py_Version = 0x036300f0;
        char _PyRuntime[4096] = "xdebugpy", PyCode_Type[8];
        void PyEval_EvalCode(void) { __asm__(".fill 16384"); }
        void PyFrame_GetBack(void) {}
        void _PyEval_EvalFrameDefault(void) { for (volatile int i = 0; i < 50000000; i++) {} }
        int main(void) { _PyEval_EvalFrameDefault(); }""")
    subprocess.run(["gcc", "-rdynamic", "-o", "future", "future.c"], check=True)
    ringside("record", "./future")
    (line,) = [finding for finding in findings(ringside) if finding["kind"] == "runtime"]
    assert "Python 3.99" in line["text"] and "3.9 to 3.15" in line["fix"]
    assert share(ringside.folded(), lambda stack: "_PyEval_EvalFrameDefault" in stack) > 0.5


@pytest.mark.parametrize("start", ["command", "script", "again"])
def test_a_short_script_is_read_from_its_start(exact, python, start):
    if "libpython" in Program("/usr/bin/ldd")(python.path).stdout:
        pytest.skip("a library is found only once it is mapped")
    Path("brief").write_text(f"#!/usr/bin/env {python.path}\nfor i in range(20000): pass\n")
    Path("brief").chmod(0o755)
    # The recorder holds its BPF program open once it has met an interpreter.
    again = (f"{python.path} -c pass; until ls -l /proc/$PPID/fd | grep -q bpf-prog; do sleep 0.02; done; "
             "sleep 0.2; ./brief")
    command = {"command": [python.path, "brief"], "script": ["./brief"], "again": ["sh", "-c", again]}[start]
    exact("record", "-F", 10000, *command)
    last = json.loads(exact("script", "--json", "--comms", Path(python.path).name).stdout.splitlines()[-1])["pid"]
    stacks = count_stacks(samples(exact, "perf.data", "--pid", last))
    assert under(stacks, "_find_and_load") and under(stacks, "<module>")
    # Finding it late would cost most of them. A few fall while the kernel is copying the page that holds a frame.
    assert share(stacks, lambda stack: UNREADABLE in stack) < 0.05
