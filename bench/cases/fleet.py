"""The Parquet export's time, the bytes of a host's minute, and queries of a simulated fleet's day.

RINGSIDE_FLEET_ROWS sets the size of that day; the default is 100 million rows.
"""

import os
import subprocess
from pathlib import Path

from harness import RINGSIDE, ROOT, Bench, measure, measure_in_turns, peer, recording

FLEET = ROOT / "fleet/ringside-fleet"
HOSTS, SERVICES = 1000, 10
ROWS = int(os.environ.get("RINGSIDE_FLEET_ROWS", 100_000_000))
MINUTE_SAMPLES = 2 * 19 * 60  # of two busy CPUs
SMALL_FILES = 1000

# Each service draws from its own tenth of the 300,000 stacks of build.data, as often as they came there.
OWN = "hash(stack_id) % {services} = {service}"
SIMULATION = """
    SET preserve_insertion_order = false;
    SET memory_limit = '2GB';
    CREATE TABLE pool AS
    SELECT row_number() OVER () - 1 AS draw, stack_id
    FROM (SELECT stack_id, unnest(range(samples)) FROM samples WHERE {own});
    COPY (SELECT stack_id, frames FROM fleet_table('stacks') WHERE {own})
    TO 'day/stacks/{partition}/all.parquet' (COMPRESSION zstd);
    COPY (
        SELECT (TIMESTAMP '2027-03-01' + to_microseconds(i * 86400000000 // {rows}))::TIMESTAMPTZ AS time,
               'host-' || ({service} * {hosts} + i % {hosts}) AS host, 'app' AS process,
               (1000 + i % {hosts})::INT AS pid, (1000 + i % {hosts} + hash(i, 1) % 8)::INT AS tid, 'cpu' AS event,
               1::BIGINT AS samples, 52631578::BIGINT AS value, stack_id,
               MAP {{'version': CASE WHEN i < {rows} / 2 THEN '1' ELSE '2' END}} AS labels, 'nanoseconds' AS unit,
               'app' AS thread, 'running' AS state, '/app' AS cgroup, '' AS container_id, 'cpu-clock' AS recorded_event
        FROM (SELECT i, (hash(i, {service}) % {draws})::BIGINT AS draw FROM range({rows}) AS numbers(i))
        JOIN pool USING (draw)
    ) TO 'day/samples/{partition}/all.parquet' (COMPRESSION zstd)
"""


def size(folder: str) -> int:
    return sum(path.stat().st_size for path in Path(folder).rglob("*.parquet"))


def ask(folder: str, query: str) -> str:
    return subprocess.check_output([FLEET, "sql", folder, query, "--csv"], text=True)


def count_samples(folder: str, condition: str = "true") -> int:
    return int(ask(folder, f"SELECT sum(samples) FROM samples WHERE {condition}").split()[-1])


def note(work: str, figure: str) -> None:
    print(f"| {work} | {figure} | | | |", flush=True)


def export_time(bench: Bench) -> None:
    data = recording("build.data")
    export, report = measure_in_turns([
        [RINGSIDE, "export", "-i", data, "--format", "parquet", "-o", "timed"],
        [RINGSIDE, "report", "-i", data, "--children", "-g", "none"],
    ])
    subprocess.run([RINGSIDE, "export", "-q", "-i", data, "--format", "parquet", "-o", "build"], check=True)
    work = f"`export --format parquet` of build.data ({size('build') / 1e6:.1f} MB; {export})"
    bench.at_most(work, export.seconds / report.seconds, 1.5, "x", f"our children report: {report}")


def minute_bytes() -> None:
    """A compiler's stacks are about as varied as any. Six seconds of CPU time at 380 Hz give a minute's samples."""
    compiler = f"g++ -O3 -c '{ROOT}/tests/workloads/containers.cc' -o /dev/null"
    command = ["sh", "-c", f"ulimit -t 6; {compiler} 2>/dev/null; true"]
    flags = ["-q", "-e", "cpu-clock", "-F", "380", "--no-crash", "--window", "3600s", "--format", "parquet"]
    subprocess.run([str(RINGSIDE), "flight", "--dir", "minute", *flags, "--", *command], check=True)
    samples = count_samples("minute")
    sizes = " and ".join(f"{size(f'minute/{table}') / 1e3:.0f} kB of {table}" for table in ("samples", "stacks"))
    note(f"A minute of two busy CPUs at 19 Hz ({samples:,} samples, for {MINUTE_SAMPLES:,})", sizes)

    for path in Path("minute").rglob("*.parquet"):
        folder = Path("small", *path.parts[1:-1])
        folder.mkdir(parents=True, exist_ok=True)
        for copy in range(SMALL_FILES):
            os.link(path, folder / f"{copy}-{path.name}")
    note(f"`top` of {SMALL_FILES:,} such minutes, not compacted", str(measure([FLEET, "top", "small"], runs=1)))


def day_of_a_fleet() -> None:
    for service in range(SERVICES):
        partition = f"date=2027-03-01/service=s{service}"
        for table in "samples", "stacks":
            Path("day", table, partition).mkdir(parents=True)
        own = OWN.format(services=SERVICES, service=service)
        sizes = {"rows": ROWS // SERVICES, "hosts": HOSTS // SERVICES, "draws": count_samples("build", own)}
        ask("build", SIMULATION.format(service=service, partition=partition, own=own, **sizes))
    day = f"A compacted day of {HOSTS:,} hosts in {SERVICES} services, {ROWS:,} rows"
    note(day, f"{size('day/samples') / ROWS:.1f} bytes a row, and {size('day/stacks') / 1e6:.0f} MB of stacks")
    one = ["--service", "s0"]
    for query in [["top"], ["top", *one], ["history", "main", *one], ["compare", "version", "1", "2", *one],
                  ["hosts", *one], ["folded", *one]]:
        note(f"`{' '.join(query)}` of it", str(measure([FLEET, query[0], "day", *query[1:]], runs=1)))


def run(bench: Bench) -> None:
    export_time(bench)
    os.environ["PATH"] = f"{peer('duckdb/bin')}:{os.environ['PATH']}"
    minute_bytes()
    day_of_a_fleet()
