"""Making and changing strategies. See `volleysim.derived.nodes.Strategy`."""

from collections.abc import Callable

import numpy as np

from volleysim.core.tabulation import Mixes, thresholds
from volleysim.derived.distinct import distinct_rows
from volleysim.derived.nodes import Floats, Ints, Strategy

#: The most choices, over all scores, that a strategy's rows may hold.
MAX_CHOICES = 150_000_000


def compact(strategy: Strategy) -> Strategy:
    """Decisions that are made alike share a row, and cells that are played alike share a column."""
    rows, row_of = distinct_rows(strategy.rows)
    table = strategy.rows[rows]
    columns, column_of = distinct_rows(table.T)
    return Strategy(row_of[strategy.row_of], column_of[strategy.column_of], table.take(columns, 1), strategy.chances)


def first_options(decisions: int, cells: int) -> Strategy:
    return Strategy(np.zeros(decisions, np.int32), np.zeros(cells, np.int32), np.zeros((1, 1), np.int32), np.zeros(0))


def mix_of(strategy: Strategy, number: int, width: int) -> Floats:
    """Each option's chance."""
    return strategy.chances[-1 - number :][:width] if number < 0 else 1.0 * (np.arange(width) == number)


def number_at(strategy: Strategy, decision: int, cell: int) -> int:
    return int(strategy.rows[strategy.row_of[decision], strategy.column_of[cell]])


def with_mixes(row_of: Ints, column_of: Ints, numbers: Ints, mixes: Mixes) -> Strategy:
    """From rows of the `numbers` that `mixes` gave."""
    starts = np.cumsum([0, *map(len, mixes)])
    rows = np.concatenate([np.arange(mixes.width), -1 - starts]).astype(np.int32)[numbers]
    return Strategy(row_of, column_of, rows, np.array([chance for mix in mixes for chance in mix], np.float64))


def blended(widths: Ints, first: Strategy, second: Strategy, blend: Callable[[Floats, Floats], Floats]) -> Strategy:
    """The strategy whose every choice is a `blend` of two others' chances."""
    rows, row_of = distinct_rows(np.column_stack([widths, first.row_of, second.row_of]))
    columns, column_of = distinct_rows(np.column_stack([first.column_of, second.column_of]))
    both = (one.rows[one.row_of[rows]][:, one.column_of[columns]] for one in (first, second))
    cases = np.stack(np.broadcast_arrays(widths[rows, None], *both), axis=2).reshape(-1, 3)
    (distinct, which), mixes, numbers = distinct_rows(cases), Mixes(int(widths.max(initial=1))), []
    for count, own, others in cases[distinct].tolist():
        chances = blend(mix_of(first, own, count), mix_of(second, others, count))
        numbers.append(mixes.number(int(chances.argmax()) if chances.max() == 1 else tuple(chances.tolist())))
    table = np.array(numbers, np.int32)[which].reshape(len(rows), len(columns))
    return with_mixes(row_of, column_of, table, mixes)


def with_mistakes(widths: Ints, strategy: Strategy, rate: float) -> Strategy:
    nothing = first_options(len(widths), len(strategy.column_of))
    return blended(widths, strategy, nothing, lambda chances, _: (1 - rate) * chances + rate / len(chances))


def drawn(chances: Floats | tuple[float, ...], coin: float) -> int:
    """The option that a coin in [0, 1) picks."""
    return int(np.searchsorted(thresholds(np.array(chances, np.float64)), coin, side="right"))
