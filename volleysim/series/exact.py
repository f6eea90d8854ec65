"""A match's exact figures from those of one set. Sets are independent, so nothing else of a set is needed."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from volleysim.core.chain import Chain, followed
from volleysim.core.errors import RulesError
from volleysim.core.game import Game
from volleysim.series.sets import empty_set


def beginners_chances(value: float, target: int) -> NDArray[np.float64]:
    """The chance to win the match of the side that begins a set, which it wins with chance `value`.

    Axes: its sets, the other side's. The other side begins next: W[a, b] = 1 - v W[b, a + 1] - (1 - v) W[b + 1, a].
    """
    chances = np.zeros((target + 1, target + 1))
    chances[target, :target] = 1
    for own, other in sorted(product(range(target), repeat=2), key=sum, reverse=True):
        chances[own, other] = 1 - value * chances[other, own + 1] - (1 - value) * chances[other + 1, own]
    return chances


class SetOdds(NamedTuple):
    #: Axes: the set's length less 1, and whether its first seat won, its second, or neither.
    endings: NDArray[np.float64]
    #: Axis: event. The mean count in a set.
    events: NDArray[np.float64]

    @classmethod
    def of(cls, game: Game, chain: Chain) -> SetOdds:
        found = followed(game, chain)
        if found.lengths[0].any():
            raise empty_set()
        if not found.lengths[:, :2].any():
            raise RulesError("every set is drawn, and a drawn set is played again, so the match would never end.")
        return cls(found.lengths[1 : np.flatnonzero(found.lengths.any(axis=1))[-1] + 1], found.events)


def chain_of(seatings: Sequence[SetOdds], target: int) -> Chain:
    """A state is the seats' sets and how long this set has lasted. `seatings` are for even and for odd sets."""
    from scipy.sparse import csr_array

    scores = [sets for sets in sorted(product(range(target + 1), repeat=2), key=sum) if min(sets) < target]
    sizes = [len(seatings[sum(sets) % 2].endings) if max(sets) < target else 1 for sets in scores]
    firsts, count = dict(zip(scores, np.cumsum([0, *sizes]).tolist(), strict=False)), sum(sizes)
    events, moves = np.zeros((count, len(seatings[0].events))), []
    for first, second in product(range(target), repeat=2):
        odd = (first + second) % 2
        endings, here = seatings[odd].endings, firsts[first, second]
        states, lasting = here + np.arange(len(endings)), np.cumsum(endings.sum(axis=1)[::-1])[::-1]
        events[here] = seatings[odd].events
        moves.append((states[:-1], states[1:], lasting[1:] / lasting[:-1]))
        for seat, after in enumerate([(first + 1, second), (first, second + 1)]):
            moves.append((states, np.full_like(states, firsts[after]), endings[:, seat ^ odd] / lasting))
        moves.append((states, np.full_like(states, here), endings[:, 2] / lasting))
    rows, columns, chances = map(np.concatenate, zip(*moves, strict=True))
    steps = csr_array((chances, (rows, columns)), shape=(count, count))
    steps.eliminate_zeros()
    return Chain(np.eye(1, count)[0], np.repeat(np.array(scores, np.int64), sizes, axis=0), steps, events)
