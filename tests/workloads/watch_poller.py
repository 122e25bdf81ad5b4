"""Prints what the CPUs of its recorder's polling thread do, as this runs on one CPU, on another, and beside a child."""
import os
import signal
import time
from pathlib import Path

CPUS = os.sched_getaffinity(0)


def poller_cpus():
    for task in Path(f"/proc/{os.getppid()}/task").iterdir():
        try:
            if (task / "comm").read_text().strip() == "ringside-python":
                return os.sched_getaffinity(int(task.name))
        except OSError:
            pass
    return None


def spin_until(cpus, word):
    deadline = time.monotonic() + 10
    while time.monotonic() < deadline:
        if poller_cpus() == cpus:
            print(word, flush=True)
            return


for cpu, word in [(min(CPUS), "joined"), (max(CPUS), "followed")]:
    os.sched_setaffinity(0, {cpu})
    spin_until({cpu}, word)
child = os.fork()
if not child:
    signal.alarm(15)
    while True:
        pass
spin_until(CPUS, "left")
os.kill(child, signal.SIGKILL)
os.wait()
