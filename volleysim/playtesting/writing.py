"""Starting a score sheet, and adding a match to one."""

from __future__ import annotations

from typing import Literal, TypeAlias

from volleysim.core.checks import real, whole
from volleysim.core.errors import InputError
from volleysim.core.race import DRAW, FIRST, SECOND, ending_of
from volleysim.files.appending import with_row
from volleysim.files.atomic import check_writable, locked, write_bytes
from volleysim.files.paths import PathLike, as_path
from volleysim.files.tables import TABLE_SUFFIXES, write_table
from volleysim.files.text import assumed_encoding
from volleysim.playtesting.columns import HEADINGS, PLAYERS, POSITIONS, SCORES, WINS
from volleysim.playtesting.sheets import ScoreSheet
from volleysim.playtesting.sources import MAX_NUMBER, tidy
from volleysim.playtesting.times import written

Winner: TypeAlias = Literal["first", "second", "draw"]
#: A match, for every column that a sheet may have.
_Cells: TypeAlias = dict[str, str | float | None]

WINNERS: dict[int, Winner] = {FIRST: "first", SECOND: "second", DRAW: "draw"}


def blank_sheet(path: PathLike) -> None:
    """Write an empty score sheet to fill in, as .xlsx or .csv. A file that exists is never replaced."""
    if _has_content(path):
        raise InputError(f"{path} exists, and may hold your matches.", advice="Give another name.")
    write_table(path, HEADINGS, [])


def add_match(
    path: PathLike,
    score: tuple[int, int],
    *,
    rounds: int | None = None,
    minutes: float | None = None,
    players: tuple[str, str] = ("", ""),
    variant: str = "",
    winner: Winner | None = None,
    encoding: str | None = None,
) -> None:
    """Add a match under the last row of a score sheet, or start one. Whatever else the file holds stays as it is.

    `score` and `players` are by seat. The rounds, minutes and names go in only if the sheet has their columns.
    `winner` is needed only under rules by which the higher score may not win. Processes may share a sheet.
    """
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in (score, players)):
        raise InputError('score and players must each be a pair, as in (15, 9) and ("Red", "Blue").')
    if winner not in (None, *WINNERS.values()):
        raise InputError(f'winner must be "first", "second" or "draw", not {winner!r:.40}.')
    first, second = (whole("a score", points, -MAX_NUMBER, MAX_NUMBER) for points in score)
    cells = _cells(first, second, players, variant, winner)
    cells["rounds"] = None if rounds is None else whole("rounds", rounds, 0, MAX_NUMBER)
    cells["minutes"] = None if minutes is None else round(real("minutes", minutes, 0.01, MAX_NUMBER), 2)
    with locked(path), assumed_encoding(encoding):
        if not _has_content(path):
            write_table(path, HEADINGS, [list(map(cells.get, HEADINGS))])
            return
        sheet = ScoreSheet.of(path)
        if winner not in (None, WINNERS[ending_of(first, second)]) and not sheet.columns.keys() & {"winner", *WINS}:
            cause = f'{path} has no column "winner", and {first}-{second} does not tell who won.'
            raise InputError(cause, advice="Add one to its header.")
        write_bytes(path, _longer(sheet, cells))


def check_addable(path: PathLike, players: tuple[str, str], variant: str) -> None:
    """Raise now if `add_match` would, so that a match is not played in vain."""
    check_writable(path)
    if _has_content(path):
        _longer(ScoreSheet.of(path), _cells(1, 0, players, variant, None) | {"rounds": 1, "minutes": 1.5})
    elif as_path(path).suffix.lower() not in TABLE_SUFFIXES:
        raise InputError(f"cannot write {path}: the name of a score sheet must end in {' or '.join(TABLE_SUFFIXES)}.")


def _cells(first: int, second: int, players: tuple[str, str], variant: str, winner: Winner | None) -> _Cells:
    """All but the rounds and the minutes. Where a sheet numbers its players, player 1 has the first seat."""

    def text(typed: str) -> str | None:
        return "".join(filter(str.isprintable, tidy(str(typed)))).strip() or None

    ending = winner or WINNERS[ending_of(first, second)]
    return {
        **dict(zip(SCORES, (first, second), strict=True)),
        **dict(zip(PLAYERS, map(text, players), strict=True)),
        **dict(zip(POSITIONS, (1, 2), strict=True)),
        **dict(zip(WINS, (int(ending != "second"), int(ending != "first")), strict=True)),
        "score": f"{first} to {second}",  # "16-9" would become a date in a spreadsheet.
        "starter": 1,
        "variant": text(variant),
        "winner": winner,
    }


def _longer(sheet: ScoreSheet, cells: _Cells) -> bytes:
    table, row = sheet.table, {at: cells[name] for name, at in sheet.columns.items()}
    if (variant := cells["variant"]) and "variant" not in sheet.columns:
        raise InputError(f'{table.path} has no column "variant" for "{variant}".', advice="Add one to its header.")
    if (minutes := cells["minutes"]) and (at := sheet.columns.get("minutes")) is not None:
        row[at] = written(float(minutes), str(table.header[at]), table.column(at))
    return with_row(table, row)


def _has_content(path: PathLike) -> bool:
    return as_path(path).is_file() and as_path(path).stat().st_size > 0
