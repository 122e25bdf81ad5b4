"""Steal, children that are not followed, and wakers in a pid namespace are each told as what they are."""

import os
import re
from pathlib import Path

import pytest
from flight_fixtures import flying, only_snapshot
from harness import TEST_USER, Program, share
from recording import PIPES, notes, poke, recorder, running

pytest_plugins = ["record_fixtures"]
UNSHARE = Program("/usr/bin/unshare")


def kinds(tool, *flags, path="perf.data"):
    return {finding["kind"]: finding for finding in tool.json("report", "-i", path, *flags)["findings"]}


def need_namespace(*flags):
    if UNSHARE(*flags, "true", status=None).returncode:
        pytest.skip("cannot make such a namespace here")


@pytest.fixture(scope="session")
def family(workload):
    return Program(workload("family.c", "-no-pie"))


@pytest.fixture(scope="session")
def hit(family, hits):
    return f"mem:{family('address').stdout.strip()}:x"


def test_existing_children_are_told_of_and_the_fix_samples_them(tool, family):
    for flags in [], ["--tree"]:
        with running(Program(family.path, tool.user), **PIPES) as server:
            workers = [int(pid) for pid in server.stdout.readline().split()[1:]]
            with recorder(tool, *flags, "-p", server.pid) as record:
                poke(server)
                messages = record.finish()
        found = kinds(tool)
        if not flags:
            assert "2 child processes" in messages and "--tree" in messages
            assert found["existing_children"]["serious"] and found["existing_children"]["fix"] == "record with --tree"
    assert "existing_children" not in found and "child" not in messages
    assert set(workers) <= set(tool.samples_by("tid"))
    assert share(tool.folded(), lambda stack: "work" in stack and "main" in stack) > 0.9


def test_a_tree_that_forks_during_the_attach_is_sampled_once(tool, family, hit):
    with running(Program(family.path, tool.user), "churn", **PIPES) as server:
        server.stdout.readline()
        with recorder(tool, "--tree", "-e", hit, "--call-graph", "none", "-p", server.pid) as record:
            workers = int(poke(server))
            record.finish()
    assert workers and list(tool.samples_by("tid").values()) == [10] * workers


def test_stat_counts_a_tree(tool, family, hit):
    for flags, calls in ([], 0), (["--tree"], 2000):
        with running(Program(family.path, tool.user), **PIPES) as server:
            server.stdout.readline()
            command = ["sh", "-c", "echo counting; head -c 1 >/dev/null"]
            with running(tool, "stat", "-x,", "-e", hit, *flags, "-p", server.pid, *command, **PIPES) as stat:
                stat.stdout.readline()
                poke(server)
                output, messages = stat.communicate("x")
        assert int(output.split(",")[0]) == calls and ("--tree" in messages) == (not flags)


def test_flight_records_a_tree(tool, family):
    with running(Program(family.path, tool.user), **PIPES) as server:
        workers = [int(pid) for pid in server.stdout.readline().split()[1:]]
        with flying(tool, "--tree", "--on", "exit", "-p", server.pid) as flight:
            poke(server)
            flight.wait(30)
    assert set(workers) <= set(tool.samples_by("tid", path=only_snapshot()))


def test_top_watches_a_tree(tool, burn):
    with running(Program("/bin/sh", tool.user), "-c", f"{burn} 60 & wait") as shell:
        shell.stdout.readline()
        assert "heavy" in tool("top", "--stdio", "--tree", "-p", shell.pid, "sleep", 0.4).stdout


def test_a_tree_leaves_out_the_recorder_and_what_it_may_not_watch(ringside_as_user, user_can_record, root):
    closed = "import ctypes, sys; ctypes.CDLL(None).prctl(4, 0); print(flush=True); sys.stdin.read()"
    script = f"/usr/bin/python3 -c '{closed}' | (read line; {ringside_as_user.path} record --tree -p $$ true; echo $?)"
    with running(Program("/bin/sh", TEST_USER), "-c", script, **PIPES) as shell:
        assert shell.stdout.readline() == "0\n"
        assert "leaves out 1 child process that this user may not watch" in shell.communicate()[1]
    assert "ringside" not in ringside_as_user("script", "--show-task-events").stdout


@pytest.mark.parametrize("command", ["record", "stat", "flight", "top"])
def test_tree_needs_a_process(ringside, command):
    flags = ["--dir", "d"] if command == "flight" else []
    assert "--tree needs -p" in ringside(command, *flags, "--tree", "true", status=2).stderr


@pytest.mark.parametrize("words", ["record", "record --own-cgroup", "stat", "flight --dir d", "top --stdio"])
def test_a_child_that_outlives_the_command_is_told_of(ringside, can_record, request, words):
    if "--own-cgroup" in words:
        request.getfixturevalue("root")
        if ringside(*words.split(), "true", status=None).returncode:
            pytest.skip("cannot make a cgroup here")
    os.mkfifo("gate")
    gate = os.open("gate", os.O_RDWR)
    try:
        daemon = "exec 3<gate; (cat <&3 >/dev/null 2>&1 &)"
        assert "still running" in ringside(*words.split(), "sh", "-c", daemon).stderr
    finally:
        os.close(gate)
    assert "still running" not in ringside(*words.split(), "sh", "-c", "true & wait").stderr


def test_record_and_report_give_one_count_of_samples(ringside, root, burn):
    messages = ringside("record", "--off-cpu", "sh", "-c", f"sleep 0.01; {burn} 0.05").stderr
    count = re.search(r"wrote (\d+) samples", messages)[1]
    assert f"\n{count} samples over" in ringside("report").stdout
    assert re.search(rf"Samples +{count} kept", ringside("info").stdout)
    script = f"sleep 0.01; {burn} 0.05"
    messages = ringside("flight", "--dir", "d", "--on", "exit", "--off-cpu", "sh", "-c", script).stderr
    count = re.search(r"(\d+) samples", messages)[1]
    assert f"\n{count} samples over" in ringside("report", "-i", only_snapshot()).stdout


def wakers(ringside, path):
    rows = ringside.json("report", "-i", path, "--wall", "--no-children", "--sort", "comm,waker")["rows"]
    return {(row["comm"], row["waker"]) for row in rows}


@pytest.mark.parametrize("words", ["record", "flight --dir d --on exit"])
def test_wakers_in_a_pid_namespace(ringside, root, words):
    need_namespace("-pf", "--mount-proc")
    script = "mkfifo f; head -n 1 <>f & until grep -q 'head) S' /proc/$!/stat; do sleep 0.01; done; /bin/echo >f; wait"
    command = ["-pf", "--mount-proc", ringside.path, *words.split(), "--off-cpu", "sh", "-c", script]
    if "wakers are not named" in UNSHARE(*command).stderr:
        pytest.skip("this kernel has no sched:sched_waking")
    path = "perf.data" if words == "record" else only_snapshot()
    assert ("head", "echo") in wakers(ringside, path)
    assert "pid_namespace" in {finding["kind"] for finding in ringside.info(path)["findings"]}


def test_wall_time_after_an_exec_from_a_thread(tool):
    script = "import os, threading; threading.Thread(target=os.execv, args=('/bin/sleep', ['sleep', '0.3'])).start()"
    tool("record", "--off-cpu", "--no-names", "/usr/bin/python3", "-c", script)
    report = tool.json("report", "--wall", "--no-children", "--sort", "comm")
    by_name = {row["comm"]: row["period"] for row in report["rows"]}
    before_exec = report["duration"] - by_name["sleep"]
    assert by_name["sleep"] >= 3e8 and by_name["python3"] <= 2 * before_exec


# No hypervisor can be made to steal, so this stands in for /proc/stat: since the start, each CPU has lost half.
THIEF = r"""
set -e
report() { echo cpu; for cpu in $(seq 0 $(($(nproc --all) - 1))); do echo "cpu$cpu $1 0 0 1 0 0 0 $1"; done; }
if [ "$1" = after ]; then report 100; exit; fi
report 0 >stat
mount --bind stat /proc/stat
exec "$@"
"""


@pytest.mark.parametrize("words", ["record", "flight --dir d --on exit"])
def test_steal_is_measured_and_is_no_cpu_time(ringside, root, burn, words):
    need_namespace("-m")
    Path("thief").write_text(THIEF)
    # One CPU, which steal and the program fill between them.
    script = f"sh thief after | sed 's/100/20/g' >later; {burn} 0.4; cat later 1<>stat"
    cpu = min(os.sched_getaffinity(0))
    UNSHARE("-m", "sh", "thief", ringside.path, *words.split(), "-e", "cpu-clock",
            "taskset", "-c", cpu, "sh", "-c", script)
    path = "perf.data" if words == "record" else only_snapshot()
    noted, found = notes(ringside, path), kinds(ringside, path=path)
    assert 0.15e9 < int(noted["steal"]) < 0.26e9
    assert found["stolen_time"]["fix"] is None and "steal" in found["stolen_time"]["text"]
    if words == "record":
        parts = "steal", "cpu_time.user", "cpu_time.system"
        assert sum(int(noted[key]) for key in parts) == int(noted["steal.whole"])
