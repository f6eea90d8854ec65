"""Reading a score sheet: one row a match."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import NamedTuple, Self, TypeAlias

from volleysim.core.errors import InputError
from volleysim.core.race import DRAW, FIRST, SECOND
from volleysim.files.sheets import Cell, Unreadable, cell_at
from volleysim.files.tables import TableRows, column_key
from volleysim.playtesting import columns as headings
from volleysim.playtesting.columns import PLAYERS, POSITIONS, SCORES, WINS
from volleysim.playtesting.sources import MAX_NUMBER, NOT_NOTED, Source, number_in, refusal, table_of, tidy
from volleysim.playtesting.times import minutes_in

_SUMMARY = re.compile(r"((grand |sub-?)?totals?|sum|averages?|avg|mean|median)\b[.:]?", re.I)
_RULE = re.compile(r"[\W_]{3,}")
#: As in "Red won 15 to 9", and not as in a date.
_SCORE = re.compile(r"(?<![-\d])\d{1,3}( ?[-–] ?| to | : )\d{1,3}(?![-\d])")
_BOTH_SCORES = re.compile(r"'?([-−]?[0-9]{1,9}) ?(?:[-–—−:/]|to|vs?\.?) ?([-−]?[0-9]{1,9})", re.I)
_UNITS = re.compile(r"[(\[]?([-–—]+|points|pts)[)\]]?", re.I)
_SEATS = "(first|1st)(seat|player)?", "(second|2nd)(seat|player)?"
_NUMBERS = "(p|player|seat|team)(1|one)", "(p|player|seat|team)(2|two)"
_DRAWN = re.compile("drawn?|tied?|nobody")
_YES = re.compile("1([.,]0+)?|y|yes|true|x|w|win|won", re.I)


class PlayedMatch(NamedTuple):
    """By seat."""

    first: int
    second: int
    #: NaN where it was not noted, as for `minutes`.
    rounds: float
    minutes: float
    first_player: str
    second_player: str
    variant: str
    #: FIRST, SECOND or DRAW where the sheet says who won, and else 0.
    called: int


#: Why the rules cannot give a match: the column at fault and the reason. None if they can.
Objection: TypeAlias = Callable[[PlayedMatch], tuple[str, str] | None]


class ScoreSheet:
    def __init__(self, table: TableRows) -> None:
        self.table, self.columns = table, headings.columns_in(table)
        self._minutes: dict[int, float] = {}
        self._bad_times: dict[int, str] = {}
        #: Why each column of times that is not read was left out.
        self._left_out: dict[int, str] = {}
        self._read_times()

    @classmethod
    def of(cls, source: Source) -> Self:
        return cls(table_of(source, SCORES, headings.score_key, ["score"]))

    def _read_times(self) -> None:
        """From the first column that holds any. If none does, a new match's time goes in the first that is empty."""
        empty, rows = [], self._rows()
        sure, others = headings.time_columns(self.table)
        for at in sure + others:
            cells = {number: cell_at(row.cells, at) for number, row in rows.items()}
            minutes, problems = minutes_in(cells, str(self.table.header[at]))
            if at in others and (bad := [number for number in problems if not rows[number].is_summary()]):
                self._left_out[at] = f"in row {bad[0]}, {problems[bad[0]]}"
            elif minutes or problems:
                self.columns["minutes"], self._minutes, self._bad_times = at, minutes, problems
                return
            else:
                empty.append(at)
        if empty:
            self.columns["minutes"] = empty[0]

    def notices(self) -> list[str]:
        """A sentence for each column that is taken for the designer's own, but might be one of ours."""
        told = []
        for at, heading in enumerate(self.table.header):
            may_be_rounds = column_key(heading).endswith("length") and "rounds" not in self.columns
            if self._minutes and at == self.columns["minutes"] and may_be_rounds:
                told.append(f'The column "{heading}" was read as minutes. If it counts rounds, name it "rounds".')
            if at in self.columns.values():
                continue
            unread = f'The column "{heading}" was not read' if heading else f"Column {at + 1} was not read"
            if at in self._left_out:
                told.append(f"{unread} as the matches' lengths: {self._left_out[at]}")
            elif meant := headings.meant_by(heading, self.columns):
                told.append(f'{unread}. If you meant "{meant}", rename it.')
            elif headings.looks_like_time(self.table, at) and self._minutes:
                told.append(f'{unread}: the times are those of "{self.table.header[self.columns["minutes"]]}".')
            elif headings.looks_like_time(self.table, at):
                told.append(f'{unread}. If it says how long each match took, name it "minutes".')
        return told

    def matches(self, objection: Objection, usage: str = "") -> list[PlayedMatch]:
        """Every match, or one error that names every bad row."""
        matches: list[PlayedMatch] = []
        problems: dict[int, list[InputError]] = {}
        totals = [0, 0]
        for number, row in self._rows().items():
            match = row.match(self._minutes.get(number, math.nan))
            if number in self._bad_times:
                row.fault("minutes", self._bad_times[number])
            if row.scores and (objected := objection(match)):
                row.fault_by_seat(*objected)
            if not row.faults:
                matches.append(match)
                totals = [total + score for total, score in zip(totals, row.scores, strict=True)]
            elif not (row.is_summary() or (len(matches) > 1 and row.scores == totals)):
                problems[number] = row.faults
        if problems:
            raise refusal(problems, usage)
        if not matches:
            raise InputError(f"{self.table.path} has no matches yet.", advice="Add a row for each under the header.")
        return matches

    def variants(self) -> set[str]:
        """The names in the `variant` column."""
        return {str(row.cell("variant")) for row in self._rows().values()}

    def _rows(self) -> dict[int, _Row]:
        """Those that may be matches."""
        rows = {number: _Row(self.table, self.columns, number) for number in self.table.rows}
        return {
            number: row
            for number, row in rows.items()
            if not (row.is_empty() or self.table.is_header(number) or row.is_remark())
        }


class _Row:
    """Reads one row, and gathers all that is wrong with it. A side is 0 or 1, in the order of the columns."""

    def __init__(self, table: TableRows, columns: dict[str, int], number: int) -> None:
        self._table, self._columns, self._number = table, columns, number
        self._score_columns = ("score",) if "score" in columns else SCORES
        self.cells = [tidy(cell) if isinstance(cell, str) else cell for cell in table.rows[number]]
        self.faults: list[InputError] = []
        self._names = [self._text(name) for name in PLAYERS]
        #: By side. Empty if either cannot be read.
        self.scores = self._scores()
        self._starter = self._starting_side()

    def cell(self, column: str) -> Cell:
        return cell_at(self.cells, self._columns.get(column))

    def is_empty(self) -> bool:
        return not any(self.cell(name) for name in self._columns if name != "winner")

    def is_remark(self) -> bool:
        """Whether it is a total, even if it looks like a match, or a lone sentence, or a rule.

        It need not be the last, since `add_match` writes below it.
        """
        at, first = next((at, str(cell)) for at, cell in enumerate(self.cells) if cell)
        wordy = (len(first.split()) > 2 and not _SCORE.search(first)) or _RULE.fullmatch(first)
        if wordy and len({str(cell) for cell in self.cells if cell}) == 1:
            return True
        names = {self._columns[name]: self.cell(name) for name in PLAYERS if name in self._columns}
        return bool(_SUMMARY.fullmatch(first)) and not (at in names and all(names.values()))

    def is_summary(self) -> bool:
        """Whether a row that is no match is labelled as a total or gives units. A note on its right is no label."""
        if all(_UNITS.fullmatch(str(self.cell(name))) for name in self._score_columns):
            return True
        first, second = self._names
        if first and second and first != second:  # A team may be called Average Joes, and a variant "sum of dice".
            return False
        places = {*range(self._columns[self._score_columns[0]]), *self._columns.values()}
        labels = [str(cell_at(self.cells, at)) for at in places if at != self._columns.get("variant")]
        return any(map(_SUMMARY.match, labels)) or bool(_SUMMARY.fullmatch(str(self.cell("variant"))))

    def fault(self, column: str, problem: str) -> None:
        if column in SCORES and "score" in self._columns:
            column = "score"
        self.faults.append(self._table.error(self._number, self._columns.get(column), problem))

    def fault_by_seat(self, column: str, problem: str) -> None:
        """The rules know the scores by seat, and the sheet by side."""
        self.fault(SCORES[SCORES.index(column) ^ self._starter] if column in SCORES else column, problem)

    def match(self, minutes: float) -> PlayedMatch:
        if self._table.separator == "," and any(self.cells[len(self._table.header) :]):
            hint = "If a comma is part of a cell, put it in quotation marks."
            self.fault("", f"the row has more cells than the header. {hint}")
        rounds = None if NOT_NOTED.fullmatch(typed := self._text("rounds")) else self._whole("rounds", typed, 0)
        scores, seats = self.scores or [0, 0], (self._starter, 1 - self._starter)
        return PlayedMatch(
            first=scores[seats[0]],
            second=scores[seats[1]],
            rounds=math.nan if rounds is None else rounds,
            minutes=minutes,
            first_player=self._names[seats[0]],
            second_player=self._names[seats[1]],
            variant=self._text("variant"),
            called=self._called(),
        )

    def _text(self, column: str) -> str:
        if isinstance(cell := self.cell(column), Unreadable):
            self.fault(column, f"{cell.why}.")
            return ""
        return cell

    def _whole(self, column: str, typed: str, least: int = -MAX_NUMBER) -> int | None:
        try:
            if re.fullmatch("[1-9][0-9]{0,2}[.,]000", typed):
                raise InputError(f'"{typed}" could be {typed[:-4]} or {typed[:-4]}000. Write digits only.')
            wanted = "a whole number" if least else "a whole number of 0 or more"
            if not (number := number_in(typed, wanted, least)).is_integer():
                raise InputError(f'"{typed}" is not {wanted}.')
        except InputError as error:
            self.fault(column, str(error))
            return None
        return int(number)

    def _scores(self) -> list[int]:
        typed: list[tuple[str, str]] = []
        for column in self._score_columns:
            if not self.cell(column):
                self.fault(column, "the cell is empty. Every match needs both scores.")
            elif (text := self._text(column)) and column in SCORES:
                typed.append((column, text))
            elif both := _BOTH_SCORES.fullmatch(text):
                typed += [(column, score) for score in both.groups()]
            elif text:
                hint = 'Write them as in "16 to 9", which no spreadsheet takes for a date.'
                self.fault(column, f'"{text[:40]}" is not two scores. {hint}')
        scores = [score for column, text in typed if (score := self._whole(column, text)) is not None]
        return scores if len(scores) == 2 else []

    def _side(self, cell: Cell) -> int | None:
        """The one that a name or a word such as "P2" stands for."""
        named = [side for side in (0, 1) if cell and str(cell).casefold() == self._names[side].casefold()]
        named = named or [side for side in (0, 1) if re.fullmatch(_NUMBERS[side], column_key(cell))]
        return named[0] if len(named) == 1 else None

    def _starting_side(self) -> int:
        given = [name for name in (*POSITIONS, "starter") if name in self._columns]
        sides: set[int | None] = set()
        for name in given:
            if not (cell := self.cell(name)):
                continue
            number = {"1": 0, "2": 1}.get(re.sub("[.,]0+$", "", str(cell)))
            if name == "starter":
                sides.add(self._side(cell) if number is None else number)
            else:  # Player 1 in position 1, or player 2 in position 2, is the first side starting.
                sides.add(None if number is None else int(number != POSITIONS.index(name)))
        if given and sides not in ({0}, {1}):
            wanted = "the player's name, or 1 or 2" if given[0] == "starter" else "1 for one player and 2 for the other"
            self.fault(given[0], f"it must say who had the first seat, as {wanted}.")
        return int(sides == {1})

    def _called(self) -> int:
        """Who won, if the row says so plainly. Where the rules need to know and it does not, they object."""
        cell = self.cell("winner")
        winners = [side for side in (0, 1) if _YES.fullmatch(str(self.cell(WINS[side])))]
        side = winners[0] if len(winners) == 1 else self._side(cell)
        if side is not None:
            return FIRST if side == self._starter else SECOND
        if len(winners) == 2 or _DRAWN.fullmatch(column_key(cell)):
            return DRAW
        seats = zip((FIRST, SECOND), _SEATS, strict=True)
        return next((ending for ending, words in seats if re.fullmatch(words, column_key(cell))), 0)
