"""A chart as data: the question, the finding, and a drawing that fits itself to any width."""

from __future__ import annotations

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from volleysim.core.estimates import Estimate, figure

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_FIGURE = re.compile(r"(at least |at most )?[-+<>]*\d")


@dataclass(frozen=True)
class TextTable:
    """Rows of text under a header. Each row's first cell names it."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    @classmethod
    def of(cls, frame: pd.DataFrame, spec: str = "z.4g") -> TextTable:
        def cell(value: object) -> str:
            if isinstance(value, float | Estimate):
                return "" if math.isnan(float(value)) else (figure if isinstance(value, float) else format)(value, spec)
            return "" if value is None else str(value)

        rows = [[str(name), *map(cell, row)] for name, *row in frame.itertuples()]
        return cls([str(frame.index.name or ""), *map(str, frame.columns)], rows)

    @property
    def alignments(self) -> list[str]:
        """By column, "right" for figures and "left" for words."""
        columns = [[row[at] for row in self.rows if row[at]] for at in range(len(self.header))]
        numeric = [all(map(_FIGURE.match, column)) for column in columns]
        return ["right" if figures and at else "left" for at, figures in enumerate(numeric)]


class Drawing(ABC):
    """The marks of a chart. Lengths are in points."""

    @abstractmethod
    def height(self, width: float) -> float:
        """What it needs at this width, with its key and its axes' labels."""

    @abstractmethod
    def draw(self, ax: Axes, width: float) -> None:
        """`width` is what the whole chart may take, labels included."""

    def headroom(self, width: float) -> float:
        """What a key takes above the axes. The title goes above that."""
        return 0.0


@dataclass(frozen=True, kw_only=True)
class Chart:
    question: str
    #: The finding.
    title: str
    #: None when the table is all that there is to see.
    drawing: Drawing | None
    #: Figures that the drawing has no room to print.
    table: TextTable | None = None
    #: How it was worked out.
    note: str = ""
    caveat: str = ""

    @property
    def footnote(self) -> str:
        return self.note if self.caveat in self.note else f"{self.note} {self.caveat}".strip()


def share(chance: Estimate | float) -> str:
    """A chance for a title. Only what is certain reads as 0% or 100%."""
    return figure(chance, "z.1%").replace(">", "over ").replace("<", "under ")
