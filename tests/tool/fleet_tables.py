"""Reading the Parquet tables, with DuckDB."""

import json
import os
import shutil
import struct
from collections import Counter
from pathlib import Path

import forged
import pytest
from harness import BUILD, PEERS, ROOT, Program

PERIOD = 4000  # of a forged sample
CALLCHAIN, KERNEL_FRAMES = 1 << 5, 2**64 - 128


class Fleet(Program):
    """ringside-fleet."""

    def __init__(self, duckdb):
        super().__init__(ROOT / "fleet/ringside-fleet")
        self.search_path = f"{BUILD}:{os.path.dirname(duckdb)}:{os.environ['PATH']}"

    def _options(self, options):
        return super()._options({**options, "env": {**os.environ, "PATH": self.search_path}})

    def rows(self, *args):
        """DuckDB prints a sum, which has 128 bits, as a string."""
        rows = json.loads(self(*args, "--json").stdout or "[]")
        return [{key: number(value) for key, value in row.items()} for row in rows]

    def sql(self, query, folder="t"):
        return [tuple(row.values()) for row in self.rows("sql", folder, query)]

    def folded(self, folder, *flags):
        return parse_folded(self("folded", folder, *flags).stdout.split("\n")[:-1])


def number(value):
    return int(value) if isinstance(value, str) and value.isdigit() and len(value) < 40 else value


def parse_folded(lines):
    stacks = Counter()
    for line in lines:
        stack, count = line.rsplit(" ", 1)
        stacks[tuple(stack.split(";"))] += int(count)
    return stacks


@pytest.fixture(scope="session")
def fleet():
    duckdb = shutil.which("duckdb", path=f"{PEERS}/duckdb/bin:{os.environ['PATH']}")
    if not duckdb:
        pytest.skip("DuckDB is absent; scripts/get-peers brings it where micromamba exists")
    return Fleet(duckdb)


def forge_stacks(counts):
    """Writes a perf.data with so many samples of each stack of names. Gives the flags that name them."""
    names = ["_text", *dict.fromkeys(name for stack in counts for name in stack), "_etext"]
    starts = {name: forged.TEXT + 64 * index for index, name in enumerate(names)}
    symbols = "".join(f"{start:x} T {name}\n" for name, start in starts.items())
    Path("kallsyms").write_text(symbols, errors="surrogateescape")
    records = [forged.mapping("[kernel.kallsyms]_text", forged.TEXT, 64 * len(names)), forged.name(7, "app")]
    for stack, count in counts.items():
        chain = [KERNEL_FRAMES, *(starts[name] + 8 for name in reversed(stack))]
        body = struct.pack(f"QIIQQ{len(chain)}Q", chain[1], 7, 7, 1, len(chain), *chain)
        records += [forged.record(forged.SAMPLE, forged.KERNEL, body)] * count
    forged.write(*records, fields=CALLCHAIN)
    return ["--kallsyms", "kallsyms"]


def add_known_fleet(tool, folder):
    """Three hosts, for two hours. The second hour's version has a slower parser, and one host also spins."""
    for hour, version in enumerate(["1.0", "1.1"]):
        for host in "a", "b", "c":
            costs = {"serve;parse": 10 + 20 * hour, "serve;walk;walk": 30, "serve": 10, "spin": 50 * (host == "c")}
            flags = forge_stacks({("main", *stack.split(";")): cost for stack, cost in costs.items()})
            flags += [f"--label={label}" for label in (f"host={host}", "service=shop", f"version={version}")]
            os.utime("perf.data", (20000 * 86400 + 3600 * hour + 60,) * 2)
            tool("export", *flags, "--format", "parquet", "-o", folder)


def run_rounds(process, rounds):
    """Has counted_faults.c do them."""
    process.stdin.write(f"{rounds}\n")
    process.stdin.flush()
    assert process.stdout.readline() == "done\n"
