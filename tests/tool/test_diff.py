import json
import shutil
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
