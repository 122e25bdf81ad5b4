"""Running the tool and its peers from a test."""

import json
import os
import subprocess
import time
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("RINGSIDE_BUILD", ROOT / "build")).resolve()
PEERS = Path(os.environ.get("RINGSIDE_PEERS", ROOT / ".cache/peers")).resolve()
WORKLOADS = ROOT / "tests/workloads"
# A user's recorders share one allowance of locked memory, so each test process takes a user of its own.
TEST_USER = 65000 + os.getpid() % 500
TEXT = {"encoding": "utf-8", "errors": "surrogateescape"}


class Program:
    def __init__(self, path, user=None):
        self.path = Path(path)
        self.user = user

    def _command(self, args, options):
        return [self.path, *map(str, args)]

    def _options(self, options):
        identity = {} if self.user is None else {"user": self.user, "group": self.user, "extra_groups": []}
        text = {} if options.pop("binary", False) else TEXT
        return {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **identity, **text, **options}

    def __call__(self, *args, status=0, timeout=60, **options):
        """Runs to the end and checks the exit status, unless that is None."""
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        done = subprocess.run(self._command(args, options), timeout=timeout, **self._options(options))
        assert status in (None, done.returncode), f"{self.path.name} {args}: exit {done.returncode}\n{done.stderr}"
        return done

    def start(self, *args, **options):
        options.setdefault("stdin", subprocess.DEVNULL)
        return subprocess.Popen(self._command(args, options), **self._options(options))


class Ringside(Program):
    def _command(self, args, options):
        """Samples cpu-clock unless told otherwise: the default, cycles, differs between machines and starts fast."""
        samples = args[:1] in [("record",), ("flight",), ("top",)]
        if not options.pop("default_event", False) and samples and "-e" not in args:
            args = (args[0], "-e", "cpu-clock", *args[1:])
        return super()._command(args, options)

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).stdout)

    def info(self, path="perf.data"):
        return self.json("info", "-i", path)

    def samples_by(self, key, *flags, path="perf.data"):
        """Self samples for each value of one sort key."""
        totals = Counter()
        for row in self.json("report", "-i", path, "--no-children", "--sort", key, *flags)["rows"]:
            totals[row[key]] += row["samples"]
        return totals

    def folded(self, *flags, path="perf.data"):
        """The count of each (comm, outermost, ..., leaf)."""
        stacks = Counter()
        for line in self("export", "-i", path, "--format", "folded", "-o", "-", *flags).stdout.split("\n")[:-1]:
            stack, count = line.rsplit(" ", 1)
            stacks[tuple(stack.split(";"))] += int(count)
        return stacks


def share(counts, matches):
    """The part of a Counter's total whose keys match."""
    assert counts, "no samples"
    return sum(count for key, count in counts.items() if matches(key)) / sum(counts.values())


def wait_until(condition, what, timeout=20):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.01)
    return result
