"""Hosts fill one bucket, and every engine gives the same answers. scripts/test-fleet runs this."""

import contextlib
import json
import os
import socket
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from fleet_tables import Fleet, add_known_fleet, parse_folded, run_rounds
from flight_fixtures import flying, take
from harness import BUILD, PEERS, ROOT, WORKLOADS, Program, Ringside, wait_until
from recording import recorder, running

from engines import BUCKET, ENVIRONMENT, Store, from_store, on_clickhouse, on_spark

RINGSIDE, FLEET = Ringside(BUILD / "ringside"), Fleet(PEERS / "duckdb/bin/duckdb")
UPLOAD = ROOT / "examples/fleet/upload"
HOSTS = {"web-1": 100, "web-2": 200, "web-3": 300}  # the rounds of each step
FAULTS = ["-e", "page-faults", "-c", 1]
BY_HOST = """SELECT host, name, sum(samples) AS counted FROM samples JOIN stack_functions USING (stack_id)
    WHERE service = 'live' AND event = 'page-faults' AND is_leaf AND name IN ('often', 'seldom')
    GROUP BY 1, 2 ORDER BY 1, 2"""
QUERIES = {
    "faults": ["sql", BY_HOST],
    "cpu": ["folded", "--service", "a b/c"],
    "wall": ["folded", "--service", "a b/c", "--event", "wall"],
    "heap": ["folded", "--service", "a b/c", "--event", "heap-live"],
    "top": ["top", "--service", "shop", "--total", "--label", "version=1.1", "--to", "2024-10-04"],
    "history": ["history", "parse", "--service", "shop"],
    "compare": ["compare", "version", "1.0", "1.1", "--service", "shop"],
    "hosts": ["hosts", "--service", "shop"],
    "vast": ["top", "--service", "vast", "--total", "--limit", 1],
}


def waiting(host):
    return list(Path(host).rglob("*.parquet"))


def add_vast_service(folder):
    """Files as `compact` writes them, with more CPU time than 64 bits hold."""
    for table, changes in {"samples": f", {2**62}::BIGINT AS value", "stacks": ""}.items():
        rows = f"SELECT * REPLACE ('vast' AS service{changes}) FROM fleet_table('{table}') WHERE service = 'shop'"
        options = "FORMAT parquet, COMPRESSION zstd, PARTITION_BY (date, service), APPEND"
        FLEET("sql", folder, f"COPY ({rows}) TO '{folder}/{table}' ({options})")


def record_hosts(store):
    """Each host's program is watched by a flight recorder and by `record`. Gives the files that the former wrote."""
    with contextlib.ExitStack() as stack:
        hosts = {}
        for host in HOSTS:
            program = stack.enter_context(running(Program(Path("counted_faults").resolve()), stdin=subprocess.PIPE))
            run_rounds(program, 0)
            watch = [*FAULTS, "-p", program.pid]
            flags = ["--format", "parquet", "--on", "every:5s", "--label=service=live", f"--label=host={host}"]
            log = stack.enter_context(open(f"{host}.log", "w"))
            options = {"folder": host, "env": store.environment, "stderr": log}
            hosts[host] = (
                program,
                stack.enter_context(flying(RINGSIDE, *flags, "--exec", UPLOAD, *watch, **options)),
                stack.enter_context(recorder(RINGSIDE, "-o", f"{host}.data", *watch)),
            )

        def step():
            for host, (program, _, _) in hosts.items():
                run_rounds(program, HOSTS[host])
            return [take(RINGSIDE, folder=host) for host in hosts]

        def finish(host):
            witness = hosts.pop(host)[2]
            witness.ask("stop")
            witness.finish()

        sent = step()
        wait_until(lambda: not any(path.exists() for path in sent), "the first uploads", 60)
        store.stop()
        kept = step()
        wait_until(lambda: all("does not take" in Path(f"{host}.log").read_text() for host in hosts), "failures", 60)
        assert all(path.exists() for path in kept)
        hosts["web-3"][1].kill()
        finish("web-3")
        step()
        store.start()
        step()
        for host in list(hosts):
            finish(host)

    assert not waiting("web-1") and not waiting("web-2")
    Program(UPLOAD)("web-3", env=store.environment)
    assert not list(Path("web-3/samples").rglob("*.parquet"))
    return [line.split(" to ")[-1] for host in HOSTS for line in open(f"{host}.log") if ": wrote " in line]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """With the tables in its bucket, and a copy of them in ./copy."""
    os.chdir(tmp_path_factory.mktemp("fleet"))
    for source in "counted_faults.c", "heap/service.c":
        subprocess.run(["gcc", "-O2", "-g", "-pthread", WORKLOADS / source, "-o", Path(source).stem], check=True)
    store = Store(Path("store").resolve())
    try:
        store.start()
        store.written = record_hosts(store)
        add_known_fleet(RINGSIDE, "recorded")
        add_vast_service("recorded")
        RINGSIDE("record", "-o", "all.data", "--off-cpu", "--heap", "-F", 5000, "--", "./service", 20)
        RINGSIDE("export", "-i", "all.data", "--format", "parquet", "--label", "service=a b/c", "-o", "recorded")
        RINGSIDE("export", "-i", "all.data", "--format", "parquet", "--pid", 1, "-o", "recorded")
        RINGSIDE("export", "-i", "all.data", "--format", "parquet", "-o", "recorded")
        Program(UPLOAD)("recorded", env=store.environment)
        store.rclone("copy", f"store:{BUCKET}", "copy")
        yield store
    finally:
        store.stop()


def ask_duckdb():
    return [
        [{"folded": line} for line in FLEET(command, "copy", *args).stdout.splitlines()]
        if command == "folded"
        else FLEET.rows(command, "copy", *args)
        for command, *args in QUERIES.values()
    ]


def scripts(engine, root):
    return [FLEET(command, root, *args, "--print", engine).stdout for command, *args in QUERIES.values()]


def test_no_file_is_lost(store):
    names = {Path(path.strip()).name for path in store.written}
    for table in "samples", "stacks":
        assert len(names) > 9 and names <= {path.name for path in Path("copy", table).rglob("*.parquet")}


@pytest.mark.parametrize("engine", ["duckdb", "clickhouse", "spark", "spark-on-files"])
def test_each_engine_agrees_with_the_report(store, engine):
    results = ask_duckdb()
    on_duckdb = dict(zip(QUERIES, results))
    if engine == "clickhouse":
        results = on_clickhouse(store, scripts(engine, BUCKET))
    elif engine == "spark":
        results = on_spark([from_store(store, script) for script in scripts(engine, BUCKET)])
    elif engine == "spark-on-files":
        results = on_spark(scripts("spark", Path("copy").resolve()))
    answers = dict(zip(QUERIES, results))

    reported = {host: RINGSIDE.samples_by("sym", path=f"{host}.data") for host in HOSTS}
    assert [counts["seldom"] for counts in reported.values()] == [400, 800, 600]
    assert answers["faults"] == [
        {"host": host, "name": name, "counted": reported[host][name]} for host in HOSTS for name in ("often", "seldom")
    ]
    for name, flags in {"cpu": [], "wall": ["--wall"], "heap": ["--event", "heap-live"]}.items():
        assert parse_folded(row["folded"] for row in answers[name]) == RINGSIDE.folded(*flags, path="all.data")
    assert answers["vast"][0]["total"] == 20 * 2**62
    for name in "top", "history", "compare", "hosts":
        assert answers[name] and answers[name] == on_duckdb[name], name


def test_pyarrow_reads_every_value_as_duckdb_does(store):
    program = """if True:
        import json, pyarrow.parquet
        samples, stacks = (pyarrow.parquet.read_table(f"copy/{name}") for name in ("samples", "stacks"))
        samples.validate(full=True), stacks.validate(full=True)
        frames = dict(zip(stacks["stack_id"].to_pylist(), stacks["frames"].to_pylist()))
        samples = samples.set_column(0, "time", samples["time"].cast("int64"))
        for row in samples.to_pylist():
            print(json.dumps({**row, "labels": dict(row["labels"]), "frames": frames[row["stack_id"]]}))
    """
    theirs = Program(PEERS / "spark/bin/python")("-c", program, env=ENVIRONMENT).stdout
    query = "SELECT * REPLACE (epoch_us(time) AS time) FROM samples JOIN stacks USING (stack_id)"
    ours = json.loads(FLEET("sql", "copy", query, "--json").stdout)
    assert ours and Counter(map(json.dumps, ours)) == Counter(theirs.splitlines())


def test_nothing_tried_to_leave_loopback(store):
    """With no other network, the kernel counts each try."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.skip("only root gets a network of its own")
    names, values = map(str.split, Path("/proc/net/snmp").read_text().splitlines()[:2])
    assert dict(zip(names, values))["OutNoRoutes"] == "0"
