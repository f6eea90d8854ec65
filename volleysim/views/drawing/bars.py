"""Drawings with a named row for each thing: bars, dots, and bars of shares."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass

import numpy as np
from numpy.typing import NDArray

from volleysim.core.estimates import Estimate, figure
from volleysim.views.drawing.canvas import NARROW, Canvas, Scale, Words, colours, ink_on, key_height
from volleysim.views.drawing.chart import Drawing
from volleysim.views.drawing.lettering import SIZE, SMALL, one_line, shortened, widest, width_of

_AXIS, _BAR, _GAP, _NAME = 52.0, 13.0, 7.0, 14.0


@dataclass(frozen=True)
class _Rows:
    """Where the rows go, in points from the top. Names too long to stand beside their bars stand above them."""

    names: Sequence[str]
    heading: str
    width: float
    bars: int = 1

    @property
    def name_room(self) -> float:
        """The points that the names take on the left."""
        needed = max(widest(map(one_line, self.names)), width_of(self.heading, SMALL))
        return needed if needed <= 0.37 * self.width else 0.0

    @property
    def pitch(self) -> float:
        return _BAR * self.bars + _GAP + (0 if self.name_room else _NAME)

    @property
    def height(self) -> float:
        return self.pitch * len(self.names) + _AXIS

    def centres(self, bar: float) -> NDArray[np.float64]:
        return self.pitch * np.arange(1, len(self.names) + 1) - _GAP / 2 - _BAR * (self.bars - bar - 0.5)

    def draw(self, canvas: Canvas) -> None:
        names = [one_line(name) for name in self.names]
        canvas.limit("y", self.pitch * max(len(names), 1), 0)
        if self.name_room:
            canvas.name_rows(names, list(self.centres((self.bars - 1) / 2)), one_line(self.heading))
            return
        canvas.name("y", [], [])
        for name, centre in zip(names, self.centres(0), strict=True):
            text, at = shortened(name, self.width - 24), (0, centre - (_BAR + _NAME) / 2)
            canvas.write(Words(text, at, "x", size=SIZE, backed=True))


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
        return self._rows(width).height + key_height(list(self.series), "", width)

    def _rows(self, width: float) -> _Rows:
        return _Rows(self.rows, self.heading, width, len(self.series))

    def draw(self, canvas: Canvas) -> None:
        rows, shades = self._rows(canvas.width), self.shades or colours(len(self.series))
        figures = np.array([[astuple(each) for each in series] for series in self.series.values()], np.float64)
        left, right = self._limits(figures)
        spec = self.scale.spec(figures[..., 0].ravel())
        for at, (series, shade) in enumerate(zip(self.series.values(), shades, strict=True)):
            centres, (value, low, high) = rows.centres(at), figures[at].reshape(-1, 3).T
            if self.dots:
                canvas.spans("x", centres, left, right, canvas.faint, 0.7)
                canvas.curve(value, centres, shade, 0, 7)
            else:
                canvas.blocks(0, centres - (_BAR - 1) / 2, value, _BAR - 1, shade)
            if (unsure := low < high).any():
                ends = low[unsure].clip(left, right), high[unsure].clip(left, right)
                canvas.spans("x", centres[unsure], *ends, canvas.ink, 1.2)
            for estimate, centre in zip(series, centres, strict=True):
                text = (format if canvas.width >= NARROW else figure)(estimate, spec)
                text = "no figure" if math.isnan(estimate.value) else text
                canvas.write(Words(text, (1, centre), "x", (6, 0)))
        canvas.limit("x", left, right)
        canvas.measure("x", self.scale, grid=not self.dots)
        rows.draw(canvas)
        canvas.key(list(self.series), shades)

    def _limits(self, figures: NDArray[np.float64]) -> tuple[float, float]:
        marked = [] if self.scale.reference is None else [self.scale.reference]
        seen = [*figures[np.isfinite(figures)], *marked, *([] if self.dots else [0])]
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
        return _Rows(self.rows, self.heading, width).height + key_height(list(self.series), self.key_title, width)

    def draw(self, canvas: Canvas) -> None:
        rows, names = _Rows(self.rows, self.heading, canvas.width), list(self.series)
        shades = colours(len(names), ordered=all(name.isdigit() for name in names))
        parts = np.nan_to_num(np.array(list(self.series.values()), np.float64))
        total, spec = parts.sum(axis=0).max() or 1, ".0%" if self.scale.percent else ".3g"
        room = (canvas.width - rows.name_room - 30) / total
        for sizes, ends, shade in zip(parts, parts.cumsum(axis=0), shades, strict=True):
            canvas.blocks(ends - sizes, rows.centres(0) - (_BAR + 3) / 2, sizes, _BAR + 3, shade)
            for size, end, centre in zip(sizes, ends, rows.centres(0), strict=True):
                if width_of(text := figure(size, spec), SMALL) + 2 < size * room:
                    canvas.write(Words(text, (end - size / 2, centre), across="center", colour=ink_on(shade)))
        canvas.limit("x", 0, total)
        canvas.measure("x", self.scale, grid=False)
        rows.draw(canvas)
        canvas.key(names, shades, self.key_title)
