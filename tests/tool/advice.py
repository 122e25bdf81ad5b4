"""Does what a finding's fix says, word for word. Words that it does not know fail the test."""

import os
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Optional

import pytest
from flight_fixtures import only_snapshot


@dataclass(frozen=True)
class Attempt:
    """One way to make a recording and read it. "PROGRAM" in the command stands for the build of `source`."""

    command: tuple = ("PROGRAM",)
    source: Optional[str] = None
    build: tuple = ()
    flags: tuple = ()
    reading: tuple = ()
    recorder: str = "record"  # or flight, or perf
    as_root: bool = True


class Bench:
    def __init__(self, request):
        self.fixture = request.getfixturevalue
        self.attempts = 0

    def tool(self, attempt):
        self.fixture("root" if attempt.as_root else "user_can_record")
        tool = self.fixture("ringside" if attempt.as_root else "ringside_as_user")
        return type(self.fixture("perf"))(self.fixture("perf").path, tool.user) if attempt.recorder == "perf" else tool

    def record(self, attempt):
        """The file's path. All runs on one CPU, so that one ring gets every record."""
        program = str(self.fixture("workload")(attempt.source, *attempt.build)) if attempt.source else ""
        command = [str(word).replace("PROGRAM", program) for word in attempt.command]
        self.attempts += 1
        path = f"attempt-{self.attempts}"
        event = [] if "-e" in attempt.flags else ["-e", "cpu-clock"]
        start = {
            "record": ["record", "-o", path],
            "flight": ["flight", "--dir", path, "--on", "exit"],
            "perf": ["record", "-N", "-B", "--no-bpf-event", "-o", path, *event],
        }[attempt.recorder]
        cpu = min(os.sched_getaffinity(0))
        self.tool(attempt)(*start, *attempt.flags, "--", *command, preexec_fn=lambda: os.sched_setaffinity(0, {cpu}))
        return only_snapshot(path) if attempt.recorder == "flight" else path

    def findings(self, attempt, path=None):
        reader = self.fixture("ringside")
        return reader.json("report", "-f", "-i", path or self.record(attempt), *attempt.reading)["findings"]


def with_flags(attempt, text):
    """A flag replaces an earlier use of itself."""
    words, flags = shlex.split(text), list(attempt.flags)
    if words[0] in flags:
        del flags[flags.index(words[0]) : flags.index(words[0]) + len(words)]
    if words == ["-a"]:
        # Nobody else's stack or arguments are copied.
        words += ["--call-graph", "fp"] + ([] if attempt.recorder == "perf" else ["--no-command-lines"])
    return replace(attempt, flags=(*flags, *words))


def without(attempt, word):
    assert any(word in str(flag) for flag in attempt.flags), f"{word} was not given"
    return replace(attempt, flags=tuple(filter(None, (str(flag).replace(word, "") for flag in attempt.flags))))


def by(attempt, *recorders):
    assert attempt.recorder in recorders, f"the advice is not for {attempt.recorder}"
    return attempt


def as_root(attempt):
    # perf's recordings do not say who made them.
    assert not attempt.as_root or attempt.recorder == "perf", "root is told to be root"
    return replace(attempt, as_root=True)


def with_ringside(attempt, flags):
    kept = [flag for flag in attempt.flags if flag not in ("-g", "--switch-events")]
    return with_flags(replace(by(attempt, "perf"), recorder="record", flags=tuple(kept)), flags)


PHRASES = [
    (r"record with 'ringside record ([^']+)'", with_ringside),
    (r"record\b", lambda attempt: by(attempt, "record", "perf")),
    (r"run flight", lambda attempt: by(attempt, "flight")),
    (r"as root", as_root),
    (r"and\b|,", lambda attempt: attempt),
    (r"without (:u|--all-user)", without),
    (r"build with (-f[\w-]+)", lambda attempt, flag: replace(attempt, build=(*attempt.build, flag))),
    (r"with a larger -m", lambda attempt: with_flags(attempt, "-m 4M")),
    (r"with (--call-graph \w+|-[\w-]+(?: \d+[KM]?)?)", with_flags),
    (r"with ((?:freq|period)=)(\d+) in the event", lambda attempt, term, value: replace(
        attempt, flags=tuple(re.sub(term + r"\d+", term + value, str(flag)) for flag in attempt.flags))),
    (r"allow it time, as in sh -c 'COMMAND; sleep \d+'", lambda attempt: replace(
        attempt, command=("sh", "-c", shlex.join(map(str, attempt.command)) + " | cat"))),
]

# A test may not change a sysctl, and the others are for another kind of program than the case's.
OUT_OF_REACH = r"with kernel\.perf_event_paranoid=1|start a JVM with .*|keep it in the foreground"


def follow(attempt, fix):
    """A new attempt for each of the fix's alternatives."""
    attempts = []
    for words in fix.split(", or "):
        changed = attempt
        if re.fullmatch(OUT_OF_REACH, words):
            continue
        while words:
            known = [(match, act) for pattern, act in PHRASES if (match := re.match(pattern, words))]
            assert known, f"cannot follow {words!r} in {fix!r}"
            match, act = known[0]
            changed, words = act(changed, *match.groups()), words[match.end() :].lstrip()
        assert changed != attempt, f"{fix!r} changes nothing"
        attempts.append(changed)
    assert attempts, f"nothing in {fix!r} can be tried"
    return attempts


def need(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    return shutil.which(program)


def split_off_symbols(program, debug_file):
    Path(debug_file).parent.mkdir(parents=True, exist_ok=True)
    subprocess.run([need("objcopy"), "--only-keep-debug", program, debug_file], check=True)
    subprocess.run([need("strip"), program], check=True)
