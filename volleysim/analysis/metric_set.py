"""Which trials some metrics need, and the metrics from their readings."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from volleysim.analysis.findings import basis_of
from volleysim.analysis.goals import Pace, checked_pace
from volleysim.analysis.metrics import ALL_METRICS, METRICS, MISTAKE_RATE, metric_named, rescaled
from volleysim.analysis.trials import DRAMA, Reading, Trial, Trials
from volleysim.core.errors import InputError, NotSolvableError
from volleysim.core.estimates import Estimate
from volleysim.core.game import Game
from volleysim.core.policy import Mistakes, Optimal, Policy, Random
from volleysim.core.race import Race
from volleysim.core.saved import Data
from volleysim.engines import engine_of

#: "all", or the names of some metrics.
MoreMetrics: TypeAlias = str | Iterable[str] | None


class Source(NamedTuple):
    """A metric is `offset + scale * figure` in the trial with this role."""

    role: str
    figure: str
    offset: float = 0
    scale: float = 1


class MetricSet:
    """Measures some metrics, and no others, with one policy on both sides."""

    def __init__(self, policy: Policy, metrics: Iterable[str], seconds_per_round: Pace = None) -> None:
        self.policy, self.pace = policy, checked_pace(seconds_per_round)
        special = {
            "first_seat": Source("itself", "win_rate"),
            "skill": Source("random", "win_rate"),
            "mistake_cost": Source("mistakes", "win_rate", 0.5, -1),
            "minutes": Source("itself", "mean_length", 0, float(self.pace or 0) / 60),
            "viable_picks": Source("solution", "viable_picks"),
            "decisions": Source("decisions", "decisions"),
            "card_spread": Source("card_spread", "card_spread"),
        }
        self.sources = {name: special.get(name, Source("itself", name)) for name in metrics}
        if "minutes" in self.sources and self.pace is None:
            raise InputError(
                "minutes needs the pace of play.",
                usage="Give seconds_per_round (--seconds-per-round), or use mean_length or p95_length.",
            )

    @classmethod
    def of(
        cls,
        games: Sequence[Game],
        policy: Policy,
        usual: Iterable[str],
        more: MoreMetrics,
        pace: Pace,
        varied: bool = False,
    ) -> MetricSet:
        """For the `usual` metrics and `more`. A pace adds `minutes`. One that none of the `games` has is refused.

        Where the rules will be `varied`, they may come to have draws.
        """
        if isinstance(more, str) and more == "all":
            offered = {name for game in games for name in metrics_of(game)}
            more = [name for name in ALL_METRICS if name in METRICS or (name in offered and name != "minutes")]
        if not isinstance(more, Iterable | None):
            raise InputError(f'metrics must be "all" or a list such as ["margin"], not {more!r}.')
        named = [*usual, *map(metric_named, [more] if isinstance(more, str) else more or ())]
        found = cls(policy, named if pace is None else [*named, "minutes"], pace)
        for name in found.sources:
            if not (varied and name == "draws") and all(reasons := [_lacks(game, name) for game in games]):
                choices = ", ".join(metrics_of(games[0]))
                raise InputError(f"{reasons[0]}, so it has no {name}.", usage=f"Choose from: {choices}.")
        return found

    def settings(self, usual: Iterable[str]) -> Data:
        """What a checkpoint must know of it. It leaves out what older ones did not have, so that they still fit."""
        names = [name for name in self.sources if name not in ("draws", "card_spread")]
        return {} if names == list(usual) else {"metrics": names}

    def trials(self, game: Game, suffix: str = "", most: int | None = None) -> Trials:
        """By role, the quickest first. `suffix` sets a repeat apart from the first go."""
        policy, drama = self.policy, not self.sources.keys().isdisjoint(DRAMA)
        trials = {
            "solution": Trial(f"solution{suffix}", game, Optimal(), Optimal(), probe="solution"),
            "itself": Trial(f"itself{suffix}", game, policy, policy, drama=drama, most=most),
            "random": Trial(f"random{suffix}", game, policy, Random(), swap_seats=True, most=most),
            "mistakes": Trial(
                f"mistakes{suffix}", game, Mistakes(policy, MISTAKE_RATE), policy, swap_seats=True, most=most
            ),
            "decisions": Trial(f"decisions{suffix}", game, policy, policy, probe="decisions"),
            "card_spread": Trial(f"card_spread{suffix}", game, policy, policy, probe="card_spread"),
        }
        needed = {source.role for source in self.sources.values()}
        return {role: trial for role, trial in trials.items() if role in needed}

    def read(self, readings: Mapping[str, Reading]) -> dict[str, Estimate]:
        """The metrics that these readings give. None if any of them has a problem."""
        if any(reading.problem for reading in readings.values()):
            return {}
        return {
            name: self.with_doubt(name, rescaled(readings[role].figures[figure], offset, scale))
            for name, (role, figure, offset, scale) in self.sources.items()
            if role in readings
        }

    def basis(self, readings: Iterable[Reading], seed: int) -> Data:
        """The fields of a `Finding` that say how these metrics were obtained."""
        unsure = "minutes" in self.sources and self.pace is not None and self.pace.low < self.pace.high
        return basis_of(readings, seed) | {"unsure_pace": unsure}

    def with_doubt(self, metric: str, figure: Estimate) -> Estimate:
        """Minutes are as doubtful as the length and the pace together, which err independently."""
        if metric != "minutes" or self.pace is None or self.pace.low == self.pace.high or not figure.value:
            return figure
        least, most = sorted(figure.value * (end / self.pace.value - 1) for end in (self.pace.low, self.pace.high))
        below, above = math.hypot(figure.value - figure.low, least), math.hypot(figure.high - figure.value, most)
        low = figure.value - below
        return Estimate(figure.value, max(low, 0) if figure.low >= 0 else low, figure.value + above)


def count_of_picks(game: Game) -> int:
    try:
        return len(engine_of(game).pick_values()) if game.solvable else 0
    except NotSolvableError:
        return 0


def usual_metrics(*games: Game) -> list[str]:
    """Those that are measured unasked."""
    return [*METRICS, "draws"] if any(engine_of(game).can_draw() for game in games) else [*METRICS]


def metrics_of(game: Game) -> list[str]:
    """The names of the metrics that mean something under these rules. `minutes` also needs the pace of play."""
    return [name for name in ALL_METRICS if not _lacks(game, name) and (name not in DRAMA or Race.of(game).has_drama)]


def _lacks(game: Game, metric: str) -> str:
    """Why the game has no such metric, or nothing."""
    if metric in ("viable_picks", "decisions"):
        if not game.solvable:
            return f"{game.title} has no exact solution"
        try:
            engine_of(game).check_limits(Optimal())
        except NotSolvableError:
            return f"{game.title} is too large to solve"
    if metric == "viable_picks" and not count_of_picks(game):
        return f"{game.title} has no pick of hands"
    if metric == "card_spread" and not engine_of(game).draft_cards():
        return f"{game.title} has no draft of cards"
    if metric == "draws" and not engine_of(game).can_draw():
        return f"{game.title} always has a winner"
    return ""
