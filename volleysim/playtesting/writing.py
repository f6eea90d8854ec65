"""Starting a score sheet, and adding a match to one."""

from __future__ import annotations

import math
from typing import Literal, TypeAlias

from volleysim.core.checks import real, whole
from volleysim.core.errors import InputError
from volleysim.core.race import DRAW, FIRST, SECOND, ending_of
from volleysim.files.appending import with_row
from volleysim.files.atomic import check_writable, locked, write_bytes
from volleysim.files.paths import PathLike, as_path
from volleysim.files.sheets import cell_at
from volleysim.files.tables import TABLE_SUFFIXES, write_table
from volleysim.playtesting.columns import HEADINGS, PLAYERS, POSITIONS, SCORES, WINS
from volleysim.playtesting.sheets import PlayedMatch, ScoreSheet
from volleysim.playtesting.sources import MAX_NUMBER, tidy
from volleysim.playtesting.times import written

Winner: TypeAlias = Literal["first", "second", "draw"]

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
    called = [ending for ending, word in WINNERS.items() if word == winner]
    if winner is not None and not called:
        raise InputError(f'winner must be "first", "second" or "draw", not {winner!r:.40}.')
    match = PlayedMatch(
        first=whole("a score", score[0], -MAX_NUMBER, MAX_NUMBER),
        second=whole("a score", score[1], -MAX_NUMBER, MAX_NUMBER),
        rounds=math.nan if rounds is None else whole("rounds", rounds, 0, MAX_NUMBER),
        minutes=math.nan if minutes is None else round(real("minutes", minutes, 0.01, MAX_NUMBER), 2),
        first_player=players[0],
        second_player=players[1],
        variant=variant,
        called=called[0] if called else 0,
    )
    with locked(path):
        if _has_content(path):
            write_bytes(path, _longer(path, match, encoding))
        else:
            write_table(path, HEADINGS, [list(map(_cells(match).get, HEADINGS))])


def check_addable(path: PathLike, players: tuple[str, str], variant: str) -> None:
    """Raise now if `add_match` would, so that a match is not played in vain."""
    check_writable(path)
    if _has_content(path):
        _longer(path, PlayedMatch(1, 0, 1, 1.5, *players, variant, 0), None)
    elif as_path(path).suffix.lower() not in TABLE_SUFFIXES:
        raise InputError(f"cannot write {path}: the name of a score sheet must end in {' or '.join(TABLE_SUFFIXES)}.")


def _cells(match: PlayedMatch) -> dict[str, str | float | None]:
    """For every column that a sheet may have. Where it numbers its players, player 1 has the first seat."""

    def text(typed: str) -> str | None:
        return "".join(filter(str.isprintable, tidy(str(typed)))).strip() or None

    ending = int(ending_of(match.first, match.second, match.called))
    return {
        **dict(zip(SCORES, (match.first, match.second), strict=True)),
        **dict(zip(PLAYERS, (text(match.first_player), text(match.second_player)), strict=True)),
        **dict(zip(POSITIONS, (1, 2), strict=True)),
        **dict(zip(WINS, (int(ending != SECOND), int(ending != FIRST)), strict=True)),
        "score": f"{match.first} to {match.second}",  # "16-9" would become a date in a spreadsheet.
        "starter": 1,
        "rounds": None if math.isnan(match.rounds) else match.rounds,
        "minutes": None if math.isnan(match.minutes) else match.minutes,
        "variant": text(match.variant),
        "winner": WINNERS.get(match.called),
    }


def _longer(path: PathLike, match: PlayedMatch, encoding: str | None) -> bytes:
    sheet, cells = ScoreSheet.of(path, encoding), _cells(match)
    if cells["variant"] and "variant" not in sheet.columns:
        raise InputError(f'{path} has no column "variant" for "{match.variant}".', advice="Add one to its header.")
    is_upset = match.called not in (0, ending_of(match.first, match.second))
    if is_upset and not sheet.columns.keys() & {"winner", *WINS}:
        cause = f'{path} has no column "winner", and {match.first}-{match.second} does not tell who won.'
        raise InputError(cause, advice="Add one to its header.")
    if cells["minutes"] and (at := sheet.columns.get("minutes")) is not None:
        above = [cell_at(row, at) for row in sheet.table.rows.values()]
        cells["minutes"] = written(match.minutes, str(sheet.table.header[at]), above)
    return with_row(sheet.table, {at: cells[name] for name, at in sheet.columns.items()}, encoding)


def _has_content(path: PathLike) -> bool:
    return as_path(path).is_file() and as_path(path).stat().st_size > 0
