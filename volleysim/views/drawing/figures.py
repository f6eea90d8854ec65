"""Putting a chart on matplotlib axes. Styles are set on artists, never globally."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import Colormap, Normalize
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.patches import Patch
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, MaxNLocator
from matplotlib.transforms import Bbox, ScaledTranslation
from numpy.typing import ArrayLike, NDArray

from volleysim.core.errors import InputError
from volleysim.views.drawing.canvas import WIDE, Canvas, Which, Words
from volleysim.views.drawing.chart import Chart, Drawing, Table
from volleysim.views.drawing.grids import Written
from volleysim.views.drawing.lettering import LITERAL, SMALL, TITLE, families_for, wrapped

_ON_END: dict[str, Any] = {"rotation": 90, "rotation_mode": "anchor", "ha": "right", "va": "center"}


def check_axes(ax: object) -> None:
    if ax is not None and not isinstance(ax, Axes):
        raise InputError(f"ax must be one matplotlib Axes, such as plt.subplots()[1], not {type(ax).__name__}.")


def draw(chart: Chart, ax: Axes | None) -> Axes:
    """The chart with its title and footnote, on `ax` or on a new pyplot figure."""
    drawing = chart.drawing or Written(chart.table or Table([""], []))
    if ax is None:
        from matplotlib import pyplot

        lines = sum(wrapped(text, 0.75 * WIDE).count("\n") + 1 for text in (chart.title, chart.footnote))
        height = drawing.height(WIDE) + 14 * lines + 22
        layout = ConstrainedLayoutEngine(w_pad=5 / 72, h_pad=5 / 72)
        figure, ax = pyplot.subplots(figsize=(WIDE / 72, height / 72), layout=layout)
        canvas = _drawn(drawing, ax, WIDE)
        figure.draw_without_rendering()  # The title is wrapped to the room that the labels leave.
        room = 0.93 * WIDE * (1 - ax.get_position().x0)
    else:
        room = ax.bbox.width * 72 / ax.figure.dpi
        canvas = _drawn(drawing, ax, 1.15 * room)
        room *= 0.8
    title = wrapped(chart.title, room, TITLE)
    ax.set_title(title, x=0, y=1, ha="left", ma="left", pad=canvas.headroom + 14, size=TITLE, **LITERAL)
    if chart.footnote:
        below = {"xycoords": ("axes fraction", ax.xaxis.label), "textcoords": "offset points", **LITERAL}
        note = wrapped(chart.footnote, room, SMALL - 1)
        ax.annotate(note, (0, 0), (0, -7), va="top", size=SMALL - 1, color=canvas.muted, annotation_clip=False, **below)
    _find_fonts(ax)
    _keep_on_figure(ax)
    return ax


def _keep_on_figure(ax: Axes) -> None:
    """Where nothing lays the figure out, draw the axes in by as much as their labels would run off its edge."""
    figure = ax.figure
    if not isinstance(figure, Figure) or figure.get_layout_engine() or not (labelled := ax.get_tightbbox()):
        return
    spill = np.array(labelled.padded(5).transformed(figure.transFigure.inverted()).extents)
    inner = Bbox.from_extents(*(ax.get_position().extents + spill.clip(0, 1) - spill))
    if min(inner.size) > 0.1:
        ax.set_position(inner)
        ax.set_in_layout(True)  # So that a later tight_layout still moves it.


def _drawn(drawing: Drawing, ax: Axes, width: float) -> Canvas:
    canvas = _AxesCanvas(ax, width)
    drawing.draw(canvas)
    _find_fonts(ax)
    return canvas


def _find_fonts(ax: Axes) -> None:
    for text in ax.findobj(Text):
        if not text.get_text().isascii():
            text.set_fontfamily(families_for(text.get_text()))


class _AxesCanvas(Canvas):
    def __init__(self, ax: Axes, width: float) -> None:
        super().__init__(width, rcParams["text.color"], ax.get_facecolor())
        self.ax = ax
        for side, spine in ax.spines.items():
            spine.set(visible=side == "bottom", color=self.edge)
        ax.tick_params(length=0, labelsize=SMALL, labelcolor=self.muted, pad=4)
        ax.grid(False)
        ax.set_axisbelow(True)

    def _axis(self, which: Which) -> Axis:
        return self.ax.xaxis if which == "x" else self.ax.yaxis

    def limit(self, which: Which, start: float, end: float) -> None:
        (self.ax.set_xlim if which == "x" else self.ax.set_ylim)(start, end)

    def blocks(self, left: ArrayLike, bottom: ArrayLike, width: ArrayLike, height: ArrayLike, colour: str) -> None:
        self.ax.bar(left, height, width, bottom, align="edge", color=colour, linewidth=0)

    def spans(self, along: Which, at: ArrayLike, start: ArrayLike, end: ArrayLike, colour: str, weight: float) -> None:
        (self.ax.hlines if along == "x" else self.ax.vlines)(at, start, end, color=colour, linewidth=weight)

    def rule(self, which: Which, at: float, dashes: tuple[float, float], reach: float = 1) -> None:
        line = self.ax.axvline if which == "x" else self.ax.axhline
        line(at, 0, reach, color=self.ink, linewidth=0.9, linestyle=(0, dashes), zorder=2.5)
        self.ax.update_datalim([(at, at)], updatex=which == "x", updatey=which == "y")
        self.ax.autoscale_view()

    def curve(self, x: ArrayLike, y: ArrayLike, colour: str, weight: float, dots: float, steps: bool = False) -> None:
        style = {"marker": "o" if dots else "", "drawstyle": "steps-post" if steps else "default", "zorder": 2}
        self.ax.plot(x, y, color=colour, linewidth=weight, markersize=dots, **style)  # type: ignore[arg-type]

    def band(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str) -> None:
        self.ax.fill_between(x, low, high, color=colour, alpha=0.2, linewidth=0)

    def cells(self, figures: NDArray[np.float64], palette: Colormap, norm: Normalize) -> None:
        self.ax.imshow(figures, palette, norm, aspect="auto", interpolation="nearest", origin="upper")
        self.ax.spines["bottom"].set_visible(False)

    def strip(self, palette: Colormap, left: float, up: float, width: float, height: float) -> None:
        inches = self.ax.figure.dpi_scale_trans + ScaledTranslation(0, 1, self.ax.transAxes)  # type: ignore[arg-type]
        strip = self.ax.inset_axes((left / 72, up / 72, width / 72, height / 72), transform=inches)
        strip.imshow(np.linspace(0, 1, 64)[None], palette, aspect="auto")
        strip.set_axis_off()

    def write(self, words: Words) -> None:
        x, y = ("axes fraction" if which in words.shares else "data" for which in "xy")
        style = {"color": words.colour or self.ink, "size": words.size, "ha": words.across, "va": words.down, **LITERAL}
        if words.backed:
            style["bbox"] = {"facecolor": self.paper, "linewidth": 0, "pad": 0.5}
        # What stands among the marks takes no part in the layout, which would otherwise measure every cell's figure.
        text = self.ax.annotate(words.text, words.at, words.offset, (x, y), "offset points", None, False, **style)
        text.set_in_layout(bool(words.shares))

    def name(
        self, which: Which, at: Sequence[float], names: Sequence[str], size: float = SMALL, on_end: bool = False
    ) -> None:
        self._axis(which).set_ticks(at, names, color=self.ink, size=size, **LITERAL, **(_ON_END if on_end else {}))

    def _number(self, which: Which, ticks: MaxNLocator, word: Callable[[float], str], grid: bool) -> None:
        axis = self._axis(which)
        axis.set_major_locator(ticks)
        axis.set_major_formatter(FuncFormatter(lambda value, _: word(value)))
        if grid:
            axis.grid(True, color=self.faint, linewidth=0.7)

    def _label(self, which: Which, lines: str) -> None:
        self._axis(which).set_label_text(lines, color=self.muted, size=SMALL, **LITERAL)

    def _key(self, entries: Sequence[tuple[str, str]], columns: int, title: str) -> None:
        # Legends fill column by column, and keys are read row by row.
        order = sorted(range(len(entries)), key=lambda at: at % columns)
        legend = self.ax.legend(
            [Patch(facecolor=entries[at][1], linewidth=0) for at in order],
            ["…"] * len(order),  # Some versions of matplotlib drop a label that starts with an underscore.
            loc="lower right",
            bbox_to_anchor=(1, 1),
            ncols=columns,
            frameon=False,
            fontsize=SMALL,
            title_fontsize=SMALL,
            title=title or None,
            alignment="left",
            handlelength=0.9,
            handleheight=0.9,
            handletextpad=0.5,
            columnspacing=1.2,
            labelspacing=0.35,
            borderpad=0,
            borderaxespad=0.5,
        )
        legend.get_title().set(color=self.muted, **LITERAL)
        for text, at in zip(legend.get_texts(), order, strict=True):
            text.set(text=entries[at][0], **LITERAL)
