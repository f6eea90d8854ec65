"""Packing a graph and two strategies into the kernel's tables."""

from __future__ import annotations

from functools import lru_cache
from itertools import chain

import numpy as np

from volleysim.core.dice import Keys
from volleysim.core.errors import NotSolvableError
from volleysim.core.records import ALL_ENDED, LENGTH, MAX_STEPS, Records, endless_match
from volleysim.core.tabulation import thresholds
from volleysim.derived.kernel import play as kernel
from volleysim.derived.kernel.fusing import Seats, fused, shortened
from volleysim.derived.kernel.lanes import Choices, Rules, Tables, Throws
from volleysim.derived.nodes import Floats, Ints, Strategy
from volleysim.derived.space import Space
from volleysim.phases.live import endless_round
from volleysim.phases.table import Throw, outcomes_of

#: The most ways to fall, over all throws.
MAX_OUTCOMES = 60_000_000
_NEVER = 1 << 30


def check_size(space: Space) -> None:
    if (count := sum(map(_ways, {throw for throw, _ in space.explored.throws}))) > MAX_OUTCOMES:
        raise NotSolvableError(f"their throws can fall in {count:,} ways, and the kernel's limit is {MAX_OUTCOMES:,}.")


class Packed:
    """Two strategies in their seats, ready for the kernel."""

    def __init__(self, space: Space, strategies: tuple[Strategy, Strategy]) -> None:
        race, seats = space.race, strategies[:1] if strategies[0] is strategies[1] else strategies
        deciding = space.explored.decision_nodes
        graph = shortened(space.graph, deciding, seats)
        throws, choices = _throws(space), _choices(space, seats)
        steps, first_cell = (
            fused(graph, throws, choices, deciding, seats),
            int(space.grid.cell(race.first_score, race.second_score)),
        )
        self._tables = Tables(graph, steps, throws, choices)
        self._rules = Rules(
            race,
            space.grid,
            first_cell,
            first_layer=int(steps.layers[2 * first_cell]) if len(steps.layers) else 0,
            last_score=race.target if race.target and race.ends_at_target else race.score_cap or _NEVER,
            last_round=min(race.round_limit or _NEVER, MAX_STEPS + 1),
            halfway_score=race.halfway_score,
            halfway_round=race.halfway_round,
        )

    def play(self, keys: Keys, matches: range, records: Records, drama: bool) -> None:
        row = kernel.play(keys, matches.start, matches.step, records, drama, self._rules, self._tables)
        if row != ALL_ENDED:
            raise endless_match(matches[row]) if records[row, LENGTH] > MAX_STEPS else endless_round(matches[row], "")


def _ways(throw: Throw) -> int:
    return int(len(throw.faces) ** throw.dice)


def _throws(space: Space) -> Throws:
    throws, places = [throw for throw, _ in space.explored.throws], [own for _, own in space.explored.throws]
    ranks = {throw: _ranks(throw) for throw in dict.fromkeys(throws)}
    first_ranks = dict(zip(ranks, np.cumsum([0, *map(len, ranks.values())]), strict=False))
    parts = [*map(_ways, throws)], [first_ranks[throw] for throw in throws], np.cumsum([0, *map(len, places)])[:-1]
    return Throws(
        parts=np.column_stack(parts).astype(np.int32),
        ranks=np.concatenate([np.zeros(0, np.int32), *ranks.values()]),
        places=np.fromiter(chain.from_iterable(places), np.int32),
    )


def _choices(space: Space, seats: Seats) -> Choices:
    rows, numbers, mixes, explored = [], [], [_mixes(space.explored.widths, seat) for seat in seats], space.explored
    for at, seat in enumerate(seats):
        # The second seat's rows and mixes follow the first's.
        rows.append(seat.row_of * seat.rows.shape[1] + at * seats[0].rows.size)
        numbers.append(np.where(seat.rows < 0, seat.rows - len(seats[0].chances), seat.rows) if at else seat.rows)
    return Choices(
        pair_of=explored.pair_of,
        slot_of=explored.decision_numbers.slot_of,
        decisions=explored.decision_numbers.at,
        rows=np.array(rows, np.int32),
        columns=np.array([seat.column_of for seat in seats], np.int32),
        numbers=np.concatenate(numbers, axis=None, dtype=np.int32),
        totals=np.concatenate([totals for totals, _ in mixes]),
        guides=np.concatenate([guides for _, guides in mixes]),
    )


def _mixes(widths: Ints, strategy: Strategy) -> tuple[Floats, Ints]:
    """`Choices.totals` and `Choices.guides`."""
    totals, guides = strategy.chances.copy(), np.zeros(len(strategy.chances), np.int32)
    row_widths, width_of = np.zeros(len(strategy.rows), np.int32), np.zeros(len(totals), np.int32)
    if len(totals):
        # Only decisions of one width can share a mix.
        row_widths[strategy.row_of] = widths
        mixed = (strategy.rows < 0) & (row_widths[:, None] > 0)
        width_of[-1 - strategy.rows[mixed]] = row_widths.repeat(mixed.sum(axis=1))
    for width in np.unique(width_of[width_of > 0]).tolist():
        places = np.flatnonzero(width_of == width)[:, None] + np.arange(width)
        totals[places], mix = thresholds(strategy.chances[places]), np.arange(len(places))[:, None]
        # One search serves all the mixes, each raised by twice its number. It errs low, since that sum is rounded.
        shares = 2 * mix + np.arange(width) / width - 1e-6
        guides[places] = np.searchsorted((2 * mix + totals[places]).ravel(), shares) - mix * width
    return totals, guides


@lru_cache(maxsize=32)
def _ranks(throw: Throw) -> Ints:
    """For each way that the dice can fall, first die first, the number of its sorted outcome."""
    ranks: Ints = np.zeros(1, np.int32)
    for count in range(throw.dice):
        numbers = {outcome: at for at, outcome in enumerate(outcomes_of(Throw(throw.faces, count + 1)))}
        before = outcomes_of(Throw(throw.faces, count))
        after = [[numbers[tuple(sorted((*dice, face)))] for face in throw.faces] for dice in before]
        ranks = np.array(after, np.int32)[ranks].ravel()
    return ranks
