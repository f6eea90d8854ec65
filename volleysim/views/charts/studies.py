"""A game's own studies as charts."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from volleysim.core.estimates import Estimate
from volleysim.core.study import Study
from volleysim.studies.choices import Choices
from volleysim.views.charts.hooks import Kinds, beside, kinds
from volleysim.views.drawing.axes import Scale
from volleysim.views.drawing.bars import Bars, Stacked
from volleysim.views.drawing.chart import Chart, Drawing, TextTable
from volleysim.views.drawing.curves import Lines
from volleysim.views.drawing.grids import Heatmap

if TYPE_CHECKING:
    import pandas as pd

_INTERVAL = ["value", "low", "high"]
#: Past this many rows, a chart shows only both ends of its table.
_MOST_ROWS = 50
_MOST_PRINTED_CELLS = 625


def study_chart(study: Study, caveat: str = "") -> Chart:
    caveat = caveat or study.caveat
    frame, scale, note = study.table, Scale(study.measure, study.percent, study.reference), study.note
    listed = study.chart == "table" or frame.empty
    cut = study.chart in ("bars", "stacked") and len(frame) > _MOST_ROWS
    table = None
    if listed or cut or (study.chart == "heatmap" and frame.size <= _MOST_PRINTED_CELLS):
        table = TextTable.of(frame, scale.spec(frame.select_dtypes("number").to_numpy(np.float64).ravel()))
    if cut:
        note = f"{note} The chart shows the first and last {_MOST_ROWS // 2} of {len(frame):,} rows.".strip()
        frame = frame.iloc[[*range(_MOST_ROWS // 2), *range(-_MOST_ROWS // 2, 0)]]
    drawing = None if listed else _drawing(study.chart, frame, scale)
    return Chart(question=study.question, title=study.title, drawing=drawing, table=table, note=note, caveat=caveat)


def _drawing(kind: str, frame: pd.DataFrame, scale: Scale) -> Drawing:
    rows, columns = list(map(str, frame.index)), list(map(str, frame.columns))
    down, across = str(frame.index.name or ""), str(frame.columns.name or "")
    if kind == "heatmap":
        return Heatmap(frame.to_numpy(np.float64), rows, columns, down, across, scale)
    if kind == "stacked":
        return Stacked(rows, dict(zip(columns, frame.to_numpy(np.float64).T, strict=True)), scale, down, across)
    if kind == "lines":
        series = {name: dict(zip(frame.index, figures, strict=True)) for name, figures in _series(frame).items()}
        return Lines(series, Scale(down), scale, across)
    return Bars(rows, _series(frame), scale, down)


def _series(frame: pd.DataFrame) -> dict[str, list[Estimate]]:
    series = {}
    if set(_INTERVAL) <= set(frame.columns):
        series["value"] = [Estimate(*row) for row in frame[_INTERVAL].to_numpy(np.float64)]
        frame = frame.drop(columns=_INTERVAL)
    return series | {str(name): list(map(Estimate.exactly, column)) for name, column in frame.items()}


@kinds.register
def _kinds(study: Study) -> Kinds:
    return {study.chart: study_chart}


@beside.register
def _every_option(choices: Choices) -> TextTable:
    return TextTable(choices.columns, choices.rows)
