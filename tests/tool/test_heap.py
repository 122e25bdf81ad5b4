"""record --heap: the right bytes for each allocator and each user, in every output, and the cases that cannot work."""

import json
import os
import re
import shutil
import signal
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from flight_fixtures import running
from harness import BUILD, WORKLOADS, Program, wait_until
from record_fixtures import hits  # noqa: F401
from recording import PIPES, recorder

# It skips where there are no hardware breakpoints.
pytestmark = pytest.mark.usefixtures("hits")

MIB = 1 << 20
SAMPLER = BUILD / "src/sampler/libringside-heap.so"
ALLOCATORS = {"glibc": None, "jemalloc": "libjemalloc.so.2", "tcmalloc": "libtcmalloc_minimal.so.4",
              "mimalloc": "libmimalloc.so.2"}
PHASES = {
    "heap-allocated": {"churn": 2000e6, "spike": 400e6, "leak": 200e6, "handed_over": 100e6},
    "heap-peak": {"spike": 400e6, "leak": 100e6},
    "heap-live": {"leak": 200e6},
}


class Heap:
    def __init__(self, tool, path="perf.data", *flags):
        self.report = tool.json("report", "-i", path, "--sort", "sym", *flags)
        self.findings = {finding["kind"]: finding for finding in self.report["findings"]}
        self.rows = {(row["event"], row["sym"]): row for row in self.report["rows"]}
        events = {event["name"]: event for event in self.report["events"]}
        self.share_lost = events["heap-allocated"]["lost"] / max(events["heap-allocated"]["samples"], 1)

    def sites(self, event, least=MIB):
        """The C library keeps a few small blocks, of which one is now and then sampled."""
        return {name: row["period"] for (of, name), row in self.rows.items() if of == event and row["period"] >= least}

    def growing(self):
        return [stack["stack"][-1] for stack in self.report["heap"]["growing"]]

    def check(self, event, name, right, part=""):
        """Twice the margin is five standard errors. What a busy machine has lost is told, and allowed for."""
        row = self.rows[event, name]
        size, margin = row[part + "period"], row[part + "margin"]
        lost = self.share_lost * self.report["heap"]["allocated"]["bytes"] * 2
        assert right - 2 * margin - lost <= size <= right + 2 * margin, (event, name, size, margin)
        assert lost or margin < 0.4 * right


@pytest.fixture(scope="module")
def phases(ringside, can_record, workload, public_dir):
    ringside("record", "--heap", "-o", public_dir / "phases.data", "--", workload("heap/phases.c"))
    return public_dir / "phases.data"


def check_phases(heap):
    for event, sites in PHASES.items():
        for name, right in sites.items():
            heap.check(event, name, right)
    assert "heap_lost_frees" in heap.findings or list(heap.sites("heap-live")) == ["leak"]
    leak = heap.rows["heap-live", "leak"]
    assert leak["objects"] == pytest.approx(leak["period"] / 20000, abs=1)


def test_the_three_views_have_the_right_bytes(ringside, phases):
    check_phases(Heap(ringside, phases))
    text = ringside("report", "-i", phases).stdout
    assert re.search(r"heap-live: \d+ MiB, give or take", text) and "Objects" in text


@pytest.mark.unsanitized
def test_an_ordinary_user_gets_the_same_from_a_copied_tool(ringside_as_user, user_can_record, workload, scratch):
    ringside_as_user("record", "--heap", "--", workload("heap/phases.c"), env={**os.environ, "TMPDIR": str(scratch)})
    heap = Heap(ringside_as_user)
    check_phases(heap)
    if heap.findings.get("kernel_time_hidden", {}).get("serious"):
        assert "in the kernel" in ringside_as_user("report").stdout
        assert "CPU time" not in ringside_as_user("report", "-e", "heap-live").stdout


def test_a_time_range_ends_at_the_moment_that_is_shown(ringside, phases):
    whole = Heap(ringside, phases)
    until = Heap(ringside, phases, "--time", f",{whole.report['heap']['peak_time'] / 1e9 + 1e-6:.9f}")
    assert until.sites("heap-live") == pytest.approx(whole.sites("heap-peak"), rel=0.05)


def test_exports_are_in_bytes_and_show_no_sampler(ringside, phases):
    live = Heap(ringside, phases).report["heap"]["live"]
    stacks = ringside.folded("--event", "heap-live", path=phases)
    assert sum(stacks.values()) == live["bytes"] and stacks.most_common(1)[0][0][-2:] == ("main", "leak")
    assert sum(ringside.folded("--event", "heap-live-objects", path=phases).values()) == live["objects"]

    def export(name):
        return ringside("export", "-i", phases, "-e", "heap-live", "--format", name, "-o", "-").stdout

    profiles = json.loads(export("speedscope"))["profiles"]
    assert {one["unit"] for one in profiles} == {"bytes"} and sum(one["endValue"] for one in profiles) == live["bytes"]
    samples = [thread["samples"] for thread in json.loads(export("firefox"))["threads"]]
    assert {one["weightType"] for one in samples} == {"bytes"}
    assert sum(sum(one["weight"]) for one in samples) == live["bytes"]
    assert "leak" in export("svg") and "leak" in export("trace")


@pytest.mark.unsanitized
def test_pprof_finds_its_usual_columns(ringside, phases):
    if not shutil.which("go"):
        pytest.skip("go is not installed")
    totals = Heap(ringside, phases).report["heap"]
    ringside("export", "-i", phases, "-o", "heap.pb.gz")
    lines = Program(shutil.which("go"))("tool", "pprof", "-raw", "heap.pb.gz").stdout.splitlines()
    names = [name.replace("[dflt]", "") for name in lines[lines.index("Samples:") + 1].split()]
    rows = [line.split(":")[0].split() for line in lines[:lines.index("Locations")] if re.match(r"[\d ]+:", line)]
    sums = {name: sum(int(row[column]) for row in rows) for column, name in enumerate(names)}
    for name, view in ("alloc", "allocated"), ("inuse", "live"), ("peak", "peak"):
        assert sums[f"{name}_space/bytes"] == totals[view]["bytes"]
        assert sums[f"{name}_objects/count"] == totals[view]["objects"]


@pytest.mark.unsanitized
def test_perf_sees_the_bytes_at_their_callers(ringside, phases, perf):
    text = perf("report", "-i", phases, "--stdio", "--no-children", "-g", "none", "-F", "period,sym").stdout
    assert re.search(rf"{Heap(ringside, phases).sites('heap-allocated')['spike']} +\[\.\] spike", text)


def test_a_merge_adds_up_the_heap_and_counts_samples_as_a_report_does(ringside, phases):
    said = ringside("merge", "-o", "perf.data", phases, phases).stderr
    assert re.search(r"wrote (\S+ samples)", said)[1] in ringside("report", "-e", "heap-live").stdout.splitlines()[1]
    assert Heap(ringside).sites("heap-live")["leak"] == 2 * Heap(ringside, phases).sites("heap-live")["leak"]


def test_diff_sees_a_leak_where_there_was_none(ringside, phases, workload):
    ringside("record", "--heap", "--", workload("heap/loop.c"), 4096, 1000)
    rows = ringside.json("diff", "-e", "heap-live", "perf.data", phases)["rows"]
    assert (rows[0]["sym"], rows[0]["verdict"], rows[0]["before"]) == ("leak", "more", 0)
    assert "perf.data: none of heap-live" in ringside("diff", "-e", "heap-live", "perf.data", phases).stdout
    assert {row["verdict"] for row in ringside.json("diff", "-e", "heap-peak", phases, phases)["rows"]} == {"noise"}


@pytest.mark.unsanitized
@pytest.mark.parametrize("allocator", ALLOCATORS)
def test_every_form_counts_once_and_is_freed(ringside, can_record, workload, allocator):
    library = ALLOCATORS[allocator]
    if library and library not in subprocess.run(["/sbin/ldconfig", "-p"], capture_output=True, text=True).stdout:
        pytest.skip(f"{library} is not installed")
    ringside("record", "--heap=256K", "--", workload("heap/forms.cc"), *["no-throw"] * (allocator == "mimalloc"),
             env={**os.environ, "LD_PRELOAD": library or ""})
    heap = Heap(ringside)
    for form in re.findall(r"^FORM\((\w+)", (WORKLOADS / "heap/forms.cc").read_text(), re.M):
        heap.check("heap-allocated", f"by_{form}", 32 * MIB, "children_")
    heap.check("heap-allocated", "main", (16 * 32 + 8) * MIB, "children_")
    assert "heap_lost_frees" in heap.findings or list(heap.sites("heap-live")) == ["by_leaking"]


def test_forks_execs_threads_and_parts_of_mappings(ringside, can_record, workload):
    ringside("record", "--heap", "--", workload("heap/lives.c"))
    heap = Heap(ringside)
    right = {"before_fork": 32, "in_child": 48, "after_exec": 64, "holed": 40, "grown": 96, "in_thread": 16}
    assert heap.sites("heap-live") == {name: size * MIB for name, size in right.items()}
    assert heap.sites("heap-allocated")["before_exec"] == heap.sites("heap-allocated")["replaced"] == 32 * MIB
    assert not [kind for kind in heap.findings if kind.startswith("heap_")]


def test_the_site_is_the_caller_of_the_wrappers(ringside, can_record, workload):
    ringside("record", "--heap", "--", workload("heap/wrapped.c"))
    assert Heap(ringside).sites("heap-live") == {"xmalloc": 64 * MIB}
    rows = ringside.json("report", "-e", "heap-live", "--sort", "site")["rows"]
    assert [(row["site"], row["period"]) for row in rows[:2]] == [("load_index", 48 * MIB), ("open_session", 16 * MIB)]


def test_only_the_leak_keeps_growing(ringside, can_record, workload):
    ringside("record", "--heap", "--", workload("heap/service.c"), 60)
    assert Heap(ringside).growing() == ["leak"]
    assert re.search(r"keep growing\n.*leak < main", ringside("report").stdout)


@pytest.mark.unsanitized
def test_a_hot_site_is_thinned_and_still_adds_up(ringside, can_record, workload):
    ringside("record", "--heap", "--", workload("heap/loop.c"), 16384, 1000000)
    heap = Heap(ringside)
    heap.check("heap-allocated", "main", 16384e6)
    assert heap.rows["heap-allocated", "main"]["samples"] < 16384e6 / (512 << 10) / 2


@pytest.mark.unsanitized
@pytest.mark.parametrize("tool", ["ringside", "ringside_as_user"])
def test_python_frames_are_under_their_allocations(request, user_can_record, tool, scratch):
    tool = request.getfixturevalue(tool)
    script = shutil.copy(WORKLOADS / "heap/keeper.py", ".")
    tool("record", "--heap", "--", "/usr/bin/python3", script, env={**os.environ, "TMPDIR": str(scratch)})
    for event, right in ("heap-allocated", {"keep": 64, "drop": 64}), ("heap-live", {"keep": 64}):
        sizes = Counter()
        for stack, size in tool.folded("-e", event).items():
            sizes[stack[-1]] += size / MIB * (stack[-3:-1] == ("<module>", "main"))
        assert dict(+sizes) == pytest.approx(right, abs=5)


@pytest.mark.unsanitized
def test_the_top_site_is_heaptracks(ringside, can_record):
    if not shutil.which("heaptrack"):
        pytest.skip("heaptrack is not installed")
    command = ["perl", "-e", 'my %h; $h{$_} = "x" x 4000 for 1..20000; my @a; $#a = 5e6']
    Program(shutil.which("heaptrack"))("-o", "theirs", *command)
    Program(shutil.which("heaptrack_print"))("-f", next(Path().glob("theirs.*")), "--flamegraph-cost-type", "peak",
                                             "-F", "stacks")
    theirs = Counter()
    for line in Path("stacks").read_text().splitlines():
        stack, size = line.rsplit(" ", 1)
        theirs[stack.strip(";").split(";")[-1].split(" (")[0]] += int(size)
    ringside("record", "--heap=128K", "--", *command)
    heap = Heap(ringside)
    heap.check("heap-peak", *theirs.most_common(1)[0])
    assert heap.report["heap"]["peak"]["bytes"] <= 1.2 * sum(theirs.values())


def test_a_lost_free_is_told(ringside, can_record, workload):
    script = f"kill -STOP $PPID; {workload('heap/loop.c')} 40000 2000; kill -CONT $PPID"
    ringside("record", "--heap=4K", "-m", "128K", "--", "sh", "-c", script)
    findings = Heap(ringside).findings
    assert findings["heap_lost_frees"]["serious"] and findings["heap_lost_allocations"]["serious"]
    assert "a longer interval for --heap" in findings["heap_lost_frees"]["fix"]
    ringside("record", "--heap=1G", "-m", "128K", "--", "sh", "-c", script)
    assert "heap_lost_frees" not in Heap(ringside).findings


def test_too_few_allocations_are_told(ringside, can_record, workload):
    ringside("record", "--heap=1G", "--", workload("heap/loop.c"), 100, 1000)
    advised = re.search(r"--heap=\w+", Heap(ringside).findings["heap_no_samples"]["fix"])[0]
    ringside("record", advised, "--", workload("heap/loop.c"), 100, 1000)
    assert "heap_no_samples" not in Heap(ringside).findings


def lines_written(pid):
    return int(re.search(r"syscw: (\d+)", Path(f"/proc/{pid}/io").read_text())[1])


def test_a_service_outlives_its_recorder_and_is_attached_to_later(ringside, can_record, workload):
    script = f"echo $$; exec {workload('heap/service.c')} 9999"
    with running(ringside, "record", "--heap", "--", "sh", "-c", script) as first:
        pid = int(first.stdout.readline())
        try:
            first.stdout.readline()
            first.kill()
            with recorder(ringside, "--heap", "-o", "later.data", "-p", pid) as second:
                goal = lines_written(pid) + 30
                wait_until(lambda: lines_written(pid) > goal, "more steps")
                second.ask("stop")
                second.finish()
        finally:
            os.kill(pid, signal.SIGKILL)
    heap = Heap(ringside, "later.data")
    assert set(heap.sites("heap-live")) == {"leak", "turn_over"} and "heap_joined_late" in heap.findings


def test_a_later_file_says_that_it_lacks_the_earlier_blocks(ringside, can_record, workload):
    with recorder(ringside, "--heap", "--switch-output", "--no-names", workload("heap/service.c"), 1, **PIPES) as run:
        run.process.stdout.readline()
        run.process.send_signal(signal.SIGUSR2)
        wait_until(lambda: list(Path().glob("perf.data.2*")), "the first file")
        run.finish()
    first, second = (Heap(ringside, path) for path in sorted(Path().glob("perf.data.2*")))
    assert "at_start" in first.sites("heap-live") and "heap_joined_late" not in first.findings
    assert not second.sites("heap-live") and "heap_joined_late" in second.findings


def test_the_sampler_alone_changes_nothing(workload):
    preloaded = {**os.environ, "LD_PRELOAD": str(SAMPLER), "RINGSIDE_HEAP_INTERVAL": "100"}
    Program(workload("heap/forms.cc"))(env=preloaded)
    Program(workload("heap/loop.c", "-fsanitize=address"))(100, 1000, env=preloaded)
    script = f"import ctypes; print(ctypes.CDLL('{workload('heap/plugin.cc', '-shared', '-fPIC')}').uses_its_own())"
    assert Program("/usr/bin/python3")("-c", script, env=preloaded).stdout == "1\n"


def test_what_cannot_work_says_why(ringside, can_record, workload):
    static = workload("heap/loop.c", "-static")
    assert "statically linked" in ringside("record", "--heap", "--", static, status=1).stderr
    assert "must see every free" in ringside("record", "--heap", "--overwrite", "--", "true", status=1).stderr
    assert "out of range" in ringside("record", "--heap=0", "--", "true", status=2).stderr
    with running(Program("sleep"), 60) as bare:
        wait_until(lambda: "libc" in Path(f"/proc/{bare.pid}/maps").read_text(), "the loader")
        assert "started without the sampler" in ringside("record", "--heap", "-p", bare.pid, status=1).stderr
    assert not Path("perf.data").exists()
    ringside("record", "--no-names", "true")
    for command in "report", "export":
        assert "record --heap" in ringside(command, "-e", "heap-live", status=1).stderr

    done = ringside("record", "--heap", "--", "sh", "-c", f"{static}; {workload('heap/own_malloc.c')}")
    findings = Heap(ringside).findings
    assert "allocator linked into the program" in done.stderr
    assert (findings["heap_no_sampler"]["subject"], findings["heap_no_sampler"]["count"]) == ("loop", 1)
    assert findings["heap_own_allocator"]["subject"] == "own_malloc"

    library = workload("heap/own_malloc.c", "-shared", "-fPIC")
    subprocess.run(["gcc", "-O2", WORKLOADS / "heap/loop.c", library, "-o", "shared"], check=True)
    ringside("record", "--heap=4K", "--", "./shared", 1 << 20, 2)
    assert Heap(ringside).sites("heap-allocated") == {"main": 2 * MIB}


def test_it_says_when_no_breakpoint_is_left(ringside, can_record):
    if os.uname().machine != "x86_64":
        pytest.skip("the number of watchpoints is known only on x86-64")
    taken = ",".join(f"mem:{0x1000 * (i + 1):#x}/8:w:u" for i in range(3))
    assert "breakpoint is in use" in ringside("record", "--heap", "-e", taken, "--", "true", status=1).stderr


def test_a_set_user_id_program_is_refused(ringside_as_user, root, user_can_record, workload, scratch):
    program = Path(shutil.copy(workload("heap/loop.c"), scratch))
    program.chmod(0o4755)
    if os.statvfs(scratch).f_flag & os.ST_NOSUID:
        pytest.skip("the temporary folder is mounted nosuid")
    done = ringside_as_user("record", "--heap", "--", program, status=1, env={**os.environ, "TMPDIR": str(scratch)})
    assert "set-user-ID" in done.stderr
