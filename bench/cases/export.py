"""Every export of fp.data beside its children report, and the size and opening time of its page."""

import importlib
import os
import shutil
import statistics
from pathlib import Path

from harness import RINGSIDE, Bench, Skip, measure, recording

FORMATS = ["folded", "svg", "html", "pprof", "firefox", "speedscope", "trace"]
BROWSER_FLAGS = [
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync", "--window-size=1440,1000",
]
# The page sets this mark once it has drawn everything; the frame after it has been painted.
SECONDS_UNTIL_USABLE = """
    const done = arguments[0];
    new PerformanceObserver(() => requestAnimationFrame(() => setTimeout(() => done(performance.now() / 1000))))
        .observe({type: "mark", buffered: true});
"""


def opening_time(page: Path) -> float:
    browser_path, driver_path = shutil.which("chromium"), shutil.which("chromedriver")
    try:
        webdriver = importlib.import_module("selenium.webdriver")
    except ImportError:
        raise Skip("python3-selenium is needed to open the page") from None
    if not browser_path or not driver_path:
        raise Skip("chromium and chromium-driver are needed to open the page")
    options = webdriver.ChromeOptions()
    options.binary_location = browser_path
    for flag in BROWSER_FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    times: list[float] = []
    with webdriver.Chrome(service=webdriver.chrome.service.Service(driver_path), options=options) as browser:
        for _ in range(5):
            browser.get("about:blank")
            browser.get(page.resolve().as_uri())
            times.append(browser.execute_async_script(SECONDS_UNTIL_USABLE))
    return statistics.median(times)


def run(bench: Bench) -> None:
    data = recording("fp.data")
    report = measure([RINGSIDE, "report", "-i", data, "--children", "-g", "none"]).seconds
    for name in FORMATS:
        cost = measure([RINGSIDE, "export", "-i", data, "--format", name, "-o", name])
        work = f"`export --format {name}` of fp.data ({Path(name).stat().st_size / 1e6:.1f} MB)"
        bench.at_most(work, cost.seconds, max(1, 2 * report), "s", f"our children report: {report:.3g} s")

    page = Path("html").rename("page.html")
    bench.at_most("Its page's size", page.stat().st_size / 1e6, 10, "MB")
    bench.at_most("Its page usable in headless Chromium after", opening_time(page), 2, "s")
