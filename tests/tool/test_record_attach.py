"""`ringside record` on what already runs: processes, threads, cgroups and CPUs, and their waits."""

import os
import re
import resource
import signal
import time
from collections import Counter
from pathlib import Path

import pytest
from harness import Program, share, wait_until
from recording import (PIPES, assert_burn_is_whole, cpu_seconds, is_whole, limited, notes, poke, recorder, running,
                       state_of)

pytest_plugins = ["record_fixtures"]


def use_cpu(process, seconds):
    goal = cpu_seconds(process.pid) + seconds
    wait_until(lambda: cpu_seconds(process.pid) >= goal, "the target to run")


def thread_count(process):
    return len(os.listdir(f"/proc/{process.pid}/task"))


def test_attaching_describes_what_runs(tool, perf, burn):
    with running(Program(burn, tool.user), 60) as target:
        target.stdout.readline()
        with recorder(tool, "-p", target.pid) as record:
            use_cpu(target, 0.1)
            record.process.send_signal(signal.SIGINT)
            record.finish()
        assert target.poll() is None
    assert_burn_is_whole(tool.folded())
    assert "heavy" in perf("report", "-f", "--stdio").stdout


@pytest.mark.unsanitized
def test_it_ends_with_the_target_and_follows_children(tool, burn):
    with running(Program("/bin/sh", tool.user), "-c", f"read line; {burn} 0.1; true", **PIPES) as target:
        with recorder(tool, "-p", target.pid) as record:
            target.communicate("\n")
            record.finish()
    assert tool.samples_by("sym")["heavy"] + tool.info()["lost"] > 40


def test_a_command_sets_the_length_and_ends_with_the_target(ringside, can_record):
    with running(Program("/bin/sleep"), 60) as target:
        ringside("record", "-p", target.pid, "sleep", 0.01)
        with recorder(ringside, "-p", target.pid, "sleep", 60) as record:
            target.kill()
            record.finish()


def test_each_thread_that_starts_during_the_attach_is_heard_once(tool, hits):
    with running(Program(hits.path, tool.user), "relay", 1000, **PIPES) as target:
        target.stdout.readline()
        with recorder(tool, "-e", hits.event, "--call-graph", "none", "-p", target.pid) as record:
            threads = int(poke(target))
            record.finish()
    assert Counter(tool.samples_by("tid").values()) == {1: threads}


@pytest.mark.unsanitized
def test_one_thread_of_a_process(ringside, can_record, workload):
    with running(Program(workload("threads.c")), 1, 60) as target:
        wait_until(lambda: thread_count(target) == 2, "the second thread")
        sleeper = next(tid for tid in map(int, os.listdir(f"/proc/{target.pid}/task")) if tid != target.pid)
        for tid in sleeper, target.pid:
            with recorder(ringside, "-t", tid) as record:
                use_cpu(target, 0.05)
                record.ask("stop")
                record.finish()
            assert (ringside.samples_by("sym")["busy"] > 0) == (tid == target.pid)


@pytest.mark.parametrize("hard_limit", [1024, None])
def test_2000_threads_under_a_limit_of_1024_descriptors(tool, workload, hard_limit):
    with running(Program(workload("threads.c"), tool.user), 2000, 60) as target:
        wait_until(lambda: thread_count(target) == 2001, "the threads")
        hard_limit = hard_limit or resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        limit = limited(resource.RLIMIT_NOFILE, 1024, hard_limit)
        done = tool("record", "-p", target.pid, "sleep", 0.2, preexec_fn=limit, status=None)
    needed = 2 * 2001 * os.cpu_count() + 256
    if done.returncode:
        assert needed > hard_limit and f"ulimit -n {needed}" in done.stderr
    else:
        assert "raised the limit on open files" in done.stderr
        assert share(tool.folded(), lambda stack: "busy" in stack) > 0.9


def test_a_target_that_does_not_exist_or_is_not_ours(ringside_as_user, user_can_record):
    assert "no process 4194303" in ringside_as_user("record", "-p", 4194303, status=1).stderr
    assert "CPU 9999 is not online" in ringside_as_user("record", "-C", 9999, status=1).stderr
    if os.geteuid() == 0:
        with running(Program("/bin/sleep"), 60) as target:
            assert str(target.pid) in ringside_as_user("record", "-p", target.pid, status=1).stderr
    assert not os.listdir()


def test_a_target_that_exits_while_we_attach(ringside, can_record):
    for microseconds in range(0, 24000, 3000):
        with running(Program("/bin/sleep"), microseconds / 1e6) as target:
            done = ringside("record", "--no-names", "-p", target.pid, status=None, timeout=20)
        assert done.returncode == 0 or (done.returncode == 1 and "exited" in done.stderr), done.stderr


def test_the_machine_and_one_cpu(ringside, root, perf, burn):
    cpu = max(os.sched_getaffinity(0))
    with running(Program("/usr/bin/taskset"), "-c", cpu, burn, 60) as target:
        target.stdout.readline()
        for flags in ["-a"], ["-C", cpu]:
            with recorder(ringside, *flags, "--call-graph", "fp", "--no-names", "--no-command-lines") as record:
                use_cpu(target, 0.05)
                record.ask("stop")
                record.finish()
            assert ringside.samples_by("sym", "--pid", target.pid)["heavy"] > 10
    assert set(perf("script", "-G", "-F", "cpu").stdout.split()) == {f"[{cpu:03}]"}


@pytest.fixture
def cgroup(root):
    mounts = [line.split() for line in Path("/proc/self/mounts").read_text().splitlines()]
    roots = [mount[1] for mount in mounts if mount[2] == "cgroup" and "perf_event" in mount[3]]
    roots += [mount[1] for mount in mounts if mount[2] == "cgroup2"]
    if not roots or not os.access(roots[0], os.W_OK):
        pytest.skip("no cgroup can be made here")
    folder = Path(roots[0], f"ringside-test-{os.getpid()}")
    folder.mkdir()
    yield folder
    wait_until(lambda: not (folder / "cgroup.procs").read_text(), "the cgroup to empty")
    folder.rmdir()


def test_a_cgroup_and_a_process_that_moves_into_it(ringside, cgroup, burn):
    with running(Program(burn), 60) as early, running(Program(burn), 60) as late, running(Program(burn), 60):
        early.stdout.readline()
        (cgroup / "cgroup.procs").write_text(str(early.pid))
        with recorder(ringside, "-G", cgroup.name, "--all-cgroups") as record:
            late.stdout.readline()
            (cgroup / "cgroup.procs").write_text(str(late.pid))
            use_cpu(late, 0.05)
            use_cpu(early, 0.03)
            record.ask("stop")
            record.finish()
    assert len(ringside.samples_by("pid")) == 2
    assert share(ringside.folded(), lambda stack: stack[0] == "burn" and "main" in stack) > 0.95
    assert set(ringside.samples_by("cgroup")) == {"/" + cgroup.name}


def test_waits_have_lengths_and_for_root_stacks(tool, perf, workload):
    done = tool("record", "--off-cpu", workload("spike.c"), "sleep", 10, 5)
    wall = tool.folded("--wall")
    if "no stacks" in done.stderr:
        assert "CAP_PERFMON" in done.stderr
        assert sum(span for stack, span in wall.items() if "[blocked]" in stack) > 50e6
    else:
        began, ended = map(float, re.search(r"request 5: (\S+) to (\S+)", done.stderr).groups())
        stalled = sum(span for stack, span in wall.items() if "stall_sleep" in stack and is_whole(stack))
        assert 45e6 < stalled < (ended - began) * 1e9 + 2e6
    assert "SWITCH OUT" in perf("script", "-f", "--show-switch-events").stdout


@pytest.mark.parametrize("offset", [100000, -1])
def test_a_recorder_in_a_time_namespace_uses_the_kernels_clock(ringside, root, offset):
    unshare = Program("/usr/bin/unshare")
    if unshare("-Tf", "true", status=None).returncode:
        pytest.skip("cannot make a time namespace here")
    before = time.monotonic_ns()
    unshare("-Tf", f"--monotonic={offset}", ringside.path, "record", "--no-names", "--off-cpu", "sleep", 0.05)
    assert before < int(notes(ringside)["start_time"]) < time.monotonic_ns()
    assert sum(ringside.folded("--wall").values()) > 49e6


@pytest.mark.threaded
def test_a_thread_that_is_asleep_throughout_is_seen(tool, workload):
    with running(Program(workload("threads.c"), tool.user), 3, 60) as target:
        tasks = f"/proc/{target.pid}/task"
        wait_until(lambda: [state_of(tid) for tid in os.listdir(tasks)].count("S") == 3, "the threads to sleep")
        done = tool("record", "--off-cpu", "-p", target.pid, "sleep", 0.2)
        sleepers = set(os.listdir(tasks)) - {str(target.pid)}
    wall, facts = tool.folded("--wall", "--tid", ",".join(sleepers)), notes(tool)
    place = "[blocked]" if "no stacks" in done.stderr else "idle"
    assert share(wall, lambda stack: place in stack and is_whole(stack)) > 0.95
    assert sum(wall.values()) == pytest.approx(3 * (int(facts["end_time"]) - int(facts["start_time"])), rel=0.01)


def test_the_waker_is_named(ringside, root, perf):
    with running(Program("/bin/cat"), **PIPES) as target:
        wait_until(lambda: state_of(target.pid) == "S", "cat to wait")
        with recorder(ringside, "--off-cpu", "-p", target.pid) as record:
            target.communicate("wake up")
            if "wakers are not named" in record.finish():
                pytest.skip("this kernel has no sched:sched_waking")
    wakings = [line for line in perf("script", "-G").stdout.splitlines() if f"pid={target.pid} " in line]
    assert wakings[0].split()[:2] == [Path("/proc/self/comm").read_text().strip(), str(os.getpid())]
