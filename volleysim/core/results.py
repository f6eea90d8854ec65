"""The result of one pairing, simulated or exact."""

from __future__ import annotations

import math
from dataclasses import astuple, dataclass, field
from typing import TYPE_CHECKING, ClassVar, Self

from volleysim.core.dice import STREAM_VERSION
from volleysim.core.estimates import Distribution, Estimate, counted, figure, interval
from volleysim.core.saved import Data, GameLoader, Saved
from volleysim.core.solution import seeing
from volleysim.core.tally import EVENTS, WINS, Expectation, Tally

if TYPE_CHECKING:
    import pandas as pd

    from volleysim.core.game import Game

_ONE_TRAINING = "One training played all these matches, so the intervals leave out its luck. Start afresh to cover it."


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
    #: What gave it: "accelerator", "derived", "kernel" or "readable". Empty in a result stored by 0.1.
    engine: str = field(default="", compare=False)
    #: Something to know about how it was obtained, or nothing.
    notice: str = field(default="", compare=False)
    #: Whether the rules allow a draw.
    can_draw: bool = field(default=False, compare=False)
    #: The arguments that `optimal` acted on, though its choices do not show them.
    sees: tuple[str, ...] = field(default=(), compare=False)
    #: The events as a file gave them, so that a stored result keeps the intervals that it was saved with.
    _stored_events: dict[str, Estimate] | None = field(default=None, compare=False)

    @property
    def matches(self) -> int | None:
        return self.figures.matches if isinstance(self.figures, Tally) else None

    @property
    def wins(self) -> int | None:
        """How many matches `a` won."""
        return self.figures.total(WINS) if isinstance(self.figures, Tally) else None

    @property
    def win_rate(self) -> Estimate:
        """The chance that `a` wins. A draw counts as half a win."""
        return self.figures.estimate(WINS)

    @property
    def draw_rate(self) -> Estimate:
        """The chance of a draw."""
        return self.figures.draw_rate() if self.can_draw else Estimate.exactly(0)

    @property
    def length(self) -> Distribution:
        """A match's length, in volleys, rallies or points."""
        return self.figures.length_distribution()

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each final score: the points of `a` and of `b`, and its `chance` with `low` and `high`."""
        import pandas as pd

        rows = [(*score, *astuple(chance)) for score, chance in self.figures.score_chances().items()]
        return pd.DataFrame(rows, columns=["a", "b", "chance", "low", "high"])

    @property
    def events(self) -> pd.DataFrame:
        """By event, the mean count a match: `value`, `low`, `high`."""
        return estimates_frame(self.event_estimates(), "event")

    def event_estimates(self) -> dict[str, Estimate]:
        if self._stored_events:
            return dict(self._stored_events)
        return {name: self.figures.estimate(EVENTS + at) for at, name in enumerate(self.game.event_names())}

    def to_frame(self) -> pd.DataFrame:
        """The win rate, the length and every event: `value`, `low`, `high`."""
        return estimates_frame(self._main_figures() | self.event_estimates(), "figure")

    def _main_figures(self) -> dict[str, Estimate]:
        length = self.length
        rates = {"win_rate": self.win_rate} | ({"draw_rate": self.draw_rate} if self.can_draw else {})
        return rates | {"mean_length": length.mean, "p95_length": length.quantile_estimate(0.95)}

    @property
    def headline(self) -> str:
        """The main finding, in a sentence."""
        a, b = self.policies
        seats = "over both seats" if self.swap_seats else "from the first seat"
        method = f"{counted(self.matches, 'matches')}, seed {self.seed}" if self.matches else "exact"
        draws = f", counting the {figure(self.draw_rate, '.2%')} of draws as half" if self.draw_rate.value else ""
        return f"{a} beats {b} {self.win_rate:.2%} of the time {seats}{draws} ({method}){seeing(self.sees)}."

    @property
    def columns(self) -> tuple[str, ...]:
        """The headings of `rows`."""
        return ("", "Value", "95% interval") if self.matches else ("", "Value")

    @property
    def rows(self) -> list[tuple[str, ...]]:
        """As text: the win rate, any draws, the mean length, a long match's length, and each event's mean a match."""
        (a, b), length = self.policies, self.length
        winner = "First seat" if a == b and not self.swap_seats else a
        figures = [
            (f"{winner} wins", self.win_rate, f".{_places(self.win_rate, 100)}%"),
            *([("Draws", self.draw_rate, f".{_places(self.draw_rate, 100)}%")] if self.can_draw else []),
            (f"Mean {self.game.length_unit} a match", length.mean, f".{_places(length.mean)}f"),
            ("95% of matches end within", length.quantile_estimate(0.95), ".0f"),
            *((name, mean, ".4f") for name, mean in self.event_estimates().items()),
        ]
        rows = [(label, figure(estimate, spec), interval(estimate, spec)) for label, estimate, spec in figures]
        return [row[: len(self.columns)] for row in rows]

    @property
    def caveats(self) -> tuple[str, ...]:
        """The sentences that must stand beside these figures."""
        played = self.figures.trainings_played if isinstance(self.figures, Tally) else []
        # Two matches in a row always share a training, and their intervals are wide enough for any.
        lone = _ONE_TRAINING if len(played) == 1 and played[0].matches > 2 else ""
        return tuple(filter(None, [self.notice, lone, self.game.caveat()]))

    def __repr__(self) -> str:
        length = f"A match lasts {self.length.mean:.2f} {self.game.length_unit} on average."
        return "\n".join([f"{self.game.title}: {self.headline}", length, *self.caveats])

    def to_data(self) -> Data:
        return {
            "rules": self.game.to_data(),
            "caveat": self.game.caveat(),
            "policies": list(self.policies),
            "swap_seats": self.swap_seats,
            "seed": self.seed,
            "streams": self.streams,
            "engine": self.engine,
            "notice": self.notice,
            **({"sees": list(self.sees)} if self.sees else {}),
            "matches": self.matches,
            "wins": self.wins,
            **{name: estimate.to_data() for name, estimate in self._main_figures().items()},
            "events": {name: estimate.to_data() for name, estimate in self.event_estimates().items()},
            "figures": self.figures.to_data(),
        }

    @classmethod
    def from_data(cls, data: Data, load_game: GameLoader) -> Self:
        figures = (Expectation if data["matches"] is None else Tally).from_data(data["figures"])
        a, b = data["policies"]
        game = load_game(data["rules"])
        columns = figures.batches.shape[1:] if isinstance(figures, Tally) else figures.means.shape
        if columns != (EVENTS + len(game.event_names()),) or not figures.lengths.any():
            raise ValueError("its figures do not fit its rules")
        events = {name: Estimate.from_data(data["events"][name]) for name in game.event_names()}
        basis = data["streams"], str(data.get("engine", "")), str(data.get("notice", ""))
        endings = "draw_rate" in data, tuple(map(str, data.get("sees", ())))
        return cls(game, (str(a), str(b)), bool(data["swap_seats"]), data["seed"], figures, *basis, *endings, events)


def _places(estimate: Estimate, scale: int = 1) -> int:
    """Enough decimal places to tell the ends of the interval apart."""
    width = min((estimate.high - estimate.low) * scale, 1)
    return min(1 - math.floor(math.log10(width)), 6) if width else 4


def estimates_frame(estimates: dict[str, Estimate], index: str) -> pd.DataFrame:
    """A row for each estimate, with the columns `value`, `low`, `high`."""
    import pandas as pd

    rows = [astuple(estimate) for estimate in estimates.values()]
    return pd.DataFrame(rows, index=pd.Index(list(estimates), name=index), columns=["value", "low", "high"])
