"""The command lines in a recording, the sort key on them, and the tree of processes."""

import subprocess
from pathlib import Path

import pytest
from flight_fixtures import either_user, flying, running, take  # noqa: F401
from harness import Program, wait_until

SECRET = "hunter2-secret"
ODD = "a b\n\x1b[2J\udcff"
# It spends as much CPU time as its first argument says.
SPIN = "import sys, time\nwhile time.process_time() < float(sys.argv[1]): sum(range(50000))"
PYTHON = ["/usr/bin/python3", "-S", "spin.py"]


def processes(tool, path="perf.data"):
    return tool.json("processes", "-i", path)["processes"]


def test_each_child_has_its_own_line(either_user):  # noqa: F811
    tool = either_user
    Path("spin.py").write_text(SPIN)
    spin = " ".join(PYTHON)
    script = f'{spin} 0.4 "$1" & sh -c "sleep 0.3; exec {spin} 0.1 $2 last"; wait'
    tool("record", "--no-runtimes", "--off-cpu", "sh", "-c", script, "sh", ODD, "x" * 9000)
    tool("merge", "-o", "merged.data", "perf.data", "perf.data")
    top, heavy, light, sleep = found = processes(tool)
    assert [each["depth"] for each in found] == [0, 1, 1, 2] and sleep["ppid"] == light["pid"]
    assert heavy["argv"] == [*PYTHON, "0.4", ODD.replace("\udcff", r"\xff")] and sleep["argv"] == ["sleep", "0.3"]
    assert light["argv"][:4] == [*PYTHON, "0.1"] and light["argv"][-1] == "last" and "..." in light["argv"]
    assert 0.25e9 < heavy["cpu_time"] < 0.8e9 and sleep["cpu_time"] < 0.1e9 and sleep["wall_time"] >= 0.3e9
    assert top["start"] and top["end"] - top["start"] == top["wall_time"]
    assert top["total_cpu_time"] == sum(each["cpu_time"] for each in found)
    assert [each["argv"] for each in processes(tool, "merged.data")] == 2 * [each["argv"] for each in found]
    for path in ("perf.data", "merged.data"):
        (first, _), (second, _) = tool.samples_by("cmdline", path=path).most_common(2)
        assert first == " ".join(heavy["argv"]) and second == " ".join(light["argv"])
    for text in (tool("processes").stdout, tool("report", "--sort", "cmdline").stdout):
        assert r"0.4 a b\x0a\x1b[2J\xff" in text and "\x1b" not in text
    assert ("user space only" in tool("processes").stdout) == tool.json("processes")["user_only"]
    assert "sleep 0.3\n" not in tool("processes", "--percent-limit", "10").stdout


def test_no_short_lived_process_gets_another_line(ringside, can_record):
    ringside("record", "sh", "-c", "for i in $(seq 60); do sh -c 'exec /bin/echo $$ $$'; done")
    echoes = [each for each in processes(ringside) if each["comm"] == "echo"]
    assert len(echoes) == 60
    assert all(each["argv"] in (None, ["/bin/echo", str(each["pid"]), str(each["pid"])]) for each in echoes)


def test_a_server_shows_its_latest_title(ringside, can_record):
    script = '$| = 1; while (<STDIN>) { chomp; $0 = $_; print "set\\n"; $end = times + 0.02; 1 while times < $end }'
    with running(Program("/usr/bin/perl"), "-e", script, stdin=subprocess.PIPE) as server:
        def titled(title):
            print(title, file=server.stdin, flush=True)
            server.stdout.readline()
            return [each["argv"] for each in processes(ringside, take(ringside))] == [[title]]

        with flying(ringside, "-p", server.pid):
            wait_until(lambda: titled("server: starting"), "the first title")
            wait_until(lambda: titled("server: serving"), "the second title")


def test_a_whole_machine(ringside, root):
    """In a pid namespace, so that it reads no stranger's arguments."""
    unshare = Program("/usr/bin/unshare")
    if unshare("-pf", "--mount-proc", "true", status=None).returncode:
        pytest.skip("cannot make a pid namespace")
    record = f"{ringside.path} record -e cpu-clock -a --call-graph none sleep 0.3"
    unshare("-pf", "--mount-proc", "sh", "-c", f"sleep 60 & {record}")
    lines = [each["argv"] for each in processes(ringside)]
    assert ["sleep", "60"] in lines and ["sleep", "0.3"] in lines


@pytest.mark.parametrize("command", [("record",), ("flight", "--dir", ".", "--on", "exit")])
def test_arguments_can_be_left_out(ringside, can_record, command):
    ringside(*command, "--no-command-lines", "sh", "-c", f"sleep 0.1; : {SECRET}")
    [path] = Path().glob("*.data")
    assert SECRET.encode() not in path.read_bytes()
    assert [(each["comm"], each["argv"]) for each in processes(ringside, path)] == [("sh", None), ("sleep", None)]
