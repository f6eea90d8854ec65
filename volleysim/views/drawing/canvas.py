"""What a drawing can put on a pair of axes, with the furniture that all charts share.

There are two canvases: `figures` draws on matplotlib's axes, and `svg` writes for a page, a hundred times as fast.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from matplotlib.colors import Colormap, LinearSegmentedColormap, Normalize, to_hex, to_rgb
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike, NDArray

from volleysim.views.drawing.lettering import SIZE, SMALL, one_line, shortened, widest, wrapped

Which: TypeAlias = Literal["x", "y"]

#: Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
BLUE, ORANGE, GREY = "#0072b2", "#e69f00", "#a3adb8"
_PALETTE = (BLUE, ORANGE, "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#7f7f7f")
BLUES = LinearSegmentedColormap.from_list("blues", ["#f2f7fb", "#7db9de", BLUE, "#063a5e"])
#: Below this many points a chart is laid out for a phone.
NARROW = 400
#: The widths of a chart in points, for a desk and for a phone.
WIDE, PHONE = 520, 272
KEY_ROW, KEY_SWATCH, _KEY_ENTRIES = 14.0, 24.0, 9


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
    return KEY_ROW * (rows + bool(title)) + 6


def _key_columns(names: Sequence[str], width: float) -> int:
    return max(1, min(len(names), _KEY_ENTRIES, int(0.8 * width // (widest(names, SMALL) + KEY_SWATCH))))


@dataclass(frozen=True)
class Scale:
    """What an axis measures."""

    #: With the unit.
    label: str
    percent: bool = False
    #: A value to mark with a line, such as 0.5 for a fair game.
    reference: float | None = None

    def spec(self, numbers: Iterable[float]) -> str:
        """One format that suits all of these numbers."""
        shown = [number * (100 if self.percent else 1) for number in numbers if math.isfinite(number)]
        largest = max(map(abs, shown), default=0)
        sign = "+" if self.reference == 0 else ""
        if self.percent:
            return f"{sign}z.{1 if largest >= 1 or not largest else 2}%"
        whole = largest >= 200 or all(float(number).is_integer() for number in shown)
        return f"{sign}z.{0 if whole else 1 if largest >= 20 else 2 if largest >= 0.1 else 4}f"


class Words(NamedTuple):
    text: str
    #: Figures on the axes or, on those named in `shares`, shares of the way from left to right and from bottom to top.
    at: tuple[float, float]
    shares: str = ""
    #: Points to the right and up from there.
    offset: tuple[float, float] = (0, 0)
    across: Literal["left", "center", "right"] = "left"
    down: Literal["top", "center", "bottom"] = "center"
    #: The ink, if none is given.
    colour: str = ""
    size: float = SMALL
    #: Whether it hides the lines behind it.
    backed: bool = False


class Canvas(ABC):
    """`width` is the points that the whole chart may take, labels included. Marks take arrays, which broadcast."""

    def __init__(self, width: float, ink: Any, paper: Any) -> None:
        self.width, self.ink, self.paper = width, to_hex(ink), to_hex(paper)
        #: The points that a key has taken above the axes. The title goes above that.
        self.headroom = 0.0
        self.muted, self.edge, self.faint = map(self._tint, (0.72, 0.35, 0.11))

    def _tint(self, strength: float) -> str:
        red, green, blue = strength * np.array(to_rgb(self.ink)) + (1 - strength) * np.array(to_rgb(self.paper))
        return to_hex((red, green, blue))

    def label(self, which: Which, text: str, room: float | None = None) -> None:
        self._label(which, wrapped(text, room or (0.66 * self.width if which == "x" else 170), SMALL))

    def measure(self, which: Which, scale: Scale, *, whole: bool = False, grid: bool = True) -> None:
        """Make this a numeric axis, with its unit and its reference line."""
        bins = 6 if which == "y" else 4 if self.width < NARROW else 7
        ticks = MaxNLocator(bins, steps=[1, 2, 2.5, 5, 10], integer=whole, min_n_ticks=1 + (not whole))
        factor, unit = (100, "%") if scale.percent else (1, "")
        self._number(which, ticks, lambda value: f"{round(value * factor, 9):z.7g}{unit}", grid)
        self.label(which, scale.label)
        if scale.reference is not None:
            self.rule(which, scale.reference, (4, 3))

    def name_rows(self, names: Sequence[str], positions: Sequence[float], heading: str) -> None:
        """Names down the left side, under their heading."""
        self.name("y", positions, names, SIZE)
        self.write(Words(heading, (0, 1), "xy", (-4, 1), "right", "bottom", self.muted))

    def key(self, names: Sequence[str], shades: Sequence[str], title: str = "") -> None:
        """A legend above the axes, if there is more than one series. A long run of shades is sampled."""
        if len(names) > 1:
            shown = np.linspace(0, len(names) - 1, min(len(names), _KEY_ENTRIES)).round().astype(int)
            entries = [(shortened(one_line(names[at]), 0.62 * self.width, SMALL), shades[at]) for at in shown]
            self._key(entries, _key_columns(names, self.width), one_line(title))
            self.headroom = key_height(names, title, self.width)

    @abstractmethod
    def limit(self, which: Which, start: float, end: float) -> None:
        """Fix an axis's ends. Without that it fits its curves and its reference line."""

    @abstractmethod
    def blocks(self, left: ArrayLike, bottom: ArrayLike, width: ArrayLike, height: ArrayLike, colour: str) -> None: ...

    @abstractmethod
    def spans(self, along: Which, at: ArrayLike, start: ArrayLike, end: ArrayLike, colour: str, weight: float) -> None:
        """Straight lines along one axis, each `at` a place on the other."""

    @abstractmethod
    def rule(self, which: Which, at: float, dashes: tuple[float, float], reach: float = 1) -> None:
        """A dashed line across this share of the axes, to mark a figure."""

    @abstractmethod
    def curve(self, x: ArrayLike, y: ArrayLike, colour: str, weight: float, dots: float, steps: bool = False) -> None:
        """A line of this weight, with dots of this size. Either may be 0."""

    @abstractmethod
    def band(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str) -> None: ...

    @abstractmethod
    def cells(self, figures: NDArray[np.float64], palette: Colormap, norm: Normalize) -> None:
        """Fill the axes with a coloured cell for each figure. Rows and columns are numbered from the top left."""

    @abstractmethod
    def strip(self, palette: Colormap, left: float, up: float, width: float, height: float) -> None:
        """All of a palette's colours, so many points from the axes' top left corner."""

    @abstractmethod
    def write(self, words: Words) -> None: ...

    @abstractmethod
    def name(
        self, which: Which, at: Sequence[float], names: Sequence[str], size: float = SMALL, on_end: bool = False
    ) -> None:
        """Names in place of an axis's numbers."""

    @abstractmethod
    def _number(self, which: Which, ticks: MaxNLocator, word: Callable[[float], str], grid: bool) -> None: ...

    @abstractmethod
    def _label(self, which: Which, lines: str) -> None: ...

    @abstractmethod
    def _key(self, entries: Sequence[tuple[str, str]], columns: int, title: str) -> None:
        """Each entry is a name and its colour."""
