"""Python at 999 Hz: what its frames cost the program and the recorder, and whether py-spy finds the same functions."""

import json
import os
import shutil
import statistics
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from harness import RINGSIDE, ROOT, Bench, Command, peer

NOBODY = 65534
PYTHON = "/usr/bin/python3"
RUNS = int(os.environ.get("RINGSIDE_BENCH_RUNS", 7))
ROUNDS = 25


@dataclass(frozen=True)
class Run:
    seconds: float
    recorder_share: float


def run_under(recorder: Command, user: Optional[int] = None) -> Run:
    """The time that the program says it took, and the recorder's CPU time as a share of the program's."""
    command: Command = [*recorder, "--", PYTHON, "library.py", str(ROUNDS)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, user=user, group=user) as child:
        assert child.stdout
        lines = child.stdout.read().splitlines()
        os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
        fields = Path(f"/proc/{child.pid}/stat").read_text().rsplit(")", 1)[1].split()
    own, program = (int(fields[at]) + int(fields[at + 1]) for at in (11, 13))
    return Run(next(float(line) for line in lines if line[:1].isdigit()), own / max(program, 1))


def function(name: str, file: str) -> str:
    """py-spy's names are not qualified."""
    return f"{name.rsplit('.', 1)[-1]} ({Path(file).name})"


def our_functions(path: str) -> Counter[str]:
    """Samples by their innermost Python function."""
    counts: Counter[str] = Counter()
    script: Command = [RINGSIDE, "script", "-i", path, "--json", "-F", "+srcline"]
    for line in subprocess.run(script, check=True, stdout=subprocess.PIPE).stdout.splitlines():
        frames = [frame for frame in json.loads(line).get("stack", []) if frame.get("dso") == "[python]"]
        counts.update(function(frame["sym"], frame.get("file") or "") for frame in frames[:1])
    return counts


def their_functions(path: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for line in Path(path).read_text().splitlines():
        stack, count = line.rsplit(" ", 1)
        name, _, place = stack.rsplit(";", 1)[-1].rstrip(")").partition(" (")
        counts[function(name, place.rsplit(":", 1)[0])] += int(count)
    return counts


def largest_difference(ours: Counter[str], theirs: Counter[str]) -> float:
    """In points, among the first ten of either."""
    first = {name for counts in (ours, theirs) for name, _ in counts.most_common(10)}
    return max(100 * abs(ours[name] / sum(ours.values()) - theirs[name] / sum(theirs.values())) for name in first)


def run(bench: Bench) -> None:
    py_spy: Command = [peer("py-spy/bin/py-spy"), "record", "--rate", "999", "--format", "raw", "-o", "py-spy.txt"]
    tool = Path(shutil.copy(RINGSIDE, ".")).resolve()
    shutil.copy(ROOT / "tests/workloads/library.py", ".")
    Path(".").chmod(0o777)
    users = [("root", None), ("an ordinary user", NOBODY)] if os.geteuid() == 0 else [("this user", None)]
    theirs = run_under(py_spy)
    for who, user in users:
        path = f"{user}.data"
        record: Command = [tool, "record", "-F", "999", "-o", path]
        pairs = []
        functions: Counter[str] = Counter()
        for _ in range(RUNS):
            pairs.append((run_under([*record, "--no-runtimes"], user), run_under(record, user)))
            functions += our_functions(path)
        native = statistics.median(pair[0].seconds for pair in pairs)
        bench.at_most(f"Python at 999 Hz, {who}: the program, slower than under --no-runtimes",
                      100 * (statistics.median(ours.seconds / plain.seconds for plain, ours in pairs) - 1), 3, "%",
                      f"py-spy: {100 * (theirs.seconds / native - 1):.0f} %")
        bench.at_most(f"Python at 999 Hz, {who}: recorder CPU",
                      100 * statistics.median(ours.recorder_share for _, ours in pairs), 5, "% of each busy CPU",
                      f"py-spy: {100 * theirs.recorder_share:.0f} %")
        bench.at_most(f"Python, {who}: the first ten functions, most apart from py-spy's",
                      largest_difference(functions, their_functions("py-spy.txt")), 3, "points")
