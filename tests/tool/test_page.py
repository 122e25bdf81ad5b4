"""The HTML page, the SVG's script and speedscope's importer, driven in a browser as a person would drive them."""

import base64
import json
import re
import shlex
import signal
from pathlib import Path

import pytest
from export_samples import HOSTILE_SPELLED, THREAD_NAMES, Recordings
from harness import PEERS, WORKLOADS, share, wait_until
from page_driver import FLAME_ROW, NAME_WIDTH, WINDOW, Keys, Page, percent, resize, webdriver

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
    x, y = page.labels("lanes")["hold_lock"]

    def is_blocked_at(offset):
        page.pointer_at("lanes", x + offset, y).perform()
        return re.match(r"[\d.]+ s: blocked for [\d.]+ ms.*hold_lock", page.find("#tip").text, re.S)

    # On a busy machine the stretch begins with a wait for a CPU.
    assert any(is_blocked_at(offset) for offset in range(0, int(WINDOW[0] - 30 - x), 25))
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


def test_the_flame_graph_opens_where_stacks_part_and_keeps_its_zoom(recordings, show):
    page = show(recordings.many_callers())
    assert page.labels("flame")["heavy"][1] < 5 * FLAME_ROW
    page.click("flame", "heavy")
    page.reload()
    assert page.labels("flame")["heavy"][0] == 5 and page.text("#flame-status").startswith("heavy · ")
    zoomed = page.text("#flame-status").split()[2]
    page.press("i")
    assert page.text("#within") == "Under heavy" and "rare" not in page.labels("flame")
    assert f"all · page-faults {zoomed} in {zoomed} samples" in page.labels("flame")
    page.press("i")
    assert page.labels("flame")["heavy"][0] == 5
    page.press("i")
    page.find("#within").click()
    page.click("flame", "rare")
    page.press("i")
    assert page.text("#within") == "Ending in rare" and "heavy" not in page.labels("flame")


def test_a_flame_graph_that_fits_hides_no_row(show):
    trunk = ";".join(f"level_{depth}" for depth in range(14))
    Path("short.folded").write_text(f"{trunk};left 5\n{trunk};right 5\n")
    assert {"level_1", "left"} <= set(show("short.folded").labels("flame"))


def test_a_hot_line_names_its_heaviest_function(recordings, show):
    page = show(recordings.many_callers())
    page.press("2")
    assert page.rows("#panel-lines")[0][4] == "heavy +1 more"
    page.press(Keys.ENTER)
    assert page.text("#details h3").startswith("heavy")


def test_the_keyboard_reaches_every_row(recordings, show):
    page = show(recordings.many_callers())

    def focused():
        return page.run("return [...document.activeElement.cells].map(cell => cell.textContent)")

    page.press("/", "caller_", Keys.ENTER)
    page.find("#functions th.name button").click()
    page.press("1", Keys.END)
    assert focused()[3] == "caller_399" and len(page.rows("#functions")) < 100
    page.press(Keys.PAGE_UP, Keys.PAGE_UP, Keys.ARROW_UP)
    assert focused()[3] == "caller_378" and page.text("#details h3").startswith("caller_378")
    page.press(Keys.ARROW_RIGHT, Keys.TAB)
    assert focused()[1] == "rare"
    page.press(Keys.ENTER)
    assert page.text("#details h3").startswith("rare")
    page.press(Keys.END)
    assert focused()[1] == "caller_399"


def test_figures_follow_the_choice(recordings, show):
    page = show(recordings.split())
    page.press("f", *[Keys.ARROW_DOWN] * int(page.labels("flame")["heavy"][1] // FLAME_ROW), Keys.ARROW_RIGHT)
    assert page.text("#details h3").startswith("light")
    page.press(Keys.ARROW_LEFT)
    before = page.text("#flame-status")
    page.drag("lanes", (NAME_WIDTH + 5, 10), (NAME_WIDTH + 800, 10))
    name, amount = re.match(r"(\w+) · ([\d.]+ ms)", page.text("#flame-status")).groups()
    assert name == "heavy" and amount not in before
    assert page.text("#details h3").startswith(f"heavy{amount} in all")


def test_lanes_are_grouped_and_told_apart(recordings, show):
    page = show(recordings.pools())
    # The busier process, its busiest thread, and then two workers.
    names = [(text, x) for text, x, _ in page.drawn("lanes") if x < NAME_WIDTH]
    assert " ".join(text for text, _ in names if text.isalpha()).startswith("front front main front worker front")
    assert names[0][1] < names[2][1]
    page.pointer_at("lanes", 20, 10).click().perform()
    assert page.text("#selection") == f"Only process front ({names[1][0]})"
    assert "front" in page.labels("flame") and "back" not in page.labels("flame")

    page.press("l", *[Keys.ARROW_DOWN] * 29, "0", " ")
    tid = re.fullmatch(r"Only back \((\d+)\)", page.text("#selection"))[1]
    assert tid in Page(page.browser, page.path, page.fragment).labels("lanes")


def test_search_finds_threads_reports_a_bad_pattern_and_is_undone_by_back(recordings, show):
    page = show(recordings.pools())
    everything = page.functions()
    page.press("/", "/^back$/")
    assert page.text("#matched") == "14 threads" and "back" in page.labels("lanes")
    assert page.functions() == everything
    page.press(Keys.ENTER, "/", *[Keys.BACKSPACE] * 2, "(/")
    assert page.text("#matched").startswith("Bad pattern: unterminated") and page.functions() == everything
    for search in ["/^back$/", ""]:
        page.browser.back()
        wait_until(lambda: page.find("#search").get_property("value") == search, "Back to undo the search")


def test_a_click_on_a_wait_shows_wall_time(recordings, show):
    page = show(recordings.pools())
    page.pointer_at("lanes", NAME_WIDTH + 400, 30).click().perform()
    assert page.text('#metrics [aria-pressed="true"]') == "Wall time" and page.functions()["[blocked]"][0] > 0
    page.press("2")
    waits, _, _, line, function = page.rows("#panel-lines")[0]
    assert percent(waits) > 10 and line.startswith("pools.c:") and function == "main"


@pytest.mark.parametrize("filters", [[], ["--ignore", "^main$|never called"]])
def test_the_copied_flags_give_report_the_same_totals(ringside, recordings, show, filters):
    page = show(recordings.pools(), *filters)

    def report():
        page.press("c")
        flags = shlex.split(page.text("#flags code + code"))
        return ringside.json("report", "-i", recordings.pools(), "--no-children", *flags)["rows"]

    def root():
        return next(label for label in page.labels("flame") if label.startswith("all · "))

    page.drag("lanes", (NAME_WIDTH + 101, 10), (NAME_WIDTH + 703, 10))
    for row in [None, 0, 3]:
        if row is not None:
            page.pointer_at("lanes", 20, 10 + 20 * row).click().perform()
        counted = re.search(r"in ([\d,]+) sample|$", root())[1] or "0"
        assert sum(row["samples"] for row in report()) == int(counted.replace(",", ""))
    page.pointer_at("lanes", 20, 10).click().perform()
    for states, margin in [({"running", "runnable", "blocked"}, 0.03), ({"runnable", "blocked"}, 0.01)]:
        page.press("m")
        value, unit = root().split()[-2:]
        total = sum(row[state] for row in report() for state in states)
        assert total == pytest.approx(float(value) * {"s": 1e9, "ms": 1e6}[unit], rel=margin)


# What is in the tables, and does not fit where it is; the start of a qualified name may go.
CUT_OFF = """
    const isCut = (node) => node.scrollWidth > node.clientWidth + 1 && !node.matches(".start");
    const parts = [document.documentElement, ...document.querySelectorAll("header *, .bar, .scroll, td, th")];
    return parts.filter((node) => node.clientWidth && isCut(node)).map((node) => node.outerHTML.slice(0, 200));
"""


def test_nothing_is_cut_off_at_any_width(browser, recordings, show):
    page = show(recordings.many_callers(), "--source")
    try:
        for width in [1440, 960, 800, 375]:
            resize(browser, width, 900)
            for key, table in [("1", "#functions"), ("2", "#panel-lines")]:
                page.press(key)
                assert page.run(CUT_OFF) == [], width
                assert page.find(f"{table} td.name").rect["width"] > 200, width
    finally:
        resize(browser, *WINDOW)


def test_a_file_that_is_cut_short_says_so(ringside, recordings, browser):
    ringside("export", "-i", recordings.split(), "-o", "page.html")
    whole = Path("page.html").read_bytes()
    for size in [2000, len(whole) // 2, len(whole) - 200]:
        cut = Path(f"{size}.html").resolve()
        cut.write_bytes(whole[:size])
        browser.get(cut.as_uri())
        assert "cut short" in browser.find_element("tag name", "body").text


def test_folded_stacks_have_counts_and_no_samples(show):
    Path("hand.folded").write_text("main;parse 1200.5\nmain;send 3\n")
    page = show("hand.folded")
    assert page.rows("#functions")[0][:4] == ["99.8%", "1,200.5", "99.8%", "parse"]
    assert page.text("#subtitle") == "" and not any(" in " in label for label in page.labels("flame"))


def test_the_svg_counts_the_processes_that_the_page_does(ringside, workload, can_record, show):
    ringside("record", "-F", 4000, "--", "sh", "-c", '"$0" 0.02; "$0" 0.02; "$0" 0.02', workload("split.c"))
    assert f">{show('perf.data').text('#title')}<" in ringside("export", "--format", "svg").stdout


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


def search_svg(browser, text):
    link = browser.find_element("id", "search")
    before = link.text
    link.click()
    browser.switch_to.alert.send_keys(text)
    browser.switch_to.alert.accept()
    return wait_until(lambda: link.text != before and link.text, "the search")


def test_the_svg_opens_where_stacks_part_and_finds_narrow_frames(ringside, recordings, browser):
    ringside("export", "-i", recordings.many_callers(), "-o", "flame.svg")
    browser.get(Path("flame.svg").resolve().as_uri())
    in_view = "const {top, bottom} = arguments[0].getBoundingClientRect(); return top >= 0 && bottom < innerHeight / 3"
    for path in ["//*[@id='boxes']/*[*[3]='heavy']/*[2]", "//*[@id='search']"]:
        wait_until(lambda: browser.execute_script(in_view, browser.find_element("xpath", path)), path)
    stacks = ringside.folded("--period", path=recordings.many_callers())
    rare, descend = (100 * share(stacks, lambda stack: name in stack) for name in ["rare", "descend"])
    assert search_svg(browser, "rare") == f"rare: {rare:.1f}% ({rare:.1f}% too narrow to draw)"
    assert search_svg(browser, "/^(descend|rare)$/") == f"/^(descend|rare)$/: {descend:.1f}%"
    assert "unterminated" in search_svg(browser, "/(/").lower()


def test_the_svg_zooms_and_searches(ringside, recordings, browser):
    ringside("export", "-i", recordings.split(), "-o", "flame.svg")
    browser.get(Path("flame.svg").resolve().as_uri())
    light, heavy = (
        browser.find_element("xpath", f"//*[@id='boxes']/*[*[3]='{name}']/*[2]") for name in ["light", "heavy"])
    whole = browser.find_element("css selector", "#boxes rect").rect["width"]
    found = percent(search_svg(browser, "heav").split()[1])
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
