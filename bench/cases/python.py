"""Python at 999 Hz: what its frames cost the program and the recorder, and whether py-spy finds the same functions."""

import json
import os
import select
import shutil
import signal
import statistics
import subprocess
import time
from collections import Counter
from pathlib import Path
from typing import Mapping, Optional

from harness import RINGSIDE, ROOT, Bench, Command, own_cpu_seconds, peer

NOBODY = 65534
PYTHON = "/usr/bin/python3"
RUNS = int(os.environ.get("RINGSIDE_BENCH_RUNS", 3))
# A round takes about 0.1 s. At its default 100 Hz, py-spy needs the long run for a share to be sure within a point.
SHORT, MEDIUM, LONG = 2, 40, 200
TURN = 0.05

Stacks = Counter[tuple[str, ...]]


def program(rounds: int) -> Command:
    return ["--", PYTHON, "library.py", str(rounds)]


class Run:
    """The program under a recorder. Both are stopped but for their turns."""

    def __init__(self, recorder: Command, rounds: int, user: Optional[int] = None) -> None:
        self.child = subprocess.Popen([*recorder, *program(rounds)], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                                      bufsize=0, user=user, group=user, process_group=0)
        self.seconds = 0.0
        self.phases: dict[str, float] = {}
        self.read_line()
        os.killpg(self.child.pid, signal.SIGSTOP)

    def read_line(self) -> bytes:
        if not self.child.stdout or not (line := self.child.stdout.readline()):
            raise RuntimeError(f"{self.child.args!r} ended early")
        return line

    def take_turn(self) -> None:
        began = time.perf_counter()
        os.killpg(self.child.pid, signal.SIGCONT)
        if select.select([self.child.stdout], [], [], TURN)[0]:
            self.phases = json.loads(self.read_line())
        os.killpg(self.child.pid, signal.SIGSTOP)
        self.seconds += time.perf_counter() - began

    def end(self) -> None:
        os.killpg(self.child.pid, signal.SIGCONT)
        self.child.communicate()


def in_turns(*runs: Run) -> None:
    """A machine's speed wanders by more than we are to measure, but little from one turn to the next."""
    try:
        while unfinished := [run for run in runs if not run.phases]:
            for run in unfinished:
                run.take_turn()
    finally:
        for run in runs:
            run.end()


def function(name: str, file: str) -> str:
    """py-spy's names are not qualified."""
    return f"{name.rsplit('.', 1)[-1]} ({Path(file).name})"


def our_stacks(path: str) -> Stacks:
    """Python's frames, outermost first."""
    stacks: Stacks = Counter()
    script: Command = [RINGSIDE, "script", "-i", path, "--json", "-F", "+srcline"]
    for line in subprocess.run(script, check=True, stdout=subprocess.PIPE).stdout.splitlines():
        frames = [frame for frame in json.loads(line).get("stack", []) if frame.get("dso") == "[python]"]
        if frames:
            stacks[tuple(function(frame["sym"], frame.get("file") or "") for frame in reversed(frames))] += 1
    return stacks


def their_stacks(path: str) -> Stacks:
    stacks: Stacks = Counter()
    for line in Path(path).read_text().splitlines():
        stack, count = line.rsplit(" ", 1)
        frames = [frame.rstrip(")").partition(" (") for frame in stack.split(";")]
        stacks[tuple(function(name, place.rsplit(":", 1)[0]) for name, _, place in frames)] += int(count)
    return stacks


def by_function(stacks: Stacks) -> Counter[str]:
    return Counter(stack[-1] for stack in stacks.elements())


def by_phase(stacks: Stacks) -> Counter[str]:
    return Counter(name.split()[0] for stack in stacks.elements() for name in stack if "_phase (library" in name)


def largest_difference(ours: Counter[str], theirs: Mapping[str, float]) -> float:
    """In points, among the first ten of either."""
    first = {name for counts in (ours, Counter(theirs)) for name, _ in counts.most_common(10)}
    return max(100 * abs(ours[name] / ours.total() - theirs.get(name, 0) / sum(theirs.values())) for name in first)


def measure_recorder(bench: Bench, who: str, record: Command, user: Optional[int]) -> None:
    """What every recording costs, such as reading symbols and loading BPF, is told apart from the rate."""
    short = sorted(own_cpu_seconds([*record, *program(SHORT)], user) for _ in range(3))[1]
    own, busy = own_cpu_seconds([*record, *program(LONG)], user)
    rate = (own - short[0]) / (busy - short[1])
    bench.at_most(f"Python at 999 Hz, {who}: recorder CPU, over {busy:.0f} s", 100 * own / busy, 5,
                  "% of each busy CPU", f"{short[0] - rate * short[1]:.2f} s once, and then {100 * rate:.1f} %")


def run(bench: Bench) -> None:
    py_spy: Command = [peer("py-spy/bin/py-spy"), "record", "--format", "raw", "-o", "py-spy.txt"]
    tool = Path(shutil.copy(RINGSIDE, ".")).resolve()
    shutil.copy(ROOT / "tests/workloads/library.py", ".")
    Path(".").chmod(0o777)
    os.environ["PYTHONHASHSEED"] = "0"
    # Its ptrace stops do not go with turns, and a single run shows a cost of this size.
    began = time.perf_counter()
    output = subprocess.run([*py_spy, *program(LONG)], capture_output=True).stdout
    their_phases = json.loads(next(line for line in output.splitlines() if line.startswith(b"{")))
    their_stop = 100 * ((time.perf_counter() - began) / sum(their_phases.values()) - 1)
    theirs = their_stacks("py-spy.txt")
    for who, user in [("root", None), ("an ordinary user", NOBODY)] if os.geteuid() == 0 else [("this user", None)]:
        path = f"{user}.data"
        record: Command = [tool, "record", "-F", "999", "-o", path]
        native: Command = [tool, "record", "-F", "999", "-o", f"native-{path}", "--no-runtimes"]
        slowdowns, stacks, phases = [], Stacks(), Counter[str]()
        for _ in range(RUNS):
            in_turns(plain := Run(native, MEDIUM, user), ours := Run(record, MEDIUM, user))
            slowdowns.append(100 * (ours.seconds / plain.seconds - 1))
            stacks += our_stacks(path)
            phases.update(ours.phases)
        bench.at_most(f"Python at 999 Hz, {who}: the program, slower than under --no-runtimes "
                      f"({min(slowdowns):.1f} to {max(slowdowns):.1f})", statistics.median(slowdowns), 3, "%",
                      f"py-spy at 100 Hz: its stops alone add {their_stop:.0f} %")
        measure_recorder(bench, who, record, user)
        bench.at_most(f"Python, {who}: seven phases, most apart from the thread's own clock",
                      largest_difference(by_phase(stacks), phases), 3, "points",
                      f"py-spy: {largest_difference(by_phase(theirs), their_phases):.2g} points")
        bench.at_most(f"Python, {who}: the first ten functions, most apart from py-spy's",
                      largest_difference(by_function(stacks + our_stacks(path)), by_function(theirs)), 3, "points")
