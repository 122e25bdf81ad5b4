"""Java's own frames, on each JVM in RINGSIDE_JAVAS or else on the distribution's."""

import json
import os
import platform
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import flight_fixtures
import pytest
from flight_fixtures import only_snapshot, samples
from harness import WORKLOADS, Program, share, wait_until

either_user = flight_fixtures.either_user

JAVAS = os.environ.get("RINGSIDE_JAVAS", shutil.which("java") or "java").split(":")
SOURCES = WORKLOADS / "java"
# On a machine with one CPU the default collector would leave loops with no record of what was inlined.
FLAGS = ("-XX:+UseG1GC", "-Xmx64m")
CALLS = {
    "Mixed.main": {"Mixed.pathA", "Mixed.pathB", "Mixed.squeeze", "Mixed.order"},
    "Mixed.pathA": {"Mixed.leafA"},
    "Mixed.pathB": {"Mixed.leafB"},
    "Mixed.order": {"Mixed$$Lambda.compare"},
    "Mixed$$Lambda.compare": {"Mixed.byLength"},
    "Mixed.<clinit>": {"Mixed$$Lambda.apply"},
    "Mixed$$Lambda.apply": {"Mixed.lambda$static$0", "Mixed.lambda$static$1"},
    "Hard.main": {"Hard.once", "Hard.cpu", "Hard.deoptimized", "Hard.nap", "Hard.virtual"},
    "Hard.once": {"Hard.dispatch", "Hard.exceptions", "Hard.copy", "Hard.handles", "Hard.jni", "Hard.deep",
                  "Hard.cpu"},
    "Hard.dispatch": {"Hard$Triangle.sides", "Hard$Square.sides", "Hard$Pentagon.sides"},
    "Hard.exceptions": {"Hard.fail"},
    "Hard.fail": {"Hard.fail"},
    "Hard.handles": {"Hard.handled"},
    "Hard.handled": {"Hard.spin"},
    "Hard.jni": {"Hard.down"},
    "Hard.down": {"Hard.up"},
    "Hard.up": {"Hard.spin"},
    "Hard.deoptimized": {"Hard.waiting", "Hard.cpu"},
    "Hard.waiting": {"Hard$$Lambda.run", "Hard$Only.get"},
    "Hard$$Lambda.run": {"Hard.lambda"},
    "Hard.lambda": {"Hard.afterwards", "Hard.yielding"},
    "Hard.afterwards": {"Hard.spin", "Hard.cpu"},
    "Hard.deep": {"Hard.descend"},
    "Hard.descend": {"Hard.descend", "Hard.spin"},
    "Hard.yielding": {"Hard.yielding", "Hard.spin"},
}

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="Java's frames are read only on x86-64")


class Java:
    def __init__(self, path, folder):
        self.home = Path(path).resolve().parents[1]
        self.version = int(re.search(r'JAVA_VERSION="(\d+)', (self.home / "release").read_text())[1])
        self.folder, self.library = folder, folder / "libhard.so"
        self.program = Program(self.home / "bin/java")
        Program(self.home / "bin/javac")("-J-XX:TieredStopAtLevel=1", "-d", folder, *SOURCES.glob("*.java"))
        includes = [f"-I{self.home}/include", f"-I{self.home}/include/linux"]
        Program("gcc")("-O2", "-shared", "-fPIC", *includes, SOURCES / "hard.c", "-o", self.library)

    def __call__(self, *words):
        return (self.program.path, *FLAGS, "-cp", self.folder, *words)

    def hard(self, milliseconds, *parts, flags=()):
        return self(*flags, "Hard", milliseconds, self.library, *parts)


@pytest.fixture(scope="module", params=JAVAS)
def java(request, public_dir, can_record):
    if not (Path(request.param).resolve().parent / "javac").exists():
        pytest.skip("no JDK is installed")
    folder = Path(tempfile.mkdtemp(dir=public_dir))
    folder.chmod(0o777)
    return Java(request.param, folder)


@pytest.fixture(scope="module")
def mixed(java, ringside_as_user, user_can_record):
    path = java.folder / "mixed.data"
    ringside_as_user("record", "-F", 1999, "-o", path, "--", *java("Mixed", 1.5), cwd=java.folder)
    return path


def under(stacks, name):
    return Counter({stack: count for stack, count in stacks.items() if name in stack})


def of_main_thread(ringside, main, *flags, path="perf.data"):
    """The stacks of the thread that runs `main`, from its first sample there to its last."""
    lines = ringside("script", "-f", "-i", path, "--json", *flags).stdout.splitlines()
    samples = [(sample["tid"], tuple(frame["sym"] or "?" for frame in reversed(sample["stack"])))
               for sample in map(json.loads, lines) if "stack" in sample]
    inside = [i for i, (_, stack) in enumerate(samples) if main in stack]
    return Counter(stack for tid, stack in samples[inside[0] : inside[-1] + 1] if tid == samples[inside[0]][0])


def impossible(stacks):
    """The calls between the workload's own methods that it never makes, apart from initializers."""
    found = set()
    for stack in stacks:
        own = [re.sub(r"(?<=Hard.lambda)\$.*", "", name) for name in stack if re.match(r"(Mixed|Hard)[.$]", name)]
        found |= {(a, b) for a, b in zip(own, own[1:]) if b not in CALLS.get(a, ()) and not b.endswith("init>")}
    return found


def line_of(source, text):
    return next(i for i, line in enumerate((SOURCES / source).read_text().splitlines(), 1) if text in line)


def assert_mixed_is_right(stacks):
    assert not impossible(stacks)
    a, b = (sum(under(stacks, leaf).values()) for leaf in ("Mixed.leafA", "Mixed.leafB"))
    assert a + b > 0.9 * sum((under(stacks, "Mixed.pathA") + under(stacks, "Mixed.pathB")).values())
    assert a / (a + b) == pytest.approx(0.75, abs=2.5 / (a + b) ** 0.5)


def test_one_stack_through_java_and_native_code(ringside, mixed):
    stacks = of_main_thread(ringside, "Mixed.main", path=mixed)
    assert_mixed_is_right(stacks)
    assert share(stacks, lambda stack: "Mixed.main" in stack) >= 0.99
    assert share(under(stacks, "Mixed.main"), lambda stack: "JavaMain" in stack) >= 0.99
    squeezing = ("Mixed.squeeze", "java.util.zip.Deflater.deflateBytesBytes")
    assert under(stacks, "deflate") and all(set(squeezing) < set(stack) for stack in under(stacks, "deflate"))
    assert under(stacks, "Mixed.byLength").keys() <= under(stacks, "Mixed$$Lambda.compare").keys()
    assert under(stacks, "Mixed.byLength")


def test_files_and_lines(ringside, mixed):
    lines = ringside("script", "-f", "-i", mixed, "--json", "-F", "+srcline").stdout.splitlines()
    places = Counter((frame["sym"], frame.get("file"), frame.get("line"))
                     for sample in map(json.loads, lines) for frame in sample.get("stack", ()))
    for name in ("leafA", "pathB", "order"):
        found = {place[1:] for place in places if place[0] == f"Mixed.{name}" and place[2]}
        assert found == {("Mixed.java", line_of("Mixed.java", f"void {name}"))}
    assert ("Mixed.main", "Mixed.java", line_of("Mixed.java", "pathA(); pathB();")) in places
    assert {place[1] for place in places if place[0] == "java.util.TimSort.sort"} == {"java/util/TimSort.java"}


def test_views_and_perf(ringside, mixed, perf):
    report = ringside.json("report", "-f", "-i", mixed, "--no-children", "--sort", "dso,sym")
    assert ("[java]", "Mixed.leafA") in [(row["dso"], row["sym"]) for row in report["rows"][:4]]
    assert "/tmp/perf-" not in json.dumps(report)
    assert "Mixed.leafA" in ringside("diff", "-f", "--all", mixed, mixed).stdout
    assert "s * 31" in ringside("annotate", "-f", "-i", mixed, "Mixed.leafA", cwd=SOURCES).stdout
    assert "deflate" in perf("script", "-f", "-i", mixed).stdout


PARTS = {
    "dispatch": ("Hard.dispatch", "Hard$Square.sides"),
    "exceptions": ("Hard.fail", "java.lang.Throwable.fillInStackTrace"),
    "copy": ("Hard.once",),
    "handles": ("Hard.handled", "Hard.spin"),
    "jni": ("Hard.down", "Java_Hard_down", "Hard.up"),
    "deoptimized": ("Hard.waiting", "Hard.afterwards"),
}
# All but the first run only in the matrix of versions.
MODES = [(), ("-Xint",), ("-XX:TieredStopAtLevel=3",), ("-XX:+PreserveFramePointer", "-XX:-UsePerfData")]


@pytest.mark.unsanitized
@pytest.mark.parametrize("flags", MODES if "RINGSIDE_JAVAS" in os.environ else MODES[:1], ids=" ".join)
def test_hard_stacks(ringside, java, flags):
    ringside("record", "-F", 1999, "--", *java.hard(200, *PARTS, flags=flags))
    stacks = of_main_thread(ringside, "Hard.once")
    assert share(stacks, lambda stack: "Hard.main" in stack) >= 0.98
    stacks = ringside.folded()
    assert not impossible(stacks)
    for part, names in PARTS.items():
        assert any({"Hard.main", *names} <= set(stack) for stack in stacks), part
    assert any(re.search("arraycopy", name, re.I) for stack in under(stacks, "Hard.once") for name in stack)


@pytest.mark.unsanitized
def test_code_and_classes_that_take_the_place_of_others(ringside, java):
    ringside("record", "-F", 1999, "--", *java("-XX:ReservedCodeCacheSize=4m", "Reuse", 16, 40))
    seen = set()
    for stack in ringside.folded():
        for number in {int(name[4:8]) for name in stack if re.match(r"Work\d+\.(run|leaf)", name)}:
            assert ("Reuse.even", "Reuse.odd")[1 - number % 2] not in stack
            seen.add(number)
    assert len(seen) >= 8


@pytest.mark.unsanitized
def test_a_stack_that_is_deeper_than_its_copy(ringside, java):
    ringside("record", "-F", 499, "--", *java.hard(200, "deep", flags=["-Xint"]))
    stacks = under(ringside.folded(), "Hard.spin")
    assert share(stacks, lambda stack: "Hard.main" in stack and stack.count("Hard.descend") == 1001) > 0.5
    assert not impossible(stacks)


@pytest.mark.unsanitized
def test_waits(ringside, java, root):
    ringside("record", "--off-cpu", "--", *java.hard(0, "nap"))
    napping = under(ringside.folded("--wall"), "Hard.nap")
    assert sum(under(napping, "java.lang.Thread.sleep").values()) >= 0.19e9
    assert under(napping, "Hard.main") == napping


@pytest.mark.unsanitized
def test_a_wait_in_native_code_that_began_before_the_recording(ringside, java):
    """/proc does not give the frame pointer, which the JDK's native functions need."""
    with java.program.start(*java.hard(0, "listen")[1:], stdin=subprocess.PIPE) as running:
        running.stdout.readline()
        tasks = Path(f"/proc/{running.pid}/task")
        wait_until(lambda: any(path.read_text().startswith("0 0x0 ") for path in tasks.glob("*/syscall")), "the read")
        ringside("record", "--off-cpu", "-p", running.pid, "--", "sleep", 0.1)
    assert under(under(ringside.folded("--wall"), "java.io.FileInputStream.readBytes"), "Hard.main")


@pytest.mark.unsanitized
def test_a_crash_in_native_code(either_user, java):
    """The process is gone by the time that it is known, so the names are those that samples have led to."""
    either_user("flight", "-F", 999, "--dir", "d", "--", *java.hard(400, "crash", flags=["-Xint"]), status=134)
    names = samples(either_user, only_snapshot())[-1]["names"]
    assert [name for name in names if "Hard" in str(name)][-4:] == ["Hard.down", "Hard.jni", "Hard.once", "Hard.main"]
    assert "abort" in names


@pytest.mark.unsanitized
def test_virtual_threads(ringside, java):
    if java.version < 21:
        pytest.skip("this JDK has no virtual threads")
    ringside("record", "--", *java.hard(500, "virtual"))
    stacks = under(ringside.folded(), "Hard.spin")
    assert share(stacks, lambda stack: "Hard.yielding" in stack) > 0.95 and not impossible(stacks)
    assert all(stack.count("Hard.yielding") == 21 or "[truncated]" in stack for stack in stacks)


@pytest.mark.unsanitized
def test_a_running_program(ringside, java):
    """Its perf map changes nothing."""
    with java.program.start(*java("-XX:+PreserveFramePointer", "Mixed", 100)[1:]) as running:
        perf_map = Path(f"/tmp/perf-{running.pid}.map")
        try:
            attached = ("-p", running.pid, "--", "sleep", 0.3)
            wait_until(lambda: "Mixed.leafA" in ringside("top", "--stdio", "-d", "100ms", *attached).stdout, "main")
            Program(java.home / "bin/jcmd")(running.pid, "Compiler.perfmap")
            ringside("record", *attached)
            assert_mixed_is_right(ringside.folded())
            Program(java.home / "bin/jcmd")(running.pid, "Compiler.perfmap")  # C2 has been at work since
            ringside("record", "--no-runtimes", *attached)
            assert any(name.startswith("void Mixed.") for name in ringside.samples_by("sym"))
        finally:
            running.kill()
            perf_map.unlink(missing_ok=True)
