"""`sweep`: one pairing under every combination of some fields."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, ClassVar, Unpack

from volleysim.analysis.findings import Finding, Row
from volleysim.analysis.goals import Goal, Pace, distance, may_be_matched
from volleysim.analysis.measurer import Measurer
from volleysim.analysis.metric_set import MetricSet, MoreMetrics
from volleysim.analysis.metrics import ALL_METRICS, METRICS, Metric
from volleysim.analysis.options import RunOptions, takes_run_options
from volleysim.analysis.saving import plain
from volleysim.analysis.trials import Trial, Trials
from volleysim.analysis.variants import MAX_VARIANTS, Grid, Point, Variant, nearest_in_words, variants_frame
from volleysim.core.checks import flag
from volleysim.core.errors import InputError, NotSolvableError
from volleysim.core.estimates import figure
from volleysim.core.game import Game
from volleysim.core.policy import Policy, PolicyLike
from volleysim.core.race import Race
from volleysim.running.pairing import stand_in_for

if TYPE_CHECKING:
    import pandas as pd

#: Each figure, with the metric that it is shown like.
_FIGURES = {"win_rate": METRICS["first_seat"], **{name: METRICS[name] for name in ("mean_length", "p95_length")}}
_EVEN = {"first_seat": Goal.of("first_seat", 0.5)}
_PRINTED_ROWS = 60


@dataclass(frozen=True, kw_only=True, repr=False)
class Sweep(Finding):
    """How policy `a` fares against policy `b` in each variant of `game`."""

    kind: ClassVar[str] = "sweep"

    #: The names of `a` and `b`.
    policies: tuple[str, str]
    swap_seats: bool
    #: In the order of the grid. The figures of each are `win_rate`, `mean_length`, `p95_length` and `metrics`.
    variants: tuple[Variant, ...]
    #: The metrics of `balance` that were asked for.
    metrics: tuple[str, ...] = ()
    #: The variant that is nearest to even, as a rulebook would put it.
    words: str = ""

    def __post_init__(self) -> None:
        if len({tuple(variant.changes) for variant in self.variants}) != 1:
            raise ValueError("its variants do not share their fields")

    @property
    def fields(self) -> tuple[str, ...]:
        """The fields that were varied."""
        return tuple(self.variants[0].changes)

    @property
    def note(self) -> str:
        return "There are no figures." if all(variant.problem for variant in self.variants) else super().note

    @property
    def headline(self) -> str:
        played = [variant for variant in self.variants if not variant.problem]
        if not played:
            return "no variant can be played."
        rates = [variant.figures["win_rate"] for variant in played]
        span = " to ".join(dict.fromkeys(figure(end(rates, key=float), ".1%") for end in (min, max)))
        seats = "over both seats" if self.swap_seats else "from the first seat"
        nearest = f"nearest to even is {min(played, key=_unevenness).label}"
        if self.within_noise:
            nearest += ", but that is within the noise"
        return f"{self.policies[0]} beats {self.policies[1]} {span} of the time {seats}; {nearest}."

    @property
    def within_noise(self) -> bool:
        """Whether another variant may really be as near to even as the one that came nearest."""
        played = sorted((variant for variant in self.variants if not variant.problem), key=_unevenness)
        return may_be_matched([distance({"first_seat": each.figures["win_rate"]}, _EVEN) for each in played])

    def to_frame(self) -> pd.DataFrame:
        """A row for each variant: its fields, `win_rate` with `low` and `high`, `mean_length` and `p95_length` with
        theirs (`mean_length_low` and so on), any more `metrics` with theirs,
        the `method`, and the `problem` where there are no figures."""
        return variants_frame(self.variants, list(dict.fromkeys([*_FIGURES, *self.metrics])))

    @property
    def _shown(self) -> dict[str, Metric]:
        shown = _FIGURES | {name: ALL_METRICS[name] for name in self.metrics}
        if "first_seat" in shown:  # It is the win rate.
            shown = {"first_seat": shown.pop("win_rate"), **shown}
        return shown

    @property
    def columns(self) -> Row:
        return *self.fields, *self._shown

    @property
    def rows(self) -> list[Row]:
        return [variant.cells(self._shown) for variant in self.variants[:_PRINTED_ROWS]]

    @property
    def caveats(self) -> tuple[str, ...]:
        more = len(self.variants) - _PRINTED_ROWS
        rest = f"… and {more:,} more in .to_frame()." if more > 0 else ""
        return *filter(None, [rest, self.words]), *super().caveats


def _unevenness(variant: Variant) -> float:
    return math.inf if variant.problem else round(abs(variant.figures["win_rate"].value - 0.5), 10)


@takes_run_options
def sweep(
    game: Game,
    fields: Mapping[str, Iterable[object]],
    a: PolicyLike = None,
    b: PolicyLike = None,
    *,
    swap_seats: bool = False,
    metrics: MoreMetrics = None,
    seconds_per_round: Pace = None,
    **options: Unpack[RunOptions],
) -> Sweep:
    """Play `a` against `b` under every combination of the values in `fields`, such as `{"target": range(5, 41)}`.

    A path such as `"deck.ouch"` or `"skills.power_spike.bonus"` varies one part of a field.

    A variant that is invalid or never ends becomes a row that says why. Simulated variants share one seed, so
    `simulate` with that seed repeats any row.

    `metrics` adds columns: "all" the metrics of `balance` that the game has, or those named. `seconds_per_round` adds
    `minutes`. These are for `a` against itself, so leave out `b`.
    """
    measurer = Measurer(game, options)
    grid, swap_seats = Grid(game, fields), flag("swap_seats", swap_seats)
    if grid.size > MAX_VARIANTS:
        raise InputError(
            f"the sweep has {grid.size:,} variants, and the limit is {MAX_VARIANTS:,}. Try fewer values, or use tune."
        )
    valid = grid.lay_out(grid.points())
    drawn = [each for each in grid.games.values() if Race.of(each).draws]
    first = measurer.player(a)
    metric_set = MetricSet.of([game, *drawn[:1]], first, (), metrics, seconds_per_round, varied=True)
    is_mirror = bool(metric_set.sources) if b is None else b is a
    second = first if is_mirror else measurer.player(b, seat=1)
    if metric_set.sources and (second != first or swap_seats):
        raise InputError(
            "the metrics of balance are for one policy on both sides.", advice="Leave out b and swap_seats."
        )

    def trials_of(variant: Game, stand_in: Policy | None = None) -> Trials:
        one, other = stand_in or first, stand_in or second
        suffix = " with a stand-in" if stand_in else ""  # A checkpoint has kept the first refusal.
        own = MetricSet(one, metric_set.sources, metric_set.pace).trials(variant, suffix)
        return {"itself": Trial(f"sweep{suffix}", variant, one, other, swap_seats)} | own

    count, settings = len(valid) * len(trials_of(game)), metric_set.settings(())
    stand_ins: dict[Point, Policy] = {}
    with measurer.session("sweep", [first, second], count, settings, fields=plain(grid.values), swap_seats=swap_seats):
        grid.measure(measurer, valid, trials_of)
        for point in valid if a is None and b is None else ():
            stand_in = stand_in_for(grid.games[point]) if isinstance(grid.problem(point), NotSolvableError) else None
            if stand_in and stand_in != first:
                stand_ins[point] = stand_in
                grid.measure(measurer, [point], partial(trials_of, stand_in=stand_in))
    variants: dict[Point, Variant] = {}
    for point in grid.points():
        readings = grid.readings[point]
        figures = {} if grid.problem(point) else {name: readings["itself"].figures[name] for name in _FIGURES}
        variants[point] = grid.variant(point, figures | metric_set.read(readings))
    evenest = min(variants, key=lambda point: _unevenness(variants[point]))
    basis = metric_set.basis((each for point in valid for each in grid.readings[point].values()), measurer.seed)
    for point, stand_in in stand_ins.items():
        if not variants[point].problem:
            words = f"With {variants[point].label} it is too large for {first.name}, so {stand_in.name} plays that row."
            basis["notice"] = f"{basis['notice']} {words}".lstrip()
    return Sweep(
        game=game,
        policies=(first.name, second.name),
        swap_seats=swap_seats,
        variants=tuple(variants.values()),
        metrics=tuple(metric_set.sources),
        words="" if variants[evenest].problem else nearest_in_words(game, grid.games[evenest]),
        **basis,
    )
