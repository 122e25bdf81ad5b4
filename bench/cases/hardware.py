"""Branches, memory accesses and cache lines, beside perf. The recordings are made up over libc's real functions."""

import importlib
import random
import subprocess
import sys
from pathlib import Path

from harness import RINGSIDE, ROOT, Bench, Command, measure, peer

SAMPLES, THREADS, BASE, HEAP = 200_000, 16, 0x7F0000000000, 0x560000000000


def make_recordings() -> None:
    sys.path.append(str(ROOT / "tests/tool"))
    forged = importlib.import_module("forged_hardware")
    libc = Path(subprocess.check_output(["gcc", "-print-file-name=libc.so.6"], text=True).strip()).resolve()
    listed = subprocess.check_output(["nm", "-D", "--defined-only", libc], text=True).splitlines()
    pick = random.Random(1)
    code = [BASE + int(line.split()[0], 16) + offset for line in listed if " T " in line for offset in range(0, 40, 4)]
    pick.shuffle(code)
    start = [*(forged.name(f"worker{n}", forged.PID + n) for n in range(THREADS)), *forged.mappings_of(libc, BASE),
             forged.mapping("[heap]", HEAP, 1 << 30, HEAP)]

    def skewed(limit: int) -> int:
        """Each order of magnitude is as likely as the next."""
        return int(limit ** pick.random()) - 1

    def branch() -> object:
        at = skewed(len(code) - 1)
        return forged.branch(code[at], code[at + 1], pick.random() < 0.05, 1 + skewed(40))

    forged.write(forged.BRANCH_STACK, *start, *(
        forged.Sample(code[0], tid=forged.PID + pick.randrange(THREADS), branches=[branch() for _ in range(32)])
        for _ in range(SAMPLES // 2)), path="branches.data")
    load = forged.LOAD | forged.HIT
    store = forged.STORE | forged.HIT | forged.L1
    sources = [load | forged.L1] * 5 + [load | forged.L3, load | forged.L3 | forged.HITM, store]
    forged.write(forged.ACCESSES, *start, *(
        forged.Sample(code[skewed(len(code))], HEAP + 8 * skewed(1 << 27), pick.choice(sources), 30 + skewed(500),
                      tid=forged.PID + pick.randrange(THREADS), cpu=pick.randrange(forged.CPUS))
        for _ in range(SAMPLES)), path="accesses.data")


def run(bench: Bench) -> None:
    perf = peer("bin/perf")
    make_recordings()
    for work, path, perfs_flags in [("report -b", "branches.data", ""), ("report --mem-mode", "accesses.data", ""),
                                    ("c2c report", "accesses.data", "--no-source")]:
        arguments: Command = [*work.split(), "--stdio", "-i", path]
        perfs: Command = [*arguments, *perfs_flags.split()]
        bench.speed(f"`{work}`", measure([RINGSIDE, *arguments]), measure([perf, *perfs], runs=1), "perf 7.2", 4)
