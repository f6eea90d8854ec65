"""Putting a row into the XML of an .xlsx workbook. minidom keeps the namespaces' prefixes, which Excel relies on."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterable
from itertools import count
from posixpath import basename
from typing import NamedTuple, TypeAlias
from xml.dom.minidom import Document, Element, parseString

from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell

from volleysim.files.errors import InputError
from volleysim.files.sheets import cell_at
from volleysim.files.tables import TableRows

#: By column, from 0. None is for a cell that must stay empty.
NewRow: TypeAlias = dict[int, str | float | None]


class _Range(NamedTuple):
    """Rows and columns count from 0, here and below."""

    rows: range
    columns: range

    @classmethod
    def of(cls, element: Element) -> _Range:
        corners = [xl_cell_to_rowcol(corner) for corner in element.getAttribute("ref").upper().split(":")]
        (top, left), (bottom, right) = corners[0], corners[-1]
        return cls(range(top, bottom + 1), range(left, right + 1))

    def meets(self, row: int, columns: Iterable[int]) -> bool:
        return row in self.rows and any(column in self.columns for column in columns)


def longer_workbook(table: TableRows, content: bytes, cells: NewRow) -> bytes:
    """With `cells` in the first free row under the table. Every part that has no need to change is copied as it is."""
    longer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(longer, "w", zipfile.ZIP_DEFLATED) as new:
        parts = {basename(name).lower(): name for name in old.namelist() if "chartsheets/" not in name}

        def parsed(part: str) -> Document:
            return parseString(old.read(parts[part]))

        def links(part: str, kind: str) -> dict[str, str]:
            found = _all(parsed(f"{part}.rels"), "Relationship") if f"{part}.rels" in parts else []
            found = [link for link in found if link.getAttribute("Type").endswith(kind)]
            return {link.getAttribute("Id"): basename(link.getAttribute("Target")).lower() for link in found}

        tab = {tab.getAttribute("name"): tab for tab in _all(parsed("workbook.xml"), "sheet")}[table.sheet]
        link = {name.rpartition(":")[2]: value for name, value in tab.attributes.items()}["id"]
        own = links("workbook.xml", "worksheet")[link]
        documents = {part: parsed(part) for part in [own, *links(own, "/table").values()]}
        excel_tables = [element for document in documents.values() for element in _all(document, "table")]
        _Worksheet(documents[own], excel_tables).add(table, cells)

        edited = {parts[part]: document.toxml("UTF-8") for part, document in documents.items()}
        edited[parts["workbook.xml"]] = _recalculating(old.read(parts["workbook.xml"]))
        for name in old.namelist():
            new.writestr(name, edited.get(name) or old.read(name))
    return longer.getvalue()


def _recalculating(workbook: bytes) -> bytes:
    """Excel works every formula out again if an older engine did it last, so a total takes in the new row.

    `fullCalcOnLoad` would do that too, but on reading it marks each result of 0 as never computed.
    """
    if b'fullCalcOnLoad="1"' in workbook:
        return workbook
    return re.sub(rb'\bcalcId="[0-9]+"', b'calcId="0"', workbook)


class _Worksheet:
    def __init__(self, document: Document, excel_tables: list[Element]) -> None:
        self._document, self._excel_tables = document, excel_tables
        self._data = _all(document, "sheetData")[0]
        self._rows = _numbered(self._data, "row")

    def add(self, table: TableRows, cells: NewRow) -> None:
        written = {column: value for column, value in cells.items() if value is not None}
        own = next((each for each in self._excel_tables if _Range.of(each).meets(table.header_row - 1, cells)), None)
        taken = [_Range.of(each) for each in [*_all(self._document, "mergeCell"), *self._excel_tables] if each != own]

        def is_free(row: int) -> bool:
            """A row that looks blank may hold formats, which are kept, or formulas, which must be."""
            filled = any(cell.hasChildNodes() for at, cell in self._cells(row).items() if at in written)
            return not (filled or self._is_hidden(row) or any(block.meets(row, cells) for block in taken))

        # These numbers count from 1, so each is also the place of the row under it.
        used = [table.header_row, *table.rows]
        if own is not None:  # What stands under an Excel Table, or in its calculated columns, is not one of its rows.
            inside = [row for row in table.rows if row - 1 in _body(own)]
            used = [table.header_row, *(row for row in inside if any(cell_at(table.rows[row], at) for at in cells))]
        row = next(filter(is_free, count(max(used))))
        if own is not None and row not in _body(own):
            if obstacle := self._obstacle(own, row, taken):
                cause = f'the Table "{own.getAttribute("displayName")}" in {table.path} is full, and has {obstacle}.'
                raise InputError(cause, advice="Insert some empty rows into it.")
            self._extend(own, row, cells)
        for column, value in written.items():
            cell, text = self._cell(row, column), str(value)
            cell.setAttribute("t", "inlineStr" if isinstance(value, str) else "n")
            cell.appendChild(self._new("is", self._new("t", text)) if isinstance(value, str) else self._new("v", text))
        # Both are optional hints of the size, which would now be wrong.
        if self._rows[row].hasAttribute("spans"):
            self._rows[row].removeAttribute("spans")
        for size in _all(self._document, "dimension"):
            _all(self._document, "worksheet")[0].removeChild(size)

    def _is_hidden(self, row: int) -> bool:
        marks = dict(self._rows[row].attributes.items()) if row in self._rows else {}
        return marks.get("hidden") in ("1", "true") or marks.get("ht") in ("0", "0.0")

    def _obstacle(self, excel_table: Element, last: int, taken: list[_Range]) -> str:
        """Why it cannot grow to the `last` row. Moving cells down would mean rewriting the formulas that name them."""
        rows, columns = _Range.of(excel_table)
        if _body(excel_table).stop < rows.stop:
            return "a Total Row"
        for row in range(rows.stop, last + 1):
            if any(block.meets(row, columns) for block in taken):
                return "merged cells or another Table under it"
            if any(_all(cell, "f") for at, cell in self._cells(row).items() if at in columns):
                return "formulas under it"
        return ""

    def _extend(self, excel_table: Element, last: int, cells: NewRow) -> None:
        """As Excel does when a row is typed under a Table, its calculated columns included."""
        for column, heading in zip(_Range.of(excel_table).columns, _all(excel_table, "tableColumn"), strict=False):
            for formula in _all(heading, "calculatedColumnFormula"):
                if column not in cells and formula.firstChild and not self._cell(last, column).hasChildNodes():
                    self._cell(last, column).appendChild(self._new("f", formula.firstChild.nodeValue or ""))
        for element in excel_table, *_all(excel_table, "autoFilter"):
            element.setAttribute("ref", re.sub("[0-9]+$", str(last + 1), element.getAttribute("ref")))

    def _cells(self, row: int) -> dict[int, Element]:
        return _numbered(self._rows[row], "c") if row in self._rows else {}

    def _cell(self, row: int, column: int) -> Element:
        """It is made if it is not there, and so is its row."""
        line = _placed(self._data, self._rows, row, self._new("row", r=str(row + 1)))
        return _placed(line, self._cells(row), column, self._new("c", r=xl_rowcol_to_cell(row, column)))

    def _new(self, tag: str, child: Element | str = "", **attributes: str) -> Element:
        name = f"{self._data.prefix}:{tag}" if self._data.prefix else tag
        element = self._document.createElementNS(self._data.namespaceURI, name)
        for attribute, value in attributes.items():
            element.setAttribute(attribute, value)
        if child:
            element.appendChild(self._document.createTextNode(child) if isinstance(child, str) else child)
        return element


def _all(parent: Document | Element, tag: str) -> list[Element]:
    return list(parent.getElementsByTagNameNS("*", tag))


def _body(excel_table: Element) -> range:
    """Its rows, but for a Total Row."""
    rows = _Range.of(excel_table).rows
    return range(rows.start, rows.stop - int(excel_table.getAttribute("totalsRowCount") or 0))


def _numbered(parent: Element, tag: str) -> dict[int, Element]:
    """Rows or cells. One that does not give its place follows the one before."""
    found, at = {}, -1
    for child in _all(parent, tag):
        place = child.getAttribute("r")
        at = at + 1 if not place else int(place) - 1 if tag == "row" else xl_cell_to_rowcol(place.upper())[1]
        found[at] = child
    return found


def _placed(parent: Element, siblings: dict[int, Element], at: int, element: Element) -> Element:
    if at not in siblings:
        parent.insertBefore(element, siblings.get(min((later for later in siblings if later > at), default=-1)))
        siblings[at] = element
    return siblings[at]
