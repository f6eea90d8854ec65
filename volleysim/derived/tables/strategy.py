"""Making and changing strategies. See `volleysim.derived.nodes.Strategy`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from volleysim.core.errors import PolicyError
from volleysim.core.tabulation import MAX_MIXES, Choice, thresholds
from volleysim.derived.nodes import Floats, Ints, Strategy

#: The most choices, over all scores, that a table may hold.
MAX_CHOICES = 120_000_000


class Mixes:
    """Numbers each distinct choice."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[float, ...], int] = {}
        self._length = 0

    def number(self, choice: Choice) -> int:
        if isinstance(choice, int):
            return choice
        if choice not in self._numbers:
            if len(self._numbers) >= MAX_MIXES:
                raise PolicyError(
                    f"the policy uses over {MAX_MIXES:,} different mixes (the limit).", advice="Round its weights."
                )
            self._numbers[choice] = -1 - self._length
            self._length += len(choice)
        return self._numbers[choice]

    def chances(self) -> Floats:
        return np.array([chance for mix in self._numbers for chance in mix], np.float64)


def compact(choices: Any, chances: Floats) -> Strategy:
    """From the axes decision and cell. Decisions that are made alike share a row."""
    choices = np.ascontiguousarray(choices[:, :1] if (choices == choices[:, :1]).all() else choices, np.int32)
    rows: dict[bytes, int] = {}
    row_of = [rows.setdefault(row, len(rows)) for row in choices.view(f"V{4 * choices.shape[1]}").ravel().tolist()]
    distinct = np.frombuffer(b"".join(rows), np.int32).reshape(-1, choices.shape[1]).copy()
    return Strategy(np.array(row_of, np.int32), distinct, chances)


def first_options(widths: Ints) -> Strategy:
    return Strategy(np.zeros(len(widths), np.int32), np.zeros((1, 1), np.int32), np.zeros(0))


def mix_of(strategy: Strategy, number: int, width: int) -> Floats:
    """Each option's chance."""
    return strategy.chances[-1 - number :][:width] if number < 0 else 1.0 * (np.arange(width) == number)


def blended(widths: Ints, first: Strategy, second: Strategy, blend: Callable[[Floats, Floats], Floats]) -> Strategy:
    """The strategy whose every choice is a `blend` of two others' chances."""
    kinds, row_of = _distinct(widths, first.row_of, second.row_of)
    width, one, other = np.broadcast_arrays(kinds[0][:, None], first.rows[kinds[1]], second.rows[kinds[2]])
    choices, which = _distinct(width.ravel(), one.ravel(), other.ravel())
    mixes, numbers = Mixes(), []
    for count, own, others in choices.T.tolist():
        chances = blend(mix_of(first, own, count), mix_of(second, others, count))
        numbers.append(mixes.number(int(chances.argmax()) if chances.max() == 1 else tuple(chances.tolist())))
    return Strategy(row_of.astype(np.int32), np.array(numbers, np.int32)[which].reshape(width.shape), mixes.chances())


def with_mistakes(widths: Ints, strategy: Strategy, rate: float) -> Strategy:
    return blended(
        widths, strategy, first_options(widths), lambda chances, _: (1 - rate) * chances + rate / len(chances)
    )


def drawn(chances: Any, coin: float) -> int:
    """The option that a coin in [0, 1) picks."""
    return int(np.searchsorted(thresholds(np.array(chances, np.float64)), coin, side="right"))


def _distinct(*columns: Any) -> tuple[Any, Any]:
    """The distinct rows, by column, and which of them each row is. One number a row, because unique rows are slow."""
    lows = [column.min(initial=0) for column in columns]
    shape = [int(column.max(initial=0)) - int(low) + 1 for column, low in zip(columns, lows, strict=True)]
    keys = np.ravel_multi_index([column - low for column, low in zip(columns, lows, strict=True)], shape)
    distinct, which = np.unique(keys, return_inverse=True)
    return np.array(np.unravel_index(distinct, shape)) + np.array(lows)[:, None], which
