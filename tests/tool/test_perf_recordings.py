"""Each kind of file that perf records gives perf's own samples, in perf's order."""

import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
from harness import wait_until

CLOCK = ["-e", "cpu-clock:u", "-F", "5000"]
KINDS = {
    "compressed": [*CLOCK, "-z", "-m", "4"],
    "directory": [*CLOCK, "--threads"],
    "compressed directory": [*CLOCK, "--threads", "-z"],
    "pipe": [*CLOCK, "-e", "page-faults:u", "-o", "-"],
    "compressed pipe": [*CLOCK, "-z", "-o", "-"],
    "group read through its leader": ["-e", "{cpu-clock,page-faults,task-clock}:uS", "--no-inherit", "-F", "5000"],
    "backward rings": [*CLOCK, "--overwrite", "-m", "2"],
    "no time stamps": [*CLOCK, "--per-thread", "--no-timestamp"],
    "many fields": ["-e", "page-faults:u", "-c", "1", "-d", "-W", "-I", "--user-regs", "--data-page-size",
                    "--code-page-size", "--sample-cpu", "--sample-identifier", "--buildid-mmap", "-k", "monotonic"],
}
AS_ROOT = {
    "tracepoints in a pipe": ["-e", "sched:sched_process_exit", "-e", "cpu-clock", "-o", "-"],
    "cgroups and namespaces": [*CLOCK, "--all-cgroups", "--namespaces", "--switch-events"],
}


@pytest.fixture(scope="module")
def command(workload):
    program = workload("split.c", "-fno-omit-frame-pointer")
    return ["sh", "-c", f"{program} 0.05 & exec {program} 0.05"]


def record(perf, flags, command):
    with open("piped.data", "wb") as piped:
        done = perf("record", "-N", "--no-bpf-event", *flags, "--", *command, stdout=piped, status=None)
    if done.returncode:
        pytest.skip(f"perf cannot record this here: {done.stderr.strip()[:200]}")
    return "piped.data" if "-" in flags else "perf.data"


def samples(program, path, fields, *flags, **options):
    lines = program("script", "-i", path, "--ns", "-F", fields, *flags, **options).stdout.splitlines()
    return [line.split() for line in lines]


def check_kind(ringside, perf, flags, command):
    path = record(perf, flags, command)
    fields = "comm,tid,event,ip,dso" + ("" if "--no-timestamp" in flags else ",time")
    fields += "" if "-c" in flags else ",period"
    theirs, ours = samples(perf, path, fields), samples(ringside, path, fields)
    assert len(theirs) > 10
    if "--threads" in flags:
        # perf takes a directory's files in turn, so it breaks ties in another way.
        assert ours == sorted(ours, key=lambda words: float(words[2][:-1]))
        ours.sort()
        theirs.sort()
    assert ours == theirs
    assert "perf.data" not in ringside("info", "-i", path).stderr
    if "--threads" not in flags:
        with subprocess.Popen(["cat", path], stdout=subprocess.PIPE) as cat:
            assert samples(ringside, "-", fields, stdin=cat.stdout) == theirs


@pytest.mark.parametrize("kind", KINDS)
def test_samples_are_perfs(ringside, can_record, each_perf, command, kind):
    check_kind(ringside, each_perf, KINDS[kind], command)


@pytest.mark.parametrize("kind", AS_ROOT)
def test_privileged_samples_are_perfs(ringside, root, each_perf, command, kind):
    check_kind(ringside, each_perf, AS_ROOT[kind], command)


def test_deferred_call_chains_are_joined_as_in_perf(ringside, root, new_perf):
    command = ["dd", "if=/dev/zero", "of=/dev/null", "bs=64k", "count=2000", "status=none"]
    path = record(new_perf, ["-e", "cpu-clock", "-F", "10000", "--call-graph", "fp,defer"], command)
    if not ringside.info(path)["records"].get("CALLCHAIN_DEFERRED"):
        pytest.skip("this kernel does not defer call chains")

    def stacks(program):
        text = program("script", "-i", path, "--no-inline", "--ns", "-F", "time,ip,dso").stdout
        # Where a chain never came, perf shows its cookie as a frame.
        text = re.sub(r".*\(\[unknown\]\)\n", "", text)
        return sorted(sample.split() for sample in text.split("\n\n") if sample.strip())

    ours = stacks(ringside)
    assert ours == stacks(new_perf)
    assert any("([kernel.kallsyms])" in stack and "libc" in " ".join(stack) for stack in ours)


def test_a_killed_perf_gives_what_it_wrote(ringside, can_record, perf, workload):
    arguments = ["record", "-N", "--no-bpf-event", *CLOCK, "-m", "4", "-o", "perf.data"]
    with perf.start(*arguments, workload("split.c"), "60", start_new_session=True) as recorder:
        try:
            wait_until(lambda: os.path.exists("perf.data") and os.path.getsize("perf.data") > 60000, "samples")
        finally:
            os.killpg(recorder.pid, signal.SIGKILL)
    assert "its recorder was killed" in ringside("info").stderr
    assert ringside.samples_by("sym").most_common(1)[0][0] == "heavy"


def test_a_recording_of_counts_has_no_samples(ringside, can_record, each_perf):
    each_perf("stat", "record", "-o", "perf.data", "-e", "task-clock:u", "true")
    info = ringside.info()
    assert info["samples"] == 0 and info["records"]["STAT"] >= 1
    assert "perf stat report shows them" in ringside("report").stderr


def test_build_ids_injected_into_a_pipe_are_checked(ringside, can_record, perf, workload):
    program = Path("split").resolve()
    program.write_bytes(workload("split.c").read_bytes())
    program.chmod(0o755)
    path = record(perf, [*CLOCK, "-o", "-"], [program, "0.05"])
    with open(path, "rb") as plain, open("injected.data", "wb") as injected:
        perf("inject", "-b", stdin=plain, stdout=injected, env={**os.environ, "HOME": os.getcwd()})
    assert "heavy" in ringside.samples_by("sym", path="injected.data")
    program.write_bytes(workload("split.c", "-DSWAP").read_bytes())
    assert not {"heavy", "light"} & set(ringside.samples_by("sym", path="injected.data"))


def test_topology_is_perfs(ringside, can_record, each_perf):
    path = record(each_perf, CLOCK, ["true"])

    def lines(program):
        text = program("report", "-i", path, "--header-only", "-I").stdout
        return sorted(re.sub(r"\s", "", line) for line in re.findall(r"^# (?:sibling|CPU \d|node\d).*", text, re.M))

    assert lines(ringside) == lines(each_perf) != []


@pytest.mark.parametrize("command_name", ["info", "report", "script"])
def test_a_file_that_is_no_recording_is_named_for_what_it_is(ringside, command_name):
    assert "it looks like an ELF file" in ringside(command_name, "-i", "/bin/sh", status=1).stderr
