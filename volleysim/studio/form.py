"""The rules laid out for editing: groups of single values, and a table for each field that holds cards."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, get_args

from pydantic import BaseModel

from volleysim.core.checks import plain_name
from volleysim.core.errors import InputError, RulesError
from volleysim.core.game import Game, one_set
from volleysim.edits import paths
from volleysim.edits.leaves import Leaf, fields_of, leaves
from volleysim.edits.paths import SETS
from volleysim.edits.words import titled

NAME = "name"


@dataclass
class Row:
    """A card or, where a card has a list of parts such as effects, the card's first part or a further one."""

    card: str
    #: By column.
    cells: dict[str, Leaf] = field(default_factory=dict)
    #: The path of the card's list of parts, and this row's place in it if it has one.
    parts: str = ""
    part: int | None = None


@dataclass
class CardTable:
    field: str
    help: str
    rows: list[Row]

    @property
    def columns(self) -> dict[str, Leaf]:
        """Each with one of its cells."""
        fullest_first = sorted(self.rows, key=lambda row: -len(row.cells))
        return {name: leaf for row in fullest_first for name, leaf in row.cells.items()}

    @property
    def cards(self) -> list[str]:
        return list(dict.fromkeys(row.card for row in self.rows))


@dataclass
class Form:
    #: By field.
    groups: dict[str, list[Leaf]]
    tables: dict[str, CardTable]
    #: By path, all that the browser may set. What names a file, or has no plain form, is not here.
    editable: dict[str, Leaf]


#: Each card as it was last seen, with its rows, by the game's class, the field and the card's name.
_laid_out: dict[tuple[type, str, str], tuple[Any, list[Row]]] = {}


@lru_cache(maxsize=8)
def form_of(game: Game) -> Form:
    kind: type[Game] = type(one_set(game))
    found: dict[str, list[Leaf]] = defaultdict(list)
    for leaf in leaves(_without_known_cards(one_set(game))):
        found[leaf.field].append(replace(leaf, value=paths.value_at(game, SETS)) if leaf.path == SETS else leaf)
    groups, tables = {}, {}
    for key, info in fields_of(game).items():
        name, value = key.removesuffix("_"), paths.parts_of(game)[key]
        named = any(NAME in each.model_fields for each in _card_types(info.annotation))
        if paths.holds_cards(value) or (named and value == ()):
            tables[name] = CardTable(name, info.description or "", [])
            for title, card in _cards(value).items():
                own = [leaf for leaf in found[name] if leaf.card == title]
                if own or not _is_known(kind, name, title, card):
                    _laid_out[kind, name, title] = card, _rows(name, title, card, own, isinstance(value, Mapping))
                tables[name].rows += _laid_out[kind, name, title][1]
        elif found[name]:
            groups[name] = found[name]
    cells = [leaf for table in tables.values() for row in table.rows for leaf in row.cells.values()]
    every, files = [*(leaf for group in groups.values() for leaf in group), *cells], kind.path_fields
    return Form(groups, tables, {leaf.path: leaf for leaf in every if leaf.kind != "other" and leaf.path not in files})


def _is_known(kind: type, table: str, name: str, card: Any) -> bool:
    return bool(_laid_out.get((kind, table, name), [None])[0] == card)


def _without_known_cards(game: Game) -> Game:
    """Listing the values of a large roster takes seconds, and an edit changes one card at most."""
    kind, lean = type(game), game
    for table, cards in game:
        if isinstance(cards, tuple) and paths.holds_cards(cards):
            new = tuple(card for card in cards if not _is_known(kind, table, card.name, card))
            leaner = kind.model_construct(None, **dict(lean) | {table: new})
            if paths.table_keys_of(leaner) == paths.table_keys_of(game):  # A deck may list the cards.
                lean = leaner
    return lean


def _card_types(annotation: Any) -> Iterator[type[BaseModel]]:
    for inner in get_args(annotation):
        yield from [inner] if isinstance(inner, type) and issubclass(inner, BaseModel) else _card_types(inner)


def _cards(value: Any) -> dict[str, Any]:
    parts = paths.parts_of(value)
    return {name: parts[key] for name, key in paths.names_of(value, parts).items()}


def _rows(table: str, name: str, card: Any, found: list[Leaf], keyed: bool) -> list[Row]:
    """A card that is `keyed` has its name from its table, and so cannot be renamed."""
    start, first, label = f"{table}.{name}.", Row(name), f"{titled(name)}'s name"
    kind = "other" if keyed else "text"
    first.cells[NAME] = Leaf(start + NAME, titled(name), kind, label, "", None, None, 1, (), False, name)
    own = {leaf.path.removeprefix(start): leaf for leaf in found}
    infos = fields_of(card) if isinstance(card, BaseModel) else {}
    listed = (key for key, info in infos.items() if any(_card_types(info.annotation)))
    if not (inner := next((key for key in listed if isinstance(getattr(card, key), tuple)), "")):
        first.cells |= own
        return [first]
    first.parts = start + inner
    rows = [first, *(Row(name, parts=first.parts) for _ in getattr(card, inner)[1:])]
    for at, (row, part) in enumerate(zip(rows, getattr(card, inner), strict=False)):
        row.part, which = at, f" {at + 1}" * (len(rows) > 1)
        for leaf in leaves(part):
            label = f"{titled(name)}'s {leaf.label.lower()}{which}"
            row.cells[leaf.path] = replace(leaf, path=f"{first.parts}.{at}.{leaf.path}", label=label, card=name)
    first.cells |= {key: leaf for key, leaf in own.items() if _first_field(card, key) != inner}
    return rows


def _first_field(card: Any, path: str) -> Any:
    return next(iter(paths.locate(card, path).values))[0]


def with_card(game: Game, table: str, name: str, like: str | None) -> Game:
    """With a new card: a copy of `like`, or a blank one."""
    if not (name := name.strip()):
        raise InputError("Give the new card a name.")
    cards = paths.value_at(game, table)
    fields = {} if like is None else paths.parts_of(_cards(cards)[like])
    if not isinstance(cards, Mapping):
        return game.replace(**{table: (*cards, fields | {NAME: name})})
    if name in cards:
        raise InputError(f'There is already a card called "{name}".')
    return game.replace(**{table: {**cards, name: fields}})


def without_card(game: Game, table: str, name: str) -> Game:
    return game.replace(**{f"{table}.{name}": None}, **counts_of(game, table, name, None))


def counts_of(game: Game, table: str, name: str, new_name: str | None) -> dict[str, Any]:
    """The changes to any table that counts a card, such as a deck, when the card is renamed or taken out."""
    changes: dict[str, Any] = {}
    for key, counts in paths.parts_of(game).items():
        if key != table and isinstance(counts, Mapping) and name in counts:
            changes[key] = {card: count for card, count in counts.items() if card != name}
            changes[key] |= {plain_name(new_name): counts[name]} if new_name else {}
    return changes


def with_part(game: Game, path: str) -> Game:
    """With one more part in a card's list, to be edited: the first of any card's parts that the rules allow there."""
    rows = form_of(game).tables[path.partition(".")[0]].rows
    own = paths.value_at(game, path)
    known = [part for row in rows if row.part == 0 for part in paths.value_at(game, row.parts)]
    *others, last = [part for part in known if part not in own] or [*own[-1:]] or [{}]
    for part in others:
        with suppress(RulesError):
            return game.replace(**{path: (*own, part)})
    return game.replace(**{path: (*own, last)})
