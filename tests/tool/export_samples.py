"""The recordings that the tests of exports and of the page share, each made once."""

import shutil
import subprocess
import tempfile
from pathlib import Path

# The thread names of names.c as every output spells them, but for what only folded lines escape.
THREAD_NAMES = {"pool 1 2", "a;b;c", "q\"uo'te\\", "new\nline", r"bad\xff\xfe", "café", ""}
HOSTILE_FUNCTION = b"</script><img src onerror><!--]]>&amp;\x1b[31m;\n\xff caf\xc3\xa9"
HOSTILE_SPELLED = "</script><img src onerror><!--]]>&amp;\x1b[31m;\n\\xff café"


class Recordings:
    def __init__(self, ringside, workload, folder):
        self.ringside, self.workload, self.folder = ringside, workload, Path(tempfile.mkdtemp(dir=folder))

    def _record(self, name, *arguments):
        path = self.folder / f"{name}.data"
        if not path.exists():
            self.ringside("record", "-o", path, *arguments)
        return path

    def split(self):
        return self._record("split", "-e", "cpu-clock", "-F", 4000, "--", self.workload("split.c"), 0.25)

    def inlined(self):
        return self._record("inlined", "-e", "cpu-clock", "-F", 4000, "--", self.workload("inlined_work.c"))

    def two_events(self):
        events = ["-e", "cpu-clock/period=250000/", "-e", "page-faults/period=1/"]
        return self._record("two", *events, "--", self.workload("split.c"), 0.1)

    def names(self):
        """names.c, with its hot function under a name that tries to break out of every format."""
        program = self.folder / "names"
        if not program.exists():
            rename = ["--strip-debug", "--redefine-sym", b"named_work=" + HOSTILE_FUNCTION]
            subprocess.run([shutil.which("objcopy"), *rename, self.workload("names.c"), program], check=True)
        return self._record("names", "-e", "cpu-clock", "-F", 1000, "--", program)

    def stall(self, how):
        """The snapshot that a stall of spike.c fired: in its first request, as on a busy machine any may be slow."""
        command = [self.workload("spike.c"), how, 1, 0]
        flags = ["--dir", self.folder / how, "-F", 2000, "--off-cpu", "--on", "slow:handle_request:40ms"]
        self.ringside("flight", *flags, "--", *command)
        return min((self.folder / how).glob("*.data"))

    def waits(self):
        """spike.c, where one request waits 50 ms for a lock."""
        command = [self.workload("spike.c"), "lock", 40, 20]
        return self._record("waits", "-e", "cpu-clock", "-F", 4000, "--off-cpu", "--", *command)

    def many_callers(self):
        program = self.workload("many_callers.c", "-O0")
        return self._record("callers", "-e", "page-faults", "-c", 1, "--call-graph", "fp", "--", program)

    def pools(self):
        return self._record("pools", "-e", "cpu-clock", "-F", 4000, "--off-cpu", "--", self.workload("pools.c"))
