"""diff as a gate, on real runs of gzip: how often the same work fails it, and how often 20% more work does."""

import os
import random
import subprocess
from pathlib import Path

from harness import RINGSIDE, Bench

TRIALS = int(os.environ.get("RINGSIDE_TRIALS", 20))
RUNS = 5


def write_text(path: str, words: int) -> None:
    chance = random.Random(1)
    vocabulary = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 9))) for _ in range(5000)]
    Path(path).write_text(" ".join(chance.choices(vocabulary, k=words)))


def record(side: str, index: int) -> None:
    work = ["gzip", "-c", "more.txt" if side == "more" else "same.txt"]
    subprocess.run([RINGSIDE, "record", "-o", f"{side}{index}.data", "--", *work], check=True, capture_output=True)


def fails(side: str, runs: int) -> bool:
    before, after = ([f"{name}{index}.data" for index in range(runs)] for name in ("base", side))
    done = subprocess.run([RINGSIDE, "diff", "--fail-above", "5%", *before, "--vs", *after], capture_output=True)
    if done.returncode and b"grew by" not in done.stderr:
        raise RuntimeError(done.stderr.decode())
    return bool(done.returncode)


def run(bench: Bench) -> None:
    write_text("same.txt", 400_000)
    write_text("more.txt", 480_000)
    failures = {(side, runs): 0 for side in ("same", "more") for runs in (1, RUNS)}
    for _ in range(TRIALS):
        # In turns, so that a slow spell falls on all sides alike.
        for index in range(RUNS):
            for side in "base", "same", "more":
                record(side, index)
        for side, runs in failures:
            failures[side, runs] += fails(side, runs)
    work = f"`diff --fail-above 5%`, {RUNS} runs a side, {TRIALS} trials"
    bench.at_most(f"False alarms of {work}", failures["same", RUNS], TRIALS / 20, "",
                  f"one run a side: {failures['same', 1]}")
    bench.at_least(f"20% more work caught by {work}", failures["more", RUNS], TRIALS * 0.95, "",
                   f"one run a side: {failures['more', 1]}")
