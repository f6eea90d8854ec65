"""A titled table with a kind of chart: how a game hands its own findings to the views."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from volleysim.core.upward import Shown

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, kw_only=True)
class Study(Shown):
    """One question about a game, answered as a table and a chart.

    Each column of `table` is a series, except that the columns `value`, `low`, `high` are one series with its
    interval. `"bars"` has a bar or a group for each row, `"stacked"` a bar of shares for each row, `"lines"` runs
    along a numeric index, `"heatmap"` has a cell for each cell, and `"table"` is shown as it is.
    The names of the index and of the columns label the axes.
    """

    #: The question, such as "What is each skill worth?".
    question: str
    #: The finding, worked out from the table.
    title: str
    table: pd.DataFrame
    chart: Literal["bars", "stacked", "lines", "heatmap", "table"]
    #: What the numbers measure, with the unit.
    measure: str = ""
    #: Whether the numbers are chances, to be shown as percentages.
    percent: bool = False
    #: A value to mark, such as 0.5 for a fair game.
    reference: float | None = None
    #: How it was worked out, and any caveat.
    note: str = ""

    def to_frame(self) -> pd.DataFrame:
        return self.table.copy()

    def __repr__(self) -> str:
        return "\n".join(filter(None, [self.title, self.table.to_string(), self.note]))
