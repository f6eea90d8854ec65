"""Drawings along a numeric axis: lines and histograms."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import astuple, dataclass, field

import numpy as np
from numpy.typing import NDArray

from volleysim.core.estimates import Estimate, wilson
from volleysim.views.drawing.canvas import NARROW, Canvas, Scale, Words, colours, key_height
from volleysim.views.drawing.chart import Drawing

_MOST_MARKERS, _MOST_COLUMNS = 40, 80
#: A histogram leaves out this much of each tail.
_TAIL = 0.0005


def _height(width: float) -> float:
    return 215.0 if width < NARROW else 235.0


@dataclass(frozen=True)
class Lines(Drawing):
    """A line for each series, in a band if it has intervals."""

    series: Mapping[str, Mapping[float, Estimate]]
    along: Scale
    scale: Scale
    key_title: str = ""
    #: Whether a figure holds until the next one, as a score does.
    steps: bool = False
    limits: tuple[float, float] | None = None

    def height(self, width: float) -> float:
        return _height(width) + key_height(list(self.series), self.key_title, width)

    def draw(self, canvas: Canvas) -> None:
        shades = colours(len(self.series))
        for points, shade in zip(self.series.values(), shades, strict=True):
            along = sorted(points)
            value, low, high = np.array([astuple(points[at]) for at in along], np.float64).reshape(-1, 3).T
            dots = 3.5 if len(along) <= _MOST_MARKERS and not self.steps else 0
            if (low < high).any():
                canvas.band(along, low, high, shade)
                if dots:  # A band has no width around a lone point.
                    canvas.spans("y", along, low, high, shade, 0.8)
            canvas.curve(along, value, shade, 1.8, dots, self.steps)
        whole = all(float(at).is_integer() for points in self.series.values() for at in points)
        canvas.measure("x", self.along, whole=whole, grid=False)
        canvas.measure("y", self.scale, whole=self.steps)
        if self.limits:
            canvas.limit("y", *self.limits)
        canvas.key(list(self.series), shades, self.key_title)


@dataclass(frozen=True)
class Histogram(Drawing):
    """The chance of each whole number. Series stand side by side on one axis and must not overlap."""

    series: Mapping[str, Mapping[int, float]]
    along: Scale
    #: How many matches are behind the chances. None when they are exact.
    matches: int | None
    #: Numbers to mark, by label.
    marks: Mapping[str, float] = field(default_factory=dict)

    def height(self, width: float) -> float:
        return _height(width) + key_height(list(self.series), "", width)

    def draw(self, canvas: Canvas) -> None:
        top, shades, edges = 0.0, colours(len(self.series)), self._edges()
        step, centres = int(edges[1] - edges[0]), (edges[1:] + edges[:-1]) / 2
        for chances, shade in zip(self.series.values(), shades, strict=True):
            heights, _ = np.histogram(list(chances), edges, weights=list(chances.values()))
            seen = heights > 0
            canvas.blocks(centres[seen] - 0.43 * step, 0, 0.86 * step, heights[seen], shade)
            high = heights
            if self.matches and seen.any():
                counts = (heights[seen] * self.matches).round().astype(int)
                _, low, high = np.array([astuple(wilson(int(count), self.matches)) for count in counts]).T
                canvas.spans("y", centres[seen], low, high, canvas.ink, 0.8)
            top = max(top, high.max())
        canvas.limit("x", edges[0] - 0.6 * step, edges[-1] + 0.6 * step)
        canvas.limit("y", 0, top * (1.05 + 0.1 * len(self.marks)))
        for row, (label, number) in enumerate(self.marks.items()):
            level, leftward = 0.96 - 0.085 * row, number > (edges[0] + edges[-1]) / 2
            canvas.rule("x", number, (1, 1.65), level + 0.03)
            words = Words(label, (number, level), "y", (4, 0), backed=True)
            canvas.write(words._replace(offset=(-4, 0), across="right") if leftward else words)
        canvas.measure("x", self.along, whole=True, grid=False)
        canvas.measure("y", Scale("share of matches" + f", in groups of {step:,}" * (step > 1), percent=True))
        canvas.key(list(self.series), shades)

    def _edges(self) -> NDArray[np.float64]:
        numbers, chances = np.array(sorted(pair for series in self.series.values() for pair in series.items())).T
        below = chances.cumsum() / chances.sum()
        low, high = numbers[np.searchsorted(below, [_TAIL, 1 - _TAIL])]
        step = -(-(high - low + 1) // _MOST_COLUMNS)
        # An edge falls between 0 and 1, so that no column mixes wins with losses.
        return np.asarray(0.5 + step * np.arange((low - 1) // step, (high - 1) // step + 2))
