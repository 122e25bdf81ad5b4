"""`ringside record` when things go wrong: signals, full rings and disks, and tight limits."""

import fcntl
import os
import re
import resource
import shutil
import signal
import subprocess
import termios
import time
from pathlib import Path

import pytest
from flight_fixtures import flying, take
from harness import TEST_USER, Program, share, wait_until
from recording import (PIPES, assert_burn_is_whole, limited, notes, pause, perf_symbols, poke, recorder, running,
                       seconds_kept_from_cpu)

pytest_plugins = ["record_fixtures"]


def require_lost_counts():
    if tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) < (6, 0):
        pytest.skip("before Linux 6.0 the last loss cannot be read")


@pytest.mark.parametrize("flags", [[], ["--call-graph", "none", "--switch-events"]])
@pytest.mark.parametrize("resumes", [True, False])
def test_kept_and_lost_add_up_after_a_stopped_recorder(tool, hits, flags, resumes):
    require_lost_counts()
    with recorder(tool, "-e", hits.event, "-m", "64K", *flags, hits.path, "loop", 4000, **PIPES) as record:
        record.process.stdout.readline()
        pause(record.process)
        poke(record.process)
        record.process.send_signal(signal.SIGCONT)
        if resumes:
            record.ask("ping")
            poke(record.process)
        messages = record.finish()
    info = tool.info()
    assert info["lost"] > 0 and info["samples"] + info["lost"] == 4000 * (1 + resumes)
    assert f"lost {info['lost']:,} more" in messages


def test_perf_and_merge_count_the_same_loss(ringside, each_perf, hits):
    require_lost_counts()
    with recorder(ringside, "-e", hits.event, "-m", "64K", "--no-names", hits.path, "loop", 4000, **PIPES) as record:
        record.process.stdout.readline()
        pause(record.process)
        poke(record.process)
        record.process.send_signal(signal.SIGCONT)
        record.finish()
    info = ringside.info()
    assert info["lost"] == 4000 - info["samples"] > 0
    report = each_perf("report", "-f", "--stdio", "-g", "none", "--sort", "comm").stdout
    assert f"Total Lost Samples: {info['lost']}\n" in report
    ringside("merge", "-o", "merged.data", "perf.data")
    assert ringside.info("merged.data")["lost"] == info["lost"]


def test_a_snapshot_counts_what_a_stopped_recorder_lost(ringside, hits):
    require_lost_counts()
    with flying(ringside, "-e", hits.event, "-m", "64K", hits.path, "loop", 4000, **PIPES) as flight:
        flight.stdout.readline()
        pause(flight)
        poke(flight)
        flight.send_signal(signal.SIGCONT)
        asleep = ringside.info(take(ringside))
        poke(flight)
        resumed = ringside.info(take(ringside))
    assert asleep["lost"] > 0 and asleep["samples"] + asleep["lost"] == 4000
    assert resumed["samples"] + resumed["lost"] == 8000


def test_lost_mappings_are_not_counted_as_samples_and_are_made_up_for(ringside, can_record, burn):
    require_lost_counts()
    storm = "import mmap, os, sys\nsys.stdin.read(1)\nfor _ in range(20000): mmap.mmap(-1, 4096, prot=5).close()\n"
    script = storm + f"os.execv('{burn}', ['burn', '60'])"
    with recorder(ringside, "-F", 200, "--call-graph", "none", "/usr/bin/python3", "-c", script, **PIPES) as record:
        pause(record.process)
        poke(record.process)
        record.process.send_signal(signal.SIGCONT)
        wait_until(lambda: ringside.samples_by("sym")["heavy"], "names")
        record.ask("stop")
        assert "records of mappings" in record.finish()
    assert ringside.info()["lost"] == 0 and int(notes(ringside)["lost_records"]) > 1000


def test_a_ring_too_small_for_one_sample_is_refused(tool):
    for flags in ["-m", 1], ["-m", 2, "--call-graph", "dwarf"], ["-m", "32K", "--stack-size", "32K"]:
        assert "too small for one sample" in tool("record", *flags, "touch", "ran", status=1).stderr
    assert not os.listdir()


@pytest.mark.parametrize("flags", [[], ["-z"]])
@pytest.mark.unsanitized
def test_kill_9_leaves_all_but_the_last_second(ringside, perf, hits, flags):
    with running(Program(hits.path), "loop", 25, **PIPES) as target:
        target.stdout.readline()
        with recorder(ringside, "-e", hits.event, *flags, "-p", target.pid) as record:
            def clock():
                """It stands still while a busy machine keeps the recorder waiting."""
                return time.monotonic() - seconds_kept_from_cpu(record.process.pid)

            poke(target)
            sampled = clock()
            wait_until(lambda: clock() > sampled + 1, "a second to pass")
            record.process.kill()
            record.process.wait()
        assert poke(target) == "done"
    assert ringside.samples_by("sym") == perf_symbols(perf) == {"hit": 25}


@pytest.mark.unsanitized
def test_the_command_outlives_a_killed_recorder(ringside, hits):
    with recorder(ringside, hits.path, "loop", 1, **PIPES) as record:
        record.process.stdout.readline()
        record.process.kill()
        record.process.wait()
        assert poke(record.process) == "done"


def assert_survived_full_disk(ringside, perf, done, cause):
    assert cause in done.stderr and "is valid" in done.stderr
    assert done.stdout.endswith("finished\n")
    samples = ringside.info()["samples"]
    assert f"first {samples} samples" in done.stderr
    assert sum(perf_symbols(perf).values()) == samples > 0


@pytest.mark.unsanitized
def test_a_file_size_limit(ringside, can_record, perf, burn):
    limit = limited(resource.RLIMIT_FSIZE, 65536)
    done = ringside("record", "-F", 5000, burn, 0.3, preexec_fn=limit, status=1)
    assert_survived_full_disk(ringside, perf, done, "too large")


def on_own_disk(options, script):
    unshare = Program("/usr/bin/unshare")
    os.mkdir("disk")
    if unshare("-m", "mount", "-t", "tmpfs", "none", "disk", status=None).returncode:
        pytest.skip("cannot mount a file system here")
    return unshare("-m", "sh", "-c", f"mount -t tmpfs -o {options} none disk; {script}", status=1)


def test_a_full_disk(ringside, root, perf, burn):
    record = f"{ringside.path} record -F 5000 -o disk/perf.data {burn} 0.3"
    done = on_own_disk("size=64k", f"{record}; status=$?; cp disk/perf.data .; exit $status")
    assert_survived_full_disk(ringside, perf, done, "disk is full")


def test_a_disk_that_is_full_already_gets_no_scratch_file(ringside, root):
    record = f"{ringside.path} record --format svg -o disk/out.svg true"
    done = on_own_disk("size=4k", f"echo >disk/fill; {record}; status=$?; ls disk; exit $status")
    assert "disk is full" in done.stderr
    assert done.stdout.split() == ["fill"]


def test_a_read_only_disk(ringside, root):
    done = on_own_disk("ro", f"{ringside.path} record -o disk/perf.data touch ran")
    assert "Read-only file system" in done.stderr and "disk/perf.data" in done.stderr
    assert not Path("ran").exists()


def test_a_closed_pipe_lets_the_command_finish(ringside, can_record, burn):
    with running(ringside, "record", "-o", "-", "-F", 4000, burn, 0.1, binary=True) as record:
        record.stdout.read(16)
        record.stdout.close()
        assert b"finished" in record.stderr.read()
        assert record.wait() == 0


@pytest.mark.unsanitized
def test_a_reader_that_stalls_costs_no_sample(ringside, can_record, burn):
    with running(ringside, "record", "-o", "-", "-F", 10000, "--call-graph", "fp", "-m", "256K", burn, 0.7,
                 binary=True) as record:
        while b"finished" not in record.stderr.readline():
            pass
        Path("perf.data").write_bytes(record.stdout.read())
    info = ringside.info()
    assert info["lost"] == 0 and info["samples"] > 5500, "more than the ring and the pipe hold"


@pytest.mark.parametrize("command, message", [
    ("no-such-command", "command not found"),
    ("./absent", "No such file"),
    ("./plain", "Permission denied"),
    ("./orphan", "interpreter"),
    ("orphan", "did you mean ./orphan"),
])
def test_a_command_that_cannot_run_leaves_the_old_file(ringside, can_record, command, message):
    Path("perf.data").write_text("precious")
    Path("plain").write_text("")
    Path("orphan").write_text("#!/no/such/shell\n")
    Path("orphan").chmod(0o755)
    assert message in ringside("record", command, status=1).stderr
    assert Path("perf.data").read_text() == "precious" and not Path("perf.data.old").exists()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_the_command_and_finishes_the_file(ringside, can_record, burn, number):
    with recorder(ringside, burn, 60, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as record:
        wait_until(lambda: ringside.info()["samples"] > 20, "samples")
        record.process.send_signal(number)
        assert "wrote" in record.finish(status=128 + number)
    assert "cpu_time.user" in notes(ringside)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_at_any_stage(ringside, can_record, number):
    for milliseconds in 0, 1, 2, 4, 7, 11, 16, 25, 40, 70:
        command = ["record", "-o", f"{milliseconds}.data", "sleep", 0.02]
        with running(ringside, *command, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as record:
            time.sleep(milliseconds / 1000)
            os.killpg(record.pid, number)
            messages = record.communicate(timeout=30)[1]
        assert record.returncode in (0, -number, 128 + number), messages
    for path in os.listdir():
        assert ringside.info(path)["lost"] == 0


def test_a_second_signal_ends_a_recorder_that_is_blocked(ringside, can_record):
    os.mkfifo("unread")
    with running(ringside, "record", "-o", "unread", "true", stderr=subprocess.DEVNULL) as record:
        wait_until(lambda: record.terminate() or record.poll() is not None, "the end")


@pytest.mark.parametrize("bytes_locked", [0, 65536])
def test_no_locked_memory(ringside_as_user, user_can_record, burn, bytes_locked):
    done = ringside_as_user("record", burn, 0.1, preexec_fn=limited(resource.RLIMIT_MEMLOCK, bytes_locked))
    assert "smaller rings" in done.stderr
    assert_burn_is_whole(ringside_as_user.folded())


@pytest.mark.unsanitized
def test_two_recorders_share_the_locked_memory(ringside_as_user, user_can_record, burn):
    limit = limited(resource.RLIMIT_MEMLOCK, 256 * 1024 * os.cpu_count())
    with recorder(ringside_as_user, "-o", "first", "sleep", 60, preexec_fn=limit):
        ringside_as_user("record", burn, 0.05, preexec_fn=limit)
    assert ringside_as_user.samples_by("sym")["heavy"]


def test_a_ring_that_cannot_be_locked_is_explained(ringside_as_user, user_can_record):
    done = ringside_as_user("record", "-m", "64M", "true", preexec_fn=limited(resource.RLIMIT_MEMLOCK, 0), status=1)
    assert "ulimit -l" in done.stderr


def test_a_fork_storm(tool, workload):
    tool("record", "-F", 8000, "--stack-size", "8K", workload("forkstorm.c"), 600, 300)
    info = tool.info()
    assert info["records"]["FORK"] == 600 and "lost_records" not in info["notes"]
    assert set(tool.samples_by("comm")) == {"forkstorm"}
    assert share(tool.samples_by("dso"), lambda name: name == "[unknown]") < 0.01


@pytest.fixture
def set_user_id(root, burn):
    if os.statvfs(".").f_flag & os.ST_NOSUID:
        pytest.skip("this file system ignores set-user-ID")
    shutil.copy(burn, "other")
    os.chown("other", TEST_USER, TEST_USER)
    os.chmod("other", 0o4755)
    return "./other"


def test_a_child_that_changes_identity_gets_a_warning(ringside, set_user_id):
    done = ringside("record", "--no-names", "sh", "-c", f"{set_user_id} 0.01; {set_user_id} 0.01; /bin/true")
    assert done.stderr.count("stopped sampling other") == 1
    assert notes(ringside)["closed_programs"] == "2"
    assert "stopped sampling 2 programs" in ringside("info").stdout


def test_a_cgroup_follows_a_change_of_identity_with_no_false_exit(ringside, set_user_id):
    done = ringside("record", "--no-names", "--own-cgroup", set_user_id, 0.03, status=None)
    if done.returncode and "cgroup" in done.stderr:
        pytest.skip(done.stderr)
    assert "stopped sampling" not in done.stderr
    assert ringside.info()["records"]["EXIT"] == 1 and ringside.samples_by("comm")["other"]


def test_the_procfs_of_another_pid_namespace_is_refused(ringside, root):
    unshare = Program("/usr/bin/unshare")
    if unshare("-pf", "true", status=None).returncode:
        pytest.skip("cannot make a pid namespace here")
    # LeakSanitizer needs the right /proc too.
    done = unshare("-pf", ringside.path, "record", "-p", 1, status=1, env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert "not that of this pid namespace" in done.stderr


@pytest.mark.unsanitized
def test_ctrl_c_reaches_the_command_once(ringside, can_record):
    terminal, ours = os.openpty()
    script = "trap 'echo caught; seen=1' INT; echo ready; until [ $seen ]; do sleep 0.01; done; sleep 0.2"

    def take_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)

    with running(ringside, "record", "--no-names", "sh", "-c", script, stdin=ours, preexec_fn=take_terminal) as record:
        assert record.stdout.readline() == "ready\n"
        os.write(terminal, b"\x03")
        output, messages = record.communicate(timeout=30)
    os.close(terminal)
    os.close(ours)
    assert (output, record.returncode) == ("caught\n", 0) and "wrote" in messages
