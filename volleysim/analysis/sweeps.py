"""`sweep`: one pairing under every combination of some fields."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Unpack

from volleysim.analysis.bench import Bench
from volleysim.analysis.findings import Finding, Row, basis_of
from volleysim.analysis.metrics import METRICS
from volleysim.analysis.options import RunOptions, takes_run_options
from volleysim.analysis.trials import Trial
from volleysim.analysis.variants import MAX_VARIANTS, Grid, Variant, variants_frame
from volleysim.core.checks import flag
from volleysim.core.errors import InputError
from volleysim.core.game import Game
from volleysim.core.policy import PolicyLike, resolve
from volleysim.core.saved import GameLoader

if TYPE_CHECKING:
    import pandas as pd

#: Each figure, with the metric that it is shown like.
_FIGURES = {"win_rate": METRICS["first_seat"], **{name: METRICS[name] for name in ("mean_length", "p95_length")}}
_PRINTED_ROWS = 60


@dataclass(frozen=True, kw_only=True, repr=False)
class Sweep(Finding):
    """How policy `a` fares against policy `b` in each variant of `game`."""

    kind: ClassVar[str] = "sweep"

    #: The names of `a` and `b`.
    policies: tuple[str, str]
    swap_seats: bool
    #: In the order of the grid. The figures of each are `win_rate`, `mean_length` and `p95_length`.
    variants: tuple[Variant, ...]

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
        rates = [variant.figures["win_rate"].value for variant in played]
        evenest = min(played, key=lambda variant: round(abs(variant.figures["win_rate"].value - 0.5), 10))
        seats = "over both seats" if self.swap_seats else "from the first seat"
        return (
            f"{self.policies[0]} beats {self.policies[1]} {min(rates):.1%} to {max(rates):.1%} of the time {seats}; "
            f"nearest to even is {evenest.label}."
        )

    def to_frame(self) -> pd.DataFrame:
        """A row for each variant: its fields, `win_rate` with `low` and `high`, `mean_length` and `p95_length` with
        theirs (`mean_length_low` and so on), the `method`, and the `problem` where there are no figures."""
        return variants_frame(self.variants, list(_FIGURES))

    @property
    def columns(self) -> Row:
        return *self.fields, *_FIGURES

    @property
    def rows(self) -> list[Row]:
        return [variant.cells(_FIGURES) for variant in self.variants[:_PRINTED_ROWS]]

    @property
    def caveats(self) -> tuple[str, ...]:
        more = len(self.variants) - _PRINTED_ROWS
        return (f"… and {more:,} more in .to_frame().",) * (more > 0) + super().caveats

    def _own_data(self) -> dict[str, Any]:
        variants = [variant.to_data() for variant in self.variants]
        return {"policies": list(self.policies), "swap_seats": self.swap_seats, "variants": variants}

    @classmethod
    def _own_fields(cls, data: dict[str, Any], load_game: GameLoader) -> dict[str, Any]:
        a, b = map(str, data["policies"])
        variants = tuple(map(Variant.from_data, data["variants"]))
        if len({tuple(variant.changes) for variant in variants}) != 1:
            raise ValueError("its variants do not share their fields")
        return {"policies": (a, b), "swap_seats": bool(data["swap_seats"]), "variants": variants}


@takes_run_options
def sweep(
    game: Game,
    fields: Mapping[str, Iterable[Any]],
    a: PolicyLike = None,
    b: PolicyLike = None,
    *,
    swap_seats: bool = False,
    **options: Unpack[RunOptions],
) -> Sweep:
    """Play `a` against `b` under every combination of the values in `fields`, such as `{"target": range(5, 41)}`.

    A name such as `"deck.ouch"` varies one entry of a field that is a table.

    A variant that is invalid or never ends becomes a row that says why. Simulated variants share one seed, so
    `simulate` with that seed repeats any row.
    """
    bench = Bench(game, options)
    grid, swap_seats = Grid(game, fields), flag("swap_seats", swap_seats)
    if grid.size > MAX_VARIANTS:
        raise InputError(
            f"the sweep has {grid.size:,} variants, and the limit is {MAX_VARIANTS:,}. Try fewer values, or use tune."
        )
    first = resolve(game, a)
    second = first if b is a else resolve(game, b)
    rules = {point: grid.rules(point) for point in grid.points()}
    trials = [Trial("sweep", each, first, second, swap_seats) for each in rules.values() if isinstance(each, Game)]
    with bench.session("sweep", [first, second], len(trials), fields=grid.to_data(), swap_seats=swap_seats):
        measured = iter(bench.measure(trials, go_on=True))
    readings = {point: next(measured) if isinstance(each, Game) else each for point, each in rules.items()}
    return Sweep(
        game=game,
        policies=(first.name, second.name),
        swap_seats=swap_seats,
        variants=tuple(Variant.of(grid.changes(point), each.figures, [each]) for point, each in readings.items()),
        **basis_of(readings.values(), bench.seed),
    )
