"""Adding a row to a user's table. The file is not written afresh, which would drop its formats, formulas and charts."""

from __future__ import annotations

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from posixpath import basename
from typing import Any
from xml.dom import minidom

from volleysim.files.errors import InputError
from volleysim.files.sheets import FORMULA, MAX_ROWS
from volleysim.files.tables import Table
from volleysim.files.text import assumed_encoding, decode, other_encoding, read_bytes
from volleysim.files.workbooks import read_workbook


def with_row(table: Table, cells: Mapping[int, str | float], encoding: str | None = None) -> bytes:
    """The content of the table's file with one more row. `cells` are by column, from 0, and text must be printable."""
    if len(table.rows) + table.header_row >= MAX_ROWS:
        raise InputError(f"{table.path} has {MAX_ROWS:,} rows (the limit).", advice="Start another sheet.")
    content = read_bytes(table.path)
    if table.separator:
        with assumed_encoding(encoding), warnings.catch_warnings(action="ignore", category=UnicodeWarning):
            return _longer_text(table, content, cells)
    with suppress(zipfile.BadZipFile, LookupError):
        longer = _longer_workbook(table, content, cells)
        (sheet,) = (sheet for sheet in read_workbook(longer, table.path) if sheet.title == table.sheet)
        if sum(number > table.header_row for number in sheet.rows) == len(table.rows) + 1:
            return longer
    raise InputError(f"cannot add a row to {table.path}.", advice="Save it as .xlsx or as CSV.")


def _longer_text(table: Table, content: bytes, cells: Mapping[int, str | float]) -> bytes:
    def spelt(value: str | float) -> str:
        if isinstance(value, str):
            return f"'{value}" if FORMULA.match(value) else value
        # Where semicolons separate the cells, a spreadsheet takes 12.5 for a date.
        return str(value).replace(".", "," if table.separator == ";" else ".")

    before, line = decode(content, table.path), io.StringIO()
    end = "\r\n" if b"\r" in content else "\n"
    line.write("" if before.endswith("\n") else end)
    row = [spelt(cells.get(at, "")) for at in range(len(table.header))]
    csv.writer(line, delimiter=table.separator, lineterminator=end).writerow(row)
    for encoding in "utf-8", "utf-16-le", "utf-16-be", other_encoding():
        with suppress(UnicodeError, InputError):
            longer = content + line.getvalue().encode(encoding)
            if decode(longer, table.path) == before + line.getvalue().replace(end, "\n"):
                return longer
    cause = f'the encoding of {table.path} cannot hold "{line.getvalue().strip()}".'
    raise InputError(cause, advice="Save it again as UTF-8.")


def _longer_workbook(table: Table, content: bytes, cells: Mapping[int, str | float]) -> bytes:
    """Other sheets are copied as they are. minidom keeps the namespaces' prefixes, which Excel relies on."""
    longer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(longer, "w", zipfile.ZIP_DEFLATED) as new:
        part = _part_of(old, table.sheet)
        document = minidom.parseString(old.read(part))
        _add_row(document, max(table.rows, default=table.header_row) + 1, cells)
        for name in old.namelist():
            own = document.toxml("UTF-8") if name == part else old.read(name)
            new.writestr(name, _recalculating(own) if basename(name).lower() == "workbook.xml" else own)
    return longer.getvalue()


def _recalculating(workbook: bytes) -> bytes:
    """Excel works every formula out again if an older engine did it last, so a total takes in the new row.

    `fullCalcOnLoad` would do that too, but on reading it marks each result of 0 as never computed.
    """
    if b'fullCalcOnLoad="1"' in workbook:
        return workbook
    return re.sub(rb'\bcalcId="[0-9]+"', b'calcId="0"', workbook)


def _part_of(archive: zipfile.ZipFile, title: str) -> str:
    parts = {basename(name).lower(): name for name in archive.namelist() if "chartsheets/" not in name}

    def elements(part: str, tag: str) -> list[dict[str, str]]:
        found = minidom.parseString(archive.read(parts[part])).getElementsByTagNameNS("*", tag)
        return [{name.rpartition(":")[2]: value for name, value in each.attributes.items()} for each in found]

    link = {tab["name"]: tab["id"] for tab in elements("workbook.xml", "sheet")}[title]
    target = {each["Id"]: each["Target"] for each in elements("workbook.xml.rels", "Relationship")}[link]
    return parts[basename(target).lower()]


def _add_row(document: Any, earliest: int, cells: Mapping[int, str | float]) -> None:
    from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell

    def new(tag: str, *children: Any, **attributes: str) -> Any:
        element = document.createElementNS(data.namespaceURI, f"{data.prefix}:{tag}" if data.prefix else tag)
        for name, value in attributes.items():
            element.setAttribute(name, value)
        for child in children:
            element.appendChild(child)
        return element

    def numbered(parent: Any, tag: str) -> dict[int, Any]:
        """Rows or cells, from 0. One that does not give its place follows the one before."""
        found, at = {}, -1
        for child in parent.getElementsByTagNameNS("*", tag):
            place = child.getAttribute("r")
            at = at + 1 if not place else int(place) - 1 if tag == "row" else xl_cell_to_rowcol(place.upper())[1]
            found[at] = child
        return found

    def placed(parent: Any, siblings: dict[int, Any], at: int, element: Any) -> Any:
        if at not in siblings:
            siblings[at] = parent.insertBefore(element, siblings.get(min((n for n in siblings if n > at), default=-1)))
        return siblings[at]

    def is_free(at: int) -> bool:
        """A row that looks blank may hold formats, which are kept, or formulas, which must be."""
        own = numbered(rows[at], "c") if at in rows else {}
        return not any(own[column].hasChildNodes() for column in cells if column in own)

    data = document.getElementsByTagNameNS("*", "sheetData")[0]
    rows = numbered(data, "row")
    at = next(filter(is_free, count(earliest - 1)))
    row = placed(data, rows, at, new("row", r=str(at + 1)))
    own = numbered(row, "c")
    for column, value in cells.items():
        cell, text = placed(row, own, column, new("c", r=xl_rowcol_to_cell(at, column))), str(value)
        cell.setAttribute("t", "inlineStr" if isinstance(value, str) else "n")
        written = document.createTextNode(text)
        cell.appendChild(new("is", new("t", written)) if isinstance(value, str) else new("v", written))
    # Both are optional hints of the size, which would now be wrong.
    if row.hasAttribute("spans"):
        row.removeAttribute("spans")
    for size in document.getElementsByTagNameNS("*", "dimension"):
        size.parentNode.removeChild(size)
