"""USDT markers as events and as triggers."""

import json
import os
import re
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from flight_fixtures import flying, notes, only_snapshot, running, samples, snapshots
from harness import Program, wait_until

DEFINITIONS = Path("/sys/kernel/tracing/uprobe_events")
PAIR = "slow:sdt_shop:start..done:150ms"
MILLISECOND = 10**6
ODD_TEXT = 'café \x1b[31m<b>"red"\nand long'


@pytest.fixture(scope="module")
def plain(workload):
    if not list(Path("/usr/include").glob("**/sys/sdt.h")):
        pytest.skip("sys/sdt.h is not installed")
    return workload("markers.c")


@pytest.fixture(scope="module")
def shop(workload, plain):
    """Its markers have semaphores, and a library has one more."""
    library = workload("markers.c", "-DLIBRARY", "-shared", "-fPIC")
    return workload("markers.c", "-DSEMAPHORES", "-Wl,--no-as-needed", str(library))


@pytest.fixture(scope="module")
def probes(root):
    if not DEFINITIONS.exists():
        pytest.skip("tracefs is not mounted, or has no uprobes")


@contextmanager
def serving(program, user=None):
    """Gives the process, and a function that makes a request and says whether a semaphore is set."""
    with running(Program(program, user), "serve", stdin=subprocess.PIPE) as server:
        def ask(line):
            print(line, file=server.stdin, flush=True)
            return int(server.stdout.readline())

        server.stdout.readline()
        yield server, ask


def is_patched(process, program):
    """Whether its code differs from the file's."""
    words = next(line for line in Path(f"/proc/{process.pid}/maps").read_text().splitlines() if "r-xp" in line).split()
    start, end, offset = (int(word, 16) for word in [*words[0].split("-"), words[2]])
    with open(f"/proc/{process.pid}/mem", "rb") as memory:
        memory.seek(start)
        return memory.read(end - start) != program.read_bytes()[offset:offset + end - start]


def counts(text):
    return {row["event"]: int(float(row["counter-value"])) for row in map(json.loads, text.splitlines())}


def test_root_needs_no_mount_of_tracefs(ringside, probes, shop):
    unmounted = ["-m", "sh", "-c", 'umount -a -t tracefs && exec "$@"', "sh"]
    if Program("unshare")(*unmounted, "true", status=None).returncode:
        pytest.skip("cannot make a mount namespace here")
    done = Program("unshare")(*unmounted, ringside.path, "stat", "--json", "-e", "sdt_shop:guarded", shop)
    assert counts(done.stdout) == {"sdt_shop:guarded": 1}


def test_arguments_from_every_site_thread_child_and_library(ringside, probes, shop, perf):
    done = ringside("record", "-e", "sdt_shop:*,sdt_plugin:call", shop)
    assert "sdt_shop:kinds is recorded without arg6" in done.stderr
    hits = samples(ringside, "perf.data")
    fields = [{key: value for key, value in hit["fields"].items() if key.startswith("arg")} for hit in hits]
    assert [hit["event"].split(":")[1] for hit in hits] == "order order kinds guarded call order order".split()
    assert [(each.get("arg1_text"), each["arg2"]) for each in fields[:2] + fields[5:]] == [
        (ODD_TEXT, -1), (None, 7), ("from a thread", 2), ("from a child", 3)]
    assert fields[2].pop("arg7")
    assert fields[2] == {"arg1": -5, "arg2": 65000, "arg3": -5 * 10**9, "arg4": 2, "arg5": -77}
    assert fields[4]["arg1_text"] == "from the library"
    assert "main" in hits[0]["names"]
    text = ringside("script").stdout
    assert 'arg1_text="from a child" arg2=3' in text and "\x1b" not in text
    assert 'arg1_text="from a child" arg2=3' in perf("script", "-G").stdout
    ringside("merge", "-o", "both.data", "perf.data", "perf.data")
    assert ringside("script", "-i", "both.data").stdout.count("from a child") == 2


def test_counts_filters_and_named_files(ringside, probes, shop):
    events = f"sdt_shop:order/name=all/@{shop},sdt_shop:order/filter='arg2 > 2'/@{shop}"
    assert list(counts(ringside("stat", "-j", "-e", events, "sh", "-c", f"{shop}; {shop}").stdout).values()) == [8, 4]
    ringside("record", "-e", "sdt_shop:order/no-text/", "env", shop)
    assert len(samples(ringside, "perf.data")) == 4 and b"from a child" not in Path("perf.data").read_bytes()
    assert "did you mean 'sdt_shop:order'" in ringside("stat", "-e", "sdt_shop:ordr", shop, status=2).stderr
    assert "add @FILE" in ringside("stat", "-e", "sdt_shop:order", "true", status=2).stderr


@pytest.mark.parametrize("args", [["children"], []])
def test_a_process_that_ends_leaves_the_probes_in_its_siblings(ringside, probes, plain, workload, args):
    if not args and tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) < (6, 12):
        pytest.skip("for grandchildren that takes Linux 6.12")
    command = [workload("marker_siblings.c", "-D_GNU_SOURCE"), *args]
    assert ringside("stat", "-x,", "-e", "sdt_shop:turn", *command).stdout.startswith("180,")
    ringside("record", "--call-graph", "none", "-e", "sdt_shop:turn", *command)
    assert ringside.json("info")["samples"] == 180


def test_a_file_that_was_moved_after_linking(ringside, probes, plain):
    """Its notes lag behind by as much as .stapsdt.base does."""
    subprocess.run(["objcopy", "--dump-section", ".note.stapsdt=notes", plain, "copy"], check=True)
    old = Path("notes").read_bytes()
    new = bytearray(old)
    for start in (at + 8 for at in range(len(old)) if old.startswith(b"stapsdt\0", at)):
        for at in (start, start + 8):
            new[at:at + 8] = (int.from_bytes(old[at:at + 8], "little") + 0x5000).to_bytes(8, "little")
    Path("copy").write_bytes(plain.read_bytes().replace(old, new))
    assert counts(ringside("stat", "-j", "-e", "sdt_shop:order", "./copy").stdout) == {"sdt_shop:order": 4}


def test_list(ringside_as_user, shop):
    listed = ringside_as_user.json("list", "--file", shop, "order")
    assert [(each["EventName"], each["EventType"]) for each in listed] == [("sdt_shop:order", "sdt")]
    assert "2 arguments, 2 sites, a semaphore" in listed[0]["BriefDescription"]
    with serving(shop, ringside_as_user.user) as (server, _):
        assert "sdt_plugin:call" in ringside_as_user("list", "-p", server.pid, "--raw-dump").stdout.split()


@pytest.mark.parametrize("with_cleaner", [False, True])
def test_a_killed_recorder_leaves_nothing(ringside, probes, shop, with_cleaner):
    with serving(shop) as (server, ask):
        command = ["record", "-e", "sdt_shop:guarded", "-p", server.pid]
        with running(ringside, *command, start_new_session=True) as recorder:
            wait_until(lambda: ask("0"), "the semaphore")
            group = f"ringside_{recorder.pid}_"
            assert group in DEFINITIONS.read_text()
            if with_cleaner:
                os.kill(int(Path(f"/proc/{recorder.pid}/task/{recorder.pid}/children").read_text()), signal.SIGKILL)
            os.killpg(recorder.pid, signal.SIGKILL)
        wait_until(lambda: not ask("0"), "the semaphore to be cleared")
    if with_cleaner:
        ringside("stat", "-e", "sdt_shop:order", shop)
    wait_until(lambda: group not in DEFINITIONS.read_text(), "the probe to go")


@pytest.mark.parametrize("flags", [(), ("--call-graph", "fp")])
def test_a_slow_pair_keeps_the_first_markers_arguments(ringside, probes, shop, flags):
    with serving(shop) as (server, ask), flying(ringside, "--on", PAIR, *flags, "-p", server.pid):
        for line in ["0 quick", "200 the slow \x1b[2J one, in red", "0 quick again"]:
            ask(line)
    found = notes(ringside, only_snapshot())
    assert found["trigger.arguments"] == 'arg1="the slow \x1b[2J one, in red"' and found["trigger.tid"] == server.pid
    assert found["trigger.time"] - found["trigger.start"] >= 200 * MILLISECOND
    for command in ("report", "info"):
        assert r"the slow \x1b[2J one" in ringside(command, "-i", only_snapshot()).stdout


@pytest.mark.unsanitized
def test_a_busy_pair_loses_its_probes_for_a_while(ringside, probes, shop):
    with serving(shop) as (server, ask), flying(ringside, "--on", PAIR, "--burst", "1ms", "-p", server.pid) as recorder:
        assert is_patched(server, shop)
        ask("burst")
        wait_until(lambda: not is_patched(server, shop), "the probes to go")
        ask("500 unnamed")
        found = notes(ringside, wait_until(snapshots, "a snapshot")[0])
        assert found["trigger.limited"] == PAIR and "trigger.arguments" not in found
        wait_until(lambda: is_patched(server, shop), "the probes to come back")
        wait_until(lambda: ask("200 named") == 0 and "trigger.arguments" in notes(ringside, snapshots()[-1]), "a name")
        recorder.terminate()
        assert "without their arguments" in recorder.stderr.read()


@pytest.mark.unsanitized
def test_a_busy_marker_is_paused_and_comes_back(ringside, probes, shop):
    with serving(shop) as (server, ask), flying(ringside, "--on", "sdt_shop:start", "--burst", "1ms", "-p", server.pid):
        print("burst", file=server.stdin, flush=True)
        wait_until(lambda: not is_patched(server, shop), "the probe to go")
        server.stdout.readline()
        wait_until(lambda: ask("0 later") == 0 and snapshots()
                   and notes(ringside, snapshots()[-1])["trigger.arguments"] == 'arg1="later"', "a later hit")


def test_a_marker_as_a_trigger(ringside, probes, shop):
    ringside("flight", "--dir", "d", "--on", "event:sdt_shop:order/filter='arg2 == 3'/", shop)
    assert notes(ringside, only_snapshot())["trigger.arguments"] == 'arg1="from a child" arg2=3'
    assert 'arg1_text="from a child"' in ringside("script", "-i", only_snapshot()).stdout
    for wrong in ("slow:sdt_shop:start:1ms", "slow:sdt_shop:start..start:1ms", "slow:sdt_shop:start..:1ms"):
        ringside("flight", "--dir", "d", "--on", wrong, shop, status=2)


def test_an_ordinary_user_gets_breakpoints(ringside_as_user, user_can_record, plain, shop):
    tool = ringside_as_user
    with serving(plain, tool.user) as (server, ask):
        with running(tool, "record", "-e", "sdt_shop:start", "-p", server.pid) as recorder:
            assert "without its arguments" in recorder.stderr.readline()
            wait_until(lambda: ask("10") and tool("script", status=None).stdout.count("sdt_shop:start"), "a hit")
        with flying(tool, "--on", PAIR, "-p", server.pid):
            ask("0")
            ask("200")
    found = notes(tool, only_snapshot())
    assert 200 * MILLISECOND <= found["trigger.time"] - found["trigger.start"]
    tool("flight", "--dir", "e", "--on", "event:sdt_shop:order", plain)
    assert notes(tool, snapshots("e")[0])["trigger"] == "event:sdt_shop:order"
    assert "needs root; a breakpoint can" in tool("stat", "-e", "sdt_shop:order", plain, status=1).stderr
    assert "semaphore" in tool("stat", "-e", "sdt_shop:order", shop, status=1).stderr
    with serving(shop, tool.user) as (server, _):
        assert "semaphore" in tool("flight", "--dir", "f", "--on", PAIR, "-p", server.pid, status=1).stderr


@pytest.mark.unsanitized
def test_postgresql_tells_which_query_was_slow(ringside, probes, postgresql):
    server, client = postgresql
    slow = "SELECT pg_sleep(0.6), 'the slow one'"
    with flying(ringside, "--on", "slow:sdt_postgresql:query__start..query__done:500ms", "-p", server.pid):
        queries = ["SELECT pg_backend_pid()", "SELECT 1/0", slow, "SELECT 2"]
        answers = subprocess.run([*client, *(f"--command={query}" for query in queries)], capture_output=True)
    found = notes(ringside, only_snapshot())
    assert found["trigger.arguments"] == f'arg1="{slow}"' and found["trigger.pid"] == int(answers.stdout.split()[0])
    assert all(slow in ringside(command, "-i", only_snapshot()).stdout for command in ("report", "info"))
