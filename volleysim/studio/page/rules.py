"""The form for the rules, and the tables of cards."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from volleysim.core.checks import titled
from volleysim.edits.leaves import Leaf
from volleysim.studio import cards, entries
from volleysim.studio.form import NAME, CardRow, CardTable
from volleysim.studio.page import parts
from volleysim.studio.page.parts import Boxes, box, button, words
from volleysim.studio.page.view import LivePage
from volleysim.studio.state import State
from volleysim.studio.transfers import Upload, with_file

_CARDS_A_PAGE = 30


def _edit(view: LivePage, name: str, text: str, typing: str) -> None:
    if leaf := view.state.form.leaf(name):  # Another tab may have taken its card out.
        view.workspace.do(f"the change to {leaf.label}", lambda state: state.typed(name, text), typing)


def _cell(state: State, name: str, leaf: Leaf, help_text: str = "") -> dict[str, object]:
    """Describes a box to the browser."""
    text = entries.text_of(leaf, leaf.value, state.form.labels.titles)
    cell: dict[str, object] = {"id": name, "label": leaf.label, "kind": leaf.kind, "help": help_text, "text": text}
    cell |= {"low": leaf.low, "high": leaf.high, "step": leaf.step, "fixed": not state.form.can_set(leaf)}
    if leaf.optional:
        cell["blank"] = "not set"
    if leaf.kind in ("choice", "flag"):
        spelt = [entries.text_of(leaf, choice) for choice in ((*leaf.choices, None) if leaf.optional else leaf.choices)]
        cell["options"] = {word: word.replace("_", " ") or "not set" for word in spelt}
    if (before := state.before(name)) is None:
        cell["was"] = "new" if leaf.card or leaf.value else ""
    elif before.value != leaf.value:
        cell["was"] = f"was {entries.text_of(leaf, before.value, state.baseline.labels.titles) or 'not set'}"
    if refusal := state.refused.get(name):
        still = f"For now it stays {text.replace('_', ' ') if 'options' in cell else text or 'not set'}."
        cell |= {"text": refusal.text, "problem": f"{parts.sentence(refusal.problem)} {still}"}
    return cell


def _help(view: LivePage, leaf: Leaf) -> str:
    limits = "Set it in a file" if leaf.kind == "other" else entries.limits_of(leaf)
    return view.reword(f"{leaf.help} {limits}." if limits else leaf.help).strip()


def rules_form(view: LivePage) -> None:
    def group(name: str, leaves: list[Leaf]) -> dict[str, object]:
        helps = [_help(view, leaf) for leaf in leaves]
        shared = helps[0] if len(set(helps)) == 1 else ""
        cells = [
            _cell(view.state, leaf.path, leaf, "" if shared else own) for leaf, own in zip(leaves, helps, strict=True)
        ]
        return {"id": name, "cells": cells, "help": shared}

    def show(state: State) -> None:
        boxes.show(groups=[group(*each) for each in state.form.groups.items()])

    boxes = Boxes(partial(_edit, view))
    view.follow(boxes, lambda: view.state, show)
    for field in view.state.game.path_fields:
        if field not in view.state.form.tables:
            _file_button(view, field, view.workspace.announce)


def _file_button(view: LivePage, field: str, complain: Callable[[str], object]) -> None:
    def read(state: State, upload: Upload) -> tuple[State, list[str]]:
        game, warnings = with_file(state.game, field, upload)
        return state.with_cards(game), warnings

    async def take(upload: Upload) -> None:
        with view.refusals(complain):
            state = None
            while state is not view.state:  # An edit meanwhile must not be lost.
                state = view.state
                changed, warnings = await view.read(partial(read, state, upload))
            view.do(f"the upload of {upload.name}", lambda _: changed)
            complain(" ".join(warnings))

    parts.uploader(f"Upload {field.replace('_', ' ')}…", parts.SHEETS, take, complain)


class CardsPanel:
    """A field that holds cards, as a table to edit and add to."""

    def __init__(self, view: LivePage, field: str) -> None:
        self._view, self._field = view, field
        with box("bar"):
            self._name = parts.entry("New card's name", on_change=lambda: self._complain(""))
            self._name.on("keydown.enter", self._add)
            self._like = view.setting(f"{field} like", "Start from", self._starts)
            button("Add card", self._add, main=True).classes("once")
            box("spring")
            self._page = view.setting(f"{field} page", "Showing", self._pages).classes("narrow")
            if field in view.state.game.path_fields:
                _file_button(view, field, self._complain)
            button("Download table", self._download)
        self._complaint = view.complaint()
        view.watch(lambda: list(self._table.columns), self._legend)
        self._boxes = Boxes(partial(_edit, view), self._act)
        view.follow(self._boxes, lambda: (view.state, self._page.value), self._show)

    @property
    def _table(self) -> CardTable:
        return self._view.state.form.tables.get(self._field) or CardTable("", {}, [])

    def _complain(self, text: str) -> None:
        if not self._complaint.is_deleted:
            self._complaint.set_text(text)

    def _starts(self) -> dict[str, str]:
        return {str(card): titled(card) for card in self._table.cards} or {"": "A blank card"}

    def _pages(self) -> dict[int, str]:
        count = len(self._table.cards)
        return {at: f"{at + 1} to {min(at + _CARDS_A_PAGE, count)}" for at in range(0, count or 1, _CARDS_A_PAGE)}

    def _show(self, _: object) -> None:
        table, state = self._table, self._view.state
        shown = list(table.cards)[self._page.value :][:_CARDS_A_PAGE]
        self._page.set_visibility(len(table.cards) > _CARDS_A_PAGE)

        def described(row: CardRow) -> dict[str, object]:
            cells = [
                _cell(state, row.box(name), row.cells[name]) if name in row.cells else {} for name in table.columns
            ]
            return {"key": row.key, "more": bool(row.part), "cells": [*cells, {"acts": _acts(row), "look": "acts"}]}

        rows = [described(row) for row in table.rows if row.card in shown]
        headings = [
            {"label": parts.heading(name), "help": _help(self._view, leaf)} for name, leaf in table.columns.items()
        ]
        self._boxes.show(columns=[*headings, {"label": "" if rows else "There are no cards here yet."}], rows=rows)

    def _act(self, key: str, act: str) -> None:
        form = self._view.state.form
        if not (row := form.row(key)):
            return

        with self._view.refusals(self._complain):
            if act == "add":
                game, removed = cards.with_part(form, self._field, row), ""
            else:
                game, removed = cards.without_row(form.game, self._field, row), key
            what = "the change to" if act == "add" or row.part else "the removal of"
            self._view.do(f"{what} {titled(row.card)}", lambda state: state.changed(game, removed))

    def _add(self) -> None:
        name, like = self._name.value or "", next(iter(self._table.rows_of(self._like.value)), None)
        with self._view.refusals(self._complain):
            game = cards.with_card(self._view.state.form, self._field, name, like)
            self._view.do(f"the new card {name}", lambda state: state.changed(game))
            self._name.set_value("")
            self._page.set_value(max(self._pages()))

    def _legend(self) -> None:
        columns = self._table.columns.items()
        with box(tag="details"):
            words("What the columns mean", tag="summary")
            words(self._view.reword(self._table.help), "note")
            if meanings := [(parts.heading(name), _help(self._view, leaf)) for name, leaf in columns if name != NAME]:
                parts.table(["Column", "Meaning"], meanings, "prose")

    def _download(self) -> None:
        """The columns are named as paths name them, which is how a roster file names them too."""
        names = list(self._table.columns) or [NAME]
        rows = [[titled(row.card), *(_exported(row.cells.get(name)) for name in names[1:])] for row in self._table.rows]
        parts.download_table(self._view.file_name(self._field), names, rows)


def _acts(row: CardRow) -> list[dict[str, str]]:
    card, part = titled(row.card), row.parts.rpartition(".")[2].replace("_", " ").removesuffix("s")
    if row.part:
        return [{"id": "remove", "text": f"Remove {part}", "label": f"Remove {card}'s {part} {row.part + 1}"}]
    add = [{"id": "add", "text": f"Add {part}", "label": f"Add {part} to {card}"}] if row.parts else []
    return [*add, {"id": "remove", "text": "Remove", "label": f"Remove {card}"}]


def _exported(leaf: Leaf | None) -> object:
    return leaf and (leaf.value if isinstance(leaf.value, int | float) else entries.text_of(leaf, leaf.value))
