"""Recordings that are hard to order or to unpack: no rounds, many overlapping threads, zstd."""

import os
import struct
import subprocess
from pathlib import Path

from harness import BUILD, RINGSIDE, Bench, Command, measure, peer, recording

FLAT = ["--no-children", "--no-inline", "-g", "none", "--stdio"]
MEMORY_MIB = 64


def report(path: Path) -> Command:
    return [RINGSIDE, "report", "-i", path, *FLAT]


def spread(source: Path, copies: int, size: int) -> Path:
    """A `--threads` directory: the source, and files that each hold its first `size` bytes of records again."""
    folder = Path(f"threads-{copies}")
    folder.mkdir()
    (folder / "data").symlink_to(source)
    with source.open("rb") as whole:
        offset, total = struct.unpack_from("QQ", whole.read(56), 40)
        whole.seek(offset)
        records = whole.read(total)
    end = 0
    while end < min(size, total):
        end += struct.unpack_from("H", records, end + 6)[0]
    (folder / "data.0").write_bytes(records[:end])
    for copy in range(1, copies):
        os.link(folder / "data.0", folder / f"data.{copy}")
    return folder


def run(bench: Bench) -> None:
    source = recording("fp.data")
    size = source.stat().st_size
    bench.at_most("Peak memory, report on 10 x fp.data with no rounds",
                  measure(report(spread(source, 9, size)), runs=1).peak_mib, MEMORY_MIB, "MiB")
    bench.at_most("Peak memory, report on 512 files that overlap in time",
                  measure(report(spread(source, 512, 1 << 20)), runs=1).peak_mib, MEMORY_MIB, "MiB")

    packed = Path("packed.data")
    subprocess.run([BUILD / "examples/keep_command", "containers-fp", source, packed], check=True)
    theirs = measure([peer("bin/perf"), "report", "-i", packed, *FLAT], runs=1)
    bench.ratio("report on fp.data, compressed", measure(report(packed)).seconds, theirs.seconds, "s", "perf 7.2", 5)
