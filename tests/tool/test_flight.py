"""The window, snapshots on request, the directory, and what is done with each file."""

import gzip
import os
import shutil
import signal
import socket
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import flight_fixtures
import pytest
from flight_fixtures import SECOND, flying, notes, running, samples, snapshots, status, take
from harness import Program, share, wait_until
from recording import state_of

either_user = flight_fixtures.either_user

FRAME_POINTERS = ("--call-graph", "fp")
both_ways = pytest.mark.parametrize("way", [(), FRAME_POINTERS], ids=["unwound", "overwrite"])


def wait_for(tool, key, least):
    wait_until(lambda: status(tool)[key] >= least, f"{key} to reach {least}", timeout=60)


@both_ways
def test_a_snapshot_consumes_nothing(either_user, workload, way):
    # With small copies even an ordinary user's ring outlasts any wait for a CPU.
    flags = way or ("--stack-size", "2K")
    with flying(either_user, *flags, "--", workload("threads.c", "-fno-omit-frame-pointer"), 2, 60):
        wait_for(either_user, "samples", 100)
        first, second = take(either_user), take(either_user, "--reason", "a second look")
        assert status(either_user)["lost_samples"] == 0
    earlier, later = samples(either_user, first), samples(either_user, second)
    assert len(earlier) >= 100 and later[:len(earlier)] == earlier
    assert share(either_user.folded(path=first), lambda stack: "busy" in stack) > 0.8
    assert notes(either_user, second)["trigger"] == "a second look"
    assert ("gap" in notes(either_user, second)) == bool(way)


@both_ways
def test_the_window_slides(ringside, can_record, workload, way):
    with flying(ringside, *way, "--window", "200ms", "--", workload("threads.c"), 0, 60):
        wait_for(ringside, "uptime", SECOND // 2)
        assert status(ringside)["window"] == SECOND // 5
        path = take(ringside)
    facts, times = notes(ringside, path), [sample["time"] for sample in samples(ringside, path)]
    assert facts["window"] == facts["end_time"] - facts["start_time"] == SECOND // 5
    assert times and facts["start_time"] <= times[0] and times[-1] <= facts["end_time"]


@both_ways
def test_a_cap_on_memory_shortens_the_window_and_says_so(ringside, can_record, workload, way):
    cap = 128 * 1024
    with flying(ringside, *way, "-F", 20000, "--max-memory", cap, "--", workload("threads.c"), 0, 60) as run:
        wait_until(lambda: (now := status(ringside))["window"] < 0.8 * now["uptime"], "the cap to bite")
        assert way or status(ringside)["memory"] <= cap
        assert "for want of memory" in ringside("snapshot", "--dir", "d", "--status").stdout
        path = take(ringside)
        run.terminate()
        assert "raise --max-memory" in run.stderr.read()
    facts, times = notes(ringside, path), [sample["time"] for sample in samples(ringside, path)]
    assert facts["window"] < facts["window.wanted"] and facts["start_time"] <= times[0]


@both_ways
def test_code_that_is_gone_keeps_its_names(ringside, can_record, workload, way, perf):
    flags = ("-fno-omit-frame-pointer", "-shared", "-fPIC")
    first, second = (shutil.copy(workload("plugin.c", *flags, f"-DNAME=plugin_{x}"), f"./{x}.so") for x in "ab")
    host = shutil.copy(workload("plugin.c"), "./host")
    script = f"{host} {first} {second}; rm host a.so b.so; echo gone; read line"
    with flying(ringside, *way, "--", "sh", "-c", script, stdin=subprocess.PIPE) as recorder:
        recorder.stdout.readline()
        path = take(ringside)
    rows = ringside.json("report", "-i", path, "--no-children", "--sort", "comm,dso,sym")["rows"]
    places = {(row["comm"], row["dso"], row["sym"]) for row in rows if row["sym"].startswith("plugin_")}
    assert places == {("host", "a.so", "plugin_a"), ("host", "b.so", "plugin_b")}
    theirs = perf("script", "-i", path, "-G", "-F", "ip,dso").stdout
    for name, ours in ringside.samples_by("dso", path=path).items():
        assert name not in ("a.so", "b.so") or theirs.count(f"/{name})") == ours


@both_ways
def test_waits_from_before_the_window_fill_it(ringside, root, workload, way):
    script = f"echo $$; exec {workload('threads.c')} 3 60"
    with flying(ringside, *way, "--off-cpu", "--window", "300ms", "--", "sh", "-c", script) as recorder:
        tasks = f"/proc/{int(recorder.stdout.readline())}/task"
        wait_until(lambda: [state_of(tid) for tid in os.listdir(tasks)].count("S") == 3, "the threads to sleep")
        wait_for(ringside, "uptime", status(ringside)["uptime"] + (SECOND // 3 if way else 3 * SECOND))
        path = take(ringside)
    stacks = ringside.folded("--wall", path=path)
    assert sum(stacks.values()) == pytest.approx(4 * 0.3 * SECOND, rel=0.02)
    asleep = {stack: time for stack, time in stacks.items() if stack[-1] == "[blocked]" and "busy" not in stack}
    assert sum(asleep.values()) == pytest.approx(3 * 0.3 * SECOND, rel=0.02)
    assert all(len(stack) > 4 for stack in asleep)


def test_wakers_are_not_counted_among_the_processes(ringside, root):
    with flying(ringside, "--off-cpu", "--", "cat", stdin=subprocess.PIPE) as recorder:
        for _ in range(5):
            print("wake up", file=recorder.stdin, flush=True)
            recorder.stdout.readline()
        path = take(ringside)
    assert "1 thread in 1 process" in ringside("info", "-i", path).stdout


def test_reading_symbols_ahead_of_time_leaves_no_trace(ringside, can_record, workload):
    with flying(ringside, "-F", 25000, "--stack-size", "1K", "--", workload("threads.c"), 0, 60):
        wait_for(ringside, "samples", 22000)
        path = take(ringside)
        assert (status(ringside)["snapshots"], status(ringside)["failed_snapshots"]) == (1, 0)
    assert os.listdir("d") == [path.name] and ringside.samples_by("sym", path=path)["busy"] > 15000


def test_many_askers_all_get_an_answer(ringside, can_record):
    with flying(ringside, "--", "sleep", "60"), ThreadPoolExecutor(8) as pool:
        paths = set(pool.map(lambda _: take(ringside), range(24)))
    assert paths == {path.resolve() for path in snapshots()}


def test_the_machine(ringside, root, workload, perf):
    with flying(ringside, "-a", *FRAME_POINTERS, "--no-crash", "--no-command-lines"):
        Program(workload("dying.c", "-fno-omit-frame-pointer"))()
        path = take(ringside)
    assert any(stack[0] == "dying" and "alive" in stack for stack in ringside.folded(path=path))
    assert len(perf("script", "-i", path, "-G", "-F", "tid").stdout.splitlines()) == ringside.info(path)["samples"]


def test_a_crash_in_a_cgroup(ringside, root, workload):
    done = ringside("flight", "--dir", "d", "--own-cgroup", "--", "sh", "-c", f"{workload('dying.c')} segv; true",
                    status=None)
    if done.returncode and "cgroup" in done.stderr:
        pytest.skip(done.stderr.strip())
    (path,) = snapshots()
    assert samples(ringside, path)[-1]["names"][:2] == ["segv", "main"]


def test_only_its_own_oldest_snapshots_are_removed(ringside, can_record):
    with flying(ringside, "--max-files", 2, "--", "sleep", "60"):
        paths = [take(ringside) for _ in range(3)]
        assert [path.exists() for path in paths] == [False, True, True]
    look_alike = paths[1].with_name(paths[1].name.replace("flight-2", "flight-1"))
    strangers = [Path(shutil.copy(paths[1], name)).resolve() for name in (look_alike, "d/perf.data")]
    with flying(ringside, "--max-bytes", 1, "--", "sleep", "60"):
        newest = take(ringside)
    assert {path.resolve() for path in snapshots()} == {newest, *strangers}


def test_one_recorder_at_a_time_and_a_stale_socket_is_no_obstacle(ringside, can_record):
    folder = "deep/" + "long-name-" * 20
    with running(Program("sleep"), "60") as target:
        with flying(ringside, "-p", target.pid, folder=folder) as first:
            second = ringside("flight", "--dir", folder, "--", "touch", "ran", status=1)
            assert "another recorder" in second.stderr and not Path("ran").exists()
            assert take(ringside, folder=folder).exists()
            first.kill()
        assert "no recorder is running" in ringside("snapshot", "--dir", folder, status=1).stderr
        with flying(ringside, "-p", target.pid, folder=folder):
            assert take(ringside, folder=folder).exists()
    assert len(os.listdir(folder)) == 2


def test_files_and_socket_are_the_owners_alone(ringside, root, ringside_as_user):
    os.mkdir("d")
    os.chmod("d", 0o755)
    with flying(ringside, "--", "sleep", "60", umask=0):
        take(ringside)
        assert [stat.S_IMODE(path.stat().st_mode) for path in Path("d").iterdir()] == [0o600] * 2
        assert "only its owner" in ringside_as_user("snapshot", "--dir", "d", status=1).stderr
        os.chmod("d/.control", 0o666)
        assert "another user" in ringside_as_user("snapshot", "--dir", "d", status=1).stderr
    assert len(snapshots()) == 1


def test_silent_and_confused_clients_do_no_harm(ringside, can_record):
    with flying(ringside, "--", "sleep", "60"):
        clients = [socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) for _ in range(200)]
        for client in clients:
            client.connect("d/.control")
        clients[-1].send(b"snapshot\n")
        assert b"damaged" in clients[-1].recv(4096)
        assert take(ringside).exists()
        for client in clients:
            client.close()


def test_a_snapshot_that_cannot_be_written_ends_nothing(ringside_as_user, user_can_record):
    with flying(ringside_as_user, "--", "sleep", "60"):
        os.chmod("d", 0o500)
        assert "Permission denied" in ringside_as_user("snapshot", "--dir", "d", status=1).stderr
        os.chmod("d", 0o700)
        assert take(ringside_as_user).exists()
        assert (status(ringside_as_user)["snapshots"], status(ringside_as_user)["failed_snapshots"]) == (1, 1)


@pytest.mark.parametrize("remove", [shutil.rmtree, lambda path: os.rename(path, "old")], ids=["removed", "renamed"])
def test_a_directory_that_is_gone_comes_back_with_the_next_snapshot(ringside, can_record, remove):
    with flying(ringside, "--", "sleep", "60") as recorder:
        remove("d")
        recorder.send_signal(signal.SIGUSR2)
        wait_until(snapshots, "the snapshot")
        assert take(ringside).exists() and len(snapshots()) == 2
        assert "another recorder" in ringside("flight", "--dir", "d", "--", "true", status=1).stderr
    assert not list(Path().glob("*/.control"))


def test_a_trigger_that_is_in_no_snapshot_is_told_of(ringside, can_record):
    with flying(ringside, "--burst", "60s", "--window", "60s", "--", "sleep", "60") as recorder:
        recorder.send_signal(signal.SIGUSR2)
        wait_until(snapshots, "the burst's snapshot")
        recorder.send_signal(signal.SIGUSR2)
        wait_for(ringside, "suppressed_triggers", 1)
        recorder.terminate()
        assert "1 later trigger of the same burst is in no snapshot" in recorder.stderr.read()
    assert len(snapshots()) == 1


def test_exec_gets_the_path_as_one_argument(ringside, can_record):
    folder = "a b;$(touch hacked)"
    done = ringside("flight", "--dir", folder, "--on", "exit", "--exec", "printf '<%s>' 'two words'", "--", "true")
    assert done.stdout == f"<two words><{snapshots(folder)[0].resolve()}>"
    assert not Path("hacked").exists()
    assert "not a program" in ringside("flight", "--dir", "d", "--exec", "./absent", "--", "true", status=2).stderr


def test_another_format_with_labels(ringside, can_record, workload):
    ringside("flight", "--dir", "d", "--on", "exit", "--format", "pprof", "--label", "zone=north-7", "--",
             workload("dying.c"))
    (name,) = os.listdir("d")
    profile = gzip.decompress(Path("d", name).read_bytes())
    assert name.endswith(".pb.gz") and b"north-7" in profile and b"alive" in profile


@pytest.mark.parametrize("args, message", [
    (("flight", "--", "true"), "--dir"),
    (("flight", "--dir", "d"), "nothing to watch"),
    (("flight", "--dir", "d", "--window", "0", "true"), "more than 0"),
    (("flight", "--dir", "d", "--max-memory", "1K", "true"), "at least 64 KiB"),
    (("flight", "--dir", "d", "-a", "--on", "exit"), "needs a command"),
    (("snapshot",), "--dir"),
])
def test_wrong_usage(ringside, args, message):
    assert message in ringside(*args, status=2).stderr
