"""The grid of cells in a sheet, and how a CSV file gives one."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, time, timedelta
from typing import TypeAlias

from volleysim.files.errors import InputError
from volleysim.files.paths import PathLike

MAX_CELLS = 1_000_000
#: A table has at most so many rows that are not blank. Reading a sheet stops one row later.
MAX_ROWS = 2_000
#: Text that a spreadsheet would run as a formula. An export puts an apostrophe before it, and reading takes one off.
_FORMULA = re.compile(r"'*[\s]*[=+\-@]|'*[\t\r]")


@dataclass(frozen=True)
class Unreadable:
    """A cell that has no value to go by. It is an error only in a column that is needed."""

    why: str
    #: If it is a time with no date: as a clock shows it, in hours, minutes and seconds.
    clock: str = ""


Cell: TypeAlias = str | Unreadable


@dataclass(frozen=True)
class Sheet:
    """A worksheet, or a CSV file as split at one separator."""

    #: The worksheet's name, or nothing.
    title: str
    #: Rows that are not blank, by their number in a spreadsheet.
    rows: dict[int, list[Cell]]
    separator: str = ""
    #: Why the rest of a CSV file could not be split.
    damage: str = ""
    hidden: bool = False


def cell_at(row: Sequence[Cell], column: int | None) -> Cell:
    """A row may be shorter than its header, and a table may not have the column."""
    return row[column] if column is not None and column < len(row) else ""


def cell_of(value: object) -> Cell:
    """What a workbook or a DataFrame holds, as a CSV file would have it."""
    if not isinstance(value, date | time | timedelta):
        return (f"{value:.15g}" if isinstance(value, float) else str(value)).strip()
    why = f"the spreadsheet turned it into a date or time ({value}). Format the column as text and type it again"
    if isinstance(value, time):
        value = timedelta(hours=value.hour, minutes=value.minute, seconds=value.second, microseconds=value.microsecond)
    if isinstance(value, date):
        return Unreadable(why)
    minutes, seconds = divmod(round(value.total_seconds(), 3), 60)
    return Unreadable(why, f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000"))


def split_text(text: str, separator: str, path: PathLike) -> Sheet:
    check_cells(text.count(separator), path)
    rows: dict[int, list[Cell]] = {}
    number = 0
    # A closing quote may be followed by padding. Anything else after one is damage, which `strict` reports.
    unpadded = re.sub(rf'(?<![^{separator}\n]) *+("(?:[^"]|"")*+") *+', r"\1", text)
    reader = csv.reader(io.StringIO(unpadded), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for number, cells in enumerate(reader, 1):
            if any(cell.strip() for cell in cells):
                rows[number] = [_unescaped(cell).strip() for cell in cells]
            if len(rows) > MAX_ROWS:
                break
    except csv.Error as error:
        cause = "a cell is too long, or " if "limit" in str(error) else ""
        return Sheet("", rows, separator, f"row {number + 1}: {cause}a quotation mark is out of place ({error})")
    return Sheet("", rows, separator)


def escaped(value: object) -> object:
    """For a CSV file, in which text must not run as a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _unescaped(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def check_cells(count: int, path: PathLike) -> None:
    """Blank cells count: a few bytes of a workbook can stand for billions of them."""
    if count > MAX_CELLS:
        raise InputError(f"{path} has more than {MAX_CELLS:,} cells (the limit). Copy the table to a new file.")
