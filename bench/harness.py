"""What every benchmark uses. A file in cases/ defines run(bench: Bench), and reports its figures there."""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Optional, Sequence, Union

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("RINGSIDE_BUILD", ROOT / "build")).resolve()
PEERS = Path(os.environ.get("RINGSIDE_PEERS", ROOT / ".cache/peers")).resolve()
RECORDINGS = ROOT / ".cache/recordings"
RINGSIDE = BUILD / "ringside"

Command = Sequence[Union[str, Path]]


class Skip(Exception):
    """The case cannot run here; the message says why."""


@dataclass(frozen=True)
class Cost:
    """Children that the command waited for are included."""

    seconds: float
    cpu_seconds: float
    peak_mib: float

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s, CPU {self.cpu_seconds:.3g} s, {self.peak_mib:.0f} MiB"


def measure_once(command: Command, stdin: Optional[int] = None) -> Cost:
    """Runs a command with its output discarded."""
    with tempfile.TemporaryFile() as messages, tempfile.NamedTemporaryFile("r") as peak:
        # A child of this process would start with the interpreter's own peak memory.
        timed: Command = ["/usr/bin/time", "-f", "%M", "-o", peak.name, *command]
        start = time.perf_counter()
        child = subprocess.Popen(timed, stdin=stdin or subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=messages)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            messages.seek(0)
            raise RuntimeError(f"{command} gave {child.returncode}: {messages.read()[-500:].decode(errors='replace')}")
        return Cost(seconds, usage.ru_utime + usage.ru_stime, int(peak.read().split()[-1]) / 1024)


def summarize(costs: Sequence[Cost]) -> Cost:
    return Cost(
        statistics.median(cost.seconds for cost in costs),
        statistics.median(cost.cpu_seconds for cost in costs),
        max(cost.peak_mib for cost in costs),
    )


def measure(command: Command, runs: int = 5) -> Cost:
    """The median times and the highest peak of several runs."""
    return summarize([measure_once(command) for _ in range(runs)])


def measure_in_turns(commands: Sequence[Command], runs: int = 5) -> list[Cost]:
    """The same for commands that are compared with each other, so that a slow spell falls on all alike."""
    rounds = [[measure_once(command) for command in commands] for _ in range(runs)]
    return [summarize(costs) for costs in zip(*rounds)]


def measure_beside(ours: Command, theirs: Command, rounds: int) -> tuple[Cost, Cost, Cost]:
    """Ours, ours with no copy of the kernel's symbols, and a slow peer's, whose runs fall between ours."""
    commands: list[Command] = [ours, ["env", "RINGSIDE_NO_CACHE=1", *ours]]
    own, others = [], []
    for at in range(rounds + 1):
        own += [[measure_once(command) for command in commands] for _ in range(3)]
        others += [measure_once(theirs)] if at < rounds else []
    cached, uncached = (summarize(costs) for costs in zip(*own))
    return cached, uncached, summarize(others)


def peer(name: str) -> Path:
    """A path under the peers' folder, such as "bin/perf"."""
    if not (PEERS / name).exists():
        raise Skip(f"the peer {name} is absent; scripts/get-peers brings it")
    return PEERS / name


def recording(name: str) -> Path:
    """One of those that make-recordings lists, recorded on first use."""
    if not (RECORDINGS / name).exists():
        if not shutil.which("perf"):
            raise Skip("perf is needed to make the recordings")
        subprocess.run([ROOT / "bench/make-recordings", RECORDINGS, RINGSIDE, name], check=True)
    return RECORDINGS / name


def show(value: float, unit: str) -> str:
    return f"{value:.3g} {unit}".strip() if value < 1000 else f"{value:,.0f} {unit}".strip()


@dataclass
class Bench:
    """Prints each figure as a row of a Markdown table. Cases run in a scratch directory."""

    short: list[str] = field(default_factory=list)

    def workload(self, source: str, *flags: str) -> Path:
        """Builds a program from tests/workloads at -O2 -g."""
        path = ROOT / "tests/workloads" / source
        program = Path(tempfile.mkdtemp(dir=".")).resolve() / path.stem
        compiler = "g++" if path.suffix == ".cc" else "gcc"
        subprocess.run([compiler, "-O2", "-g", "-pthread", path, *flags, "-o", program], check=True)
        return program

    def ratio(self, work: str, ours: float, theirs: float, unit: str, peer_name: str, reach: float) -> None:
        """A cost beside the peer's, which should be at least `reach` times ours."""
        times = theirs / ours if ours else float("inf")
        self._row(work, show(ours, unit), f"{peer_name}: {show(theirs, unit)}", f"{times:.3g}x", f"{reach:.3g}x",
                  times >= reach)

    def speed(self, work: str, ours: Cost, theirs: Cost, peer_name: str, reach: float,
              uncached: Optional[Cost] = None) -> None:
        """The same for a command: the goal is in wall time, and CPU time and peak memory stand beside it."""
        times = theirs.seconds / ours.seconds
        ratios = f"{times:.3g}x, CPU {theirs.cpu_seconds / ours.cpu_seconds:.3g}x"
        ratios += f"; uncached {theirs.seconds / uncached.seconds:.3g}x" if uncached else ""
        self._row(work, str(ours), f"{peer_name}: {theirs}", ratios, f"{reach:.3g}x", times >= reach)

    def at_most(self, work: str, ours: float, limit: float, unit: str, beside: str = "") -> None:
        """A figure with a ceiling; `beside` is the peer's, as text."""
        self._row(work, show(ours, unit), beside, "", f"at most {show(limit, unit)}", ours <= limit)

    def at_least(self, work: str, ours: float, limit: float, unit: str, beside: str = "") -> None:
        self._row(work, show(ours, unit), beside, "", f"at least {show(limit, unit)}", ours >= limit)

    def _row(self, work: str, ours: str, theirs: str, ratio: str, goal: str, holds: bool) -> None:
        if not holds:
            self.short.append(work)
        print(f"| {work} | {ours} | {theirs} | {ratio} | {goal}{'' if holds else ' (short)'} |", flush=True)


def own_cpu_seconds(command: Command, user: Optional[int]) -> tuple[float, float]:
    """The CPU time of a recorder's own threads, and that of the command that it waited for."""
    recorder = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, user=user, group=user)
    os.waitid(os.P_PID, recorder.pid, os.WEXITED | os.WNOWAIT)
    fields = Path(f"/proc/{recorder.pid}/stat").read_text().rsplit(")", 1)[1].split()
    own, children = (int(fields[at]) + int(fields[at + 1]) for at in (11, 13))
    if recorder.wait():
        raise RuntimeError(f"{command} gave {recorder.returncode}")
    return own / os.sysconf("SC_CLK_TCK"), children / os.sysconf("SC_CLK_TCK")
