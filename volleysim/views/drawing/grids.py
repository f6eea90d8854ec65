"""Drawings in rows and columns: heat maps, and tables for those who ask a table to plot."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.colors import Colormap, LinearSegmentedColormap, Normalize
from numpy.typing import NDArray

from volleysim.core.estimates import figure
from volleysim.views.drawing.canvas import BLUES, Canvas, Scale, Words, ink_on
from volleysim.views.drawing.chart import Drawing, Table
from volleysim.views.drawing.lettering import SMALL, one_line, shortened, widest, wrapped

_DIVERGING = LinearSegmentedColormap.from_list("diverging", ["#a84a00", "#f0b24f", "#f6f5f2", "#6db1db", "#04568a"])
_KEY, _LINE, _CELL_TEXT, _TALLEST = 48.0, 12.5, 8.5, 340.0


@dataclass(frozen=True)
class Heatmap(Drawing):
    """A coloured cell for each figure, with the figure printed where it fits."""

    #: Axes: row, column. A missing figure is NaN.
    cells: NDArray[np.float64]
    rows: Sequence[str]
    columns: Sequence[str]
    row_heading: str
    column_heading: str
    scale: Scale

    def height(self, width: float) -> float:
        names = self._names(self.columns, width)
        below = widest(names, SMALL) if self._upright(width) else _LINE
        return _KEY + self._cell_height() * len(self.rows) + below + 42

    def _names(self, names: Sequence[str], width: float) -> list[str]:
        return [shortened(one_line(name), 0.33 * width, SMALL) for name in names]

    def _cell_height(self) -> float:
        least = 0 if _numbered(self.rows) or len(self.rows) > 60 else 15
        return float(np.clip(_TALLEST / len(self.rows), least, 26))

    def _cell_width(self, width: float) -> float:
        return (width - widest(self._names(self.rows, width), SMALL) - 34) / len(self.columns)

    def _upright(self, width: float) -> bool:
        """Whether the columns' names must be turned on end."""
        too_wide = widest(self._names(self.columns, width), SMALL) + 3 > self._cell_width(width)
        return too_wide and not _numbered(self.columns)

    def draw(self, canvas: Canvas) -> None:
        palette, norm = self._colours()
        canvas.cells(self.cells, palette, norm)
        wide, tall, upright = self._cell_width(canvas.width), self._cell_height(), self._upright(canvas.width)
        rows, columns = self._names(self.rows, canvas.width), self._names(self.columns, canvas.width)
        down, across = _spaced(len(rows), tall, 11.5), _spaced(len(columns), wide, 10)
        if not upright:
            across = _spaced(len(columns), wide, widest(columns, SMALL) + 3)
        canvas.name("y", down, [rows[at] for at in down])
        canvas.name("x", across, [columns[at] for at in across], on_end=upright)
        canvas.label("x", self.column_heading)
        canvas.label("y", self.row_heading, max(tall * len(rows), 90))
        if min(wide, tall) >= 8:
            canvas.spans("x", np.arange(1, len(rows)) - 0.5, -0.5, len(columns) - 0.5, canvas.paper, 1)
            canvas.spans("y", np.arange(1, len(columns)) - 0.5, -0.5, len(rows) - 0.5, canvas.paper, 1)
        if tall >= 14:
            self._print_cells(canvas, wide, palette, norm)
        self._draw_key(canvas, palette, norm)

    def _colours(self) -> tuple[Colormap, Normalize]:
        seen, middle = self.cells[np.isfinite(self.cells)], self.scale.reference
        if middle is not None:
            reach = max(np.abs(seen - middle).max(initial=0), 0.005)
            return _DIVERGING, Normalize(middle - reach, middle + reach)
        low, high = (seen.min(), seen.max()) if seen.size else (0, 1)
        return BLUES, Normalize(low, high if high > low else low + 0.01)

    def _print_cells(self, canvas: Canvas, room: float, palette: Colormap, norm: Normalize) -> None:
        seen = np.argwhere(np.isfinite(self.cells))
        figures = self.cells[tuple(seen.T)]
        fine = self.scale.spec(figures)
        choices = [[figure(each, spec) for each in figures] for spec in (fine, "z.0%")[: 1 + self.scale.percent]]
        if self.scale.percent:
            choices.append([text.removesuffix("%") for text in choices[-1]])
        texts = next((texts for texts in choices if widest(texts, _CELL_TEXT) + 2 <= room), None)
        for (row, column), text, shade in zip(seen, texts or (), palette(norm(figures)), strict=False):
            canvas.write(Words(text, (column, row), across="center", colour=ink_on(shade), size=_CELL_TEXT))

    def _draw_key(self, canvas: Canvas, palette: Colormap, norm: Normalize) -> None:
        low, high = norm.inverse(np.array([0.0, 1.0]))
        length, marks = min(0.5 * canvas.width, 170), [low, (low + high) / 2, high]
        canvas.strip(palette, 10, 21, length, 7)
        spec = "z.0%" if self.scale.percent and high - low > 0.1 else self.scale.spec(marks)
        for at, mark in enumerate(marks):
            place = 10 + at * length / 2, 18
            canvas.write(Words(format(mark, spec), (0, 1), "xy", place, "center", "top", canvas.muted))
        label = wrapped(self.scale.label, self._cell_width(canvas.width) * len(self.columns), SMALL)
        canvas.write(Words(label, (0, 1), "xy", (0, 32), down="bottom", colour=canvas.muted))
        canvas.headroom = _KEY + _LINE * label.count("\n")


def _numbered(names: Sequence[str]) -> bool:
    """Whether the names are mostly numbers, so that a reader can fill in those that are left out."""
    return sum(not name.lstrip("-").replace(".", "").isdigit() for name in names) <= (len(names) > 8)


def _spaced(count: int, pitch: float, needed: float) -> range:
    """Every row or column, or every second or fifth, and so on, so that their labels do not touch."""
    steps = (base * 10**power for power in range(9) for base in (1, 2, 5))
    return range(0, count, next((step for step in steps if step * pitch >= needed), count))


@dataclass(frozen=True)
class Written(Drawing):
    """A table, as text on the axes."""

    table: Table

    def _layout(self, width: float) -> tuple[list[float], list[list[str]]]:
        """Where each column starts, as a share of the width, and each row's wrapped cells."""
        rows = [self.table.header, *self.table.rows]
        rooms = np.array([widest(column, SMALL) + 14 for column in zip(*rows, strict=True)])
        limit = next(cap for cap in np.linspace(width, 0, 200) if np.minimum(rooms, cap).sum() <= width - 16)
        rooms = np.minimum(rooms, limit)
        cells = [[wrapped(cell, room - 12, SMALL) for cell, room in zip(row, rooms, strict=True)] for row in rows]
        return list((rooms.cumsum() - rooms) / (width - 16)), cells

    def height(self, width: float) -> float:
        return sum(map(_row_height, self._layout(width)[1])) + 24

    def draw(self, canvas: Canvas) -> None:
        (starts, rows), top = self._layout(canvas.width), 0.0
        for number, row in enumerate(rows):
            for start, cell in zip(starts, row, strict=True):
                canvas.write(Words(cell, (start, top + 3), down="top", colour=canvas.ink if number else canvas.muted))
            top += _row_height(row)
            canvas.spans("x", top, 0, 1, canvas.faint, 0.7)
        canvas.limit("x", 0, 1)
        canvas.limit("y", top, 0)
        canvas.name("x", [], [])
        canvas.name("y", [], [])


def _row_height(cells: Sequence[str]) -> float:
    return _LINE * (1 + max(cell.count("\n") for cell in cells)) + 5
