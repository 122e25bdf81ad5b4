"""What call:, slow: and event: do about a function that is called too often to trap every call."""

import re
import sys

import flight_fixtures
import pytest
from flight_fixtures import SECOND, notes, only_snapshot, snapshots

either_user = flight_fixtures.either_user

MILLISECOND = SECOND // 1000
LIMIT = "slow:handle:200ms"


def fly(tool, *args):
    done = tool("flight", "--dir", "d", *args)
    if "may miss calls" in done.stderr:
        pytest.skip(f"no hardware breakpoints: {done.stderr.splitlines()[-1]}")
    return done


def the_stall(tool, done):
    """The notes of the only snapshot, whose call must lie within the stall, and the stall's length."""
    began, ended = (float(text) * SECOND for text in re.search(r"stall (\S+) (\S+)", done.stdout).groups())
    facts = notes(tool, only_snapshot())
    assert began - MILLISECOND <= facts["trigger.start"] < facts["trigger.time"] <= ended + MILLISECOND
    assert facts["trigger.time"] - facts["trigger.start"] >= 200 * MILLISECOND
    return facts, ended - began


@pytest.mark.parametrize("threads, stall", [(1, "cpu"), (1, "sleep"), (12, "sleep")])
def test_a_stall_among_many_calls_is_caught_and_idleness_is_not(either_user, workload, threads, stall):
    done = fly(either_user, "--burst", "0", "--on", LIMIT, "--", workload("hot_calls.c"), threads, stall, "hot:3",
               "idle:300", "hot:1", "stall:500", "hot:1")
    assert done.stderr.count("only some are timed") == 1
    assert the_stall(either_user, done)[0]["trigger.limited"] == LIMIT


def test_a_stall_is_caught_without_samples_to_go_by(ringside, can_record, workload):
    program = workload("hot_calls.c", "-fno-omit-frame-pointer")
    done = fly(ringside, "--call-graph", "fp", "--on", LIMIT, "--", program, 1, "cpu", "hot:20", "stall:500", "hot:1")
    the_stall(ringside, done)


def test_every_call_is_timed_again_once_they_are_rare(ringside_as_user, user_can_record, workload):
    done = fly(ringside_as_user, "--window", "400ms", "--on", LIMIT, "--", workload("hot_calls.c"), 1, "cpu", "hot:5",
               "idle:2800", "stall:210")
    assert "only some are timed" in done.stderr
    facts, length = the_stall(ringside_as_user, done)
    assert "trigger.limited" not in facts
    assert facts["trigger.time"] - facts["trigger.start"] >= min(length, 210 * MILLISECOND) - MILLISECOND


def test_rare_calls_are_all_timed(ringside, can_record, workload):
    done = fly(ringside, "--on", LIMIT, "--", workload("hot_calls.c"), 1, "sleep", "cool:10", "stall:210")
    assert "only some" not in done.stderr
    the_stall(ringside, done)


@pytest.mark.parametrize("trigger", ["call:handle", "event:page-faults"])
def test_a_flood_gives_one_snapshot_and_a_warning(ringside, can_record, workload, trigger):
    faults = [sys.executable, "-c", "for _ in range(5): b'x' * (40 << 20)"]
    command = [workload("hot_calls.c"), 1, "cpu", "hot:200"] if trigger.startswith("call") else faults
    done = fly(ringside, "--burst", "20s", "--on", trigger, "--", *command)
    assert done.stderr.count("only some hits are seen") == 1 and only_snapshot()
    assert int(re.search(r"(\d+) later trigger", done.stderr)[1]) < 10000


def test_call_fires_again_after_a_flood(ringside, can_record, workload):
    fly(ringside, "--on", "call:handle", "--", workload("hot_calls.c"), 1, "cpu", "hot:5", "idle:1900", "cool:1")
    assert len(snapshots()) == 2


@pytest.mark.parametrize("time", ["20", "0.5", " 20 "])
def test_a_limit_needs_a_unit(ringside, time):
    message = ringside("flight", "--dir", "d", "--on", f"slow:ns::f@libx:{time}", "--", sys.executable, status=2).stderr
    assert f"write slow:ns::f@libx:{time.strip()}ms" in message
