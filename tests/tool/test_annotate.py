import os
import platform
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from harness import WORKLOADS

pytestmark = pytest.mark.usefixtures("can_record")


def record(ringside, program):
    ringside("record", "-e", "cpu-clock", "-F", 4000, "--", program, 0.08)


def hottest_line(annotation):
    return max(annotation["lines"], key=lambda line: line["total_samples"])


def test_calls_are_charged_to_their_lines_and_named(ringside, workload):
    record(ringside, workload("split.c"))
    main = ringside.json("annotate", "main")
    assert hottest_line(main)["text"].strip() == "heavy();"
    assert max(main["instructions"], key=lambda row: row["total_samples"])["target"] == "heavy"
    heavy = ringside.json("annotate")
    assert heavy["sym"] == "heavy" and heavy["samples"] == ringside.samples_by("sym")["heavy"]
    for part in "lines", "instructions":
        assert sum(row["samples"] for row in heavy[part]) == heavy["samples"]
    assert "<heavy>" in ringside("annotate", "main").stdout
    assert "heavy  in split" in ringside("annotate", "hevy", status=1).stderr


def test_an_inlined_function_by_its_short_name(ringside, workload):
    record(ringside, workload("inlined.cc"))
    mix = ringside.json("annotate", "mix")
    assert mix["inlined"] and mix["sym"] == "work::mix<unsigned long>"
    assert {line["line"] for line in mix["lines"] if line["samples"]} <= {13, 14}
    assert {row["in"] for row in mix["instructions"]} == {"work::spin"}
    assert any("mul" in row["text"] or "madd" in row["text"] for row in mix["instructions"])


def test_it_says_what_is_missing(ringside):
    source = (WORKLOADS / "split.c").read_bytes()
    Path("work.c").write_bytes(source.replace(b"heavy();", b"heavy(); // caf\xc3\xa9 \x1b\xff"))
    subprocess.run(["gcc", "-O2", "-g", f"-I{WORKLOADS}", "work.c", "-o", "work"], check=True)
    record(ringside, "./work")
    assert "// café \\x1b\\xff" in ringside("annotate", "main").stdout
    number = hottest_line(ringside.json("annotate", "main"))["line"]

    os.utime("work.c", (time.time() + 5,) * 2)
    stale = ringside.json("annotate", "main")
    assert "newer than the build" in stale["notes"][0] and not any(line["text"] for line in stale["lines"])
    os.mkdir("elsewhere")
    os.rename("work.c", "elsewhere/work.c")
    assert "heavy();" in ringside("annotate", "main", "--source-dir", "elsewhere", "--trust-source").stdout

    os.unlink("work")
    bare = ringside.json("annotate", "main")
    assert hottest_line(bare)["line"] == number and not any(row["text"] for row in bare["instructions"])
    assert "cannot be read" in bare["notes"][0] and "No instructions" in bare["notes"][1]


def test_namesakes_must_be_told_apart(ringside, workload):
    other = shutil.copy(workload("split.c", "-DSWAP"), "other")
    ringside("record", "-e", "cpu-clock", "-F", 4000, "--", "sh", "-c", f"{workload('split.c')} 0.03; ./{other} 0.03")
    assert "fits 2 functions" in ringside("annotate", "heavy", status=1).stderr
    assert {ringside.json("annotate", "heavy", "--pick", n)["dso"] for n in (1, 2)} == {"split", "other"}


@pytest.mark.skipif(platform.machine() != "x86_64", reason="Intel syntax is for x86")
def test_intel_syntax(ringside, workload):
    record(ringside, workload("split.c"))
    assert "qword ptr" in ringside("annotate", "-M", "intel").stdout
