"""Putting a chart on matplotlib axes, or into SVG for a page."""

from __future__ import annotations

import io
import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from volleysim.views.drawing.canvas import Canvas
from volleysim.views.drawing.chart import Chart, Drawing, Table
from volleysim.views.drawing.grids import Written
from volleysim.views.drawing.lettering import LITERAL, SMALL, TITLE, families_for, wrapped

#: The widths of a chart in points, for a desk and for a phone.
WIDE, PHONE = 520, 272
_PAGE_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "volleysim", "text.color": "#1c2733"}
_PAGE_FONTS = "system-ui, -apple-system, 'Segoe UI', Roboto, 'Helvetica Neue', Arial, sans-serif"
_REFERENCE = re.compile(r"(?:^#|url\(#)([\w-]+)")
_ONE_AT_A_TIME = threading.Lock()


def draw(chart: Chart, ax: Axes | None) -> Axes:
    """The chart with its title and footnote, on `ax` or on a new pyplot figure."""
    drawing = chart.drawing or Written(chart.table or Table([""], []))
    if ax is None:
        from matplotlib import pyplot

        lines = sum(wrapped(text, 0.75 * WIDE).count("\n") + 1 for text in (chart.title, chart.footnote))
        height = drawing.height(WIDE) + 14 * lines + 22
        figure, ax = pyplot.subplots(figsize=(WIDE / 72, height / 72), layout=_layout())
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
        below = ("axes fraction", ax.xaxis.label)
        note = wrapped(chart.footnote, room, SMALL - 1)
        canvas.write(note, (0, 0), (0, -7), xycoords=below, va="top", size=SMALL - 1, color=canvas.muted)
    _find_fonts(ax)
    _keep_on_figure(ax)
    return ax


def _layout() -> ConstrainedLayoutEngine:
    return ConstrainedLayoutEngine(w_pad=5 / 72, h_pad=5 / 72)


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
    canvas = Canvas(ax, width)
    drawing.draw(canvas)
    _find_fonts(ax)
    return canvas


def _find_fonts(ax: Axes) -> None:
    for text in ax.findobj(Text):
        if not text.get_text().isascii():
            text.set_fontfamily(families_for(text.get_text()))


def svg(drawing: Drawing, width: float, name: str) -> str:
    """The drawing as an SVG element whose text is text. Its ids start with `name`, so that several can share a page."""
    written = io.StringIO()
    with _page_style():
        figure = FigureCanvasSVG(Figure((width / 72, drawing.height(width) / 72), dpi=72)).figure
        _drawn(drawing, figure.subplots(), width)
        _layout().execute(figure)  # A figure that had its own layout engine would be drawn twice on saving.
        figure.savefig(written, format="svg", dpi=144)
    return _for_a_page(ElementTree.fromstring(written.getvalue()), name)


@contextmanager
def _page_style() -> Iterator[None]:
    """Matplotlib reads its SVG options only from its global settings, so they are borrowed and put back."""
    with _ONE_AT_A_TIME, mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()
        mpl.rcParams.update(_PAGE_STYLE)  # type: ignore[arg-type]
        # The reader's browser draws the letters, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def _for_a_page(root: ElementTree.Element, name: str) -> str:
    """Drop the metadata, the unused ids, and the style sheet that would apply to the whole page."""
    links = {"clip-path", "href"}
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {key.rpartition("}")[2]: value for key, value in element.items()}
    used = [found[1] for each in root.iter() for key in links if (found := _REFERENCE.match(each.get(key, "")))]
    ids = {old: f"{name}-{number}" for number, old in enumerate(sorted(set(used), key=used.index))}
    for element in root.iter():
        element[:] = [child for child in element if child.tag not in ("metadata", "style")]
        element.tail, element.text = None, element.text if element.tag == "text" else None
        if (old := element.attrib.pop("id", "")) in ids:
            element.set("id", ids[old])
        for key in links & element.attrib.keys():
            if found := _REFERENCE.match(element.attrib[key]):
                element.set(key, element.attrib[key].replace(found[1], ids[found[1]]))
        if outline := element.get("d"):
            element.set("d", " ".join(re.sub(r"(\.\d\d)\d+", r"\1", outline).split()))
        if element.tag == "text":
            element.set("style", _without_family(element.get("style", "")))
    root.attrib |= {"xmlns": "http://www.w3.org/2000/svg", "font-family": _PAGE_FONTS, "stroke-linejoin": "round"}
    return ElementTree.tostring(root, encoding="unicode")


def _without_family(style: str) -> str:
    """Older versions of matplotlib give the size and the family as one `font`."""
    style = re.sub(r"font: ([\d.]+px)[^;]*", r"font-size: \1", style)
    return re.sub(r"font-family: [^;]*(; )?", "", style)
