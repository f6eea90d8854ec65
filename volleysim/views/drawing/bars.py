"""Drawings with a named row for each thing: bars, dots, and bars of shares."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from functools import cached_property

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from volleysim.core.estimates import Estimate, figure
from volleysim.views.drawing.axes import (
    FAINT,
    INK,
    MUTED,
    NARROW,
    Scale,
    backing,
    colours,
    ink_on,
    key,
    key_height,
    measure,
    name_ticks,
    tint,
    write,
)
from volleysim.views.drawing.chart import Drawing
from volleysim.views.drawing.lettering import SIZE, SMALL, one_line, shortened, widest, width_of, wrapped

_AXIS, _BAR, _GAP, _NAME = 52.0, 13.0, 7.0, 14.0


@dataclass(frozen=True)
class _Rows:
    """Where the rows go, in points from the top. Names too long to stand beside their bars stand above them."""

    names: Sequence[str]
    heading: str
    width: float
    bars: int = 1

    @cached_property
    def name_room(self) -> float:
        """The points that the names take on the left."""
        needed = max(widest(map(one_line, self.names)), width_of(self.heading, SMALL))
        return needed if needed <= 0.37 * self.width else 0.0

    @cached_property
    def above(self) -> list[list[str]]:
        """The lines of each name that stands above its bar. There are two at most."""
        room = self.width - 24
        lines = [wrapped(name, room).split("\n") for name in self.names if not self.name_room]
        return [[first, shortened(" ".join(rest), room)] if rest else [first] for first, *rest in lines]

    @property
    def pitch(self) -> float:
        return _BAR * self.bars + _GAP + _NAME * max(map(len, self.above), default=0)

    @property
    def height(self) -> float:
        return self.pitch * len(self.names) + _AXIS

    def centres(self, bar: float) -> NDArray[np.float64]:
        return self.pitch * np.arange(1, len(self.names) + 1) - _GAP / 2 - _BAR * (self.bars - bar - 0.5)

    def draw(self, ax: Axes) -> None:
        names = [one_line(name) for name in self.names]
        ax.set_ylim(self.pitch * max(len(names), 1), 0)
        if self.name_room:
            name_ticks(ax.yaxis, list(self.centres((self.bars - 1) / 2)), names, size=SIZE)
            write(ax, one_line(self.heading), (0, 1), "xy", (-4, 1), ha="right", va="bottom", color=tint(ax, MUTED))
            return
        ax.set_yticks([])
        for lines, centre in zip(self.above, self.centres(0), strict=True):
            for at, line in enumerate(reversed(lines)):
                write(ax, line, (0, centre - (_BAR + _NAME) / 2 - _NAME * at), "x", size=SIZE, bbox=backing(ax))


@dataclass(frozen=True)
class Bars(Drawing):
    """A bar for each row and series, with its interval, and its value in a column on the right."""

    rows: Sequence[str]
    series: Mapping[str, Sequence[Estimate]]
    scale: Scale
    heading: str = ""
    #: Dots in place of bars, for figures whose zero means nothing.
    dots: bool = False
    shades: Sequence[str] = ()

    @classmethod
    def of(cls, estimates: Mapping[str, Estimate], scale: Scale, heading: str = "", dots: bool = False) -> Bars:
        return cls(list(estimates), {"": list(estimates.values())}, scale, heading, dots)

    def height(self, width: float) -> float:
        return self._rows(width).height + self.headroom(width)

    def headroom(self, width: float) -> float:
        return key_height(list(self.series), "", width)

    def _rows(self, width: float) -> _Rows:
        return _Rows(self.rows, self.heading, width, len(self.series))

    def draw(self, ax: Axes, width: float) -> None:
        rows, shades = self._rows(width), self.shades or colours(len(self.series))
        figures = np.array([[astuple(each) for each in series] for series in self.series.values()], np.float64)
        left, right = self._limits(figures)
        spec = self.scale.spec(figures[..., 0].ravel())
        for at, (series, shade) in enumerate(zip(self.series.values(), shades, strict=True)):
            centres, (value, low, high) = rows.centres(at), figures[at].reshape(-1, 3).T
            if self.dots:
                ax.hlines(centres, left, right, color=tint(ax, FAINT), linewidth=0.7)
                ax.plot(value, centres, "o", color=shade, markersize=7, zorder=2)
            else:
                ax.barh(centres, value, _BAR - 1, color=shade, linewidth=0)
            if (unsure := low < high).any():
                ends = low[unsure].clip(left, right), high[unsure].clip(left, right)
                ax.hlines(centres[unsure], *ends, color=tint(ax, INK), linewidth=1.2)
            for estimate, centre in zip(series, centres, strict=True):
                text = (format if width >= NARROW else figure)(estimate, spec)
                text = "no figure" if math.isnan(estimate.value) else self.scale.worded(text)
                write(ax, text, (1, centre), "x", (6, 0))
        ax.set_xlim(left, right)
        measure(ax.xaxis, self.scale, width, grid=not self.dots)
        rows.draw(ax)
        key(ax, list(self.series), shades, width)

    def _limits(self, figures: NDArray[np.float64]) -> tuple[float, float]:
        seen = [*figures[np.isfinite(figures)], *self.scale.lines, *([] if self.dots else [0])]
        low, high = min(seen, default=0), max(seen, default=0)
        margin = 0.05 * (high - low) or (0.01 if self.scale.percent else 1)
        left, right = low - margin if low < 0 or self.dots else 0, high + margin
        return left, min(right, 1) if self.scale.percent and high <= 1 and not self.dots else right


@dataclass(frozen=True)
class Stacked(Drawing):
    """A bar of shares for each row."""

    rows: Sequence[str]
    series: Mapping[str, Sequence[float]]
    scale: Scale
    heading: str = ""
    key_title: str = ""

    def height(self, width: float) -> float:
        return _Rows(self.rows, self.heading, width).height + self.headroom(width)

    def headroom(self, width: float) -> float:
        return key_height(list(self.series), self.key_title, width)

    def draw(self, ax: Axes, width: float) -> None:
        rows, names = _Rows(self.rows, self.heading, width), list(self.series)
        shades = colours(len(names), ordered=all(name.isdigit() for name in names))
        parts = np.nan_to_num(np.array(list(self.series.values()), np.float64))
        total, spec = parts.sum(axis=0).max() or 1, ".0%" if self.scale.percent else ".3g"
        room = (width - rows.name_room - 30) / total
        for sizes, ends, shade in zip(parts, parts.cumsum(axis=0), shades, strict=True):
            ax.barh(rows.centres(0), sizes, _BAR + 3, ends - sizes, color=shade, linewidth=0)
            for size, end, centre in zip(sizes, ends, rows.centres(0), strict=True):
                if width_of(text := figure(size, spec), SMALL) + 2 < size * room:
                    write(ax, text, (end - size / 2, centre), ha="center", color=ink_on(shade))
        ax.set_xlim(0, total)
        measure(ax.xaxis, self.scale, width, grid=False)
        rows.draw(ax)
        key(ax, names, shades, width, self.key_title)
