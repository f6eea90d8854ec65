"""A titled table with a kind of chart: how a game hands its own findings to the views."""

from __future__ import annotations

import math
from dataclasses import dataclass
from textwrap import wrap
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, get_args

from volleysim.core.estimates import figure, points_of_chance
from volleysim.core.saved import Data, GameLoader, Saved

if TYPE_CHECKING:
    import pandas as pd

    from volleysim.core.game import Game

ChartKind = Literal["bars", "stacked", "lines", "heatmap", "table"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Study(Saved):
    """One question about a game, answered as a table and a chart.

    Each column of `table` is a series, except that the columns `value`, `low`, `high` are one series with its
    interval. `"bars"` has a bar or a group for each row, `"stacked"` a bar of shares for each row, `"lines"` runs
    along a numeric index, `"heatmap"` has a cell for each cell, and `"table"` is shown as it is.
    The names of the index and of the columns label the axes.
    """

    kind: ClassVar[str] = "study"

    #: The question, such as "What is each skill worth?".
    question: str = ""
    #: The finding, worked out from the table.
    title: str
    table: pd.DataFrame
    chart: ChartKind
    #: What the numbers measure, with the unit.
    measure: str = ""
    #: Whether the numbers are chances, to be shown as percentages.
    percent: bool = False
    #: A value to mark, such as 0.5 for a fair game.
    reference: float | None = None
    #: How it was worked out, and any caveat.
    note: str = ""
    #: Whether it is among the few of a game's studies that the short report shows.
    essential: bool = False
    #: False where it only says why these rules have no such study.
    applies: bool = True
    #: The rules that it is about. `game.studies()` fills this in.
    game: Game | None = None

    @property
    def caveat(self) -> str:
        """A warning that must stand beside it, or nothing."""
        return self.game.caveat() if self.game else ""

    def to_frame(self) -> pd.DataFrame:
        return self.table.copy()

    @property
    def columns(self) -> list[str]:
        """The headings of `rows`."""
        return [str(self.table.index.name or ""), *map(str, self.table.columns)]

    @property
    def rows(self) -> list[list[str]]:
        """Its figures as text."""
        return [[str(name), *map(self._cell, row)] for name, *row in self.table.itertuples()]

    def _cell(self, cell: object) -> str:
        if not isinstance(cell, float):
            return str(cell)
        if self.percent and self.reference == 0:
            return points_of_chance(cell)
        return figure(cell, ".1%" if self.percent else "z.3f")

    def __repr__(self) -> str:
        caveat = "" if self.caveat in self.note else self.caveat
        return "\n".join(filter(None, [self.title, *self._lines(), *wrap(self.note, 120), caveat]))

    def _lines(self) -> list[str]:
        rows = [self.columns, *self.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]

    def to_data(self) -> Data:
        plain = "question", "title", "chart", "measure", "percent", "reference", "note", "essential", "applies"
        rules = self.game.to_data() if self.game else None
        return {"rules": rules, **{name: getattr(self, name) for name in plain}, "table": frame_to_data(self.table)}

    @classmethod
    def from_data(cls, data: Data, load_game: GameLoader, **more: Any) -> Self:
        """`more` has the fields that a subclass adds."""
        if data["chart"] not in get_args(ChartKind):
            raise ValueError(f"there is no chart {data['chart']!r}")
        words = {name: data[name] for name in ("question", "title", "chart", "measure", "note")}
        if not all(isinstance(text, str) for text in words.values()):
            raise ValueError("its words are not all text")
        return cls(
            **words,
            table=frame_from_data(data["table"]),
            percent=bool(data["percent"]),
            reference=None if data["reference"] is None else float(data["reference"]),
            essential=bool(data["essential"]),
            applies=bool(data["applies"]),
            game=None if data["rules"] is None else load_game(data["rules"]),
            **more,
        )


def frame_to_data(frame: pd.DataFrame) -> Data:
    """JSON has no infinity and no NaN, so such a cell is written as ["inf"] or ["nan"]."""
    data: Data = frame.to_dict("tight")
    rows = [
        [[str(cell)] if isinstance(cell, float) and not math.isfinite(cell) else cell for cell in row]
        for row in data["data"]
    ]
    return data | {"data": rows}


def frame_from_data(data: Data) -> pd.DataFrame:
    import pandas as pd

    rows = [[float(cell[0]) if isinstance(cell, list) else cell for cell in row] for row in data["data"]]
    return pd.DataFrame.from_dict(data | {"data": rows}, orient="tight")
