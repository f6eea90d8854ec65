"""The studio in Chromium: how soon an edit shows its figures, and its memory over many edits."""

import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil
from measuring import Row
from playwright.sync_api import sync_playwright

import volleysim as vs

sys.path.append(str(Path(__file__).parents[1]))
from tests.studio.driving import Tab, serving

#: The first of each warms up. Every edit is to rules that neither process has seen.
EDITS = {
    "trolley": (vs.Trolley(), "Points for a trolley of 4", "points.4", (8, 2, 4, 5, 6, 7)),
    "championship": (vs.Championship(), "Sides of a die", "sides", (8, 4, 5, 7)),
}
WARM_UP, MANY = 60, 200
#: Seconds from pressing Enter until new figures have been painted.
_TIMED_EDIT = """(box, text) => new Promise(done => {
    const heading = () => document.querySelector("h1"), older = heading();
    const watcher = new MutationObserver(() => {
        if (!heading() || heading() === older) return;
        watcher.disconnect();
        requestAnimationFrame(() => setTimeout(() => done((performance.now() - began) / 1000)));
    });
    watcher.observe(document.body, {childList: true, subtree: true});
    box.value = text;
    box.dispatchEvent(new Event("input"));
    const began = performance.now();
    box.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter"}));
})"""


def edit(tab, label, value):
    return tab.box(label).evaluate(_TIMED_EDIT, str(value))


def latency_row(tab, game, label, path, values):
    tab.shows("h1", "The first seat")
    times = []
    for value in values:
        began = time.perf_counter()
        vs.balance(game.replace(**{path: value}))
        times.append((time.perf_counter() - began, edit(tab, label, value)))
    alone, shown = map(statistics.median, zip(*times[1:], strict=True))
    what = f"Studio: from an edit of {game.title} to its figures"
    return Row(what, f"{shown:.2f} s, and `balance` {alone:.2f} s", "≤ 1.5× + 0.3 s", shown <= 1.5 * alone + 0.3)


def memory_row(tab, server):
    def megabytes():
        process = psutil.Process(server.process.pid)
        return sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]) / 1e6

    edit(tab, "Points to win", 6)
    edit(tab, "Offense's dice", 3)
    for number in range(WARM_UP + MANY):
        if number == WARM_UP:  # By now the caches are full.
            before = megabytes()
        edit(tab, "Points for a trolley of 4", 10 + number)
    after = megabytes()
    what = f"Studio: memory of its processes over {MANY} edits"
    return Row(what, f"{before:.0f} MB, then {after:.0f} MB", "≤ 1.05×", after <= 1.05 * before)


def rows():
    with tempfile.TemporaryDirectory() as home, serving("trolley", home) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        tabs = {name: Tab(browser, server, name) for name in EDITS}
        for name, tab in tabs.items():
            yield latency_row(tab, *EDITS[name])
        yield memory_row(tabs["trolley"], server)


if __name__ == "__main__":
    for row in rows():
        print(*row.cells(), sep=" | ")
