"""A recorder beside a program that maps and unmaps code without end. scripts/soak has the long versions."""

import os
import resource
import signal
import subprocess
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import pytest
from flight_fixtures import flying, running, take
from harness import Program, share, wait_until

pytestmark = pytest.mark.usefixtures("can_record")
OWN_BUILDS = "0x" + b"churn build id..".hex()


def library(workload, build_id):
    return workload("churn.c", "-shared", "-fPIC", "-DLIBRARY", f"-Wl,--build-id={build_id}")


@contextmanager
def churning(workload, *args):
    """Gives the program, and a function that has it do its rounds once."""
    with running(Program(workload("churn.c")), *args, stdin=subprocess.PIPE) as target:
        def churn():
            target.stdin.write("\n")
            target.stdin.flush()
            assert target.stdout.readline() == "done\n"

        yield target, churn


def descriptors(pid):
    return len(os.listdir(f"/proc/{pid}/fd"))


def test_unmapped_code_is_forgotten(ringside, workload):
    """Each file of a split recording starts with all the mappings that the recorder still knows."""
    def finished():
        return sorted(Path().glob("perf.data.2*"))

    def next_file_is_small():
        count = len(finished())
        churn()
        recorder.send_signal(signal.SIGUSR2)
        wait_until(lambda: len(finished()) > count, "the next file")
        return count > 5 and finished()[-1].read_bytes().count(b"//anon") < 3000

    with churning(workload, "pages", 1000, 100000) as (target, churn):
        with running(ringside, "record", "-q", "--switch-output=signal", "-p", target.pid) as recorder:
            wait_until(lambda: churn() or Path("perf.data").exists() and b"//anon" in Path("perf.data").read_bytes(),
                       "the recorder")
            wait_until(next_file_is_small, "mappings to be forgotten")
    # No sample loses its mapping, although each is gone long before the recorder sees it.
    samples = sum((ringside.samples_by("dso", path=path) for path in finished()[1:]), Counter())
    assert samples[f"[JIT] tid {target.pid}"] and not samples["[unknown]"]


def test_a_recording_lets_go_of_deleted_libraries_and_keeps_their_names(ringside, workload):
    with churning(workload, "copies", 1, 10**8, library(workload, "none")) as (slow, churn_slowly), \
            churning(workload, "builds", 400, 100000, library(workload, OWN_BUILDS)) as (fast, churn):
        with running(ringside, "record", "-q", "-p", f"{slow.pid},{fast.pid}") as recorder:
            wait_until(Path("perf.data").exists, "the recorder")

            def deleted():
                return [path for path in Path(f"/proc/{recorder.pid}/fd").iterdir()
                        if "passing-" in os.path.realpath(path)]

            wait_until(lambda: churn_slowly() or deleted(), "a library to be held")
            held = os.path.realpath(deleted()[0]).removesuffix(" (deleted)")
            churn_slowly()
            wait_until(lambda: churn() or not [path for path in deleted() if held in os.path.realpath(path)],
                       "it to be let go")
            recorder.terminate()
            recorder.wait()
    assert ringside.samples_by("sym", "--pid", slow.pid, "--dsos", Path(held).name)["passing"] > 10


def test_copies_of_one_build_cost_no_descriptors(ringside, workload):
    with churning(workload, "copies", 500, 500000, library(workload, "sha1")) as (target, churn):
        with flying(ringside, "--no-crash", "-p", target.pid) as recorder:
            before = descriptors(recorder.pid)
            # The recorder need only catch one of them.
            wait_until(lambda: churn() or "passing" in ringside.samples_by("sym", path=take(ringside)), "a name")
            churn()
            stacks = ringside.folded(path=take(ringside))
            assert descriptors(recorder.pid) <= before + 16
    assert share(stacks, lambda stack: stack[-2:] == ("main", "passing")) > 0.1


def test_names_are_given_up_before_snapshots(ringside, workload):
    with churning(workload, "copies", 60, 2 * 10**7, library(workload, "none")) as (target, churn):
        with flying(ringside, "--no-crash", "-p", target.pid) as recorder:
            limit = (descriptors(recorder.pid) + 8) * 4 // 3
            resource.prlimit(recorder.pid, resource.RLIMIT_NOFILE, (limit, limit))
            churn()
            assert ringside.info(take(ringside))["samples"] > 50
            assert descriptors(recorder.pid) <= limit * 3 // 4 + 2
