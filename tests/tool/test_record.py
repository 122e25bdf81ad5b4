"""`ringside record` on a command: its flags, and what we and others read in the file."""

import filecmp
import gzip
import json
import os
import re
import shutil
import signal
import stat
from pathlib import Path

import pytest
from harness import Program, share, wait_until
from recording import PIPES, assert_burn_is_whole, is_whole, notes, pause, perf_symbols, poke, recorder

pytest_plugins = ["record_fixtures"]


def assert_split(symbols):
    assert 0.5 < share(symbols, lambda name: name == "heavy") < 0.9
    assert 0.1 < share(symbols, lambda name: name == "light") < 0.45


@pytest.mark.threaded
def test_no_flags_give_whole_named_stacks(tool, burn):
    done = tool("record", "--", burn, 0.4, default_event=True)
    assert done.stdout == "started\nfinished\n"
    info = tool.info()
    assert len(info["events"]) == 1 and 200 < info["samples"] + info["lost"] < 800
    assert f"wrote {info['samples']} samples to perf.data" in done.stderr
    assert len(done.stderr.split("wrote")[0].splitlines()) <= 2, "fall-backs take one line"
    assert_split(tool.samples_by("sym"))
    assert_burn_is_whole(tool.folded())
    assert stat.S_IMODE(os.stat("perf.data").st_mode) == 0o600


def test_an_ordinary_user_is_told_of_fallbacks(ringside_as_user, user_can_record, burn):
    if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) < 2:
        pytest.skip("this kernel shows itself to everyone")
    assert "user code only" in ringside_as_user("record", "-g", burn, 0.05, default_event=True).stderr
    assert ringside_as_user.info()["events"][0]["name"].endswith(":u")
    assert notes(ringside_as_user)["kernel_hidden"] == "1"


FORMS = {
    "plain": [],
    "compressed": ["-z"],
    "frame pointers": ["--call-graph", "fp"],
    "stack copies": ["--call-graph", "dwarf,4096"],
    "no stacks": ["--call-graph", "none", "-k", "raw", "-d"],
}


@pytest.fixture(scope="module", params=FORMS)
def each_form(request, ringside, can_record, burn, public_dir):
    path = public_dir / f"{request.param}.data"
    if not path.exists():
        ringside("record", "-o", path, "-F", 4000, *FORMS[request.param], burn, 0.12)
    return path


def test_perf_reads_the_same_samples_and_names(ringside, each_perf, each_form):
    ours = ringside.samples_by("sym", "--no-inline", path=each_form)
    assert_split(ours)
    theirs = perf_symbols(each_perf, each_form)
    assert sum(theirs.values()) == ringside.info(each_form)["samples"]
    assert (theirs["heavy"], theirs["light"]) == (ours["heavy"], ours["light"])


@pytest.mark.parametrize("each_form", ["plain"], indirect=True)
@pytest.mark.unsanitized
def test_the_file_has_nothing_that_perf_5_10_refuses(ringside, perf, each_form):
    assert "FINISHED_INIT" not in ringside.info(each_form)["records"]
    attributes = perf("evlist", "-v", "-i", each_form).stdout
    assert "mmap2: 1" in attributes and "build_id" not in attributes and "LOST" not in attributes


def samply_leaves(profile):
    """(file, address) for each sample that samply took from the recording; it names them only in a browser."""
    for thread in profile["threads"]:
        for stack, weight in zip(thread["samples"]["stack"], thread["samples"]["weight"]):
            if weight and stack is not None:
                frame = thread["stackTable"]["frame"][stack]
                resource = thread["funcTable"]["resource"][thread["frameTable"]["func"][frame]]
                library = profile["libs"][thread["resourceTable"]["lib"][resource]] if resource >= 0 else {}
                yield library.get("path"), thread["frameTable"]["address"][frame]


@pytest.mark.unsanitized
def test_samply_reads_the_same_samples_and_names(ringside, samply, each_form, burn):
    if "compressed" in each_form.name:
        pytest.skip("samply finds no samples in a compressed recording, perf's own included")
    samply("import", each_form, "--save-only", "-o", "profile.json")
    leaves = list(samply_leaves(json.loads(Path("profile.json").read_text())))
    assert len(leaves) == ringside.info(each_form)["samples"]
    symbol = next(line for line in Program("nm")("-S", burn).stdout.splitlines() if line.endswith(" heavy"))
    start, size = (int(word, 16) for word in symbol.split()[:2])
    in_heavy = sum(path == str(burn) and start <= address < start + size for path, address in leaves)
    assert in_heavy == ringside.samples_by("sym", path=each_form)["heavy"]


@pytest.mark.parametrize("each_form", ["plain"], indirect=True)
@pytest.mark.unsanitized
def test_perf_sees_whole_stacks_and_no_stack_memory(each_perf, each_form):
    assert "STACK_USER" not in each_perf("evlist", "-v", "-i", each_form).stdout
    samples = each_perf("script", "-i", each_form, "-F", "ip,sym").stdout.strip().split("\n\n")
    assert sum(sample.split()[-1] == "_start" for sample in samples) > 0.9 * len(samples)


@pytest.mark.parametrize("flags", [[], ["-z"]])
def test_pipe_output(ringside, can_record, each_perf, burn, flags):
    done = ringside("record", "-o", "-", "-F", 4000, *flags, burn, 0.1, binary=True)
    assert b"started\nfinished\n" in done.stderr, "the command's output must not get into the recording"
    Path("piped").write_bytes(done.stdout)
    with open("piped") as pipe:
        theirs = perf_symbols(each_perf, "-", stdin=pipe)
    assert_split(theirs)
    assert sum(theirs.values()) == ringside.info("piped")["samples"]


@pytest.mark.unsanitized
def test_the_file_needs_no_binaries_and_holds_no_environment(tool, burn):
    shutil.copy(burn, "gone")
    tool("record", "-F", 4000, "./gone", 0.1, env={**os.environ, "SECRET": "hunter2-hunter2"})
    os.remove("gone")
    assert_split(tool.samples_by("sym"))
    assert b"hunter2" not in Path("perf.data").read_bytes()


@pytest.mark.unsanitized
def test_a_binary_that_is_deleted_while_it_runs_keeps_its_names(tool, burn):
    shutil.copy(burn, "gone")
    tool("record", "-F", 2000, "sh", "-c", "./gone 0.2 | { read line; rm -f gone; cat; }")
    assert_split(tool.samples_by("sym", "--comms", "gone"))


def test_a_binary_that_is_overwritten_before_its_names_are_read_keeps_them(ringside, hits):
    shutil.copy(hits.path, "program")
    script = "./program loop 5; cp /bin/true program"
    with recorder(ringside, "-e", hits.event, "sh", "-c", script, **PIPES) as record:
        record.process.stdout.readline()
        wait_until(lambda: record.mappings_of("program"), "the mapping")
        pause(record.process)
        poke(record.process)
        record.process.stdin.close()
        wait_until(lambda: filecmp.cmp("program", "/bin/true", shallow=False), "the overwrite")
        record.process.send_signal(signal.SIGCONT)
        assert record.process.wait(60) == 0
    assert ringside.samples_by("sym")["hit"] == 5


def test_no_names_leaves_them_out(ringside, can_record, burn):
    shutil.copy(burn, "gone")
    ringside("record", "--no-names", "./gone", 0.05)
    assert "heavy" in ringside.samples_by("sym")
    os.remove("gone")
    assert "heavy" not in ringside.samples_by("sym")


def test_an_existing_file_is_kept(tool):
    Path("perf.data").write_text("precious")
    tool("record", "true")
    assert Path("perf.data.old").read_text() == "precious"
    assert tool.info()["lost"] == 0


@pytest.mark.parametrize("script, status", [("exit 0", 0), ("exit 7", 7), ("kill -SEGV $$", 139)])
@pytest.mark.unsanitized
def test_the_commands_status_is_passed_on(ringside, can_record, script, status):
    assert ringside("record", "-q", "sh", "-c", script, status=status).stderr == ""
    assert ringside.info()["lost"] == 0


def test_the_command_inherits_nothing_of_ours(ringside, can_record):
    script = "ls /proc/self/fd; ulimit -n; ulimit -l; nice; grep -E 'Sig(Blk|Ign)' /proc/self/status"
    assert ringside("record", "sh", "-c", script).stdout == Program("/bin/sh")("-c", script).stdout


@pytest.mark.unsanitized
def test_children_are_followed_unless_told_not_to(tool, burn):
    tool("record", "sh", "-c", f"{burn} 0.1; true")
    assert tool.samples_by("comm")["burn"] + tool.info()["lost"] > 70
    tool("record", "-i", "sh", "-c", f"{burn} 0.1; true")
    assert "burn" not in tool.samples_by("comm")


@pytest.mark.unsanitized
def test_period_and_frequency(ringside, can_record, burn):
    ringside("record", "-e", "cpu-clock/period=500000/,task-clock", "-F", 1000, burn, 0.2)
    fast, slow = ringside.info()["events"]
    assert fast["period"] == 500000 * fast["samples"]
    assert 1.7 < fast["samples"] / slow["samples"] < 2.3


def test_every_nth_event_is_sampled(tool, hits):
    tool("record", "-e", hits.event, "-c", 10, "-m", "1M", "taskset", "-c", min(os.sched_getaffinity(0)), hits.path,
         "loop", 100, input="x")
    assert tool.info()["samples"] == 10
    assert set(tool.samples_by("sym")) == {"hit"}


def test_a_frequency_above_the_limit(ringside, can_record):
    assert "perf_event_max_sample_rate" in ringside("record", "-F", 10**7, "--call-graph", "none", "true").stderr
    assert "perf_event_max_sample_rate" in ringside("record", "-F", 10**7, "--strict-freq", "true", status=1).stderr


def test_a_group_read_through_its_leader(ringside, can_record, each_perf, burn):
    ringside("record", "-e", "{cpu-clock,task-clock}:S", "-F", 2000, burn, 0.1)
    leader, member = ringside.info()["events"]
    assert member["period"] == pytest.approx(leader["period"], rel=0.2)
    assert len(each_perf("script", "-G", "-F", "event").stdout.split()) == leader["samples"] + member["samples"]


def test_a_tracepoint_with_a_filter(ringside, root, perf):
    if ringside("stat", "-e", "syscalls:sys_enter_write", "true", status=None).returncode:
        pytest.skip("this kernel has no system call tracepoints")
    ringside("record", "-e", "syscalls:sys_enter_write", "--filter", "count == 3", "dd", "if=/dev/zero",
             "of=/dev/null", "bs=3", "count=50", "status=none")
    assert ringside.info()["samples"] == 50
    assert len(re.findall(r"count(?:: 0x0*|=)3\b", perf("script", "-G").stdout)) == 50


def test_data_addresses(ringside, can_record, perf):
    ringside("record", "-e", "page-faults", "-c", 1, "-d", "--call-graph", "none", "true")
    assert len(set(perf("script", "-F", "addr").stdout.split())) > 10


def test_switch_events(tool):
    tool("record", "--switch-events", "sh", "-c", "sleep 0.01; sleep 0.01")
    assert tool.info()["records"]["SWITCH"] >= 4


def test_delay(ringside, can_record, burn):
    ringside("record", "-D", 20000, burn, 0.05)
    assert ringside.info()["samples"] == 0
    with recorder(ringside, "-D", 1, burn, 60) as record:
        wait_until(lambda: record.ask("snapshot") and ringside.info()["samples"] > 10, "samples")


def test_kernel_frames_have_names(ringside, root):
    if "hidden" in ringside("record", "-F", 4000, "dd", "if=/dev/zero", "of=/dev/null", "bs=1M", "count=1000").stderr:
        pytest.skip("kernel addresses are hidden")
    assert share(ringside.samples_by("dso"), lambda name: name == "[kernel.kallsyms]") > 0.8
    assert share(ringside.folded(), lambda stack: "vfs_read" in stack and is_whole(stack)) > 0.5


@pytest.mark.unsanitized
def test_a_small_stack_copy_is_marked_and_frame_pointers_go_on(ringside, can_record, workload):
    ringside("record", "--stack-size", "1K", workload("recurse.c"), 60)
    assert share(ringside.folded(), is_whole) < 0.1
    ringside("record", "--stack-size", "1K", workload("recurse.c", "-fno-omit-frame-pointer"), 60)
    assert share(ringside.folded(), lambda stack: "main" in stack) > 0.9


@pytest.mark.unsanitized
def test_cpu_time_is_noted(tool, burn):
    tool("record", "-F", 99, "sh", "-c", f"{burn} 0.1; {burn} 0.1")
    facts = notes(tool)
    elapsed = int(facts["end_time"]) - int(facts["start_time"])
    assert 0.19e9 < int(facts["cpu_time.user"]) + int(facts["cpu_time.system"]) < 1.1 * elapsed
    assert int(facts["cpu_time.user"]) > int(facts["cpu_time.system"])


@pytest.mark.unsanitized
def test_short_lived_children_are_accounted_for(tool, burn):
    tool("record", "-F", 49, "-e", "cpu-clock", "sh", "-c", f"for i in $(seq 40); do {burn} 0.005; done")
    assert tool.info()["samples"] < 5
    kinds = {finding["kind"]: finding for finding in tool.info()["findings"]}
    assert re.search("--own-cgroup|with -a", kinds["unsampled_time"]["fix"])


def test_a_cgroup_of_its_own_samples_short_lived_children(ringside, root, burn):
    script = f"for i in $(seq 60); do {burn} 0.005; done; grep ringside- /proc/self/cgroup"
    done = ringside("record", "--own-cgroup", "-F", 99, "sh", "-c", script, status=None)
    if "cgroup" in done.stderr:
        pytest.skip(done.stderr)
    facts = notes(ringside)
    seconds = (int(facts["cpu_time.user"]) + int(facts["cpu_time.system"])) / 1e9
    assert 15 < ringside.samples_by("comm")["burn"] < 1.5 * 99 * seconds
    name = done.stdout.split(":")[-1].strip()
    assert "no cgroup" in ringside("record", "-G", name, "true", status=1).stderr, "it must be removed"


def test_writing_another_format(tool, burn):
    tool("record", "--format", "folded", "-o", "out.folded", burn, 0.05)
    assert ";main;heavy " in Path("out.folded").read_text()
    assert ";main;heavy " in tool("record", "--format", "folded", "-o", "-", burn, 0.05).stdout
    tool("record", "--format", "html", burn, 0.02)
    assert sorted(os.listdir()) == ["out.folded", "perf.html"]


def test_labels_reach_pprof(ringside, can_record, burn):
    ringside("record", "--format", "pprof", "--label", "service=checkout", "-o", "out.pb.gz", burn, 0.05)
    assert all(text in gzip.decompress(Path("out.pb.gz").read_bytes()) for text in (b"service", b"checkout", b"heavy"))


@pytest.mark.parametrize("flags, message", [
    ([], "nothing to watch"),
    (["-F", "0", "true"], "out of range"),
    (["-F", "99", "-c", "5", "true"], "give one"),
    (["-e", "cpu-clok", "true"], "cpu-clock"),
    (["--call-graph", "stack", "true"], "none of"),
    (["--call-graph", "dwarf,1M", "true"], "64K"),
    (["-m", "0", "true"], "out of range"),
    (["-k", "sundial", "true"], "monotonic"),
    (["-p", "12x"], "12x"),
    (["-p", "1", "-a"], "do not go with"),
    (["-C", "3-1"], "3-1"),
    (["--filter", "x", "true"], "must follow"),
    (["--switch-output=10", "true"], "100M"),
    (["--switch-max-files", "2", "true"], "--switch-output"),
    (["--switch-output", "-o", "-", "true"], "cannot be split"),
    (["--control", "fifo:/dev/null", "true"], "not a FIFO"),
    (["-D", "-1", "true"], "--control"),
    (["--per-thread", "true"], "flag of perf record"),
])
def test_wrong_usage(ringside, flags, message):
    assert message in ringside("record", *flags, status=2, default_event=True).stderr
    assert not os.listdir()


def test_untidy_values_are_understood(ringside, can_record):
    values = {"-F": " 500\r", "-m": "512 KiB", "--call-graph": "dwarf, 4096", "-e": " cpu-clock ",
              "-p": f"{os.getpid()}\r\n{os.getpid()},", "-C": f" {min(os.sched_getaffinity(0))}\n"}
    ringside("record", "--no-names", *(word for pair in values.items() for word in pair), "true")
    assert ringside.info()["events"][0]["sample_frequency"] == 500
