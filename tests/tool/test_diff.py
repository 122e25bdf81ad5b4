import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

pytestmark = pytest.mark.usefixtures("can_record")


@pytest.fixture(scope="module")
def runs(can_record, ringside, workload, public_dir):
    """One build, and three runs of another build with another name."""
    rebuilt = shutil.copy(workload("fixed_work.c", "-DSWAP"), public_dir / "rebuilt")
    commands = {
        "base": (2000, workload("fixed_work.c"), 100, 50),
        "same": (1000, rebuilt, 100, 50),
        "slower": (2000, rebuilt, 100, 150),
        "longer": (2000, rebuilt, 200, 100),
    }
    for name, (rate, *command) in commands.items():
        ringside("record", "-e", "cpu-clock", "-F", rate, "-o", public_dir / f"diff-{name}.data", "--", *command)
    return {name: public_dir / f"diff-{name}.data" for name in commands}


def changed(diff):
    return {row["sym"]: row["verdict"] for row in diff["rows"] if row["verdict"] != "noise"}


def test_a_rebuild_at_another_rate_is_no_change(ringside, runs):
    diff = ringside.json("diff", runs["base"], runs["same"], "--fail-above", "5%")
    assert changed(diff) == {} and diff["total"]["verdict"] == "noise"
    assert all(row["before"] and row["after"] for row in diff["rows"] if row["sym"].startswith(("steady", "varying")))
    assert "No function changed" in ringside("diff", runs["base"], runs["same"]).stdout


def test_only_the_slower_function_is_blamed(ringside, runs):
    diff = ringside.json("diff", runs["base"], runs["slower"])
    assert changed(diff) == {"varying": "slower"}
    assert diff["rows"][0]["change_percent"] == pytest.approx(100 * 100 / 150, abs=20)
    assert changed(ringside.json("diff", runs["slower"], runs["base"])) == {"varying": "faster"}
    assert changed(ringside.json("diff", "--children", runs["base"], runs["slower"]))["main"] == "slower"


def test_fail_above_sets_the_status(ringside, runs):
    failed = ringside("diff", runs["base"], runs["slower"], "--fail-above", "5%", status=1)
    assert "varying grew by" in failed.stderr and "slower" in failed.stdout
    ringside("diff", runs["base"], runs["slower"], "--fail-above", "150%")
    ringside("diff", runs["slower"], runs["base"], "--fail-above", "5%")


def test_shares_discount_the_length_of_a_run(ringside, runs):
    assert "--shares" in ringside("diff", runs["base"], runs["longer"]).stdout
    assert changed(ringside.json("diff", "--shares", runs["base"], runs["longer"], "--fail-above", "5")) == {}


def test_the_flame_graph_notes_each_change(ringside, runs):
    ringside("diff", runs["base"], runs["slower"], "-o", "diff.svg")
    titles = [node.text for node in ElementTree.parse("diff.svg").iter("{http://www.w3.org/2000/svg}title")]
    steady, varying = (next(text for text in titles if text.startswith(name)) for name in ("steady", "varying"))
    assert "within the noise" in steady and "within the noise" not in varying


def test_the_default_files_are_the_last_two_recordings(ringside, runs):
    shutil.copy(runs["base"], "perf.data.old")
    shutil.copy(runs["slower"], "perf.data")
    assert changed(json.loads(ringside("diff", "--format", "json").stdout)) == {"varying": "slower"}


def test_unlike_events_are_refused(ringside, runs):
    ringside("record", "-e", "page-faults", "-c", "1", "--", "true")
    assert "no event 'cpu-clock" in ringside("diff", runs["base"], "perf.data", status=1).stderr
    assert "nothing to compare" in ringside("diff", runs["base"], runs["same"], "--comms", "none", status=1).stderr


def write_runs(name, speeds, **counts):
    files = [Path(f"{name}{i}.folded") for i in range(len(speeds))]
    for file, speed in zip(files, speeds):
        file.write_text("".join(f"main;{sym} {round(count * speed)}\n" for sym, count in counts.items()))
    return files


def test_several_runs_are_judged_by_their_spread(ringside):
    old = write_runs("old", [1, 1.06, 0.95, 1.03, 0.97], a=60000, b=40000)
    same = write_runs("same", [1.09, 1.01, 1.12, 0.99, 1.07], a=60000, b=40000)
    more = write_runs("more", [1.02, 0.96, 1.9, 1.05, 0.98], a=80000, b=40000)
    assert "--vs" in ringside("diff", old[0], same[0], "--fail-above", "5%", status=1).stderr
    assert "too few runs to show a change of 5%" in ringside("diff", *old, "--vs", *same, "--fail-above", "5%").stderr
    ringside("diff", *old, "--vs", *same, "--fail-above", "5%", "--fail-unsure", status=1)
    assert not ringside("diff", *old, "--vs", *same, "--fail-above", "15%", "--fail-unsure").stderr

    diff = ringside.json("diff", "--fail-total-above", "5%", *old, "--vs", *more, status=1)
    assert diff["gate"]["result"] == "fail" and changed(diff) == {"a": "slower"}
    assert [run["file"] for run in diff["runs_after"] if run["left_out"]] == ["more2.folded"]
    assert diff["total"]["before"] == 100200 and diff["total"]["after"] == 120300
    assert "left out more2.folded" in ringside("diff", *old, "--vs", *more, "-o", "diff.svg").stderr
    titles = [node.text for node in ElementTree.parse("diff.svg").iter("{http://www.w3.org/2000/svg}title")]
    a, b = (next(text for text in titles if text.startswith(name)) for name in ("a ", "b "))
    assert "within the noise" in b and "within the noise" not in a


def test_the_gate_weighs_the_whole(ringside):
    old, faster = write_runs("old", [1], slow=10000), write_runs("faster", [1], new=2100)
    moved = write_runs("moved", [1], slow=8000, new=2000)
    assert "passes because the total fell by 79" in ringside("diff", *old, *faster, "--fail-above", "5%").stderr
    assert "new grew" in ringside("diff", *old, *moved, "--fail-above", "5%", status=1).stderr
    assert ringside.json("diff", *old, *moved, "--fail-total-above", "5%")["gate"]["result"] == "pass"
    few, fifth_more = write_runs("few", [1, 1.2], a=50)
    assert "too few samples" in ringside("diff", few, fifth_more, "--fail-above", "5%").stderr
    for wrong in ["a", "b", "c"], ["a", "--vs"], ["a", "a", "--vs", "b"], ["--shares", "--fail-total-above", "5"]:
        ringside("diff", *wrong, status=2)
