"""One pair of axes, with the furniture that all charts share. Styles are set on artists, never globally."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import LinearSegmentedColormap, to_hex, to_rgb
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator
from matplotlib.transforms import ScaledTranslation, Transform

from volleysim.views.drawing.chart import Scale
from volleysim.views.drawing.lettering import LITERAL, SIZE, SMALL, one_line, shortened, widest, wrapped

#: Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
BLUE, ORANGE, GREY = "#0072b2", "#e69f00", "#a3adb8"
_PALETTE = (BLUE, ORANGE, "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#7f7f7f")
BLUES = LinearSegmentedColormap.from_list("blues", ["#f2f7fb", "#7db9de", BLUE, "#063a5e"])
#: Below this many points a chart is laid out for a phone.
NARROW = 400
_KEY_ROW, _KEY_SWATCH, _KEY_ENTRIES = 14.0, 24.0, 9


def colours(count: int, ordered: bool = False) -> list[str]:
    """A colour for each series: shades in order when they have one, or when there are too many to tell apart."""
    if count <= len(_PALETTE) and not ordered:
        return list(_PALETTE[:count])
    return [to_hex(BLUES(level)) for level in np.linspace(0.15, 1, count)]


def ink_on(colour: Any) -> str:
    """Black or white, whichever reads better on this colour."""
    return "#000000" if np.dot(np.array(to_rgb(colour)) ** 2.2, (0.2126, 0.7152, 0.0722)) > 0.2 else "#ffffff"


def key_height(names: Sequence[str], title: str, width: float) -> float:
    """The room that `Canvas.key` takes above the axes."""
    if len(names) < 2:
        return 0.0
    rows = -(-min(len(names), _KEY_ENTRIES) // _key_columns(names, width))
    return _KEY_ROW * (rows + bool(title)) + 6


def _key_columns(names: Sequence[str], width: float) -> int:
    return max(1, min(len(names), _KEY_ENTRIES, int(0.8 * width // (widest(names, SMALL) + _KEY_SWATCH))))


class Canvas:
    """`width` is the points that the whole chart may take, labels included."""

    def __init__(self, ax: Axes, width: float) -> None:
        self.ax, self.width = ax, width
        #: The points that a key has taken above the axes. The title goes above that.
        self.headroom = 0.0
        self.ink, self.paper = rcParams["text.color"], ax.get_facecolor()
        self.muted, self.faint = self._tint(0.72), self._tint(0.11)
        for side, spine in ax.spines.items():
            spine.set(visible=side == "bottom", color=self._tint(0.35))
        ax.tick_params(length=0, labelsize=SMALL, labelcolor=self.muted, pad=4)
        ax.grid(False)
        ax.set_axisbelow(True)

    @property
    def narrow(self) -> bool:
        return self.width < NARROW

    def _tint(self, strength: float) -> str:
        red, green, blue = strength * np.array(to_rgb(self.ink)) + (1 - strength) * np.array(to_rgb(self.paper))
        return to_hex((red, green, blue))

    def axis(self, which: Literal["x", "y"]) -> Axis:
        return self.ax.xaxis if which == "x" else self.ax.yaxis

    def label(self, which: Literal["x", "y"], text: str, room: float | None = None) -> None:
        room = room or (0.66 * self.width if which == "x" else 170)
        self.axis(which).set_label_text(wrapped(text, room, SMALL), color=self.muted, size=SMALL, **LITERAL)

    def measure(self, which: Literal["x", "y"], scale: Scale, *, whole: bool = False, grid: bool = True) -> None:
        """Make this a numeric axis, with its unit and its reference line."""
        axis = self.axis(which)
        bins = 6 if which == "y" else 4 if self.narrow else 7
        axis.set_major_locator(MaxNLocator(bins, steps=[1, 2, 2.5, 5, 10], integer=whole, min_n_ticks=1 + (not whole)))
        factor, unit = (100, "%") if scale.percent else (1, "")
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{round(value * factor, 9):z.7g}{unit}"))
        if grid:
            axis.grid(True, color=self.faint, linewidth=0.7)
        self.label(which, scale.label)
        if scale.reference is not None:
            line = self.ax.axvline if which == "x" else self.ax.axhline
            line(scale.reference, color=self.ink, linewidth=0.9, linestyle=(0, (4, 3)), zorder=2.5)

    def name_rows(self, names: Sequence[str], positions: Sequence[float], heading: str) -> None:
        """Names down the left side, under their heading."""
        self.ax.set_yticks(positions, names, color=self.ink, size=SIZE, **LITERAL)
        style = {"ha": "right", "va": "bottom", "color": self.muted}
        self.write(heading, (0, 1), (-4, 1), xycoords="axes fraction", **style)

    def from_corner(self, right: float, up: float) -> Transform:
        """Inches from a spot so many points away from the axes' top left corner."""
        inches = self.ax.figure.dpi_scale_trans
        corner = ScaledTranslation(0, 1, self.ax.transAxes)  # type: ignore[arg-type]
        return inches + ScaledTranslation(right / 72, up / 72, inches) + corner

    def write(self, text: str, at: tuple[float, float], offset: tuple[float, float] = (0, 0), **style: Any) -> None:
        style = {"color": self.ink, "size": SMALL, "va": "center", "annotation_clip": False} | style
        self.ax.annotate(text, at, offset, textcoords="offset points", **style, **LITERAL)

    def key(self, names: Sequence[str], shades: Sequence[str], title: str = "") -> None:
        """A legend above the axes, if there is more than one series. A long run of shades is sampled."""
        if len(names) < 2:
            return
        shown = np.linspace(0, len(names) - 1, min(len(names), _KEY_ENTRIES)).round().astype(int)
        handles: list[Artist] = [Patch(facecolor=shades[at], linewidth=0) for at in shown]
        columns = _key_columns(names, self.width)
        # Legends fill column by column, and keys are read row by row.
        order = sorted(range(len(shown)), key=lambda at: at % columns)
        legend = self.ax.legend(
            [handles[at] for at in order],
            ["…"] * len(order),  # Some versions of matplotlib drop a label that starts with an underscore.
            loc="lower right",
            bbox_to_anchor=(1, 1),
            ncols=columns,
            frameon=False,
            fontsize=SMALL,
            title_fontsize=SMALL,
            title=one_line(title) or None,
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
            text.set(text=shortened(one_line(names[shown[at]]), 0.62 * self.width, SMALL), **LITERAL)
        self.headroom = key_height(names, title, self.width)
