"""Reading a score sheet: one row a match."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import NamedTuple, TypeAlias

from volleysim.core.errors import InputError, VolleysimError
from volleysim.files.sheets import Cell, Unreadable
from volleysim.files.tables import Table, column_key
from volleysim.playtesting.sources import Source, columns_of, is_header, refusal, table_of, tidy

SCORES, PLAYERS = ("first score", "second score"), ("first player", "second player")
#: Each column, with the other headings that it may have.
SPELLINGS = {
    "first score": "(first|1st)(seats?|players?)?score",
    "second score": "(second|2nd)(seats?|players?)?score",
    "rounds": "(numberof)?(rounds|volleys|rallies|turns)(played)?",
    "minutes": "(time|duration|length)?(in)?(minutes|mins?)",
    "first player": "(first|1st)(seat|player|name|playername)?",
    "second player": "(second|2nd)(seat|player|name|playername)?",
    "variant": "variants",
}
MAX_NUMBER = 1_000_000

_NUMBER = re.compile(r"'?\+?([0-9]{1,15}([.,][0-9]{0,20})?|[.,][0-9]{1,20})([eE][-+]?[0-9]{1,2})?")
_NOT_NOTED = re.compile(r"[-–—?]*|n/?a|nan|null|none", re.I)
_SUMMARY = re.compile(r"((grand |sub-?)?totals?|sum|averages?|avg|mean|median)\b[.:]?", re.I)
_RULE = re.compile(r"[\W_]{3,}")
#: As in "Red won 15 to 9", and not as in a date.
_SCORE = re.compile(r"(?<![-\d])\d{1,3}( ?[-–] ?| to | : )\d{1,3}(?![-\d])")
_UNITS = re.compile(r"[(\[]?([-–—]+|points|pts)[)\]]?", re.I)

#: Why a variant cannot end on two scores: the column at fault and the reason. None if it can.
Objection: TypeAlias = Callable[[str, int, int], tuple[str, str] | None]


class Match(NamedTuple):
    first: int
    second: int
    #: NaN where it was not noted, as for `minutes`.
    rounds: float
    minutes: float
    first_player: str
    second_player: str
    variant: str


@dataclass(frozen=True)
class ScoreSheet:
    table: Table
    columns: dict[str, int]

    @classmethod
    def of(cls, source: Source, encoding: str | None = None) -> ScoreSheet:
        table = table_of(source, SCORES, encoding)
        return cls(table, columns_of(table, SPELLINGS, SCORES))

    def notices(self) -> list[str]:
        """A sentence for each column that is taken for the designer's own, but might be one of ours misspelt."""
        absent = {column_key(name): name for name in SPELLINGS if name not in self.columns}
        others = [heading for at, heading in enumerate(self.table.header) if at not in self.columns.values()]
        return [
            f'The column "{heading}" was not read. If you meant "{absent[close]}", rename it.'
            for heading in others
            for close in get_close_matches(column_key(heading)[:100], absent, 1, 0.8)
        ]

    def matches(self, objection: Objection) -> list[Match]:
        """Every match, or one error that names every bad row."""
        matches: list[Match] = []
        problems: dict[int, list[InputError]] = {}
        totals = [0, 0]
        for number, cells in self._rows().items():
            match, faults = self._match(number, cells, objection)
            if faults and not (self._is_summary(cells) or (len(matches) > 1 and list(match[:2]) == totals)):
                problems[number] = faults
            elif not faults:
                matches.append(match)
                totals = [totals[0] + match.first, totals[1] + match.second]
        if problems:
            raise refusal(problems)
        if not matches:
            raise InputError(f"{self.table.path} has no matches yet.", advice="Add a row for each under the header.")
        return matches

    def variants(self) -> set[str]:
        """The names in the `variant` column."""
        return {str(self._cell(cells, "variant")) for cells in self._rows().values()}

    def _rows(self) -> dict[int, list[Cell]]:
        """Those that may be matches."""
        return {
            number: cells
            for number, cells in self.table.rows.items()
            if any(self._cell(cells, name) for name in self.columns)
            and not (is_header(self.table, cells) or self._is_remark(cells))
        }

    def _cell(self, cells: list[Cell], name: str) -> Cell:
        at = self.columns.get(name, len(cells))
        cell = cells[at] if at < len(cells) else ""
        return tidy(cell) if isinstance(cell, str) else cell

    def _is_summary(self, cells: list[Cell]) -> bool:
        """Whether a row that is no match is labelled as a total or gives units. A note on its right is no label."""
        labels = [*cells[: self.columns[SCORES[0]]], *(self._cell(cells, name) for name in self.columns)]
        units = all(_UNITS.fullmatch(str(self._cell(cells, name))) for name in SCORES)
        return units or any(isinstance(cell, str) and _SUMMARY.match(tidy(cell)) for cell in labels)

    def _is_remark(self, cells: list[Cell]) -> bool:
        """Whether a row is a total, even if it looks like a match, or a lone sentence, or a rule.

        It need not be the last, since `add_match` writes below it.
        """
        at, first = next((at, tidy(str(cell))) for at, cell in enumerate(cells) if cell)
        wordy = (len(first.split()) > 2 and not _SCORE.search(first)) or _RULE.fullmatch(first)
        if wordy and len({str(cell) for cell in cells if cell}) == 1:
            return True
        names = {self.columns[name]: self._cell(cells, name) for name in PLAYERS if name in self.columns}
        return bool(_SUMMARY.fullmatch(first)) and not (at in names and all(names.values()))

    def _match(self, number: int, cells: list[Cell], objection: Objection) -> tuple[Match, list[InputError]]:
        faults: list[InputError] = []

        def fault(name: str, problem: str) -> None:
            faults.append(self.table.error(number, self.columns.get(name), problem))

        def text(name: str) -> str:
            if isinstance(cell := self._cell(cells, name), Unreadable):
                fault(name, f"{cell.why}.")
                return ""
            if not cell and name in SCORES:
                fault(name, "the cell is empty. Every match needs both scores.")
            return cell

        def figure(name: str) -> float:
            typed = text(name)
            if not typed or (name not in SCORES and _NOT_NOTED.fullmatch(typed)):
                return math.nan
            try:
                return _minutes(typed) if name == "minutes" else _whole(typed, least=int(name == "rounds"))
            except VolleysimError as error:
                fault(name, str(error))
                return math.nan

        first, second, rounds, minutes = map(figure, (*SCORES, "rounds", "minutes"))
        scores = (-1, -1) if math.isnan(first + second) else (int(first), int(second))
        match = Match(*scores, rounds, minutes, text(PLAYERS[0]), text(PLAYERS[1]), text("variant"))
        if self.table.separator == "," and any(cells[len(self.table.header) :]):
            fault(
                "", "the row has more cells than the header. If a comma is part of a cell, put it in quotation marks."
            )
        if match.first >= 0 and (objected := objection(match.variant, *scores)):
            fault(*objected)
        return match, faults


def _number(typed: str, wanted: str) -> float:
    if not _NUMBER.fullmatch(typed):
        raise InputError(f'"{typed[:40]}" is not {wanted}.')
    if (number := float(typed.lstrip("'").replace(",", "."))) > MAX_NUMBER:
        raise InputError(f"{typed} is more than {MAX_NUMBER:,} (the limit).")
    return number


def _whole(typed: str, least: int) -> float:
    if re.fullmatch("[1-9][.,]000", typed):
        raise InputError(f'"{typed}" could be {typed[0]} or {typed[0]}000. Write digits only.')
    wanted = f"a whole number of {least} or more"
    if (number := _number(typed, wanted)) < least or not number.is_integer():
        raise InputError(f'"{typed}" is not {wanted}.')
    return number


def _minutes(typed: str) -> float:
    if re.fullmatch("[0-9]+:[0-9]+", typed):
        raise InputError(f'"{typed[:40]}" could be hours or minutes. Write the minutes as a number, such as 12.5.')
    if clock := re.fullmatch("([0-9]{1,2}):([0-5][0-9]):([0-5][0-9])", typed):
        minutes = 60 * int(clock[1]) + int(clock[2]) + int(clock[3]) / 60
    else:
        minutes = _number(re.sub(r" ?(m|mins?\.?|minutes?)$", "", typed, flags=re.I), "a number of minutes")
    if not minutes:
        raise InputError("a match takes more than 0 minutes. Leave the cell empty if it was not timed.")
    return minutes
