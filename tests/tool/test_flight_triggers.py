"""call:, slow:, cpu:, every:, exit and events."""

import os
import re
import signal
import subprocess
import time

import flight_fixtures
import pytest
from flight_fixtures import SECOND, flying, notes, only_snapshot, running, samples, snapshots, status
from harness import Program, wait_until
from recording import pause, state_of

either_user = flight_fixtures.either_user

MILLISECOND = SECOND // 1000
WAYS = ["plain", "recursive", "throwing", "jumping", "tail_calling", "branching", "thread", "fork"]


def fly(tool, *args, **options):
    done = tool("flight", "--dir", "d", *args, **options)
    if "may miss calls" in done.stderr and "no hardware breakpoint left" not in done.stderr:
        pytest.skip(f"no hardware breakpoints: {done.stderr.splitlines()[-1]}")
    return done


def function_of(way):
    return "plain" if way in ("thread", "fork") else way


@pytest.mark.parametrize("stall", ["cpu", "sleep", "lock"])
def test_the_stall_of_spike_c(ringside, root, workload, stall):
    done = fly(ringside, "--burst", "20s", "--on", "slow:handle_request:40ms", "--", workload("spike.c"), stall, 40, 0)
    path = only_snapshot()
    facts = notes(ringside, path)
    # The first request is the slow one, so whatever else a busy machine delays is part of its burst.
    began, ended = (float(text) * SECOND for text in re.search(r"request 0: (\S+) to (\S+)", done.stderr).groups())
    assert facts["trigger"] == "slow:handle_request:40ms"
    assert began - MILLISECOND <= facts["trigger.start"] < facts["trigger.time"] <= ended + MILLISECOND
    stacks = ringside.folded("--wall", path=path)
    stalled = sum(span for stack, span in stacks.items() if f"stall_{stall}" in stack and "handle_request" in stack)
    assert 40 * MILLISECOND <= stalled <= facts["trigger.time"] - facts["trigger.start"] + 2 * MILLISECOND


def test_an_ordinary_user_times_calls_and_waits(ringside_as_user, user_can_record, workload):
    fly(ringside_as_user, "--on", "slow:handle_request:40ms", "--", workload("spike.c"), "sleep", 5, 0)
    stacks = ringside_as_user.folded("--wall", path=only_snapshot())
    assert sum(span for stack, span in stacks.items() if stack[-1] == "[blocked]") >= 50 * MILLISECOND


@pytest.mark.parametrize("way", WAYS)
def test_only_the_slow_call_fires(ringside_as_user, user_can_record, workload, way):
    trigger = f"slow:{function_of(way)}:200ms"
    done = fly(ringside_as_user, "--burst", "0", "--on", trigger, "--", workload("calls.cc"), way, "slow", status=7)
    assert done.stdout == "done\n"
    facts = notes(ringside_as_user, only_snapshot())
    assert facts["trigger.time"] - facts["trigger.start"] >= 300 * MILLISECOND
    assert facts["trigger.start"] - facts["start_time"] >= 300 * MILLISECOND


@pytest.mark.parametrize("way", ["throwing", "jumping", "tail_calling"])
def test_unseen_ends_never_fire(ringside, can_record, workload, way):
    fly(ringside, "--on", f"slow:{way}:200ms", "--", workload("calls.cc"), way, status=7)
    assert not snapshots()


@pytest.mark.parametrize("way", ["plain", "tail_calling"])
def test_a_function_in_a_shared_library(ringside_as_user, user_can_record, workload, way):
    library = workload("calls.cc", "-shared", "-fPIC", "-DLIBRARY")
    host = workload("calls.cc", "-DHOST", "-no-pie", library)
    fly(ringside_as_user, "--on", f"slow:{way}@calls:200ms", "--", host, way, "slow", status=7)
    assert only_snapshot()


def test_timing_calls_does_not_preempt_each_one(ringside, can_record, workload):
    calls = 4000
    fly(ringside, "--on", "slow:brief:20s", "--on", "exit", "--", workload("brief_calls.c"), calls)
    assert ringside.info(only_snapshot())["records"].get("SWITCH", 0) < calls


def test_a_call_that_never_returns(ringside, root):
    with flying(ringside, "--window", "400ms", "--on", "slow:clock_nanosleep:100ms", "--", "sleep", "60"):
        wait_until(snapshots, "the hang's snapshot")
    assert any("clock_nanosleep" in ";".join(stack) for stack in ringside.folded("--wall", path=only_snapshot()))


def test_the_very_first_call_is_seen_with_its_stack(either_user, workload):
    fly(either_user, "--on", "call:alive", "--", workload("dying.c"))
    last = samples(either_user, only_snapshot())[-1]
    assert (last["event"], last["names"][:2], last["names"][-1]) == ("call:alive", ["alive", "main"], "_start")


def test_a_burst_of_calls_gives_one_snapshot_with_what_follows(ringside, can_record, workload, each_perf):
    fly(ringside, "--on", "call:normal_work", "--after", "100ms", "--burst", "20s", "--", workload("spike.c"), "cpu",
        300, -1)
    facts, found = notes(ringside, only_snapshot()), samples(ringside, only_snapshot())
    assert facts["end_time"] - facts["trigger.time"] == 100 * MILLISECOND
    inside = [sample["names"] for sample in found if "normal_work" in sample["names"]]
    assert len(inside) > 1 and all(names[-1] == "_start" and "handle_request" in names for names in inside)
    assert len(each_perf("script", "-i", only_snapshot(), "-G", "-F", "tid").stdout.splitlines()) == len(found)


def test_a_library_that_is_loaded_later(ringside, can_record, workload):
    plugin = workload("plugin.c", "-shared", "-fPIC", "-DNAME=plugin_a", "-DSECONDS=60", "-fno-inline", "-fno-ipa-cp")
    with flying(ringside, "--on", f"call:seconds_on@{plugin}", "--", workload("plugin.c"), plugin):
        wait_until(snapshots, "a call in the library")
    assert samples(ringside, snapshots()[0])[-1]["names"][:2] == ["seconds_on", "plugin_a"]


def test_calls_in_a_process_that_already_runs(either_user, workload):
    with running(Program(workload("dying.c"), either_user.user), "recovers", stdin=subprocess.PIPE) as target:
        target.stdout.readline()
        wrong = either_user("flight", "--dir", "d", "--on", "call:recover", "-p", target.pid, status=1)
        assert "did you mean recovers?" in wrong.stderr
        with flying(either_user, "--on", "call:recovers", "-p", target.pid) as recorder:
            target.stdin.close()
            assert (target.wait(), recorder.wait(20)) == (5, 0)
    names = samples(either_user, only_snapshot())[-1]["names"]
    assert names[0] == "recovers" and names[2:4] == ["segv", "main"]


def test_a_missing_function_is_named(ringside, can_record, workload):
    assert "did you mean alive?" in fly(ringside, "--on", "call:alivee", "--", workload("dying.c")).stderr


def test_cpu_fires_once_while_it_stays_high(ringside, can_record):
    with running(Program("sh"), "-c", "read line; while :; do :; done", stdin=subprocess.PIPE) as target:
        wait_until(lambda: state_of(target.pid) == "S", "the shell to wait")
        with flying(ringside, "--burst", "0", "--on", "cpu:1%:500ms", "-p", target.pid):
            wait_until(lambda: status(ringside)["uptime"] > 0.6 * SECOND, "an idle stretch")
            assert not snapshots()
            target.stdin.close()
            wait_until(snapshots, "the snapshot")
            since = status(ringside)["uptime"]
            wait_until(lambda: status(ringside)["uptime"] > since + SECOND // 4, "a busy stretch")
    assert notes(ringside, only_snapshot())["trigger"] == "cpu:1%:500ms"


def test_periodic_snapshots_leave_no_gap_even_when_the_recorder_is_held_up(ringside, can_record):
    with flying(ringside, "--on", "every:100ms", "--", "sleep", "60") as recorder:
        wait_until(snapshots, "the first snapshot")
        pause(recorder)
        time.sleep(0.3)
        enough = len(snapshots()) + 3
        recorder.send_signal(signal.SIGCONT)
        wait_until(lambda: len(snapshots()) >= enough, "more snapshots")
    facts = [notes(ringside, path) for path in snapshots()]
    assert all(later["start_time"] == earlier["end_time"] for earlier, later in zip(facts, facts[1:]))


def test_exit(either_user, workload):
    fly(either_user, "--on", "exit", "--", "sh", "-c", f"{workload('dying.c')}; exit 3", status=3)
    assert any("alive" in sample["names"] for sample in samples(either_user, only_snapshot()))


def test_a_tracepoint_with_a_filter(ringside, root, perf):
    if ringside("stat", "-e", "signal:signal_generate", "true", status=None).returncode:
        pytest.skip("no tracepoints")
    script = "trap : USR1 USR2; kill -USR1 $$; kill -USR2 $$; kill -USR1 $$"
    trigger = f"signal:signal_generate/filter='sig == {int(signal.SIGUSR2)}'/"
    fly(ringside, "--burst", "0", "--on", trigger, "--", "sh", "-c", script)
    assert f"sig={int(signal.SIGUSR2)} " in perf("script", "-i", only_snapshot(), "-G").stdout.splitlines()[-1]


def test_an_event_that_needs_no_privilege(either_user, workload):
    fly(either_user, "--burst", "20s", "--on", "event:page-faults", "--", workload("dying.c"))
    assert samples(either_user, only_snapshot())[-1]["event"] == "page-faults"


def test_a_burst_of_signals_gives_one_snapshot(ringside, can_record):
    with flying(ringside, "--burst", "20s", "--", "sleep", "60") as recorder:
        for count in range(5):
            os.kill(recorder.pid, signal.SIGUSR2)
            wait_until(lambda: snapshots() and status(ringside)["suppressed_triggers"] == count, "the signal")
    assert notes(ringside, only_snapshot())["trigger"] == "SIGUSR2"


@pytest.mark.parametrize("trigger, message", [
    ("crsh", "did you mean 'crash'"),
    ("slow:f", "slow:FUNCTION:20ms"),
    ("slow:ns::f", "slow:FUNCTION:20ms"),
    ("slow:f:20 parsecs", "20 parsecs"),
    ("cpu:90%", "cpu:90%:5s"),
    ("every:0", "at least 10ms"),
    ("call:", "call:FUNCTION"),
    ("exit:now", "write it as exit"),
])
def test_a_wrong_trigger_runs_nothing(ringside, trigger, message):
    assert message in ringside("flight", "--dir", "d", "--on", trigger, "--", "touch", "ran", status=2).stderr
    assert not os.listdir()
