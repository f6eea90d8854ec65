"""A drawing as SVG for a page. Its text is text, which the reader's browser draws with its own fonts."""

from __future__ import annotations

import io
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any

import numpy as np
from matplotlib.colors import Colormap, Normalize
from matplotlib.image import imsave
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike, NDArray

from volleysim.views.drawing.canvas import KEY_ROW, KEY_SWATCH, Canvas, Which, Words
from volleysim.views.drawing.chart import Drawing
from volleysim.views.drawing.lettering import SMALL, widest

_FONTS = "system-ui, -apple-system, 'Segoe UI', Roboto, 'Helvetica Neue', Arial, sans-serif"
#: Points round the chart and between an axis and its labels; and a line's height, in font sizes.
_PAD, _GAP, _LEADING = 5.0, 4.0, 1.2
#: For each alignment, the share of a text that lies before its place.
_BEFORE = {"left": 0.0, "top": 0.0, "center": 0.5, "right": 1.0, "bottom": 1.0}
#: Some viewers blur an image that they enlarge, so cells are stored about this many pixels across.
_PIXELS = 400


def svg(drawing: Drawing, width: float) -> str:
    canvas = _SvgCanvas(width, drawing.height(width))
    drawing.draw(canvas)
    return canvas.finished()


@dataclass
class _Axis:
    #: Where it starts and ends on the page, and the figures that stand there.
    ends: list[float]
    limits: tuple[float, float] | None = None
    seen: list[float] = field(default_factory=list)
    ticks: Callable[[], list[tuple[float, str]]] = list
    style: dict[str, Any] = field(default_factory=dict)
    grid: bool = False
    label: str = ""

    def settle(self) -> tuple[float, float]:
        """Its limits, which if none were set leave a twentieth to spare on each side of what was drawn."""
        if self.limits is None:
            seen = [figure for figure in self.seen if np.isfinite(figure)] or [0.0]
            spare = 0.05 * (max(seen) - min(seen) or abs(seen[0]) or 1)
            self.limits = min(seen) - spare, max(seen) + spare
        return self.limits

    def place(self, figures: Any, share: bool = False) -> Any:
        """Points on the page. What lies off the axis is drawn at its end."""
        start, end = (0, 1) if share else self.settle()
        return (
            self.ends[0] + np.clip((np.asarray(figures, float) - start) / (end - start), 0, 1) * np.diff(self.ends)[0]
        )


class _SvgCanvas(Canvas):
    """Keeps each mark as a function that writes it, to be called once the labels have shown how much room is left."""

    def __init__(self, width: float, height: float) -> None:
        super().__init__(width, "#1c2733", "#ffffff")
        self._height, self._on_end, self._has_floor = height, False, True
        self._x, self._y = _Axis([_PAD, width - _PAD]), _Axis([height - _PAD, _PAD])
        self._axes = {"x": self._x, "y": self._y}
        self._marks: list[Callable[[], str]] = []
        #: Each with whether it is turned on end, to read upward.
        self._words: list[tuple[Words, bool]] = []

    def finished(self) -> str:
        words = [*self._furniture(), *self._words]
        for _ in range(3):  # A label that hangs from the middle of an axis moves as the axis shrinks.
            boxes = np.array([self._box(*each) for each in words if each[0].shares]).reshape(-1, 4)
            low, high = boxes[:, :2].min(axis=0, initial=_PAD), boxes[:, 2:].max(axis=0, initial=0)
            over = np.maximum(high + _PAD - (self.width, self._height), 0)
            self._x.ends = [self._x.ends[0] + _PAD - low[0], self._x.ends[1] - over[0]]
            self._y.ends = [self._y.ends[0] - over[1], self._y.ends[1] + _PAD - low[1]]
        (left, right), (bottom, top) = self._x.ends, self._y.ends
        lines = [f"M{self._x.place(at):.1f} {top:.1f}V{bottom:.1f}" for at, _ in self._x.ticks() if self._x.grid]
        lines += [f"M{left:.1f} {self._y.place(at):.1f}H{right:.1f}" for at, _ in self._y.ticks() if self._y.grid]
        floor = _stroke(f"M{left:.1f} {bottom:.1f}H{right:.1f}" * self._has_floor, self.edge, 0.8)
        marks = [_stroke("".join(lines), self.faint, 0.7), floor, *(mark() for mark in self._marks)]
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{self.width:g}pt" height="{self._height:.0f}pt" '
            f'viewBox="0 0 {self.width:g} {self._height:.0f}" font-family="{_FONTS}" stroke-linejoin="round">'
            f'<rect width="100%" height="100%" fill="{self.paper}"/>'
            f"{''.join(marks)}{''.join(self._text(*each) for each in words if each[0].text)}</svg>"
        )

    def _furniture(self) -> Iterator[tuple[Words, bool]]:
        x, y, below, beside = self._x, self._y, 0.0, 0.0
        for at, name in x.ticks():
            words = Words(name, (at, 0), "y", (0, -_GAP), "center", "top", **x.style)
            below = max(below, _size(words, self._on_end)[1] + _GAP)
            yield words, self._on_end
        for at, name in y.ticks():
            words = Words(name, (0, at), "x", (-_GAP, 0), "right", **y.style)
            beside = max(beside, _size(words, False)[0] + _GAP)
            yield words, False
        if x.label:
            yield Words(x.label, (0.5, 0), "xy", (0, -below - _GAP), "center", "top", self.muted), False
        if y.label:
            yield Words(y.label, (0, 0.5), "xy", (-beside - _GAP, 0), "right", "center", self.muted), True

    def _box(self, words: Words, on_end: bool) -> tuple[float, float, float, float]:
        """Its left, top, right and bottom."""
        width, height = _size(words, on_end)
        left = self._x.place(words.at[0], "x" in words.shares) + words.offset[0] - _BEFORE[words.across] * width
        top = self._y.place(words.at[1], "y" in words.shares) - words.offset[1] - _BEFORE[words.down] * height
        return left, top, left + width, top + height

    def _text(self, words: Words, on_end: bool) -> str:
        left, top, right, bottom = self._box(words, on_end)
        # A browser's letters are narrower than those measured, so each line is anchored by its alignment.
        before = _BEFORE[words.down if on_end else words.across]
        anchor = ("start", "middle", "end")[round(2 * (1 - before if on_end else before))]
        style = f'font-size="{words.size:g}" fill="{words.colour or self.ink}" text-anchor="{anchor}"'
        style += f' stroke="{self.paper}" stroke-width="3" paint-order="stroke"' * words.backed
        lines = []
        for number, line in enumerate(words.text.split("\n")):
            baseline = words.size * (0.95 + _LEADING * number)
            place = f'x="{left + before * (right - left):.1f}" y="{top + baseline:.1f}"'
            if on_end:
                place = f'transform="translate({left + baseline:.1f} {top + before * (bottom - top):.1f})rotate(-90)"'
            lines.append(f"<text {place} {style}>{escape(line)}</text>")
        return "".join(lines)

    def _runs(self, x: ArrayLike, *ys: ArrayLike) -> Iterator[list[list[str]]]:
        """Each stretch with no missing figure, as the points of each of `ys`."""
        places = np.array(np.broadcast_arrays(self._x.place(x), *map(self._y.place, ys)))
        known = np.flatnonzero(np.isfinite(places).all(axis=0))
        for run in np.split(known, np.flatnonzero(np.diff(known) > 1) + 1) if len(known) else ():
            yield [[f"{places[0, at]:.1f} {row[at]:.1f}" for at in run] for row in places[1:]]

    def limit(self, which: Which, start: float, end: float) -> None:
        self._axes[which].limits = start, end

    def blocks(self, left: ArrayLike, bottom: ArrayLike, width: ArrayLike, height: ArrayLike, colour: str) -> None:
        def mark() -> str:
            xs, ys = (
                map(self._x.place, (left, np.add(left, width))),
                map(self._y.place, (bottom, np.add(bottom, height))),
            )
            outline = "".join(f"M{a:.2f} {c:.2f}H{b:.2f}V{d:.2f}H{a:.2f}z" for a, b, c, d in _known(*xs, *ys))
            return f'<path d="{outline}" fill="{colour}"/>'

        self._marks.append(mark)

    def spans(self, along: Which, at: ArrayLike, start: ArrayLike, end: ArrayLike, colour: str, weight: float) -> None:
        own, other = (self._x, self._y) if along == "x" else (self._y, self._x)
        form = "M{1:.1f} {0:.1f}H{2:.1f}" if along == "x" else "M{0:.1f} {1:.1f}V{2:.1f}"

        def mark() -> str:
            rows = _known(other.place(at), own.place(start), own.place(end))
            return _stroke("".join(form.format(*row) for row in rows), colour, weight)

        self._marks.append(mark)

    def rule(self, which: Which, at: float, dashes: tuple[float, float], reach: float = 1) -> None:
        own, other = (self._x, self._y) if which == "x" else (self._y, self._x)
        form = "M{0:.1f} {1:.1f}V{2:.1f}" if which == "x" else "M{1:.1f} {0:.1f}H{2:.1f}"
        style = f' stroke-dasharray="{dashes[0]:g} {dashes[1]:g}"'
        own.seen.append(at)
        self._marks.append(
            lambda: _stroke(form.format(own.place(at), *other.place([0, reach], True)), self.ink, 0.9, style)
        )

    def curve(self, x: ArrayLike, y: ArrayLike, colour: str, weight: float, dots: float, steps: bool = False) -> None:
        self._x.seen += list(np.ravel(x))
        self._y.seen += list(np.ravel(y))

        def mark() -> str:
            corners = (np.repeat(x, 2)[1:], np.repeat(y, 2)[:-1]) if steps else (x, y)
            line = "".join("M" + "L".join(points) for (points,) in self._runs(*corners) if weight)
            spots = "".join(f"M{point}h0" for (points,) in self._runs(x, y) for point in points if dots)
            return _stroke(line, colour, weight) + _stroke(spots, colour, dots + 1, ' stroke-linecap="round"')

        self._marks.append(mark)

    def band(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str) -> None:
        self._y.seen += [*np.ravel(low), *np.ravel(high)]

        def mark() -> str:
            outline = "".join(f"M{'L'.join(under + over[::-1])}z" for under, over in self._runs(x, low, high))
            return f'<path d="{outline}" fill="{colour}" opacity="0.2"/>'

        self._marks.append(mark)

    def cells(self, figures: NDArray[np.float64], palette: Colormap, norm: Normalize) -> None:
        (rows, columns), x, y = figures.shape, self._x, self._y
        x.limits, y.limits, self._has_floor = (-0.5, columns - 0.5), (rows - 0.5, -0.5), False
        pixels = palette(norm(figures), bytes=True).repeat(-(-_PIXELS // rows), 0).repeat(-(-_PIXELS // columns), 1)
        self._marks.append(lambda: _image(pixels, x.ends[0], y.ends[1], x.ends[1] - x.ends[0], y.ends[0] - y.ends[1]))

    def strip(self, palette: Colormap, left: float, up: float, width: float, height: float) -> None:
        pixels = palette(np.linspace(0, 1, 64)[None], bytes=True)
        self._marks.append(lambda: _image(pixels, self._x.ends[0] + left, self._y.ends[1] - up - height, width, height))

    def write(self, words: Words) -> None:
        self._words.append((words, False))

    def name(
        self, which: Which, at: Sequence[float], names: Sequence[str], size: float = SMALL, on_end: bool = False
    ) -> None:
        axis, self._on_end = self._axes[which], self._on_end or on_end
        axis.ticks, axis.style = lambda: list(zip(at, names, strict=True)), {"size": size}

    def _number(self, which: Which, ticks: MaxNLocator, word: Callable[[float], str], grid: bool) -> None:
        axis = self._axes[which]

        def within_limits() -> list[tuple[float, str]]:
            low, high = axis.settle()
            return [
                (at, word(at)) for at in ticks.tick_values(low, high) if -1e-9 <= (at - low) / (high - low) <= 1 + 1e-9
            ]

        axis.ticks, axis.style, axis.grid = within_limits, {"colour": self.muted}, grid

    def _label(self, which: Which, lines: str) -> None:
        self._axes[which].label = lines

    def _key(self, entries: Sequence[tuple[str, str]], columns: int, title: str) -> None:
        """It hangs from the axes' top right corner."""
        widths = [widest([name for name, _ in entries[at::columns]], SMALL) + KEY_SWATCH for at in range(columns)]
        lefts, rows = (
            np.cumsum([0, *widths]) - max(sum(widths) - 10, widest([title], SMALL)),
            -(-len(entries) // columns),
        )
        if title:
            self.write(Words(title, (1, 1), "xy", (lefts[0], KEY_ROW * (rows + 0.5) + 4), colour=self.muted))
        for at, (name, colour) in enumerate(entries):
            left, up = lefts[at % columns], KEY_ROW * (rows - at // columns - 0.5) + 4
            self.write(Words(name, (1, 1), "xy", (left + 13, up)))

            def swatch(left: float = left, up: float = up, colour: str = colour) -> str:
                return _stroke(f"M{self._x.ends[1] + left:.1f} {self._y.ends[1] - up:.1f}h8", colour, 8)

            self._marks.append(swatch)


def _size(words: Words, on_end: bool) -> tuple[float, float]:
    lines = words.text.split("\n")
    length, thickness = widest(lines, words.size), _LEADING * words.size * len(lines) * bool(words.text)
    return (thickness, length) if on_end else (length, thickness)


def _known(*columns: Any) -> list[list[float]]:
    """The rows of these columns that have no missing figure."""
    rows = np.column_stack(np.broadcast_arrays(*columns))
    return rows[np.isfinite(rows).all(axis=1)].tolist()  # type: ignore[no-any-return]


def _stroke(outline: str, colour: str, weight: float, style: str = "") -> str:
    return f'<path d="{outline}" fill="none" stroke="{colour}" stroke-width="{weight:g}"{style}/>' if outline else ""


def _image(pixels: NDArray[np.uint8], left: float, top: float, width: float, height: float) -> str:
    imsave(stored := io.BytesIO(), pixels, format="png", origin="upper", dpi=72, metadata={"Software": None})  # type: ignore[dict-item]
    return (
        f'<image x="{left:.1f}" y="{top:.1f}" width="{width:.1f}" height="{height:.1f}" preserveAspectRatio="none" '
        f'style="image-rendering:pixelated" href="data:image/png;base64,{b64encode(stored.getvalue()).decode()}"/>'
    )
