"""Inline frames and lines of 20,000 addresses in a C++ program, beside llvm-symbolizer."""

import re
import shutil
import statistics
import subprocess
from pathlib import Path

from harness import BUILD, Bench, Command, Skip, measure_once

ADDRESSES = 20000


def seconds(command: Command, addresses: Path) -> float:
    times = []
    for _ in range(3):
        with addresses.open() as source:
            times.append(measure_once(command, source.fileno()).seconds)
    return statistics.median(times)


def run(bench: Bench) -> None:
    if not shutil.which("llvm-symbolizer"):
        raise Skip("llvm-symbolizer is needed as the peer")
    program = bench.workload("containers.cc")
    sections = subprocess.run(["readelf", "-SW", program], capture_output=True, text=True, check=True).stdout
    start, size = (int(number, 16) for number in re.findall(r" \.text +\S+ +(\S+) \S+ (\S+)", sections)[0])
    addresses = Path("addresses")
    addresses.write_text("".join(f"{start + i * size // ADDRESSES:#x}\n" for i in range(ADDRESSES)))

    ours = seconds([BUILD / "tests/symbol/symbolize", program], addresses)
    theirs = seconds(["llvm-symbolizer", "--obj", program], addresses)
    bench.ratio(f"Inline frames of {ADDRESSES:,} addresses", ours * 1000, theirs * 1000, "ms", "llvm-symbolizer", 2)
