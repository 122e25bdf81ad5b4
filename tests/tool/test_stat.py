"""ringside stat, beside both releases of perf."""

import json
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from harness import Program, wait_until

GETPPID = "syscalls:sys_enter_getppid"

pytestmark = pytest.mark.usefixtures("can_record")


def table(tool, *args, **options):
    """The rows of -x, which both tools write to a file."""
    Path("counts").unlink(missing_ok=True)
    tool("stat", "-x;", "-o", "counts", *args, **options)
    return [line.split(";") for line in Path("counts").read_text().splitlines() if line and line[0] != "#"]


def json_lines(tool, *args):
    tool("stat", "-j", "-o", "counts", *args)
    return [json.loads(line) for line in Path("counts").read_text().splitlines() if line.startswith("{")]


def values(rows):
    return [row[0] for row in rows]


def paranoid():
    return int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())


def has_counters(process):
    try:
        return any("perf_event" in os.readlink(link) for link in Path(f"/proc/{process.pid}/fd").iterdir())
    except FileNotFoundError:
        return False


def is_counting(process):
    """True once the tool has opened its counters and sleeps between its checks."""
    return has_counters(process) and "sigtimedwait" in Path(f"/proc/{process.pid}/wchan").read_text()


@pytest.fixture(scope="module")
def calls(workload):
    return workload("system_calls.c", "-no-pie")


@pytest.fixture(scope="module")
def addresses(calls):
    lines = [line.split() for line in Program(shutil.which("nm"))("--defined-only", calls).stdout.splitlines()]
    return {name: "0x" + address for address, _, name in lines}


@pytest.fixture(scope="module")
def ability(ringside):
    """Skips by what the kernel has in sysfs, so that a broken tool cannot make its tests skip."""

    def require(pmu):
        if not Path("/sys/bus/event_source/devices", pmu).exists():
            pytest.skip(f"this kernel has no {pmu} PMU")

    return require


@pytest.fixture(scope="module")
def tracepoints(root, ability):
    ability("tracepoint")


@pytest.fixture
def waiting_threads():
    """A process whose threads each call getppid 100 times once its input ends. Each line of input starts another."""
    started = []

    def start(count):
        script = (
            "import os, sys, threading\n"
            "go = threading.Event()\n"
            "def work():\n"
            "    go.wait()\n"
            "    for _ in range(100): os.getppid()\n"
            f"for _ in range({count}): threading.Thread(target=work).start()\n"
            "print(flush=True)\n"
            "for _ in sys.stdin: threading.Thread(target=work).start(); print(flush=True)\n"
            "go.set()\n"
            "threading.Thread(target=work).start()\n"
        )
        started.append(Program(sys.executable).start("-c", script, stdin=subprocess.PIPE))
        started[-1].stdout.readline()
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def test_tracepoint_counts_equal_perfs(ringside, each_perf, tracepoints, calls):
    args = ["-e", f"{GETPPID},raw_syscalls:sys_enter,sched:sched_process_*", "-e", "syscalls:sys_enter_write"]
    args += ["--filter", "count == 3", "--", "sh", "-c", f"{calls} 1000; echo ab; echo abc; {calls} 234; exit"]
    ours, theirs = ({row[2]: row[0] for row in table(tool, *args)} for tool in (ringside, each_perf))
    assert int(ours[GETPPID]) in (1234, 1235) and ours["syscalls:sys_enter_write"] == "1"
    # A task is freed at a moment of the kernel's choosing, and a shell's waits depend on timing.
    for name in ["sched:sched_process_free", "sched:sched_process_wait", "raw_syscalls:sys_enter"]:
        assert ours.pop(name) and theirs.pop(name)
    assert ours == theirs


def test_every_system_call_from_exec_on_is_counted_as_by_perf(ringside, each_perf, tracepoints, calls):
    args = ["-e", "{raw_syscalls:sys_enter,raw_syscalls:sys_exit}", calls, 10]
    assert values(table(ringside, *args)) == values(table(each_perf, *args))


def test_breakpoint_counts_equal_perfs(ringside, each_perf, ability, calls, addresses):
    ability("breakpoint")
    args = ["-e", f"mem:{addresses['parent']}/4:w:u,mem:{addresses['ask_for_parent']}:x:u", calls, 321]
    assert values(table(ringside, *args)) == values(table(each_perf, *args)) == ["321", "321"]


def test_an_impossible_breakpoint_is_explained(ringside, ability):
    ability("breakpoint")
    for name in ["mem:0x3000/12:w:u", "mem:0xffffffffff000000/8:w:u"]:
        assert "no such breakpoint" in ringside("stat", "-e", name, "true", status=1).stderr


@pytest.mark.parametrize(
    "name", ["cycles:uG", "LLC-store-misses:k", "iTLB-loads:I", "r1a8:h", "mem:0x1000/2:w", "software/config=5/uD"]
)
def test_a_name_opens_the_attribute_that_perf_opens(ringside, each_perf, root, name):
    if not shutil.which("strace"):
        pytest.skip("strace is not installed")
    fields = "type config exclude_user exclude_kernel exclude_hv exclude_idle exclude_host pinned bp_type bp_len"

    def opened(tool):
        trace = ["-v", "-X", "raw", "-e", "trace=perf_event_open", "-o", "trace", tool.path, "stat", "-e", name, "true"]
        environment = {**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}
        Program(shutil.which("strace"))(*trace, status=None, env=environment)
        line = next(line for line in Path("trace").read_text().splitlines() if "enable_on_exec=1" in line)
        return {key: value for key, value in re.findall(r"(\w+)=([^,}]+)", line) if key in fields.split()}

    assert opened(ringside) == opened(each_perf)


MODES = [[], ["-r", 2], ["-I", 60000], ["-a"], ["-a", "-A"], ["-C", 0, "-A", "-I", 60000], ["-a", "-G", "/", "-r", 2]]


@pytest.mark.parametrize("mode", MODES, ids=lambda mode: "".join(map(str, mode)))
def test_columns_and_keys_are_perfs(ringside, each_perf, root, mode):
    if "-G" in mode and "cgroup2" not in Path("/proc/mounts").read_text():
        pytest.skip("cgroup2 is not mounted")
    # With -I, perf 6.1 prints nothing for a command that ends before perf has begun to wait for it.
    outlast_start = ["sh", "-c", "until grep -qE 'poll|sigtimedwait' /proc/$PPID/wchan; do :; done"]
    args = ["-e", "cpu-clock,faults:u", *mode, *(outlast_start if "-I" in mode else ["true"])]

    def shape(row):
        """Digits become 9s, so that the precision of each column is compared too. The metric is left out."""
        cells = ["9" if cell.startswith("<") else re.sub(r"\d", "9", re.sub(r"^ *\d+", "9", cell)) for cell in row]
        return len(row), cells[1:-2] if "-G" in mode else cells[:-2]

    assert list(map(shape, table(ringside, *args))) == list(map(shape, table(each_perf, *args)))

    ours, theirs = json_lines(ringside, *args), json_lines(each_perf, *args)
    assert len(ours) == len(theirs)
    for our, their in zip(ours, theirs):
        kinds = [[(key, type(row[key])) for key in row if not key.startswith("metric")] for row in (our, their)]
        assert kinds[0] == kinds[1] and set(their) <= set(our)
        assert all(our[key] == their[key] for key in ("event", "unit", "cpu", "cgroup") if key in their)


def test_the_table_has_the_usual_events_and_ratios(ringside, calls):
    text = ringside("stat", "-dd", "-r", 3, calls, 1).stdout
    assert f"Performance counter stats for '{calls} 1' (3 runs):" in text
    assert re.search(r"[\d.]+ msec task-clock(:u)? +# +[\d.]+ +CPUs utilized +\( \+- +[\d.]+% \)", text)
    assert "page-faults" in text and "dTLB-load-misses" in text and "prefetch" not in text


def test_unsupported_and_uncounted_and_zero_differ(ringside):
    rows = table(ringside, "-e", "{software/config=999/,emulation-faults},faults", "true")
    assert values(rows)[:2] == ["<not supported>", "0"] and int(rows[2][0]) > 0
    sleeper = subprocess.Popen(["sleep", "60"])
    try:
        sleeper.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, sleeper.pid, os.WSTOPPED)
        assert values(table(ringside, "-e", "faults", "-p", sleeper.pid, "true")) == ["<not counted>"]
    finally:
        sleeper.kill()
        sleeper.wait()


def test_an_ordinary_user_gets_user_space_and_no_false_zero(ringside_as_user, user_can_record):
    if paranoid() != 2:
        pytest.skip("perf_event_paranoid is not 2")
    done = ringside_as_user("stat", "-x,", "-e", "faults,software/config=2/,faults:D,cs", "true")
    rows = [line.split(",") for line in done.stdout.splitlines()]
    assert [row[2] for row in rows] == ["faults:u", "software/config=2/u", "faults:Du", "cs:u"]
    assert int(rows[0][0]) > 0 and rows[3][0] == "<not counted>"
    assert done.stderr.count("\n") == 1 and "only user space" in done.stderr
    assert "ringside:" not in ringside_as_user("stat", "-x,", "true", stderr=subprocess.STDOUT).stdout
    assert "perf_event_paranoid=1" in ringside_as_user("stat", "-e", "faults:k", "true", status=1).stderr
    assert "perf_event_paranoid=0" in ringside_as_user("stat", "-a", "true", status=1).stderr


def test_counts_uprobes_by_symbol(ringside, root, ability, workload):
    ability("uprobe")
    program = workload("system_calls.c")
    events = f"uprobe:{program}:ask_for_parent,uretprobe:{program}:ask_for_parent,uprobe:{program}:main"
    assert values(table(ringside, "-e", events, program, 50)) == ["50", "50", "1"]
    assert "ask_for_parent" in ringside("stat", "-e", f"uprobe:{program}:ask_for_prent", "true", status=2).stderr


def test_no_inherit_leaves_children_out(ringside, tracepoints, calls):
    assert int(table(ringside, "-i", "-e", GETPPID, "sh", "-c", f"{calls} 1000; exit")[0][0]) <= 1


@pytest.mark.parametrize("flag, expected", [("-p", 6100), ("-t", 100)])
def test_attaches_until_the_tasks_end_under_a_low_file_limit(ringside, tracepoints, waiting_threads, flag, expected):
    process = waiting_threads(60)
    task = process.pid if flag == "-p" else max({*map(int, os.listdir(f"/proc/{process.pid}/task"))} - {process.pid})
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, most))}
    stat = ringside.start("stat", "-x,", "-e", GETPPID, flag, task, **limit)
    wait_until(lambda: is_counting(stat), "the counters")
    process.stdin.close()
    assert stat.communicate(timeout=30)[0].startswith(f"{expected},") and stat.returncode == 0


def test_threads_that_start_during_the_attach_are_counted_once(ringside, tracepoints, waiting_threads):
    process, events, late = waiting_threads(40), 20, 6
    stat = ringside.start("stat", "-x,", "-e", ",".join([GETPPID] * events), "-p", process.pid)
    while not has_counters(stat):
        assert stat.poll() is None
    for _ in range(late):
        print(file=process.stdin, flush=True)
        process.stdout.readline()
    wait_until(lambda: is_counting(stat), "the counters")
    process.stdin.close()
    output, messages = stat.communicate(timeout=30)
    assert [line.split(",")[0] for line in output.splitlines()] == [str(100 * (40 + late + 1))] * events
    assert not messages


def test_process_ids_are_read_as_pidof_and_pgrep_print_them(ringside, waiting_threads):
    one, other = waiting_threads(0).pid, waiting_threads(0).pid
    for ids in [f"{one} {other}", f" {one}\r\n{other}\r\n"]:
        assert f"process id '{one},{other}'" in ringside("stat", "-e", "faults", "-p", ids, "true").stdout


@pytest.mark.parametrize("mode", [0o755, 0o4755, 0o2755, 0o711], ids=oct)
def test_says_when_the_kernel_stops_counting_at_exec(ringside_as_user, user_can_record, root, calls, mode):
    os.chmod(shutil.copy(calls, "program"), mode)
    done = ringside_as_user("stat", "-x,", "-e", "faults:u", "./program")
    assert ("stops counting" in done.stderr) == done.stdout.startswith(("0,", "<not counted>"))


def test_says_how_many_files_it_needs(ringside, waiting_threads):
    args = ["stat", "-e", "faults,task-clock", "-p", waiting_threads(40).pid, "true"]

    def limit(files):
        return lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (files, files))

    message = ringside(*args, status=1, preexec_fn=limit(32)).stderr
    assert "2 events on 41 threads" in message
    ringside(*args, preexec_fn=limit(int(message.split()[-1])))


def test_the_command_keeps_its_limits_and_signals(ringside):
    script = "ulimit -n; grep -E 'SigBlk|SigIgn' /proc/self/status; ls /proc/self/fd"
    limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (99, 200))}
    alone = Program("/bin/sh")("-c", script, **limit).stdout
    assert ringside("stat", "-r", 2, "-o", "counts", "sh", "-c", script, **limit).stdout == alone * 2


def test_intervals_add_up(ringside, tracepoints, calls):
    rows = table(ringside, "-I", 10, "-e", GETPPID, "sh", "-c", f"{calls} 500; sleep 0.2; exec {calls} 700")
    times = [float(row[0]) for row in rows]
    assert len(rows) > 1 and times == sorted(set(times))
    assert sum(int(row[1]) for row in rows if row[1] != "<not counted>") in (1200, 1201)


def test_each_cpu_has_its_own_count(ringside, root, ability, workload):
    ability("uprobe")
    program, cpu = workload("system_calls.c"), max(os.sched_getaffinity(0))
    rows = table(ringside, "-aA", "-e", f"uprobe:{program}:ask_for_parent", "taskset", "-c", cpu, program, 40)
    assert {row[0]: row[1] for row in rows if row[1] != "0"} == {f"CPU{cpu}": "40"}
    assert len(rows) == os.sysconf("SC_NPROCESSORS_ONLN")


def test_a_cpu_term_confines_a_task_without_scaling(ringside, tracepoints, calls):
    cpus = sorted(os.sched_getaffinity(0))
    if len(cpus) < 2:
        pytest.skip("needs two CPUs")
    script = f"taskset -c {cpus[0]} {calls} 100; taskset -c {cpus[1]} {calls} 5000"
    assert int(table(ringside, "-e", f"{GETPPID}/cpu={cpus[0]}/", "sh", "-c", script)[0][0]) in (100, 101)


def test_repeats_give_the_mean_and_its_error(ringside, tracepoints, calls):
    Path("next").write_text("100")
    script = f"read n <next; echo $((n + 100)) >next; exec {calls} $n"
    (row,) = table(ringside, "-r", 3, "-e", GETPPID, "sh", "-c", script)
    assert float(row[3].rstrip("%")) == pytest.approx(100 * 100 / 3**0.5 / int(row[0]), abs=0.01)
    assert int(row[0]) in (200, 201)


def test_stopwatches(ringside):
    rows = table(ringside, "-e", "duration_time,user_time,system_time", "sleep", 0.05)
    assert int(rows[0][0]) >= 50e6 and int(rows[1][0]) + int(rows[2][0]) > 0 and rows[0][1] == "ns"


def test_delay_timeout_and_interval_count(ringside, tracepoints, calls):
    assert len(table(ringside, "-e", "faults", "-I", 5, "--interval-count", 3, "sleep", 100)) == 3
    assert float(table(ringside, "-e", "duration_time", "--timeout", 20, "sleep", 100)[0][0]) >= 20e6
    assert values(table(ringside, "-e", GETPPID, "-D", "1m", calls, 5)) == ["<not counted>"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_reaches_the_command_and_the_counts_are_printed(ringside, number):
    default = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    stat = ringside.start("stat", "-r", 5, "-e", "faults", "sleep", 100, **default)
    wait_until(lambda: is_counting(stat), "the counters")
    stat.send_signal(number)
    assert "(1 run)" in stat.communicate(timeout=30)[0] and stat.returncode == 128 + number


def test_passes_on_the_commands_status(ringside):
    ringside("stat", "sh", "-c", "exit 7", status=7)
    assert "Segmentation fault" in ringside("stat", "sh", "-c", "ulimit -c 0; kill -SEGV $$", status=139).stderr
    assert "no-such-command" in ringside("stat", "no-such-command", status=1).stderr


def test_output_files(ringside):
    for _ in range(2):
        assert ringside("stat", "-x,", "-e", "faults", "-o", "log", "--append", "true").stdout == ""
    assert Path("log").read_text().count("faults") == 2 and Path("log").stat().st_mode & 0o777 == 0o600
    ringside("stat", "-o", "log", "no-such-command", status=1)
    assert Path("log").read_text().count("faults") == 2
    assert "faults" in ringside("stat", "-e", "faults", "--log-fd", 2, "true").stderr
    assert "No space" in ringside("stat", "-o", "/dev/full", "true", status=1).stderr
    ringside("stat", "-o", "no/such/folder", "touch", "ran", status=1)
    assert not Path("ran").exists()


def test_a_name_stays_text(ringside):
    name = 'caf\u00e9 "\\ \x1b[2J'
    assert json_lines(ringside, "-e", f"faults/name='{name}'/u", "true")[0]["event"] == name
    assert "\x1b" not in ringside("stat", "-e", f"faults/name='{name}'/u", "true", "\x1b").stdout


@pytest.mark.parametrize(
    "args, status, message",
    [
        (["-e", "faults,cycels"], 2, "column 8 of 'faults,cycels': unknown event 'cycels'; did you mean 'cycles'?"),
        (["--filter", "x"], 2, "must follow"),
        (["-e", "cs", "--filter", "x"], 2, "takes no filter"),
        (["-e", "cs", "-G", "a,b"], 2, "repeat the event"),
        (["-A"], 2, "needs -a"),
        (["-a", "-p", 1], 2, "one kind"),
        (["-p", "12x"], 2, "'12x' is no process id"),
        (["-p", 2**31 - 1], 1, "there is no process"),
        (["-C", 30000], 1, "CPU 30000 is not online"),
        (["-I", "0.1"], 2, "1 ms"),
        (["--topdown"], 2, "perf"),
    ],
)
def test_mistakes_are_named_and_the_command_does_not_run(ringside, args, status, message):
    assert message in ringside("stat", *args, "--", "touch", "ran", status=status).stderr
    assert not Path("ran").exists()


def test_a_bad_filter_or_cgroup_is_an_error(ringside, tracepoints):
    assert "filter" in ringside("stat", "-e", GETPPID, "--filter", "nothing == 1", "true", status=1).stderr
    assert "cgroup" in ringside("stat", "-G", "no-such-cgroup", "true", status=1).stderr
