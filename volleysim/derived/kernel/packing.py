"""Packing a graph and two strategies into the kernel's tables."""

from __future__ import annotations

from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from volleysim.core.dice import Keys
from volleysim.core.errors import NotSolvableError
from volleysim.core.records import ALL_ENDED, LENGTH, MAX_STEPS, Records, endless_match
from volleysim.core.tabulation import thresholds
from volleysim.derived.kernel import play as kernel
from volleysim.derived.kernel.fusing import Seats, fused, shortened
from volleysim.derived.kernel.lanes import UNSURE, MatchFrame, SeatStrategies, Tables, Throws
from volleysim.derived.nodes import SECRET, Floats, Ints, Strategy
from volleysim.derived.space import Space
from volleysim.phases.live import endless_round
from volleysim.phases.table import Throw, outcomes_of

#: The most ways to fall, over all throws.
MAX_OUTCOMES = 60_000_000
#: All the mixes together have at most 2 to this power of sure options, unless that leaves fewer than two each.
_SURE_BITS = 20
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
        steps = fused(graph, throws, choices.slot_of[:, 0], deciding, seats)
        first_cell = int(space.grid.cell(race.first_score, race.second_score))
        self._tables = Tables(graph, steps, throws, choices)
        self._rules = MatchFrame(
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


def _choices(space: Space, seats: Seats) -> SeatStrategies:
    explored, numbering = space.explored, space.explored.decision_numbers
    # The second side of a secret choice has the next decision, and gets a slot of its own.
    secret = np.flatnonzero(space.graph.kinds == SECRET)
    shared, which = np.unique(numbering.slot_of[secret], return_inverse=True)
    decisions = np.hstack([numbering.at, numbering.at[:, shared] + 1])
    slot_of = np.column_stack([numbering.slot_of] * 2)
    slot_of[secret, 1] = numbering.at.shape[1] + which

    mixes: list[Floats] = []
    numbers = [_renumbered(explored.widths, seat, mixes) for seat in seats]
    starts = [np.append(seat.row_of * seat.rows.shape[1], 0) + at * seats[0].rows.size for at, seat in enumerate(seats)]
    totals, widths = [*map(thresholds, mixes)], [own.shape[1] for own in mixes for _ in own]
    bits = min(max(_SURE_BITS - len(widths).bit_length(), 1), 10)
    return SeatStrategies(
        seat_bit=len(seats) - 1,
        pair_starts=(explored.pair_of * decisions.shape[1] * len(seats)).astype(np.int32).ravel(),
        held_count=len(explored.pair_of),
        slot_of=slot_of,
        rows=np.column_stack(starts).astype(np.int32).take(decisions.ravel(), axis=0, mode="clip").ravel(),
        columns=np.column_stack([seat.column_of for seat in seats]).astype(np.int32).ravel(),
        numbers=np.concatenate(numbers, axis=None, dtype=np.int32),
        totals=np.concatenate([np.zeros(0), *totals], axis=None),
        mix_starts=np.cumsum([0, *widths], dtype=np.int32),
        sure_options=np.concatenate([np.zeros(0, np.uint8), *(_sure(own, bits) for own in totals)], axis=None),
        coin_bits=bits,
    )


def _sure(totals: Floats, bits: int) -> NDArray[np.uint8]:
    """`SeatStrategies.sure_options`, from the axes mix and option."""
    shares, mixes = (1 << bits) + 1, np.arange(len(totals))[:, None]

    def passed(rounded: Floats) -> NDArray[np.int64]:
        counts = np.bincount((mixes * shares + rounded.astype(np.int64)).ravel(), minlength=len(totals) * shares)
        return counts.reshape(-1, shares).cumsum(axis=1)[:, :-1]

    by_lowest_coin, by_highest_coin = passed(np.ceil(totals * 2**bits)), passed(np.floor(totals * 2**bits))
    return np.where(by_lowest_coin == by_highest_coin, by_lowest_coin.clip(max=UNSURE), UNSURE).astype(np.uint8)


def _renumbered(widths: Ints, strategy: Strategy, mixes: list[Floats]) -> Ints:
    """A strategy's rows, once its mixes have been added to `mixes`, in a table for each number of options."""
    if not len(strategy.chances):
        return strategy.rows
    # Only decisions with equally many options can share a mix. A row that no decision uses has none.
    row_widths, width_at = np.zeros(len(strategy.rows), np.int32), np.zeros(len(strategy.chances), np.int32)
    row_widths[strategy.row_of] = widths
    mixed = (strategy.rows < 0) & (row_widths[:, None] > 0)
    places = -1 - strategy.rows[mixed]
    width_at[places], numbers = row_widths.repeat(mixed.sum(axis=1)), np.zeros_like(width_at)
    for width in np.unique(width_at[width_at > 0]).tolist():
        starts = np.flatnonzero(width_at == width)
        numbers[starts] = -1 - sum(map(len, mixes)) - np.arange(len(starts))
        mixes.append(strategy.chances[starts[:, None] + np.arange(width)])
    rows = strategy.rows.copy()
    rows[mixed] = numbers[places]
    return rows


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
