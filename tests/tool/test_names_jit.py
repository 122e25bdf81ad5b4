"""JIT names across forks, execs and clocks, in each kind of memory, and from maps that come after the recording."""

import os
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from harness import PEERS, TEST_USER, Program, share, wait_until
from recording import PIPES, recorder
from test_names import record, record_with_perf, tool

pytestmark = pytest.mark.usefixtures("can_record")


@pytest.fixture
def steps(workload):
    return workload("jit_steps.c", "-fno-omit-frame-pointer")


@pytest.fixture
def maps():
    """Gives the perf map of each process that a workload's output lists, and removes them afterwards."""
    paths = []

    def of(output):
        paths.extend(found := [Path(f"/tmp/perf-{line.split()[0]}.map") for line in output.splitlines()])
        return found

    yield of
    for path in paths:
        path.unlink(missing_ok=True)


def jit_names(ringside, *flags):
    """The samples in JIT code by name, with None for those that have none."""
    names = Counter()
    for row in ringside.json("report", "--no-children", "--sort", "dso,sym", *flags)["rows"]:
        if row["dso"].startswith("[JIT]"):
            names[None if row["sym"].startswith("0x") else row["sym"]] += row["samples"]
    return names


def assert_shares(names, **expected):
    assert set(names) - {None} == set(expected)
    for name, part in expected.items():
        assert share(names, lambda key: key == name) == pytest.approx(part, abs=0.15)


def findings(ringside):
    return " ".join(f"{finding['text']}; {finding['fix']}" for finding in ringside.info()["findings"])


@pytest.mark.parametrize("form", ["map", "dump"])
def test_a_child_has_its_own_functions_and_those_from_before_the_fork(ringside, steps, maps, form):
    script = ("anon +old @1 +kept await fork @0 run +child await run @1 fork run exit @2 run exit "
              "@2 await +never @1 +never")
    for path in maps(record(ringside, steps, form, *script.split()).stdout):
        path.unlink(missing_ok=True)
    assert_shares(jit_names(ringside), old=1 / 4, child=1 / 4, kept=1 / 4)


@pytest.mark.parametrize("form", ["map", "dump"])
def test_a_child_in_perfs_recording(ringside, perf, steps, maps, form):
    script = "anon @1 +kept fork run @0 +child run exit @0 +never"
    flags = ["-q", "-o", "perf.data", "-N", "--no-bpf-event", "-e", "cpu-clock:u", "-k", "mono"]
    maps(perf("record", *flags, "--", steps, form, *script.split()).stdout)
    assert_shares(jit_names(ringside), child=1 / 2, kept=1 / 2)


def test_a_child_in_a_snapshot(ringside, steps, maps):
    script = "anon +kept await fork run @1 +child run exit @1 +never"
    flight = ringside("flight", "-q", "--dir", "d", "--on", "exit", "--", steps, "map", *script.split())
    maps(flight.stdout.split("d/")[0])
    (snapshot,) = Path("d").glob("*.data")
    assert_shares(jit_names(ringside, "-i", snapshot), child=1 / 2, kept=1 / 2)


@pytest.mark.parametrize("form", ["map", "dump"])
def test_an_exec_starts_the_map_afresh(ringside, steps, maps, form):
    maps(record(ringside, steps, form, *"+one anon await run exec +two anon run".split()).stdout)
    assert_shares(jit_names(ringside), one=1 / 2, two=1 / 2)


def test_a_program_does_not_get_the_names_of_the_next(ringside, steps, maps):
    maps(record(ringside, steps, "map", *"anon run exec +two anon run".split()).stdout)
    assert_shares(jit_names(ringside), two=1 / 2)


@pytest.mark.parametrize("recorded_by", ["ringside", "perf"])
@pytest.mark.parametrize("offset", [100000, -3])
def test_a_jitdump_from_a_time_namespace(ringside, root, request, steps, recorded_by, offset):
    unshare = [tool("unshare").path, "--time", f"--monotonic={offset}", "--fork"]
    if Program(unshare[0])(*unshare[1:], "true", status=None).returncode:
        pytest.skip("time namespaces are not allowed here")
    command = [*unshare, steps, "dump", *"anon +first run +second run run".split()]
    if recorded_by == "perf":
        record_with_perf(request.getfixturevalue("perf"), *command, flags=("-e", "cpu-clock:u", "-k", "mono"))
    else:
        record(ringside, *command)
    assert_shares(jit_names(ringside), first=1 / 3, second=2 / 3)


@pytest.mark.parametrize("memory", ["shm", "memfd", "file"])
def test_code_in_shared_memory(ringside_as_user, user_can_record, steps, maps, memory):
    maps(record(ringside_as_user, steps, "map", memory, "+generated", "run").stdout)
    assert share(ringside_as_user.folded(), lambda stack: stack[-2:] == ("main", "generated")) > 0.7


def test_a_map_of_roots_serves_a_process_that_gave_up_its_rights(ringside, root, steps, maps):
    maps(record(ringside, steps, "map", "anon", "+generated", f"user={TEST_USER}", "run").stdout)
    assert_shares(jit_names(ringside), generated=1)


@pytest.mark.parametrize("ends", [False, True])
def test_a_map_that_is_written_after_recording(ringside_as_user, user_can_record, steps, maps, ends):
    ringside = ringside_as_user
    with Program(steps, ringside.user).start("none", "anon", *["run"] * 200, "wait", stdin=subprocess.PIPE) as process:
        try:
            line = process.stdout.readline()
            ringside("record", "-q", "-p", process.pid, "--", "sleep", 0.2)
            assert f"jcmd {process.pid} Compiler.perfmap" in findings(ringside)
            maps(line)[0].write_text(f"{line.split()[1]} 40 late\n")
            maps(line)[0].chmod(0o644)
            if ends:
                process.kill()
                process.wait()
            assert_shares(jit_names(ringside), late=1)
            assert "JIT" not in findings(ringside)
        finally:
            process.kill()


def test_a_later_map_serves_no_program_that_had_called_exec(ringside, steps, maps):
    line = record(ringside, steps, "none", "anon", "run", "exec", "@0").stdout
    maps(line)[0].write_text(f"{line.split()[1]} 40 late\n")
    assert set(jit_names(ringside)) == {None}
    assert "pass --symfs /" in findings(ringside)
    assert_shares(jit_names(ringside, "--symfs", "/"), late=1)


def test_the_map_of_a_later_process_with_the_same_pid_is_refused(ringside, root, steps):
    """In a pid namespace of its own, where the next pid can be chosen."""
    unshare = ["--mount", "--pid", "--fork", "--mount-proc"]
    if tool("unshare")(*unshare, "true", status=None).returncode:
        pytest.skip("new namespaces are not allowed here")
    shutil.copy(steps, "steps")
    shutil.copy(ringside.path, "ringside")
    Path("as_pid.py").write_text(
        "import ctypes, os, struct, sys\n"
        "pid = ctypes.c_int(int(sys.argv[1]))\n"
        "arguments = struct.pack('10Q', 0, 0, 0, 0, 17, 0, 0, 0, ctypes.addressof(pid), 1)\n"
        "if not ctypes.CDLL(None).syscall(435, arguments, ctypes.c_size_t(80)):\n"
        "    os.execv(sys.argv[2], sys.argv[2:])\n"
        "os.wait()\n"
    )
    script = """set -e; mount -t tmpfs none /tmp
        pid=$(./ringside record -q -e cpu-clock -- ./steps none anon run | cut -d' ' -f1); sleep 0.05
        mkfifo silence; /usr/bin/python3 -c "$(cat as_pid.py)" $pid ./steps map +stranger wait <>silence >/dev/null &
        until test -s /tmp/perf-$pid.map; do kill -0 $!; sleep 0.01; done
        ./ringside report --stdio"""
    report = tool("unshare")(*unshare, "sh", "-c", script)
    assert "stranger" not in report.stdout
    assert "same pid" in report.stdout + report.stderr


def test_names_outlast_the_forgetting_of_replaced_functions(ringside, steps):
    script = ["anon", "+lasting", "reuse=20000", "@1", "+last", "await", "run", "@0", "run"]
    ringside("flight", "-q", "--dir", "d", "--window", "3s", "--on", "exit", "--", steps, "dump", *script)
    (snapshot,) = Path("d").glob("*.data")
    names = jit_names(ringside, "-i", snapshot)
    assert min(names["last"], names["lasting"]) > 50 and share(names, lambda name: name is None) < 0.01


def test_top_keeps_the_names_of_its_window_while_functions_are_forgotten(ringside, steps, maps):
    top = ringside("top", "--stdio", "-d", "100ms", "-E", 99, "--", steps, "map", "anon", "+lasting", "reuse=20000")
    maps(next(line for line in top.stdout.splitlines() if line.endswith(" 7e0000000000")))
    last_table = top.stdout[top.stdout.rindex("lasting") :]
    assert "JS:*generated_" in last_table


def test_java_writes_its_map_when_asked(ringside, maps):
    Path("Busy.java").write_text(
        "public class Busy {\n"
        "    static long work(int n) { long s = 0; for (int i = 0; i < n; i++) s += (i ^ s) % 7; return s; }\n"
        "    public static void main(String[] a) {\n"
        "        for (long s = 0, i = 0;; i++) { s += work(50000); if (i == 1000) System.out.println(s); }\n"
        "    }\n"
        "}\n"
    )
    jcmd = tool("jcmd")
    tool("javac")("Busy.java")
    with tool("java").start("Busy") as java:
        try:
            java.stdout.readline()
            ringside("record", "-q", "--no-runtimes", "-p", java.pid, "--", "sleep", 0.3)
            jcmd(java.pid, "Compiler.perfmap")
            wait_until(maps(str(java.pid))[0].exists, "the map")
            assert share(jit_names(ringside), lambda name: "Busy." in str(name)) > 0.9
        finally:
            java.kill()


def test_python_workers_keep_the_functions_of_their_parent(ringside, maps):
    python = PEERS / "python/bin/python3.12"
    if not python.exists():
        pytest.skip("Python 3.12 is absent; scripts/get-peers brings it where micromamba exists")
    Path("workers.py").write_text(
        "import os, time\n"
        "def spin(seconds):\n"
        "    end = time.process_time() + seconds\n"
        "    while time.process_time() < end: pass\n"
        "def in_child(): spin(0.1)\n"
        "def in_parent(): spin(0.1)\n"
        "spin(0)\n"
        "os.write(1, b'%d\\n' % os.getpid())\n"
        "input()\n"
        "child = os.fork()\n"
        "(in_parent if child else in_child)()\n"
        "os.write(1, b'%d\\n' % os.getpid())\n"
        "child and os.wait()\n"
    )
    with recorder(ringside, "-F", 2000, python, "-X", "perf", "workers.py", **PIPES) as run:
        (path,) = maps(run.process.stdout.readline())
        wait_until(lambda: str(path) in map(os.path.realpath, Path(f"/proc/{run.process.pid}/fd").iterdir()), "a look")
        maps(run.process.communicate("\n")[0])
    callers = Counter()
    for stack, count in ringside.folded().items():
        names = [name.split(":")[2] for name in stack if name.startswith("py::")]
        if "spin" in names:
            callers[tuple(names[-2:])[0]] += count
    assert_shares(callers, in_child=1 / 2, in_parent=1 / 2)


def test_perf_inject(ringside, perf, steps):
    record_with_perf(perf, steps, "dump", "anon", "+first", "run", "+second", "run", flags=("-e", "cpu-clock:u", "-k1"))
    perf("inject", "--jit", "-i", "perf.data", "-o", "jit.data", env={**os.environ, "HOME": os.getcwd()})
    if not list(Path().glob("jitted-*.so")):
        pytest.skip("this perf cannot inject JIT code")
    samples = ringside.samples_by("sym", path="jit.data")
    assert min(share(samples, lambda name: name == wanted) for wanted in ["first", "second"]) > 0.3
