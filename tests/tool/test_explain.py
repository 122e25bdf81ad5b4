"""`explain`, and `latency --by lock` and `--by runnable`, on real programs. tests/profile/explain.c has the logic."""

import os
import shutil
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
from flight_fixtures import flying, notes, only_snapshot, snapshots
from harness import Program, wait_until
from recording import running

MILLISECOND = 10**6


@pytest.fixture(scope="module")
def wakers(root, ringside):
    if ringside("stat", "-e", "sched:sched_waking", "true", status=None).returncode:
        pytest.skip("this kernel offers no sched:sched_waking")


def slow_request(tool, program, *args):
    tool("flight", "--dir", "d", "--burst", "0", "--on", "slow:handle_request:70ms", program, *args)
    return snapshots()[-1]


def time_in(explained, function, state):
    return sum(part["duration"] for part in explained["parts"] if function in part["stack"] and part["state"] == state)


def blamed(row, matches):
    return sum(cause["total"] for cause in row["causes"] if matches(cause)) / row["total"]


@pytest.mark.parametrize("channel", ["pipe", "socket"])
def test_a_slow_call_is_followed_to_its_cause(ringside, wakers, workload, channel):
    snapshot = slow_request(ringside, workload("relay.c"), *["tcp"] * (channel == "socket"))
    found, explained = notes(ringside, snapshot), ringside.json("explain", "-i", snapshot)
    assert explained["tid"] == found["trigger.tid"]
    assert explained["duration"] == found["trigger.time"] - found["trigger.start"]
    assert sum(part["duration"] for part in explained["parts"]) == explained["duration"]
    assert 40 * MILLISECOND < time_in(explained, "root_cause", "running")
    assert 19 * MILLISECOND < time_in(explained, "root_sleep", "blocked")
    assert not any("bystander" in part["stack"] for part in explained["parts"])
    sleep = next(part for part in explained["parts"] if "root_sleep" in part["stack"] and part["state"] == "blocked")
    assert sleep["reason"] == "sleep" and sleep["ended_by"] != "thread" and sleep["pid"] != explained["pid"]

    sentence = f"waited on a {channel} in refresh_cache, holding the lock that handle_request wanted"
    assert sentence in ringside("explain", snapshot).stdout
    report = ringside("report", snapshot).stdout
    assert report.startswith("The slow call took") and sentence in report

    # Any stretch of any thread: the backend's sleep ends with itself.
    start, end = (f"{time // 10**9}.{time % 10**9:09}" for time in (found["trigger.start"], found["trigger.time"]))
    other = ringside.json("explain", "-i", snapshot, "--tid", sleep["tid"], "--time", f"{start},{end}")
    assert other["tid"] == sleep["tid"]
    assert time_in(other, "root_sleep", "blocked") == time_in(explained, "root_sleep", "blocked")
    assert "nothing of that thread" in ringside("explain", snapshot, "--tid", 2**22 + 1, status=1).stderr
    assert "one range" in ringside("explain", snapshot, "--time", "1,2 3,4", status=1).stderr


def test_an_ordinary_user_is_told_what_root_would_add(ringside_as_user, user_can_record, workload):
    tool = ringside_as_user
    snapshot = slow_request(tool, workload("relay.c"))
    explained = tool.json("explain", "-i", snapshot)
    if explained["has_wakers"]:
        pytest.skip("this user may see wakings")
    assert {part["tid"] for part in explained["parts"]} == {explained["tid"]}
    assert sum(part["duration"] for part in explained["parts"]) == explained["duration"]
    assert sum(part["duration"] for part in explained["parts"] if part["state"] == "blocked") > 60 * MILLISECOND
    text = tool("explain", snapshot).stdout
    assert "as root" in text and "ran root_cause" in text.partition("related or not")[2]


def test_a_recording_that_cannot_be_explained_says_what_would_do(ringside, can_record):
    ringside("record", "true")
    assert "--off-cpu" in ringside("explain", status=1).stderr
    ringside("record", "--off-cpu", "true")
    assert "--tid" in ringside("explain", status=1).stderr


@pytest.mark.parametrize("command", [["record", "--off-cpu"], ["flight", "--dir", "d", "--off-cpu", "--on", "exit"]])
def test_a_lock_has_its_name_and_its_holder(ringside, wakers, workload, command):
    program = shutil.copy(workload("lock_queue.c"), "gone")
    ringside(*command, f"./{program}")
    os.unlink(program)
    path = only_snapshot() if command[0] == "flight" else "perf.data"
    row = ringside.json("latency", "-i", path, "--by", "lock")["rows"][0]
    assert row["name"] == "cache+0x10" and "look_up" in row["worst"]["stack"]
    assert blamed(row, lambda cause: True) == 1
    # On a busy machine the readers are slow to pass the lock on, and are rightly blamed for that.
    assert blamed(row, lambda cause: "rebuild" in cause["stack"]) > 0.6
    ringside("merge", "-o", "twice.data", path, path)
    rows = ringside.json("latency", "-i", "twice.data", "--by", "lock")["rows"]
    assert sum(each["count"] for each in rows if each["name"] == row["name"]) == 2 * row["count"]


def test_a_wait_for_a_cpu_names_a_task_that_was_not_recorded(ringside, wakers, workload):
    cpu, hog = min(os.sched_getaffinity(0)), shutil.copy(workload("burn.c"), Path("hog").resolve())
    with running(Program(shutil.which("taskset")), "-c", cpu, hog, 60):
        ringside("record", "--off-cpu", "taskset", "-c", cpu, workload("burn.c"), 0.1)
    (row,) = (row for row in ringside.json("latency", "--by", "runnable")["rows"] if row["name"] == "burn")
    assert blamed(row, lambda cause: True) == 1
    assert blamed(row, lambda cause: cause["comm"] == "hog") * row["total"] > 20 * MILLISECOND


@pytest.fixture
def tight_cgroup(root):
    """Below our own, with a quota of 5 ms in each 100."""
    own = {name: path for line in Path("/proc/self/cgroup").read_text().splitlines()
           for _, names, path in [line.split(":", 2)] for name in names.split(",")}
    is_old = "cpu" in own
    parent = "/sys/fs/cgroup" + ("/cpu" + own["cpu"] if is_old else own.get("", "/"))
    folder = Path(parent, f"ringside-test-{os.getpid()}")
    try:
        try:
            folder.mkdir()
            (folder / ("cpu.cfs_quota_us" if is_old else "cpu.max")).write_text("5000")
        except OSError as error:
            pytest.skip(f"cannot make a cgroup with a CPU quota: {error}")
        yield folder
    finally:
        if folder.exists():
            folder.rmdir()


def test_a_quota_is_told_from_competition(ringside, workload, tight_cgroup):
    script = 'echo $$ >"$0/cgroup.procs" && exec "$1" 0.04'
    ringside("record", "--off-cpu", "sh", "-c", script, tight_cgroup, workload("burn.c"))
    row = ringside.json("latency", "--by", "runnable")["rows"][0]
    assert blamed(row, lambda cause: cause["comm"] == "[cgroup quota]") > 0.4
    ringside("merge", "-o", "twice.data", "perf.data", "perf.data")
    twice = ringside.json("latency", "-i", "twice.data", "--by", "runnable")["rows"][0]
    assert blamed(twice, lambda cause: cause["comm"] == "[cgroup quota]") > 0.4
    assert "held back by its cgroup's CPU quota" in ringside("explain", "--tid", row["worst"]["tid"]).stdout


def ask(client, statements):
    print(statements, file=client.stdin, flush=True)
    return client.stdout.readline().strip()


@pytest.mark.unsanitized
def test_postgresql_waits_on_a_row_for_another_backend(ringside, wakers, postgresql):
    server, client = postgresql
    subprocess.run([*client, "-c", "CREATE TABLE account AS SELECT 1 AS id, 0 AS balance"], check=True)
    update = "UPDATE account SET balance = balance + 1 WHERE id = 1"
    trigger = "slow:sdt_postgresql:query__start..query__done:500ms"
    with ExitStack() as stack:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        holder, waiter, watcher = (stack.enter_context(subprocess.Popen([*client, "-q"], **pipes)) for _ in range(3))
        holding = int(ask(holder, f"BEGIN; {update}; SELECT pg_backend_pid();"))
        waiting = int(ask(waiter, "SET deadlock_timeout = '200ms'; SELECT pg_backend_pid();"))
        with flying(ringside, "--on", trigger, "--tree", "-p", server.pid):
            print(f"{update};", file=waiter.stdin, flush=True)
            wait_until(lambda: ask(watcher, "SELECT count(*) FROM pg_locks WHERE NOT granted;") == "1", "the wait")
            # None of these is slow itself.
            holder.communicate("SELECT pg_sleep(0.05);" * 12 + "COMMIT;")
            snapshot = wait_until(snapshots, "the snapshot")[0]
    explained = ringside.json("explain", "-i", snapshot)
    largest = next(part for part in explained["parts"] if "pg_sleep" in part["stack"] and part["state"] == "blocked")
    assert (explained["pid"], largest["pid"]) == (waiting, holding) and largest["duration"] > 500 * MILLISECOND
    assert "XactLockTableWait" in largest["held_up"][0]["stack"]
    assert update in ringside("explain", snapshot).stdout
