"""The cells: each pair of scores, and count of rounds, that the solver must tell apart."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from volleysim.core.race import Race

if TYPE_CHECKING:
    from volleysim.core.race import Scores

#: Axes: side 0's score, side 1's and the rounds played; and which of several.
Standings: TypeAlias = NDArray[np.int64]


class ScoreGrid(NamedTuple):
    """Kernels take it as it is. Its methods take arrays too."""

    #: The scores in play are the `size` from `lowest` up.
    lowest: int
    size: int
    #: Once both scores are above this, both are lowered equally until the lower is on it.
    fold: int
    #: How many counts of rounds are told apart. The last stands for all later ones too.
    rounds: int = 1

    @property
    def cell_count(self) -> int:
        return self.rounds * self.size**2

    def folded(self, score: Scores, other_score: Scores) -> tuple[Scores, Scores]:
        excess = (score + other_score - abs(score - other_score)) // 2 - self.fold
        excess = excess * (excess > 0)
        return score - excess, other_score - excess

    def cell(self, score: Scores, other_score: Scores, rounds: Scores = 0) -> Scores:
        score, other_score = self.folded(score, other_score)
        layer = rounds - (rounds - self.rounds + 1) * (rounds >= self.rounds)
        return (layer * self.size + score - self.lowest) * self.size + other_score - self.lowest

    def standings(self, cells: Scores) -> Standings:
        rounds, score, other = np.unravel_index(cells, (self.rounds, self.size, self.size))
        return np.array([score + self.lowest, other + self.lowest, rounds], np.int64)

    def open_cells(self, race: Race) -> NDArray[np.bool_]:
        """By cell, whether its score is folded and the race is still on."""
        rounds, score, other = np.ogrid[: self.rounds, : self.size, : self.size]
        score, other = score + self.lowest, other + self.lowest
        is_open = ~race.is_over(score, other, rounds) & (np.minimum(score, other) <= self.fold)
        return np.broadcast_to(is_open, (self.rounds, self.size, self.size)).flatten()
