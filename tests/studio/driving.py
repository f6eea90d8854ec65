"""Starts the `studio` command, and works its page as a person would."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import expect

from volleysim.storage import rules_text

ROOT = Path(__file__).parents[2]
#: Far more than a first compile takes on a busy machine.
PATIENCE = 240_000
expect.set_options(timeout=PATIENCE)


class Server(NamedTuple):
    process: subprocess.Popen
    address: str
    port: int
    token: str


@contextmanager
def serving(game, home, **environment):
    """It must write nothing to stderr but the note that it stopped."""
    command = [sys.executable, "-m", "volleysim", "studio", *game.split(), "--port=0", "--no-browser", "--folder=kept"]
    environment = {name: value for name, value in os.environ.items() if "PYTEST" not in name} | environment
    with subprocess.Popen(
        command, cwd=home, env=environment, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        try:
            found = re.search(r"http://127\.0\.0\.1:(\d+)/\?token=(\w+)", process.stdout.readline())
            assert found, process.stderr.read()
            yield Server(process, found[0].partition("?")[0], int(found[1]), found[2])
        finally:
            process.terminate()
            # The workers hold these pipes too, so this also shows that none outlives the server.
            _, complaints = process.communicate(timeout=60)
    assert "Traceback" not in complaints, complaints


class Tab:
    def __init__(self, context, server, game):
        self.page, self.problems = context.new_page(), []
        self.page.set_default_timeout(PATIENCE)
        self.page.on("console", lambda message: self.problems.append(message.text))
        self.page.on("pageerror", lambda error: self.problems.append(error.message))
        own = server.address, f"blob:{server.address}", "data:"
        self.page.on("request", lambda request: request.url.startswith(own) or self.problems.append(request.url))
        assert self.page.goto(f"{server.address}?token={server.token}&game={game}").ok
        self.page.wait_for_function("window.did_handshake")

    def reload(self):
        self.page.reload()
        self.page.wait_for_function("window.did_handshake")

    def box(self, label):
        return self.page.get_by_label(label, exact=True)

    def put(self, label, text):
        self.box(label).fill(str(text))
        self.box(label).press("Enter")
        self.answered()

    def answered(self):
        expect(self.page.locator(".box.sent")).to_have_count(0)

    def choose(self, label, option):
        self.box(label).click()
        self.page.get_by_role("option", name=option).first.click()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def open(self, panel):
        self.page.get_by_role("tab", name=panel, exact=True).click()

    def shows(self, where, text):
        expect(self.page.locator(where).filter(has_text=text).first).to_be_visible()

    def upload(self, button, name, content):
        with self.page.expect_file_chooser() as chooser:
            self.button(button).click()
        content = content if isinstance(content, bytes) else content.encode()
        chooser.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": content})

    def download(self, button, folder):
        with self.page.expect_download() as download:
            self.button(button).click()
        download.value.save_as(path := folder / download.value.suggested_filename)
        return path

    def start_from(self, game):
        """Tests share a server, so each sets the rules and the baseline that it needs. None is those it began with."""
        self.put("Points to win", "afresh")
        self.button("Start afresh").click()
        expect(self.box("Points to win")).not_to_have_value("afresh")
        if game is not None:
            self.upload("Open rules…", "start.toml", rules_text(game))
            self.button("Make this the baseline").click()
            self.shows(".told", "These rules are the baseline")

    def sweep(self, rule, values):
        self.open("Sweep")
        self.choose("Rule", rule)
        expect(self.box("Rule")).to_have_value(rule)
        self.put("Points to win", self.box("Points to win").input_value())  # By its answer, the proposal has come.
        self.put("Values, such as 5 to 25, or 1, 2, 4", values)

    def save(self, name, notes=""):
        self.button("Save variant").click()
        self.box("Notes, if any").fill(notes)
        self.put("Name", name)
        expect(self.box("Name")).to_be_hidden()

    def figure(self, metric):
        return self.page.locator(f"[data-metric={metric}] .figure")
