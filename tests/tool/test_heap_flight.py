"""flight --heap: allocations from before the window, the trigger on resident memory, and kills for memory."""

import os
from contextlib import suppress
from pathlib import Path

import pytest
from flight_fixtures import either_user, flying, notes, only_snapshot, snapshots  # noqa: F401
from harness import wait_until
from record_fixtures import hits  # noqa: F401
from recording import PIPES
from test_heap import MIB, Heap

# It skips where there are no hardware breakpoints.
pytestmark = pytest.mark.usefixtures("hits")


def fly(tool, *args, **options):
    return tool("flight", "--dir", "d", *args, env={**os.environ, "TMPDIR": os.getcwd()}, **options)


@pytest.mark.unsanitized
def test_a_snapshot_has_every_live_allocation_however_old(either_user, workload):  # noqa: F811
    fly(either_user, "--heap", "--window", "20ms", "--on", "exit", "--", workload("heap/service.c"), 80)
    heap = Heap(either_user, only_snapshot())
    heap.check("heap-live", "leak", 80 * MIB)
    assert heap.sites("heap-live")["at_start"] == 64 * MIB and heap.sites("heap-live")["turn_over"] < 33 * MIB
    assert "at_start" not in heap.sites("heap-allocated") and "leak" in heap.growing()


def test_under_the_memory_cap_it_thins_and_still_adds_up(ringside, can_record, workload):
    fly(ringside, "--heap=32K", "--max-memory", "256K", "--window", "20ms",
        "--on", "exit", "--", workload("heap/service.c"), 80)
    heap = Heap(ringside, only_snapshot())
    heap.check("heap-live", "leak", 80 * MIB)
    assert heap.sites("heap-live")["at_start"] == 64 * MIB and "heap_thinned" in heap.findings


def test_resident_memory_fires_once(ringside, can_record, workload):
    with flying(ringside, "--heap", "--burst", "0", "--on", "rss:20M", "--", workload("heap/service.c"), 70, "touch",
                **PIPES) as flight:
        wait_until(snapshots, "the snapshot")
        flight.communicate()
    assert notes(ringside, only_snapshot())["trigger"] == "rss:20M"
    assert Heap(ringside, only_snapshot()).sites("heap-live")["leak"] > 5 * MIB
    assert "give a unit" in fly(ringside, "--on", "rss:2", "--", "true", status=2).stderr


@pytest.fixture
def small_cgroup(root):
    """A new cgroup below our own, with 48 MiB and no swap. Gives its list of processes."""
    own = dict(line.split(":", 2)[1:] for line in Path("/proc/self/cgroup").read_text().splitlines())
    parent = f"/sys/fs/cgroup/memory{own['memory']}" if "memory" in own else f"/sys/fs/cgroup{own.get('', '/')}"
    folder = Path(parent) / f"ringside-test-{os.getpid()}"
    limit, swap = ("limit_in_bytes", "swappiness") if "memory" in own else ("max", "swap.max")
    try:
        try:
            folder.mkdir()
            (folder / f"memory.{limit}").write_text(str(48 * MIB))
            (folder / f"memory.{swap}").write_text("0")
            (folder / "cgroup.procs").chmod(0o666)
        except OSError as problem:
            pytest.skip(f"cannot make a cgroup with a memory limit: {problem}")
        yield folder / "cgroup.procs"
    finally:
        with suppress(OSError):
            folder.rmdir()


@pytest.mark.unsanitized
@pytest.mark.parametrize("start", ["exec", "true &&"], ids=["command", "child"])
def test_a_process_that_is_killed_for_memory_leaves_its_heap(either_user, small_cgroup, workload, start):  # noqa: F811
    script = (f"echo $$ >{small_cgroup} || exit 77; {start} {workload('heap/service.c')} 999 touch; "
              "until [ -e d/*.data ]; do sleep 0.01; done; exit 137")
    if fly(either_user, "--heap", "--window", "50ms", "--", "sh", "-c", script, status=None).returncode == 77:
        pytest.skip("this user may not join the cgroup")
    assert notes(either_user, only_snapshot())["trigger.signal"] == 9
    live = Heap(either_user, only_snapshot()).sites("heap-live")
    assert live["at_start"] == 64 * MIB and live["leak"] > 15 * MIB
