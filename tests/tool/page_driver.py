"""A browser, and a page in it, driven as a person would drive them. RINGSIDE_BROWSER=firefox replaces Chromium.

Tests import it as well as load it as a plugin, so: PYTEST_DONT_REWRITE
"""

import os
import shutil
from pathlib import Path

import pytest
from harness import wait_until

webdriver = pytest.importorskip("selenium.webdriver", reason="python3-selenium is not installed")
Keys = webdriver.Keys

CHROMIUM_FLAGS = [
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync",
]
# geckodriver turns updates and telemetry off; these stop the rest of what Firefox fetches unasked.
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True, "network.captive-portal-service.enabled": False, "dom.push.connection.enabled": False,
    "network.connectivity-service.enabled": False, "network.trr.mode": 5, "media.gmp-manager.updateEnabled": False,
    "browser.region.update.enabled": False, "app.normandy.enabled": False,
}
WINDOW = 1400, 1000
NAME_WIDTH, FLAME_ROW = 210, 19
# Canvases keep no text, so the tests note each label as it is drawn; and each error.
WATCHER = """<script>
    const {fillText, setTransform} = CanvasRenderingContext2D.prototype;
    Object.assign(CanvasRenderingContext2D.prototype, {
        setTransform(...values) { this.canvas.labels = []; setTransform.apply(this, values); },
        fillText(text, x, y) {
            this.canvas.labels.push([text, x, y + this.getTransform().f]);
            fillText.call(this, text, x, y);
        },
    });
    window.errors = [];
    for (const kind of ["error", "unhandledrejection", "securitypolicyviolation"])
        addEventListener(kind, (event) => errors.push(String(event.message || event.reason || event.blockedURI)));
</script>"""


def start_chromium():
    if not shutil.which("chromium") or not shutil.which("chromedriver"):
        pytest.skip("chromium or chromium-driver is not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in CHROMIUM_FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    return webdriver.Chrome(service=webdriver.chrome.service.Service(shutil.which("chromedriver")), options=options)


def start_firefox():
    """It was asked for by name, so its absence is an error."""
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    for name, value in FIREFOX_PREFERENCES.items():
        options.set_preference(name, value)
    service = webdriver.firefox.service.Service(shutil.which("geckodriver"), log_path=os.devnull)
    return webdriver.Firefox(service=service, options=options)


def resize(browser, width, height):
    """Of the page itself. No window is as narrow as a phone: Chromium imitates one, and Firefox comes near."""
    if browser.name == "firefox":
        browser.set_window_size(width, height + browser.execute_script("return outerHeight - innerHeight"))
    else:
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)


@pytest.fixture(scope="module")
def browser():
    start = {"chromium": start_chromium, "firefox": start_firefox}[os.environ.get("RINGSIDE_BROWSER", "chromium")]
    with start() as driver:
        resize(driver, *WINDOW)
        yield driver


def leave(browser):
    errors = browser.execute_script("return window.errors")
    browser.get("about:blank")
    assert not errors, errors


@pytest.fixture
def show(browser, ringside):
    def load(recording, *flags):
        ringside("export", "-i", recording, "-o", "page.html", *flags)
        return Page(browser, Path("page.html"))

    yield load
    leave(browser)


def percent(text):
    return float(text.strip("<%") or 0)


class Page:
    def __init__(self, browser, path, fragment=""):
        self.browser, self.path = browser, path
        leave(browser)
        watched = path.with_suffix(".watched.html")
        watched.write_text(path.read_text().replace("</title>", f"</title>{WATCHER}", 1))
        browser.get(watched.resolve().as_uri() + fragment)
        self.wait()

    def wait(self):
        wait_until(lambda: self.run("return performance.getEntriesByName('usable').length || errors[0]"), "the page")

    def reload(self):
        self.browser.refresh()
        self.wait()

    def run(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def text(self, selector):
        return self.run("return document.querySelector(arguments[0]).textContent", selector)

    def rows(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(r => [...r.cells].map(c => c.textContent))"
        return self.run(script, f"{selector} tbody tr")

    def functions(self):
        """The self and total percentages of each function in the table."""
        return {row[3]: (percent(row[0]), percent(row[2])) for row in self.rows("#functions")}

    def drawn(self, surface):
        """(text, x, y) of each label, in the visible part."""
        return self.run("return document.querySelector(arguments[0]).labels", f"#{surface} canvas")

    def labels(self, surface):
        return {text: (x, y) for text, x, y in self.drawn(surface)}

    def viewport_point(self, surface, x, y):
        script = "const box = document.querySelector(arguments[0]).getBoundingClientRect(); return [box.x, box.y]"
        left, top = self.run(script, f"#{surface} canvas")
        return round(left + x), round(top + y)

    def pointer_at(self, surface, x, y):
        """Actions, yet to be performed, that begin there."""
        actions = webdriver.ActionChains(self.browser, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(*self.viewport_point(surface, x, y))
        actions.w3c_actions.key_action.pause()
        return actions

    def drag(self, surface, start, end):
        actions = self.pointer_at(surface, *start).click_and_hold()
        actions.move_by_offset(end[0] - start[0], end[1] - start[1]).release().perform()

    def click(self, surface, label):
        self.pointer_at(surface, *self.labels(surface)[label]).click().perform()

    def tip(self, surface, label):
        self.pointer_at(surface, *self.labels(surface)[label]).perform()
        return wait_until(lambda: self.find("#tip").text, "the tip")

    def press(self, *keys):
        webdriver.ActionChains(self.browser).send_keys(*keys).perform()

    def colour(self, surface, label):
        """Just before the label's first letter."""
        script = "return [...document.querySelector(arguments[0]).getContext('2d').getImageData(...arguments[1]).data]"
        x, y = self.labels(surface)[label]
        return tuple(self.run(script, f"#{surface} canvas", [x - 3, y, 1, 1])[:3])

    @property
    def fragment(self):
        return self.run("return location.hash")
