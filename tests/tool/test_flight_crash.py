"""The crash trigger: one snapshot, ending at the fault, and a program that behaves as it does without us."""

import os
import resource
import signal
import subprocess
from pathlib import Path

import flight_fixtures
import pytest
from flight_fixtures import SECOND, flying, notes, only_snapshot, running, samples, snapshots, take
from harness import Program, wait_until
from recording import state_of

either_user = flight_fixtures.either_user


def test_the_last_second_of_crash_c(either_user, workload, perf):
    done = either_user("flight", "--dir", "d", "--window", "1s", "--", workload("crash.c"), 1, status=139)
    path = only_snapshot()
    found, facts = samples(either_user, path), notes(either_user, path)
    assert found[-1]["names"][:2] == ["do_crash", "main"] and found[-1]["names"][-1] == "_start"
    assert (facts["trigger"], facts["trigger.signal"], facts["window"]) == ("crash", signal.SIGSEGV, SECOND)
    assert found[-1]["time"] == facts["trigger.time"] == facts["end_time"]
    # The program goes by the clock on the wall, and says for how long it could not be sampled.
    doubt = 0.1 + float(done.stdout)
    steady, last_words = ([one["time"] for one in found if name in one["names"]] for name in ("steady", "last_words"))
    assert facts["start_time"] <= steady[0] and steady[-1] < last_words[0]
    assert (steady[-1] - steady[0]) / SECOND == pytest.approx(0.8, abs=doubt)
    assert (last_words[-1] - last_words[0]) / SECOND == pytest.approx(0.2, abs=doubt)
    assert sum(count for stack, count in either_user.folded(path=path).items() if stack[-1] == "do_crash") == 1
    opening = either_user("report", path).stdout.splitlines()[2:4]
    assert opening == [f"Segmentation fault in thread {facts['trigger.tid']}", "    do_crash < main"]
    lines = perf("script", "-f", "-i", path, "-G", "-F", "ip,sym").stdout.splitlines()
    assert len(lines) == len(found) and "do_crash" in lines[-1]


@pytest.mark.parametrize("how, number, frames", [
    ("aborts", signal.SIGABRT, ["abort", "aborts", "main"]),
    ("calls_null", signal.SIGSEGV, ["calls_null", "main"]),
    ("overflows", signal.SIGSEGV, ["overflows", "overflows"]),
    ("terminates", signal.SIGTERM, ["terminates", "main"]),
    ("raises_again", signal.SIGSEGV, ["segv", "main"]),
    ("thread", signal.SIGSEGV, ["segv"]),
    ("threads", signal.SIGSEGV, ["segv"]),
])
def test_each_death_gives_one_snapshot(either_user, workload, how, number, frames):
    either_user("flight", "--dir", "d", "--on", "exit", "--", workload("dying.c"), how, status=128 + number)
    path = only_snapshot()
    assert notes(either_user, path)["trigger.signal"] == number
    names = iter(samples(either_user, path)[-1]["names"])
    assert all(any(name and name.startswith(frame) for name in names) for frame in frames)


@pytest.mark.parametrize("how, code", [("recovers", 5), ("exits", 0), ("waits", 0)])
def test_what_is_no_crash_gives_none(either_user, workload, how, code):
    either_user("flight", "--dir", "d", "--", workload("dying.c"), how, status=code)
    assert not snapshots()


@pytest.mark.parametrize("how, numbers", [("child_aborts", [signal.SIGABRT]), ("child_terminates", [])])
def test_a_childs_death_counts_only_if_it_dumps_core(either_user, workload, how, numbers):
    if numbers and either_user.user and tuple(map(int, os.uname().release.split(".")[:2])) < (6, 15):
        pytest.skip("before Linux 6.15 an ordinary user cannot learn how another's child ended")
    with flying(either_user, "--", workload("dying.c"), how, stdin=subprocess.PIPE) as recorder:
        print(file=recorder.stdin, flush=True)
        assert [recorder.stdout.readline() for _ in range(2)] == ["ready\n", "forked\n"]
        take(either_user).unlink()  # the recorder has now heard of the child
        recorder.stdin.close()
        assert recorder.wait(20) == 0
    assert [notes(either_user, path)["trigger.signal"] for path in snapshots()] == numbers


@pytest.mark.parametrize("how", ["thread", "killed"])
def test_a_process_that_already_runs(either_user, workload, how):
    program = Program(workload("dying.c"), either_user.user)
    with running(program, how, stdin=subprocess.PIPE) as target:
        target.stdout.readline()
        with flying(either_user, "-p", target.pid) as recorder:
            target.kill() if how == "killed" else target.stdin.close()
            assert recorder.wait(20) == 0
        number = -target.wait()
    assert number == (signal.SIGKILL if how == "killed" else signal.SIGSEGV)
    assert notes(either_user, only_snapshot())["trigger.signal"] == number
    if how == "thread":
        assert samples(either_user, only_snapshot())[-1]["names"][0] == "segv"


def test_without_ptrace_there_is_still_a_snapshot(ringside_as_user, user_can_record, workload):
    ringside_as_user("flight", "--dir", "d", "--no-ptrace", "--", workload("dying.c"), "segv", status=139)
    assert any("alive" in sample["names"] for sample in samples(ringside_as_user, only_snapshot()))


def test_no_crash_turns_it_off(ringside, can_record, workload):
    ringside("flight", "--dir", "d", "--no-crash", "--", workload("dying.c"), "segv", status=139)
    assert not snapshots()


def test_the_core_dump_is_written(either_user, workload):
    def allow_cores():
        resource.setrlimit(resource.RLIMIT_CORE, (resource.getrlimit(resource.RLIMIT_CORE)[1],) * 2)

    Program(workload("dying.c"), either_user.user)("segv", status=-signal.SIGSEGV, preexec_fn=allow_cores)
    cores = list(Path().glob("core*"))
    if not cores:
        pytest.skip("this machine writes no core file to the working directory")
    cores[0].unlink()
    either_user("flight", "--dir", "d", "--", workload("dying.c"), "segv", status=139, preexec_fn=allow_cores)
    assert next(Path().glob("core*")).read_bytes()[:4] == b"\x7fELF"


def test_a_program_with_leak_sanitizer_is_left_alone(ringside_as_user, user_can_record, workload):
    program = workload("dying.c", "-fsanitize=address")
    done = ringside_as_user("flight", "--dir", "d", "--ptrace", "--", program, "exits")
    assert "LeakSanitizer, which fails under ptrace" in done.stderr


def children(pid):
    return [int(word) for path in Path(f"/proc/{pid}/task").glob("*/children") for word in path.read_text().split()]


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP])
def test_the_program_runs_on_without_its_recorder(either_user, workload, fate):
    script = f"echo started; read line; {workload('dying.c')} waits; echo survived $?"
    with flying(either_user, "--on", "call:read", "--", "sh", "-c", script, stdin=subprocess.PIPE) as recorder:
        assert recorder.stdout.readline() == "started\n"
        recorder.send_signal(fate)
        recorder.stdin.close()
        assert [recorder.stdout.readline() for _ in range(2)] == ["ready\n", "survived 0\n"]
        recorder.send_signal(signal.SIGCONT)


def test_job_control_works_under_the_tracer(ringside_as_user, user_can_record, workload):
    with flying(ringside_as_user, "--ptrace", "--", workload("dying.c"), "segv", stdin=subprocess.PIPE) as recorder:
        recorder.stdout.readline()
        (target,) = (pid for pid in children(recorder.pid) if Path(f"/proc/{pid}/comm").read_text() == "dying\n")
        os.kill(target, signal.SIGSTOP)
        wait_until(lambda: state_of(target) in "tT", "the program to stop")
        recorder.stdin.close()
        assert ringside_as_user.json("snapshot", "--dir", "d", "--status")["snapshots"] == 0
        assert state_of(target) in "tT"
        os.kill(target, signal.SIGCONT)
        assert recorder.wait(20) == 139
    assert samples(ringside_as_user, only_snapshot())[-1]["names"][0] == "segv"


def test_ending_the_recorder_is_no_crash(either_user):
    with flying(either_user, "--", "sleep", "60") as recorder:
        pass
    assert recorder.returncode == 128 + signal.SIGTERM
    assert not snapshots()
