"""The Parquet export's time, the bytes of a host's minute, queries of a simulated fleet's day, and a month's estimate.

A day of 1,000 hosts is 3.3 billion rows, which would take an hour to make up. So a few minutes, spread over the
day, are written, and each file is linked often enough to stand for the rest. DuckDB decodes and adds up every link, but
from the page cache: the time of a disk or a network is not in these figures.
"""

import os
import subprocess
from pathlib import Path

from harness import RINGSIDE, ROOT, Bench, Cost, measure, measure_in_turns, peer, recording

FLEET = ROOT / "fleet/ringside-fleet"
HOSTS, SERVICES = 1000, 10
MINUTE_SAMPLES = 2 * 19 * 60  # of two busy CPUs
DAY_MINUTES, WRITTEN_MINUTES = 24 * 60, 4
LINKS = DAY_MINUTES // WRITTEN_MINUTES
SMALL_FILES = 100  # a minute of one service
ESTIMATED_HOSTS, ESTIMATED_DAYS = 10_000, 30
GB_MONTH_DOLLARS, UPLOAD_DOLLARS = 0.023, 0.005 / 1000

# Each service draws from its own tenth of the 300,000 stacks of build.data, as often as they came there. As after
# `compact`, the rows of a host's minute stand together. No two samples share a row, which is the worst case.
OWN = "hash(stack_id) % {services} = {service}"
SIMULATION = """
    CREATE TABLE pool AS
    SELECT list(stack_id) AS ids FROM (SELECT stack_id, unnest(range(samples)) FROM samples WHERE {own});
    SET VARIABLE ids = (FROM pool);
    COPY (SELECT stack_id, frames FROM fleet_table('stacks') WHERE {own})
    TO 'day/stacks/{partition}/0.parquet' (COMPRESSION zstd);
    COPY (
        SELECT make_timestamptz(1803859200000000 + minute * 60000000 + i % {each} * 60000000 // {each}
                                + (hash(i, 2) % 100)::BIGINT) AS time,
               'host-' || host AS host, 'app' AS process, (1000 + host)::INT AS pid,
               (1000 + host + (hash(i, 1) % 8)::INT)::INT AS tid, 'cpu' AS event,
               1::BIGINT AS samples, 52631578::BIGINT AS value,
               getvariable('ids')[1 + (hash(i, {service}) % {draws})::BIGINT] AS stack_id,
               MAP {{'version': CASE WHEN minute < 720 THEN '1' ELSE '2' END}} AS labels, 'nanoseconds' AS unit,
               'app' AS thread, 'running' AS state, '/app' AS cgroup, '' AS container_id, 'cpu-clock' AS recorded_event
        FROM (SELECT i, {service} * {hosts} + i // {each} % {hosts} AS host, i // ({each} * {hosts}) * {links} AS minute
              FROM range({each} * {hosts} * {minutes}) AS numbers(i))
    ) TO 'day/samples/{partition}/0.parquet' (COMPRESSION zstd)
"""


def size(folder: str) -> int:
    return sum(path.stat().st_size for path in Path(folder).rglob("*.parquet"))


def ask(folder: str, query: str) -> str:
    return subprocess.check_output([FLEET, "sql", folder, query, "--csv"], text=True)


def count_samples(folder: str, condition: str = "true") -> int:
    return int(ask(folder, f"SELECT sum(samples) FROM samples WHERE {condition}").split()[-1])


def multiply(folder: str, times: int) -> None:
    for path in list(Path(folder).rglob("*.parquet")):
        for link in range(1, times):
            os.link(path, path.with_name(f"{link}-{path.name}"))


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


def minute_bytes() -> float:
    """A compiler's stacks are about as varied as any. Six seconds of CPU time at 380 Hz give a minute's samples."""
    compiler = f"g++ -O3 -c '{ROOT}/tests/workloads/containers.cc' -o /dev/null"
    command = ["sh", "-c", f"ulimit -t 6; {compiler} 2>/dev/null; true"]
    flags = ["-q", "-e", "cpu-clock", "-F", "380", "--no-crash", "--window", "3600s", "--format", "parquet"]
    subprocess.run([str(RINGSIDE), "flight", "--dir", "minute", *flags, "--", *command], check=True)
    samples = count_samples("minute")
    scale = MINUTE_SAMPLES / samples
    sizes = {table: size(f"minute/{table}") * scale for table in ("samples", "stacks")}
    note(f"A minute of two busy CPUs at 19 Hz ({samples:,} samples, scaled to {MINUTE_SAMPLES:,})",
         " and ".join(f"{amount / 1e3:.0f} kB of {table}" for table, amount in sizes.items()))
    multiply("minute", SMALL_FILES)
    note(f"`top` of {SMALL_FILES:,} such minutes, not compacted", str(measure([FLEET, "top", "minute"], runs=1)))
    return sum(sizes.values())


def make_day() -> None:
    shape = {"hosts": HOSTS // SERVICES, "each": MINUTE_SAMPLES, "minutes": WRITTEN_MINUTES, "links": LINKS}
    for service in range(SERVICES):
        partition = f"date=2027-03-01/service=s{service}"
        for table in "samples", "stacks":
            Path("day", table, partition).mkdir(parents=True)
        own = OWN.format(services=SERVICES, service=service)
        draws = count_samples("build", own)
        ask("build", SIMULATION.format(service=service, partition=partition, own=own, draws=draws, **shape))
    multiply("day/samples", LINKS)
    rows = int(ask("day", "SELECT count(*) FROM samples").split()[-1])
    assert rows == HOSTS * DAY_MINUTES * MINUTE_SAMPLES
    samples, stacks = size("day/samples"), size("day/stacks")
    note(f"A compacted day of {HOSTS:,} hosts in {SERVICES} services: {rows:,} rows, as {LINKS} links to each file",
         f"{samples / 1e9:.1f} GB ({samples / rows:.1f} bytes a row), and {stacks / 1e6:.0f} MB of stacks")


def query_day(command: str, *arguments: str) -> Cost:
    cost = measure([FLEET, command, "day", *arguments], runs=1)
    note(f"`{' '.join([command, *arguments])}` of that day", str(cost))
    return cost


def estimate(minute: float, top: Cost) -> None:
    days = ESTIMATED_HOSTS / HOSTS * ESTIMATED_DAYS
    minutes = days * HOSTS * DAY_MINUTES
    title = f"Estimate for {ESTIMATED_HOSTS:,} hosts and {ESTIMATED_DAYS} days"
    for name, amount in ("files as written", minute * minutes), ("compacted", size("day") * days):
        note(f"{title}: {name}", f"{amount / 1e12:.1f} TB, ${amount / 1e9 * GB_MONTH_DOLLARS:,.0f}")
    note(f"{title}: uploads", f"{2 * minutes / 1e6:.0f} million, ${2 * minutes * UPLOAD_DOLLARS:,.0f}")
    note(f"{title}: `top` of it all", f"{top.cpu_seconds * days / 3600:.0f} hours of CPU time")


def run(bench: Bench) -> None:
    export_time(bench)
    os.environ["PATH"] = f"{peer('duckdb/bin')}:{os.environ['PATH']}"
    minute = minute_bytes()
    make_day()
    top = query_day("top")
    query_day("folded", "--service", "s0")
    estimate(minute, top)
