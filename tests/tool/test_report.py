"""`ringside report` and `ringside info`: beside perf, on a terminal, and with awkward names."""

import fcntl
import json
import os
import pty
import re
import shutil
import struct
import subprocess
import termios
from collections import Counter

import pytest
from harness import share

# Optimized, even with frame pointers, a leaf function may have no frame.
FRAME_POINTERS = ("-O0", "-fno-omit-frame-pointer")


@pytest.fixture(scope="module")
def split(perf, can_record, workload, tmp_path_factory):
    """split.c, recorded by perf."""
    path = tmp_path_factory.mktemp("report") / "split.data"
    flags = "-q -N --no-bpf-event -e cpu-clock:u -F 2000 -g --user-callchains --sample-cpu".split()
    perf("record", *flags, "-o", path, workload("split.c", *FRAME_POINTERS), "0.3")
    return path


def table(text, separator=None):
    """The rows of perf's layout, as lists of cells."""
    lines = [line for line in text.split("\n") if re.match(r" *\d+\.\d\d%", line)]
    return [[cell.strip() for cell in (line.split(separator) if separator else re.split("  +", line.strip()))]
            for line in lines]  # fmt: skip


@pytest.mark.parametrize("keys", ["comm,dso", "pid", "cpu", "time"])
def test_self_figures_are_perfs(ringside, each_perf, split, keys):
    flags = ["report", "-i", split, "--stdio", "--no-children", "-g", "none", "-n", "--show-total-period"]
    flags += ["--sort", f"overhead,{keys}", "-t", "|"]
    ours, theirs = (sorted(row[1:] for row in table(tool(*flags).stdout, "|")) for tool in (ringside, each_perf))
    assert ours and ours == theirs


def test_children_figures_and_graphs_are_perfs(ringside, each_perf, split):
    def row_with_graph(tool, symbol, *flags):
        text = tool("report", "-i", split, "--stdio", "--no-inline", "--sort", "dso,sym", *flags).stdout
        row, graph = re.search(rf"(?m)^(.*\[\.\] {symbol}) *\n((?:(?!.*\[[.k]\]).+\n)*)", text).groups()
        return [float(cell) for cell in re.findall(r"([\d.]+)%", row + graph)], re.findall(r"heavy|light|main\b", graph)

    for arguments in [("main", "-g", "graph,5"), ("heavy", "-g", "callee"), ("light", "--no-children", "-g", "folded")]:
        (our_shares, our_names), (their_shares, their_names) = (
            row_with_graph(tool, *arguments) for tool in (ringside, each_perf)
        )
        assert our_names == their_names and our_names
        assert our_shares == pytest.approx(their_shares, abs=0.011)


def test_record_counts_are_perfs(ringside, each_perf, split):
    def counts(tool):
        found = re.findall(r"(\w+) events: +(\d+)", tool("report", "-i", split, "--stats").stdout)
        return {name: int(count) for name, count in reversed(found) if name != "TOTAL" and "ROUND" not in name}

    assert counts(ringside) == counts(each_perf)
    assert counts(ringside).items() <= ringside.info(split)["records"].items()


def test_header_lines_are_perfs(ringside, each_perf, split):
    def lines(tool):
        text = tool("report", "-i", split, "--header-only").stdout
        return re.findall(r"(?m)^# (?:captured on|hostname|os release|arch|nrcpus|cmdline|time of \w+ sample).*", text)

    assert len(lines(ringside)) == 9 and lines(ringside) == lines(each_perf)


def test_json_keeps_self_and_children_apart(ringside, split):
    report = ringside.json("report", "-i", split, "--no-inline")
    rows = {row["sym"]: row for row in report["rows"]}
    assert sum(row["samples"] for row in report["rows"]) == report["samples"] == ringside.info(split)["samples"]
    assert rows["main"]["children_samples"] >= 0.95 * (rows["heavy"]["samples"] + rows["light"]["samples"])
    assert rows["main"]["samples"] < rows["light"]["samples"] < rows["heavy"]["samples"]
    assert (rows["heavy"]["comm"], rows["heavy"]["dso"], rows["heavy"]["event"]) == ("split", "split", "cpu-clock:u")
    lone = ringside.json("report", "-i", split, "--no-children", "--sort", "dso")["rows"][0]
    assert lone.keys() == {"event", "dso", "samples", "period"}


def test_filters_and_limits(ringside, split):
    everything = ringside.samples_by("sym", path=split)
    assert ringside.samples_by("sym", "--symbols", "light,absent", path=split) == {"light": everything["light"]}
    assert ringside.samples_by("sym", "--percent-limit", "50", path=split).keys() == {"heavy"}
    assert not ringside.samples_by("sym", "--comms", "other", path=split)
    halves = [ringside.samples_by("sym", "--time", part, path=split) for part in ("50%/1", "50%/2")]
    assert halves[0] and halves[1] and halves[0] + halves[1] == everything
    assert share(ringside.samples_by("srcline", "-S", "heavy", path=split), lambda line: "split.c:" in line) == 1

    def first_share(*flags):
        return table(ringside("report", "-i", split, "--stdio", "--no-children", "-S", "light", *flags).stdout)[0][0]

    assert first_share("--percentage", "relative") == "100.00%" != first_share()


def on_terminal(ringside, columns, lines, *arguments, **environment):
    controller, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", lines, columns, 0, 0))
    kept = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    kept.update(TERM="xterm", LC_ALL="C.UTF-8", **environment)
    child = ringside.start(*arguments, stdout=terminal, env=kept)
    os.close(terminal)
    shown = b""
    with open(controller, "rb", buffering=0) as screen:
        try:
            while chunk := screen.read(65536):
                shown += chunk
        except OSError:  # how a terminal says that its other end is closed
            pass
    assert child.communicate()[1] == "" and child.returncode == 0
    return shown.decode().replace("\r\n", "\n")


def test_the_default_view_fits_a_terminal_in_colour(ringside, split):
    coloured = on_terminal(ringside, 80, 24, "report", "-i", split)
    plain = on_terminal(ringside, 80, 24, "report", "-i", split, NO_COLOR="1")
    assert "\033[31m" in coloured and re.sub("\033\\[\\d*m", "", coloured) == plain
    lines = plain.splitlines()
    assert len(lines) <= 22 and max(map(len, lines)) <= 80
    assert re.match(r"[\d,]+ samples over .*, none lost", lines[1])
    assert table(plain)[0][-1] == "heavy" and "├ heavy" in plain
    assert "\033" not in ringside("report", "-i", split).stdout


def test_parents_are_perfs(ringside, each_perf, split):
    for order in ["--no-children", "--children"]:
        flags = ["report", "-i", split, "--stdio", order, "-g", "none", "-p", "^(main|heavy)$", "-x", "--no-inline"]
        flags += ["--sort", "parent", "-t", "|"]
        ours, theirs = ({row[-1]: row[-2] for row in table(tool(*flags).stdout, "|")} for tool in (ringside, each_perf))
        assert "main" in ours and ours == theirs


def test_the_overview_is_short_in_a_pipe(ringside, can_record, workload):
    ringside("record", "-F", "4000", "--", workload("containers.cc"))
    short, whole = (ringside("report", *flags).stdout.splitlines() for flags in ([], ["--all"]))
    assert len(short) <= 70 and any("see --all" in line for line in short)
    assert all(len(line) <= (120 if line.startswith(" ") else 160) for line in short), "a sentence may take 160"
    assert len(whole) > 200 and max(map(len, whole)) > 200


def test_awkward_names_stay_text(ringside, can_record, workload):
    ringside("record", "-F", "500", "--", workload("names.c"))
    names = {"pool 1 2", "a;b;c", "q\"uo'te\\", "new\nline", "bad\\xff\\xfe", "café", ""}
    assert ringside.samples_by("comm").keys() >= names
    assert {json.loads(line)["comm"] for line in ringside("script", "--json").stdout.split("\n")[:-1]} >= names

    shown = {name.replace("\n", "\\x0a") for name in names}
    fields = ringside("report", "--no-children", "-g", "none", "--sort", "comm", "-t", "|", binary=True).stdout.decode()
    assert {row[1] for row in table(fields, "|")} >= shown
    lines = ringside("script", "-F", "comm", binary=True).stdout.decode().split("\n")
    assert {line.strip() for line in lines} >= shown


def findings(ringside):
    return {finding["kind"]: finding for finding in reversed(ringside.info()["findings"])}


def test_a_missing_file_is_accounted_for(ringside, perf, can_record, workload):
    program = shutil.copy(workload("split.c", "-DSWAP", "-Wl,--build-id=uuid"), ".")
    perf("record", "-q", "-N", "--no-bpf-event", "-e", "cpu-clock:u", "-o", "perf.data", program, "0.1")
    assert "split" not in [finding["subject"] for finding in ringside.info()["findings"]]
    os.unlink(program)
    missing = findings(ringside)["missing_symbols"]
    assert missing["subject"] == "split" and missing["share"] > 0.5 and "--symfs" in missing["fix"]
    assert missing["text"] in ringside("report").stdout
    quiet = ringside("report", "-q")
    assert not quiet.stderr and not re.search("no name|gap", quiet.stdout)


def test_children_shorter_than_a_period_are_accounted_for(ringside, can_record, workload):
    ringside("record", "-e", "cpu-clock", "-F", "20", "--", workload("forkstorm.c"), "60", "5000")
    assert findings(ringside)["unsampled_time"]["share"] > 0.3
    assert "got no sample" in ringside("report").stdout


def test_hidden_kernel_time_is_accounted_for(ringside, can_record):
    ringside("record", "-e", "cpu-clock:u", "--", "dd", "if=/dev/zero", "of=/dev/null", "bs=1M", "count=3000")
    assert findings(ringside)["kernel_time_hidden"]["share"] > 0.5


def test_a_cut_file_gives_the_rest_and_says_so(ringside, split, scratch):
    data = split.read_bytes()
    (scratch / "perf.data").write_bytes(data[: len(data) // 2])
    assert 0 < ringside.info()["samples"] < ringside.info(split)["samples"]
    assert findings(ringside)["cut_short"]["serious"]


WAITER = """
#include <pthread.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>
static int ends[2];
static void *wake(void *unused) {
    prctl(PR_SET_NAME, "waker");
    for (char state = 0; state != 'S'; usleep(1000)) {
        FILE *main_thread = fopen("/proc/self/stat", "r");
        fscanf(main_thread, "%*d %*s %c", &state);
        fclose(main_thread);
    }
    usleep(120000); write(ends[1], "", 1); pause();
}
__attribute__((noipa)) void await_byte(void) { char byte; read(ends[0], &byte, 1); }
int main(void) { pthread_t thread; pipe(ends); pthread_create(&thread, 0, wake, 0); await_byte(); return 0; }
"""


def record_waiter(ringside):
    subprocess.run("gcc -w -O2 -g -pthread -xc - -o waiter".split(), input=WAITER.encode(), check=True)
    ringside("record", "--off-cpu", "--", "./waiter")


def test_wall_time_tells_states_apart_and_names_the_waker(ringside, root):
    record_waiter(ringside)
    report = ringside.json("report", "--wall", "--no-children", "--sort", "state,site,waker")
    wait = next(row for row in report["rows"] if (row["site"], row["state"]) == ("await_byte", "blocked"))
    assert wait["blocked"] == wait["period"] > 100_000_000
    states = Counter()
    for row in report["rows"]:
        states[row["state"]] += row["period"]
    assert states["running"] and sum(states.values()) == report["events"][-1]["period"]
    if "sched:sched_waking" not in [event["name"] for event in report["events"]]:
        pytest.skip("this kernel offers no sched:sched_waking")
    assert wait["waker"] == "waker"
    assert re.search(r"blocked +waiter +await_byte +\d+:waker", ringside("report", "--wall").stdout)


def test_only_its_own_word_matches_the_frame_that_ends_a_wait(ringside, root):
    record_waiter(ringside)
    assert {stack[-1] for stack in ringside.folded("--wall", "--focus", "[blocked]")} == {"[blocked]"}
    kept = ringside.folded("--wall", "--ignore", "^.bloc")
    assert any("await_byte" in stack and stack[-1] == "[blocked]" for stack in kept)


def test_wall_time_without_switches_says_so(ringside, split):
    assert "ringside record --off-cpu" in ringside("report", "-i", split, "--wall").stdout


@pytest.mark.parametrize(
    "flags, status, message",
    [
        ("--sort smy", 2, "did you mean 'sym'"),
        ("--sort socket", 2, "sort key of perf that ringside does not have"),
        ("-g sideways", 2, "unknown word 'sideways'"),
        ("--hierarchy", 2, "flag of perf report"),
        ("--pid one", 2, "one"),
        ("other.data", 2, "one recording at a time"),
        ("--event cycles", 1, "it has cpu-clock:u"),
    ],
)
def test_mistakes_are_named(ringside, split, flags, status, message):
    done = ringside("report", "-i", split, *flags.split(), status=status)
    assert message in done.stderr and not done.stdout


def test_no_recording_says_how_to_make_one(ringside):
    assert "ringside record" in ringside("report", status=1).stderr
