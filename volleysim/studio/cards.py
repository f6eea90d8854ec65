"""Adding, renaming and removing cards, and their parts."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

from volleysim.core.checks import plain_name
from volleysim.core.errors import InputError, RulesError
from volleysim.core.game import Game
from volleysim.edits import paths
from volleysim.studio.form import NAME, CardRow, Form


def with_card(form: Form, table: str, name: str, like: CardRow | None) -> Game:
    """With a new card: a copy of `like`, or a blank one."""
    if not (name := name.strip()):
        raise InputError("Give the new card a name.")
    cards, by_name = paths.value_at(form.game, table), form.tables[table].cards
    if plain_name(name) in map(plain_name, by_name):
        raise InputError(f'There is already a card called "{name}".')
    fields = paths.parts_of(by_name[like.card]) if like else {}
    more = {**cards, name: fields} if isinstance(cards, Mapping) else (*cards, fields | {NAME: name})
    return form.game.replace(**{table: more})


def without_row(game: Game, table: str, row: CardRow) -> Game:
    """Without the card or, if the row is a further part of it, without that part."""
    if row.part:
        return game.replace(**{f"{row.parts}.{row.part}": None})
    return game.replace(**{f"{table}.{row.card}": None}, **mentions(game, table, row.card, None))


def with_part(form: Form, table: str, row: CardRow) -> Game:
    """With one more part on a card, to be edited: the first of any card's parts that the rules allow there."""
    game, own = form.game, paths.value_at(form.game, row.parts)
    known = [part for each in form.tables[table].rows if not each.part for part in paths.value_at(game, each.parts)]
    *others, last = [part for part in known if part not in own] or [*own[-1:]] or [{}]
    for part in others:
        with suppress(RulesError):
            return game.replace(**{row.parts: (*own, part)})
    return game.replace(**{row.parts: (*own, last)})


def mentions(game: Game, table: str, name: str, new_name: str | None) -> dict[str, object]:
    """The changes to the fields that count or list a card, such as a deck or fixed hands, if it is renamed or goes."""

    def relisted(value: object) -> object:
        if type(value) is not tuple:
            return value
        return tuple(new_name if item == name else relisted(item) for item in value if new_name or item != name)

    changes: dict[str, object] = {}
    for key, value in paths.parts_of(game).items():
        if key != table and isinstance(value, Mapping) and name in value:
            counts = {card: count for card, count in value.items() if card != name}
            changes[key] = counts | {plain_name(new_name): value[name]} if new_name else counts
        elif key != table and relisted(value) != value:
            changes[key] = relisted(value)
    return changes
