"""Drawings in rows and columns: heat maps, and tables for those who ask a table to plot."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, LinearSegmentedColormap, Normalize
from matplotlib.transforms import ScaledTranslation
from numpy.typing import NDArray

from volleysim.core.estimates import figure
from volleysim.views.drawing.axes import (
    BLUES,
    FAINT,
    INK,
    MUTED,
    Scale,
    ink_on,
    label,
    name_ticks,
    tint,
    write,
)
from volleysim.views.drawing.chart import Drawing, TextTable
from volleysim.views.drawing.lettering import SMALL, one_line, shortened, widest, wrapped

_DIVERGING = LinearSegmentedColormap.from_list("diverging", ["#a84a00", "#f0b24f", "#f6f5f2", "#6db1db", "#04568a"])
_ON_END = {"rotation": 90, "rotation_mode": "anchor", "ha": "right", "va": "center"}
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

    def headroom(self, width: float) -> float:
        return _KEY + _LINE * self._key_label(width).count("\n")

    def _key_label(self, width: float) -> str:
        return wrapped(self.scale.label, self._cell_width(width) * len(self.columns), SMALL)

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

    def draw(self, ax: Axes, width: float) -> None:
        palette, norm = self._colours()
        ax.imshow(self.cells, palette, norm, aspect="auto", interpolation="nearest", origin="upper")
        ax.spines["bottom"].set_visible(False)
        wide, tall, upright = self._cell_width(width), self._cell_height(), self._upright(width)
        rows, columns = self._names(self.rows, width), self._names(self.columns, width)
        down, across = _spaced(len(rows), tall, 11.5), _spaced(len(columns), wide, 10)
        if not upright:
            across = _spaced(len(columns), wide, widest(columns, SMALL) + 3)
        name_ticks(ax.yaxis, down, [rows[at] for at in down])
        name_ticks(ax.xaxis, across, [columns[at] for at in across], **(_ON_END if upright else {}))
        label(ax.xaxis, self.column_heading, 0.66 * width)
        label(ax.yaxis, self.row_heading, max(tall * len(rows), 90))
        if min(wide, tall) >= 8:
            ax.hlines(np.arange(1, len(rows)) - 0.5, -0.5, len(columns) - 0.5, color=ax.get_facecolor(), linewidth=1)
            ax.vlines(np.arange(1, len(columns)) - 0.5, -0.5, len(rows) - 0.5, color=ax.get_facecolor(), linewidth=1)
        if tall >= 14:
            self._print_cells(ax, wide, palette, norm)
        self._draw_key(ax, width, palette, norm)

    def _colours(self) -> tuple[Colormap, Normalize]:
        seen, middle = self.cells[np.isfinite(self.cells)], self.scale.reference
        if middle is not None:
            reach = max(np.abs(seen - middle).max(initial=0), 0.005)
            return _DIVERGING, Normalize(middle - reach, middle + reach)
        low, high = (seen.min(), seen.max()) if seen.size else (0, 1)
        return BLUES, Normalize(low, high if high > low else low + 0.01)

    def _print_cells(self, ax: Axes, room: float, palette: Colormap, norm: Normalize) -> None:
        seen = np.argwhere(np.isfinite(self.cells))
        figures = self.cells[tuple(seen.T)]
        fine = self.scale.spec(figures)
        choices = [[figure(each, spec) for each in figures] for spec in (fine, "z.0%")[: 1 + self.scale.percent]]
        if self.scale.percent:
            choices.append([text.removesuffix("%") for text in choices[-1]])
        texts = next((texts for texts in choices if widest(texts, _CELL_TEXT) + 2 <= room), None)
        for (row, column), text, shade in zip(seen, texts or (), palette(norm(figures)), strict=False):
            write(ax, text, (column, row), ha="center", color=ink_on(shade), size=_CELL_TEXT)

    def _draw_key(self, ax: Axes, width: float, palette: Colormap, norm: Normalize) -> None:
        low, high = norm.inverse(np.array([0.0, 1.0]))
        length, marks = min(0.5 * width, 170), [low, (low + high) / 2, high]
        inches = ax.figure.dpi_scale_trans + ScaledTranslation(0, 1, ax.transAxes)  # type: ignore[arg-type]
        strip = ax.inset_axes((10 / 72, 21 / 72, length / 72, 7 / 72), transform=inches)
        strip.imshow(np.linspace(0, 1, 64)[None], palette, aspect="auto")
        strip.set_axis_off()
        spec = "z.0%" if self.scale.percent and high - low > 0.1 else self.scale.spec(marks)
        for at, mark in enumerate(marks):
            place = 10 + at * length / 2, 18
            write(ax, format(mark, spec), (0, 1), "xy", place, ha="center", va="top", color=tint(ax, MUTED))
        write(ax, self._key_label(width), (0, 1), "xy", (0, 32), va="bottom", color=tint(ax, MUTED))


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

    table: TextTable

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

    def draw(self, ax: Axes, width: float) -> None:
        (starts, rows), top = self._layout(width), 0.0
        for number, row in enumerate(rows):
            for start, cell in zip(starts, row, strict=True):
                write(ax, cell, (start, top + 3), va="top", color=tint(ax, INK if number else MUTED))
            top += _row_height(row)
            ax.axhline(top, color=tint(ax, FAINT), linewidth=0.7)
        ax.set(xlim=(0, 1), ylim=(top, 0), xticks=[], yticks=[])


def _row_height(cells: Sequence[str]) -> float:
    return _LINE * (1 + max(cell.count("\n") for cell in cells)) + 5
