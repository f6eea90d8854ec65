"""Tables in CSV files and workbooks: finding one under its header, and writing one in which text stays text."""

from __future__ import annotations

import csv
import io
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral, Real

from volleysim.files.atomic import write_bytes, write_text
from volleysim.files.errors import InputError
from volleysim.files.paths import PathLike, as_path
from volleysim.files.sheets import MAX_ROWS, Cell, Sheet, Unreadable, cell_at, escaped, split_text
from volleysim.files.text import decode, read_bytes
from volleysim.files.workbooks import OLD_OFFICE, XLSX_ROWS, ZIP, read_workbook

#: What can be written. Reading goes by the content, and takes .ods and .xls too.
TABLE_SUFFIXES = (".csv", ".xlsx")

#: The header must be among this many first rows that are not blank.
_HEADER_DEPTH = 100
_MAX_HEADINGS = 1_000
_SEPARATORS = ",;\t|"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def column_key(heading: Cell) -> str:
    """A heading's letters and digits: "Serve Zones" and "serve_zones" are the same column."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading).casefold()) if isinstance(heading, str) else ""


@dataclass(frozen=True)
class TableRows:
    """A table in a file: the rows under a header."""

    path: PathLike
    header_row: int
    header: list[Cell]
    #: By row number. Blank rows are left out, and a row may be shorter or longer than the header.
    rows: dict[int, list[Cell]]
    #: What separates the cells of a CSV file. Nothing for a workbook.
    separator: str
    #: The worksheet's name. Nothing for a CSV file.
    sheet: str = ""

    def column(self, at: int) -> list[Cell]:
        return [cell_at(cells, at) for cells in self.rows.values()]

    def text(self, row: int, column: int | None) -> str:
        """That of a cell which is needed, so one with no value is refused."""
        if isinstance(cell := cell_at(self.rows[row], column), Unreadable):
            raise self.error(row, column, f"{cell.why}.")
        return cell

    def is_header(self, row: int) -> bool:
        """The header again, as when two lists are pasted together."""
        return list(filter(None, map(column_key, self.rows[row]))) == list(filter(None, map(column_key, self.header)))

    def error(self, row: int, column: int | None, problem: str) -> InputError:
        """A complaint that names the place. `column` counts from 0."""
        where = f"{self.path}, row {row}"
        if column is not None:
            heading = self.header[column] if column < len(self.header) else ""
            heading = " ".join(heading.split()) if isinstance(heading, str) else ""
            where += f', column "{heading}"' if column_key(heading) else f", column {column + 1}"
        return InputError(f"{where}: {problem}" + (f' It is on the sheet "{self.sheet}".' if self.sheet else ""))


def read_table(
    path: PathLike, columns: Sequence[str], key: Callable[[Cell], str] = column_key, otherwise: Sequence[str] = ()
) -> TableRows:
    """The table whose header has most of `columns`, wherever it starts and whatever separates its cells.

    A heading names a column if both have the same `key`. Where no row has the `columns`, those of `otherwise` will do.
    """
    sheets = sheets_in(read_bytes(path), path)
    for wanted in set(map(key, columns)), set(map(key, otherwise or columns)):
        if found := [(*header, sheet) for sheet in sheets if (header := _header(sheet, wanted, key))]:
            break
    if not found:
        hidden = "".join(
            f' The sheet "{sheet.title}" is hidden, so it was not read.' for sheet in sheets if sheet.hidden
        )
        raise InputError(f"{path}: found no header row. One row must name the columns {', '.join(columns)}.{hidden}")
    _, number, sheet = max(found, key=lambda candidate: candidate[0])
    # One misspelt heading in a long header must not hand the choice to an older sheet.
    rivals = [f'"{other.title}"' for count, _, other in found if count >= 0.85 * len(wanted) and other.title]
    if len(rivals) > 1:
        raise InputError(f"{path}: the sheets {' and '.join(rivals)} each hold such a table. Hide all but one.")
    if sheet.damage:
        raise InputError(f"{path}, {sheet.damage}.")
    if len(sheet.rows) > MAX_ROWS:
        raise InputError(f"{path}, row {max(sheet.rows)}: a table has at most {MAX_ROWS:,} rows (the limit).")
    if sum(map(bool, sheet.rows[number])) > _MAX_HEADINGS:
        raise InputError(f"{path}, row {number}: a table has at most {_MAX_HEADINGS:,} columns (the limit).")
    rows = {at: cells for at, cells in sheet.rows.items() if at > number}
    return TableRows(path, number, sheet.rows[number], rows, sheet.separator, sheet.title)


def sheets_in(content: bytes, path: PathLike) -> list[Sheet]:
    """A workbook's worksheets, or each way to split a CSV file."""
    if content.startswith((ZIP, OLD_OFFICE)):
        return read_workbook(content, path)
    text = decode(content, path).text
    return [split_text(text, separator, path) for separator in _SEPARATORS if separator in text]


def _header(sheet: Sheet, wanted: set[str], key: Callable[[Cell], str]) -> tuple[int, int] | None:
    """How many of the wanted columns the likeliest header has, and its row."""
    numbers = list(sheet.rows)[:_HEADER_DEPTH]
    counts = {number: len(wanted.intersection(map(key, set(sheet.rows[number])))) for number in numbers}
    best = max(counts, key=counts.__getitem__, default=None)
    return (counts[best], best) if best and counts[best] >= min(2, len(wanted)) else None


def write_table(path: PathLike, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a .csv or an .xlsx file. No cell is a formula, and None and NaN are left blank."""
    suffix = as_path(path).suffix.lower()
    if suffix not in TABLE_SUFFIXES:
        raise InputError(f"cannot write {path}: the name of a table must end in {' or '.join(TABLE_SUFFIXES)}.")
    grid = [[_plain(value) for value in row] for row in (header, *rows)]
    if suffix == ".csv":
        write_text(path, _csv(grid))
    elif len(grid) > XLSX_ROWS:
        raise InputError(f"cannot write {path}: a sheet holds {XLSX_ROWS:,} rows (the limit). Write a .csv file.")
    else:
        write_bytes(path, _xlsx(grid))


def _plain(value: object) -> str | float | None:
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real):
        return None if math.isnan(value) else float(value)
    return None if type(value).__name__ == "NAType" else str(value)


def _csv(grid: list[list[str | float | None]]) -> str:
    file = io.StringIO()
    csv.writer(file).writerows(map(escaped, row) for row in grid)
    text = file.getvalue()
    return text if text.isascii() else "\ufeff" + text  # Without the mark, Excel reads UTF-8 as Windows-1252.


def _xlsx(grid: list[list[str | float | None]]) -> bytes:
    from xlsxwriter import Workbook

    file, widths = io.BytesIO(), dict[int, int]()
    with Workbook(file, {"in_memory": True}) as book:
        sheet, bold = book.add_worksheet("Sheet"), book.add_format({"bold": True})
        for number, row in enumerate(grid):
            for column, value in enumerate(row):
                # A workbook has no infinity, and keeps only 15 digits of a long seed.
                if isinstance(value, str) or (value and abs(value) >= 1e15):
                    text = _NOT_IN_XML.sub("\ufffd", str(value))
                    if text.startswith("<r>"):  # XlsxWriter would take it for markup.
                        sheet.write_rich_string(number, column, text[0], text[1], text[2:])
                    else:
                        sheet.write_string(number, column, text, None if number else bold)
                    widths[column] = max(widths.get(column, 0), len(text))
                elif value is not None:
                    sheet.write(number, column, value)
        for column, width in widths.items():
            sheet.set_column(column, column, min(max(width, 7), 50) + 2)
        sheet.freeze_panes(1, 1)
    return file.getvalue()
