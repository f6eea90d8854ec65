"""What `solve` returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from volleysim.core import upward
from volleysim.core.estimates import figure
from volleysim.core.policy import Policy
from volleysim.core.saved import Data, GameLoader, Saved

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Solution(Saved):
    """A game under best play by both sides."""

    kind: ClassVar[str] = "solution"

    game: Any
    #: The first seat's chance to win.
    value: float
    #: The chance to win of the side that is about to act. Axes: its score, the other side's score.
    by_score: NDArray[np.float64]
    #: Who that side is, such as "the side on offense".
    side: str
    #: Where the match opens with a simultaneous pick: how often each seat takes each option that either ever takes.
    picks: dict[str, tuple[float, float]] = field(default_factory=dict)
    #: The arguments that best play acts on, though its choices do not show them.
    sees: tuple[str, ...] = ()

    @cached_property
    def policy(self) -> Policy:
        """The optimal policy for these rules, as a table."""
        return upward.optimal_table(self.game)

    @property
    def equilibrium(self) -> pd.DataFrame:
        """By hand, how often the `first` and the `second` seat pick it. Empty in a game with no pick."""
        import pandas as pd

        index = pd.Index(list(self.picks), name="hand")
        return pd.DataFrame(list(self.picks.values()), index=index, columns=["first", "second"])

    def to_frame(self) -> pd.DataFrame:
        """By `score` and `other_score`, the `win_chance` of the side that is about to act."""
        import pandas as pd

        index = pd.MultiIndex.from_product(
            [range(size) for size in self.by_score.shape], names=["score", "other_score"]
        )
        return pd.DataFrame({"win_chance": self.by_score.flatten()}, index=index).dropna()

    def __repr__(self) -> str:
        finding = f"under best play the first seat wins {figure(self.value, '.4%')} of matches (exact)"
        return f"{self.game.title}: {finding}{seeing(self.sees)}."

    def to_data(self) -> Data:
        return {
            "rules": self.game.to_data(),
            "value": self.value,
            "picks": {hand: list(chances) for hand, chances in self.picks.items()},
            "side": self.side,
            "by_score": [[None if np.isnan(chance) else chance for chance in row] for row in self.by_score.tolist()],
        } | ({"sees": list(self.sees)} if self.sees else {})

    @classmethod
    def from_data(cls, data: Data, load_game: GameLoader) -> Self:
        picks = {hand: (float(first), float(second)) for hand, (first, second) in data["picks"].items()}
        by_score = np.array(data["by_score"], np.float64, ndmin=2)
        sees = tuple(map(str, data.get("sees", ())))
        return cls(load_game(data["rules"]), float(data["value"]), by_score, str(data["side"]), picks, sees)


def seeing(names: tuple[str, ...]) -> str:
    """The end of a headline, for best play that knows more than a player at the table may."""
    if not names:
        return ""
    return f", but optimal sees {' and '.join(f'`{name}`' for name in names)}, which the choice does not show"
