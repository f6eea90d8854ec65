"""The pieces that every panel is made of. Whatever they are given is shown as text, never as markup."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from nicegui import events, ui

from volleysim.analysis import ALL_METRICS
from volleysim.files.tables import write_table
from volleysim.files.text import MAX_FILE, MEGABYTE
from volleysim.studio.transfers import Upload, written

SHEETS = ".csv, .tsv, .txt, .xlsx, .ods, .xls"
_METRIC_NAMES = re.compile(r"\b(" + "|".join(name for name in ALL_METRICS if "_" in name) + r")\b")


def box(classes: str = "", tag: str = "div") -> ui.element:
    return ui.element(tag).classes(classes)


def words(text: str, classes: str = "", tag: str = "p") -> ui.element:
    element = ui.label(text).classes(classes)
    element.tag = tag
    return element


def sentence(text: str) -> str:
    """With a capital, unless it starts with the name of a file or a field."""
    return text[:1].upper() + text[1:] if text.partition(" ")[0].replace("'", "").isalpha() else text


def heading(path: str) -> str:
    return path.replace("_", " ").replace(".", " ").capitalize()


def plainly(text: str) -> str:
    """With a metric's label in place of a name such as `first_seat`."""
    return _METRIC_NAMES.sub(lambda name: ALL_METRICS[name[0]].label.lower(), text)


def problem(text: str) -> None:
    words(sentence(text), "problem").props("role=alert")


def notes(texts: Iterable[str]) -> None:
    if joined := " ".join(filter(None, texts)):
        words(joined, "note")


def button(text: str, act: Callable[..., Any] | None, *, main: bool = False, label: str = "") -> ui.button:
    """`label` is what a screen reader says, where several buttons have one text."""
    made = ui.button(text, on_click=act, color=None).props("flat dense no-caps :ripple=false")
    if label:
        made.props["aria-label"] = label
    return made.classes("action main" if main else "action")


def chooser(label: str, options: Mapping[Any, str], **more: Any) -> ui.select:
    return ui.select(dict(options), label=label, **more).props("dense outlined options-dense stack-label")


def entry(label: str, **more: Any) -> ui.input:
    return ui.input(label, **more).props("dense outlined stack-label hide-bottom-space no-error-icon")


def table(header: Sequence[str], rows: Iterable[Sequence[str]], classes: str = "") -> None:
    """The last cell of a short row runs on. An interval in brackets is set small."""
    with box("scroll"), box(f"figures {classes}", "table"):
        with box(tag="thead"), box(tag="tr"):
            for heading in header:
                words(heading, tag="th").props("scope=col")
        with box(tag="tbody"):
            for first, *cells in rows:
                with box(tag="tr"):
                    words(first, tag="th").props("scope=row")
                    for at, cell in enumerate(cells, 1):
                        found = re.fullmatch(r"([-+<>\d]\S*) (\([^)]*\)(?:, .*)?)", cell)
                        with words(found[1] if found else cell, tag="td") as made:
                            if found:
                                words(f" {found[2]}", tag="small")
                        if at == len(cells) < len(header) - 1:
                            made.props(f"colspan={len(header) - at}")


def chart(markup: str) -> None:
    """What `volleysim.views.html` made, in which users' text is escaped."""
    ui.html(markup, sanitize=False).classes("chart")


def download_table(name: str, header: Sequence[Any], rows: Iterable[Sequence[object]]) -> None:
    content = written("table.xlsx", partial(write_table, header=[*map(str, header)], rows=rows))
    ui.download.content(content, f"{name}.xlsx")


def download_frame(name: str, subject: Any) -> None:
    frame = subject.to_frame()
    frame = frame.reset_index(drop=frame.index.dtype.kind == "i" and not frame.index.name, allow_duplicates=True)
    download_table(name, frame.columns, frame.astype(object).values.tolist())


def uploader(text: str, suffixes: str, take: Callable[[Upload], Awaitable[None] | None], *, main: bool = False) -> None:
    """A button that asks for a file."""

    async def arrived(event: events.UploadEventArguments) -> None:
        upload = Upload(event.file.name, await event.file.read())
        picker.reset()
        if asyncio.iscoroutine(taking := take(upload)):
            await taking

    def refused() -> None:
        tell(f"That file was not read. It must be {suffixes}, of {MAX_FILE // MEGABYTE} MB at most.", trouble=True)

    picker = ui.upload(auto_upload=True, max_file_size=MAX_FILE, on_upload=arrived, on_rejected=refused)
    picker.classes("unseen").props["accept"] = suffixes
    button(text, None, main=main).on("click", js_handler=f"() => getElement({picker.id}).$refs.qRef.pickFiles()")


def tell(text: str, *, trouble: bool = False) -> None:
    """A message over the page. Trouble stays until it is closed."""
    stay: dict[str, Any] = {"timeout": 0, "close_button": "Close", "multi_line": True} if trouble else {}
    ui.notify(text, classes="trouble" if trouble else "news", **stay)


class Boxes(ui.element, component="boxes.js"):
    """Boxes to type in. `show` gives it `groups` for a form, or `columns` and `rows` for a table."""

    def __init__(self, edit: Callable[[str, str], object], act: Callable[[str], object] = str) -> None:
        super().__init__()
        self.props["answered"] = 0

        def edited(event: events.GenericEventArguments) -> None:
            name, text, number = event.args
            self.show(answered=number)
            edit(str(name), str(text))

        self.on("edit", edited).on("act", lambda event: act(str(event.args)))

    def show(self, **content: Any) -> None:
        self.props.update(content)
        self.update()
