"""--off-cpu on a program that switches too often for a stack at each switch."""

import os
import struct

import pytest
from flight_fixtures import only_snapshot
from harness import share

ROUNDS = 30000
MILLISECOND = 10**6


@pytest.fixture
def ping_pong(workload):
    return ["taskset", "-c", min(os.sched_getaffinity(0)), workload("ping_pong.c"), ROUNDS]


def napping(stacks):
    return sum(span for stack, span in stacks.items() if "long_nap" in stack and "main" in stack)


@pytest.mark.unsanitized
def test_few_waits_get_stacks_and_all_are_placed(ringside, root, ping_pong):
    done = ringside("record", "--off-cpu", "--", *ping_pong[:-1], 2 * ROUNDS)
    if "only some of the shortest waits" not in done.stderr:
        assert ringside.info()["duration"] > 4000 * MILLISECOND
        pytest.skip("the machine is too busy for the program to switch that often")
    facts, stacks = ringside.info(), ringside.folded("--wall")
    if "lost_records" in facts["notes"]:
        pytest.skip("the machine is too busy for the recorder to keep up")
    assert facts["records"]["SWITCH"] >= 4 * ROUNDS
    assert 75 * MILLISECOND <= napping(stacks) <= facts["duration"] / 2
    assert share(stacks, lambda stack: "ask" in stack) > 0.2 < share(stacks, lambda stack: "answer" in stack)
    assert "are placed by those that did" in ringside("report", "--wall").stdout


def test_slow_spares_the_waits_and_still_finds_the_long_one(ringside, root, ping_pong):
    done = ringside("flight", "--dir", "d", "--on", "slow:long_nap:60ms", "--", *ping_pong[:-1], ROUNDS // 3)
    assert "only some of the shortest waits" in done.stderr
    assert napping(ringside.folded("--wall", path=only_snapshot())) >= 75 * MILLISECOND


def test_rare_waits_cost_nothing_to_speak_of(ringside, can_record, ping_pong):
    assert "context switches" not in ringside("record", "--off-cpu", "--", *ping_pong[:-1], 200).stderr


def test_a_cut_file_keeps_its_events_names_and_roles(ringside, root, ping_pong, scratch):
    ringside("record", "--off-cpu", "-o", "whole.data", "--", *ping_pong[:-1], 200)
    data = (scratch / "whole.data").read_bytes()
    start, size = struct.unpack_from("=QQ", data, 40)
    (scratch / "perf.data").write_bytes(data[: start + size - 1])
    whole, cut = ringside.info("whole.data"), ringside.info()
    assert [event["name"] for event in cut["events"]] == [event["name"] for event in whole["events"]]
    assert cut["samples"] == whole["samples"]
    assert sum(ringside.folded().values()) == sum(ringside.folded("-i", "whole.data").values())
    warnings = ringside("report").stderr
    assert "is cut short" in warnings and "was not finished" not in warnings
