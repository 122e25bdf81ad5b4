"""Recording: start-up, high rates beside perf, and the cost and size of whole stacks."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from harness import RINGSIDE, Bench, Command, measure, peer, own_cpu_seconds

NOBODY = 65534
BUSY_CPUS = 2
COMPILED = Path(__file__).resolve().parents[2] / "tests/workloads/containers.cc"


@dataclass(frozen=True)
class Recording:
    samples: int
    lost: int
    withheld: int
    truncated: int
    size: int
    recorder_seconds: float
    target_seconds: float
    ring_size: int


def record(recorder: Command, command: Command, user: Optional[int] = None) -> Recording:
    path = Path("perf.data")
    own, children = own_cpu_seconds([*recorder, "-o", path, "--", *command], user)
    info = json.loads(subprocess.run([RINGSIDE, "info", "--json"], check=True, stdout=subprocess.PIPE).stdout)
    withheld = int(info["notes"].get("lost_outside_rings", 0))
    size = path.stat().st_size
    path.unlink()
    return Recording(info["samples"], info["lost"], withheld, info["truncated"], size, own, children,
                     int(info["notes"].get("ring_size", 0)))


def on_each_cpu(program: Path, seconds: int) -> Command:
    return ["sh", "-c", f"{program} {seconds} & " * BUSY_CPUS + "wait"]


def start_up(bench: Bench) -> None:
    ours = measure([RINGSIDE, "record", "--", "true"], runs=15)
    theirs = measure([peer("bin/perf"), "record", "--no-bpf-event", "--", "true"])
    bench.ratio("record -- true", ours.seconds, theirs.seconds, "s", "perf 7.2 --no-bpf-event", 2.5)


def high_rate(bench: Bench) -> None:
    command = on_each_cpu(bench.workload("containers.cc", "-fno-omit-frame-pointer"), 5)
    perf: Command = [peer("bin/perf"), "record", "--no-bpf-event", "-F", "20000"]
    for ours_mode, their_mode in ("fp", "fp"), ("whole", "dwarf"):
        ours = record([RINGSIDE, "record", "-F", "20000", "--call-graph", ours_mode], command)
        theirs = record([*perf, "--call-graph", their_mode, "-m", f"{ours.ring_size}B"], command)
        work = f"20 kHz on {BUSY_CPUS} CPUs, --call-graph {ours_mode}, rings of {ours.ring_size >> 10} KiB"
        bench.ratio(f"{work}: recorder CPU", ours.recorder_seconds, theirs.recorder_seconds, "s",
                    f"perf 7.2, {their_mode}", 1)
        bench.at_most(f"{work}: samples lost to full rings (the kernel withheld {ours.withheld} others)", ours.lost, 0,
                      "", f"perf 7.2, {their_mode}: {theirs.lost} of both kinds")


def whole_stacks(bench: Bench, containers: Path) -> None:
    users = [("this user", None), ("an ordinary user", NOBODY)] if os.geteuid() == 0 else [("this user", None)]
    tool = Path(shutil.copy(RINGSIDE, ".")).resolve()
    for folder in Path("."), containers.parent:
        folder.chmod(0o777)
    commands: dict[str, Command] = {
        "containers.cc": [containers, "3"],
        "g++": ["g++", "-O2", "-c", shutil.copy(COMPILED, "."), "-o", os.devnull],
    }
    for who, user in users:
        for name, command in commands.items():
            ours = record([tool, "record"], command, user)
            bench.at_least(f"Whole stacks, {name}, {who}", 100 - 100 * ours.truncated / ours.samples, 99.5, "%")
            if name == "containers.cc":
                bench.at_most(f"File size, 3 s at 999 Hz, {who}", ours.size / ours.samples, 600, "B a sample")


def long_run(bench: Bench, containers: Path) -> None:
    ours = record([RINGSIDE, "record", "-z"], on_each_cpu(containers, 60))
    bench.at_most("File size, 60 s at 999 Hz with -z", ours.size / ours.samples, 40, "B a sample")
    bench.at_most("Recorder CPU at 999 Hz with -z, names included", 100 * ours.recorder_seconds / ours.target_seconds,
                  1.5, "% of each busy CPU")
    bench.at_most("Samples lost at 999 Hz", ours.lost, 0, "")


def run(bench: Bench) -> None:
    containers = bench.workload("containers.cc")
    whole_stacks(bench, containers)
    long_run(bench, containers)
    start_up(bench)
    high_rate(bench)
