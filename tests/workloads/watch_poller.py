"""Prints where its recorder's polling threads go, as this runs on one CPU, on another, and beside a child."""
import os
import signal
import time
from pathlib import Path

CPUS = os.sched_getaffinity(0)
FIRST, LAST = {min(CPUS)}, {max(CPUS)}


def pollers():
    """The CPUs of each, the oldest first."""
    found = []
    for task in Path(f"/proc/{os.getppid()}/task").iterdir():
        try:
            if (task / "comm").read_text().strip() == "ringside-python":
                found.append(os.sched_getaffinity(int(task.name)))
        except OSError:
            pass
    return found


def spin_until(wanted, word):
    deadline = time.monotonic() + 10
    while time.monotonic() < deadline:
        if pollers() in wanted:
            print(word, flush=True)
            return


for cpus, word in [(FIRST, "joined"), (LAST, "followed")]:
    os.sched_setaffinity(0, cpus)
    spin_until([[cpus]], word)
child = os.fork()
if not child:
    os.sched_setaffinity(0, FIRST)
    signal.alarm(15)
    while True:
        pass
spin_until([[CPUS, FIRST, LAST], [CPUS, LAST, FIRST]], "spread")
os.kill(child, signal.SIGKILL)
os.wait()
