"""The Parquet tables and their queries, on DuckDB. scripts/test-fleet adds the other engines."""

import os
import re
import signal
import socket
import subprocess
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import forged
import pytest
from fake_pmu import on_pmu  # noqa: F401
from fleet_tables import PERIOD, add_known_fleet, fleet, forge_stacks, run_rounds  # noqa: F401
from flight_fixtures import either_user, flying, take  # noqa: F401

MASK = 2**64 - 1
FAULTS = ["-e", "page-faults", "-c", 1]


def add(tool, source, *labels, folder="t"):
    flags = [f"--label={label}" for label in labels]
    return tool("export", "-i", source, "--format", "parquet", "-o", folder, *flags)


def files(folder="t", table="*"):
    return sorted(Path(folder).glob(f"{table}/*/*/*.parquet"))


def stack_id(frames):
    """As docs/fleet.md defines it."""
    result = 0
    for name in frames:
        fnv = 0xCBF29CE484222325
        for byte in name.encode():
            fnv = (fnv ^ byte) * 0x100000001B3 & MASK
        result = result + fnv & MASK
        result = (result ^ result >> 30) * 0xBF58476D1CE4E5B9 & MASK
        result = (result ^ result >> 27) * 0x94D049BB133111EB & MASK
        result ^= result >> 31
    return result - (result >> 63 << 64)


def faults(queries):
    found = {row["name"]: row["self"] for row in queries.rows("top", "t", "--event", "page-faults", "--limit", 99)}
    return found.get("often"), found.get("seldom")


def test_the_tables_hold_what_the_report_does(either_user, fleet, workload):  # noqa: F811
    tool, before = either_user, time.time()
    tool("record", "--off-cpu", "-F", 3000, "--label", "zone=old", "--", workload("split.c"), 0.1)
    after = time.time()
    add(tool, "perf.data", "service=a b/é'", "zone=new")

    assert [path.parts[1::2] for path in files()] == [(t, "service=a%20b%2F%C3%A9%27") for t in ("samples", "stacks")]
    assert {path.stat().st_mode & 0o777 for path in files()} == {0o600}
    assert fleet.folded("t") == tool.folded() and fleet.folded("t", "--event", "wall") == tool.folded("--wall")
    (clock,) = [event for event in tool.info()["events"] if event["name"].startswith("cpu-clock")]
    (row,) = fleet.sql(
        "SELECT host, process, service, labels, unit, recorded_event, sum(samples), sum(value), epoch(min(time)),"
        " epoch(max(time)), bool_and(date = time::DATE AND pid = tid) FROM samples WHERE event = 'cpu' GROUP BY ALL"
    )
    assert row[:5] == (socket.gethostname(), "split", "a b/é'", {"zone": "new", "service": "a b/é'"}, "nanoseconds")
    assert row[5:8] == (clock["name"], clock["samples"], clock["period"])
    assert before < row[8] < row[9] < after and row[10]
    stacks = fleet.sql("FROM stacks")
    assert stacks and all(found == stack_id(frames) for found, frames in stacks)
    assert fleet.sql("SELECT DISTINCT decode(key), decode(value) FROM parquet_kv_metadata('t/*/*/*/*')") == [
        ("ringside.schema", 1)
    ]


@pytest.mark.unsanitized
def test_machines_with_and_without_counters_add_up(ringside, on_pmu, fleet, workload):  # noqa: F811
    for host, tool in ("none", ringside), ("plain", on_pmu("plain")), ("hybrid", on_pmu("hybrid")):
        flags = ["-DSWAP"] if host == "plain" else []
        tool("record", "-F", 3000 if host == "none" else 1000, "--", workload("split.c", *flags), 0.15)
        add(ringside, "perf.data", f"host={host}")
    rows = fleet.sql("SELECT event, unit, recorded_event, sum(value) FROM samples GROUP BY host, 1, 2, 3 ORDER BY host")
    assert [(*row[:2], "cycles" in row[2]) for row in rows] == [("cpu", "nanoseconds", x) for x in (True, False, True)]
    assert all(0.1e9 < row[3] < 0.25e9 for row in rows), rows
    heavy = "SELECT count(DISTINCT host) FROM samples JOIN stacks USING (stack_id) WHERE frames[-1] = 'heavy'"
    assert fleet.sql(f"{heavy} GROUP BY stack_id") == [(3,)]


@pytest.mark.unsanitized
def test_the_heap_goes_in_as_bytes(ringside, can_record, fleet, workload):  # noqa: F811
    ringside("record", "--heap", "--", workload("heap/service.c"), 10, env={**os.environ, "TMPDIR": os.getcwd()})
    add(ringside, "perf.data")
    for event in "heap-allocated", "heap-live", "heap-peak":
        assert fleet.folded("t", "--event", event) == ringside.folded("--event", event)
    assert fleet.sql("SELECT unit, count(DISTINCT time) FROM samples WHERE event = 'heap-live' GROUP BY 1") == [
        ("bytes", 1)
    ]


@pytest.mark.unsanitized
def test_large_tables_and_odd_names(ringside, fleet):  # noqa: F811
    """More rows than a group holds, and more names than two bytes can number."""
    stacks = Counter({(f"f{i % 7}", *["deep"] * (i % 3), f"g{i}"): 1 for i in range(132000)})
    odd = "it's\\{{limit}}"
    flags = forge_stacks(stacks + Counter({(odd, "a;b", "\udcff"): 9}))
    ringside("export", *flags, "--format", "parquet", "-o", "t")
    assert fleet.folded("t") == ringside.folded(*flags)
    assert [row["total"] for row in fleet.rows("history", "t", odd, "--step", "day")] == [9 * PERIOD]


@pytest.mark.threaded
def test_a_recording_is_split_at_midnight(ringside, fleet):  # noqa: F811
    forged.write(*[forged.sample(0x1000, (100 + second) * forged.SECOND) for second in range(10)])
    midnight = 20000 * 86400
    os.utime("perf.data", (midnight + 2, midnight + 2))
    assert "has no date" in add(ringside, "perf.data").stderr
    assert fleet.sql("SELECT date, sum(samples), epoch(min(time)) FROM samples GROUP BY 1 ORDER BY 1") == [
        ("2024-10-03", 7, midnight - 7),
        ("2024-10-04", 3, midnight),
    ]
    assert sum(fleet.folded("t", "--from", "2024-10-04", "--to", "2024-10-04").values()) == 3


def test_writers_never_collide_and_a_failure_adds_nothing(ringside, fleet):  # noqa: F811
    forged.write(forged.sample(0x1000))
    writers = [ringside.start("export", "-q", "--format", "parquet", "-o", "t") for _ in range(6)]
    assert [writer.communicate() for writer in writers] == [("", "")] * 6
    ringside("export", "--format", "parquet", "-o", "t", "--pid", 1)
    assert len(files()) == 14 and fleet.sql("SELECT sum(samples), max(cardinality(labels)) FROM samples") == [(6, 0)]

    Path("u").mkdir()
    Path("u/samples").touch()
    assert "u/samples" in ringside("export", "--format", "parquet", "-o", "u", status=1).stderr and not files("u")


@pytest.mark.parametrize("args, status, message", [
    (["export"], 2, "give -o DIR"),
    (["export", "-o", "t", "--label", "service=" + "s" * 300], 1, "too long"),
    (["export", "-o", "t", "-i", "in.folded"], 1, "with no times"),
    (["record", "true"], 2, "'ringside flight' writes parquet"),
    (["merge", "perf.data"], 2, "lose the dates"),
    (["flight", "--dir", "t", "--max-files", 3, "true"], 2, "--exec"),
    (["flight", "-o", "perf.data", "true"], 1, "cannot write to perf.data"),
])
def test_what_cannot_work_is_refused(ringside, args, status, message):
    forged.write(forged.sample(0x1000))
    Path("in.folded").write_text("main 1\n")
    assert message in ringside(args[0], "--format", "parquet", *args[1:], status=status).stderr


def test_flight_writes_each_sample_once(either_user, fleet, workload):  # noqa: F811
    """Through periodic snapshots, asked-for ones, a stop, and the end."""
    tool, command = either_user, ["--", workload("counted_faults.c")]
    flags = ["--call-graph", "fp"] if tool.user else []
    options = {"folder": "t", "stdin": subprocess.PIPE}
    with flying(tool, "--format", "parquet", "--on", "every:40ms", *FAULTS, *flags, *command, **options) as recorder:
        run_rounds(recorder, 100)
        assert take(tool, folder="t").parts[-4] == "samples"
        recorder.send_signal(signal.SIGSTOP)
        run_rounds(recorder, 20)
        recorder.send_signal(signal.SIGCONT)
        run_rounds(recorder, 30)
    assert len(files(table="samples")) > 2 and faults(fleet) == (450, 150)


def test_a_failed_write_is_made_up_for(ringside, can_record, fleet, workload):  # noqa: F811
    Path("t").mkdir()
    Path("t/samples").touch()
    flags = ["--format", "parquet", "-o", "t", *FAULTS, "--", workload("counted_faults.c")]
    with flying(ringside, *flags, stdin=subprocess.PIPE) as recorder:
        run_rounds(recorder, 20)
        ringside("snapshot", "--dir", "d", status=1)
        Path("t/samples").unlink()
        run_rounds(recorder, 5)
    assert faults(fleet) == (75, 25)


@pytest.mark.unsanitized
def test_full_histories_are_written_early_to_one_directory(ringside, can_record, fleet, workload):  # noqa: F811
    flags = ["--format", "parquet", "-o", "t", "--max-memory", "400K", "--exec", "ls", *FAULTS]
    options = {"stdin": subprocess.PIPE, "env": {**os.environ, "TMPDIR": os.getcwd()}}
    recorders = [ringside.start("flight", *flags, "--", workload("counted_faults.c"), **options) for _ in range(2)]
    for recorder in recorders:
        recorder.stdin.write("700\n")
        recorder.stdin.flush()
    outputs = [recorder.communicate(timeout=60) for recorder in recorders]
    assert all("full history" in said for _, said in outputs) and faults(fleet) == (4200, 1400)
    handed = [Path(line) for printed, _ in outputs for line in printed.split() if line != "done"]
    assert sorted(handed) == [path.resolve() for path in files()] and handed[0].parts[-4] == "stacks"
    assert os.listdir() == ["t"]


def test_samples_name_their_container(ringside, root, fleet, workload):  # noqa: F811
    mounts = [line.split()[1] for line in open("/proc/mounts") if line.split()[2] == "cgroup2"]
    own = re.search(r"^0::(.*)", Path("/proc/self/cgroup").read_text(), re.MULTILINE)
    if not mounts or not own or "perf_event" in Path("/proc/self/cgroup").read_text():
        pytest.skip("perf events do not follow cgroup v2 here")
    container = f"{os.getpid():064x}"[::-1][:-1] + "f"
    cgroup = f"{own[1].rstrip('/')}/docker-{container}.scope"
    folder = Path(mounts[0] + cgroup)
    try:
        folder.mkdir()
    except OSError as error:
        pytest.skip(f"no cgroup can be made: {error}")
    try:
        script = f'echo $$ > {folder}/cgroup.procs; exec "$0" 0.15'
        flags = ["--format", "parquet", "--window", "30ms", "--off-cpu"]
        ringside("flight", "--dir", "t", *flags, "--", "sh", "-c", script, workload("split.c"))
    finally:
        with suppress(OSError):
            folder.rmdir()
    query = "SELECT DISTINCT cgroup, container_id FROM samples JOIN stacks USING (stack_id) WHERE 'heavy' IN frames"
    ((found, found_id),) = fleet.sql(query)
    assert found.endswith(f"/docker-{container}.scope") and found_id == container


def test_the_queries(ringside, fleet):  # noqa: F811
    def ask(command, columns, *args):
        return [tuple(row[column] for column in columns.split()) for row in fleet.rows(command, "t", *args)]

    add_known_fleet(ringside, "t")
    top = [("walk", 180, 180), ("parse", 120, 120), ("spin", 100, 100), ("serve", 60, 360)]
    assert ask("top", "name self total", "--limit", 4) == [(name, a * PERIOD, b * PERIOD) for name, a, b in top]
    chosen = ["--label", "version=1.0", "--where", "host <> 'c'", "--service", "shop"]
    assert ask("top", "name total_percent", "--total", *chosen)[-2:] == [("walk", 60), ("parse", 20)]
    assert ask("history", "period self_percent total", "parse") == [
        ("2024-10-04 00:00:00", 15, 30 * PERIOD),
        ("2024-10-04 01:00:00", 34.62, 90 * PERIOD),
    ]
    changes = ask("compare", "name total_before total_after self_change", "version", "1.0", "1.1")
    assert changes[0] == ("parse", 15, 34.62, 19.62)
    assert ask("hosts", "host name self_percent others_percent excess")[0] == ("c", "spin", 45.45, 0, 100 * PERIOD)

    fleet("compact", "t", "c")
    assert len(files("c")) == 2 and fleet.folded("c") == fleet.folded("t")
    assert "twice" in fleet("compact", "t", "c", status=1).stderr
    os.rename("c", "c[*]")
    assert fleet.folded("c[*]") == fleet.folded("t")

    fleet("view", "t", "-o", "fleet.svg")
    assert "spin" in Path("fleet.svg").read_text()
    for version in "1.0", "1.1":
        Path(f"{version}.folded").write_text(fleet("folded", "t", "--label", f"version={version}").stdout)
    rows = ringside.json("diff", "1.0.folded", "1.1.folded")["rows"]
    assert Counter({row["sym"]: row["after"] - row["before"] for row in rows}) == Counter(parse=60)


@pytest.mark.unsanitized
def test_a_slip_in_a_query_is_named(ringside, fleet):  # noqa: F811
    flags = forge_stacks({("main",): 1})
    ringside("export", *flags, "--format", "parquet", "--label", "version=1", "-o", "t")
    for message, (command, *args) in {
        "the events are cpu": ["top", "--event", "wall"],
        "matches; the labels are version=1": ["folded", "--label", "version=2"],
        "on one side; the labels are version=1": ["compare", "version", 1, 2],
        "named 'mian'": ["history", "mian"],
        "two hosts": ["hosts"],
        "those dates": ["compact", "c", "--to", "2001-01-01"],
        "no date": ["top", "--from", "2027-13-45"],
    }.items():
        done = fleet(command, "t", *args, status=None)
        assert done.returncode and message in done.stderr
