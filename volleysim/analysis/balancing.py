"""`balance`: how one set of rules plays."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Unpack

from volleysim.analysis.findings import Finding, Row
from volleysim.analysis.goals import Pace
from volleysim.analysis.measurer import Measurer
from volleysim.analysis.metric_set import MetricSet, MoreMetrics, usual_metrics
from volleysim.analysis.metrics import METRICS
from volleysim.analysis.options import RunOptions, takes_run_options
from volleysim.analysis.probes import viable_hands
from volleysim.analysis.trials import Readings
from volleysim.analysis.wording import sentences
from volleysim.core.estimates import Estimate, figure
from volleysim.core.game import Game
from volleysim.core.policy import PolicyLike
from volleysim.core.results import estimates_frame

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, kw_only=True, repr=False)
class Balance(Finding):
    """Fairness, length, skill and drama under one policy."""

    kind: ClassVar[str] = "balance"
    _also_saved = ("sentences",)

    #: The name of the policy on both sides.
    policy: str
    metrics: dict[str, Estimate]
    #: The hands that `viable_picks` counts, best first, if it was measured.
    viable_hands: tuple[str, ...] = ()

    @classmethod
    def of(cls, game: Game, metrics: MetricSet, readings: Readings, seed: int) -> Balance:
        basis = metrics.basis(readings.values(), seed)
        hands = viable_hands(readings["solution"].picks) if "viable_picks" in metrics.sources else ()
        return cls(game=game, policy=metrics.policy.name, metrics=metrics.read(readings), viable_hands=hands, **basis)

    @property
    def sentences(self) -> dict[str, str]:
        """Each metric in plain words."""
        return sentences(self.game, self.policy, self.metrics, self.viable_hands)

    @property
    def headline(self) -> str:
        first_seat, length = figure(self.metrics["first_seat"], ".1%"), self.metrics["mean_length"].value
        return (
            f"with {self.policy} on both sides, the first seat wins {first_seat} "
            f"and a match lasts {length:.1f} {self.game.length_unit}."
        )

    def to_frame(self) -> pd.DataFrame:
        """By metric: `value`, `low`, `high`."""
        return estimates_frame(self.metrics, "metric")

    @property
    def rows(self) -> list[Row]:
        return list(self.sentences.items())


@takes_run_options
def balance(
    game: Game,
    policy: PolicyLike = None,
    *,
    metrics: MoreMetrics = None,
    seconds_per_round: Pace = None,
    **options: Unpack[RunOptions],
) -> Balance:
    """Measure how fair, how long, how skilful and how dramatic a game is.

    Args:
        game: The rules.
        policy: Who plays both sides. None is the game's strongest fast policy.
        metrics: More metrics to measure, by name, or "all" that the game has.
        seconds_per_round: How long a volley, rally or point takes at the table. It adds `minutes`.
    """
    measurer = Measurer(game, options)
    player = measurer.player(policy)
    metric_set = MetricSet.of([game], player, usual_metrics(game), metrics, seconds_per_round)
    with measurer.session("balance", [player], len(metric_set.trials(game)), metric_set.settings(METRICS)):
        (readings,) = measurer.measure([metric_set.trials(game)])
    return Balance.of(game, metric_set, readings, measurer.seed)
