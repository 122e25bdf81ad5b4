"""Every "Fix:" works: each test provokes a finding, does what it says, and sees it go."""

import os
import re
import shlex
import shutil
import struct
import subprocess
from dataclasses import replace
from pathlib import Path

import forged
import pytest
from advice import Attempt, Bench, follow, need, split_off_symbols
from harness import ROOT, TEST_USER, Program

pytest_plugins = ["record_fixtures"]
pytestmark = pytest.mark.unsanitized

# The recorder takes nothing out of its rings meanwhile.
UNDRAINED = "kill -STOP $PPID; PROGRAM %s; kill -CONT $PPID"
BURN = Attempt(("PROGRAM", 0.05), "burn.c")
LOSSY = Attempt(("sh", "-c", UNDRAINED % 0.12), "burn.c", flags=("-F", "4000", "-m", "16K", "--call-graph", "none"))
MAP_STORM = Attempt(("sh", "-c", UNDRAINED % 8000), "mapstorm.c", flags=("-F", "10", "--call-graph", "none"))
FORK_STORM = Attempt(("PROGRAM", 150, 300), "forkstorm.c", flags=("-F", "200", "--call-graph", "fp"))
IN_KERNEL = Attempt(("dd", "if=/dev/zero", "of=/dev/null", "bs=1M", "count=1500"), flags=("--call-graph", "fp"))
WAITS = Attempt(("sh", "-c", "sleep 0.01; sleep 0.01"), reading=("--wall",))
DEEP = Attempt(("PROGRAM", 300), "descent.c")
BOTTOMLESS = Attempt(("PROGRAM", 1500, 0.3), "descent.c")
FRAME_POINTERS = ("-fno-omit-frame-pointer",)
STRAY = Attempt(("PROGRAM", 0), "descent.c")


def user(attempt):
    return replace(attempt, as_root=False)


def flight(attempt):
    return replace(attempt, recorder="flight")


def perf(attempt, *flags):
    return replace(attempt, recorder="perf", flags=flags)


def adding(attempt, *flags):
    return replace(attempt, flags=(*attempt.flags, *flags))


# A finding's kind, with the reason for stacks that stop short, and the ways to provoke it.
CASES = {
    "lost_samples": [
        LOSSY,
        user(flight(LOSSY)),
        perf(LOSSY, "-c", "250000", "-m", "4"),
        replace(LOSSY, flags=("-e", "cpu-clock/freq=4000/", "-m", "16K", "--call-graph", "none")),
    ],
    "lost_records": [MAP_STORM, user(MAP_STORM)],
    "kernel_time_hidden": [
        user(IN_KERNEL),
        user(flight(BURN)),
        adding(IN_KERNEL, "--all-user"),
        user(adding(IN_KERNEL, "-e", "cpu-clock:u")),
        perf(BURN, "-e", "cpu-clock:u"),
        user(perf(BURN)),
    ],
    "unsampled_time": [FORK_STORM, user(FORK_STORM)],
    "unsampled_processes": [flight(FORK_STORM), user(perf(FORK_STORM, "-F", "200"))],
    "no_off_cpu_time": [WAITS, user(flight(WAITS)), perf(WAITS)],
    "waits_without_stack": [user(adding(WAITS, "--off-cpu")), perf(WAITS, "--switch-events")],
    "no_wakers": [user(flight(adding(WAITS, "--off-cpu"))), user(perf(WAITS, "--switch-events"))],
    "outliving_children": [Attempt(("sh", "-c", "sleep 0.3 2>/dev/null &"))],
    "stray_stacks": [user(adding(STRAY, "--call-graph", "fp")), perf(STRAY, "-g")],
    "truncated_stacks/copy_too_small": [
        user(adding(DEEP, "--stack-size", "8K")),
        adding(BOTTOMLESS, "--stack-size", "8K"),
        perf(DEEP, "--call-graph", "dwarf"),
        perf(BOTTOMLESS, "--call-graph", "dwarf,65528"),
    ],
    "truncated_stacks/too_deep": [
        user(flight(replace(adding(DEEP, "--call-graph", "fp"), build=FRAME_POINTERS))),
        replace(perf(DEEP, "-g"), build=FRAME_POINTERS),
    ],
}

# These need more than flags, so each has a test of its own: below, or beside the tests of its subject.
OWN_TESTS = {
    "closed_programs": "test_a_program_that_gains_privileges",
    "doubtful_symbols": "test_split_debug_files_that_were_moved",
    "existing_children": "test_existing_children_are_told_of_and_the_fix_samples_them",
    "hardware_trace": "test_perf_follows_a_made_up_intel_pt_trace_through_the_program",
    "heap_lost_allocations": "test_a_lost_free_is_told",
    "heap_lost_frees": "test_a_lost_free_is_told",
    "heap_no_samples": "test_too_few_allocations_are_told",
    "heap_own_allocator": "test_what_cannot_work_says_why",
    "heap_thinned": "test_under_the_memory_cap_it_thins_and_still_adds_up",
    "missing_symbols": "test_a_stripped_program",
    "pid_namespace": "test_a_pid_namespace",
    "throttled": "test_throttling",
    "trace_gaps": "test_a_full_area_costs_a_gap_that_is_told_and_not_the_rest_of_the_trace",
    "truncated_stacks/lbr_full": "test_a_full_record_of_calls",
    "truncated_stacks/no_file": "test_a_program_that_was_moved",
    "truncated_stacks/no_unwind_data": "test_code_with_no_unwind_data",
    "truncated_stacks/unmapped": "test_a_larger_ring_is_advised_only_after_loss",
    "unmapped_samples": "test_a_larger_ring_is_advised_only_after_loss",
}


@pytest.fixture
def bench(request):
    return Bench(request)


def find(findings, key):
    """The largest finding of that kind, or None. A few stacks in a program's start and end may stop for any reason."""
    kind, _, subject = key.partition("/")
    matching = [finding for finding in findings if finding["kind"] == kind and subject in ("", finding["subject"])]
    least = 0.1 if kind in ("truncated_stacks", "stray_stacks", "missing_symbols") else 0
    return next((finding for finding in matching if (finding["share"] or 0) >= least), None)


def assert_fix_works(bench, key, attempt, finding=None):
    finding = finding or find(bench.findings(attempt), key)
    assert finding and finding["fix"], f"{key} was not provoked, or has no fix"
    assert attempt.as_root or "--own-cgroup" not in finding["fix"]
    for changed in follow(attempt, finding["fix"]):
        left = find(bench.findings(changed), key)
        assert not left, f"{finding['fix']!r} led to {changed}, and to {left}"


def test_every_kind_of_finding_has_a_case_or_offers_no_fix():
    sources = "".join(path.read_text() for path in (ROOT / "src/output/common").glob("findings*.c"))
    with_fix, every = set(), set()
    for kind, rest in re.findall(r'(?:\.kind = |rs_finding\)\{\s*|finding = \{\s*)"(\w+)"([^};]*[};])', sources):
        every.add(kind)
        has_none = ".fix" not in rest if re.match(r",\s*\.|}", rest) else re.match(r",\s*NULL,\s*NULL,\s*NULL,", rest)
        with_fix |= set() if has_none else {kind}
    assert {"cut_short", "lost_samples"} <= every and "cut_short" not in with_fix
    reasons = re.findall(r"case RS_STACK_(\w+):", (ROOT / "src/output/common/advice.c").read_text())
    with_fix = with_fix - {"truncated_stacks"} | {f"truncated_stacks/{reason.lower()}" for reason in reasons}
    # Each reader of a language's frames words its own fixes, which are left to that language's tests.
    assert with_fix - {"runtime"} == set(CASES) | set(OWN_TESTS)
    tests = "".join(path.read_text() for path in Path(__file__).parent.glob("test_*.py"))
    assert [name for name in OWN_TESTS.values() if f"def {name}(" not in tests] == []


@pytest.mark.parametrize(
    "key, attempt",
    [
        pytest.param(key, attempt, id=f"{key}-{attempt.recorder}-{'root' if attempt.as_root else 'user'}")
        for key, attempts in CASES.items()
        for attempt in attempts
    ],
)
def test_a_fix_works_as_it_is_printed(bench, key, attempt):
    assert_fix_works(bench, key, attempt)


def test_record_gives_the_same_advice_on_loss_as_report(ringside, root, burn):
    messages = ringside("record", *LOSSY.flags, "sh", "-c", (UNDRAINED % 0.4).replace("PROGRAM", str(burn))).stderr
    assert find(ringside.info()["findings"], "lost_samples")["fix"] in messages


def test_a_stack_copy_at_its_limit_is_not_to_grow(bench):
    """Beyond 4,096 frames nothing makes a stack whole."""
    attempt = adding(replace(DEEP, command=("PROGRAM", 9000)), "--stack-size", "64K")
    assert find(bench.findings(attempt), "truncated_stacks/copy_too_small")["fix"] is None


def test_code_with_no_unwind_data(bench, workload):
    """In 64-bit code the unwinder finds its way without."""
    if os.uname().machine != "x86_64":
        pytest.skip("the program is 32-bit x86 code")
    flags = ("-m32", "-nostdlib", "-static", "-g0", "-fno-asynchronous-unwind-tables", "-mpreferred-stack-boundary=2")
    if subprocess.run(str(workload("narrow.c", *flags)), shell=True, capture_output=True).returncode:
        pytest.skip("this machine runs no 32-bit x86 code")
    assert_fix_works(bench, "truncated_stacks/no_unwind_data", Attempt(source="narrow.c", build=flags))


def test_a_larger_ring_is_advised_only_after_loss(ringside):
    hypervisor, user_code, unmapped = 2**64 - 32, 2**64 - 512, 4
    chain = [user_code, 0x1000, hypervisor, *[user_code] * unmapped]
    body = struct.pack(f"QIIQQ{len(chain)}Q", 0x1000, 7, 7, 1, len(chain), *chain)
    lost = forged.side_band(2, struct.pack("QQ", 0, 5), time=2)
    for records, fix in ([], None), ([lost], "record with -m 32M"):
        forged.write(forged.record(forged.SAMPLE, forged.USER, body), *records)
        contents = bytearray(Path("perf.data").read_bytes())
        contents[104 + 24] |= 32  # PERF_SAMPLE_CALLCHAIN
        Path("perf.data").write_bytes(contents)
        findings = ringside.info()["findings"]
        assert find(findings, "truncated_stacks/unmapped")["fix"] == fix
        assert find(findings, "unmapped_samples")["fix"] is None


def test_throttling(bench):
    attempt = Attempt(("PROGRAM", 0.1), "burn.c", flags=("-F", "max", "--call-graph", "none", "--no-names"))
    finding = find(bench.findings(attempt), "throttled")
    if not finding:
        pytest.skip("this kernel did not throttle at its highest rate")
    assert_fix_works(bench, "throttled", attempt, finding)


@pytest.mark.parametrize("as_root", [True, False])
def test_a_program_that_gains_privileges(bench, root, burn, as_root):
    if os.statvfs(".").f_flag & os.ST_NOSUID:
        pytest.skip("this file system ignores set-user-ID")
    shutil.copy(burn, "other")
    os.chown("other", TEST_USER + 500, TEST_USER)
    os.chmod("other", 0o4755)
    attempt = Attempt(("./other", 0.02), flags=("--call-graph", "fp"), as_root=as_root)
    assert_fix_works(bench, "closed_programs", attempt)


def test_a_pid_namespace(bench, ringside, root):
    unshare = Program("/usr/bin/unshare")
    if unshare("-pf", "--mount-proc", "true", status=None).returncode:
        pytest.skip("cannot make a pid namespace here")
    unshare("-pf", "--mount-proc", ringside.path, "record", "--off-cpu", "--no-names", "true")
    findings = ringside.info()["findings"]
    if find(findings, "no_wakers") or os.stat("/proc/self/ns/pid").st_ino != 0xEFFFFFFC:
        pytest.skip("there are no wakings here, or the tests themselves run in a pid namespace")
    assert find(findings, "pid_namespace")["fix"] == "record from outside the pid namespace"
    ringside("record", "--off-cpu", "--no-names", unshare.path, "-pf", "--mount-proc", "true")
    assert not find(ringside.info()["findings"], "pid_namespace")


@pytest.mark.parametrize("recorder", ["record", "flight", "perf"])
def test_a_stripped_program(bench, burn, recorder, monkeypatch):
    shutil.copy(burn, "program")
    build_id = re.search(r"Build ID: (\S+)", Program(need("readelf"))("-n", "program").stdout)[1]
    split_off_symbols("program", f"served/buildid/{build_id}/debuginfo")
    attempt = Attempt(("./program", 0.05), recorder=recorder, as_root=False)
    path = bench.record(attempt)
    fix = find(bench.findings(attempt, path), "missing_symbols/program")["fix"]
    assert fix == "install its debug package, or pass --debuginfod"

    monkeypatch.setenv("DEBUGINFOD_URLS", f"file://{Path.cwd()}/served")
    monkeypatch.setenv("DEBUGINFOD_CACHE_PATH", str(Path.cwd() / "cache"))
    assert not find(bench.findings(replace(attempt, reading=("--debuginfod",)), path), "missing_symbols/program")

    # The package is installed in a mount namespace.
    installed = Path(f"debug/.build-id/{build_id[:2]}/{build_id[2:]}.debug")
    installed.parent.mkdir(parents=True)
    shutil.copy(f"served/buildid/{build_id}/debuginfo", installed)
    report = f"mount --bind debug /usr/lib/debug || exit 9; {bench.fixture('ringside').path} report -f -i {path}"
    done = Program("/usr/bin/unshare")("-m", "sh", "-c", report, status=None)
    if "samples" not in done.stdout:
        pytest.skip("cannot mount over /usr/lib/debug")
    assert "heavy" in done.stdout and "in program" not in done.stdout


def test_a_program_that_was_moved(bench, burn):
    shutil.copy(burn, "program")
    attempt = perf(Attempt(("./program", 0.05)), "--call-graph", "dwarf")
    path = bench.record(attempt)
    kept = Path(f"kept{Path.cwd()}")
    kept.mkdir(parents=True)
    shutil.move("program", kept)
    keys = "truncated_stacks/no_file", "missing_symbols/program"
    assert all("--symfs" in find(bench.findings(attempt, path), key)["fix"] for key in keys)
    assert not any(find(bench.findings(replace(attempt, reading=("--symfs", "kept")), path), key) for key in keys)


def test_split_debug_files_that_were_moved(bench):
    Path("objects").mkdir()
    shutil.copy(ROOT / "tests/workloads/burn.c", "main.c")
    subprocess.run(["gcc", "-O2", "-g", "-gsplit-dwarf", "-c", "../main.c"], cwd="objects", check=True)
    subprocess.run(["gcc", "objects/main.o", "-o", "program"], check=True)
    shutil.move("objects", "moved")
    attempt = Attempt(("./program", 0.05))
    path = bench.record(attempt)
    assert find(bench.findings(attempt, path), "doubtful_symbols/program")["fix"] == "put them or a .dwp beside it"
    shutil.copy("moved/main.dwo", ".")
    assert not find(bench.findings(attempt, path), "doubtful_symbols/program")


JAVA = """class Spin { public static void main(String[] words) {
    long sum = 0;
    for (long end = System.nanoTime() + 300000000; System.nanoTime() < end;)
        for (int i = 0; i < 9999; i++) sum += i ^ sum;
    System.out.println(sum);
} }"""
JAVASCRIPT = "function spin() { let s = 0; for (let i = 0; i < 1e8; i++) s ^= i; return s; } spin();"


@pytest.mark.parametrize("runtime", ["java", "node"])
def test_a_runtime_without_a_perf_map(bench, runtime):
    if runtime == "java":
        Path("Spin.java").write_text(JAVA)
        subprocess.run([need("javac"), "-J-XX:TieredStopAtLevel=1", "Spin.java"], check=True)
    rest = ("-cp", ".", "Spin") if runtime == "java" else ("-e", JAVASCRIPT)
    attempt = Attempt((need(runtime), *rest), flags=("--call-graph", "fp"), as_root=False)

    def unnamed_jit_code(attempt):
        return [found for found in bench.findings(attempt) if "there is no /tmp/perf-" in found["text"]]

    fix = unnamed_jit_code(attempt)[0]["fix"]
    flags = shlex.split(re.search(rf"{runtime} (-[^,)]+)", fix)[1])
    path = bench.record(replace(attempt, command=(need(runtime), *flags, *rest)))
    tool = bench.fixture("ringside")
    for pid in tool.samples_by("pid", "-f", path=path):
        Path(f"/tmp/perf-{pid}.map").unlink(missing_ok=True)
    assert not [found for found in bench.findings(attempt, path) if "there is no /tmp/perf-" in found["text"]]
    assert any("spin" in name.lower() for name in tool.samples_by("sym", "-f", path=path))


def test_a_full_record_of_calls(bench, ringside):
    attempt = adding(DEEP, "-e", "cycles:u", "--call-graph", "lbr")
    if ringside("record", *attempt.flags, "true", status=None).returncode:
        pytest.skip("this CPU keeps no record of calls")
    assert_fix_works(bench, "truncated_stacks/lbr_full", attempt)


@pytest.mark.parametrize("words", ["record -e context-switches", "stat -e cs:k", "flight --dir d --on event:cs"])
def test_user_code_alone_is_advised_only_where_it_would_count(ringside_as_user, user_can_record, words):
    if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) < 2:
        pytest.skip("every user may measure the kernel here")
    message = ringside_as_user(*words.split(), "true", status=1).stderr.splitlines()[-1]
    assert "CAP_PERFMON" in message and ":u" not in message
    assert ":u" in ringside_as_user("record", "-e", "page-faults:uk", "true", status=1).stderr
    ringside_as_user("record", "-e", "page-faults:u", "true")


def test_physical_addresses_are_refused_for_their_true_cause(ringside_as_user, user_can_record):
    if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) < 2:
        pytest.skip("every user may measure the kernel here")
    message = ringside_as_user("record", "-e", "page-faults", "-d", "--phys-data", "true", status=1).stderr
    assert "forbids physical addresses" in message and "perf_event_paranoid=1" in message


def test_a_ring_that_is_advised_holds_a_sample(tool):
    flags = ["--stack-size", "32K", "--no-names", "true"]
    size = re.search(r"use -m (\w+)", tool("record", "-m", 1, *flags, status=1).stderr)[1]
    tool("record", "-m", size, *flags)


def test_the_capability_that_record_advises_is_enough(ringside_as_user, root):
    if os.statvfs(".").f_flag & os.ST_NOSUID:
        pytest.skip("this file system ignores capabilities")
    tool = type(ringside_as_user)(shutil.copy(ringside_as_user.path, Path.cwd()), ringside_as_user.user)
    if "CAP_PERFMON" not in tool("record", "--off-cpu", "true").stderr:
        pytest.skip("every user may measure the kernel here")
    if Program(need("setcap"))("cap_perfmon+ep", tool.path, status=None).returncode:
        pytest.skip("cannot give a file capabilities here")
    assert "CAP_PERFMON" not in tool("record", "--off-cpu", "true").stderr
