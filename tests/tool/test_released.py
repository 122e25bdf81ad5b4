"""What was made with an earlier release still works: its recordings and tables, its flags, and its programs."""

import shutil
import subprocess
from pathlib import Path

import pytest
from fleet_tables import fleet  # noqa: F401
from harness import BUILD, ROOT, Program, share
from released_interface import interface

RELEASED = ROOT / "tests/released"
RECORDINGS = {
    "0.1/file": {"demo.c:9", "demo.c:10"},
    "0.1/pipe": {"demo.c:9", "demo.c:10"},
    "0.2/file": {"demo.c:17", "demo.c:18"},
    "0.2/pipe": {"demo.c:17", "demo.c:18"},
    "0.2/snapshot": {"demo.c:17", "demo.c:18"},
    "0.2/python": {"demo.py:7", "demo.py:8"},
}
FIRST_RELEASE = "bad6511"


def folded(ringside, *flags, **options):
    done = ringside("export", "--format", "folded", "-o", "-", *flags, **options)
    assert done.stderr == "" or "--event chooses another" in done.stderr
    return sorted(done.stdout.splitlines())


def expected(name):
    return sorted((RELEASED / name).read_text().splitlines())


def latencies(ringside, name, kind):
    return {row["name"]: row for row in ringside.json("latency", "-i", RELEASED / name, "--by", kind)["rows"]}


@pytest.mark.parametrize("name", RECORDINGS)
def test_stacks_and_lines(ringside, name):
    path = RELEASED / f"{name}.data"
    assert folded(ringside, "-i", path) == expected(f"{name}.folded")
    clock = ringside.info(path)["events"][0]["name"]
    assert share(ringside.samples_by("srcline", "--event", clock, path=path), RECORDINGS[name].__contains__) > 0.9


@pytest.mark.parametrize("release", ["0.1", "0.2"])
def test_waits(ringside, release):
    assert folded(ringside, "--wall", "-i", RELEASED / release / "file.data") == expected(f"{release}/file.wall.folded")


@pytest.mark.parametrize("release", ["0.1", "0.2"])
def test_the_pipe_form_on_standard_input(ringside, release):
    stream = (RELEASED / release / "pipe.data").read_bytes().decode("utf-8", "surrogateescape")
    assert folded(ringside, "-i", "-", input=stream) == expected(f"{release}/pipe.folded")


def test_the_sections(ringside):
    path = RELEASED / "0.2/file.data"
    assert ringside.info(path)["notes"]["label.zone"] == "a"
    assert "./demo one two" in ringside("processes", "-i", path).stdout
    assert latencies(ringside, path, "lock")["table_lock"]["causes"][0]["comm"] == "demo"
    assert latencies(ringside, "0.2/quota.data", "runnable")["demo"]["causes"][0]["comm"] == "[cgroup quota]"
    assert ringside.samples_by("variable", path=RELEASED / "0.2/memory.data")["table"] == 16


def test_timed_calls_and_the_heap(ringside):
    assert latencies(ringside, "0.2/calls.data", "call")["heavy"]["count"] == 3
    assert latencies(ringside, "0.2/calls.data", "syscall")["clock_nanosleep"]["total"] > 20e6
    live = ringside.folded("--event", "heap-live", path=RELEASED / "0.2/pipe.data")
    assert [(stack[-1], round(size / 2**20)) for stack, size in live.items()] == [("leak", 8)]


def test_tables(ringside, fleet):  # noqa: F811
    for event, flags in {"cpu": [], "heap-live": ["--event", "heap-live"]}.items():
        found = fleet.folded(RELEASED / "0.2/tables", "--service", "demo", "--event", event)
        assert found == ringside.folded(*flags, path=RELEASED / "0.2/pipe.data")


def test_new_tables_keep_the_columns_and_the_ids(ringside, fleet):  # noqa: F811
    ringside("export", "-i", RELEASED / "0.2/pipe.data", "--format", "parquet", "--label", "service=demo", "-o", "t")
    for query in "FROM (DESCRIBE samples)", "SELECT stack_id, frames[-1] FROM stacks":
        assert set(fleet.sql(query, RELEASED / "0.2/tables")) <= set(fleet.sql(query))


@pytest.mark.unsanitized
@pytest.mark.parametrize("release", ["0.1", "0.2"])
def test_flags_and_json_members(ringside, release):
    assert set(expected(f"{release}/interface.txt")) - interface(ringside, RELEASED / release) == set()


@pytest.mark.unsanitized
def test_the_first_examples_run_with_their_own_headers(can_record):
    git = shutil.which("git") or pytest.skip("git is not installed")
    if Program(git)("-C", ROOT, "archive", "-o", Path("old.tar").resolve(), FIRST_RELEASE, "include", "examples",
                    status=None).returncode:
        pytest.skip("this checkout has no history")
    subprocess.run(["tar", "-xf", "old.tar"], check=True)
    libraries = [f"-L{BUILD}/src", f"-Wl,-rpath,{BUILD}/src", "-lringside-profile", "-lringside"]

    def run(name, *arguments):
        subprocess.run(["gcc", "-D_GNU_SOURCE", "-Iinclude", f"examples/{name}.c", *libraries, "-o", "old"], check=True)
        return Program("./old")(*arguments, executable="./old").stdout

    assert "heavy" in run("profile/print_stacks", RELEASED / "0.1/file.data")
    assert run("core/count_group") and run("core/drain_batch")
    run("flight/deadline", "snapshots")
    assert list(Path("snapshots").glob("*.data"))
