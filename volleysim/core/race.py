"""The race that every game runs: first to a target, with a lead."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Race(NamedTuple):
    """Kernels take it as it is, and read its fields. Its methods take arrays of scores too."""

    target: int
    win_by: int
    #: The seats' scores at the start.
    first_score: int = 0
    second_score: int = 0

    @classmethod
    def of(cls, game: Any) -> Race:
        return cls(game.target, getattr(game, "win_by", 1), *game.start)

    def is_over(self, score: Any, other_score: Any) -> Any:
        """Whether one side has the target and the lead that it needs."""
        return ((score >= self.target) | (other_score >= self.target)) & (abs(score - other_score) >= self.win_by)

    def folded(self, score: Any, other_score: Any) -> tuple[Any, Any]:
        """Past deuce, both scores lowered equally until the lower is one short of the target."""
        excess = (score + other_score - abs(score - other_score)) // 2 - (self.target - 1)
        excess = excess * (excess > 0)
        return score - excess, other_score - excess

    def in_play(self) -> NDArray[np.bool_]:
        """Axes: score, other score. Whether a match can stand at these folded scores."""
        score, other = np.indices((self.score_count,) * 2)
        return ~self.is_over(score, other) & (np.minimum(score, other) < self.target)  # type: ignore[no-any-return]

    @property
    def score_count(self) -> int:
        """Folded scores are below this while the match is on."""
        return self.target + self.win_by - 1
