"""The furniture that all charts share, on matplotlib's axes. Styles are set on artists, never globally."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import LinearSegmentedColormap, to_hex, to_rgb
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from matplotlib.typing import ColorType

from volleysim.views.drawing.lettering import LITERAL, SMALL, one_line, shortened, widest, wrapped

#: Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
BLUE, ORANGE, GREY = "#0072b2", "#e69f00", "#a3adb8"
_PALETTE = (BLUE, ORANGE, "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#7f7f7f")
BLUES = LinearSegmentedColormap.from_list("blues", ["#f2f7fb", "#7db9de", BLUE, "#063a5e"])
#: Below this many points a chart is laid out for a phone.
NARROW = 400
#: The widths of a chart in points, for a desk and for a phone.
WIDE, PHONE = 520, 272
#: Strengths for `tint`.
INK, MUTED, FAINT = 1.0, 0.72, 0.11
_KEY_ROW, _KEY_SWATCH, _KEY_ENTRIES = 14.0, 24.0, 9


def colours(count: int, ordered: bool = False) -> list[str]:
    """A colour for each series: shades in order when they have one, or when there are too many to tell apart."""
    if count <= len(_PALETTE) and not ordered:
        return list(_PALETTE[:count])
    return [to_hex(BLUES(level)) for level in np.linspace(0.15, 1, count)]


def ink_on(colour: ColorType) -> str:
    """Black or white, whichever reads better on this colour."""
    return "#000000" if np.dot(np.array(to_rgb(colour)) ** 2.2, (0.2126, 0.7152, 0.0722)) > 0.2 else "#ffffff"


def key_height(names: Sequence[str], title: str, width: float) -> float:
    """The room that `key` takes above the axes."""
    if len(names) < 2:
        return 0.0
    rows = -(-min(len(names), _KEY_ENTRIES) // _key_columns(names, width))
    return _KEY_ROW * (rows + bool(title)) + 6


def _key_columns(names: Sequence[str], width: float) -> int:
    return max(1, min(len(names), _KEY_ENTRIES, int(0.8 * width // (widest(names, SMALL) + _KEY_SWATCH))))


@dataclass(frozen=True)
class Scale:
    """What an axis measures."""

    #: With the unit.
    label: str
    percent: bool = False
    #: A value to mark with a line, such as 0.5 for a fair game.
    reference: float | None = None
    #: Further values to mark, such as the ends of a goal.
    marks: tuple[float, ...] = ()

    @property
    def lines(self) -> tuple[float, ...]:
        return self.marks if self.reference is None else (self.reference, *self.marks)

    @property
    def in_points(self) -> bool:
        """Whether it measures a change in a chance, which reads as points and not as a percentage."""
        return self.percent and self.reference == 0

    def spec(self, numbers: Iterable[float]) -> str:
        """One format that suits all of these numbers."""
        shown = [number * (100 if self.percent else 1) for number in numbers if math.isfinite(number)]
        largest = max(map(abs, shown), default=0)
        sign = "+" if self.reference == 0 else ""
        if self.percent:
            return f"{sign}z.{1 if largest >= 1 or not largest else 2}%"
        whole = largest >= 200 or all(float(number).is_integer() for number in shown)
        return f"{sign}z.{0 if whole else 1 if largest >= 20 else 2 if largest >= 0.1 else 4}f"

    def worded(self, text: str) -> str:
        """A figure as `spec` writes it, with its unit put right."""
        return text.replace("%", "") if self.in_points else text


def tint(ax: Axes, strength: float) -> str:
    """The text's colour at this strength, on the axes' background."""
    ink, paper = np.array(to_rgb(rcParams["text.color"])), np.array(to_rgb(ax.get_facecolor()))
    red, green, blue = strength * ink + (1 - strength) * paper
    return to_hex((red, green, blue))


def strip_down(ax: Axes) -> None:
    for side, spine in ax.spines.items():
        spine.set(visible=side == "bottom", color=tint(ax, 0.35))
    ax.tick_params(length=0, labelsize=SMALL, labelcolor=tint(ax, MUTED), pad=4)
    ax.grid(False)
    ax.set_axisbelow(True)


def label(axis: Axis, text: str, room: float) -> None:
    axis.set_label_text(wrapped(text, room, SMALL), color=tint(axis.axes, MUTED), size=SMALL, **LITERAL)


def measure(axis: Axis, scale: Scale, width: float, *, whole: bool = False, grid: bool = True) -> None:
    """Make this a numeric axis, with its unit and its reference line."""
    ax, across = axis.axes, axis is axis.axes.xaxis
    bins = 6 if not across else 4 if width < NARROW else 7
    factor, unit = (100, scale.worded("%")) if scale.percent else (1, "")
    axis.set_major_locator(MaxNLocator(bins, steps=[1, 2, 2.5, 5, 10], integer=whole, min_n_ticks=1 if whole else 2))
    axis.set_major_formatter(lambda value, _: f"{round(value * factor, 9):z.7g}{unit}")
    if grid:
        axis.grid(True, color=tint(ax, FAINT), linewidth=0.7)
    needs_unit = scale.in_points and "points" not in scale.label
    label(axis, f"{scale.label}, in points" if needs_unit else scale.label, 0.66 * width if across else 170)
    for mark in scale.lines:
        line = ax.axvline if across else ax.axhline
        line(mark, color=tint(ax, INK), linewidth=0.9, linestyle=(0, (4, 3)), zorder=2.5)
        ax.update_datalim([(mark, mark)], updatex=across, updatey=not across)
        ax.autoscale_view()


def name_ticks(axis: Axis, at: Sequence[float], names: Sequence[str], **style: Any) -> None:
    """Names in place of an axis's numbers."""
    axis.set_ticks(at, names, **{"color": tint(axis.axes, INK), "size": SMALL, **LITERAL, **style})


def write(
    ax: Axes, text: str, at: tuple[float, float], shares: str = "", offset: tuple[float, float] = (0, 0), **style: Any
) -> None:
    """`at` is in figures or, on the axes named in `shares`, in shares of the way. `offset` is in points."""
    x, y = ("axes fraction" if which in shares else "data" for which in "xy")
    style = {"color": tint(ax, INK), "size": SMALL, "va": "center", **LITERAL, **style}
    written = ax.annotate(text, at, offset, (x, y), "offset points", None, False, **style)
    # What stands among the marks takes no part in the layout, which would otherwise measure every cell's figure.
    written.set_in_layout(bool(shares))


def backing(ax: Axes) -> dict[str, Any]:
    """A text's `bbox`, which hides the lines behind it."""
    return {"facecolor": ax.get_facecolor(), "linewidth": 0, "pad": 0.5}


def key(ax: Axes, names: Sequence[str], shades: Sequence[str], width: float, title: str = "") -> None:
    """A legend above the axes, if there is more than one series. A long run of shades is sampled."""
    if len(names) < 2:
        return
    columns = _key_columns(names, width)
    shown = np.linspace(0, len(names) - 1, min(len(names), _KEY_ENTRIES)).round().astype(int)
    # Legends fill column by column, and keys are read row by row.
    shown = shown[np.argsort(np.arange(len(shown)) % columns, kind="stable")]
    legend = ax.legend(
        [Patch(facecolor=shades[at], linewidth=0) for at in shown],
        ["…"] * len(shown),  # Some versions of matplotlib drop a label that starts with an underscore.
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
    legend.get_title().set(color=tint(ax, MUTED), **LITERAL)
    for text, at in zip(legend.get_texts(), shown, strict=True):
        text.set(text=shortened(one_line(names[at]), 0.62 * width, SMALL), **LITERAL)
