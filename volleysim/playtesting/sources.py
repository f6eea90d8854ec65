"""A file or a DataFrame as a table of text, and the refusal that names all of its bad rows."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import TYPE_CHECKING, Any, TypeAlias

from volleysim.core.errors import InputError
from volleysim.core.estimates import counted
from volleysim.files.paths import PathLike
from volleysim.files.sheets import Cell
from volleysim.files.tables import Table, column_key, read_table

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = "PathLike | pd.DataFrame"

_TOLD_IN_FULL = 20


def table_of(source: Source, headings: Sequence[str], encoding: str | None) -> Table:
    """A DataFrame's rows go by its index if that numbers them, and else count from 0."""
    if isinstance(source, str | os.PathLike):
        return read_table(source, headings, encoding)
    import pandas as pd

    if not isinstance(source, pd.DataFrame):
        raise InputError(f"expected the path of a CSV or xlsx file, or a DataFrame, not {source!r:.60}.")

    def text(value: Any) -> Cell:
        if pd.isna(value) is True:
            return ""
        if isinstance(value, timedelta):
            return f"{value.total_seconds() / 60:.15g} min"
        return f"{value:.15g}" if isinstance(value, float) else str(value).strip()

    numbered = pd.api.types.is_integer_dtype(source.index) and source.index.is_unique
    numbers = source.index.tolist() if numbered else range(len(source))
    rows = {at: list(map(text, row)) for at, row in zip(numbers, source.itertuples(False, None), strict=True)}
    return Table("the DataFrame", 0, list(map(str, source.columns)), rows, "")


def columns_of(table: Table, spellings: Mapping[str, str], needed: Sequence[str]) -> dict[str, int]:
    """Where each column is. `spellings` has a pattern for the `column_key` of each."""
    columns: dict[str, int] = {}
    keys = list(map(column_key, table.header))
    for name, pattern in spellings.items():
        # Beside a column with our own heading, one that only resembles it is the designer's.
        found = [at for at, key in enumerate(keys) if key == column_key(name)]
        found = found or [at for at, key in enumerate(keys) if re.fullmatch(pattern, key)]
        if len(found) > 1:
            cause = f'{table.path}: columns {found[0] + 1} and {found[1] + 1} could both be "{name}".'
            raise InputError(cause, advice="Rename one of them.")
        if found:
            columns[name] = found[0]
    if missing := [f'"{name}"' for name in needed if name not in columns]:
        raise InputError(f"{table.path}: the header has no column {' or '.join(missing)}.")
    return columns


def is_header(table: Table, cells: Sequence[Cell]) -> bool:
    """The header again, as when two lists are pasted together."""
    return list(filter(None, map(column_key, cells))) == list(filter(None, map(column_key, table.header)))


def tidy(text: str) -> str:
    """Text as typed, without the odd spaces and digits of word processors."""
    visible = re.sub("[\u200b\u200e\u200f\ufeff]", "", unicodedata.normalize("NFKC", text))
    return " ".join(visible.split())


def refusal(problems: Mapping[int, Sequence[InputError]], advice: str = "") -> InputError:
    """One error for the problems of every bad row."""
    rows = list(problems)
    lines = [str(problem) for row in rows[:_TOLD_IN_FULL] for problem in problems[row]]
    if rest := rows[_TOLD_IN_FULL:]:
        lines.append(f"Also {'rows' if rest[1:] else 'row'} {', '.join(map(str, rest))}.")
    if len(lines) == 1:
        return InputError(lines[0], advice=advice)
    return InputError("\n  ".join([f"{counted(len(rows), 'rows')} cannot be used:", *lines]), advice=advice)
