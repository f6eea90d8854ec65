"""The cells of an .xlsx, .ods or .xls workbook.

python-calamine reads the values. It lays each sheet out whole in memory, and gives a formula with no result as an
empty cell, so the workbook's XML is first surveyed for its size and for such cells.
"""

from __future__ import annotations

import io
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import product
from posixpath import basename
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element, fromstring

from volleysim.files.errors import InputError
from volleysim.files.paths import PathLike
from volleysim.files.sheets import MAX_CELLS, MAX_ROWS, Cell, Sheet, Unreadable, cell_of, check_cells
from volleysim.files.text import MEGABYTE

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

MAX_UNPACKED = 20 * MEGABYTE
MAX_SHEETS = 50
XLSX_ROWS = 1_048_576
ZIP, OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

_UNCOMPUTED = Unreadable("its formula has no saved value. Open the file in a spreadsheet, recalculate it and save it")


@dataclass
class _Survey:
    """What calamine does not tell of a sheet. Rows and columns count from 0."""

    height: int = 0
    width: int = 0
    #: Characters in text that the file holds once and calamine copies to every cell that shows it.
    copied: int = 0
    unreadable: dict[tuple[int, int], Unreadable] = field(default_factory=dict)
    #: Only of an .ods sheet, whose merged cells calamine cannot read.
    merged: list[tuple[tuple[int, int], tuple[int, int]]] | None = None

    def reach(self, height: int, width: int, copied: int) -> None:
        self.height, self.width = max(self.height, height), max(self.width, width)
        self.copied += copied


def read_workbook(content: bytes, path: PathLike) -> list[Sheet]:
    """Every worksheet. A hidden one is listed with no rows."""
    from python_calamine import PasswordError, SheetTypeEnum, SheetVisibleEnum, load_workbook

    try:
        surveys = _surveys(content, path)
        check_cells(sum(each.height * each.width + each.copied // 100 for each in surveys.values()), path)
        book = load_workbook(io.BytesIO(content))
        _check_sheets(len(book.sheets_metadata), path)
        tabs = [tab for tab in book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
        return [
            _sheet(book, tab.name, surveys[tab.name], path)
            if tab.visible == SheetVisibleEnum.Visible
            else Sheet(tab.name, {}, hidden=True)
            for tab in tabs
        ]
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException as error:  # A panic in calamine is no Exception.
        locked = isinstance(error, PasswordError) or "EncryptedPackage".encode("utf-16-le") in content
        problem = "has a password" if locked else "is damaged, or is no .xlsx, .ods or old .xls workbook"
        raise InputError(f"{path} {problem}.", advice="Save it again as a plain .xlsx or as CSV.") from error


def _check_sheets(count: int, path: PathLike) -> None:
    if count > MAX_SHEETS:
        raise InputError(f"{path} has more than {MAX_SHEETS} sheets (the limit).")


def _sheet(book: CalamineWorkbook, name: str, survey: _Survey, path: PathLike) -> Sheet:
    sheet = book.get_sheet_by_name(name, load_merged_cells=survey.merged is None)
    merged = sheet.merged_cell_ranges if survey.merged is None else survey.merged
    check_cells(sum((bottom - top + 1) * (right + 1) for (top, _), (bottom, right) in merged), path)
    check_cells(sheet.total_height * sheet.total_width, path)
    grid: Iterable[tuple[int, Sequence[object]]] = enumerate(sheet.to_python(False, preserve_errors=True))
    cells = {(row, at): _cell(value) for row, values in grid for at, value in enumerate(values) if value != ""}
    cells = {place: cell for place, cell in (cells | survey.unreadable).items() if cell}
    filled = {row for row, _ in cells}
    for (top, left), (bottom, right) in merged:
        if shown := cells.get((top, left)):  # A merged block shows its first cell's value throughout.
            rows_of_block = filled.intersection(range(top, bottom + 1))
            cells |= dict.fromkeys(product(rows_of_block, range(left, right + 1)), shown)
    columns, numbers = range(max((column + 1 for _, column in cells), default=0)), sorted(filled)
    rows = {row + 1: [cells.get((row, column), "") for column in columns] for row in numbers[: MAX_ROWS + 1]}
    return Sheet(sheet.name, rows)


def _cell(value: object) -> Cell:
    from python_calamine import CellError

    return Unreadable(f"it shows the error {value.value}") if isinstance(value, CellError) else cell_of(value)


def _surveys(content: bytes, path: PathLike) -> dict[str, _Survey]:
    """By the sheet's name."""
    surveys: dict[str, _Survey] = defaultdict(_Survey)
    if content.startswith(OLD_OFFICE):
        return surveys
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        # zipfile never unpacks more than the size that an entry declares.
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED:
            raise InputError(f"{path} unpacks to more than {MAX_UNPACKED // MEGABYTE} MB (the limit).")
        parts = {_part_name(name): archive.read(name) for name in archive.namelist()}
    if any(b"<!ENTITY" in part for part in parts.values()):
        raise InputError(f"{path} defines XML entities, which could unpack past the limit. Save it again.")
    if "content.xml" in parts:
        tables = fromstring(parts["content.xml"]).iterfind("*/*/{*}table")
        return surveys | {_attributes(table)["name"]: _survey_ods(table) for table in tables}
    book = fromstring(parts["workbook.xml"])
    links = {link.get("Id"): _part_name(link.attrib["Target"]) for link in fromstring(parts["workbook.xml.rels"])}
    lengths = [len("".join(text.itertext())) for text in fromstring(parts.get("sharedstrings.xml", b"<none/>"))]
    # A script that cannot compute writes 0 for each result, and asks for the workbook to be calculated on opening.
    stale = any(calculation.get("fullCalcOnLoad") in ("1", "true") for calculation in book.iterfind("{*}calcPr"))
    tabs = book.findall("{*}sheets/{*}sheet")
    _check_sheets(len(tabs), path)
    for tab in map(_attributes, tabs):
        if tab.get("state", "visible") == "visible":
            surveys[tab["name"]] = _survey_xlsx(fromstring(parts[links[tab["id"]]]), lengths, stale)
    return surveys


def _part_name(name: str) -> str:
    """Programs differ in letter case and slashes. Only a chart's sheet shares its last name with a worksheet."""
    name = name.replace("\\", "/").lower()
    return f"chart {basename(name)}" if "chartsheets/" in name or name.startswith("object") else basename(name)


def _attributes(element: Element) -> dict[str, str]:
    """Without their namespaces. Of two with one name, the later counts."""
    return {name.rpartition("}")[2]: value for name, value in element.items()}


def _survey_xlsx(sheet: Element, lengths: list[int], stale: bool) -> _Survey:
    from xlsxwriter.utility import xl_cell_to_rowcol

    survey, number = _Survey(), 0
    for line in sheet.iterfind("{*}sheetData/{*}row"):
        number, column = int(line.get("r", number + 1)), -1
        if number > XLSX_ROWS:
            survey.reach(number, 1, 0)
        for cell in line:
            row, column = (
                xl_cell_to_rowcol(cell.attrib["r"].upper()) if "r" in cell.attrib else (number - 1, column + 1)
            )
            kind, value = cell.get("t"), cell.findtext("{*}v")
            if len(cell) or kind not in (None, "n"):
                survey.reach(max(row + 1, number), column + 1, lengths[int(value)] if kind == "s" and value else 0)
            if cell.find("{*}f") is not None and ((value == "0" and stale) or (not value and kind != "str")):
                survey.unreadable[row, column] = _UNCOMPUTED
    return survey


def _survey_ods(table: Element) -> _Survey:
    merged: list[tuple[tuple[int, int], tuple[int, int]]] = []
    survey, top = _Survey(merged=merged), 0
    for line in table.iterfind(".//{*}table-row"):
        rows, left = range(top, top + int(_attributes(line).get("number-rows-repeated", 1))), 0
        for cell in line:
            marks, text = _attributes(cell), "".join(cell.itertext())
            columns = range(left, left + int(marks.get("number-columns-repeated", 1)))
            if "value-type" in marks or "formula" in marks:
                survey.reach(rows.stop, columns.stop, len(text) * len(rows) * len(columns))
                if survey.height * survey.width > MAX_CELLS:
                    return survey
                if marks.get("value-type") == "error" or ("value-type" not in marks and not len(cell)):
                    why = Unreadable(f"it shows the error {text}") if text else _UNCOMPUTED
                    survey.unreadable |= dict.fromkeys(product(rows, columns), why)
                down, across = (int(marks.get(f"number-{axis}-spanned", 1)) - 1 for axis in ("rows", "columns"))
                if down or across:
                    merged.append(((top, left), (top + down, left + across)))
            left = columns.stop
        top = rows.stop
    return survey
