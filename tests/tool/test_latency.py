"""`ringside latency` by wait, syscall and call, the sort keys of waits, and idle threads."""

import re
import subprocess
import sys
from pathlib import Path

import flight_fixtures
import pytest
from flight_fixtures import only_snapshot
from harness import ROOT, Program, wait_until
from recording import running, state_of

either_user = flight_fixtures.either_user

MILLISECOND = 10**6
WAITS = {
    "wait_asleep": ("sleep", "clock_nanosleep"),
    "wait_in_poll": ("poll", "poll"),
    "wait_for_child": ("child", "wait4"),
    "wait_for_pipe": ("network or pipe", "read"),
    "wait_for_socket": ("network or pipe", "read"),
    "wait_for_lock": ("lock", "futex"),
    "wait_for_work": ("lock", "futex"),
}


def rows(tool, kind, *flags, path="perf.data"):
    found = tool.json("latency", "-i", path, "--by", kind, *flags)["rows"]
    assert [row["total"] for row in found] == sorted((row["total"] for row in found), reverse=True)
    for row in found:
        assert row["p50"] <= row["p99"] <= row["max"] <= row["total"]
        assert sum(bar["count"] for bar in row["histogram"]) == row["count"] - row["untimed"]
    return {row["name"]: row for row in found}


def test_each_wait_has_its_place_reason_and_call(either_user, workload):
    # With frame pointers, which /proc does not give.
    either_user("record", "--off-cpu", "--", workload("wait_reasons.c", "-D_GNU_SOURCE", "-fno-omit-frame-pointer"))
    waits = rows(either_user, "wait")
    wall = either_user.json("report", "--no-children", "--sort", "site,reason,syscall")["rows"]
    for place, (reason, call) in WAITS.items():
        row = waits[f"{place} ({reason})"]
        assert row["reason"] == reason and row["max"] > 20 * MILLISECOND
        assert "[truncated]" not in row["worst"]["stack"]
        [total] = [entry for entry in wall if (entry["site"], entry["reason"]) == (place, reason)]
        assert total["syscall"].endswith(call) and total["blocked"] == row["total"]
    assert waits["wait_asleep (sleep)"]["count"] == 3 and waits["wait_asleep (sleep)"]["p50"] > 39 * MILLISECOND
    assert "main" in waits["wait_asleep (sleep)"]["worst"]["stack"]
    worst = waits["wait_for_work (lock)"]["worst"]
    assert set(rows(either_user, "wait", "--tid", worst["tid"])) <= {"wait_for_work (lock)", "[blocked]"}
    assert " < wait_for_work" in either_user("latency").stdout

    folded, whole = (either_user("report", "--wall", *flags).stdout for flags in [[], ["--idle"]])
    assert "idler in wait_for_work" in folded and folded.count("wait_for_work") == 1 and "wait_for_lock" in folded
    assert "idle thread" not in whole and whole.count("wait_for_work") > 1
    assert "idle thread" not in either_user("report", "--wall", "--comms", "idler").stdout
    exported = sum(either_user.folded("--wall").values())
    assert exported == sum(row["period"] for row in either_user.json("report", "--wall")["rows"])


def test_one_slow_poll_or_sleep_is_not_idleness(either_user, workload):
    either_user("record", "--off-cpu", "--", workload("lone_waits.c", "-D_GNU_SOURCE"))
    lines = either_user("report", "--wall").stdout.splitlines()
    [left_out] = [line for line in lines if "idle thread" in line]
    assert "1 idle thread" in left_out and "ticker in tick" in left_out
    assert all(any(place in line for line in lines) for place in ["await_answer", "back_off"])


def test_a_thread_that_sleeps_with_a_lock_that_others_want_is_not_idle(ringside, root, workload):
    if "wakers are not named" in ringside("record", "--off-cpu", "--", workload("lock_queue.c"), "slow").stderr:
        pytest.skip("this kernel has no sched:sched_waking")
    assert "idle thread" not in ringside("report", "--wall").stdout


def test_a_deadlock_has_its_locks_and_lines(either_user, workload):
    with running(Program(workload("deadlock.c"), either_user.user)) as target:
        tasks = Path(f"/proc/{target.pid}/task")
        wait_until(lambda: [state_of(task.name) for task in tasks.iterdir()] == ["S", "S"], "the deadlock")
        either_user("record", "--off-cpu", "-p", target.pid, "--", "true")
    stacks = {name: row["worst"]["stack"] for name, row in rows(either_user, "lock").items()}
    assert len(stacks) == 2 and "write_audit" in stacks["audit_lock"] and "read_accounts" in stacks["accounts_lock"]
    assert re.search(r"deadlock\.c:\d+ in write_audit", either_user("report", "--wall", "--sort", "tid,line").stdout)


@pytest.mark.unsanitized
def test_a_shared_helper_is_not_the_place(ringside_as_user, user_can_record):
    script = ("import time\n"
              "def wait_a_bit(): time.sleep(0.04)\n"
              "def first(): wait_a_bit()\n"
              "def second(): wait_a_bit()\n"
              "for _ in range(5): first(); second()")
    if sys.version_info < (3, 11):
        pytest.skip("this Python's frames are not read")
    ringside_as_user("record", "--off-cpu", "--", "/usr/bin/python3", "-c", script)
    assert {"first (sleep)", "second (sleep)"} <= set(rows(ringside_as_user, "wait"))


@pytest.mark.parametrize("command", [["record"], ["flight", "--dir", "d", "--on", "exit", "--off-cpu"]])
def test_system_calls_are_counted_exactly(ringside, root, workload, command):
    ringside(*command, "--syscalls", "--", workload("timed_syscalls.c"))
    path = only_snapshot() if "flight" in command else "perf.data"
    calls = rows(ringside, "syscall", path=path)
    expected = {"getppid": (5000, 0), "chdir": (150, 150), "clock_nanosleep": (50, 0), "clone": (1, 0),
                "rt_sigreturn": (1, 0), "execve": (1, 0), "exit_group": (2, 0)}
    assert {name: (calls[name]["count"], calls[name]["errors"]) for name in expected} == expected
    naps = calls["clock_nanosleep"]
    assert naps["max"] >= 300 * MILLISECOND > naps["p50"] >= 0.99 * MILLISECOND
    assert naps["worst"]["stack"].index("main") < naps["worst"]["stack"].index("long_nap")
    if b"x86_64\0\0" in (data := Path(path).read_bytes()):
        Path("arm.data").write_bytes(data.replace(b"x86_64\0\0", b"aarch64\0"))
        assert rows(ringside, "syscall", path="arm.data")["timer_settime"]["count"] == 5000
    assert "raw_syscalls" not in ringside("report", "-i", path).stdout.split("\n", 1)[1]


def test_lost_system_calls_are_told(ringside, root, workload):
    # The program stops the recorder, so the ring must overflow.
    script = f"kill -STOP $PPID; {workload('system_calls.c')} 20000; kill -CONT $PPID"
    ringside("record", "--syscalls", "-m", "128K", "--", "sh", "-c", script)
    found = ringside.json("latency", "--by", "syscall")
    [lost] = re.findall(r"^(\d+) entries and returns were lost", found["notes"][0])
    assert int(lost) > 1000
    # The program's start and end make a few hundred other calls.
    assert 40000 <= 2 * rows(ringside, "syscall")["getppid"]["count"] + int(lost) < 40500


def test_an_ordinary_user_is_told_why_system_calls_are_closed(ringside_as_user, user_can_record):
    done = ringside_as_user("record", "--syscalls", "--", "true", status=None)
    if done.returncode == 0:
        pytest.skip("this user may use tracepoints")
    assert "as root" in done.stderr and "--off-cpu" in done.stderr and not Path("perf.data").exists()


@pytest.mark.parametrize("table, folders", [
    ("x86_64_names", ["/usr/include/x86_64-linux-gnu", "/usr/include"]),
    ("arm64_names", ["/usr/aarch64-linux-gnu/include"]),
])
def test_the_names_are_those_of_the_kernels_headers(table, folders):
    if not Path(folders[0], "asm/unistd.h").exists():
        pytest.skip("that architecture's headers are not installed")
    text = subprocess.run(["gcc", "-E", "-dM", "-nostdinc", *(f"-I{folder}" for folder in folders), "-"], check=True,
                          input="#include <asm/unistd.h>\n", text=True, stdout=subprocess.PIPE).stdout
    macros = dict(re.findall(r"#define (__NR\w+) (\w+)", text))
    theirs = {int(macros.get(value, value)): name[5:] for name, value in macros.items()
              if name.startswith("__NR_") and not name.endswith(("_syscalls", "_specific_syscall"))}
    source, ours = (ROOT / "src/profile/syscalls.c").read_text(), {}
    for name in table, "shared_names":
        entries = re.search(rf"{name}\[\w*\] = {{(.*?)}}", source, re.S)[1]
        for first, names in re.findall(r"\[(\d+)[^=]*= (.*)", entries):
            ours.update(enumerate(re.findall(r'"(\w+)"', names), int(first)))
    assert len(theirs) > 290 and {number: name for number, name in theirs.items() if number <= max(ours)}.items() <= \
        ours.items()


@pytest.mark.parametrize("command", [["record"], ["flight", "--dir", "d", "--on", "exit", "--no-crash"]])
def test_calls_are_timed(ringside_as_user, user_can_record, workload, command):
    tool = ringside_as_user
    done = tool(*command, "--calls", "short_nap", "--calls", "long_nap", "--", workload("timed_syscalls.c"))
    if "may miss calls" in done.stderr:
        pytest.skip("there are not enough hardware breakpoints")
    path = only_snapshot() if "flight" in command else "perf.data"
    calls = rows(tool, "call", path=path)
    assert {name: row["count"] for name, row in calls.items()} == {"short_nap": 49, "long_nap": 1}
    assert calls["long_nap"]["max"] >= 300 * MILLISECOND > calls["short_nap"]["p50"] >= 0.99 * MILLISECOND
    assert calls["long_nap"]["worst"]["stack"][-2:] == ["main", "long_nap"]
    assert not tool.json("latency", "-i", path, "--by", "call")["notes"]


@pytest.mark.unsanitized
def test_a_hot_function_is_timed_in_part_and_says_so(ringside, can_record, workload):
    done = ringside("record", "--calls", "handle", "--", workload("hot_calls.c"), 1, "cpu", "hot:300", "idle:1200",
                    "cool:10")
    if "may miss calls" in done.stderr:
        pytest.skip("there are no hardware breakpoints")
    assert "Only some calls of handle were measured" in ringside("latency", "--by", "call").stdout
    row = rows(ringside, "call")["handle"]
    # No call's entry is paired with a later one's return, across the pause.
    assert 10 < row["count"] < 100000 and row["max"] < 400 * MILLISECOND


def test_what_is_missing_is_named(ringside, can_record, workload):
    assert "no function nowhere" in ringside("record", "--calls", "nowhere", "--", workload("system_calls.c")).stderr
    ringside("record", "--", "true")
    for kind, flag in [("wait", "--off-cpu"), ("syscall", "--syscalls"), ("call", "--calls")]:
        assert f"record with {flag}" in ringside("latency", "--by", kind, status=1).stderr
    assert "syscall" in ringside("latency", "--by", "disk", status=2).stderr
    for command, kind in [("trace", "syscall"), ("sched", "runnable"), ("lock", "lock")]:
        assert f"ringside latency --by {kind}" in ringside(command, status=2).stderr
