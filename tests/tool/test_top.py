import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from harness import TEXT, wait_until
from test_report import record_waiter

pytestmark = pytest.mark.usefixtures("can_record")


class Terminal:
    """A private tmux that runs one command, and then says whether the terminal is as it was."""

    def tmux(self, *args):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", "tmux.socket", *map(str, args)]
        return subprocess.run(command, stdout=subprocess.PIPE, env={**os.environ, "LC_ALL": "C.UTF-8"}, **TEXT).stdout

    def run(self, command):
        script = (f"trap : INT; ulimit -c 0; before=$(stty -g); "
                  f"sh -c 'echo $$ >pid; exec \"$@\"' - {command}; status=$?; "
                  '[ "$before" = "$(stty -g)" ] && echo restored $status; exec sleep 60')
        self.tmux("new", "-d", "-x", 100, "-y", 30, "sh", "-c", script)

    def shows(self, pattern, *keys):
        if keys:
            self.tmux("send", *keys)
        return wait_until(lambda: re.search(pattern, self.tmux("capture-pane", "-p"), re.S), pattern).string

    def is_restored(self, status, *keys):
        self.shows(f"restored {status}\n", *keys)
        return self.tmux("display", "-p", "#{alternate_on} #{cursor_flag}") == "0 1\n"


@pytest.fixture
def terminal(scratch):
    if not shutil.which("tmux"):
        pytest.skip("tmux is not installed")
    terminal = Terminal()
    yield terminal
    terminal.tmux("kill-server")


@pytest.fixture(scope="module")
def names(can_record, ringside, workload, public_dir):
    path = public_dir / "top-names.data"
    ringside("record", "-e", "cpu-clock,page-faults", "-o", path, "--", workload("names.c"))
    return path


def test_a_live_command(ringside, workload, terminal):
    terminal.run(f"{ringside.path} top -e cpu-clock -d 0.1 -- sh -c 'echo greeting; exec {workload('split.c')} 30'")
    assert "greeting\n" not in terminal.shows(r"split +heavy\n.*split +light\n")
    terminal.shows(r"Function\n[^\n]*split +heavy\n")
    terminal.shows(r"Callers of heavy\n.*heavy.*main", "Enter")
    terminal.shows(r"Callees of main\n.*heavy.*light", "Down", "Enter", "Tab")
    terminal.shows(r"\A(?!.*heavy).*Filter: ligh ", "/", "ligh", "Enter")
    paused = terminal.shows("PAUSED.*p resume", "p")  # the last line is drawn last
    terminal.shows("Keys\n", "?")
    terminal.shows(re.escape(paused), "x")
    terminal.shows("p pause", "p")
    assert terminal.is_restored(0, "q")
    terminal.shows("greeting\n")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGQUIT])
def test_a_signal_restores_the_terminal(ringside, terminal, number):
    terminal.run(f"{ringside.path} top -- sleep 30")
    terminal.shows("q quit")
    os.kill(int(Path("pid").read_text()), number)
    assert terminal.is_restored(128 + number)


def test_a_file_with_awkward_names_at_any_size(ringside, names, terminal):
    terminal.run(f"{ringside.path} report --tui {names}")
    terminal.shows("named_work")
    terminal.shows(r"\A(?=.*\d:café)(?=.*new\\x0aline)(?=.*bad\\xff\\xfe)", "g", "g", "g", "g")
    terminal.shows("page-faults", "e")
    for columns, lines in (3, 2), (40, 8):
        terminal.tmux("resize-window", "-x", columns, "-y", lines)
    terminal.shows(r"\A([^\n]*\n){7}\? help")
    assert terminal.is_restored(0, "q")


def test_waits_are_rooted_at_the_chosen_function(ringside, root, terminal):
    record_waiter(ringside)
    site = "await_byte"
    terminal.run(f"{ringside.path} report --tui --wall --idle")
    assert not re.search("Site|Tgid|Shared Object", terminal.shows("q quit"))
    terminal.shows(f"Filter: {site} ", "/", site, "Enter")
    callees = terminal.shows(rf"Callees of {site}\n[^\n]* {site} .*Esc back", "Enter")
    callers = terminal.shows(rf"Callers of {site}\n[^\n]* {site} .*Tab callees", "Tab")
    assert "do_syscall_64" not in callees and " main " in callers and " main " not in callees
    assert not re.search("schedule|_start", callers)


def test_a_live_view_takes_filters(ringside, workload):
    table = ringside("top", "--ignore", "^heavy$", "--", workload("split.c"), "0.2").stdout
    assert "light" in table and "heavy" not in table and "filtered to" in table


def test_without_a_terminal_it_prints_tables(ringside, workload, names):
    script = f"{workload('split.c')} 0.1; exec cat"
    with ringside.start("top", "-d", "0.1", "-E", 2, "--", "sh", "-c", script, stdin=subprocess.PIPE) as top:
        tables = ""
        while not re.search(r"split +heavy\n", tables):
            tables += next(top.stdout)
        top.stdin.close()
        tables += top.stdout.read()
    assert top.returncode == 0 and tables.count("Function") >= 2 and "ENDED" in tables
    assert not re.search("[\0-\t\v-\x1f]", tables)
    ringside("top", "--", "sh", "-c", "exit 3", status=3)
    assert "needs a terminal" in ringside("report", "--tui", names, status=2).stderr


def test_files_of_dead_processes_are_released(ringside):
    """Each copy is another file, which top pins with a descriptor."""
    for i in range(300):
        shutil.copy("/bin/true", f"true{i}")
    # A process is forgotten two seconds after its exit, and new files bring the next sweep on.
    script = ("for p in ./true*; do $p; done; sleep 2.1; for i in $(seq 70); do cp true1 x$i; ./x$i; done; "
              "for i in $(seq 200); do [ $(ls /proc/$PPID/fd | wc -l) -lt $((200 + 4 * $(nproc))) ] && exit; "
              "sleep 0.05; done; exit 9")
    ringside("top", "-d", "0.05", "--window", "0.1", "--", "sh", "-c", script, status=0)


def test_a_hole_in_the_stack_is_mended_as_when_recording(ringside, workload):
    program = workload("roomy.c", "-pthread", "-fno-stack-clash-protection")
    flags = ["-d", "0.2", "--window", "0.2", "--children", "-E", 40, "--refreshes", 100]
    with ringside.start("top", *flags, "--", program, stdin=subprocess.PIPE) as top:
        totals = (re.findall(r"([\d.]+)%", line) for line in top.stdout if re.search(r" roomy +start\n", line))
        assert any(max(map(float, shares)) > 90 for shares in totals)
        top.stdin.close()
        top.stdout.read()
