"""What slow: and call: cost a program whose function is called all the time, and whether its stall is caught."""

import shutil
import socket
import statistics
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from harness import RINGSIDE, Bench, Command, Skip

ROUNDS = 5
MOST_PERCENT = 5


def flight(trigger: str) -> Command:
    shutil.rmtree("d", ignore_errors=True)
    return [RINGSIDE, "flight", "-q", "--dir", "d", "--on", trigger]


def snapshots() -> int:
    return len(list(Path("d").glob("*.data")))


def report(bench: Bench, work: str, ratios: list[float], fired: list[int]) -> None:
    bench.at_most(f"{work}: the program slows by", max(0.0, 100 * (statistics.median(ratios) - 1)), MOST_PERCENT, "%")
    bench.at_least(f"{work}: runs with exactly one snapshot", fired.count(1), len(fired), "")


def hot_seconds(prefix: Command, program: Path) -> float:
    command: Command = [*prefix, program, "1", "cpu", "hot:500", "stall:100", "hot:100"]
    return float(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.split()[-2])


def hot_function(bench: Bench, trigger: str) -> None:
    program = bench.workload("hot_calls.c")
    ratios, fired = [], []
    for _ in range(ROUNDS):
        ratios.append(hot_seconds([*flight(trigger), "--"], program) / hot_seconds([], program))
        fired.append(snapshots())
    report(bench, f"{trigger} on a function of 1 us", ratios, fired)


@contextmanager
def running(command: Command) -> Iterator[int]:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            time.sleep(0.4)
            yield process.pid
        finally:
            process.terminate()


def redis(bench: Bench) -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    address = ["-h", "127.0.0.1", "-p", port]

    def seconds() -> float:
        start = time.perf_counter()
        subprocess.run(["redis-benchmark", *address, "-t", "get", "-n", "80000"], check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start

    ratios, fired = [], []
    with running(["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "", "--enable-debug-command",
                  "local"]) as pid:
        for _ in range(ROUNDS):
            alone = seconds()
            with running([*flight("slow:call:50ms"), "-p", str(pid)]):
                ratios.append(seconds() / alone)
                subprocess.run(["redis-cli", *address, "debug", "sleep", "0.1"], check=True, stdout=subprocess.DEVNULL)
            fired.append(snapshots())
    report(bench, "slow:call:50ms on Redis under redis-benchmark", ratios, fired)


def marker_pair(bench: Bench) -> None:
    program = bench.workload("markers.c")

    def requests(prefix: Command) -> int:
        done = subprocess.run([*prefix, program, "serve"], input=b"burst\nburst\n200\n",
                              check=True, capture_output=True)
        return sum(map(int, done.stderr.split()))

    ratios, fired = [], []
    for _ in range(ROUNDS):
        ratios.append(requests([]) / requests([*flight("slow:sdt_shop:start..done:50ms"), "--"]))
        fired.append(snapshots())
    report(bench, "slow: on a pair of markers in a tight loop", ratios, fired)


def run(bench: Bench) -> None:
    hot_function(bench, "slow:handle:50ms")
    hot_function(bench, "call:handle")
    marker_pair(bench)
    if not shutil.which("redis-server") or not shutil.which("redis-benchmark"):
        raise Skip("Redis is not installed")
    redis(bench)
