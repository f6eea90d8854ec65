"""The report in a real browser."""

import os
import shutil

import pytest

import volleysim as vs
from tests.release.pig import Pig
from tests.views.subjects import NAMES

pytestmark = pytest.mark.slow

_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

#: For each chart on show: its labels, their smallest size in pixels, and those that are cut off or that collide.
_INSPECT = """() => [...document.querySelectorAll("figure svg")].filter(svg => svg.checkVisibility()).map(svg => {
    const frame = svg.getBoundingClientRect();
    const labels = [...svg.querySelectorAll("text")].map(text => ({
        text: text.textContent,
        box: text.getBoundingClientRect(),
        size: parseFloat(getComputedStyle(text).fontSize) * frame.width / svg.viewBox.baseVal.width,
    }));
    const shared = (a, b) => Math.min(
        Math.min(a.right, b.right) - Math.max(a.left, b.left), Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top));
    const outside = ({box}) => Math.max(
        frame.left - box.left, box.right - frame.right, frame.top - box.top, box.bottom - frame.bottom) > 1;
    return {
        labels: labels.map(label => label.text),
        smallest: Math.min(...labels.map(label => label.size)),
        clipped: labels.filter(outside).map(label => label.text),
        // A text's box is taller than its letters, so close lines share a few pixels.
        colliding: labels.flatMap((a, at) => labels.slice(0, at)
            .filter(b => shared(a.box, b.box) > 0.45 * a.size).map(b => [a.text, b.text])),
    };
})"""
#: The cells of the verdict and of what to try that lie outside their card, or that cut a word in two.
_CRAMPED = """() => [...document.querySelectorAll(".goals :is(th, td), [id^=try] :is(th, td)")].filter(cell => {
    const box = cell.getBoundingClientRect();
    cell.style.overflowWrap = "normal";
    const cut = cell.scrollWidth > cell.clientWidth + 1;
    return cut || box.right > cell.closest(".scroll").getBoundingClientRect().right + 1;
}).map(cell => cell.innerText)"""


def _missing(what):
    """CI must run this test, so there it fails."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"the browser test needs {what}.")


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, _BROWSERS)), None)
    if program is None:
        _missing("Chromium or Chrome on the PATH")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        _missing("playwright: pip install playwright")
    with sync_playwright() as playwright:
        yield (launched := playwright.chromium.launch(executable_path=program, args=_QUIET))
        launched.close()


@pytest.mark.parametrize(("width", "media"), [(1280, "screen"), (390, "screen"), (680, "print")])
def test_the_report_shows_readable_charts_with_no_error_and_no_request(browser, report_file, width, media):
    page, problems, requests = browser.new_page(viewport={"width": width, "height": 900}), [], []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error.message))
    page.on("request", lambda request: requests.append(request.url))
    page.emulate_media(media=media)
    page.goto(report_file.as_uri())
    charts = page.evaluate(_INSPECT)

    assert len(charts) == page.locator("figure:not(.listing)").count() >= 25
    assert set(NAMES) <= {label for chart in charts for label in chart["labels"]}
    assert min(chart["smallest"] for chart in charts) >= (9 if media == "print" else 10)
    assert [fault for chart in charts for fault in chart["clipped"] + chart["colliding"]] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert problems == []
    assert [url for url in requests if not url.startswith("data:")] == [report_file.as_uri()]


def test_many_goals_fit_a_phone(browser, tmp_path):
    goals = {"first_seat": 0.5, "blowout": "<=90%", "comeback": "<=90%", "skill": ">=50%", "mean_length": "<=9"}
    page = browser.new_page(viewport={"width": 390, "height": 900})
    page.goto(vs.report(Pig(target=12), tmp_path / "report.html", goals=goals, rng=0).as_uri())
    assert page.locator("#try-1 td").count() >= 3 * len(goals)
    assert page.evaluate(_CRAMPED) == []
