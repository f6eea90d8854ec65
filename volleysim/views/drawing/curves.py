"""Drawings along a numeric axis: lines and histograms."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import astuple, dataclass, field

import numpy as np
from matplotlib.axes import Axes

from volleysim.core.estimates import Estimate
from volleysim.views.drawing.axes import (
    INK,
    NARROW,
    Scale,
    backing,
    colours,
    key,
    key_height,
    measure,
    tint,
    write,
)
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
        return _height(width) + self.headroom(width)

    def headroom(self, width: float) -> float:
        return key_height(list(self.series), self.key_title, width)

    def draw(self, ax: Axes, width: float) -> None:
        shades, joined = colours(len(self.series)), "steps-post" if self.steps else "default"
        for points, shade in zip(self.series.values(), shades, strict=True):
            along = sorted(points)
            value, low, high = np.array([astuple(points[at]) for at in along], np.float64).reshape(-1, 3).T
            marker = "o" if len(along) <= _MOST_MARKERS and not self.steps else ""
            if (low < high).any():
                ax.fill_between(along, low, high, color=shade, alpha=0.2, linewidth=0)
                if marker:  # A band has no width around a lone point.
                    ax.vlines(along, low, high, color=shade, linewidth=0.8)
            ax.plot(along, value, color=shade, linewidth=1.8, marker=marker, markersize=3.5, drawstyle=joined)
        whole = all(float(at).is_integer() for points in self.series.values() for at in points)
        measure(ax.xaxis, self.along, width, whole=whole, grid=False)
        measure(ax.yaxis, self.scale, width, whole=self.steps)
        if self.limits:
            ax.set_ylim(*self.limits)
        key(ax, list(self.series), shades, width, self.key_title)


@dataclass(frozen=True)
class Histogram(Drawing):
    """The chance of each run of whole numbers. Series stand side by side on one axis and must not overlap."""

    #: Each column's chance, by the number at its centre.
    series: Mapping[str, Mapping[float, Estimate]]
    #: How many numbers a column holds.
    step: int
    along: Scale
    #: Numbers to mark, by label.
    marks: Mapping[str, float] = field(default_factory=dict)

    def height(self, width: float) -> float:
        return _height(width) + self.headroom(width)

    def headroom(self, width: float) -> float:
        return key_height(list(self.series), "", width)

    def draw(self, ax: Axes, width: float) -> None:
        shades, ink = colours(len(self.series)), tint(ax, INK)
        for columns, shade in zip(self.series.values(), shades, strict=True):
            value, low, high = np.array(list(map(astuple, columns.values()))).reshape(-1, 3).T
            ax.bar(list(columns), value, 0.86 * self.step, color=shade, linewidth=0)
            if (low < high).any():
                ax.vlines(list(columns), low, high, color=ink, linewidth=0.8)
        every = {centre: chance for columns in self.series.values() for centre, chance in columns.items()}
        ax.set_xlim(min(every) - 1.1 * self.step, max(every) + 1.1 * self.step)
        ax.set_ylim(0, max(chance.high for chance in every.values()) * (1.05 + 0.1 * len(self.marks)))
        for row, (text, number) in enumerate(self.marks.items()):
            level = 0.96 - 0.085 * row
            side, gap = ("right", -4) if number > (min(every) + max(every)) / 2 else ("left", 4)
            ax.axvline(number, 0, level + 0.03, color=ink, linewidth=0.9, linestyle=":", zorder=2.5)
            write(ax, text, (number, level), "y", (gap, 0), ha=side, bbox=backing(ax))
        share = f"share of matches, in groups of {self.step:,}" if self.step > 1 else "share of matches"
        measure(ax.xaxis, self.along, width, whole=True, grid=False)
        measure(ax.yaxis, Scale(share, percent=True), width)
        key(ax, list(self.series), shades, width)


def columns_for(chances: Mapping[int, float]) -> list[range]:
    """The numbers in each column of a histogram. One begins at 1, so that none mixes wins with losses."""
    numbers, weights = np.array(sorted(chances.items())).T
    low, high = map(int, numbers[np.searchsorted(weights.cumsum() / weights.sum(), [_TAIL, 1 - _TAIL])])
    step = -(-(high - low + 1) // _MOST_COLUMNS)
    return [range(first, first + step) for first in range(1 + (low - 1) // step * step, high + 1, step)]
