"""Starting a score sheet, and adding a match to one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from volleysim.core.checks import real, whole
from volleysim.core.errors import InputError
from volleysim.files.appending import with_row
from volleysim.files.atomic import check_writable, write_bytes
from volleysim.files.paths import PathLike, as_path
from volleysim.files.tables import TABLE_SUFFIXES, write_table
from volleysim.playtesting.sheets import MAX_NUMBER, SPELLINGS, ScoreSheet
from volleysim.playtesting.sources import tidy


def blank_sheet(path: PathLike) -> None:
    """Write an empty score sheet to fill in, as .xlsx or .csv. A file that exists is never replaced."""
    if _has_content(path):
        raise InputError(f"{path} exists, and may hold your matches.", advice="Give another name.")
    write_table(path, list(SPELLINGS), [])


def add_match(
    path: PathLike,
    score: tuple[int, int],
    *,
    rounds: int | None = None,
    minutes: float | None = None,
    players: tuple[str, str] = ("", ""),
    variant: str = "",
    encoding: str | None = None,
) -> None:
    """Add a match under the last row of a score sheet, or start one. Whatever else the file holds stays as it is.

    `score` and `players` are by seat. The rounds, minutes and names go in only if the sheet has their columns.
    """
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in (score, players)):
        raise InputError('score and players must each be a pair, as in (15, 9) and ("Red", "Blue").')
    figures = [
        *(whole("a score", points, 0, MAX_NUMBER) for points in score),
        None if rounds is None else whole("rounds", rounds, 1, MAX_NUMBER),
        None if minutes is None else round(real("minutes", minutes, 0.01, MAX_NUMBER), 2),
    ]
    row = _row(figures, players, variant)
    if _has_content(path):
        write_bytes(path, _longer(path, row, encoding))
    else:
        write_table(path, list(row), [list(row.values())])


def check_addable(path: PathLike, players: tuple[str, str], variant: str) -> None:
    """Raise now if `add_match` would, so that a match is not played in vain."""
    check_writable(path)
    if _has_content(path):
        _longer(path, _row([1, 0, 1, 1], players, variant), None)
    elif as_path(path).suffix.lower() not in TABLE_SUFFIXES:
        raise InputError(f"cannot write {path}: the name of a score sheet must end in {' or '.join(TABLE_SUFFIXES)}.")


def _row(figures: Sequence[float | None], players: tuple[str, str], variant: str) -> dict[str, Any]:
    texts = ("".join(filter(str.isprintable, tidy(str(text)))) or None for text in (*players, variant))
    return dict(zip(SPELLINGS, [*figures, *texts], strict=True))


def _longer(path: PathLike, row: dict[str, Any], encoding: str | None) -> bytes:
    sheet = ScoreSheet.of(path, encoding)
    if row["variant"] and "variant" not in sheet.columns:
        raise InputError(f'{path} has no column "variant" for "{row["variant"]}".', advice="Add one to its header.")
    cells = {at: row[name] for name, at in sheet.columns.items() if row[name] is not None}
    return with_row(sheet.table, cells, encoding)


def _has_content(path: PathLike) -> bool:
    return as_path(path).is_file() and as_path(path).stat().st_size > 0
