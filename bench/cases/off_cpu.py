"""What --off-cpu costs a program that does nothing but switch."""

import statistics
import subprocess
from pathlib import Path

from harness import RINGSIDE, Bench, Command

ROUNDS = 5


def cpu_seconds(prefix: Command, program: Path) -> float:
    """On one CPU, where no wake-up of an idle one hides the cost."""
    command: Command = [*prefix, "taskset", "-c", "0", program, "100000"]
    return float(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def run(bench: Bench) -> None:
    program = bench.workload("ping_pong.c")
    recorded: Command = [RINGSIDE, "record", "-q", "--off-cpu", "--"]
    ratios = [cpu_seconds(recorded, program) / cpu_seconds([], program) for _ in range(ROUNDS)]
    bench.at_most("record --off-cpu: CPU time of a ping-pong over pipes, to that unrecorded",
                  statistics.median(ratios), 2.5, "x")
