"""`tune`: the rules that come nearest to some goals."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING, ClassVar, Literal, Unpack

from volleysim.analysis.checking import metrics_for
from volleysim.analysis.findings import Finding, Row
from volleysim.analysis.goals import Goal, Goals, Pace, distance, goals_to_data, may_be_matched, read_brief
from volleysim.analysis.measurer import Measurer
from volleysim.analysis.metric_set import MetricSet
from volleysim.analysis.metrics import ALL_METRICS, NO_FIGURE, Metric
from volleysim.analysis.options import RunOptions, takes_run_options
from volleysim.analysis.saving import plain
from volleysim.analysis.trials import Reading
from volleysim.analysis.variants import MAX_VARIANTS, Grid, Point, Variant, is_number, nearest_in_words, variants_frame
from volleysim.core.checks import whole
from volleysim.core.errors import InputError, RulesError
from volleysim.core.estimates import Estimate
from volleysim.core.game import Game
from volleysim.core.policy import PolicyLike

if TYPE_CHECKING:
    import pandas as pd

_RUNNERS_UP = 5
#: Points are proposed this many at a time. It is fixed, so that the answer does not depend on the executor.
_ROUND = 8
#: Optuna proposes points again as it closes in. It is given this many proposals for each point in the budget.
_PATIENCE = 3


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
    sampled = grid.size > budget
    if sampled and find_spec("optuna") is None:
        raise InputError(
            f"{grid.size:,} variants are more than the budget of {budget:,}, so tune needs Optuna to search them. "
            'Run pip install optuna (the "tune" extra), or raise budget to try them all.'
        )
    player = measurer.player(policy)
    metric_set = metrics_for(game, player, brief, pace, varied=True)
    variants: dict[Point, Variant] = {}

    def distances(points: list[Point]) -> list[float]:
        grid.measure(measurer, grid.lay_out(points), metric_set.trials)
        variants.update({point: _judged(grid, point, metric_set, brief) for point in points})
        return [_rank(variants[point]) for point in points]

    count, fresh_seed = min(grid.size, budget) * len(metric_set.trials(game)), None
    with measurer.session("tune", [player], count, fields=plain(grid.values), goals=goals_to_data(brief)):
        if sampled:
            _sample(grid, budget, measurer.seed, distances)
        else:
            distances(grid.points())
        winner, *others = sorted(variants, key=lambda point: (_rank(variants[point]), point))
        if problem := grid.problem(winner):
            raise type(problem)(f"no variant that was tried can be played. The first: {problem}")
        readings = [reading for point in variants for reading in grid.readings[point].values()]
        if variants[winner].matches:
            # The winner was chosen partly for its luck, so its figures from the search flatter it.
            fresh_seed = measurer.fresh_seed
            (again,) = measurer.measure([metric_set.trials(grid.games[winner], " again")], seed=fresh_seed)
            readings += again.values()
            grid.readings[winner] = again
            variants[winner] = _judged(grid, winner, metric_set, brief)
    basis = metric_set.basis(readings, measurer.seed)
    if sampled:
        basis["seed"] = measurer.seed  # It steered the search, even where every figure is exact.
    return Tuning(
        game=game,
        policy=player.name,
        goals=goals_to_data(brief),
        best=grid.games[winner],
        variants=tuple(variants[point] for point in (winner, *others)),
        search="optuna" if sampled else "exhaustive",
        size=grid.size,
        fresh_seed=fresh_seed,
        **basis,
    )


def _judged(grid: Grid, point: Point, metric_set: MetricSet, goals: Mapping[str, Goal]) -> Variant:
    """With its distance from the goals. One that lacks a goal's figure counts as not played."""
    figures = metric_set.read(grid.readings[point])
    if lacking := [name for name, figure in figures.items() if figure is NO_FIGURE]:
        grid.readings[point] = {"rules": Reading(problem=RulesError(f"{lacking[0]} does not apply in a race to 1."))}
    return grid.variant(point, {} if grid.problem(point) else figures | {"distance": distance(figures, goals)})


def _rank(variant: Variant) -> float:
    """Rounded, so that variants that tie stay in the order given."""
    return math.inf if variant.problem else round(variant.figures["distance"].value, 10)


def _sample(grid: Grid, budget: int, seed: int, distances: Callable[[list[Point]], list[float]]) -> None:
    """Call `distances` on up to `budget` distinct points in all, led by Optuna's TPE sampler toward the smallest."""
    import optuna

    # Numbers are searched by rank, so that neighbours count as near. Other values have no order.
    ranked = {
        name: sorted(range(len(values)), key=values.__getitem__)
        for name, values in grid.values.items()
        if all(map(is_number, values))
    }
    space = {
        name: optuna.distributions.IntDistribution(0, len(values) - 1)
        if name in ranked
        else optuna.distributions.CategoricalDistribution(range(len(values)))
        for name, values in grid.values.items()
    }
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)  # It would announce the study.
    try:
        study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed % 2**32), study_name="volleysim")
    finally:
        optuna.logging.set_verbosity(verbosity)
    known: dict[Point, float] = {}
    for _ in range(-(-_PATIENCE * budget // _ROUND)):
        if len(known) == budget:
            break
        asked = [study.ask(space) for _ in range(min(_ROUND, budget - len(known)))]
        points = [
            tuple(ranked[name][trial.params[name]] if name in ranked else trial.params[name] for name in space)
            for trial in asked
        ]
        fresh = [point for point in dict.fromkeys(points) if point not in known]
        known.update(zip(fresh, distances(fresh), strict=True))
        for trial, point in zip(asked, points, strict=True):
            study.tell(trial, known[point])
