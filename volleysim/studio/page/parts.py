"""The pieces that every panel is made of. Whatever they are given is shown as text, never as markup."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from nicegui import events, ui

from volleysim.analysis import ALL_METRICS
from volleysim.core.checks import capital
from volleysim.core.saved import Saved
from volleysim.files.tables import write_table
from volleysim.files.text import MAX_FILE, MEGABYTE
from volleysim.studio.transfers import Upload, written

K = TypeVar("K")

SHEETS = ".csv, .tsv, .txt, .xlsx, .ods, .xls"


def box(classes: str = "", tag: str = "div") -> ui.element:
    return ui.element(tag).classes(classes)


def words(text: str, classes: str = "", tag: str = "p") -> ui.element:
    element = ui.label(text).classes(classes)
    element.tag = tag
    return element


def sentence(text: str) -> str:
    """With a capital, unless it starts with the name of a file or a field."""
    return capital(text) if text.partition(" ")[0].replace("'", "").isalpha() else text


def heading(path: str) -> str:
    return path.replace("_", " ").replace(".", " ").capitalize()


def problem(text: str) -> None:
    words(sentence(text), "problem").props("role=alert")


def notes(texts: Iterable[str]) -> None:
    if joined := " ".join(filter(None, texts)):
        words(joined, "note")


def button(text: str, act: Callable[[], object] | None, *, main: bool = False, label: str = "") -> ui.button:
    """`label` is what a screen reader says, where several buttons have one text."""
    made = ui.button(text, on_click=act, color=None).props("flat dense no-caps :ripple=false")
    if label:
        made.props["aria-label"] = label
    return made.classes("action main" if main else "action")


def chooser(label: str, options: Mapping[K, str], **more: Any) -> ui.select:
    return ui.select(dict(options), label=label, **more).props("dense outlined options-dense stack-label")


def entry(label: str, **more: Any) -> ui.input:
    return ui.input(label, **more).props("dense outlined stack-label hide-bottom-space no-error-icon")


@contextmanager
def dialog(title: str) -> Iterator[ui.dialog]:
    """It opens at once, and is gone once it has closed."""
    with ui.dialog(value=True) as made, box("sheet"):
        words(title, tag="h2")
        yield made.on("hide", made.delete)


def table(header: Sequence[str], rows: Iterable[Sequence[str]], classes: str = "") -> None:
    """The last cell of a short row runs on, and an interval is set small. A row about a metric explains it."""
    meanings = {metric.label: metric.meaning for metric in ALL_METRICS.values()}

    def name(text: str, scope: str) -> None:
        with words(text, tag="th").props(f"scope={scope}"):
            if meanings.get(text):
                words(meanings[text], "meaning", "small")

    with box("scroll"), box(f"figures {classes}", "table"):
        with box(tag="thead"), box(tag="tr"):
            for heading in header:
                name(heading, "col")
        with box(tag="tbody"):
            for first, *cells in rows:
                with box(tag="tr"):
                    name(first, "row")
                    for at, cell in enumerate(cells, 1):
                        found = re.fullmatch(r"([-+<>\d][^(]*) (\([^)]*\)(?:, .*)?)", cell)
                        with words(found[1] if found else cell, tag="td") as made:
                            if found:
                                words(f" {found[2]}", tag="small")
                        if at == len(cells) < len(header) - 1:
                            made.props(f"colspan={len(header) - at}")


def chart(markup: str) -> None:
    """What `volleysim.views.html` made, in which users' text is escaped."""
    ui.html(markup, sanitize=False).classes("chart")


def download_table(name: str, header: Iterable[object], rows: Iterable[Sequence[object]]) -> None:
    content = written("table.xlsx", partial(write_table, header=[*map(str, header)], rows=rows))
    ui.download.content(content, f"{name}.xlsx")


def download_frame(name: str, subject: Saved) -> None:
    ui.download.content(written("table.xlsx", partial(Saved.save, subject)), f"{name}.xlsx")


def uploader(
    text: str,
    suffixes: str,
    take: Callable[[Upload], Awaitable[object]],
    complain: Callable[[str], object],
    *,
    main: bool = False,
) -> None:
    """A button that asks for a file, and shows that it is at work until the file has been taken."""

    async def arrived(event: events.UploadEventArguments) -> None:
        upload = Upload(event.file.name, await event.file.read())
        picker.reset()
        made.set_text(f"Reading {upload.name:.30}…")
        made.disable()
        try:
            await take(upload)
        finally:
            if not made.is_deleted:
                made.set_text(text)
                made.enable()

    def refused() -> None:
        complain(f"That file was not read. It must be {suffixes}, of {MAX_FILE // MEGABYTE} MB at most.")

    picker = ui.upload(auto_upload=True, max_file_size=MAX_FILE, on_upload=arrived, on_rejected=refused)
    picker.classes("unseen").props["accept"] = suffixes
    made = button(text, None, main=main)
    made.on("click", js_handler=f"() => getElement({picker.id}).$refs.qRef.pickFiles()")


def tell(text: str) -> None:
    """A passing message over the page."""
    ui.notify(text, classes="news")


class Boxes(ui.element, component="boxes.js"):
    """Boxes to type in. `show` gives it `groups` for a form, or `columns` and `rows` for a table."""

    def __init__(
        self, edit: Callable[[str, str, str], object], act: Callable[[str, str], object] | None = None
    ) -> None:
        """`edit` is given the box, its text and the spell of typing; `act` the row and what to do with it."""
        super().__init__()
        self.props["answered"] = 0

        def edited(event: events.GenericEventArguments) -> None:
            name, text, number, spell = event.args
            self.show(answered=number)
            edit(str(name), str(text), f"{self.client.id} {spell}")

        self.on("edit", edited)
        if act:
            self.on("act", lambda event: act(*map(str, event.args)))

    def show(self, **content: object) -> None:
        self.props.update(content)
        self.update()
