"""The result of one pairing, simulated or exact."""

from __future__ import annotations

from dataclasses import astuple, dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

from volleysim.core.dice import STREAM_VERSION
from volleysim.core.estimates import Distribution, Estimate, wilson
from volleysim.core.saved import GameLoader, Saved
from volleysim.core.tally import EVENTS, WINS, Expectation, Tally

if TYPE_CHECKING:
    import pandas as pd

    from volleysim.core.game import Game


@dataclass(frozen=True, repr=False)
class Result(Saved):
    """How policy `a` fared against policy `b`. When exact, `matches`, `wins` and `seed` are None."""

    kind: ClassVar[str] = "result"

    game: Game
    #: The names of `a` and `b`.
    policies: tuple[str, str]
    swap_seats: bool
    #: `rng=seed` repeats the run.
    seed: int | None
    #: The raw counts or chances. Part of the provisional protocol.
    figures: Tally | Expectation
    #: The version of the random streams that played it.
    streams: int = STREAM_VERSION

    @property
    def matches(self) -> int | None:
        return self.figures.matches if isinstance(self.figures, Tally) else None

    @property
    def wins(self) -> int | None:
        """How many matches `a` won."""
        return self.figures.total(WINS) if isinstance(self.figures, Tally) else None

    @property
    def win_rate(self) -> Estimate:
        """The chance that `a` wins."""
        return self.figures.estimate(WINS)

    @property
    def length(self) -> Distribution:
        """A match's length, in volleys, rallies or points."""
        return self.figures.length_distribution()

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each final score: the points of `a` and of `b`, and its `chance` with `low` and `high`."""
        import pandas as pd

        matches = self.matches
        rows = [
            (*score, *astuple(wilson(int(weight), matches) if matches else Estimate.exactly(weight)))
            for score, weight in self.figures.final_scores().items()
        ]
        return pd.DataFrame(rows, columns=["a", "b", "chance", "low", "high"])

    @property
    def events(self) -> pd.DataFrame:
        """By event, the mean count a match: `value`, `low`, `high`."""
        return estimates_frame(self.event_estimates(), "event")

    def event_estimates(self) -> dict[str, Estimate]:
        return {name: self.figures.estimate(EVENTS + at) for at, name in enumerate(self.game.event_names())}

    def to_frame(self) -> pd.DataFrame:
        """The win rate, the length and every event: `value`, `low`, `high`."""
        return estimates_frame(self._headline() | self.event_estimates(), "figure")

    def _headline(self) -> dict[str, Estimate]:
        length = self.length
        return {"win_rate": self.win_rate, "mean_length": length.mean, "p95_length": length.quantile_estimate(0.95)}

    def __repr__(self) -> str:
        a, b = self.policies
        seats = "over both seats" if self.swap_seats else "from the first seat"
        method = f"{self.matches:,} matches, seed {self.seed}" if self.matches else "exact"
        summary = (
            f"{self.game.title}: {a} beats {b} {self.win_rate:.2%} of the time {seats} ({method}).\n"
            f"A match lasts {self.length.mean:.2f} {self.game.length_unit} on average."
        )
        return "\n".join(filter(None, [summary, self.game.caveat()]))

    def to_data(self) -> dict[str, Any]:
        return {
            "rules": self.game.to_data(),
            "caveat": self.game.caveat(),
            "policies": list(self.policies),
            "swap_seats": self.swap_seats,
            "seed": self.seed,
            "streams": self.streams,
            "matches": self.matches,
            "wins": self.wins,
            **{name: estimate.to_data() for name, estimate in self._headline().items()},
            "events": {name: estimate.to_data() for name, estimate in self.event_estimates().items()},
            "figures": self.figures.to_data(),
        }

    @classmethod
    def from_data(cls, data: dict[str, Any], load_game: GameLoader) -> Self:
        figures = (Expectation if data["matches"] is None else Tally).from_data(data["figures"])
        a, b = data["policies"]
        game = load_game(data["rules"])
        columns = figures.batches.shape[1:] if isinstance(figures, Tally) else figures.means.shape
        if columns != (EVENTS + len(game.event_names()),) or not figures.lengths.any():
            raise ValueError("its figures do not fit its rules")
        return cls(game, (str(a), str(b)), bool(data["swap_seats"]), data["seed"], figures, data["streams"])


def estimates_frame(estimates: dict[str, Estimate], index: str) -> pd.DataFrame:
    """A row for each estimate, with the columns `value`, `low`, `high`."""
    import pandas as pd

    rows = [astuple(estimate) for estimate in estimates.values()]
    return pd.DataFrame(rows, index=pd.Index(list(estimates), name=index), columns=["value", "low", "high"])
