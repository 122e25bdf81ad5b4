"""The fields of tracepoints as sort keys."""

import re
import subprocess
from collections import Counter

import pytest

EVENTS = "sched:sched_switch,sched:sched_process_exec,syscalls:sys_enter_write"
COMMAND = "sh", "-c", "sleep 0.02; echo a; echo a; echo bcd"


@pytest.fixture(scope="module")
def traced(ringside, root, public_dir):
    path = public_dir / "fields.data"
    done = ringside("record", "-e", EVENTS, "--call-graph", "none", "-o", path, "--", *COMMAND, status=None)
    if done.returncode:
        pytest.skip(f"the tracepoints are not to be had: {done.stderr}")
    return path


def test_a_field_is_a_key(ringside, traced):
    for key in "count", "write.count", "%3.count", "count/raw":
        assert ringside.samples_by(key, "-e", "syscalls:sys_enter_write", path=traced) == {2: 2, 4: 1}
    printed, raw = (ringside.samples_by(key, path=traced) for key in ("prev_state", "prev_state/raw"))
    assert printed["S"] == raw[1] > 0
    programs = ringside.samples_by("filename", path=traced)
    assert {name and name.rsplit("/")[-1] for name in programs} == {"sh", "sleep", None}
    with subprocess.Popen(["cat", traced], stdout=subprocess.PIPE) as cat:
        assert ringside.json("report", "-s", "filename", stdin=cat.stdout)["rows"]


def test_all_fields_and_their_columns(ringside, traced):
    row = ringside.json("report", "-i", traced, "-s", "pid,trace_fields", "-e", "sched:sched_process_exec")["rows"][0]
    assert row["field:pid"] == row["old_pid"] == row["pid"] and "prev_comm" not in row
    text = ringside("report", "-i", traced, "-F", "count,sample,prev_state").stdout
    assert [line.split()[1:] for line in text.splitlines() if re.match(r"# .*Samples(?!:)", line)] == [
        ["Samples", "prev_state"], ["Samples"], ["count", "Samples"]]
    assert "did you mean 'prev_state'" in ringside("report", "-i", traced, "-s", "prev_stat", status=2).stderr
    assert "has the field 'nothing'" in ringside("report", "-i", traced, "-s", "field:nothing", status=1).stderr


@pytest.mark.unsanitized
@pytest.mark.parametrize("keys", ["prev_state,prev_pid,filename", "prev_state/raw,common_pid", "trace"])
def test_fields_match_perf(ringside, new_perf, traced, keys):
    def table(tool):
        lines = tool("report", "-f", "-i", traced, "--stdio", "-n", "-s", keys).stdout.splitlines()
        # perf keeps apart what differs in bytes that it does not print, and shows what a write's buffer holds.
        counts = Counter()
        for _, count, *cells in (line.split() for line in lines if re.match(r" +[\d.]+%(?!.*buf)", line)):
            counts[tuple(cells)] += int(count)
        return counts

    assert table(ringside) == table(new_perf) != {}
