"""A file or a DataFrame as a table of text, the numbers in its cells, and one refusal for all its bad rows."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, TypeAlias

from volleysim.core.errors import InputError
from volleysim.core.estimates import counted
from volleysim.files.paths import PathLike
from volleysim.files.sheets import Cell, cell_of
from volleysim.files.tables import TableRows, column_key, read_table

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = "PathLike | pd.DataFrame"

MAX_NUMBER = 1_000_000
NOT_NOTED = re.compile(r"[-–—?]*|n/?a|nan|null|none", re.I)

_NUMBER = re.compile(r"'?[-−–+]?([0-9]{1,15}([.,][0-9]{0,20})?|[.,][0-9]{1,20})([eE][-+]?[0-9]{1,2})?")
_TOLD_IN_FULL = 20


def table_of(
    source: Source, headings: Sequence[str], key: Callable[[Cell], str] = column_key, otherwise: Sequence[str] = ()
) -> TableRows:
    """A DataFrame's rows go by its index if that numbers them, and else count from 0."""
    if isinstance(source, str | os.PathLike):
        return read_table(source, headings, key, otherwise)
    import pandas as pd

    if not isinstance(source, pd.DataFrame):
        raise InputError(f"expected the path of a CSV or xlsx file, or a DataFrame, not {source!r:.60}.")

    numbered = pd.api.types.is_integer_dtype(source.index) and source.index.is_unique
    numbers = source.index.tolist() if numbered else range(len(source))
    values = source.astype(object).where(source.notna(), "").itertuples(False, None)
    rows = {at: list(map(cell_of, row)) for at, row in zip(numbers, values, strict=True)}
    return TableRows("the DataFrame", 0, list(map(str, source.columns)), rows, "")


def columns_of(table: TableRows, spellings: Mapping[str, Sequence[str]], needed: Sequence[str] = ()) -> dict[str, int]:
    """Where each column is. `spellings` has patterns for the `column_key` of each, the likeliest first."""
    columns: dict[str, int] = {}
    keys = list(map(column_key, table.header))
    for name, patterns in spellings.items():
        # Beside a column with a likelier heading, one that only resembles it is the designer's.
        fitting = ([at for at, key in enumerate(keys) if re.fullmatch(pattern, key)] for pattern in patterns)
        found = next(filter(None, fitting), [])
        if len(found) > 1:
            cause = f'{table.path}: columns {found[0] + 1} and {found[1] + 1} could both be "{name}".'
            raise InputError(cause, advice="Rename one of them.")
        if found:
            columns[name] = found[0]
    if missing := [f'"{name}"' for name in needed if name not in columns]:
        raise InputError(f"{table.path}: the header has no column {' or '.join(missing)}.")
    return columns


def tidy(text: str) -> str:
    """Text as typed, without the odd spaces and digits of word processors."""
    visible = re.sub("[\u200b\u200e\u200f\ufeff]", "", unicodedata.normalize("NFKC", text))
    return " ".join(visible.split())


def number_in(typed: str, wanted: str, least: float = 0) -> float:
    """`wanted` says what the cell should hold, for the error."""
    plain = re.sub("^[−–]", "-", typed.lstrip("'")).replace(",", ".")
    if not _NUMBER.fullmatch(typed) or (number := float(plain)) < least:
        raise InputError(f'"{typed[:40]}" is not {wanted}.')
    if abs(number) > MAX_NUMBER:
        raise InputError(f"{typed} is more than {MAX_NUMBER:,} (the limit).")
    return number


def refusal(problems: Mapping[int, Sequence[InputError]], usage: str = "") -> InputError:
    """One error for the problems of every bad row."""
    rows = list(problems)
    lines = [str(problem) for row in rows[:_TOLD_IN_FULL] for problem in problems[row]]
    if rest := rows[_TOLD_IN_FULL:]:
        lines.append(f"Also {'rows' if rest[1:] else 'row'} {', '.join(map(str, rest))}.")
    if len(lines) == 1:
        return InputError(lines[0], usage=usage)
    return InputError("\n  ".join([f"{counted(len(rows), 'rows')} cannot be used:", *lines]), usage=usage)
