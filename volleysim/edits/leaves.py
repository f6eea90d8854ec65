"""Every value of a game that can be adjusted, with what its type says about it."""

from __future__ import annotations

import math
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

from pydantic import BaseModel, Field
from pydantic.fields import FieldInfo

from volleysim.core.game import Game, one_set
from volleysim.core.saved import Data
from volleysim.edits import paths
from volleysim.edits.paths import MAX_SETS, SETS, Keys
from volleysim.edits.words import Vocabulary

_SETS_HELP = "A match is the best of this many sets. It is odd."
_SETS = FieldInfo.from_annotation(Annotated[int, Field(ge=1, le=MAX_SETS, description=_SETS_HELP)])  # type: ignore[arg-type]
_KINDS = {float: "number", int: "whole", bool: "flag", str: "text", tuple: "list", list: "list"}


@dataclass(frozen=True)
class Leaf:
    """One adjustable value. The limits are its own: the rules as a whole may still refuse a value within them."""

    #: For `replace`.
    path: str
    value: Any
    #: "whole", "number", "flag", "choice", "text", "list", or "other" for what has no plainer form.
    kind: str
    #: Such as "Power Spike's bonus".
    label: str
    help: str
    #: The least and the most, of a list's items too. None where the type does not say.
    low: float | None
    high: float | None
    #: From one whole number that it can be to the next.
    step: int
    #: What a choice or a list's item can be. For a number, the words that it can also be.
    choices: tuple[object, ...]
    #: Whether it can be None.
    optional: bool
    #: The name of the card that it is on, or nothing.
    card: str

    @property
    def field(self) -> str:
        """The game's field that it is in."""
        return self.path.partition(".")[0]


def leaves(game: BaseModel, without: Container[tuple[str, ...]] = ()) -> list[Leaf]:
    """In the order of the fields. A list of any length, such as a die's faces, is one leaf, and paths reach into it.

    `without` has parts to pass over, each as the words of its path.
    """
    words, found = Vocabulary(game), []
    for spot in _inside_card(Spot((), (game,)), without):
        (value,), (options, marks) = spot.values, _flattened(spot.annotation)
        kind = _kind(value, options)
        optional = (
            NoneType in options or value is None or (spot.names == ("target",) and "round_limit" in fields_of(game))
        )
        if kind == "list":
            options, marks = _flattened(_part_type(spot.annotation, 0))
        low, high = _limits(marks, 0 if float in options else 1)
        label, text = words.label(spot.names, spot.card, spot.title), words.help(spot.names) or spot.help
        step = 2 if spot.names == (SETS,) and paths.has_sets(game) else 1
        choices = (False, True) if kind == "flag" else _choices(options)
        found.append(
            Leaf(".".join(spot.names), value, kind, label, text, low, high, step, choices, optional, spot.card)
        )
    return found


def fields_of(rules: BaseModel) -> dict[str, FieldInfo]:
    """What a path can start with: the fields, which for a best-of are those of its game, and `sets`."""
    game = one_set(rules) if isinstance(rules, Game) else rules
    return type(game).model_fields | ({SETS: _SETS} if paths.has_sets(rules) else {})


def data_of(rules: Game) -> Data:
    """Each of `fields_of` as JSON types, with those that `to_data` leaves out at their defaults."""
    data: Data = one_set(rules).model_dump(mode="json", context="every field")
    return data | ({SETS: paths.value_at(rules, SETS)} if paths.has_sets(rules) else {})


class Spot(NamedTuple):
    """The same place in each of several rules."""

    #: The words of its path.
    names: tuple[str, ...]
    values: tuple[Any, ...]
    annotation: object = object
    title: str = ""
    help: str = ""
    card: str = ""


def walk(*games: BaseModel) -> Iterator[Spot]:
    """One game's smallest parts, or those in which two games differ. What one of them lacks is None there."""
    return _inside_card(Spot((), games), ())


def _inside_card(spot: Spot, without: Container[tuple[str, ...]]) -> Iterator[Spot]:
    """Its fields, except that a shortcut stands in for its values while they are alike."""
    short: dict[Keys, Spot | None] = {}
    parts = _parts(spot)
    for name, targets in paths.shortcuts_of(spot.values[0]).items():
        if all(paths.shortcuts_of(card).get(name) == targets for card in spot.values[1:]):
            places = [paths.locate(card, name).values for card in spot.values]
            values = [list(place.values()) for place in places]
            if all(own.count(own[0]) == len(own) for own in values):
                first, *others = places[0]
                target = parts[first[0]]
                for key in first[1:]:
                    target = _parts(target)[key]
                short |= dict.fromkeys(others) | {first: target._replace(names=(*spot.names, name))}
    for key, part in parts.items():
        if key != "name" or spot.names[-1:] != (spot.card,):
            keys = [paths.table_keys_of(card).get(key) for card in spot.values]
            yield from _inside(part, _below(short, key), without, keys)


def _inside(
    spot: Spot, short: Mapping[Keys, Spot | None], without: Container[tuple[str, ...]], keys: Sequence[Any] = ()
) -> Iterator[Spot]:
    if spot.values[1:] == spot.values[:1] or spot.names in without:
        return
    if () in short:
        yield from filter(None, [short[()]])
    elif not short and not _divides(spot):
        yield spot
    elif not short and paths.is_card(spot.values[0]):
        yield from _inside_card(spot, without)
    else:
        for key, part in _parts(spot, keys).items():
            yield from _inside(part, _below(short, key), without)


def _below(short: Mapping[Keys, Spot | None], key: object) -> dict[Keys, Spot | None]:
    return {keys[1:]: spot for keys, spot in short.items() if keys[0] == key}


def _divides(spot: Spot) -> bool:
    """Whether its values are best taken part by part."""
    values = spot.values
    if any(map(paths.is_card, values)):
        return len(set(map(type, values))) == 1
    if all(isinstance(value, Mapping) for value in values):
        return True
    if not all(isinstance(value, tuple | list) for value in values):
        return False
    if _hold_cards(values):
        return True
    option, *others = _flattened(spot.annotation)[0]
    fixed = get_origin(option) is tuple and ... not in get_args(option) and not others
    of_cards = any(paths.is_card(item) for value in values for item in value)
    return len(set(map(len, values))) == 1 and (fixed or of_cards)


def _hold_cards(values: Sequence[object]) -> bool:
    return any(values) and all(paths.holds_cards(value) or not value for value in values)


def _parts(spot: Spot, keys: Sequence[Any] = ()) -> dict[Any, Spot]:
    """By key, except that a list's cards go by name, since they may be in other places in the other games."""
    cards, found = _hold_cards(spot.values), {}
    known = [key for own in keys for key in own or ()]
    inside = [paths.parts_of(value, known) for value in spot.values]
    names = [paths.names_of(value, parts) for value, parts in zip(spot.values, inside, strict=True)]
    infos = {
        name: info for value in spot.values if isinstance(value, BaseModel) for name, info in fields_of(value).items()
    }
    for name, key in {name: key for own in names for name, key in own.items()}.items():
        values = tuple(parts[own[name]] if name in own else None for own, parts in zip(names, inside, strict=True))
        part = Spot(
            (*spot.names, name), values, _part_type(spot.annotation, key), "", spot.help, name if cards else spot.card
        )
        if info := infos.get(key):
            annotation: Any = Annotated[info.annotation, info]
            part = part._replace(annotation=annotation, title=info.title or "", help=info.description or "")
        found[name if cards else key] = part
    return found


def _flattened(annotation: object) -> tuple[list[object], list[object]]:
    """The plain types that an annotation allows, and all that is noted on them."""
    annotation = getattr(annotation, "__value__", annotation)  # A `type` statement's alias.
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        options, marks = _flattened(arguments[0])
        return options, [*marks, *(inner for mark in arguments[1:] for inner in getattr(mark, "metadata", [mark]))]
    if origin not in (Union, UnionType):
        return [annotation], []
    pairs = [_flattened(argument) for argument in arguments]
    return [option for options, _ in pairs for option in options], [mark for _, marks in pairs for mark in marks]


def _part_type(annotation: object, key: object) -> object:
    for option in _flattened(annotation)[0]:
        if get_origin(option) is not Literal and (arguments := [one for one in get_args(option) if one is not ...]):
            if get_origin(option) is tuple and isinstance(key, int) and key < len(arguments):
                return arguments[key]
            return arguments[-1]
    return object


def _kind(value: object, options: list[object]) -> str:
    plain = [get_origin(option) or option for option in options]
    typed = next((name for kind, name in _KINDS.items() if kind in plain), None)
    return typed or ("choice" if _choices(options) else _KINDS.get(type(value), "other"))


def _choices(options: list[object]) -> tuple[object, ...]:
    named: list[type[Enum]] = [option for option in options if isinstance(option, type) and issubclass(option, Enum)]
    literal = [get_args(option) for option in options if get_origin(option) is Literal]
    return tuple(choice for choices in (*literal, *map(tuple, named)) for choice in choices)


def _limits(marks: list[object], gap: int) -> tuple[float | None, float | None]:
    """From `between`, and from pydantic's own bounds. `gap` is how far inside an open bound the first value lies."""
    lows, highs = [], []
    for mark in marks:
        between = getattr(getattr(mark, "func", None), "keywords", {})
        above, below = getattr(mark, "gt", None), getattr(mark, "lt", None)
        lows += [between.get("low"), getattr(mark, "ge", None)]
        highs += [between.get("high"), getattr(mark, "le", None)]
        lows += [] if above is None else [above + gap if gap else math.nextafter(above, math.inf)]
        highs += [] if below is None else [below - gap if gap else math.nextafter(below, -math.inf)]
    lows, highs = ([end for end in ends if end is not None] for ends in (lows, highs))
    return max(lows, default=None), min(highs, default=None)
