"""Folded stacks and pprof as inputs."""

import gzip
import json
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from conftest import compile_once
from harness import WORKLOADS

CLEAN = "main;parse;read line 30\nmain;parse 10\nmain;café;operator new(unsigned long) 55\nmain 5\n"
STACKS = {
    ("main", "parse", "read line"): 30,
    ("main", "parse"): 10,
    ("main", "café", "operator new(unsigned long)"): 55,
    ("main",): 5,
}


def written(contents, name="in.folded"):
    Path(name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    return name


def periods(ringside, path, key, *flags):
    rows = ringside.json("report", "-i", path, "--no-children", "--sort", key, *flags)["rows"]
    return Counter({row[key.split(":")[-1]]: row["period"] for row in rows})


def test_folded_stacks_as_people_save_them(ringside):
    forms = {
        "clean": CLEAN,
        "CRLF": CLEAN.replace("\n", "\r\n"),
        "CR": CLEAN.replace("\n", "\r"),
        "BOM": "\ufeff" + CLEAN.replace("\nmain 5", "\n\ufeffmain 5"),
        "UTF-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
        "UTF-16BE": ("\ufeff" + CLEAN).encode("utf-16-be"),
        "blank lines and comments": "\n\n# run 7\n" + CLEAN.replace("\n", "  \n \t\n  # main;no 1\n"),
        "tabs": "".join("\t".join(line.rsplit(" ", 1)) + "\n" for line in CLEAN.splitlines()),
        "loose semicolons": CLEAN.replace(";", " ; ").replace("main 5", "main; 5"),
        "no last newline": CLEAN.strip(),
        "numbers": CLEAN.replace("30", "3.0e+01").replace("55", "55.000").replace(" 10", " +010") + "main;idle 0\n",
        "repeats": CLEAN.replace("55", "50.25") + "main;café;operator new(unsigned long) 4.75\n",
        "gzip": gzip.compress(CLEAN[:20].encode()) + gzip.compress(CLEAN[20:].encode()),
        "longer than a read": "# padding\r\n" * 3000 + CLEAN + "main 0\r\n" * 40000,
    }
    for name, contents in forms.items():
        assert ringside.folded(path=written(contents, "stacks")) == STACKS, name
    piped = ringside("report", "--json", "--no-children", "--sort", "sym", input=forms["gzip"], binary=True)
    assert sum(row["samples"] for row in json.loads(piped.stdout)["rows"]) == 100


def test_counts_stay_exact(ringside):
    for text in ("a;b 0.001\na;c 1.5\na;d 2\n", f"a;b {2**62 + 1}\na;c 3\n", "\\x23a;b\\x3bc 1\n"):
        assert ringside("export", "-i", written(text)).stdout == text
    diff = ringside.json("diff", written("a;b 100.5\n", "x"), written("a;b 201\n", "y"))
    assert (diff["total"]["before"], diff["total"]["after"], diff["total"]["change_percent"]) == (100.5, 201, 100)
    assert ringside("diff", "x", "y").stdout.startswith("Before  x: 100.5 samples\nAfter   y: 201 samples\n")


def test_a_bad_line_is_named(ringside):
    causes = {
        "main;parse": "ends in 'main;parse'",
        "main;parse -3": "negative",
        "main;parse 1,500": "comma",
        "main;parse nan": "ends in 'nan'",
        "main;parse 1e30": "add up to",
        "17": "no stack",
        "main;pa\0rse 1": "NUL",
    }
    for line, cause in causes.items():
        message = ringside("report", written("main 1\r\n" * 99 + "\r\n" + line), status=1).stderr
        assert "in.folded, line 101: " in message and cause in message
    assert "line 1: " in ringside("report", written("Stack Count\n" + CLEAN, "titled"), status=1).stderr
    assert "cut short" in ringside("report", written(gzip.compress(CLEAN.encode())[:-9]), status=1).stderr
    assert "two numbers" in ringside("report", written("a;b 1 2\na;c 3 4\n")).stderr


def test_filters_work_and_what_is_absent_is_said(ringside_as_user):
    ringside, path = ringside_as_user, written(CLEAN)
    assert ringside.samples_by("sym", "--focus", "^pars", "--ignore", "line", path=path) == {"parse": 10}
    assert ringside.samples_by("sym", "--symbols", "read line", path=path) == {"read line": 30}
    assert ringside.samples_by("comm", "--comms", "main", path=path) == {"main": 100}
    assert ringside.folded("--max-stack", 1, path=path)["main", "read line"] == 30
    assert "nearest: 'parse'" in ringside("report", path, "--focus", "parsx").stderr
    assert "nearest threads: 'main'" in ringside("report", path, "--comms", "mian").stderr
    text = ringside("report", path).stdout
    assert "folded stacks" in text and "none lost" not in text and "1 thread" not in text
    for flags in "--time 1,2", "--tid 5", "--cpu 0", "--wall", "--sort time", "--dsos a", "--sort mode":
        assert "folded stacks, with no" in ringside("report", path, *flags.split(), status=1).stderr
    for command in "script", "latency", "annotate", "merge", "c2c", "explain", "processes":
        naming = [path] if command == "merge" else ["-i", path]
        assert "only report, view, export, diff" in ringside(command, *naming, status=1).stderr
    for name in "svg", "pprof", "firefox", "speedscope":
        ringside("export", path, "--format", name, "-o", name)
    assert ringside.folded(path="pprof") == STACKS
    assert "no times" in ringside("export", path, "-o", "x.trace.json", status=1).stderr
    ringside("view", path, "--no-open")


def test_our_own_exports_read_back(can_record, ringside, workload):
    ringside("record", "-F", 2000, "--off-cpu", "--", workload("fixed_work.c"), 60, 30)
    stacks = ringside.folded()
    for name in "x.folded", "x.pb.gz":
        ringside("export", "-o", name)
        assert ringside.folded(path=name) == stacks
        assert ringside.folded("--focus", "^varying", path=name) == ringside.folded("--focus", "^varying")
        assert "No function changed" in ringside("diff", "--shares", "perf.data", name).stdout
    assert "--shares" in ringside("diff", "perf.data", "x.folded", status=1).stderr
    for key in "comm", "tid", "dso", "sym":
        assert periods(ringside, "x.pb.gz", key, "-e", "cpu") == periods(ringside, "perf.data", key, "-e", "cpu-clock")
    assert ringside.folded("-e", "wall", path="x.pb.gz") == ringside.folded("--wall")
    ringside("export", "x.pb.gz", "-o", "again.pb.gz")
    assert periods(ringside, "again.pb.gz", "dso", "-e", "cpu") == periods(ringside, "x.pb.gz", "dso", "-e", "cpu")


def varint(value):
    value %= 2**64
    return bytes([value & 127 | 128]) + varint(value >> 7) if value > 127 else bytes([value])


def message(*fields):
    return b"".join(
        varint(number << 3) + varint(value)
        if isinstance(value, int)
        else varint(number << 3 | 2) + varint(len(value)) + value
        for number, value in fields
    )


def sparse_profile(value=7, location=900):
    """Strings first, lists not packed, sparse ids, an unknown field, no mapping, and a sample with no stack."""
    return message(
        *[(6, text) for text in (b"", b"delay", b"milliseconds", b"outer", b"inner")],
        (2, message((1, location), (2, value))),
        (2, message((1, 5), (1, 900), (2, 2))),
        (2, message((2, 1))),
        (4, message((1, 900), (2, 77), (4, message((1, 2**40))), (4, message((1, 3))))),
        (4, message((1, 5), (3, 0x1234))),
        (5, message((1, 3), (2, 3))),
        (5, message((1, 2**40), (3, 4))),
        (99, b"new"),
        (1, message((1, 1), (2, 2))),
    )


def test_pprof_in_any_legal_form(ringside):
    path = written(sparse_profile(), "in.pb")
    assert {stack[1:]: count for stack, count in ringside.folded(path=path).items()} == {
        ("outer", "inner"): 7_000_000,
        ("outer", "inner", "[unknown]"): 2_000_000,
        ("[unknown]",): 1_000_000,
    }
    assert ringside.folded("--no-inline", path=path)["[unknown]", "outer"] == 7_000_000
    damaged = {
        "negative": sparse_profile(-1),
        "location": sparse_profile(location=8),
        "cut short": sparse_profile()[:-1],
    }
    for cause, contents in damaged.items():
        assert cause in ringside("report", written(contents, "bad.pb"), status=1).stderr


@pytest.mark.unsanitized
def test_go_profiles(ringside):
    if not shutil.which("go"):
        pytest.skip("Go is not installed")
    source = WORKLOADS / "pprof_writer.go"
    build = ["sh", "-c", 'go build "$@" "$0"', source]
    subprocess.run([compile_once(build, source), "cpu.pprof", "heap.pprof"], check=True)
    report = ringside.json("report", "cpu.pprof", "--no-children", "--sort", "dso,sym")
    assert {row["event"] for row in report["rows"]} == {"cpu"} and report["rows"][0]["sym"] == "main.spin"
    assert report["rows"][0]["period"] == report["rows"][0]["samples"] * 10_000_000
    assert any(stack[-2:] == ("main.spin", "main.mix") for stack in ringside.folded(path="cpu.pprof"))
    assert periods(ringside, "cpu.pprof", "label:tenant").most_common(1)[0][0] == "acme"
    assert periods(ringside, "cpu.pprof", "srcfile").most_common(1)[0][0] == "pprof_writer.go"
    live, allocated = (periods(ringside, "heap.pprof", "sym", "-e", event) for event in ("inuse_space", "alloc_space"))
    assert (live["main.keep"], live["main.waste"], allocated["main.waste"]) == (4 << 20, 0, 16 << 20)
    assert "inuse_objects" in ringside("report", "heap.pprof", "-e", "cpu", status=1).stderr
