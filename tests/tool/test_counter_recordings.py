"""Recordings of real PMUs: an event for each kind of core, and periods that vary."""

import json
import random
import re
import shutil
from pathlib import Path

import pytest
from counters import HARDWARE, write
from harness import Program

STEADY = 3_000_000
CYCLES = [("cycles:P", HARDWARE, 0)]
INTEL = [("cpu_atom/cycles/P", HARDWARE, 8 << 32), ("cpu_core/cycles/P", HARDWARE, 4 << 32)]
MACHINES = {
    "intel": INTEL,
    "old perf": [("cpu_core/cycles:P/", HARDWARE, 4 << 32), ("cpu_atom/cycles:P/", HARDWARE, 10 << 32)],
    "arm": [("armv8_cortex_a53/cycles/P", HARDWARE, 8 << 32), ("armv8_cortex_a72/cycles/P", HARDWARE, 9 << 32)],
    "arm, by PMU": [("armv9_cortex_a510/cycles/P", 8, 0x11), ("armv9_cortex_x2/cycles/P", 9, 0x11)],
}
START, WORK = ("app", "[main]", "[startup]"), ("app", "[main]", "[work]")


def two_kinds(work):
    return [(0, "startup", STEADY)] * 20 + [(1, "work", STEADY)] * work


def short_threads(work=100):
    """Each thread's first samples, a burst of tiny periods, fall in its start-up."""
    return [(0, "startup", period) for period in (1, 1, 3, 21, 150, 1100)] * 50 + [(0, "work", STEADY)] * work


def exported(ringside, name):
    return ringside("export", "--format", name, "-o", "-").stdout


def pprof_columns(ringside):
    if not shutil.which("go"):
        pytest.skip("go is not installed")
    ringside("export", "-o", "out.pb.gz")
    raw = Program(shutil.which("go"))("tool", "pprof", "-raw", "out.pb.gz").stdout
    names, rows = re.search(r"^Samples:\n(.*)\n((?s:.*))^Locations", raw, re.M).groups()
    values = [map(int, row.split()) for row in re.findall(r"^([ \d]+):", rows, re.M)]
    return dict(zip(names.split(), zip(*values)))


@pytest.mark.parametrize("machine", MACHINES)
def test_kinds_of_core_are_one_event(ringside, machine):
    events = MACHINES[machine]
    write("perf.data", events, two_kinds(300))
    report = ringside.json("report", "--no-children", "--sort", "dso")
    assert [(event["name"], event["samples"], event["parts"]) for event in report["events"]] == [
        ("cycles:P", 320, [name for name, _, _ in events])
    ]
    assert [(row["event"], row["dso"], row["samples"]) for row in report["rows"]] == [
        ("cycles:P", "work", 300),
        ("cycles:P", "startup", 20),
    ]
    assert ringside.folded() == ringside.folded("--event", "cycles") == {START: 20, WORK: 300}
    assert "alone" not in ringside("export", "-o", "out.svg").stderr

    assert ringside.folded("--event", events[1][0]) == {WORK: 300}
    assert ringside.samples_by("dso", "--event", events[0][0]) == {"startup": 20}
    assert [(event["name"], event["samples"], event["part_of"]) for event in ringside.info()["events"]] == [
        (events[0][0], 20, "cycles:P"),
        (events[1][0], 300, "cycles:P"),
    ]
    assert sum(ringside.folded("--wall").values()) == 320 * 10**6


def test_only_what_counts_the_same_is_joined(ringside):
    instructions = [("cpu_atom/instructions/", HARDWARE, 8 << 32 | 1),
                    ("cpu_core/instructions/", HARDWARE, 4 << 32 | 1)]
    write("perf.data", INTEL + instructions + INTEL + CYCLES, [(i, "work", 1 << i) for i in range(7)])
    found = [(event["name"], event["period"]) for event in ringside.json("report")["events"]]
    assert found == [("cycles:P", 3), ("instructions", 12), ("cycles:P", 48), ("cycles:P", 64)]

    write("perf.data", [(None, kind, config) for _, kind, config in INTEL], two_kinds(300))
    assert ringside.folded("--event", "cycles") == {START: 20, WORK: 300}


def test_diff_sees_every_kind_of_core(ringside):
    write("perf.data.old", INTEL, two_kinds(300))
    write("perf.data", INTEL, two_kinds(900))
    assert "[work] grew by 187.50%" in ringside("diff", "--fail-above", "5%", status=1).stderr
    write("perf.data", CYCLES, [(0, function, period) for _, function, period in two_kinds(300)])
    assert ringside("diff", "--fail-above", "50%").stderr == ""


def test_merged_machines_have_one_event(ringside):
    for i, events in enumerate(MACHINES.values()):
        write(f"{i}.data", events, two_kinds(30))
    write("plain.data", CYCLES, [(0, "work", STEADY)] * 5)
    assert "of its own" not in ringside("merge", "-o", "all", *sorted(Path().glob("*.data"))).stderr
    assert ringside.folded(path="all") == {START: 80, WORK: 125}
    assert ringside.folded("--event", "cpu_atom", path="all") == {START: 20, WORK: 30}


def test_folded_counts_follow_periods_and_keep_their_scale(ringside):
    write("perf.data", CYCLES, short_threads() + [(0, "other", STEADY // 2)] * 50)
    assert ringside.folded() == {WORK: 360, ("app", "[main]", "[other]"): 90}
    assert ringside.folded("--period")[START] == 50 * 1276


def test_timelines_follow_periods(ringside):
    write("perf.data", CYCLES, short_threads())
    weights = json.loads(exported(ringside, "firefox"))["threads"][0]["samples"]["weight"]
    assert sum(weights[:300]) < 0.1 and sum(weights) == pytest.approx(400, abs=0.1)

    trace = json.loads(exported(ringside, "trace"))["traceEvents"]
    lengths = {name: sum(each["dur"] for each in trace if each["name"] == name) for name in ("[startup]", "[work]")}
    assert lengths["[startup]"] < 700 and lengths["[work]"] == pytest.approx(100_000, rel=0.01)


def test_the_noise_of_a_diff_is_that_of_the_large_periods(ringside):
    def recording(path, count):
        burst = [(0, "work", 3)] * 5000
        write(path, CYCLES, random.Random(count).sample(burst + [(0, "work", STEADY)] * count, 5000 + count))

    recording("perf.data.old", 100)
    recording("perf.data", 115)
    assert ringside.json("diff")["total"]["verdict"] == "noise"
    recording("perf.data", 200)
    assert ringside.json("diff")["total"]["verdict"] == "slower"


def test_pprof_has_cpu_time_for_cycles(ringside):
    write("perf.data", INTEL, short_threads() + [(1, "other", STEADY)] * 50)
    columns = pprof_columns(ringside)
    assert list(columns) == ["samples/count", "cycles_P/count", "cpu/nanoseconds[dflt]"]
    assert sorted(columns["cpu/nanoseconds[dflt]"]) == pytest.approx([0, 50e6, 100e6], abs=1e5)

    write("perf.data", [("cpu/event=0xc0/u", 4, 0xC0), ("instructions:u", HARDWARE, 1)], two_kinds(3))
    assert list(pprof_columns(ringside)) == ["samples/count", "cpu_event=0xc0_u/count[dflt]", "instructions_u/count"]
