"""The page's strip of memory."""

import pytest
from harness import wait_until
from page_driver import browser, show  # noqa: F401
from record_fixtures import hits  # noqa: F401

# It skips where there are no hardware breakpoints.
pytestmark = pytest.mark.usefixtures("hits")


@pytest.mark.unsanitized
def test_a_range_of_the_strip_shows_what_was_never_freed(ringside, can_record, workload, show):  # noqa: F811
    ringside("record", "--heap", "--", workload("heap/service.c"), 60)
    page = show("perf.data")
    assert [label.split(",")[0] for label in page.labels("memory")] == ["Live", "Resident"]
    width = page.find("#memory canvas").rect["width"]
    page.drag("memory", (0.55 * width, 30), (0.9 * width, 30))
    wait_until(lambda: "leak" in page.functions() and "range" in page.fragment, "the range")
    assert page.text('#metrics [aria-pressed="true"]') == "Never freed"
    assert "at_start" not in page.functions() and "MiB" in page.text("#functions")
