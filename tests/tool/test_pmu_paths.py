"""Each command's main path with the default event on a machine that has counters, where that event is cycles."""

import gzip
from pathlib import Path

import pytest
from flight_fixtures import flying, take
from harness import share, wait_until
from recording import assert_burn_is_whole

pytest_plugins = ["fake_pmu", "record_fixtures"]


def test_a_recording_of_cycles_goes_through_every_reader(on_pmu, tool, burn):
    tool = on_pmu(tool=tool)
    assert "cpu-clock" not in tool("record", burn, 0.3).stderr
    info = tool.info()
    assert [event["name"].removesuffix(":u") for event in info["events"]] == ["cycles"]
    assert share(tool.samples_by("sym"), lambda name: name == "heavy") == pytest.approx(0.75, abs=0.15)
    assert "heavy" in tool("report").stdout
    assert tool("script").stdout.count(" cycles") == info["samples"]
    assert_burn_is_whole(tool.folded())
    for kind in "html", "svg", "pprof", "firefox", "speedscope", "trace":
        tool("export", "--format", kind, "-o", kind)
        written = Path(kind).read_bytes()
        assert kind == "html" or b"heavy" in (gzip.decompress(written) if written[:2] == b"\x1f\x8b" else written)
    tool("merge", "-o", "twice.data", "perf.data", "perf.data")
    assert tool.info("twice.data")["samples"] == 2 * info["samples"]
    tool("diff", "perf.data", "perf.data", "--fail-above", "5%")
    assert "heavy grew" in tool("diff", "perf.data", "twice.data", "--fail-above", "5%", status=1).stderr


def test_perf_reads_a_recording_of_cycles(on_pmu, each_perf, burn):
    on_pmu()("record", burn, 0.1)
    report = each_perf("report", "-f", "--stdio", "-g", "none", "--no-children").stdout
    assert "event 'cycles" in report and "heavy" in report


def test_wall_time_comes_from_cycles_too(on_pmu, burn):
    tool = on_pmu()
    tool("record", "--off-cpu", burn, 0.2)
    assert "heavy" in tool("report", "--wall").stdout


def test_flight_keeps_cycles(on_pmu, tool, burn):
    tool = on_pmu(tool=tool)
    with flying(tool, burn, 30):
        path = wait_until(lambda: "heavy" in tool.samples_by("sym", path=(taken := take(tool))) and taken, "samples")
    assert tool.info(path)["events"][0]["name"].startswith("cycles")
    assert_burn_is_whole(tool.folded(path=path))


def test_top_shows_cycles(on_pmu, burn):
    shown = on_pmu()("top", "--stdio", "-d", 0.1, "--", burn, 0.4).stdout
    assert "cycles" in shown and "heavy" in shown


def test_stat_list_and_doctor_find_the_counters(on_pmu, tool, burn):
    tool = on_pmu(tool=tool)
    values, _ = tool.counts(burn, 0.1)
    assert int(values["cycles"]) == pytest.approx(float(values["task-clock"]) * 1e6, rel=0.2)
    assert int(values["instructions"]) > 0
    assert "cpu/instructions/" in tool("list").stdout
    assert tool.json("doctor")["can"]["counters"]["verdict"] == "yes"
