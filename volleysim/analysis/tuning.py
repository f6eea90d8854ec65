"""`tune`: the rules that come nearest to some goals."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, ClassVar, Literal, Unpack

from volleysim.analysis.checking import metrics_for
from volleysim.analysis.findings import Finding, Row
from volleysim.analysis.goals import Goal, Goals, Pace, distance, goals_to_data, may_be_matched, read_brief
from volleysim.analysis.measurer import Measurer
from volleysim.analysis.metric_set import MetricSet
from volleysim.analysis.metrics import ALL_METRICS, NO_FIGURE, Metric
from volleysim.analysis.options import RunOptions, takes_run_options
from volleysim.analysis.sampling import Point, load_optuna, search
from volleysim.analysis.trials import Reading
from volleysim.analysis.variants import MAX_VARIANTS, Grid, Variant, nearest_in_words, variants_frame
from volleysim.core.checks import whole
from volleysim.core.errors import RulesError
from volleysim.core.estimates import Estimate
from volleysim.core.game import Game
from volleysim.core.policy import PolicyLike
from volleysim.core.saved import Data

if TYPE_CHECKING:
    import pandas as pd

_RUNNERS_UP = 5


@dataclass(frozen=True, kw_only=True, repr=False)
class Tuning(Finding):
    """The variants of `game` that were tried, nearest to the goals first."""

    kind: ClassVar[str] = "tuning"

    policy: str
    #: By metric: a number, or a bound or a range as text, such as "<=25%".
    goals: dict[str, float | str]
    #: The rules that came nearest.
    best: Game
    #: In the order that the search ranked them, with those that cannot be played last. The figures of each are the
    #: goals' metrics and `distance`. Those of a simulated winner were measured again, on `fresh_seed`.
    variants: tuple[Variant, ...]
    search: Literal["exhaustive", "optuna"]
    #: How many variants there were to choose from.
    size: int
    fresh_seed: int | None

    def __post_init__(self) -> None:
        if not self.variants or self.variants[0].problem:
            raise ValueError("it has no winner")

    @property
    def fields(self) -> tuple[str, ...]:
        """The fields that were varied."""
        return tuple(self.variants[0].changes)

    @property
    def brief(self) -> dict[str, Goal]:
        return {name: Goal.of(name, goal) for name, goal in self.goals.items()}

    @property
    def metrics(self) -> dict[str, Estimate]:
        """What `best` achieves for each goal."""
        return {name: self.variants[0].figures[name] for name in self.goals}

    @property
    def runners_up(self) -> pd.DataFrame:
        """The five rows of `to_frame()` that follow the winner."""
        frame = self.to_frame()
        return frame[frame["problem"] == ""].iloc[1 : 1 + _RUNNERS_UP]

    @property
    def within_noise(self) -> bool:
        """Whether the runner-up may really be as near as the winner."""
        return may_be_matched([variant.figures["distance"] for variant in self.variants if not variant.problem])

    @property
    def headline(self) -> str:
        goals = ", ".join(
            f"{name} {goal}" if goal.aim is None else f"{name}={goal.aim:g}" for name, goal in self.brief.items()
        )
        return f"{self.variants[0].label} comes nearest to the goals ({goals}), with {self.policy} on both sides."

    @property
    def caveats(self) -> tuple[str, ...]:
        return nearest_in_words(self.game, self.best), *super().caveats

    @property
    def note(self) -> str:
        tried = f"All {self.size:,} variants were tried." if self.size > 1 else "There was only 1 variant to try."
        if self.search == "optuna":
            tried = f"Optuna tried {len(self.variants):,} of {self.size:,} variants (seed {self.seed})."
        failed = sum(bool(variant.problem) for variant in self.variants)
        parts = [
            tried,
            f"{failed:,} cannot be played." if failed else "",
            super().note,
            "" if self.fresh_seed is None else f"The winner was measured again on fresh dice (seed {self.fresh_seed}).",
            "Its lead is within the noise." if self.within_noise else "",
        ]
        return " ".join(filter(None, parts))

    def to_frame(self) -> pd.DataFrame:
        """By `rank` from 1: the fields, each goal's metric and the `distance` with their intervals (`distance_low`
        and so on), the `method`, and the `problem` where there are no figures."""
        import pandas as pd

        frame = variants_frame(self.variants, [*self.goals, "distance"])
        return frame.set_axis(pd.RangeIndex(1, len(frame) + 1, name="rank"))

    @property
    def columns(self) -> Row:
        return "rank", *self.fields, *self.goals, "distance"

    @property
    def rows(self) -> list[Row]:
        shown = {name: ALL_METRICS[name] for name in self.goals} | {"distance": Metric("Distance", False, 4)}
        played = [variant for variant in self.variants[: 1 + _RUNNERS_UP] if not variant.problem]
        return [(str(rank), *variant.cells(shown)) for rank, variant in enumerate(played, 1)]


@takes_run_options
def tune(
    game: Game,
    fields: Mapping[str, Iterable[object]],
    goals: Goals,
    policy: PolicyLike = None,
    *,
    budget: int = 256,
    seconds_per_round: Pace = None,
    **options: Unpack[RunOptions],
) -> Tuning:
    """Find the values of `fields` under which the metrics of `balance` come nearest to `goals`.

    Args:
        game: The rules to start from.
        fields: The values to try for each field, as for `sweep`.
        goals: As for `check`, such as `{"first_seat": "48%..52%", "mean_length": 20}`.
        policy: Who plays both sides.
        budget: The most variants to measure. If there are more, Optuna chooses.
        seconds_per_round: How long a volley, rally or point takes at the table, for `minutes`.
    """
    measurer = Measurer(game, options)
    grid, budget = Grid(game, fields), whole("budget", budget, 1, MAX_VARIANTS)
    brief, pace = read_brief({} if goals is None else goals, seconds_per_round)
    optuna = load_optuna(grid.size, budget) if grid.size > budget else None
    player, tries = measurer.player(policy), min(grid.size, budget)
    metric_set = metrics_for(game, player, brief, pace, varied=True)
    judge = _Judge(measurer, grid, brief, metric_set)
    aspects: Data = {"fields": grid.to_data(), "goals": goals_to_data(brief)}
    with measurer.session("tune", [player], tries * len(metric_set.trials(game)), **aspects):
        if optuna:
            search(optuna, grid, budget, measurer.seed, judge.distances)
        else:
            judge.distances(list(grid.points()))
        winner, *others = sorted(judge.variants, key=lambda point: (_rank(judge.variants[point]), point))
        best, fresh_seed = grid.rules(winner), None
        if not isinstance(best, Game) or judge.variants[winner].problem:
            problem = next(reading.problem for reading in judge.readings if reading.problem)
            raise type(problem)(f"no variant that was tried can be played. The first: {problem}")
        if judge.variants[winner].matches:
            # The winner was chosen partly for its luck, so its figures from the search flatter it.
            fresh_seed = measurer.fresh_seed
            judge.measure_again(winner, best, fresh_seed)
    basis = metric_set.basis(judge.readings, measurer.seed)
    if optuna:
        basis["seed"] = measurer.seed  # It steered the search, even where every figure is exact.
    return Tuning(
        game=game,
        policy=player.name,
        goals=goals_to_data(brief),
        best=best,
        variants=tuple(judge.variants[point] for point in (winner, *others)),
        search="optuna" if optuna else "exhaustive",
        size=grid.size,
        fresh_seed=fresh_seed,
        **basis,
    )


class _Judge:
    """Measures variants against the goals, and remembers them."""

    def __init__(self, measurer: Measurer, grid: Grid, goals: dict[str, Goal], metric_set: MetricSet) -> None:
        self._measurer, self._grid, self._goals, self._metric_set = measurer, grid, goals, metric_set
        self.variants: dict[Point, Variant] = {}
        self.readings: list[Reading] = []

    def distances(self, points: list[Point]) -> list[float]:
        measured = self._measurer.measure_each(list(map(self._grid.rules, points)), self._metric_set.trials, go_on=True)
        for point, readings in zip(points, measured, strict=True):
            self._keep(point, readings)
        return [_rank(self.variants[point]) for point in points]

    def measure_again(self, point: Point, game: Game, seed: int) -> None:
        self._keep(
            point, self._measurer.measure_each([game], partial(self._metric_set.trials, suffix=" again"), seed=seed)[0]
        )

    def _keep(self, point: Point, readings: Mapping[str, Reading]) -> None:
        figures = self._metric_set.read(readings)
        if lacking := [name for name, figure in figures.items() if figure is NO_FIGURE]:
            figures, readings = (
                {},
                {"rules": Reading(problem=RulesError(f"{lacking[0]} does not apply in a race to 1."))},
            )
        if figures:
            figures["distance"] = distance(figures, self._goals)
        self.readings += readings.values()
        self.variants[point] = Variant.of(self._grid.changes(point), figures, list(readings.values()))


def _rank(variant: Variant) -> float:
    """Rounded, so that variants that tie stay in the order given."""
    return math.inf if variant.problem else round(variant.figures["distance"].value, 10)
