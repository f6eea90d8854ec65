"""What a search may change: each adjustable value of a game, and the values to try for it."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from statistics import median
from typing import Any

from volleysim.analysis.variants import is_number
from volleysim.core.errors import InputError
from volleysim.core.game import Game
from volleysim.edits.leaves import Leaf, leaves
from volleysim.edits.paths import locate

#: A whole number is tried this far either way, and a large one up to twice itself.
_REACH = 12
#: Below this a step is 1. Above it a step is about a fifth of the value.
_KNEE = 5


@dataclass(frozen=True, eq=False)
class Move:
    """One change."""

    path: str
    value: Any
    #: How far it is from the present value, with its sign. None where values have no order.
    steps: float | None
    #: Moves of one family make the same kind of answer, such as those on one card or on the faces of one die.
    family: str
    #: How many dials its field has.
    crowd: int = 1

    @property
    def size(self) -> float:
        return 1 if self.steps is None else abs(self.steps)


@dataclass(frozen=True)
class Dial:
    path: str
    moves: list[Move] = field(repr=False)
    #: The moves that show what it does. For a number they are a step each way, the likelier first.
    probes: list[Move] = field(repr=False)
    #: How long it can wait. One of a thousand figures on cards is less likely to matter than the target.
    obscurity: float
    #: Whether it makes a card another card, as a change of the roll that it is played on does.
    recasts: bool


def dials_of(game: Game, only: Iterable[str] | str | None, keep: Iterable[str] | str) -> list[Dial]:
    """Those within the paths in `only`, if it is given, and outside the paths in `keep`."""
    allowed, fenced = None if only is None else _places(game, "only", only), _places(game, "keep", keep)
    found = []
    for family, leaf in _numbers_and_choices(game):
        if allowed is not None or fenced:
            places = locate(game, leaf.path).values
            if any(_overlap(place, other) for place in places for other in fenced):
                continue
            if allowed is not None and not all(
                any(place[: len(other)] == other for other in allowed) for place in places
            ):
                continue
        if moves := list(_moves(leaf, family)):
            found.append((leaf, moves))
    if not found:
        raise InputError(
            "there is no number or choice that may be changed.", advice="Name more in only, or fewer in keep."
        )
    crowds, alike = Counter(leaf.field for leaf, _ in found), defaultdict(list)
    for leaf, _ in found:
        if leaf.card and is_number(leaf.value):
            alike[_role(leaf)].append(leaf.value)
    usual = {role: median(values) for role, values in alike.items()}
    dials = []
    for leaf, moves in found:
        # A card that stands out from the others is the likeliest to need a change, and toward them.
        excess = leaf.value - usual[_role(leaf)] if leaf.card and is_number(leaf.value) else 0
        moves = [replace(move, crowd=crowds[leaf.field]) for move in moves]
        obscurity = math.sqrt(crowds[leaf.field]) / (1 + min(excess**2, 9))
        recasts = bool(leaf.card) and not is_number(leaf.value)
        dials.append(Dial(leaf.path, moves, _probes(moves, up_first=excess < 0), obscurity, recasts))
    return dials


def _places(game: Game, option: str, paths: Iterable[str] | str) -> list[tuple[Any, ...]]:
    if not isinstance(paths, Iterable):
        raise InputError(f'{option} must be a list of fields, such as ["target", "start"], not {paths!r}.')
    return [place for path in ([paths] if isinstance(paths, str) else paths) for place in locate(game, path).values]


def _overlap(one: tuple[Any, ...], other: tuple[Any, ...]) -> bool:
    return one[: len(other)] == other[: len(one)]


def _role(leaf: Leaf) -> tuple[str, str]:
    """What the same figure is called on every card."""
    return leaf.field, leaf.path.removeprefix(f"{leaf.field}.{leaf.card}")


def _numbers_and_choices(game: Game) -> Iterator[tuple[str, Leaf]]:
    """With the family of each. A list of numbers gives its items."""
    for leaf in leaves(game):
        if leaf.kind != "list":
            yield f"{leaf.field}.{leaf.card}" if leaf.card else leaf.path, leaf
        elif not leaf.card:
            for at, item in enumerate(leaf.value or ()):
                if is_number(item):
                    kind = "whole" if isinstance(item, int) else "number"
                    yield leaf.path, replace(leaf, path=f"{leaf.path}.{at}", value=item, kind=kind)


def _moves(leaf: Leaf, family: str) -> Iterator[Move]:
    now = leaf.value
    if leaf.kind in ("choice", "flag"):
        yield from (Move(leaf.path, choice, None, family) for choice in leaf.choices if choice != now)
    elif leaf.kind in ("whole", "number") and is_number(now):
        low, high = -math.inf if leaf.low is None else leaf.low, math.inf if leaf.high is None else leaf.high
        ladder = _whole_ladder(now, leaf.step) if leaf.kind == "whole" else _fine_ladder(now, high)
        yield from (Move(leaf.path, value, steps, family) for value, steps in ladder if low <= value <= high)


def _whole_ladder(now: int, step: int) -> Iterator[tuple[int, float]]:
    offset = 1
    while offset * step <= max(_REACH, abs(now)):
        for value in now - offset * step, now + offset * step:
            yield value, _KNEE * (math.asinh(value / _KNEE) - math.asinh(now / _KNEE))
        offset += 1 + offset // 25


def _fine_ladder(now: float, high: float) -> Iterator[tuple[float, float]]:
    notch = (abs(now) or (min(high, 1) if high > 0 else 1)) / 20
    return ((float(f"{now + count * notch:.6g}"), count / 4) for count in range(-20, 21) if count)


def _probes(moves: list[Move], up_first: bool) -> list[Move]:
    if moves[0].steps is None:
        return moves
    sides = [[move for move in moves if ((move.steps or 0) > 0) == up] for up in (up_first, not up_first)]
    return [min(side, key=lambda move: abs(move.size - 1)) for side in sides if side]
