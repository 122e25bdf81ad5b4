"""An ordinary user's crash stacks without ptrace: right, or absent and said to be. And ptrace, for those who ask."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from flight_fixtures import flying, notes, only_snapshot, running, samples
from harness import Program, wait_until
from recording import state_of


@pytest.fixture
def user(ringside_as_user, user_can_record):
    return ringside_as_user


def crash(tool):
    """Where the snapshot says that its crash stack came from, and the names of its last sample."""
    facts, found = notes(tool, only_snapshot()), samples(tool, only_snapshot())
    assert facts["trigger.stack"] == "none" or found[-1]["time"] == facts["trigger.time"]
    return facts["trigger.stack"], [(name or "").removesuffix(".cold") for name in found[-1]["names"]] if found else []


def tracer_of(pid):
    return int(Path(f"/proc/{pid}/status").read_text().split("TracerPid:")[1].split()[0])


@pytest.mark.parametrize("flags", [(), ("-static",)])
def test_a_write_is_whole_and_nothing_traces(user, workload, flags):
    assert user("flight", "--dir", "d", "--", workload("undisturbed.c", *flags), "write").stdout == "1048576 0\n"


@pytest.mark.parametrize("flags", [(), ("--ptrace",), ("--no-ptrace",)])
def test_a_thread_may_exec(user, workload, flags):
    user("flight", "--dir", "d", *flags, "--", workload("undisturbed.c"), "exec", workload("last_act.c"), "segv",
         status=139, timeout=20)
    assert crash(user)[1][:3] == ["segv", "dies", "main"]


@pytest.mark.parametrize("where", ["main", "thread", "child"])
@pytest.mark.parametrize("how, number, source", [
    ("segv", signal.SIGSEGV, "fault"), ("bus", signal.SIGBUS, "fault"),
    ("aborts", signal.SIGABRT, "raise"), ("asserts", signal.SIGABRT, "raise")])
def test_a_crash_in_the_first_moments_has_its_stack(user, workload, where, how, number, source):
    user("flight", "--dir", "d", "--", workload("last_act.c"), how, where,
         status=0 if where == "child" else 128 + number)
    found, names = crash(user)
    assert (found, notes(user, only_snapshot())["trigger.signal"]) == (source, number)
    assert names[names.index(how) + 1] == "dies" and "[truncated]" not in names
    assert names[0] == how if source == "fault" else "abort" in names


@pytest.mark.parametrize("how", ["segv", "aborts"])
def test_an_attached_process_has_its_stack(user, workload, how):
    with running(Program(workload("last_act.c"), user.user), how, "input", stdin=subprocess.PIPE) as target:
        with flying(user, "-p", target.pid) as recorder:
            assert tracer_of(target.pid) == 0
            target.stdin.close()
            assert recorder.wait(20) == 0
    assert how in crash(user)[1]


@pytest.mark.parametrize("where", ["main", "thread"])
def test_an_overflow_shows_its_recursion(user, workload, where):
    user("flight", "--dir", "d", "--", workload("last_act.c"), "overflows", where, status=139)
    found, names = crash(user)
    assert found == "fault" and [name for name in names if name != "[inferred]"][:5] == ["overflows"] * 5


def test_root_has_an_overflows_recursion_from_its_samples(ringside, root, workload):
    ringside("flight", "--dir", "d", "-F", 4000, "--", workload("last_act.c"), "overflows", "main", status=139)
    found, names = crash(ringside)
    assert found == "signal" and [name for name in names if name != "[inferred]"][:5] == ["overflows"] * 5


def test_an_abort_shares_the_breakpoints_with_slow(user, workload):
    user("flight", "--dir", "d", "--on", "slow:decoy:1s", "--", workload("last_act.c"), "aborts", status=134)
    assert crash(user)[0] == "raise"


def test_an_assertion_needs_no_breakpoint(user, workload):
    calls = [word for name in ("segv", "bus", "traps", "decoy") for word in ("--on", f"call:{name}")]
    done = user("flight", "--dir", "d", "--on", "crash", *calls, "--", workload("last_act.c"), "asserts", status=134)
    found, names = crash(user)
    assert found == "abort" or os.uname().machine != "x86_64"  # others have more breakpoints
    assert names[names.index("asserts") + 1] == "dies"
    assert "may miss calls" not in done.stderr


@pytest.mark.parametrize("how, flags", [
    ("after_completed_fault", ()), ("after_running", ()), ("after_running", ("--call-graph", "fp")),
    ("after_sleeping", ()), ("after_other_raise", ()), ("after_storm", ())])
def test_no_other_stack_passes_for_the_crash(user, workload, how, flags):
    done = user("flight", "--dir", "d", *flags, "--", workload("last_act.c"), how, status=None)
    assert crash(user)[0] == "none" and "stack unknown" in done.stderr


def test_ptrace_sees_what_is_no_page_fault(user, workload):
    done = user("flight", "--dir", "d", "--", workload("last_act.c"), "traps", status=None)
    assert crash(user)[0] == "none" and "--ptrace sees this signal" in done.stderr
    assert user("report", only_snapshot()).stdout.splitlines()[2] == signal.strsignal(done.returncode - 128)
    only_snapshot().unlink()
    user("flight", "--dir", "d", "--ptrace", "--", workload("last_act.c"), "traps", status=done.returncode)
    found, names = crash(user)
    assert (found, names[:2]) == ("signal", ["traps", "dies"])


@pytest.mark.parametrize("how, message", [("segv_when_calm", "page faults come too fast"),
                                          ("raises_often", "calls raise() too often")])
def test_a_high_cost_is_cut_and_announced(user, workload, how, message):
    done = user("flight", "--dir", "d", "--", workload("last_act.c"), how, status=139)
    assert done.stderr.count(message) == 1
    assert crash(user)[1][:2] == ["segv", how]


@pytest.mark.parametrize("stopped", [False, True])
def test_killing_the_recorder_frees_a_traced_process(user, workload, stopped):
    with running(Program(workload("last_act.c"), user.user), "lives", "input", stdin=subprocess.PIPE) as target:
        if stopped:
            target.send_signal(signal.SIGSTOP)
            wait_until(lambda: state_of(target.pid) == "T", "the program to stop")
        with flying(user, "--ptrace", "-p", target.pid) as recorder:
            if not tracer_of(target.pid):
                pytest.skip("this user may not attach with ptrace")
            recorder.kill()
        wait_until(lambda: not tracer_of(target.pid), "the tracer to leave")
        wait_until(lambda: state_of(target.pid) == ("T" if stopped else "S"), "the state that it had")
        os.kill(target.pid, signal.SIGCONT)
        target.stdin.close()
        assert target.wait(20) == 0
