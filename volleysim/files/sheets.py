"""The grid of cells in a CSV file or an xlsx workbook."""

from __future__ import annotations

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, time, timedelta
from itertools import product
from typing import Any, TypeAlias

from volleysim.files.errors import InputError
from volleysim.files.paths import PathLike
from volleysim.files.text import MEGABYTE, decode, read_bytes

MAX_UNPACKED = 20 * MEGABYTE
MAX_SHEETS = 50
MAX_CELLS = 1_000_000
#: Reading a sheet stops after this many rows that are not blank.
MAX_ROWS = 2_000
XLSX_ROWS = 1_048_576
#: Text that a spreadsheet would run as a formula. An export puts an apostrophe before it, and reading takes one off.
FORMULA = re.compile(r"'*[\s]*[=+\-@]|'*[\t\r]")

_TOO_MANY_ROWS = f"a table has at most {MAX_ROWS:,} rows (the limit)"
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_SEPARATORS = ",;\t|"
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3}[0-9]{1,7}:[A-Z]{1,3}[0-9]{1,7})["']""")


@dataclass(frozen=True)
class Unreadable:
    """A cell that has no value to go by. It is an error only in a column that is needed."""

    why: str


Cell: TypeAlias = str | Unreadable


@dataclass(frozen=True)
class Sheet:
    """A worksheet, or a CSV file as split at one separator."""

    #: The worksheet's name, or nothing.
    title: str
    #: Rows that are not blank, by their number in a spreadsheet.
    rows: dict[int, list[Cell]]
    separator: str = ""
    #: Why the rows stop before the file does.
    damage: str = ""


def read_sheets(path: PathLike) -> Iterator[Sheet]:
    """Each worksheet of a workbook, or each way to split a CSV file. The content decides which, not the name."""
    content = read_bytes(path)
    if content.startswith(_OLD_OFFICE):
        raise InputError(f"{path} is an old .xls file or has a password. Save it as a plain .xlsx or as CSV.")
    if content.startswith(_ZIP):
        yield from _workbook(content, path)
    else:
        text = decode(content, path)
        yield from (_split(text, separator, path) for separator in _SEPARATORS if separator in text)


def _split(text: str, separator: str, path: PathLike) -> Sheet:
    if text.count(separator) > MAX_CELLS:
        raise _too_many_cells(path)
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
                return Sheet("", rows, separator, f"row {number}: {_TOO_MANY_ROWS}")
    except csv.Error as error:
        cause = "a cell is too long, or " if "limit" in str(error) else ""
        return Sheet("", rows, separator, f"row {number + 1}: {cause}a quotation mark is out of place ({error})")
    return Sheet("", rows, separator)


def _unescaped(text: str) -> str:
    return text[1:] if text.startswith("'") and FORMULA.match(text) else text


def _workbook(content: bytes, path: PathLike) -> list[Sheet]:
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive, warnings.catch_warnings():
            # zipfile never unpacks more than the size that an entry declares.
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED:
                raise InputError(f"{path} unpacks to more than {MAX_UNPACKED // MEGABYTE} MB (the limit).")
            if any(b"<!ENTITY" in archive.read(entry) for entry in archive.infolist()):
                raise InputError(f"{path} defines XML entities, which could unpack past the limit. Save it again.")
            warnings.filterwarnings("ignore", module="openpyxl")  # About styles and extensions, which we do not read.
            values, formulas = (
                load_workbook(io.BytesIO(content), read_only=True, data_only=computed, keep_links=False)
                for computed in (True, False)
            )
            if len(values.worksheets) > MAX_SHEETS:
                raise InputError(f"{path} has more than {MAX_SHEETS} sheets (the limit).")
            budget = _Budget(path)
            pairs = zip(values.worksheets, formulas.worksheets, strict=True)
            return [_worksheet(sheet, twin, archive, budget) for sheet, twin in pairs]
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged part provokes.
        raise InputError(f"{path} is damaged or is not an xlsx workbook. Save it again as .xlsx or CSV.") from error


class _Budget:
    """Counts cells, blank ones too: a few bytes of a workbook can stand for billions of them."""

    def __init__(self, path: PathLike) -> None:
        self._path, self._left = path, MAX_CELLS

    def spend(self, cells: int) -> None:
        self._left -= max(cells, 1)
        if self._left < 0:
            raise _too_many_cells(self._path)


def _worksheet(sheet: Any, formulas: Any, archive: zipfile.ZipFile, budget: _Budget) -> Sheet:
    from openpyxl.utils import range_boundaries

    # Some programs write a wrong size, which would cut rows off.
    sheet.reset_dimensions()
    formulas.reset_dimensions()
    rows: dict[int, list[Cell]] = {}
    for number, (row, typed) in enumerate(zip(sheet.rows, formulas.values, strict=True), 1):
        if not row and number <= XLSX_ROWS:
            continue
        budget.spend(len(row) if number <= XLSX_ROWS else MAX_CELLS + 1)
        cells = [_cell(cell, formula) for cell, formula in zip(row, typed, strict=True)]
        if any(cells):
            rows[number] = cells
        if len(rows) > MAX_ROWS:
            return Sheet(sheet.title, rows, damage=f"row {number}: {_TOO_MANY_ROWS}")
    # A merged block shows its first cell's value throughout. In read-only mode openpyxl does not list the blocks.
    for block in _MERGED.findall(archive.read(sheet._worksheet_path)):
        left, top, right, bottom = (edge or 1 for edge in range_boundaries(block.decode()))
        budget.spend(right * (bottom - top + 1))
        shown = rows[top][left - 1] if len(rows.get(top, ())) >= left else ""
        for number, column in product(range(top, bottom + 1), range(left - 1, right)):
            if shown and number in rows:
                rows[number] += [""] * (right - len(rows[number]))
                rows[number][column] = shown
    return Sheet(sheet.title, rows)


def _cell(cell: Any, typed: object) -> Cell:
    value = cell.value
    if value is None:
        uncomputed = typed is not None and cell.data_type != "str"  # "str" marks a formula that gave empty text.
        return (
            Unreadable("its formula has no saved value. Open the file in a spreadsheet and save it")
            if uncomputed
            else ""
        )
    if cell.data_type == "e":
        return Unreadable(f"it shows the error {value}")
    if isinstance(value, date | time | timedelta):
        return Unreadable(
            f"the spreadsheet turned it into a date or time ({value}). Format the column as text and type it again"
        )
    return (f"{value:.15g}" if isinstance(value, float) else str(value)).strip()


def _too_many_cells(path: PathLike) -> InputError:
    return InputError(f"{path} has more than {MAX_CELLS:,} cells (the limit). Copy the table to a new file.")
