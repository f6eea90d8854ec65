"""`balance`: how one set of rules plays."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Unpack

from volleysim.analysis.bench import Bench
from volleysim.analysis.findings import Finding, Row, basis_of
from volleysim.analysis.metrics import read_metrics, sentences, trials_for
from volleysim.analysis.options import RunOptions, takes_run_options
from volleysim.analysis.trials import estimates_from_data, estimates_to_data
from volleysim.core.estimates import Estimate
from volleysim.core.game import Game
from volleysim.core.policy import PolicyLike, resolve
from volleysim.core.results import estimates_frame
from volleysim.core.saved import GameLoader

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, kw_only=True, repr=False)
class Balance(Finding):
    """Fairness, length, skill and drama under one policy."""

    kind: ClassVar[str] = "balance"

    #: The name of the policy on both sides.
    policy: str
    metrics: dict[str, Estimate]

    @property
    def sentences(self) -> dict[str, str]:
        """Each metric in plain words."""
        return sentences(self.game, self.policy, self.metrics)

    @property
    def headline(self) -> str:
        first_seat, length = self.metrics["first_seat"].value, self.metrics["mean_length"].value
        return (
            f"with {self.policy} on both sides, the first seat wins {first_seat:.1%} "
            f"and a match lasts {length:.1f} {self.game.length_unit}."
        )

    def to_frame(self) -> pd.DataFrame:
        """By metric: `value`, `low`, `high`."""
        return estimates_frame(self.metrics, "metric")

    @property
    def rows(self) -> list[Row]:
        return list(self.sentences.items())

    def _own_data(self) -> dict[str, Any]:
        return {"policy": self.policy, "metrics": estimates_to_data(self.metrics), "sentences": self.sentences}

    @classmethod
    def _own_fields(cls, data: dict[str, Any], load_game: GameLoader) -> dict[str, Any]:
        return {"policy": str(data["policy"]), "metrics": estimates_from_data(data["metrics"])}


@takes_run_options
def balance(game: Game, policy: PolicyLike = None, **options: Unpack[RunOptions]) -> Balance:
    """Measure how fair, how long, how skilful and how dramatic a game is.

    Args:
        game: The rules.
        policy: Who plays both sides. None is the game's strongest fast policy.
    """
    bench = Bench(game, options)
    player = resolve(game, policy)
    trials = trials_for(game, player)
    with bench.session("balance", [player], len(trials)):
        readings = bench.measure(list(trials.values()))
    metrics = read_metrics(dict(zip(trials, readings, strict=True)))
    return Balance(game=game, policy=player.name, metrics=metrics, **basis_of(readings, bench.seed))
