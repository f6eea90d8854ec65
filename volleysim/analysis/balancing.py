"""`balance`: how one set of rules plays."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from volleysim.analysis.bench import Bench, Method
from volleysim.analysis.findings import Finding, basis_of, table_lines
from volleysim.analysis.metrics import read_metrics, sentences, trials_for
from volleysim.analysis.trials import estimates_from_data, estimates_to_data
from volleysim.core.dice import Rng
from volleysim.core.estimates import Estimate
from volleysim.core.game import Game
from volleysim.core.policy import PolicyLike, resolve
from volleysim.core.progress import hushable
from volleysim.core.results import estimates_frame
from volleysim.core.saved import GameLoader
from volleysim.files.paths import PathLike
from volleysim.running.executors import ExecutorLike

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

    def _lines(self) -> Iterable[str]:
        return table_lines(list(self.sentences.items()))

    def _own_data(self) -> dict[str, Any]:
        return {"policy": self.policy, "metrics": estimates_to_data(self.metrics), "sentences": self.sentences}

    @classmethod
    def _own_fields(cls, data: dict[str, Any], load_game: GameLoader) -> dict[str, Any]:
        return {"policy": str(data["policy"]), "metrics": estimates_from_data(data["metrics"])}


@hushable
def balance(
    game: Game,
    policy: PolicyLike = None,
    *,
    method: Method = "auto",
    matches: int | None = None,
    rng: Rng = None,
    threads: int | None = None,
    executor: ExecutorLike = None,
    progress: bool | None = None,
    checkpoint: PathLike | None = None,
) -> Balance:
    """Measure how fair, how long, how skilful and how dramatic a game is.

    Args:
        game: The rules.
        policy: Who plays both sides. None is the game's strongest fast policy.
        method: "auto" is exact where the game allows it and simulates otherwise. "exact" and "simulate" insist.
        matches: How many to play for each pairing that is simulated. The other options are as for `simulate`.
    """
    bench = Bench(game, method, matches, threads, executor, progress, checkpoint)
    player = resolve(game, policy)
    trials = trials_for(game, player)
    with bench.session("balance", rng, [player], len(trials)):
        readings = bench.measure(list(trials.values()))
    metrics = read_metrics(dict(zip(trials, readings, strict=True)))
    return Balance(game=game, policy=player.name, metrics=metrics, **basis_of(readings, bench.seed))
