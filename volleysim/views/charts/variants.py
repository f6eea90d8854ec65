"""The charts of a sweep and of a tuning."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from volleysim.analysis import ALL_METRICS, Sweep, Tuning, Variant
from volleysim.analysis.variants import described, is_number, shortened
from volleysim.core.estimates import Estimate, counted
from volleysim.edits.labels import Labels
from volleysim.views.charts.hooks import Kinds, beside, kinds
from volleysim.views.charts.workbench import chart_of, with_widest_interval
from volleysim.views.charts.workbench import label as label_of
from volleysim.views.drawing.axes import Scale
from volleysim.views.drawing.bars import Bars
from volleysim.views.drawing.chart import Chart, Drawing, TextTable, share
from volleysim.views.drawing.curves import Lines
from volleysim.views.drawing.grids import Heatmap

_UNKNOWN = Estimate(math.nan, math.nan, math.nan)
_MOST_LINES, _MOST_ROWS, _RANKS = 6, 40, 10


class _Plane:
    """A sweep in two dimensions: one field runs along, and each combination of the others is a series."""

    def __init__(self, sweep: Sweep, figure: str) -> None:
        values = {
            name: {str(each.changes[name]): each.changes[name] for each in sweep.variants} for name in sweep.fields
        }
        labels = Labels(sweep.game)
        numbered = {name: _as_numbers(labels.of(name), list(found.values())) for name, found in values.items()}
        self.field = max(
            sweep.fields, key=lambda name: (len(values[name]) > 1, bool(numbered[name]), len(values[name]))
        )
        #: The label of a numeric axis and each value's place on it, if the field has one.
        self.numbered = numbered[self.field]
        self.columns = values[self.field]
        self.others = [name for name in sweep.fields if name != self.field]
        self.label, self.others_label = labels.of(self.field), ", ".join(map(labels.of, self.others))
        self.series: dict[str, dict[str, Estimate]] = {}
        for variant in sweep.variants:
            name = ", ".join(str(variant.changes[other]) for other in self.others)
            self.series.setdefault(name, {})[str(variant.changes[self.field])] = variant.figures.get(figure, _UNKNOWN)


def _as_numbers(name: str, values: Sequence[Any]) -> tuple[str, list[float]] | None:
    """Numbers as they are. Pairs such as handicaps count too, if only one of their entries varies."""
    if all(map(is_number, values)):
        return name, list(values)
    if (
        all(isinstance(value, tuple) and all(map(is_number, value)) for value in values)
        and len(set(map(len, values))) == 1
    ):
        varying = [at for at, entries in enumerate(zip(*values, strict=True)) if len(set(entries)) > 1]
        if len(varying) == 1:
            shape = ", ".join("x" if at in varying else str(entry) for at, entry in enumerate(values[0]))
            return f"{name}: x in ({shape})", [value[varying[0]] for value in values]
    return None


def lines(sweep: Sweep, figure: str) -> Chart:
    """A field that is not a number gets a row for each variant."""
    plane, scale = _Plane(sweep, figure), _scale(sweep, figure)
    if plane.numbered is None:
        shown = sweep.variants[:_MOST_ROWS]
        figures = {"": [variant.figures.get(figure, _UNKNOWN) for variant in shown]}
        chart = _of_sweep(sweep, figure, Bars([_named(sweep, variant) for variant in shown], figures, scale))
        cut = f" These are the first {len(shown)} of {len(sweep.variants):,} variants."
        return replace(chart, note=chart.note + cut) if len(shown) < len(sweep.variants) else chart
    label, places = plane.numbered
    series = {
        name: {at: row[column] for at, column in zip(places, plane.columns, strict=True)}
        for name, row in plane.series.items()
    }
    return _of_sweep(sweep, figure, Lines(series, Scale(label), scale, plane.others_label))


def heatmap(sweep: Sweep, figure: str) -> Chart:
    plane = _Plane(sweep, figure)
    cells = np.array([[row[column].value for column in plane.columns] for row in plane.series.values()])
    label, columns = plane.numbered or (plane.label, list(plane.columns.values()))
    rows = list(plane.series)
    drawing = Heatmap(cells, rows, list(map(shortened, columns)), plane.others_label, label, _scale(sweep, figure))
    chart = _of_sweep(sweep, figure, drawing)
    estimates = [cell for row in plane.series.values() for cell in row.values()]
    return with_widest_interval(chart, estimates, ".1%" if drawing.scale.percent else ".2f")


def _named(sweep: Sweep, variant: Variant) -> str:
    labels = Labels(sweep.game)
    return ", ".join(f"{labels.of(path).lower()} {shortened(value)}" for path, value in variant.changes.items())


def _is_mirror(sweep: Sweep) -> bool:
    return sweep.policies[0] == sweep.policies[1] and not sweep.swap_seats


def _scale(sweep: Sweep, figure: str) -> Scale:
    if figure == "mean_length":
        return Scale(f"mean length in {sweep.game.length_unit}")
    if figure != "win_rate":
        return Scale(label_of(sweep.game, figure).lower(), ALL_METRICS[figure].percent)
    return Scale(
        "first seat's chance to win" if _is_mirror(sweep) else f"chance that {sweep.policies[0]} wins", True, 0.5
    )


def _of_sweep(sweep: Sweep, figure: str, drawing: Drawing) -> Chart:
    played = [variant for variant in sweep.variants if not variant.problem]
    title = _finding(sweep, figure, played) if played else "No variant can be played"
    chart = chart_of(sweep, "What do these changes do?", title, drawing)
    (a, b), gaps = sweep.policies, len(sweep.variants) - len(played)
    seats = ", over both seats" if sweep.swap_seats else ""
    unplayable = f" {counted(gaps, 'variants')} cannot be played." if gaps else ""
    return replace(chart, note=f"{chart.note} Played by {a} against {b}{seats}.{unplayable}")


def _finding(sweep: Sweep, figure: str, played: Sequence[Variant]) -> str:
    figures = [variant.figures[figure].value for variant in played]
    if figure == "mean_length":
        lengths = (
            f"{figures[at]:,.1f} {sweep.game.length_unit} ({_named(sweep, played[at])})"
            for at in (figures.index(min(figures)), figures.index(max(figures)))
        )
        return f"A match lasts {' to '.join(dict.fromkeys(lengths))}"
    if figure != "win_rate":
        ends = (end(played, key=lambda variant: variant.figures[figure].value) for end in (min, max))
        said = dict.fromkeys(
            f"{ALL_METRICS[figure].bare(each.figures[figure])} ({_named(sweep, each)})" for each in ends
        )
        return f"{label_of(sweep.game, figure)}: {' to '.join(said)}"
    who = "The first seat" if _is_mirror(sweep) else sweep.policies[0]
    low, high = (share(end((variant.figures[figure] for variant in played), key=float)) for end in (min, max))
    if low == high:
        return f"{who} wins {low} of matches in every variant"
    evenest = played[int(np.abs(np.array(figures) - 0.5).round(10).argmin())]
    return f"{who} wins {low} to {high} of matches; nearest to even is {_named(sweep, evenest)}"


def ranking(tuning: Tuning, figure: str) -> Chart:
    """The nearest variants by their distance, or by one of the goals' metrics."""
    shown = [variant for variant in tuning.variants[:_RANKS] if not variant.problem]
    rows, figures = [described(variant.changes) for variant in shown], [variant.figures[figure] for variant in shown]
    if figure == "distance":
        title, scale = tuning.headline.removesuffix("."), Scale("distance from the goals (0 meets them all)")
    else:
        metric, goal = ALL_METRICS[figure], tuning.brief[figure]
        title = f"{rows[0]} gives {metric.bare(figures[0])} against a goal of {goal}"
        nearest = min(goal.low, goal.high, key=lambda end: abs(end - figures[0].value))
        scale = Scale(
            f"{label_of(tuning.game, figure).lower()} (the line is the goal)",
            metric.percent,
            nearest if goal.aim is None else goal.aim,
        )
    drawing = Bars(rows, {"": figures}, scale, "nearest first", dots=figure != "distance")
    return chart_of(tuning, "Which rules come nearest to the goals?", title, drawing)


@kinds.register
def _sweep_kinds(sweep: Sweep) -> Kinds:
    shapes = [lines, heatmap] if len(_Plane(sweep, "win_rate").series) <= _MOST_LINES else [heatmap, lines]
    measures = {"": "win_rate", "length_": "mean_length"} | {f"{name}_": name for name in sweep.metrics}
    return {start + shape.__name__: partial(shape, figure=name) for start, name in measures.items() for shape in shapes}


@kinds.register
def _tuning_kinds(tuning: Tuning) -> Kinds:
    return {name: partial(ranking, figure=name) for name in ("distance", *tuning.goals)}


@beside.register
def _tuning_goals(tuning: Tuning) -> TextTable:
    rows = [[name, str(goal), ALL_METRICS[name].format(tuning.metrics[name])] for name, goal in tuning.brief.items()]
    return TextTable(["metric", "goal", "the best rules give"], rows)
