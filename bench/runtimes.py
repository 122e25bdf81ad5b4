"""For the cases of runtimes: what their frames cost beside --no-runtimes, and how far two profiles are apart.

A shared machine's speed wanders by a fifth from one run to the next, but little within a second. So both programs run
at once, and take turns on the CPUs.
"""

import contextlib
import os
import select
import signal
import statistics
import subprocess
import time
from collections import Counter
from pathlib import Path

from harness import RINGSIDE, Bench, Command

PAIRS = int(os.environ.get("RINGSIDE_BENCH_RUNS", 3))
TURN = 0.4
# The recorder catches up in this pause, so that its work does not fall in the other's turn.
PAUSE = 0.07
# By then the recorder has read the symbols of the kernel and of the runtime.
WARM_TURNS = 3


def cpu_seconds(pid: int, of_children: bool = False) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    at = 13 if of_children else 11
    return (int(fields[at]) + int(fields[at + 1])) / os.sysconf("SC_CLK_TCK")


class Run:
    """A recorded program, which is stopped but for its turns. It may fail, as a compiler does that finds errors."""

    def __init__(self, flags: Command, command: Command, output: str) -> None:
        stopped: Command = ["sh", "-c", 'echo $$; kill -STOP $$; exec "$@" >/dev/null 2>&1', "-", *command]
        self.recorder = subprocess.Popen([RINGSIDE, "record", "-q", "-o", output, *flags, "--", *stopped],
                                         stdout=subprocess.PIPE)
        assert self.recorder.stdout
        self.pid = int(self.recorder.stdout.readline())
        self.pidfd = os.pidfd_open(self.pid)
        self.seconds = self.own = self.busy = 0.0
        self.progress: list[tuple[float, float]] = []
        time.sleep(PAUSE)

    def send(self, number: int) -> None:
        with contextlib.suppress(ProcessLookupError):
            signal.pidfd_send_signal(self.pidfd, number)

    def take_turn(self) -> None:
        began = time.perf_counter()
        self.send(signal.SIGCONT)
        has_ended = select.select([self.pidfd], [], [], TURN)[0]
        self.seconds += time.perf_counter() - began
        if has_ended:
            os.waitid(os.P_PID, self.recorder.pid, os.WEXITED | os.WNOWAIT)
            self.own, self.busy = cpu_seconds(self.recorder.pid), cpu_seconds(self.recorder.pid, of_children=True)
            self.recorder.communicate()
            os.close(self.pidfd)
            return
        self.send(signal.SIGSTOP)
        time.sleep(PAUSE)
        # It may have ended just after its turn.
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            self.progress.append((cpu_seconds(self.recorder.pid), cpu_seconds(self.pid)))

    def rate(self) -> float:
        """The recorder's CPU time for each second of the program's, once it is warm."""
        (first_own, first_busy), (own, busy) = self.progress[WARM_TURNS - 1], self.progress[-1]
        return (own - first_own) / (busy - first_busy)


def run_pair(command: Command) -> tuple[Run, Run]:
    runs = Run(["--no-runtimes"], command, "native.data"), Run([], command, "perf.data")
    try:
        while unfinished := [run for run in runs if run.recorder.returncode is None]:
            for run in unfinished:
                run.take_turn()
    finally:
        for run in runs:
            if run.recorder.returncode is None:
                run.send(signal.SIGKILL)
    return runs


def measure_costs(bench: Bench, work: str, command: Command, is_timed: bool = False) -> None:
    """A program that `is_timed` ends by the clock, so it cannot show a slowdown."""
    pairs = [run_pair(command) for _ in range(PAIRS)]
    slowdowns = [100 * (ours.seconds / native.seconds - 1) for native, ours in pairs]
    more_cpu = statistics.median(100 * (ours.busy / native.busy - 1) for native, ours in pairs)
    if not is_timed:
        bench.at_most(f"{work}: the program, slower than under --no-runtimes", statistics.median(slowdowns), 3, "%",
                      f"pairs from {min(slowdowns):.1f} to {max(slowdowns):.1f}; its CPU time {more_cpu:+.1f} %")
    native, ours = (sorted(runs, key=Run.rate)[PAIRS // 2] for runs in zip(*pairs))
    once, native_once = (run.own - run.rate() * run.busy for run in (ours, native))
    bench.at_most(f"{work}: recorder CPU at 999 Hz", 100 * ours.rate(), 5, "% of each busy CPU",
                  f"and {once:.2f} s once, so {100 * ours.own / ours.busy:.1f} % over {ours.busy:.0f} s; "
                  f"--no-runtimes: {100 * native.rate():.1f} % and {native_once:.2f} s")


def largest_gap(ours: Counter[str], theirs: Counter[str]) -> float:
    """In points, among the first ten functions of either."""
    names = {name for counts in (ours, theirs) for name, _ in counts.most_common(10)}
    return max(100 * abs(ours[name] / ours.total() - theirs[name] / theirs.total()) for name in names)
