"""Anderson's method, by which a loop settles in fewer sweeps.

It goes on from the mix of the last few results whose changes come nearest to cancelling. A lane and its mirror are one
problem, and each such two get a mix of their own.
"""

import numpy as np

from volleysim.compiled.jit import helper, inlined
from volleysim.derived.exact.lanes import Row, everywhere, if_above, load, mirrored, rows, store
from volleysim.derived.nodes import Floats, Ints

#: How many sweeps it remembers.
MEMORY = 6
#: The planes of a history. Before these, for each sweep that it remembers, the step in the changes and in the results.
BEFORE, _CHANGE, _RESULT, _WEIGHTS, _PLANES = range(2 * MEMORY, 2 * MEMORY + 5)


def history_for(closers: int) -> Floats:
    return rows(_PLANES, max(closers, MEMORY))


@inlined
def largest_change(values: Floats, closers: Ints, history: Floats) -> Row:
    """In each two lanes, since the closers' values were put in the plane `BEFORE`."""
    size, before = everywhere(0), history[BEFORE]
    for at in range(len(closers)):
        change = load(values, closers[at]) - load(before, at)
        change = if_above(change, 0, change, 0 - change)
        size = if_above(change, size, change, size)
    return if_above(size, mirrored(size), size, mirrored(size))


@helper
def hasten(values: Floats, closers: Ints, history: Floats, known: int, unsettled: Row) -> None:
    """Remember this sweep after the `known` others, or with -1 only begin. Then move the `unsettled` lanes on."""
    count, weights, changes, results = len(closers), history[_WEIGHTS], history[_CHANGE], history[_RESULT]
    newest = known if known > 0 else 0
    steps, moves, before = history[newest], history[MEMORY + newest], history[BEFORE]
    for at in range(count):
        result = load(values, closers[at])
        change = result - load(before, at)
        store(steps, at, change - load(changes, at))
        store(moves, at, result - load(results, at))
        store(changes, at, change)
        store(results, at, result)
    if known < 0:
        return
    # The new step is kept at right angles to the others, so that each one's share can be worked out alone.
    length = _dot(steps, steps, count)
    for earlier in range(known):
        share = _dot(history[earlier], steps, count) * load(weights, earlier)
        _take_away(steps, share, history[earlier], count)
        _take_away(moves, share, history[MEMORY + earlier], count)
    left = _dot(steps, steps, count)
    store(weights, known, if_above(left, 1e-12 * length + 1e-60, 1 / (left + 1e-300), 0))

    for at in range(count):
        store(before, at, load(results, at))
    for earlier in range(known + 1):
        share = _dot(history[earlier], changes, count) * load(weights, earlier) * unsettled
        _take_away(before, share, history[MEMORY + earlier], count)
    for at in range(count):
        guess = load(before, at)
        store(values, closers[at], if_above(guess, 1, 1, if_above(guess, 0, guess, 0)))


@inlined
def _dot(left: Floats, right: Floats, count: int) -> Row:
    total = everywhere(0)
    for at in range(count):
        total = total + load(left, at) * load(right, at)
    return total + mirrored(total)


@inlined
def _take_away(table: Floats, share: Row, other: Floats, count: int) -> None:
    for at in range(count):
        store(table, at, load(table, at) - share * load(other, at))


class Hastener:
    """The same for one long array, from Python."""

    def __init__(self) -> None:
        self._results: list[Floats] = []
        self._changes: list[Floats] = []

    def guess(self, before: Floats, result: Floats) -> Floats:
        self._results = [*self._results[-3 * MEMORY :], result.ravel()]
        self._changes = [*self._changes[-3 * MEMORY :], (result - before).ravel()]
        shares = np.linalg.lstsq(np.diff(self._changes, axis=0).T, self._changes[-1])[0]
        step: Floats = shares @ np.diff(self._results, axis=0)
        return (result - step.reshape(result.shape)).clip(0, 1)
