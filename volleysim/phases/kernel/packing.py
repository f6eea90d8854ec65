"""Packing a graph and two strategies into the kernel's tables."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np

from volleysim.core.compiled.records import ALL_ENDED, LENGTH, MAX_STEPS, Records, endless_match
from volleysim.core.dice import Keys
from volleysim.core.errors import NotSolvableError
from volleysim.core.race import Race
from volleysim.phases.exploring.explored import Explored
from volleysim.phases.kernel import play as kernel
from volleysim.phases.kernel.play import BASE, COLUMNS, DETAIL, FIRST, KIND, MASK, OUTCOMES, SLOW
from volleysim.phases.live import endless_round
from volleysim.phases.nodes import OTHER_CHOICE, ROLL, SCORE, Ints, Strategy
from volleysim.phases.table import Throw, outcomes_of

#: The most ordered outcomes, over all throws.
MAX_OUTCOMES = 60_000_000


def check_size(explored: Explored) -> None:
    if (count := sum(len(throw.faces) ** throw.dice for throw, _ in explored.throws)) > MAX_OUTCOMES:
        raise NotSolvableError(f"their throws can fall in {count:,} ways, and the kernel's limit is {MAX_OUTCOMES:,}.")


class Packed:
    def __init__(self, explored: Explored, race: Race, seats: tuple[Strategy, Strategy]) -> None:
        graph, self._race = explored.graph, race
        throws = [np.array(places, np.int32)[_ranks(throw)] for throw, places in explored.throws]
        second = np.where(seats[1].rows < 0, seats[1].rows - len(seats[0].chances), seats[1].rows)
        # A seat that ignores the score is widened to match the other, so that a node needs only one mask.
        width = max(seat.rows.shape[1] for seat in seats)
        rows = [np.broadcast_to(own, (len(own), width)) for own in (seats[0].rows, second)]
        parts = [*throws, graph.branches, *rows[: 1 if seats[0] is seats[1] else 2]]
        starts = np.cumsum([0, *(part.size for part in parts)])
        firsts = starts[len(throws) + 1], starts[len(parts) - 1]
        bases = np.array([first + seat.row_of * width for first, seat in zip(firsts, seats, strict=True)], np.int32)
        # Most choices are the same at every score. Leaving the score out of those spares the processor's cache.
        varies = np.any([(seat.rows != seat.rows[:, :1]).any(axis=1)[seat.row_of] for seat in seats], axis=0)
        masks = np.where(varies, SLOW - 1, 0).astype(np.int32)
        flips = np.any([(seat.rows < 0).any(axis=1)[seat.row_of] for seat in seats], axis=0)

        nodes = np.zeros((len(graph.kinds), COLUMNS + 1), np.uint32)  # The spare column aligns the rows.
        nodes[:, FIRST], nodes[:, OUTCOMES], nodes[:, KIND], nodes[:, DETAIL] = (
            graph.starts[:-1],
            1,
            graph.kinds,
            graph.details,
        )
        rolling, reading, choosing = map(
            np.flatnonzero, (graph.kinds == ROLL, graph.kinds == SCORE, graph.kinds <= OTHER_CHOICE)
        )
        throw, decision = graph.details[rolling], graph.details[choosing]
        nodes[rolling, OUTCOMES], nodes[rolling, BASE : BASE + 2] = np.diff(starts)[throw], starts[throw, None]
        nodes[reading, BASE : BASE + 2] = starts[len(throws)] + graph.branches.shape[1] * graph.details[reading, None]
        nodes[reading, MASK], nodes[choosing, MASK] = SLOW - 1, masks[decision]
        for seat in range(2):
            nodes[choosing, BASE + seat] = bases[seat ^ graph.kinds[choosing], decision]
        slow = np.full(len(nodes), SLOW, np.uint32)
        slow[rolling] = slow[reading] = slow[choosing[~flips[decision]]] = 0
        self._tables = kernel.Tables(
            nodes,
            children=graph.children.astype(np.uint32) | slow[graph.children],
            lookups=np.concatenate(parts, axis=None, dtype=np.int32),
            chances=np.append(seats[0].chances, seats[1].chances),
            bases=bases,
            masks=masks,
            widths=graph.widths,
            ends=graph.ends,
            root=int(graph.entries[0]),
        )

    def play(self, keys: Keys, matches: range, records: Records, drama: bool) -> None:
        row = kernel.play(keys, matches.start, matches.step, records, drama, self._race, self._tables)
        if row != ALL_ENDED:
            raise endless_match(matches[row]) if records[row, LENGTH] > MAX_STEPS else endless_round(matches[row], "")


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
