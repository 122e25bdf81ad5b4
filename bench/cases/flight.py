"""The flight recorder: what it costs the program and the machine, and how soon a snapshot is ready."""

import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from harness import RINGSIDE, Bench, Command

BUSY_CPUS = 2
WINDOW_SECONDS = 30
COST_SECONDS = 10
ROUNDS = 7


def ask(*flags: str) -> str:
    return subprocess.run([RINGSIDE, "snapshot", "--dir", "d", *flags], check=True, capture_output=True,
                          text=True).stdout.strip()


@contextmanager
def recorder_on_busy_cpus(program: Path, *flags: str) -> Iterator[int]:
    """The pid of a recorder that has settled in."""
    busy = [subprocess.Popen([program, "600"], stdout=subprocess.DEVNULL) for _ in range(BUSY_CPUS)]
    pids = ",".join(str(process.pid) for process in busy)
    recorder = subprocess.Popen([RINGSIDE, "flight", "-q", "--dir", "d", *flags, "-p", pids])
    try:
        time.sleep(1)
        yield recorder.pid
    finally:
        for process in (recorder, *busy):
            process.terminate()
            process.wait()


def cpu_seconds(pid: int) -> float:
    """Of the threads that live now, to the nanosecond."""
    return sum(int(path.read_text().split()[0]) for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9


def recorder_cost(bench: Bench, what: str, program: Path, *flags: str) -> None:
    with recorder_on_busy_cpus(program, "-F", "99", *flags) as pid:
        before = cpu_seconds(pid)
        time.sleep(COST_SECONDS)
        share = (cpu_seconds(pid) - before) / COST_SECONDS / BUSY_CPUS
    bench.at_most(f"flight at 99 Hz, {what}: recorder CPU for each busy CPU", 100 * share, 0.3, "%")


def undisturbed_share(prefix: Command, program: Path) -> float:
    """The share of the time that the program had to itself; interrupts and other tasks take the rest."""
    return float(subprocess.run([*prefix, program, "1"], check=True, stdout=subprocess.PIPE).stdout)


def slowdown(bench: Bench) -> None:
    """Timing fixed work would drown a 1% difference in the drift of clock speed and caches."""
    program = bench.workload("stolen.c")
    recorded: Command = [RINGSIDE, "flight", "-q", "--dir", "d", "-F", "99", "--"]
    pairs = [(undisturbed_share([], program), undisturbed_share(recorded, program)) for _ in range(ROUNDS)]
    alone, watched = (statistics.median(shares) for shares in zip(*pairs))
    bench.at_most("flight at 99 Hz: the program slows by", max(0.0, 100 * (alone / watched - 1)), 1, "%")


def fault_cost(bench: Bench) -> None:
    """An ordinary user's crash trigger logs page faults, and this program does nothing else."""
    program = bench.workload("faulting.c")
    # Root would use the tracepoint.
    user: Command = [] if os.geteuid() else ["setpriv", "--reuid=65123", "--regid=65123", "--clear-groups"]
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        tool, copy = (shutil.copy(path, folder) for path in (RINGSIDE, program))

        def faults(*flags: str) -> int:
            command: Command = [*user, tool, "flight", "-q", "--dir", f"{folder}/d", *flags, "--", copy, "3"]
            return int(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)

        ratio = statistics.median(faults("--no-crash") / faults() for _ in range(ROUNDS))
    bench.at_most("flight as an ordinary user: the crash trigger slows a program that only faults by",
                  max(0.0, 100 * (ratio - 1)), 5, "%")


def peak_mib(pid: int) -> float:
    """Rings are left out: the kernel does not count their pages as the process's."""
    status = dict(line.split(":") for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) / 1024


def full_window(bench: Bench, program: Path) -> None:
    with recorder_on_busy_cpus(program) as pid:
        time.sleep(WINDOW_SECONDS + 2)
        status = json.loads(ask("--status", "--json"))
        times = []
        for _ in range(6):
            start = time.perf_counter()
            path = ask()
            times.append(1000 * (time.perf_counter() - start))
            os.unlink(path)
        peak = peak_mib(pid)
    work = f"flight, {WINDOW_SECONDS} s at 999 Hz on {BUSY_CPUS} busy CPUs"
    bench.at_least(f"{work}: window kept", status["window"] / 1e9, WINDOW_SECONDS, "s")
    bench.at_most(f"{work}: history of {status['samples']:,} samples", status["memory"] / 2**20, 64, "MiB")
    bench.at_most(f"{work}: peak resident memory", peak, 64, "MiB")
    bench.at_most(f"{work}: first snapshot ready in", times[0], 200, "ms")
    bench.at_most(f"{work}: later snapshots ready in", statistics.median(times[1:]), 200, "ms")
    bench.at_most(f"{work}: samples lost", status["lost_samples"], 0, "")


def run(bench: Bench) -> None:
    program = bench.workload("containers.cc")
    slowdown(bench)
    fault_cost(bench)
    recorder_cost(bench, "whole stacks", program)
    recorder_cost(bench, "--call-graph fp", bench.workload("containers.cc", "-fno-omit-frame-pointer"), "--call-graph",
                  "fp")
    full_window(bench, program)
