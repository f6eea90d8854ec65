"""Grids of rule changes, and the variants that they stand for."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

import numpy as np

from volleysim.analysis.measurer import Measurer
from volleysim.analysis.metrics import Metric
from volleysim.analysis.saving import plain
from volleysim.analysis.trials import Reading, Readings, Trials
from volleysim.core.errors import InputError, VolleysimError
from volleysim.core.estimates import Estimate
from volleysim.core.game import Game
from volleysim.core.saved import Data
from volleysim.edits.changes import differences, told
from volleysim.edits.paths import checked_paths

if TYPE_CHECKING:
    import pandas as pd

#: A combination of values, as an index for each field.
Point: TypeAlias = tuple[int, ...]

MAX_VARIANTS = 10_000
_LONGEST_VALUE = 48
_UNKNOWN = Estimate(math.nan, math.nan, math.nan)


@dataclass(frozen=True)
class Variant:
    """One set of changes to the rules, with its figures or the reason that it has none."""

    #: By field, as plain numbers, text, tuples and dicts.
    changes: Data
    figures: dict[str, Estimate]
    #: None when exact.
    matches: int | None = None
    #: Why it is invalid or cannot be played, or nothing.
    problem: str = ""

    @property
    def label(self) -> str:
        return described(self.changes)

    @property
    def method(self) -> str:
        return "" if self.problem else "simulate" if self.matches else "exact"

    def cells(self, shown: Mapping[str, Metric]) -> tuple[str, ...]:
        """Its values, then these figures or its problem, as text."""
        figures = [metric.format(self.figures[name]) for name, metric in shown.items() if not self.problem]
        return *map(shortened, self.changes.values()), *(figures or [" ".join(self.problem.split())])


class Grid:
    """The values to try for each field. A path such as "deck.ouch" stands for any part of the rules."""

    def __init__(self, game: Game, fields: Mapping[str, Iterable[object]]) -> None:
        if not isinstance(fields, Mapping) or not fields:
            raise InputError(f'give the fields to vary and their values, as in {{"target": [15, 21]}}, not {fields!r}.')
        self._game = game
        checked_paths(game, fields)
        self.values = {name: _values(name, values) for name, values in fields.items()}
        self.size = math.prod(map(len, self.values.values()))
        #: The rules at each valid point that has been laid out.
        self.games: dict[Point, Game] = {}
        #: By point, once it is measured or known to be invalid.
        self.readings: dict[Point, Readings] = {}

    def points(self) -> list[Point]:
        """Every combination. The last field changes fastest."""
        return list(np.ndindex(*map(len, self.values.values())))

    def lay_out(self, points: Iterable[Point]) -> list[Point]:
        """Make the rules at these points. Returns those that are valid."""
        valid = []
        for point in points:
            try:
                # All at once, since a lower target may be valid only with a lower start.
                self.games[point] = self._game.replace(**self._changes(point))
                valid.append(point)
            except VolleysimError as error:
                self.readings[point] = {"rules": Reading.stopped(error)}
        return valid

    def measure(self, measurer: Measurer, points: Sequence[Point], trials_of: Callable[[Game], Trials]) -> None:
        measured = measurer.measure([trials_of(self.games[point]) for point in points], go_on=True)
        self.readings.update(zip(points, measured, strict=True))

    def problem(self, point: Point) -> VolleysimError | None:
        return next((reading.problem for reading in self.readings[point].values() if reading.problem), None)

    def variant(self, point: Point, figures: dict[str, Estimate]) -> Variant:
        changes = {name: plain(value) for name, value in self._changes(point).items()}
        counts = [reading.matches for reading in self.readings[point].values() if reading.matches]
        return Variant(changes, figures, min(counts, default=None), str(self.problem(point) or ""))

    def _changes(self, point: Point) -> Data:
        return {name: values[at] for (name, values), at in zip(self.values.items(), point, strict=True)}


def _values(name: str, values: object) -> list[Any]:
    if isinstance(values, np.ndarray):
        values = values[: MAX_VARIANTS + 1].tolist() if values.ndim else values.item()
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise InputError(f'"{name}" needs a list of values to try, such as [{values!r}].')
    listed = list(islice(values, MAX_VARIANTS + 1))
    if not listed:
        raise InputError(f'"{name}" has no values to try.')
    if len(listed) > MAX_VARIANTS:
        raise InputError(f'"{name}" has more than {MAX_VARIANTS:,} values (the limit). Take larger steps.')
    if isinstance(values, set | frozenset):  # A set's own order changes from one process to the next.
        listed.sort(key=None if all(map(is_number, listed)) else repr)
    return [value.item() if isinstance(value, np.generic) else value for value in listed]


def is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float | np.number) and not isinstance(value, bool)


def nearest_in_words(before: Game, nearest: Game) -> str:
    changes = told(differences(before, nearest))
    return f"The nearest, in words: {changes}." if changes else "The nearest is the rules as they are."


def described(changes: Mapping[str, object]) -> str:
    """Such as "target=15, win_by=2"."""
    parts = [f"no {name}" if value is None else f"{name}={shortened(value)}" for name, value in changes.items()]
    return ", ".join(parts) if len(parts) <= 6 else f"{', '.join(parts[:4])} and {len(parts) - 4} more changes"


def shortened(value: object) -> str:
    text = str(value)
    return text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 1] + "…"


def variants_frame(variants: Sequence[Variant], figures: Sequence[str]) -> pd.DataFrame:
    """A row for each variant: its fields, then each figure with its interval, then how it was measured."""
    import pandas as pd

    columns: Data = {name: [variant.changes[name] for variant in variants] for name in variants[0].changes}
    for name in figures:
        prefix = "" if name == "win_rate" else f"{name}_"
        rows = [astuple(variant.figures.get(name, _UNKNOWN)) for variant in variants]
        columns |= zip((name, f"{prefix}low", f"{prefix}high"), np.array(rows).T, strict=True)
    columns["method"] = [variant.method for variant in variants]
    columns["problem"] = [variant.problem for variant in variants]
    return pd.DataFrame(columns)
