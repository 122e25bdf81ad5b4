"""Names in recordings: of code that is gone, of other namespaces, of JIT compilers, and beside perf's."""

import ctypes.util
import functools
import http.server
import os
import re
import shutil
import subprocess
import threading
from collections import Counter
from pathlib import Path

import pytest
from harness import PEERS, TEST_USER, Program, share, wait_until
from recording import PIPES, recorder

pytestmark = pytest.mark.usefixtures("can_record")
INLINED = ("work::spin", "work::round", "work::mix<unsigned long>")


def tool(name):
    if not shutil.which(name):
        pytest.skip(f"{name} is not installed")
    return Program(shutil.which(name))


def record(ringside, *command, **options):
    return ringside("record", "-q", "-F", 2000, "--", *command, **options)


def record_with_perf(perf, *command, flags=("-e", "cpu-clock:u")):
    perf("record", "-q", "-N", "--no-bpf-event", "-o", "perf.data", "-F", 4000, *flags, "--", *command)


def inlined_share(ringside, *flags, **options):
    """Of the program's own samples, the part that has all its inline frames."""
    stacks = ringside.folded(*flags, **options)
    return share(Counter({k: n for k, n in stacks.items() if k[0] == "program"}), lambda stack: stack[-3:] == INLINED)


def findings(ringside, *flags):
    done = ringside("report", *flags)
    return " ".join((done.stdout + done.stderr).split())


@pytest.fixture
def program(workload):
    return Path(shutil.copy(workload("inlined.cc"), "program")).resolve()


@pytest.fixture
def jit(workload):
    return workload("jit.c")


def forget_map(pid):
    Path(f"/tmp/perf-{int(pid)}.map").unlink()


def test_a_recording_needs_none_of_its_files(ringside, program):
    record(ringside, program)
    before = ringside.folded(), ringside.samples_by("srcline")
    assert inlined_share(ringside) > 0.8
    assert share(before[1], lambda line: line.startswith("inlined.cc:")) > 0.8
    program.unlink()
    os.mkdir("empty")
    Path("kallsyms").write_text("1000 T _text\n")
    flags = "--symfs", "empty", "--kallsyms", "kallsyms"
    assert (ringside.folded(*flags), ringside.samples_by("srcline", *flags)) == before


def test_a_piped_recording_brings_its_names(ringside, program):
    data = ringside("record", "-q", "-o", "-", "--", program, binary=True).stdout
    program.unlink()
    report = ringside("report", "-i", "-", "--no-children", "--stdio", input=data, binary=True).stdout
    assert b"work::spin" in report


def test_a_library_that_was_closed(ringside, workload):
    plugins = [workload("plugin.c", "-shared", "-fPIC", f"-DNAME={name}") for name in ("plugin_a", "plugin_b")]
    record(ringside, workload("plugin.c"), *plugins)
    samples = ringside.samples_by("sym")
    named = Counter({name: samples[name] for name in ("plugin_a", "plugin_b", "host_work")})
    assert sum(named.values()) > 0.8 * sum(samples.values())
    assert min(named.values()) > 0.15 * sum(named.values())


@pytest.mark.parametrize("build_id", ["sha1", "none"])
@pytest.mark.parametrize("replace", ["rm program; mv other program", "cp other program"])
def test_a_binary_replaced_during_the_run(ringside, workload, build_id, replace):
    flag = f"-Wl,--build-id={build_id}"
    shutil.copy(workload("inlined.cc", flag), "program")
    shutil.copy(workload("inlined.cc", flag, "-Dspin=other_spin", "-O1"), "other")
    script = f"./program; read go; {replace}; ./program 0.2; read go; rm program"
    with recorder(ringside, "-F", 2000, "sh", "-c", script, **PIPES) as run:
        for count in 1, 2:
            wait_until(lambda: run.mappings_of("program") == count, "the recorder to open the program")
            print(file=run.process.stdin, flush=True)
        run.finish()
    samples = ringside.samples_by("sym", "--no-inline", "--comms", "program")
    assert share(samples, lambda name: name == "work::spin") == pytest.approx(1 / 3, abs=0.12)
    assert share(samples, lambda name: name == "work::other_spin") == pytest.approx(2 / 3, abs=0.12)


@pytest.mark.parametrize("user", ["ringside", "ringside_as_user"])
def test_attaching_to_a_binary_that_is_already_deleted(request, user_can_record, program, user):
    ringside = request.getfixturevalue(user)
    with Program(program, ringside.user).start(60) as target:
        try:
            program.unlink()
            ringside("record", "-q", "-F", 4000, "-p", target.pid, "--", "sleep", 0.3)
        finally:
            target.kill()
    assert inlined_share(ringside) > 0.8


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_a_binary_replaced_after_perf_recorded_it(ringside, perf, workload, scratch, build_id):
    flag = f"-Wl,--build-id={build_id}"
    program = Path(shutil.copy(workload("inlined.cc", flag), "program")).resolve()
    record_with_perf(perf, program)
    assert inlined_share(ringside) > 0.8
    kept = Path("kept", *program.parts[1:])
    kept.parent.mkdir(parents=True)
    program.rename(kept)
    shutil.copy(workload("inlined.cc", flag, "-Dspin=other_spin", "-O1"), program)
    assert not [name for name in ringside.samples_by("sym") if "work::" in name]
    assert ("another build" if build_id == "sha1" else "was replaced") in findings(ringside)
    assert inlined_share(ringside, "--symfs", "kept") > 0.8
    program.unlink()
    os.mkfifo(program)
    assert "not a regular file" in findings(ringside)


def test_debug_information_installed_later_is_used(ringside, program):
    tool("objcopy")("--only-keep-debug", program, "program.debug")
    tool("objcopy")("--strip-all", "--add-gnu-debuglink=program.debug", program)
    os.rename("program.debug", "hidden")
    record(ringside, program)
    name, count = ringside.samples_by("sym").most_common(1)[0]
    assert re.fullmatch(r"program\+0x[0-9a-f]+", name) and count > 0.7 * ringside.info()["samples"]
    assert "stripped" in findings(ringside)
    os.rename("hidden", "program.debug")
    assert inlined_share(ringside) > 0.8


def test_functions_equal_perfs(ringside, perf, workload):
    script = f"{workload('inlined.cc')}; dd if=/dev/zero of=/dev/null bs=1 count=200000"
    record_with_perf(perf, "sh", "-c", script, flags=("-e", "cpu-clock"))
    theirs = Counter()
    for line in perf("report", "-i", "perf.data", "--stdio", "-q", "-F", "sample,sym", "-t", "\t").stdout.splitlines():
        if found := re.fullmatch(r" *(\d+) *\t\[.\] (?!0x)([^(]+?)(\(.*)? *", line):
            theirs[found[2]] += int(found[1])
    ours = ringside.samples_by("sym", "--no-inline")
    assert theirs["work::spin"] > 100
    # perf misnames some stubs, and stretches symbols that have no size.
    assert sum((theirs - ours).values()) <= 0.01 * sum(theirs.values())


def assert_jit_shares(ringside):
    samples = ringside.samples_by("sym")
    assert share(samples, lambda name: name == "jit_first") == pytest.approx(1 / 3, abs=0.12)
    assert share(samples, lambda name: name == "jit_second") == pytest.approx(2 / 3, abs=0.12)


@pytest.mark.parametrize("form", ["map", "dump"])
def test_jit_code_through_address_reuse(ringside, jit, form):
    pid = int(record(ringside, jit, form, "await" if form == "map" else "").stdout)
    Path(f"/tmp/perf-{pid}.map" if form == "map" else f"jit-{pid}.dump").unlink()
    assert_jit_shares(ringside)


@pytest.mark.parametrize("clock", [["-k", "mono"], []])
def test_a_jitdump_beside_perfs_recording(ringside, perf, jit, clock):
    record_with_perf(perf, jit, "dump", flags=("-e", "cpu-clock:u", *clock))
    assert_jit_shares(ringside)


@pytest.fixture
def contained(root):
    """Turns a shell command into one that runs in new mount and pid namespaces, with a /tmp of its own."""
    unshare = ["unshare", "--mount", "--pid", "--fork", "--mount-proc"]
    if tool("unshare")(*unshare[1:], "true", status=None).returncode:
        pytest.skip("new namespaces are not allowed here")
    # The working directory stays reachable after /tmp is covered.
    return lambda command: [*unshare, "sh", "-c", f"mount -t tmpfs none /tmp && {command}"]


def test_a_binary_that_only_a_container_has(ringside, program, contained):
    with recorder(ringside, "-F", 2000, *contained("cp program /tmp && /tmp/program && cat"), **PIPES) as run:
        wait_until(lambda: run.mappings_of("/tmp/program"), "the recorder to open the program")
        run.finish()
    assert inlined_share(ringside) > 0.8


@pytest.mark.parametrize("form", ["map", "dump"])
def test_jit_code_in_a_container(ringside, jit, contained, form):
    shutil.copy(jit, "jit")
    assert int(record(ringside, *contained(f"cp jit /tmp && cd /tmp && ./jit {form} await")).stdout) < 10
    assert_jit_shares(ringside)


def test_perfs_recording_of_a_container_that_still_runs(ringside, perf, jit, contained):
    shutil.copy(jit, "jit")
    command = contained("cp jit /tmp && read go && exec /tmp/jit map stay")
    with Program(command[0]).start(*command[1:], stdin=subprocess.PIPE) as container:
        children = Path(f"/proc/{container.pid}/task/{container.pid}/children")
        pid = int(wait_until(children.read_text, "the container"))
        container.stdin.write("\n")
        container.stdin.flush()
        assert container.stdout.readline() == "1\n"
        record_with_perf(perf, "sleep", 0.3, flags=("-e", "cpu-clock:u",  "-p", pid))
        samples = ringside.samples_by("sym", "--no-inline")
        assert share(samples, lambda name: name == "jit_second") > 0.1
        assert share(samples, lambda name: name == "main") > 0.1
        container.stdin.close()


def test_a_map_of_roots_that_anyone_may_write_is_not_trusted(ringside, root, jit):
    as_user = f"setpriv --reuid {TEST_USER} --regid {TEST_USER} --clear-groups"
    tool("setpriv")
    script = f"m=/tmp/perf-$$.map; touch $m; chmod 666 $m; exec {as_user} {jit} map"
    forget_map(record(ringside, "sh", "-c", script).stdout)
    assert not [name for name in ringside.samples_by("sym") if name.startswith("jit_")]
    assert "is not trusted" in findings(ringside)


def test_root_trusts_the_map_of_another_users_process(ringside, root, jit):
    tool("setpriv")
    as_user = ["setpriv", "--reuid", TEST_USER, "--regid", TEST_USER, "--clear-groups"]
    forget_map(record(ringside, *as_user, jit, "map", "await").stdout)
    assert_jit_shares(ringside)


@pytest.mark.parametrize("flag", ["--perf-basic-prof", "--perf-prof"])
def test_node(ringside, flag):
    Path("hot.js").write_text(
        "function hotLoop(n) { let s = 0; for (let i = 0; i < n; i++) s = (s * 31 + i) | 0; return s; }\n"
        "for (const end = process.cpuUsage().user + 3e5; process.cpuUsage().user < end;) hotLoop(1e6);\n"
        "console.log(process.pid);\n"
    )
    pid = record(ringside, tool("node").path, flag, "hot.js").stdout
    if flag == "--perf-basic-prof":
        forget_map(pid)
    # Start-up costs what it will, so the loop is judged by its own 300 ms.
    rows = ringside.json("report", "--no-children", "--sort", "sym")["rows"]
    assert sum(row["period"] for row in rows if "hotLoop" in row["sym"] or "hot.js" in row["sym"]) > 0.2e9


def test_python(ringside):
    python = PEERS / "python/bin/python3.12"
    if not python.exists():
        pytest.skip("Python 3.12 is absent; scripts/get-peers brings it where micromamba exists")
    Path("hot.py").write_text(
        "import os, time\n"
        "def inner():\n    return sum(i * i for i in range(20000))\n"
        "def outer():\n    while time.process_time() < 0.3:\n        inner()\n"
        "outer()\nprint(os.getpid())\n"
    )
    forget_map(record(ringside, python, "-X", "perf", "hot.py").stdout)

    def functions(stack):
        return [name.split(":")[2] for name in stack if name.startswith("py::") and name.endswith("hot.py")]

    assert share(ringside.folded(), lambda stack: functions(stack)[:3] == ["<module>", "outer", "inner"]) > 0.5


@pytest.fixture
def debuginfod(program, scratch, monkeypatch):
    """A server of the debuginfod protocol on the loopback address. It has the program, which is then stripped."""
    if not ctypes.util.find_library("debuginfod"):
        pytest.skip("libdebuginfod is not installed")
    folder = scratch / "served/buildid" / re.search(r"Build ID: (\S+)", tool("readelf")("-n", program).stdout)[1]
    folder.mkdir(parents=True)
    tool("objcopy")("--only-keep-debug", program, folder / "debuginfo")
    tool("strip")(program)
    shutil.copy(program, folder / "executable")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=scratch / "served")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("DEBUGINFOD_CACHE_PATH", str(scratch / "cache"))
        monkeypatch.setenv("DEBUGINFOD_URLS", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield
        server.shutdown()


def test_debuginfod_is_asked_only_on_request(ringside, program, debuginfod, monkeypatch):
    record(ringside, program)
    assert inlined_share(ringside) == 0 and not Path("cache").exists()
    assert inlined_share(ringside, "--debuginfod") > 0.8
    program.unlink()
    assert inlined_share(ringside, "--debuginfod") > 0.8
    monkeypatch.delenv("DEBUGINFOD_URLS")
    assert "set DEBUGINFOD_URLS" in findings(ringside, "--debuginfod")
