"""What --syscalls costs a program that makes little but system calls, beside perf trace -s and strace -c."""

import os
import shutil
import statistics
import subprocess
from pathlib import Path

from harness import RINGSIDE, Bench, Command, Skip, peer

ROUNDS = 5


def seconds(prefix: Command, program: Command) -> float:
    """The program's own wall time, without the tool's start and end."""
    command: Command = [*prefix, "/usr/bin/time", "-f", "%e", "-o", "seconds", *program]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return float(Path("seconds").read_text())


def run(bench: Bench) -> None:
    if os.geteuid() != 0 or not shutil.which("strace"):
        raise Skip("it needs root and strace")
    programs: dict[str, Command] = {
        "1,000,000 getppid": [bench.workload("system_calls.c"), "1000000"],
        "a ping-pong over pipes": ["taskset", "-c", "0", bench.workload("ping_pong.c"), "100000"],
    }
    tools: list[Command] = [[], [RINGSIDE, "record", "-q", "--syscalls", "--"], [peer("bin/perf"), "trace", "-s", "--"]]
    for name, program in programs.items():
        rounds = [[seconds(tool, program) for tool in tools] for _ in range(ROUNDS)]
        alone, ours, perf = (statistics.median(times[i] for times in rounds) for i in range(len(tools)))
        work = f"record --syscalls: time of {name} ({alone:.2f} s alone)"
        bench.ratio(work, ours, perf, "s", "perf trace -s", 1)
        bench.ratio(work, ours, seconds(["strace", "-f", "-c"], program), "s", "strace -c", 1)
