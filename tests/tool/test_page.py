"""The HTML page, the SVG's script and speedscope's importer, driven in a browser as a person would drive them."""

import base64
import json
import re
import signal
from pathlib import Path

import pytest
from export_samples import HOSTILE_SPELLED, THREAD_NAMES, Recordings
from harness import PEERS, WORKLOADS, share, wait_until
from page_driver import FLAME_ROW, NAME_WIDTH, Keys, Page, percent, webdriver

pytest_plugins = ["page_driver"]


@pytest.fixture(scope="module")
def recordings(ringside, can_record, workload, public_dir):
    return Recordings(ringside, workload, public_dir)


def test_the_numbers_are_those_of_the_folded_stacks(ringside, recordings, show):
    page = show(recordings.split())
    stacks = ringside.folded("--period", path=recordings.split())
    functions = page.functions()
    assert list(functions)[0] == "heavy"
    for name in ["heavy", "light", "main"]:
        own, total = functions[name]
        assert own == pytest.approx(100 * share(stacks, lambda stack: stack[-1] == name), abs=0.1)
        assert total == pytest.approx(100 * share(stacks, lambda stack: name in stack[1:]), abs=0.1)
    assert f"{ringside.info(recordings.split())['samples']:,} samples" in page.text("#subtitle")
    assert f"({functions['heavy'][1]}%)" in page.tip("flame", "heavy")
    assert page.run("return performance.getEntriesByType('resource').length") == 0


def test_recursion_counts_once(ringside, workload, can_record, show):
    ringside("record", "-F", 500, "--", workload("recurse.c"), 20)
    functions = show("perf.data").functions()
    assert all(total <= 100 for _, total in functions.values())
    assert functions["descend"][1] > 80


def test_the_flame_graph_zooms_inverts_and_searches(recordings, show):
    page = show(recordings.split())
    assert page.labels("flame")["light"][0] > 700
    page.click("flame", "light")
    assert page.labels("flame")["light"][0] < 10 and "heavy" not in page.labels("flame")
    assert page.text("#details h3").startswith("light")
    page.browser.back()
    wait_until(lambda: "heavy" in page.labels("flame"), "Back to undo the zoom")

    page.press("i")
    assert page.labels("flame")["heavy"] == (5, 1.5 * FLAME_ROW)
    plain, total = page.colour("flame", "heavy"), page.functions()["heavy"][1]
    page.press("/", "HEAV")
    assert page.text("#matched") == f"{total}% match" and list(page.functions()) == ["heavy"]
    assert page.colour("flame", "heavy") != plain
    page.press(Keys.ESCAPE, "/", "/^(light|heavy)$/")
    assert set(page.functions()) == {"heavy", "light"}


def test_tables_sort_and_give_callers_callees_and_lines(recordings, show):
    page = show(recordings.inlined(), "--source")
    assert page.colour("flame", "inner") != page.colour("flame", "outer")
    assert "inlined" in page.tip("flame", "inner")
    page.click("flame", "middle")
    assert page.rows("#details .pair > :first-child") == [["100.0%", "outer"]]
    assert page.rows("#details .pair > :last-child")[0][1] == "inner"
    assert page.rows("#details > :last-child")[0][2:] == ["inlined_work.c:11", "inner();"]

    page.find("#functions th.name button").click()
    names = [row[3] for row in page.rows("#functions")]
    assert names == sorted(names)
    page.press("2")
    assert page.rows("#panel-lines")[0][3:] in [
        ["inlined_work.c:6", "for (int i = 0; i < 300000; i++)", "inner"], ["inlined_work.c:7", "sink++;", "inner"]]


def test_source_text_is_left_out_unless_asked_for(recordings, show):
    page = show(recordings.inlined())
    page.press("2")
    assert "inlined_work.c" in page.text("#panel-lines") and "sink" not in page.text("#panel-lines")


def test_dragging_over_a_range_narrows_everything_below(ringside, recordings, show):
    threads = json.loads(ringside("export", "-i", recordings.names(), "--format", "firefox").stdout)["threads"]
    end = max(thread["samples"]["time"][-1] for thread in threads)
    times = next(thread["samples"]["time"] for thread in threads if thread["name"] == "café")
    page = show(recordings.names())
    width = page.find("#lanes canvas").rect["width"] - NAME_WIDTH
    assert "café" in page.labels("flame") and "a;b;c" in page.labels("flame")
    page.drag("lanes", *((NAME_WIDTH + width * time / end, 10) for time in [times[0], times[-1]]))
    assert " ms from " in page.text("#selection")
    assert "café" in page.labels("flame") and "a;b;c" not in page.labels("flame")

    page.press("0")
    page.click("lanes", "a;b;c")
    assert page.text("#selection").startswith("Only a;b;c (")
    assert "café" not in page.labels("flame") and "a;b;c" in page.labels("flame")


def test_wall_time_shows_the_waits(ringside, recordings, show):
    page = show(recordings.waits())
    assert "[blocked]" not in page.functions()
    assert "blocked" in page.text("#timeline-legend")
    page.press("m")
    wall = ringside.folded("--wall", path=recordings.waits())
    expected = 100 * share(wall, lambda stack: stack[-1] == "[blocked]")
    assert page.functions()["[blocked]"][0] == pytest.approx(expected, abs=0.2)
    page.press("m")
    assert {name for name, (own, _) in page.functions().items() if own} <= {"[blocked]", "[runnable]"}


@pytest.mark.parametrize("how", ["cpu", "lock"])
def test_a_snapshot_opens_on_the_stall(root, recordings, show, how):
    page = show(recordings.stall(how))
    assert "slow:handle_request" in page.text("#trigger") and "trigger" in page.labels("ruler")
    assert f"stall_{how}" in page.labels("lanes")
    assert page.functions()["handle_request"][1] > 60
    opening = page.text("#selection")
    page.press("0")
    assert "Drag" in page.text("#selection")
    page.press("r")
    assert page.text("#selection") == opening


def test_a_stretch_of_a_lane_is_described_chosen_and_zoomed(root, recordings, show):
    page = show(recordings.waits(), "--wall")
    assert re.match(r"[\d.]+ s: blocked for [\d.]+ ms.*hold_lock", page.tip("lanes", "hold_lock"), re.S)
    x, y = page.labels("lanes")["hold_lock"]
    page.click("lanes", "hold_lock")
    assert page.functions()["hold_lock"][1] > 90
    line = (WORKLOADS / "spike.c").read_text().rpartition("usleep")[0].count("\n") + 1
    assert page.rows("#details")[0][1:] == ["hold_lock", f"spike.c:{line}"]
    ticks = page.labels("ruler")
    origin = webdriver.common.actions.wheel_input.ScrollOrigin.from_viewport(*page.viewport_point("lanes", x, y))
    webdriver.ActionChains(page.browser).key_down(Keys.CONTROL).perform()
    webdriver.ActionChains(page.browser).scroll_from_origin(origin, 0, -100).perform()
    webdriver.ActionChains(page.browser).key_up(Keys.CONTROL).perform()
    wait_until(lambda: page.labels("ruler") != ticks and "view=" in page.fragment, "the zoom")


def test_a_slow_call_has_its_path_and_a_wait_leads_to_its_waker(root, ringside, workload, show):
    ringside("flight", "--dir", "flight", "--burst", "0", "--on", "slow:handle_request:70ms", workload("relay.c"))
    snapshot = max(Path("flight").glob("*.data"))
    explained = ringside.json("explain", "-i", snapshot)
    if not explained["has_wakers"]:
        pytest.skip("this kernel offers no sched:sched_waking")
    holder = next(part for part in explained["parts"] if "root_sleep" in part["stack"])["held_up"][0]["tid"]
    page = show(snapshot)
    assert "root_cause" in page.text("#path") and "critical path" in page.text("#timeline-legend")
    assert f"woken by relay ({holder})" in page.tip("lanes", "handle_request")
    page.pointer_at("lanes", *page.labels("lanes")["handle_request"]).double_click().perform()
    assert page.functions()["refresh_cache"][1] > 60
    page.press("w")
    assert page.functions()["backend"][1] > 60


def test_a_crash_opens_on_its_stack(ringside, can_record, workload, show):
    ringside("flight", "--dir", "flight", "--", workload("crash.c"), 0.05, status=128 + signal.SIGSEGV)
    page = show(min(Path("flight").glob("*.data")))
    assert page.text("#trigger") == "crash: Segmentation fault in do_crash"
    assert re.search(r"do_crash +crash\.c:\d+.*main +crash\.c:\d+", page.find("#panel-recording").text, re.S)


def test_each_event_can_be_chosen(ringside, recordings, show):
    page = show(recordings.two_events())
    faults = ringside.info(recordings.two_events())["events"][1]
    page.find("#metrics :last-child").click()
    assert f"all · {faults['name']} {faults['period']:,} in {faults['samples']:,} samples" in page.labels("flame")


def test_the_keyboard_reaches_everything(recordings, show):
    page = show(recordings.split())
    page.press("f", *[Keys.ARROW_DOWN] * int(page.labels("flame")["heavy"][1] // FLAME_ROW))
    assert page.find("#flame-status").text.startswith("heavy")
    page.press(Keys.ARROW_RIGHT, Keys.ENTER)
    assert "heavy" not in page.labels("flame")
    page.press(Keys.ESCAPE, "l", Keys.ARROW_RIGHT, Keys.ARROW_RIGHT, " ", "z")
    assert re.fullmatch(r"#range=(\d+,\d+)&view=\1&lanes=\d+", page.fragment)
    page.press("0", "1", Keys.ARROW_DOWN)
    assert page.text("#details h3").startswith("light")
    page.press("?")
    assert page.find("#help").is_displayed()


def test_the_address_holds_the_view(browser, recordings, show):
    page = show(recordings.waits())
    light = page.colour("flame", "spike")
    page.press("t")
    assert sum(page.colour("flame", "spike")) < sum(light) / 2
    page.drag("lanes", (250, 10), (1250, 10))
    page.press("i", "/", "/work|a&b=% +/", Keys.ENTER, "2")

    def look(at):
        return at.labels("flame"), at.text("#selection"), at.rows("#panel-lines"), at.colour("flame", "normal_work")

    assert look(page) == look(Page(browser, page.path, page.fragment))
    nonsense = "#metric=x&range=9,1&view=1e99,&lanes=77&zoom=5,x&chosen=99999&tab=x&sort=constructor"
    assert "normal_work" in Page(browser, page.path, nonsense).functions()


def test_names_stay_text(recordings, show):
    page = show(recordings.names(), "--title", "</title><b>", "--label", "<i>=</dd><img>")
    spelled = HOSTILE_SPELLED.replace("\n", r"\n").replace("\x1b", r"\x1b")
    assert list(page.functions())[0] == spelled
    assert {name.replace("\n", r"\n") for name in THREAD_NAMES} <= set(page.labels("lanes"))
    assert page.browser.title.startswith("</title><b>")
    assert "<i></dd><img>" in page.text("#panel-recording")
    assert page.run("return document.images.length") == 0


def test_the_page_says_what_is_missing(ringside, workload, can_record, show):
    ringside("record", "-F", 2000, "--", workload("split.c", "-s"), 0.1)
    page = show("perf.data")
    page.find("#warning").click()
    assert "split" in page.find("#panel-missing .serious").text


def test_lost_samples_are_marked_on_the_timeline(ringside, workload, can_record, show):
    script = 'kill -STOP $PPID; "$0" 0.1; kill -CONT $PPID; "$0" 0.1'
    ringside("record", "-F", 8000, "-m", 1, "--call-graph", "fp", "--", "sh", "-c", script, workload("split.c"))
    page = show("perf.data")
    assert "lost samples" in page.text("#timeline-legend")
    assert f"{ringside.info()['lost']:,}" in page.text("#panel-missing")


@pytest.mark.unsanitized
def test_idle_threads_are_folded_until_asked_for(ringside, can_record, workload, browser):
    ringside("record", "--off-cpu", "--", workload("wait_reasons.c", "-D_GNU_SOURCE", "-fno-omit-frame-pointer"))
    ringside("export", "--wall", "-o", "waits.html")
    page = Page(browser, Path("waits.html"), "#metric=wall")
    assert "wait_for_pipe" in page.labels("flame") and "idler" not in page.labels("flame")
    page.find("#idle").click()
    wait_until(lambda: "idler" in page.labels("flame"), "the idle thread")


def test_the_svg_zooms_and_searches(ringside, recordings, browser):
    ringside("export", "-i", recordings.split(), "-o", "flame.svg")
    browser.get(Path("flame.svg").resolve().as_uri())
    light, heavy = (
        browser.find_element("xpath", f"//*[@id='boxes']/*[*[3]='{name}']/*[2]") for name in ["light", "heavy"])
    whole = browser.find_element("css selector", "#boxes rect").rect["width"]
    browser.find_element("id", "search").click()
    browser.switch_to.alert.send_keys("heav")
    browser.switch_to.alert.accept()
    found = percent(wait_until(lambda: re.search(r"[\d.]+%", browser.find_element("id", "search").text), "a share")[0])
    assert found == pytest.approx(100 * heavy.rect["width"] / whole, abs=0.5)
    light.click()
    assert light.rect["width"] == pytest.approx(whole, abs=1) and not heavy.is_displayed()


@pytest.mark.parametrize("name", ["speedscope", "trace", "folded", "pprof"])
def test_speedscope_imports(ringside, recordings, browser, name):
    application = PEERS / "readers/node_modules/speedscope/dist/release/index.html"
    if not application.exists():
        pytest.skip("speedscope is absent; scripts/get-readers brings it")
    exported = ringside("export", "-i", recordings.split(), "--format", name, binary=True).stdout
    loader = Path("loader.js").resolve()
    loader.write_text(f"speedscope.loadFileFromBase64('profile', {json.dumps(base64.b64encode(exported).decode())})")
    browser.get("about:blank")
    browser.get(f"{application.as_uri()}#localProfilePath={loader}&view=sandwich")
    body = browser.find_element("tag name", "body")
    row = wait_until(lambda: re.search(r"\(([\d.]+)%\)\s+heavy\b", body.text), "the table")
    stacks = ringside.folded(path=recordings.split())
    assert float(row[1]) == pytest.approx(100 * share(stacks, lambda stack: stack[-1] == "heavy"), abs=5)
