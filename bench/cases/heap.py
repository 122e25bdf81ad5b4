"""The heap sampler's cost, beside heaptrack's."""

import os
import shutil
import statistics
import subprocess

from harness import RINGSIDE, ROOT, Bench, Command, Skip, measure_once

ROUNDS = 9


def medians(commands: list[Command]) -> list[float]:
    """In turns, so that a drift in the machine's speed falls on all alike."""
    rounds = [[measure_once(command).seconds for command in commands] for _ in range(ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds)]


def bare_loop(bench: Bench) -> None:
    loop = bench.workload("heap/loop.c")
    for size in "32", "200":
        command: Command = [loop, size, "100000000"]
        alone, ours = medians([command, [RINGSIDE, "record", "--heap", "--", *command]])
        theirs = 20 * measure_once(["heaptrack", "-o", "theirs", loop, size, "5000000"]).seconds
        bench.at_most(f"A bare loop of malloc({size}) and free, against no profiler", ours / alone, 1.5, "x",
                      f"heaptrack: {theirs / alone:.3g} x")


def compiler(bench: Bench) -> None:
    # heaptrack follows no children, so it is given the compiler proper.
    source = ROOT / "tests/workloads/containers.cc"
    subprocess.run(["g++", "-E", source, "-o", "source.ii"], check=True)
    proper = subprocess.run(["g++", "-print-prog-name=cc1plus"], check=True, capture_output=True, text=True).stdout
    command: Command = [proper.strip(), "-quiet", "-fpreprocessed", "-O2", "source.ii", "-o", os.devnull]
    plain, ours = medians([[RINGSIDE, "record", "--", *command], [RINGSIDE, "record", "--heap", "--", *command]])
    theirs = measure_once(["heaptrack", "-o", "theirs", *command]).seconds
    bench.at_most("g++ with --heap, against plain record", ours / plain, 1.03, "x",
                  f"heaptrack: {theirs / plain:.3g} x")


def run(bench: Bench) -> None:
    if not shutil.which("heaptrack"):
        raise Skip("heaptrack is not installed")
    bare_loop(bench)
    compiler(bench)
