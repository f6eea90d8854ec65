"""`sweep`: one pairing under every combination of some fields."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from volleysim.analysis.bench import Bench, Method
from volleysim.analysis.findings import Finding, basis_of, table_lines
from volleysim.analysis.metrics import METRICS
from volleysim.analysis.trials import Trial
from volleysim.analysis.variants import MAX_VARIANTS, Grid, Variant, shortened, variants_frame
from volleysim.core.checks import flag
from volleysim.core.dice import Rng
from volleysim.core.errors import InputError
from volleysim.core.game import Game
from volleysim.core.policy import PolicyLike, resolve
from volleysim.core.progress import hushable
from volleysim.core.saved import GameLoader
from volleysim.files.paths import PathLike
from volleysim.running.executors import ExecutorLike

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

    def _lines(self) -> Iterable[str]:
        rows = [[*self.fields, *_FIGURES]]
        for variant in self.variants[:_PRINTED_ROWS]:
            figures = [shown.format(variant.figures[name]) for name, shown in _FIGURES.items() if not variant.problem]
            rows.append([*map(shortened, variant.changes.values()), *(figures or [" ".join(variant.problem.split())])])
        yield from table_lines(rows)
        if len(self.variants) > _PRINTED_ROWS:
            yield f"  … and {len(self.variants) - _PRINTED_ROWS:,} more in .to_frame()."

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


@hushable
def sweep(
    game: Game,
    fields: Mapping[str, Iterable[Any]],
    a: PolicyLike = None,
    b: PolicyLike = None,
    *,
    swap_seats: bool = False,
    method: Method = "auto",
    matches: int | None = None,
    rng: Rng = None,
    threads: int | None = None,
    executor: ExecutorLike = None,
    progress: bool | None = None,
    checkpoint: PathLike | None = None,
) -> Sweep:
    """Play `a` against `b` under every combination of the values in `fields`, such as `{"target": range(5, 41)}`.

    A name such as `"deck.ouch"` varies one entry of a field that is a table.

    A variant that is invalid or never ends becomes a row that says why. Simulated variants share one seed, so
    `simulate` with that seed repeats any row. The options are as for `balance`.
    """
    bench = Bench(game, method, matches, threads, executor, progress, checkpoint)
    grid, swap_seats = Grid(game, fields), flag("swap_seats", swap_seats)
    if grid.size > MAX_VARIANTS:
        raise InputError(
            f"the sweep has {grid.size:,} variants, and the limit is {MAX_VARIANTS:,}. Try fewer values, or use tune."
        )
    first = resolve(game, a)
    second = first if b is a else resolve(game, b)
    rules = {point: grid.rules(point) for point in grid.points()}
    trials = [Trial("sweep", each, first, second, swap_seats) for each in rules.values() if isinstance(each, Game)]
    with bench.session("sweep", rng, [first, second], len(trials), fields=grid.to_data(), swap_seats=swap_seats):
        measured = iter(bench.measure(trials, go_on=True))
    readings = {point: next(measured) if isinstance(each, Game) else each for point, each in rules.items()}
    return Sweep(
        game=game,
        policies=(first.name, second.name),
        swap_seats=swap_seats,
        variants=tuple(Variant.of(grid.changes(point), each.figures, [each]) for point, each in readings.items()),
        **basis_of(readings.values(), bench.seed),
    )
