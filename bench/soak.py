"""Runs a flight recorder over each kind of churn while taking snapshots, and checks that it does not grow."""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from harness import RINGSIDE, ROOT

WINDOW_SECONDS = 2
# Each round runs a program that no earlier one did and deletes it, beside a pipeline and some threads.
CHURN = """
round=0
while :; do
    round=$((round + 1))
    cp threads "program-$round" && "./program-$round" 3 0.02 && rm "program-$round"
    seq 2000 | sort -r | gzip >/dev/null
    sleep 0.01
done
"""


@dataclass(frozen=True)
class Case:
    workload: str  # in tests/workloads
    command: list[str]
    longest: float = 60  # seconds
    slack_kib: int = 1024
    watched_by_top: bool = False
    recorded: bool = False
    library_flag: str = ""  # the workload is also built as library.so, with this
    descriptors: int = 0  # a limit on them


def jit_case(form: str, addresses: str) -> Case:
    """Some 20,000 new functions a second. Their tables are rebuilt as they go, so memory swings."""
    return Case("jit_steps.c", ["./jit_steps", form, "anon", "+lasting", f"{addresses}=1000000000"], 60, 16384, True)


def mapping_case(kind: str, build_id: str = "", descriptors: int = 0) -> Case:
    """Tens of thousands of pages a second, or thousands of libraries. A recording keeps the names of the sampled."""
    command = ["./churn", kind, "0", "20000", *(["library.so"] if build_id else [])]
    return Case("churn.c", command, 60, 8192, True, True, build_id and f"-Wl,--build-id={build_id}", descriptors)


CASES = {
    "processes": Case("threads.c", ["sh", "-c", CHURN], float("inf")),
    "perf-map": jit_case("map", "reuse"),
    "perf-map-new-addresses": jit_case("map", "fresh"),
    "jitdump": jit_case("dump", "reuse"),
    "mappings": mapping_case("pages"),
    "deleted-libraries": mapping_case("copies", "sha1"),
    "deleted-builds": mapping_case("builds", "0x" + b"churn build id..".hex()),
    "few-descriptors": mapping_case("copies", "none", 32 + 8 * (os.cpu_count() or 1)),
}


@dataclass(frozen=True)
class Reading:
    kib: int
    descriptors: int


def read_usage(pid: int) -> Reading:
    status = dict(line.split(":") for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return Reading(int(status["RssAnon"].split()[0]), len(os.listdir(f"/proc/{pid}/fd")))


def output(*command: object) -> str:
    return subprocess.run([str(word) for word in command], check=True, capture_output=True, text=True).stdout


def take_and_check_snapshot() -> int:
    path = output(RINGSIDE, "snapshot", "--dir", "d").strip()
    # Neither looks up a name, which would mean reading a JIT's ever longer map each time.
    ours = len(output(RINGSIDE, "script", "-i", path, "-G", "-F", "tid").splitlines())
    counted = re.search(r"SAMPLE events: *(\d+)", output("perf", "report", "--stats", "-i", path))
    theirs = int(counted[1]) if counted else 0
    if not ours or ours != theirs:
        sys.exit(f"soak: {path} has {ours} samples for ringside and {theirs} for perf")
    return ours


def soak(pid: int, seconds: float, count: int) -> list[Reading]:
    start, samples, readings = time.monotonic(), 0, []
    for number in range(1, count + 1):
        time.sleep(max(0.0, start + number * seconds / count - time.monotonic()))
        readings.append(read_usage(pid))
        samples += take_and_check_snapshot()
        if number % max(1, count // 10) == 0:
            print(f"{time.monotonic() - start:5.0f} s {number:5} snapshots {samples:10,} samples "
                  f"{readings[-1].kib / 1024:6.1f} MiB {readings[-1].descriptors:4} descriptors", flush=True)
    return readings


def is_flat(what: str, values: list[int], slack: int) -> bool:
    """Compares the last quarter with the second, by when caches have filled."""
    quarter = len(values) // 4
    early, late = statistics.median(values[quarter:2 * quarter]), statistics.median(values[-quarter:])
    flat = late <= 1.1 * early + slack
    print(f"{what}: {early:.0f}, then {late:.0f}: {'flat' if flat else 'GROWING'}")
    return flat


def stop(recorder: subprocess.Popen[bytes]) -> None:
    children = Path(f"/proc/{recorder.pid}/task/{recorder.pid}/children").read_text().split()
    recorder.terminate()
    recorder.wait()
    for pid in children:
        Path(f"/tmp/perf-{pid}.map").unlink(missing_ok=True)


def start(case: Case, *command: str) -> subprocess.Popen[bytes]:
    limit = ["prlimit", f"--nofile={case.descriptors}"] if case.descriptors else []
    return subprocess.Popen([*limit, str(RINGSIDE), *command, "--", *case.command], stdout=subprocess.DEVNULL)


def soak_flight(case: Case, seconds: float, count: int, flags: list[str]) -> bool:
    command = ["flight", "-q", "--dir", "d", "--window", str(WINDOW_SECONDS), "--max-files", "5", *flags]
    recorder = start(case, *command)
    try:
        time.sleep(2 * WINDOW_SECONDS)
        readings = soak(recorder.pid, seconds, count)
        status = json.loads(output(RINGSIDE, "snapshot", "--dir", "d", "--status", "--json"))
    finally:
        stop(recorder)
    kept = len(os.listdir("d"))
    print(f"{status['snapshots']} snapshots, all read by perf; {kept} kept; {status['lost_samples']} samples lost")
    return all([is_flat("memory in KiB", [reading.kib for reading in readings], case.slack_kib),
                is_flat("descriptors", [reading.descriptors for reading in readings], 16), kept <= 5])


def soak_command(case: Case, seconds: float, *command: str) -> bool:
    process = start(case, *command)
    readings = []
    try:
        for _ in range(100):
            time.sleep(seconds / 100)
            readings.append(read_usage(process.pid))
    finally:
        stop(process)
    return all([is_flat(f"{command[0]}'s memory in KiB", [reading.kib for reading in readings], case.slack_kib),
                is_flat(f"{command[0]}'s descriptors", [reading.descriptors for reading in readings], 16)])


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/soak", description=__doc__, epilog="Other flags go to the recorder.")
    parser.add_argument("seconds", type=float, nargs="?", default=600,
                        help="how long to run process churn (600); each other case takes a minute at most")
    parser.add_argument("--snapshots", type=int, help="how many to take (1,000 for each 600 s)")
    parser.add_argument("--case", action="append", choices=CASES, help="run only this one")
    arguments, flags = parser.parse_known_args()
    passed = True
    for name in arguments.case or CASES:
        case = CASES[name]
        seconds = min(arguments.seconds, case.longest)
        count = max(4, arguments.snapshots or round(seconds * 1000 / 600))
        print(f"== {name}", flush=True)
        with tempfile.TemporaryDirectory(prefix="ringside-soak-") as folder:
            os.chdir(folder)
            source = ROOT / "tests/workloads" / case.workload
            output("gcc", "-O2", "-pthread", "-Wl,--build-id=none", source, "-o", source.stem)
            if case.library_flag:
                output("gcc", "-O2", "-shared", "-fPIC", "-DLIBRARY", case.library_flag, source, "-o", "library.so")
            passed &= soak_flight(case, seconds, count, flags)
            if case.watched_by_top:
                passed &= soak_command(case, seconds, "top", "--stdio", "--window", str(WINDOW_SECONDS))
            if case.recorded:
                passed &= soak_command(case, seconds, "record", "-q")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
