"""Dotted paths, which name any part of any rules: `deck.ouch`, `start.1`, `roster.Thunder Tiger.hit`.

A path goes through fields, a table's keys, the names of a list's cards, and a list's places, counted from 0.
Letter case and spacing do not matter. Every game also has `sets`.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from difflib import get_close_matches
from functools import lru_cache
from itertools import combinations
from typing import Any, NamedTuple, TypeAlias

from pydantic import BaseModel

from volleysim.core.checks import plain_name
from volleysim.core.errors import InputError, RulesError, under, unknown
from volleysim.core.fields import Rules
from volleysim.core.game import Game, one_set
from volleysim.core.upward import best_of

SETS, MAX_SETS = "sets", 25
#: The way down to one value: fields, keys and indexes.
Keys: TypeAlias = tuple[Any, ...]


class Place(NamedTuple):
    #: In the package's spelling.
    path: str
    #: What it stands for, with the value there. A shortcut may stand for several, and a new entry holds None.
    values: dict[Keys, Any]


def value_at(rules: BaseModel, path: str) -> Any:
    """The value that `path` names. Where it stands for several that differ, a tuple of them."""
    first, *others = locate(rules, path).values.values()
    return first if all(other == first for other in others) else (first, *others)


def checked_paths(rules: BaseModel, paths: Iterable[str]) -> list[str]:
    """Each path in the package's spelling, if they all exist and no two name the same value."""
    places = [locate(rules, path) for path in paths]
    for pair in combinations(places, 2):
        whole, part = sorted(pair, key=lambda place: len(place.path))
        if whole.path == part.path:
            raise InputError("is given twice.", field=whole.path, advice="List its values together.")
        if any(one[: len(other)] == other[: len(one)] for one in whole.values for other in part.values):
            raise InputError(f'"{part.path}" is a part of "{whole.path}".', advice="Vary one or the other.")
    return [place.path for place in places]


def edited(rules: BaseModel, changes: Mapping[str, object]) -> Any:
    """`rules` with a new value at each path, all checked together.

    A card is added by giving its fields at its name, and taken out by giving None.
    """
    whole = {keys: changes[path] for path in changes if "." not in path for keys in locate(rules, path).values}
    parts: dict[str, Any] = {path: value for path, value in changes.items() if "." in path}
    for path in [path for path, value in parts.items() if isinstance(value, Mapping) or is_card(value)]:
        field, _, name = path.partition(".")
        keys, cards = next(iter(locate(rules, field).values.items()))
        if _lacks_card(cards, name) and isinstance(so_far := whole.get(keys, cards), tuple | list):
            card = parts.pop(path)
            whole[keys] = (*so_far, card if is_card(card) else {"name": name, **card})
    entered = {_simple(path.partition(".")[0]) for path in parts}
    for keys in [keys for keys in whole if _simple(keys[0]) in entered]:
        if not isinstance(whole[keys], Mapping):  # A roster's file, or a card that is given by name, is read first.
            return edited(_rebuilt(rules, whole, ""), parts)
        for path in [path for path in parts if _simple(path.partition(".")[0]) == _simple(keys[0])]:
            entries = locate(whole[keys], path.partition(".")[2], keys[0]).values
            whole[keys] = _rebuilt(whole[keys], dict.fromkeys(entries, parts.pop(path)), keys[0])
    return _rebuilt(rules, whole | {keys: parts[path] for path in parts for keys in locate(rules, path).values}, "")


def _lacks_card(cards: object, name: str) -> bool:
    if not isinstance(cards, tuple | list) or (cards and not holds_cards(cards)):
        return False
    return _leading_name(name, [*(card.name for card in cards), *map(str, range(len(cards)))])[0] is None


def locate(node: object, path: str, above: str = "", keys: Iterable[object] = ()) -> Place:
    """Find `path` below `node`, which is at `above`. If it is a table, it may also have these `keys`."""
    if not isinstance(path, str):
        raise InputError(f'a path is text such as "deck.ouch", not {path!r}.')
    parts = parts_of(node, keys)
    if not parts and not isinstance(node, Mapping | tuple | list):
        kind = "is not set" if node is None else "is not a table"
        raise RulesError(f'{kind}, so it has no entry "{path}".', field=above, usage=f"Set it whole, as in {above}=….")
    names, shortcuts = names_of(node, parts), shortcuts_of(node)
    name, rest = _leading_name(path, [*names, *shortcuts])
    if name is None:
        name, rest = _leading_name(path, list(names := {str(key): key for key in parts}))  # A card, by its place.
    if name is None:
        return _new_entry(node, path, above, [*names_of(node, parts), *shortcuts])
    here = f"{above}.{name}".lstrip(".")
    if name not in names:
        found = [locate(node, target if rest is None else f"{target}.{rest}", above) for target in shortcuts[name]]
        here += "" if rest is None else f".{plain_name(rest)}"
        return Place(here, {key: value for place in found for key, value in place.values.items()})
    key = names[name]
    if rest is None:
        return Place(here, {(key,): parts[key]})
    below = locate(parts[key], rest, here, table_keys_of(node).get(key, ()))
    return Place(below.path, {(key, *more): value for more, value in below.values.items()})


def _leading_name(path: str, names: list[str]) -> tuple[str | None, str | None]:
    """The longest of `names` that `path` starts with, since a card's name may hold dots, and what follows it."""
    if path in names:
        return path, None
    words, known = path.split("."), {_simple(name): name for name in names}
    for count in range(min(len(words), 1 + max((name.count(".") for name in names), default=0)), 0, -1):
        typed = ".".join(words[:count])
        if (name := typed if typed in names else known.get(_simple(typed))) is not None:
            return name, ".".join(words[count:]) if words[count:] else None
    return None, None


def _new_entry(node: object, path: str, above: str, names: list[str]) -> Place:
    """A key that a table lacks, unless it looks like a slip of the pen. The table's own check has the last word."""
    typed, dot, _ = path.partition(".")
    if isinstance(node, Mapping) and typed.strip() and not dot:
        name = plain_name(typed)
        alike = [known for known in names if re.sub(r"\D", "", known) == re.sub(r"\D", "", name)]
        if not get_close_matches(name, alike, 1, 0.85):
            number = name.isdecimal() and len(name) < 20 and not any(isinstance(key, str) for key in node)
            return Place(f"{above}.{name}", {(int(name) if number else name,): None})
    if isinstance(node, Rules):
        raise node._no_such_field(typed, names, above)
    kind = "field" if is_card(node) else "card" if holds_cards(node) else "entry"
    raise RulesError(unknown(kind, typed, names), field=above)


def _rebuilt(node: object, edits: Mapping[Keys, object], above: str) -> Any:
    if () in edits:
        if len(edits) > 1:
            raise RulesError("is set both whole and in part.", field=above, advice="Set one or the other.")
        return edits[()]
    parts = parts_of(node)
    old, spelt = dict(parts), {key: name for name, key in names_of(node, parts).items()}
    for key in dict.fromkeys(keys[0] for keys in edits):
        below = {keys[1:]: value for keys, value in edits.items() if keys[0] == key}
        parts[key] = _rebuilt(old.get(key), below, f"{above}.{spelt.get(key, key)}".lstrip("."))
    if holds_cards(node) and not isinstance(node, Mapping):  # A card that is given by its fields keeps its name.
        parts = {
            at: {"name": old[at].name, **card} if isinstance(card, Mapping) else card for at, card in parts.items()
        }
    if not is_card(node):
        kept = {key: part for key, part in parts.items() if part is not None or not is_card(old.get(key))}
        return kept if isinstance(node, Mapping) else tuple(kept.values())
    try:
        if not (isinstance(node, Game) and has_sets(node)):
            return type(node)(**parts)
        sets = parts.pop(SETS)
        return best_of(node._rules_class()(**parts), sets)
    except ValueError as error:
        if not above:
            raise
        raise under(above, error) from None


def parts_of(node: object, keys: Iterable[object] = ()) -> dict[Any, Any]:
    """What is directly inside `node`, by field, key or index. Those of a table's `keys` that it lacks are 0."""
    if isinstance(node, BaseModel):
        game = one_set(node) if isinstance(node, Game) else node
        parts = {name: getattr(game, name) for name in type(game).model_fields}
        return parts | {SETS: 1 if game is node else getattr(node, SETS)} if has_sets(node) else parts
    if is_card(node):
        names = [field.name for field in fields(node)] if is_dataclass(node) else getattr(node, "_fields", ())
        return {name: getattr(node, name) for name in names}
    if isinstance(node, Mapping):
        return dict.fromkeys(keys, 0) | dict(node)
    return dict(enumerate(node)) if isinstance(node, tuple | list) else {}


def names_of(node: object, parts: Mapping[Any, Any]) -> dict[str, Any]:
    """The key of each of the `parts` of `node`, by what a path calls it."""
    if holds_cards(node) and not isinstance(node, Mapping):
        return {card.name: at for at, card in parts.items()}
    return {key.removesuffix("_") if is_card(node) else str(key): key for key in parts}  # `pass_` is "pass".


def is_card(node: object) -> bool:
    """Whether it has fields."""
    return isinstance(node, BaseModel) or is_dataclass(node) or (isinstance(node, tuple) and hasattr(node, "_fields"))


def holds_cards(node: object) -> bool:
    """Whether it is a table of cards, or a list of cards that each have a name of their own."""
    cards = [] if is_card(node) else list(parts_of(node).values())
    if not cards or not all(map(is_card, cards)):
        return False
    names = {name for card in cards if isinstance(name := getattr(card, "name", None), str)}
    return isinstance(node, Mapping) or len(names) == len(cards)


def has_sets(node: object) -> bool:
    """Whether it is a game that `sets` makes a best-of. One with its own field of that name is not."""
    return isinstance(node, Game) and SETS not in node._rules_class().model_fields


def shortcuts_of(node: object) -> dict[str, list[str]]:
    shortcuts = node._shortcuts() if isinstance(node, Rules) else {}
    return {name: targets for name, targets in shortcuts.items() if targets}


def table_keys_of(node: object) -> Mapping[str, Iterable[object]]:
    return node._table_keys() if isinstance(node, Rules) else {}


@lru_cache(maxsize=4096)
def _simple(name: str) -> str:
    return plain_name(unicodedata.normalize("NFC", name).replace("’", "'")).strip("_")
