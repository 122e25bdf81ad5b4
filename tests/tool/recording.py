"""What the tests of `ringside record` share."""

import os
import resource
import select
import signal
import subprocess
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from harness import wait_until

PIPES = {"stdin": subprocess.PIPE}


@contextmanager
def running(program, *args, **options):
    """A process that is killed at the end, with whatever it started."""
    with program.start(*args, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            try:
                os.killpg(process.pid, signal.SIGKILL)
            except ProcessLookupError:
                pass


def poke(process):
    """Sends hits.c a byte and gives its answer."""
    process.stdin.write("x")
    process.stdin.flush()
    return process.stdout.readline().strip()


class Controlled:
    def __init__(self, process, commands, answers):
        self.process, self.commands, self.answers = process, commands, answers

    def ask(self, line):
        os.write(self.commands, line.encode() + b"\n")
        assert select.select([self.answers], [], [], 60)[0], f"no answer to {line}"
        answer = os.read(self.answers, 4)
        assert answer, self.process.stderr.read()
        return answer.decode().strip()

    def mappings_of(self, path):
        """How often perf.data has the file so far. The recorder has opened it by then."""
        assert self.ask("snapshot") == "ack"
        return Path("perf.data").read_bytes().count(os.fsencode(os.path.abspath(path)) + b"\0")

    def finish(self, status=0):
        """Waits for the end and gives the messages."""
        messages = self.process.communicate(timeout=60)[1]
        assert self.process.returncode == status, messages
        return messages


@contextmanager
def recorder(tool, *args, **options):
    """A `record` that is sampling by the time that the block is entered."""
    theirs, commands = os.pipe()
    answers, their_answers = os.pipe()
    control = f"--control=fd:{theirs},{their_answers}"
    with running(tool, "record", control, *args, pass_fds=(theirs, their_answers), **options) as process:
        os.close(theirs)
        os.close(their_answers)
        try:
            controlled = Controlled(process, commands, answers)
            assert controlled.ask("ping") == "ack"
            yield controlled
        finally:
            os.close(commands)
            os.close(answers)


def limited(kind, soft, hard=None):
    return lambda: resource.setrlimit(kind, (soft, soft if hard is None else hard))


def state_of(pid):
    return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0]


def pause(process):
    process.send_signal(signal.SIGSTOP)
    wait_until(lambda: all(state_of(tid) == "T" for tid in os.listdir(f"/proc/{process.pid}/task")), "the stop")


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def seconds_kept_from_cpu(pid):
    return sum(int(path.read_text().split()[1]) for path in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9


def perf_symbols(perf, path="perf.data", **options):
    """The samples that perf finds in each function."""
    text = perf("script", "-f", "-i", path, "-G", "-F", "ip,sym", **options).stdout
    return Counter(line.split(None, 1)[1] for line in text.splitlines())


def notes(ringside, path="perf.data"):
    return ringside.info(path)["notes"]


def is_whole(stack):
    return stack[1] != "[truncated]"


def assert_burn_is_whole(stacks):
    """Judges burn.c's own functions alone, as the cost of starting and ending a process varies."""
    working = [stack for stack in stacks if "heavy" in stack or "light" in stack]
    assert working and all(stack[:2] == ("burn", "_start") and "main" in stack for stack in working), stacks
