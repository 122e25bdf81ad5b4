"""The recorder's work on whole stacks of g++ from 256 simulated rings, and how many busy CPUs that serves."""

import subprocess

from harness import BUILD, Bench, recording

CPUS, RATE = 256, 999


def simulate(threads: int) -> list[float]:
    command = [str(part) for part in (BUILD / "bench/rings/rings", recording("copies.data"), CPUS, threads)]
    runs = [subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout for _ in range(3)]
    return sorted(([float(word) for word in output.split()] for output in runs), key=lambda figures: figures[-1])[1]


def run(bench: Bench) -> None:
    stacks, whole, depth, cpu_seconds, _ = simulate(1)
    bench.at_least(f"Stacks that are whole ({depth:.0f} entries on average)", 100 * whole / stacks, 99, "%")
    bench.at_least("Whole stacks a second on one core", stacks / cpu_seconds, CPUS * RATE / 2, "")
    stacks, _, _, cpu_seconds, seconds = simulate(2)
    bench.at_least(f"Busy CPUs at {RATE} Hz that two cores serve", stacks / seconds / RATE, CPUS, "",
                   f"{seconds:.3g} s, CPU {cpu_seconds:.3g} s")
