"""Results as a terminal shows them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import singledispatch
from typing import Any

import numpy as np

from volleysim.cli.terminal import fits, say, table, tell
from volleysim.core.checks import capital
from volleysim.core.estimates import counted, figure
from volleysim.core.game import Game
from volleysim.core.results import Result
from volleysim.core.solution import Solution
from volleysim.core.study import Study
from volleysim.edits.changes import from_published, told

#: The most scores that a side gets in the table of a solution.
_SCORES_SHOWN = 9
#: The rows of a result that come before its events.
_MAIN_ROWS = 3


def _changes(game: Game, said: Sequence[str] = ()) -> str:
    """How the rules differ from the published ones, unless that is `said` elsewhere."""
    changes = told(from_published(game))
    return "" if not changes or any(changes in sentence for sentence in said) else f"Changed rules: {changes}."


def _close(caveats: Sequence[str]) -> None:
    if caveats:
        say()
        tell(*caveats)


@singledispatch
def answer(found: Any) -> None:
    """Any answer that has a `game`, a `headline`, `columns`, `rows` and `caveats`."""
    from volleysim.analysis.findings import table_lines

    columns, rows, caveats = found.columns, found.rows, found.caveats
    tell(f"{found.game.title}: {found.headline}", _changes(found.game, caveats))
    lines = table_lines([*filter(None, [columns]), *rows]) if rows else []
    if len(columns) > 2 and not fits(lines):  # Each cell wraps within its column, and a short row runs on below.
        table(columns, [row for row in rows if len(row) == len(columns)])
        tell(*(" ".join(row) for row in rows if len(row) != len(columns)))
    elif lines:
        say()
        tell(*lines)
    _close(caveats)


@answer.register
def _result(found: Result) -> None:
    game, (a, b), rows = found.game, found.policies, found.rows
    seats = "seats alternating" if found.swap_seats else f"{a} in the first seat"
    method = "Exact" if found.matches is None else f"{counted(found.matches, 'matches')}, seed {found.seed}"
    tell(f"{game.title}: {a} against {b}", _changes(game), f"{method}, {seats}.")
    table(found.columns, rows[:_MAIN_ROWS])
    if events := rows[_MAIN_ROWS:]:
        table(["Event", "Mean a match", *found.columns[2:]], events)
    _close(found.caveats)


@answer.register
def _solution(found: Solution) -> None:
    tell(repr(found), _changes(found.game), found.game.caveat())
    if found.picks:
        rows = [(hand, *(figure(chance, ".1%") for chance in chances)) for hand, chances in found.picks.items()]
        table(["Best pick", "First seat", "Second seat"], rows)
    say()
    tell(f"The chance to win of {found.side}, by its score (down) and the other side's (across):")
    own, other = map(_spread, found.by_score.shape)
    grid = [["" if np.isnan(chance) else figure(chance, ".1%") for chance in found.by_score[at, other]] for at in own]
    table(["", *map(str, other)], [[str(score), *row] for score, row in zip(own, grid, strict=True)])
    if len(own) * len(other) < found.by_score.size:
        _close(["For every score, add --out chances.csv."])


def _spread(size: int) -> list[int]:
    return sorted({round(score) for score in np.linspace(0, size - 1, _SCORES_SHOWN).tolist()})


def advice(game: Game, header: Sequence[str], rows: Sequence[Sequence[str | float]], caveats: Sequence[str]) -> None:
    def cell(column: str, entry: str | float) -> str:
        return entry if isinstance(entry, str) else figure(entry, ".2%" if "chance" in column else "z.4f")

    tell(f"{game.title}: the choices, best first. The chances suppose best play from here on.", _changes(game))
    headings = [column.replace("_", " ").capitalize() for column in header]
    table(headings, [[cell(column, entry) for column, entry in zip(header, row, strict=True)] for row in rows])
    _close(caveats)


@answer.register
def _study(found: Study) -> None:
    tell(found.title, _changes(found.game) if found.game else "")
    table([capital(heading) for heading in found.columns], found.rows)
    _close([*filter(None, [found.note, "" if found.caveat in found.note else found.caveat])])
