"""Packing a graph and two strategies into the kernel's tables."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np

from volleysim.core.dice import Keys
from volleysim.core.errors import NotSolvableError
from volleysim.core.race import Race
from volleysim.core.records import ALL_ENDED, EVENTS, LENGTH, MAX_STEPS, Records, endless_match
from volleysim.core.tabulation import thresholds
from volleysim.derived.exploring.explored import Explored
from volleysim.derived.kernel import play as kernel
from volleysim.derived.kernel.play import ENDS, POINT_BITS, SWAPS
from volleysim.derived.nodes import (
    COUNT,
    END,
    OTHER_CHOICE,
    ROLL,
    SCORE,
    SECRET,
    START,
    SWAP,
    Floats,
    Graph,
    Ints,
    Strategy,
)
from volleysim.phases.live import endless_round
from volleysim.phases.table import Throw, outcomes_of

#: The most ordered outcomes, over all throws.
MAX_OUTCOMES = 60_000_000
_LONGEST_RUN = 4


def check_size(explored: Explored) -> None:
    if (count := sum(len(throw.faces) ** throw.dice for throw, _ in explored.throws)) > MAX_OUTCOMES:
        raise NotSolvableError(f"their throws can fall in {count:,} ways, and the kernel's limit is {MAX_OUTCOMES:,}.")


class Packed:
    def __init__(self, explored: Explored, race: Race, seats: tuple[Strategy, Strategy]) -> None:
        graph, self._race = explored.graph, race
        lookups, starts, decision_bases = _lookups(explored, seats)
        rolling, reading = np.flatnonzero(graph.kinds == ROLL), np.flatnonzero(graph.kinds == SCORE)
        deciding = explored.decision_nodes
        flips = np.logical_or.reduce([(seat.rows.min(axis=1, initial=0) < 0)[seat.row_of] for seat in seats])
        plain: Any = ~flips & (graph.kinds[deciding] != SECRET)
        choosing, flipping = deciding[plain], deciding[~plain]
        # Each node as its parents name it.
        named = -1 - np.arange(len(graph.kinds), dtype=np.int32)
        for steps in rolling, reading, choosing:
            named[steps] = steps

        # The last node, with its one outcome, changes nothing.
        high, low = np.ones(len(named) + 1, np.uint64), np.append(graph.starts[:-1], 0)
        bases = np.zeros((len(high), 2), np.int32)
        high[rolling], bases[rolling] = (
            np.diff(starts)[1 + graph.details[rolling]],
            2 * starts[1 + graph.details[rolling], None],
        )
        bases[reading] = (
            2 * (starts[1 + len(explored.throws)] + graph.branches.shape[1] * graph.details[reading, None]) + 1
        )
        for seat in range(2):
            bases[choosing, seat] = decision_bases[
                seat ^ (graph.kinds[choosing] == OTHER_CHOICE), np.flatnonzero(plain)
            ]
        high[flipping], bases[flipping, 0] = 0, -1 - flipping
        changing = np.flatnonzero(graph.kinds >= END)
        high[changing], bases[changing, 0], following = _runs(graph, changing)
        low[changing] = named[following]
        self._tables = kernel.Tables(
            nodes=high << np.uint64(32) | low.astype(np.uint32),
            bases=bases.ravel(),
            children=named[graph.children],
            lookups=lookups,
            kinds=graph.kinds,
            decisions=graph.details,
            starts=graph.starts,
            decision_bases=decision_bases,
            widths=graph.widths,
            chances=np.concatenate([_running_totals(graph.widths, seat) for seat in seats]),
            root=int(graph.entries[0]),
        )

    def play(self, keys: Keys, matches: range, records: Records, drama: bool) -> None:
        row = kernel.play(keys, matches.start, matches.step, records, drama, self._race, self._tables)
        if row != ALL_ENDED:
            raise endless_match(matches[row]) if records[row, LENGTH] > MAX_STEPS else endless_round(matches[row], "")


def _lookups(explored: Explored, seats: tuple[Strategy, Strategy]) -> tuple[Ints, Any, Ints]:
    """The look-ups, where each part of them starts, and `Tables.decision_bases`."""
    throws = [np.array(places, np.int32)[_ranks(throw)] for throw, places in explored.throws]
    second = np.where(seats[1].rows < 0, seats[1].rows - len(seats[0].chances), seats[1].rows)
    rows = [seats[0].rows] if seats[0] is seats[1] else [seats[0].rows, second]
    parts = [np.zeros(1, np.int32), *throws, explored.graph.branches, *rows]
    starts, bases = np.cumsum([0, *(part.size for part in parts)]), []
    for first, seat in zip((starts[len(throws) + 2], starts[-2]), seats, strict=True):
        # Most choices are the same at every score. Leaving the score out of those spares the processor's cache.
        varies = (seat.rows != seat.rows[:, :1]).any(axis=1)
        bases.append(2 * (first + seat.row_of * seat.rows.shape[1]) + varies[seat.row_of])
    return np.concatenate(parts, axis=None, dtype=np.int32), starts, np.array(bases, np.int32)


def _running_totals(widths: Ints, strategy: Strategy) -> Floats:
    totals, row_widths = strategy.chances.copy(), np.zeros(len(strategy.rows), np.int32)
    row_widths[strategy.row_of] = widths
    for width in np.unique(widths).tolist():
        numbers = strategy.rows[row_widths == width]
        places = -1 - np.unique(numbers[numbers < 0])[:, None] + np.arange(width)
        totals[places] = thresholds(strategy.chances[places])
    return totals


def _runs(graph: Graph, at: Any) -> tuple[Any, Any, Any]:
    """From each of these nodes, up to one count, one end and the swaps around them: the change, the event's column,
    and the node that follows.
    """
    change, column = np.zeros((2, len(at)), np.int64)
    for _ in range(_LONGEST_RUN):
        kind, detail = graph.kinds[at], graph.details[at]
        counts, ends = (kind == COUNT) & (column == 0) & (change < ENDS), (kind == END) & (change < ENDS)
        column[counts], swapped = EVENTS + detail[counts], change[ends] // SWAPS
        change[ends] |= ENDS | graph.ends[detail[ends], swapped] | graph.ends[detail[ends], 1 - swapped] << POINT_BITS
        change[kind == SWAP] ^= SWAPS
        at = np.where(counts | ends | (kind == SWAP) | (kind == START), graph.children[graph.starts[at]], at)
    return change, column, at


@lru_cache(maxsize=32)
def _ranks(throw: Throw) -> Ints:
    """For each way that the dice can fall, first die first, the number of its sorted outcome."""
    ranks: Any = np.zeros(1, np.int32)
    for count in range(throw.dice):
        numbers = {outcome: at for at, outcome in enumerate(outcomes_of(Throw(throw.faces, count + 1)))}
        before = outcomes_of(Throw(throw.faces, count))
        after = [[numbers[tuple(sorted((*dice, face)))] for face in throw.faces] for dice in before]
        ranks = np.array(after, np.int32)[ranks].ravel()
    return ranks  # type: ignore[no-any-return]
