"""Results as a terminal shows them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from volleysim.cli.terminal import fits, say, table, tell
from volleysim.core.estimates import Estimate
from volleysim.core.game import Game
from volleysim.core.results import Result
from volleysim.core.solution import Solution
from volleysim.files.toml import inline

_LONGEST_VALUE = 60
#: How many scores a side gets in the table of a solution.
_SCORES_SHOWN = 9


def _changes(game: Game) -> str:
    """The fields that differ from the published rules, in a sentence."""
    data = game.to_data()
    spelt = {name: "none" if data[name] is None else inline(data[name]) for name in game.changes()}
    parts = [f"{name} = {text}" if len(text) <= _LONGEST_VALUE else f"your {name}" for name, text in spelt.items()]
    return f"Rules: {', '.join(parts)}." if parts else ""


def result(found: Result) -> None:
    game, (a, b), exact = found.game, found.policies, found.matches is None
    seats = "seats alternating" if found.swap_seats else f"{a} in the first seat"
    method = "Exact" if exact else f"{found.matches:,} match{'es' * (found.matches != 1)}, seed {found.seed}"
    tell(f"{game.title}: {a} against {b}", _changes(game), f"{method}, {seats}.")

    def row(label: str, estimate: Estimate, spec: str) -> tuple[str, ...]:
        cells = label, format(estimate.value, spec), f"{estimate.low:{spec}} to {estimate.high:{spec}}"
        return cells[: 2 if exact else 3]

    interval = [] if exact else ["95% interval"]
    winner = "First seat" if a == b and not found.swap_seats else a
    headline = [
        row(f"{winner} wins", found.win_rate, f".{_places(found.win_rate, 100)}%"),
        row(f"Mean {game.length_unit} a match", found.length.mean, f".{_places(found.length.mean)}f"),
        row("95% of matches end within", found.length.quantile_estimate(0.95), ".0f"),
    ]
    table(["", "Value", *interval], headline)
    if events := found.event_estimates():
        table(["Event", "Mean a match", *interval], [row(name, mean, ".4f") for name, mean in events.items()])
    if game.caveat():
        say()
        tell(game.caveat())


def _places(estimate: Estimate, scale: int = 1) -> int:
    """Enough decimal places to tell the ends of the interval apart."""
    width = (estimate.high - estimate.low) * scale
    return int(np.clip(1 - np.floor(np.log10(width)), 1, 6)) if width else 4


def solution(found: Solution) -> None:
    tell(repr(found), _changes(found.game), found.game.caveat())
    if found.picks:
        rows = [(hand, f"{first:.1%}", f"{second:.1%}") for hand, (first, second) in found.picks.items()]
        table(["Best pick", "First seat", "Second seat"], rows)
    own, other = (_spread(size) for size in found.by_score.shape)
    say()
    tell(f"The chance to win of {found.side}, by its score (down) and the other side's (across):")
    grid = [[f"{chance:.1%}".replace("nan%", "") for chance in found.by_score[score, other]] for score in own]
    table(["", *map(str, other)], [[str(score), *row] for score, row in zip(own, grid, strict=True)])
    if len(own) < len(found.by_score):
        say("\nFor every score, add --out chances.csv.")


def _spread(size: int) -> list[int]:
    return sorted({round(score) for score in np.linspace(0, size - 1, _SCORES_SHOWN).tolist()})


def advice(game: Game, header: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    def cell(column: str, entry: object) -> str:
        return entry if isinstance(entry, str) else format(entry, ".2%" if "chance" in column else ".4f")

    tell(f"{game.title}: the choices, best first. The chances suppose best play from here on.", _changes(game))
    headings = [column.replace("_", " ").capitalize() for column in header]
    table(headings, [[cell(column, entry) for column, entry in zip(header, row, strict=True)] for row in rows])


def finding(found: Any) -> None:
    """An answer from the workbench, which words itself."""
    headline, *rest = repr(found).split("\n")
    closing = [line for line in rest if line in (found.note, found.caveat)]
    tell(headline, _changes(found.game))
    body = [line for line in rest if line not in closing]
    rows = [re.split(" {2,}", line.strip()) for line in body]
    if rows and len(rows[0]) > 2 and len(set(map(len, rows))) == 1 and not fits(body):
        table(rows[0], rows[1:])  # Each cell wraps within its column.
    else:
        say()
        tell(*body)
    say()
    tell(*closing)
