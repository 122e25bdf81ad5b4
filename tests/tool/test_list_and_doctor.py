"""ringside list and ringside doctor."""

import ctypes
import errno
import json
import os
import platform
import re
import resource
import shutil
import struct
from pathlib import Path

import pytest
from harness import Program

SECCOMP_ERRNO, SECCOMP_KILL, SECCOMP_ALLOW = 0x50000, 0x80000000, 0x7FFF0000


def names(tool, *args, **options):
    return tool("list", "--raw-dump", *args, **options).stdout.split()


def test_lists_by_kind_glob_and_text(ringside):
    assert {"task-clock", "page-faults", "cpu-clock"} <= set(names(ringside, "sw"))
    assert names(ringside, "m*-faults") == ["minor-faults", "major-faults"]
    assert "cpu-migrations" in names(ringside, "MIGRATIONS")
    assert len(names(ringside, "--all", "cache")) == 32
    assert "no event matches" in ringside("list", "nothing-like-this").stderr
    (entry,) = ringside.json("list", "page-faults")
    assert entry["EventAlias"] == "faults" and entry["EventType"] == "software"


def test_lists_only_what_stat_can_count(ringside, can_record):
    for entry in ringside.json("list", "--all", "hw", "sw"):
        counts = ringside("stat", "-x,", "-e", entry["EventName"] + ":u", "true").stdout.splitlines()
        assert entry["Supported"] == any("<not supported>" not in line for line in counts), entry


def test_tracepoints_are_perfs(ringside, perf, root):
    theirs = set(re.findall(r"sched:\w+", perf("list", "sched:*").stdout))
    if not theirs:
        pytest.skip("this kernel has no tracepoints")
    assert set(names(ringside, "sched:*")) == theirs


def test_an_ordinary_user_gets_the_rest_when_tracefs_is_closed(ringside_as_user):
    done = ringside_as_user("list")
    assert "task-clock" in done.stdout
    assert ("Tracepoints" in done.stdout) != ("trace" in done.stderr)


def test_vendor_names_encode_as_the_vendor_documents(ringside, can_record):
    if platform.machine() != "x86_64" or not shutil.which("strace"):
        pytest.skip("needs x86-64 and strace")
    if "libpfm4 is not installed" in ringside("doctor").stdout or Path("/sys/devices/cpu_atom").exists():
        pytest.skip("needs libpfm4 and one kind of core")
    skylake = {"env": {**os.environ, "LIBPFM_FORCE_PMU": "skl", "ASAN_OPTIONS": "detect_leaks=0"}}
    assert "lsd.uops" in names(ringside, "--all", "vendor", **skylake)
    stat = [ringside.path, "stat", "-e", "lsd.uops:u", "true"]
    trace = Program(shutil.which("strace"))("-e", "trace=perf_event_open", *stat, **skylake).stderr
    assert re.search(r"type=PERF_TYPE_RAW,.* config=0x([0-9a-f]{2})?0?1a8,", trace)
    assert "did you mean 'lsd.uops'" in ringside("stat", "-e", "lsd.uosp", "true", status=2, **skylake).stderr


@pytest.mark.parametrize("tool", ["ringside", "ringside_as_user"])
def test_the_verdicts_are_true(request, tool):
    tool = request.getfixturevalue(tool)
    can = tool.json("doctor", status=None)["can"]
    trials = {
        "own_programs": ["-e", "faults:u"],
        "kernel": ["-e", "cs:k"],
        "whole_machine": ["-a", "-e", "cpu-clock"],
        "counters": ["-e", "cycles:u"],
        "tracepoints": ["-e", "sched:sched_switch:k"],
        "breakpoints": ["-e", "mem:0x1000:w:u"],
    }
    for ability, flags in trials.items():
        done = tool("stat", "-x,", *flags, "true", status=None)
        works = done.returncode == 0 and not done.stdout.startswith("<not supported>")
        assert works == (can[ability]["verdict"] != "no"), ability
        assert works or can[ability]["cause"]


def test_the_ring_size_follows_the_memlock_limit(ringside_as_user, user_can_record):
    no_memlock = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_MEMLOCK, (0, 0))}
    report = ringside_as_user.json("doctor", **no_memlock)
    if report["paranoid"] == -1:
        pytest.skip("at perf_event_paranoid -1 rings have no limit")
    allowed = int(Path("/proc/sys/kernel/perf_event_mlock_kb").read_text()) * 1024 - resource.getpagesize()
    assert allowed / 2 < report["ring_size"] <= allowed


def block_perf_events(action):
    number = {"x86_64": 298}.get(platform.machine(), 241)
    steps = [(0x20, 0, 0, 0), (0x15, 0, 1, number), (0x06, 0, 0, action), (0x06, 0, 0, SECCOMP_ALLOW)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    prctl, word = ctypes.CDLL(None).prctl, ctypes.c_ulong
    assert prctl(38, word(1), word(0), word(0), word(0)) == 0  # PR_SET_NO_NEW_PRIVS
    assert prctl(22, word(2), program) == 0  # PR_SET_SECCOMP, with a filter


@pytest.mark.parametrize("action", [SECCOMP_ERRNO | errno.EPERM, SECCOMP_ERRNO | errno.ENOSYS, SECCOMP_KILL])
def test_finds_a_seccomp_filter(ringside, can_record, action):
    done = ringside("doctor", "--json", status=1, preexec_fn=lambda: block_perf_events(action))
    own = json.loads(done.stdout)["can"]["own_programs"]
    assert own["verdict"] == "no" and "seccomp" in own["cause"] and "PERFMON" in own["fix"]
