"""Adding a row to a user's table. The file is not written afresh, which would drop its formats, formulas and charts."""

from __future__ import annotations

import csv
import io
import warnings
import zipfile
from contextlib import suppress
from types import UnionType

from volleysim.files.errors import InputError
from volleysim.files.sheets import MAX_ROWS, Cell, cell_at, escaped
from volleysim.files.tables import TableRows, sheets_in
from volleysim.files.text import decode, read_bytes
from volleysim.files.worksheets import NewRow, longer_workbook


def with_row(table: TableRows, cells: NewRow) -> bytes:
    """The content of the table's file with one more row, which has been read back. Text must be printable."""
    if len(table.rows) + table.header_row >= MAX_ROWS:
        raise InputError(f"{table.path} has {MAX_ROWS:,} rows (the limit).", advice="Start another sheet.")
    content = read_bytes(table.path)
    with warnings.catch_warnings(action="ignore", category=UnicodeWarning):
        if table.separator:
            if _reads_back(longer := _longer_text(table, content, cells), table, cells):
                return longer
            raise InputError(f"the row would not read back from {table.path}.", advice="Save it again as UTF-8.")
        # A cell that is formatted as a time would show the number 12.5 as so many days.
        with suppress(zipfile.BadZipFile, LookupError):
            for attempt in cells, _as_text(cells, float), _as_text(cells, int | float):
                if _reads_back(longer := longer_workbook(table, content, attempt), table, attempt):
                    return longer
    raise InputError(f"cannot add a row to {table.path}.", advice="Save it as .xlsx or as CSV.")


def _as_text(cells: NewRow, kind: type | UnionType) -> NewRow:
    return {at: str(value) if isinstance(value, kind) else value for at, value in cells.items()}


def _reads_back(longer: bytes, table: TableRows, cells: NewRow) -> bool:
    """Whether one row has changed, and holds these values."""

    def filled(row: list[Cell]) -> dict[int, Cell]:
        return {at: cell for at, cell in enumerate(row) if cell}

    sheets = {(sheet.title, sheet.separator): sheet for sheet in sheets_in(longer, table.path)}
    rows = {at: row for at, row in sheets[table.sheet, table.separator].rows.items() if at > table.header_row}
    changed = [at for at in rows | table.rows if filled(rows.get(at, [])) != filled(table.rows.get(at, []))]
    wanted = {at: _spelt(value, table) for at, value in cells.items() if value is not None}
    return len(changed) == 1 and {at: cell_at(rows.get(changed[0], []), at) for at in wanted} == wanted


def _spelt(value: str | float, table: TableRows) -> str:
    if isinstance(value, str):
        return value
    # Where semicolons separate the cells, a spreadsheet takes 12.5 for a date.
    return f"{value:.15g}".replace(".", "," if table.separator == ";" else ".")


def _longer_text(table: TableRows, content: bytes, cells: NewRow) -> bytes:
    row: list[object] = [""] * len(table.header)
    for at, value in cells.items():
        if value is not None:
            row[at] = escaped(value) if isinstance(value, str) else _spelt(value, table)
    before, line = decode(content, table.path), io.StringIO()
    end = "\r\n" if b"\r" in content else "\n"
    line.write("" if before.text.endswith("\n") else end)
    csv.writer(line, delimiter=table.separator, lineterminator=end).writerow(row)
    try:
        return content + line.getvalue().encode(before.encoding)
    except UnicodeError:
        cause = f'the encoding of {table.path} cannot hold "{line.getvalue().strip()}".'
        raise InputError(cause, advice="Save it again as UTF-8.") from None
