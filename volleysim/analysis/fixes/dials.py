"""What a search may change: each adjustable value of a game, and the values to try for it."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from volleysim.analysis.fixes.scope import Adjustable
from volleysim.analysis.variants import is_number
from volleysim.core.game import Game
from volleysim.edits.paths import parts_of

#: A whole number is tried this far either way, and a large one up to twice itself.
_REACH = 12
#: Below this a step is 1. Above it a step is about a fifth of the value.
_KNEE = 5


@dataclass(frozen=True, eq=False)
class Move:
    """One change."""

    path: str
    value: object
    #: How far it is from the present value, with its sign. None where values have no order.
    steps: float | None
    family: str
    #: How many dials its field has.
    crowd: int = 1
    #: Whether it changes a card. A card's figure moves a step at a time.
    on_card: bool = False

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


def dials_of(game: Game, values: Sequence[Adjustable], longest: int) -> list[Dial]:
    """Those that can move. `longest` is the rounds of a long match, which a new round limit would cut short."""
    rules = parts_of(game)
    ladders = [(each, rungs) for each in values if (rungs := list(_ladder(rules, each, longest)))]
    crowds, dials = Counter(each.leaf.field for each, _ in ladders), []
    for (leaf, _, _, family, excess), rungs in ladders:
        moves = [Move(leaf.path, value, steps, family, crowds[leaf.field], bool(leaf.card)) for value, steps in rungs]
        # A card that stands out from the others is the likeliest to need a change, and toward them.
        obscurity = math.sqrt(crowds[leaf.field]) / (1 + min(excess**2, 9))
        recasts = bool(leaf.card) and not is_number(leaf.value)
        probes = _probes(moves, up_first=excess < 0)
        if leaf.path == "round_limit" and leaf.value is None:
            # Each round that is counted costs as much again to solve, so the first look is at a short limit.
            probes.insert(0, next((move for move in moves if move.value in range(longest // 8 + 1)), moves[-1]))
        dials.append(Dial(leaf.path, moves, probes, obscurity, recasts))
    return dials


def _ladder(rules: Mapping[str, Any], adjustable: Adjustable, longest: int) -> Iterator[tuple[object, float | None]]:
    """The values to try, each with its steps."""
    leaf, low, high, *_ = adjustable
    if leaf.kind in ("choice", "flag"):
        if leaf.path != "on_tie" or rules.get("round_limit", True):
            yield from ((choice, None) for choice in leaf.choices if choice != leaf.value)
        return
    now = leaf.value
    if leaf.path == "round_limit" and now is None:
        now, high = longest + 1, min(high, longest)
    elif leaf.path == "score_cap" and now is None and rules.get("win_by", 1) > 1:
        now, low = rules["target"] + 2 * rules["win_by"] + 1, max(low, rules["target"] + 1)
        high = min(high, now - 1)
    if leaf.kind == "whole" and is_number(now):
        yield from _whole_ladder(int(now), leaf.step, low, high, evenly=bool(leaf.card))
    elif leaf.kind == "number" and is_number(now):
        yield from (rung for rung in _fine_ladder(now, high) if low <= rung[0] <= high)


def _whole_ladder(now: int, step: int, low: float, high: float, evenly: bool) -> Iterator[tuple[int, float]]:
    offset, reach = 1, max(_REACH, abs(now)) + max(low - now, now - high, 0)
    while offset * step <= reach:
        for way in -1, 1:
            if low <= (value := now + way * offset * step) <= high:
                yield value, way * offset if evenly else _KNEE * (math.asinh(value / _KNEE) - math.asinh(now / _KNEE))
        offset += 1 + offset // 25


def _fine_ladder(now: float, high: float) -> Iterator[tuple[float, float]]:
    notch = (abs(now) or (min(high, 1) if high > 0 else 1)) / 20
    return ((float(f"{now + count * notch:.6g}"), count / 4) for count in range(-20, 21) if count)


def _probes(moves: list[Move], up_first: bool) -> list[Move]:
    if moves[0].steps is None:
        return moves
    sides = [[move for move in moves if ((move.steps or 0) > 0) == up] for up in (up_first, not up_first)]
    return [min(side, key=lambda move: abs(move.size - 1)) for side in sides if side]
