"""`vs.round_points`: how a round scores."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from volleysim.core.checks import capital, whole
from volleysim.core.dice import Rng, keys_of, seed_of
from volleysim.core.errors import NotSolvableError
from volleysim.core.estimates import Estimate, counted, figure, student, wilson
from volleysim.core.game import Game, Matchup, checked_game, one_set
from volleysim.core.policy import PolicyLike
from volleysim.core.progress import Progress, hushable
from volleysim.core.replay import Log
from volleysim.core.saved import Data, GameLoader
from volleysim.core.study import Study, frame_from_data, frame_to_data
from volleysim.engines import engine_of
from volleysim.running.pairing import Pairing

if TYPE_CHECKING:
    import pandas as pd

MAX_ROUNDS = 10_000_000
#: A chart shows the likeliest ways to score, so many at most.
_MOST_BARS = 12


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RoundPoints(Study):
    """The chance of each way that a match's first round can score."""

    kind: ClassVar[str] = "round_points"

    frame: pd.DataFrame
    #: The mean points of the side that begins, and of the other.
    mean: Estimate
    other_mean: Estimate

    def to_frame(self) -> pd.DataFrame:
        """`points` of the side that begins, `other_points`, and their `chance`, with `low` and `high` if simulated."""
        return self.frame.copy()

    def to_data(self) -> Data:
        means = {"mean": self.mean.to_data(), "other_mean": self.other_mean.to_data()}
        return super().to_data() | means | {"frame": frame_to_data(self.frame)}

    @classmethod
    def from_data(cls, data: Data, load_game: GameLoader, **more: Any) -> Self:
        means = {name: Estimate.from_data(data[name]) for name in ("mean", "other_mean")}
        return super().from_data(data, load_game, frame=frame_from_data(data["frame"]), **means)


def _round_name(game: Game) -> str:
    """Such as "volley"."""
    return counted(1, game.length_unit).removeprefix("1 ")


def question(game: Game) -> str:
    return f"What does a {_round_name(one_set(game))} score?"


@hushable
def round_points(
    game: Game,
    a: PolicyLike = None,
    b: PolicyLike = None,
    *,
    rounds: int = 2000,
    rng: Rng = None,
    progress: bool | None = None,
) -> RoundPoints:
    """How the match's first round scores, when `a` begins it against `b`. For another score, change the game's `start`.

    It is exact. Where the rules are too large for that, so many `rounds` are simulated from the seed `rng`.
    """
    import pandas as pd

    rules, rounds, seed = one_set(checked_game(game)), whole("rounds", rounds, 2, MAX_ROUNDS), seed_of(rng)
    pairing, unit = Pairing.of(rules, a, b, swap_seats=False), _round_name(rules)
    who = 'For the first {}, which "{}" begins against "{}".'.format(unit, *pairing.names)
    try:
        exact = engine_of(rules).first_round(*pairing.policies).points
        chances = {points: Estimate.exactly(chance) for points, chance in sorted(exact.items()) if chance}
        means = [Estimate.exactly(sum(points[seat] * chance for points, chance in exact.items())) for seat in (0, 1)]
        note = f"{who} Exact."
    except NotSolvableError as error:
        played = _played(pairing.matchups[0], rounds, seed, progress)
        chances = {points: wilson(count, rounds) for points, count in sorted(Counter(played).items())}
        means = [student(own.mean(), own.std(ddof=1) / rounds**0.5, rounds) for own in np.array(played).T]
        basis = f"From {counted(rounds, rules.length_unit)} (seed {seed}), with 95% intervals."
        note = f"{who} {basis} {capital(error.cause)}"
    frame = pd.DataFrame(
        [(*points, chance.value, chance.low, chance.high) for points, chance in chances.items()],
        columns=["points", "other_points", "chance", "low", "high"],
    )
    if frame["low"].equals(frame["high"]):
        frame = frame.drop(columns=["low", "high"])
    bars, both = frame.nlargest(_MOST_BARS, "chance").sort_index(), frame["other_points"].any()
    labels = [f"{own} to {other}" if both else str(own) for own, other in bars[["points", "other_points"]].to_numpy()]
    axis = "points, for the side that begins" + (" first" if both else "")
    table = bars.iloc[:, 2:].set_axis(pd.Index(labels, name=axis))
    if len(bars) < len(frame):
        note += f" These are the likeliest {len(bars)} of {len(frame)} ways to score."
    scoring = figure(min(frame["chance"][frame["points"] > 0].sum(), 1), ".0%")
    title = f"The side that begins a {unit} scores {scoring} of the time, and averages {means[0]:.2f} points"
    return RoundPoints(
        question=question(game),
        title=title + (f" to the other side's {means[1]:.2f}" if both else ""),
        table=table.rename(columns={"chance": "value"}) if "low" in table else table,
        chart="bars",
        measure=f"share of {rules.length_unit}",
        percent=True,
        note=note,
        game=game,
        frame=frame,
        mean=means[0],
        other_mean=means[1],
    )


class _RoundOver(Exception):
    pass


class _FirstRound(Log):
    def end_step(self, score: tuple[int, int], position: Any = None) -> None:
        super().end_step(score, position)
        raise _RoundOver


def _played(matchup: Matchup, rounds: int, seed: int, progress: bool | None) -> list[tuple[int, int]]:
    keys, start, found = keys_of(seed), matchup.game.start, []
    with Progress(progress, rounds, "First rounds", "rounds") as bar:
        for match in range(rounds):
            log = _FirstRound(matchup.game, match, narrated=False)
            with suppress(_RoundOver):
                matchup.play_readably(keys, match, log)
            found.append((log.score[0] - start[0], log.score[1] - start[1]))
            bar.advance()
    return found
