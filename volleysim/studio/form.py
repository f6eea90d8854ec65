"""The rules laid out for editing: groups of single values, and a table for each field that holds cards.

A row keeps its key through renames and removals, so what is typed in a box lands where it was typed.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import NamedTuple, get_args

from pydantic import BaseModel

from volleysim.analysis import ALL_METRICS
from volleysim.core.checks import titled
from volleysim.core.game import Game
from volleysim.edits import paths
from volleysim.edits.labels import Labels
from volleysim.edits.leaves import Leaf, fields_of, leaves

NAME = "name"
_keys = map(str, count())


class CardRow(NamedTuple):
    """A card or, where a card has a list of parts such as effects, the card's first part or a further one."""

    card: str
    #: By column.
    cells: dict[str, Leaf]
    #: The path of the card's list of parts, and this row's place in it.
    parts: str = ""
    part: int = 0
    key: str = ""

    def box(self, column: str) -> str:
        return f"{self.key} {column}"


@dataclass
class CardTable:
    help: str
    #: By name.
    cards: dict[str, object]
    rows: list[CardRow]

    @cached_property
    def columns(self) -> dict[str, Leaf]:
        """Each with one of its cells."""
        fullest_first = sorted(self.rows, key=lambda row: -len(row.cells))
        return {name: leaf for row in fullest_first for name, leaf in row.cells.items()}

    def rows_of(self, card: str) -> list[CardRow]:
        return [row for row in self.rows if row.card == card]


class Form:
    """Rows have their keys from the `earlier` form, but for the one `removed`. Unchanged cards are not read again."""

    def __init__(self, game: Game, earlier: Form | None = None, removed: str = "") -> None:
        self.game = game
        self.labels = Labels(game, {name: metric.label for name, metric in ALL_METRICS.items()})
        #: Both by field.
        self.tables = {name: CardTable(about, cards, []) for name, about, cards in _card_fields(game)}
        older = {name: earlier.tables.get(name) if earlier else None for name in self.tables}
        known = {(name, card) for name, table in self.tables.items() for card in _unchanged(table, older[name])}
        found: dict[tuple[str, str], list[Leaf]] = defaultdict(list)
        self.groups: dict[str, list[Leaf]] = {}
        for leaf in leaves(game, known):
            if leaf.field in self.tables:
                found[leaf.field, leaf.card].append(leaf)
            else:
                self.groups.setdefault(leaf.field, []).append(leaf)
        for name, table in self.tables.items():
            old = older[name] or CardTable("", {}, [])
            for title, was in _former_names(list(table.cards), list(old.cards)).items():
                before = [row for row in old.rows_of(was) if row.key != removed]
                rows = before if (name, title) in known else _rows(game, name, title, table, found[name, title])
                keys = iter([row.key for row in before])
                table.rows += [row._replace(key=next(keys, "") or next(_keys)) for row in rows]
        self._loose = {leaf.path: leaf for group in self.groups.values() for leaf in group}
        self._rows = {row.key: row for table in self.tables.values() for row in table.rows}

    def leaf(self, box: str) -> Leaf | None:
        """What a box holds. Outside the tables, a box is known by its path."""
        key, _, column = box.partition(" ")
        return self._rows[key].cells.get(column) if key in self._rows else self._loose.get(box)

    def row(self, key: str) -> CardRow | None:
        return self._rows.get(key)

    def boxes(self) -> Iterator[tuple[str, Leaf]]:
        yield from self._loose.items()
        yield from ((row.box(column), leaf) for row in self._rows.values() for column, leaf in row.cells.items())

    def can_set(self, leaf: Leaf) -> bool:
        """The browser may not set what names a file, or what has no plain form."""
        return leaf.kind != "other" and leaf.path not in self.game.path_fields

    def shows(self, game: Game) -> bool:
        """Whether these are its rules, down to the letter case of their cards' names."""
        spelt = [titled(card) for _, _, cards in _card_fields(game) for card in cards]
        return game == self.game and spelt == [titled(card) for table in self.tables.values() for card in table.cards]


def _card_fields(game: Game) -> Iterator[tuple[str, str, dict[str, object]]]:
    """Each field that holds cards, with its help and its cards by name."""
    values = paths.parts_of(game)
    for key, info in fields_of(game).items():
        named = any(NAME in each.model_fields for each in _card_types(info.annotation))
        if paths.holds_cards(values[key]) or (named and values[key] == ()):
            cards = paths.parts_of(values[key])
            by_name = {name: cards[at] for name, at in paths.names_of(values[key], cards).items()}
            yield key.removesuffix("_"), info.description or "", by_name


def _card_types(annotation: object) -> Iterator[type[BaseModel]]:
    for inner in get_args(annotation):
        yield from [inner] if isinstance(inner, type) and issubclass(inner, BaseModel) else _card_types(inner)


def _unchanged(table: CardTable, older: CardTable | None) -> list[str]:
    before = {titled(name): card for name, card in older.cards.items()} if older else {}
    return [name for name, card in table.cards.items() if before.get(titled(name)) == card]


def _former_names(now: Sequence[str], before: Sequence[str]) -> dict[str, str]:
    """By card, the name that it had: its own, unless it is the only one that differs, which is a rename."""
    differing = [(new, old) for new, old in zip(now, before, strict=False) if new != old]
    renamed = dict(differing) if len(now) == len(before) and len(differing) == 1 else {}
    return {name: renamed.get(name, name) for name in now}


def _rows(game: Game, field: str, name: str, table: CardTable, found: list[Leaf]) -> list[CardRow]:
    card, start = table.cards[name], f"{field}.{name}."
    # A card that has its name from its table's key cannot be renamed.
    kind = "other" if isinstance(paths.value_at(game, field), Mapping) else "text"
    first = {NAME: Leaf(start + NAME, titled(name), kind, f"{titled(name)}'s name", "", None, None, 1, (), False, name)}
    own = {leaf.path.removeprefix(start): leaf for leaf in found}
    values, infos = paths.parts_of(card), fields_of(card) if isinstance(card, BaseModel) else {}
    listed = (key for key, info in infos.items() if any(_card_types(info.annotation)))
    if not (inner := next((key for key in listed if isinstance(values[key], tuple)), "")):
        return [CardRow(name, first | own)]
    rows = [CardRow(name, {} if at else first, start + inner, at) for at in range(len(values[inner]) or 1)]
    for row, part in zip(rows, values[inner], strict=False):
        which = f" {row.part + 1}" if len(rows) > 1 else ""
        for leaf in leaves(part):
            label = f"{titled(name)}'s {leaf.label.lower()}{which}"
            row.cells[leaf.path] = replace(leaf, path=f"{row.parts}.{row.part}.{leaf.path}", label=label, card=name)
    first |= {key: leaf for key, leaf in own.items() if keys_of(card, key)[0] != inner}
    return rows


def keys_of(rules: object, path: str) -> paths.Keys:
    """The way down to what a path or a shortcut names."""
    return next(iter(paths.locate(rules, path).values))
