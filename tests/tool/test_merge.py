import re
import resource
import shutil
import struct
from collections import Counter
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("can_record")


@pytest.fixture(scope="module")
def inputs(can_record, ringside, workload, public_dir):
    """Two builds at one path, which is gone afterwards, and three kinds of stack."""
    program = public_dir / "merged-program"
    runs = [
        (workload("split.c"), "--off-cpu"),
        (workload("split.c", "-DSWAP", "-fno-omit-frame-pointer"), "--call-graph=fp"),
        (workload("inlined.cc"), "--call-graph=dwarf,4096"),
    ]
    paths = [public_dir / f"merge-{i}.data" for i in range(len(runs))]
    for i, (build, flag) in enumerate(runs):
        shutil.copy(build, program)
        ringside("record", "-e", "cpu-clock", "-F", 2000 + 500 * i, flag, "-o", paths[i], "--", program, 0.08)
        program.unlink()
    return paths


def periods(ringside, path, keys, *flags):
    totals = Counter()
    for row in ringside.json("report", "-i", path, "--no-children", "--sort", keys, *flags)["rows"]:
        totals[tuple(row[key] for key in keys.split(","))] += row["period"]
    return totals


@pytest.mark.parametrize("keys,flags", [("comm,dso,sym,srcline", []), ("state", ["--wall"])])
def test_the_output_is_the_sum_of_its_inputs(ringside, inputs, keys, flags):
    paths = [*inputs, inputs[0]]
    ringside("merge", *paths)
    expected = sum((periods(ringside, path, keys, *flags) for path in paths), Counter())
    assert expected and periods(ringside, "merged.data", keys, *flags) == expected
    ringside("merge", "-z", "-o", "twice.data", "merged.data", "merged.data")
    assert periods(ringside, "twice.data", keys, *flags) == expected + expected


def test_stacks_survive_and_pids_stay_apart(ringside, inputs):
    ringside("merge", inputs[0], inputs[0])
    single = ringside.folded(path=inputs[0])
    assert ringside.folded(path="merged.data") == single + single
    assert len(ringside.samples_by("tid", path="merged.data")) == 2


def test_perf_reads_it_and_gives_no_build_the_names_of_another(ringside, each_perf, workload):
    for name, flags in ("old.data", []), ("new.data", ["-DSWAP"]):
        Path("program").unlink(missing_ok=True)
        shutil.copy(workload("split.c", *flags), "program")
        ringside("record", "-e", "cpu-clock", "-F", 4000, "-o", name, "--", "./program", 0.03)
    ringside("merge", "old.data", "new.data")
    names = each_perf("script", "-i", "merged.data", "-G", "-F", "ip,sym").stdout.split("\n")[:-1]
    assert len(names) == ringside.info("merged.data")["samples"]
    counts, new = Counter(line.split()[-1] for line in names), ringside.samples_by("sym", path="new.data")
    assert new["heavy"] and (counts["heavy"], counts["light"]) == (new["heavy"], new["light"])


def test_another_kernel_keeps_its_names_apart(ringside, root, perf):
    perf("record", "-q", "-N", "-e", "cpu-clock:k", "-F", 5000, "-o", "here.data", "--",
         "dd", "if=/dev/zero", "of=/dev/null", "bs=1M", "count=500")
    listed = [line.split() for line in perf("buildid-list", "-i", "here.data").stdout.split("\n")]
    build_id = next((bytes.fromhex(words[0]) for words in listed if "[kernel.kallsyms]" in words), None)
    if not build_id:
        pytest.skip("the kernel has no build id")
    Path("there.data").write_bytes(Path("here.data").read_bytes().replace(build_id, build_id[::-1]))
    ringside("merge", "here.data", "there.data")
    here = ringside.samples_by("dso", path="here.data")["[kernel.kallsyms]"]
    merged = ringside.samples_by("dso", path="merged.data")
    assert here and merged["[kernel.kallsyms]"] == merged["[kernel@2]"] == here
    script = perf("script", "-i", "merged.data", "-F", "ip,sym,dso").stdout
    foreign = [line for line in script.split("\n") if "@2" in line]
    assert foreign and all("[unknown]" in line for line in foreign)


def test_losses_add_up(ringside, inputs):
    data = bytearray(inputs[1].read_bytes())
    at = struct.unpack_from("Q", data, 40)[0]
    while struct.unpack_from("I", data, at)[0] != 4:
        at += struct.unpack_from("H", data, at + 6)[0]
    struct.pack_into("I", data, at, 2)  # an EXIT record becomes a LOST record
    struct.pack_into("QQ", data, at + 8, 0, 77)
    Path("lossy.data").write_bytes(data)
    lost = ringside.info("lossy.data")["lost"]
    ringside("merge", "lossy.data", "lossy.data")
    assert lost >= 77 and ringside.info("merged.data")["lost"] == 2 * lost


def test_the_output_may_be_an_input(ringside, inputs):
    shutil.copy(inputs[1], "total.data")
    ringside("merge", "-o", "total.data", "total.data", inputs[1])
    assert ringside.info("total.data")["samples"] == 2 * ringside.info(inputs[1])["samples"]
    assert Path("total.data.old").read_bytes() == inputs[1].read_bytes()
    assert "replace" in ringside("merge", "-o", "total.data", "total.data.old", status=2).stderr
    assert "replace" in ringside("merge", "--format", "svg", "-o", "total.data", "total.data", status=2).stderr


def test_a_failure_changes_nothing(ringside, inputs):
    Path("merged.data").write_text("precious")
    Path("junk").write_text("no recording at all, though long enough to be one")
    for bad in "junk", "absent", "/dev/null":
        assert bad in ringside("merge", inputs[0], bad, status=1).stderr
    ringside("merge", *inputs, status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192)))
    assert Path("merged.data").read_text() == "precious"
    assert {path.name for path in Path().iterdir()} == {"merged.data", "junk"}


def test_another_format_leaves_no_scratch_file(ringside, inputs, scratch, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(scratch))
    assert ";main;heavy " in ringside("merge", "--format", "folded", "-o", "-", *inputs).stdout
    assert not list(Path().iterdir())


def test_tracepoint_fields_follow_the_new_ids(ringside, root):
    if ringside("record", "-e", "sched:sched_process_exec", "--", "sh", "-c", "exec true", status=None).returncode:
        pytest.skip("the kernel's tracepoints are not available")
    ringside("merge", "perf.data", "perf.data")
    script = ringside("script", "-i", "merged.data", "-G").stdout
    pairs = re.findall(r" (\d+) .*filename=\S*/true pid=(\d+)", script)
    assert len(set(pairs)) == 2 and all(sampled == field for sampled, field in pairs)
