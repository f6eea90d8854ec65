"""What the headings of a score sheet stand for."""

from __future__ import annotations

import re
from difflib import get_close_matches

from volleysim.files.sheets import Cell, Unreadable
from volleysim.files.tables import TableRows, column_key
from volleysim.playtesting.sources import columns_of
from volleysim.playtesting.times import unit_of

#: Where a sheet numbers its players, "first" here is player 1, who need not have had the first seat.
SCORES, PLAYERS = ("first score", "second score"), ("first player", "second player")
POSITIONS, WINS = ("first position", "second position"), ("first wins", "second wins")
#: Those of a new sheet.
HEADINGS = (*SCORES, "rounds", "minutes", *PLAYERS, "variant", "winner")


def _both(names: tuple[str, str], *patterns: str) -> dict[str, list[str]]:
    sides = {"nth": "(first|1st)", "n": "(1|one)"}, {"nth": "(second|2nd)", "n": "(2|two)"}
    return {
        name: [pattern.format(**side, who="(p|player|seat|team)") for pattern in patterns]
        for name, side in zip(names, sides, strict=True)
    }


# Each column has patterns for the keys of its headings, the likeliest first.
_SEAT_SCORES = _both(SCORES, "{nth}score", "{nth}(seats?|players?)score")
_SEAT_NAMES = _both(PLAYERS, "{nth}player", "{nth}(seat|name|playername)?")
_NUMBERED_SCORES = _both(SCORES, "{who}{n}s?score|score{who}?{n}", "{who}{n}s?(points|pts)|(points|pts){who}?{n}")
_NUMBERED = {
    **_both(PLAYERS, "{who}{n}s?name|name{who}?{n}", "{who}{n}", "{who}{n}username"),
    **_both(POSITIONS, "{who}{n}(start(ing)?position|seat|turnorder)"),
    **_both(WINS, "{who}{n}(win|won|winner)"),
    "starter": ["starter|(who)?(started|wentfirst|servedfirst)|(first|start|starting)(player|seat|server)|first"],
}
_ONE_SCORE = {"score": ["score", "finalscore|scores|result"]}
_OTHERS = {
    "rounds": ["rounds", "(numberof)?(rounds|volleys|rallies|turns)(played)?"],
    "variant": ["variant", "variants"],
    "winner": ["winner", "wonby|whowon"],
}
_MINUTES = "(time|duration|length)?(in)?(minutes|mins?)"
_DURATION = re.compile(
    "((play(ing)?|match|game|total|elapsed)?(time|duration|length)(played|taken)?(in)?)?"
    "(m|mins?|minutes|s|secs?|seconds|h|hrs?|hours|mm?ss|hh?mm(ss)?)?"
)
_OF_TIME = re.compile("time|duration|length|clock|elapsed|minutes|seconds|hours")
_CLOCK = re.compile("[0-9]{1,2}(:[0-5][0-9]){1,2}( ?[ap]m)?", re.I)


def score_key(heading: Cell) -> str:
    """The same for every heading of one score, by which a header is found."""
    key = column_key(heading)
    for name, patterns in [*_SEAT_SCORES.items(), *_NUMBERED_SCORES.items(), *_ONE_SCORE.items()]:
        if any(re.fullmatch(pattern, key) for pattern in patterns):
            return name
    return key


def columns_in(table: TableRows) -> dict[str, int]:
    """Where each column is, but for the times. The scores are by seat, by the players' numbers, or in one cell."""
    if columns_of(table, _SEAT_SCORES).keys() == set(SCORES):
        return columns_of(table, _SEAT_SCORES | _SEAT_NAMES | _OTHERS, SCORES)
    if columns_of(table, _NUMBERED_SCORES).keys() == set(SCORES):
        scores = _NUMBERED_SCORES
    elif columns_of(table, _ONE_SCORE):
        scores = _ONE_SCORE
    else:
        return columns_of(table, _SEAT_SCORES, SCORES)
    by_seat = PLAYERS[1] in columns_of(table, _SEAT_NAMES) and PLAYERS[1] not in columns_of(table, _NUMBERED)
    return columns_of(table, scores | (_SEAT_NAMES if by_seat else _NUMBERED) | _OTHERS)


def time_columns(table: TableRows) -> tuple[list[int], list[int]]:
    """Any whose heading says minutes, and those such as "Time" that may hold anything, the likeliest first."""
    sure = list(columns_of(table, {"minutes": ["minutes", _MINUTES]}).values())
    keys = {at: column_key(heading) for at, heading in enumerate(table.header) if at not in sure}
    others = [at for at, key in keys.items() if len(key) > 3 and _DURATION.fullmatch(key)]
    others.sort(key=lambda at: (unit_of(str(table.header[at])) is None, keys[at] in ("time", "length")))
    return sure, others


def looks_like_time(table: TableRows, at: int) -> bool:
    def is_clock(cell: Cell) -> bool:
        return bool(cell.clock if isinstance(cell, Unreadable) else _CLOCK.fullmatch(cell))

    cells = list(filter(None, table.column(at)))
    return bool(cells) and bool(_OF_TIME.search(column_key(table.header[at])) or all(map(is_clock, cells)))


def meant_by(heading: Cell, columns: dict[str, int]) -> str | None:
    """The missing column whose heading this might be, misspelt."""
    absent = {column_key(name): name for name in HEADINGS if name not in columns and name not in SCORES}
    return next((absent[close] for close in get_close_matches(column_key(heading)[:100], absent, 1, 0.8)), None)
