"""The form for the rules, and the tables of cards."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from volleysim.core.errors import VolleysimError
from volleysim.core.game import Game, one_set
from volleysim.edits.leaves import Leaf
from volleysim.edits.words import titled
from volleysim.studio import entries, form
from volleysim.studio.desk import Desk
from volleysim.studio.form import CardTable, Row, form_of
from volleysim.studio.page import parts
from volleysim.studio.page.parts import Boxes, box, button, words
from volleysim.studio.page.view import View
from volleysim.studio.transfers import Upload, with_file

_BLANK = ""
_CARDS_A_PAGE = 30


def _edits(desk: Desk) -> object:
    return desk.game, desk.baseline, dict(desk.refused)


class _Cells:
    """Describes boxes to the browser."""

    def __init__(self, desk: Desk) -> None:
        self._desk, self._editable, self._before = desk, form_of(desk.game).editable, form_of(desk.baseline).editable

    def of(self, leaf: Leaf, help_text: str = "") -> dict[str, Any]:
        cell: dict[str, Any] = {"id": leaf.path, "label": leaf.label, "kind": leaf.kind, "help": help_text}
        cell |= {"text": entries.text_of(leaf, leaf.value), "low": leaf.low, "high": leaf.high, "step": leaf.step}
        cell |= {"blank": "not set" * leaf.optional, "fixed": leaf.path not in self._editable}
        if leaf.kind in ("choice", "flag"):
            spelt = [entries.text_of(leaf, choice) for choice in [*leaf.choices, *[None] * leaf.optional]]
            cell["options"] = {word: word.replace("_", " ") or "not set" for word in spelt}
        if (old := self._before.get(leaf.path, leaf).value) != leaf.value:
            cell["was"] = f"was {entries.text_of(leaf, old) or 'not set'}"
        if refusal := self._desk.refused.get(leaf.path):
            cell |= {"text": refusal.text, "problem": _labelled(refusal.problem, leaf)}
        return cell


def _labelled(problem: str, leaf: Leaf) -> str:
    """A complaint about one value starts with its path, where the page has its label."""
    problem = problem.removeprefix(f"{leaf.field}.{leaf.card}: ")
    subject, must, rest = problem.partition(" must ")
    is_own = must and " " not in subject and set(re.findall(r"[^\W\d]+", subject)) <= set(re.split(r"\W", leaf.path))
    return f"{leaf.label}{must}{rest}" if is_own else parts.sentence(problem)


def _help(leaf: Leaf) -> str:
    limits = "Set it in a file" if leaf.kind == "other" else entries.limits_of(leaf)
    return f"{leaf.help} {limits}{'.' * bool(limits)}".strip()


def rules_form(view: View) -> None:
    desk = view.desk

    def group(name: str, leaves: list[Leaf]) -> dict[str, Any]:
        shared = len(set(map(_help, leaves))) == 1
        cells = [_Cells(desk).of(leaf, "" if shared else _help(leaf)) for leaf in leaves]
        return {"id": name, "cells": cells, "help": _help(leaves[0]) * shared}

    def show(_: object) -> None:
        boxes.show(groups=[group(*each) for each in form_of(desk.game).groups.items()])

    boxes = Boxes(desk.edit)
    view.follow(boxes, partial(_edits, desk), show)
    for field in one_set(desk.game).path_fields:
        if field not in form_of(desk.game).tables:
            _file_button(view, field, lambda text: parts.tell(text, trouble=True) if text else None)


def _file_button(view: View, field: str, complain: Callable[[str], object]) -> None:
    async def take(upload: Upload) -> None:
        try:
            game = None
            while game is not view.desk.game:  # An edit meanwhile must not be lost.
                game = view.desk.game
                changed, warnings = await asyncio.to_thread(with_file, game, field, upload)
        except VolleysimError as error:
            complain(str(error))
        else:
            complain(" ".join(warnings))
            view.desk.take(changed)

    parts.uploader(f"Upload {field.replace('_', ' ')}…", parts.SHEETS, take)


class CardsPanel:
    """A field that holds cards, as a table to edit and add to."""

    def __init__(self, view: View, field: str) -> None:
        self._view, self._desk, self._field = view, view.desk, field
        self._acts: dict[str, Callable[[Game], Game]] = {}
        self._trouble = ""
        with box("bar"):
            self._name = parts.entry("New card's name").on("keydown.enter", self._add)
            self._like = parts.chooser("Start from", {})
            button("Add card", self._add, main=True)
            box("spring")
            self._page = parts.chooser("Showing", {0: ""}, value=0, on_change=self._show).classes("narrow")
            if field in one_set(self._desk.game).path_fields:
                _file_button(view, field, self._complain)
            button("Download table", self._download)
        view.watch(lambda: self._trouble, lambda: parts.problem(self._trouble) if self._trouble else None)
        self._boxes = Boxes(self._desk.edit, self._act)
        view.follow(self._boxes, partial(_edits, self._desk), self._show)
        words(self._table.help, "note")
        view.watch(lambda: list(self._table.columns), self._legend)

    @property
    def _table(self) -> CardTable:
        return form_of(self._desk.game).tables.get(self._field) or CardTable(self._field, "", [])

    def _show(self, _: object) -> None:
        table, self._acts = self._table, {}
        columns, count = table.columns, len(table.cards)
        pages = {at: f"{at + 1} to {min(at + _CARDS_A_PAGE, count)}" for at in range(0, count or 1, _CARDS_A_PAGE)}
        self._page.set_options(pages, value=min(self._page.value, max(pages)))
        self._page.set_visibility(len(pages) > 1)
        shown = table.cards[self._page.value :][:_CARDS_A_PAGE]
        rows = [
            {
                "more": bool(row.part),
                "cells": [*self._cells(row, columns), {"acts": self._row_acts(row), "look": "acts"}],
            }
            for row in table.rows
            if row.card in shown
        ]
        headings = [{"label": parts.heading(name), "help": _help(leaf)} for name, leaf in columns.items()]
        self._boxes.show(columns=[*headings, {"label": "" if rows else "There are no cards here yet."}], rows=rows)
        starts = {card: titled(card) for card in table.cards} or {_BLANK: "A blank card"}
        keep = self._like.value in starts
        self._like.set_options(starts, value=self._like.value if keep else next(iter(starts)))

    def _cells(self, row: Row, columns: dict[str, Leaf]) -> list[dict[str, Any]]:
        cells = _Cells(self._desk)
        return [cells.of(row.cells[name]) if name in row.cells else {} for name in columns]

    def _row_acts(self, row: Row) -> list[dict[str, str]]:
        card, part = titled(row.card), row.parts.rpartition(".")[2].replace("_", " ").removesuffix("s")
        acts: list[tuple[str, str, Callable[[Game], Game]]] = []
        if row.parts and not row.part:
            acts.append((f"Add {part}", f"Add {part} to {card}", partial(form.with_part, path=row.parts)))
        if not row.part:
            acts.append(("Remove", f"Remove {card}", partial(form.without_card, table=self._field, name=row.card)))
        else:
            without = {f"{row.parts}.{row.part}": None}
            acts.append(
                (f"Remove {part}", f"Remove {card}'s {part} {row.part + 1}", lambda game: game.replace(**without))
            )
        self._acts |= {label: act for _, label, act in acts}
        return [{"id": label, "text": text, "label": label} for text, label, _ in acts]

    def _act(self, name: str) -> None:
        if name in self._acts:
            self._try(self._acts[name])

    def _add(self) -> None:
        if self._try(partial(form.with_card, table=self._field, name=self._name.value, like=self._like.value or None)):
            self._name.set_value("")
            self._page.set_value(max(self._page.options))

    def _try(self, change: Callable[[Game], Game]) -> bool:
        try:
            game, self._trouble = change(self._desk.game), ""
        except VolleysimError as error:
            self._complain(str(error))
            return False
        self._desk.take(game)
        return True

    def _complain(self, text: str) -> None:
        self._trouble = text
        self._desk.tell()

    def _legend(self) -> None:
        if explained := [
            (parts.heading(name), _help(leaf)) for name, leaf in self._table.columns.items() if _help(leaf)
        ]:
            with box(tag="details"):
                words("What the columns mean", tag="summary")
                parts.table(["Column", "Meaning"], explained, "prose")

    def _download(self) -> None:
        """The columns are named as paths name them, which is how a roster file names them too."""
        names = list(self._table.columns) or [form.NAME]
        rows = [[titled(row.card), *(_exported(row.cells.get(name)) for name in names[1:])] for row in self._table.rows]
        parts.download_table(self._view.file_name(self._field), names, rows)


def _exported(leaf: Leaf | None) -> object:
    return leaf and (leaf.value if isinstance(leaf.value, int | float) else entries.text_of(leaf, leaf.value))
