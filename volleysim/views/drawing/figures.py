"""Putting a chart on matplotlib's axes, and a drawing into a page as SVG."""

from __future__ import annotations

import io
import re
import threading
import warnings

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from volleysim.core.errors import InputError
from volleysim.views.drawing.axes import MUTED, WIDE, strip_down, tint
from volleysim.views.drawing.chart import Chart, Drawing, TextTable
from volleysim.views.drawing.grids import Written
from volleysim.views.drawing.lettering import LITERAL, SIZE, SMALL, TITLE, families_for, widest, wrapped

#: Matplotlib's settings are global, and a page is drawn under settings of its own.
_writing = threading.Lock()
_FOR_A_PAGE = {"svg.fonttype": "none", "font.sans-serif": ["DejaVu Sans", "Verdana"]}
#: The points left clear round a chart.
_EDGE = 5


def check_axes(ax: object) -> None:
    if ax is not None and not isinstance(ax, Axes):
        raise InputError(f"ax must be one matplotlib Axes, such as plt.subplots()[1], not {type(ax).__name__}.")


def draw(chart: Chart, ax: Axes | None) -> Axes:
    """The chart with its title and footnote, on `ax` or on a new pyplot figure."""
    width: float
    drawing = chart.drawing or Written(chart.table or TextTable([""], []))
    if ax is None:
        from matplotlib import pyplot

        lines = sum(wrapped(text, 0.75 * WIDE).count("\n") + 1 for text in (chart.title, chart.footnote))
        height = drawing.height(WIDE) + 14 * lines + 22
        layout = ConstrainedLayoutEngine(w_pad=5 / 72, h_pad=5 / 72)
        figure, ax = pyplot.subplots(figsize=(WIDE / 72, height / 72), layout=layout)
        _draw(drawing, ax, width := WIDE)
        figure.draw_without_rendering()  # The title is wrapped to the room that the labels leave.
        room = 0.93 * WIDE * (1 - ax.get_position().x0)
    else:
        room = ax.bbox.width * 72 / ax.figure.dpi
        _draw(drawing, ax, width := 1.15 * room)
        room *= 0.8
    title = wrapped(chart.title, room, TITLE)
    ax.set_title(title, x=0, y=1, ha="left", ma="left", pad=drawing.headroom(width) + 14, size=TITLE, **LITERAL)
    if chart.footnote:
        below = {"xycoords": ("axes fraction", ax.xaxis.label), "textcoords": "offset points", **LITERAL}
        below["annotation_clip"] = False
        note = wrapped(chart.footnote, room, SMALL - 1)
        ax.annotate(note, (0, 0), (0, -7), va="top", size=SMALL - 1, color=tint(ax, MUTED), **below)
    _find_fonts(ax)
    _keep_on_figure(ax)
    return ax


def _keep_on_figure(ax: Axes) -> None:
    """Where nothing lays the figure out, draw the axes in by as much as their labels would run off its edge."""
    figure = ax.figure
    if not isinstance(figure, Figure) or figure.get_layout_engine() or not (labelled := ax.get_tightbbox()):
        return
    spill = np.array(labelled.padded(_EDGE).transformed(figure.transFigure.inverted()).extents)
    inner = Bbox.from_extents(*(ax.get_position().extents + spill.clip(0, 1) - spill))
    if min(inner.size) > 0.1:
        ax.set_position(inner)
        ax.set_in_layout(True)  # So that a later tight_layout still moves it.


def svg(drawing: Drawing, width: float, name: str = "") -> str:
    """Its text is text, which the reader's browser draws. Each picture on one page needs a `name` of its own."""
    file = io.StringIO()
    with _writing, style.context(["default", _FOR_A_PAGE | {"svg.hashsalt": name}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = Figure((width / 72, drawing.height(width) / 72), dpi=72)
        ax = figure.add_axes((0, 0, 1, 1))
        strip_down(ax)
        drawing.draw(ax, width)
        _keep_on_figure(ax)
        # The browser may have wider letters than we do for another script.
        names = widest((tick.get_text() for tick in ax.get_yticklabels() if not tick.get_text().isascii()), SIZE)
        left, bottom, right, top = ax.get_position().extents
        ax.set_position(Bbox.from_extents(max(left, (names + 2 * _EDGE) / width), bottom, right, top))
        _keep_on_figure(ax)
        figure.savefig(file, format="svg", dpi=144, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    text = file.getvalue()
    return re.sub(r'<g id="[^"]*"', "<g", text[text.index("<svg") :])


def _draw(drawing: Drawing, ax: Axes, width: float) -> None:
    strip_down(ax)
    drawing.draw(ax, width)
    _find_fonts(ax)


def _find_fonts(ax: Axes) -> None:
    for text in ax.findobj(Text):
        if not text.get_text().isascii():
            text.set_fontfamily(families_for(text.get_text()))
