"""Phases hide nothing from best play. This tells where it makes use of that."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from volleysim.core.errors import NotSolvableError
from volleysim.derived.distinct import distinct_rows
from volleysim.derived.exact import limits
from volleysim.derived.exact.meeting import Meeting
from volleysim.derived.exact.solver import solved
from volleysim.derived.exploring.explored import Explored
from volleysim.derived.exploring.tracing import Stores
from volleysim.derived.nodes import SECRET, Floats, Indexes, Ints, Strategy
from volleysim.derived.space import Latest, Space
from volleysim.derived.tables.strategy import first_options, mix_of, with_mistakes
from volleysim.phases.game import PhasedGame
from volleysim.phases.values import identity

#: So many decisions that look alike, and are made differently, are enough to name what sets them apart.
_EXAMPLES, _EACH = 200, 20
_kept = Latest[tuple[str, ...]](4)


def unshown_arguments(game: PhasedGame, space: Space) -> tuple[str, ...]:
    """The arguments of phases, and the stores, by which best play tells apart choices that have the same view."""
    return _kept.get(space.rules, lambda: _unshown(game, space))


def _unshown(game: PhasedGame, space: Space) -> tuple[str, ...]:
    explored, best, names = space.explored, solved(space), dict[str, None]()
    shown = np.column_stack([explored.decision_views, _shown_pairs(explored)[explored.decision_pairs]])
    (firsts, looks), rows = distinct_rows(shown), best.strategy.row_of
    suspects = np.flatnonzero(np.isin(looks, looks[rows != rows[firsts][looks]]))
    if not len(suspects):
        return ()
    suspects = suspects[np.argsort(looks[suspects], kind="stable")]
    for decisions, choices in _told_apart(game, space, best.strategy, suspects, looks[suspects]):
        calls = [_known_at(explored, decision) for decision in decisions.tolist()]
        differences = [
            [name for name in one | other if identity(one.get(name)) != identity(other.get(name))]
            for (one, choice), (other, other_choice) in combinations(zip(calls, choices, strict=True), 2)
            if choice != other_choice
        ]
        fewest = min([some for some in differences if some] or [[]], key=len)
        names |= dict.fromkeys(fewest)
    return tuple(names)


def _shown_pairs(explored: Explored) -> Ints:
    """By pair of holdings, a number for what a view shows of them, which leaves out the stores."""
    numbers: dict[object, int] = {}
    shown = np.array([numbers.setdefault(identity(held), len(numbers)) for held in explored.held], np.int32)
    return shown[explored.pairs] @ np.array([len(numbers), 1], np.int32)


def _known_at(explored: Explored, decision: int) -> dict[str, object]:
    """The arguments of its phase, and both sides' stores."""
    holdings = (explored.template.holdings[number] for number in explored.held_at(decision))
    own, other = (dict(holding) if isinstance(holding, Stores) else {} for holding in holdings)
    stores = {name: (own.get(name), other.get(name)) for name in own | other if name}
    return stores | explored.origin(explored.decision_nodes[decision]).arguments


def _told_apart(
    game: PhasedGame, space: Space, best: Strategy, suspects: Indexes, looks: Ints
) -> Iterator[tuple[Indexes, Floats]]:
    """Decisions that look alike and can come up at one score, with a number for what is chosen at each."""
    explored, firsts = space.explored, np.flatnonzero(np.diff(looks, prepend=-1))
    rows, row_of = np.unique(best.row_of[suspects], return_inverse=True)
    widths = np.zeros(len(rows), int)
    np.maximum.at(widths, row_of, explored.widths[suspects])
    # A mix is known by its mean option, as equal mixes need not have equal numbers.
    means = best.rows[rows].astype(float)
    for row, column in np.argwhere(means < 0).tolist():
        means[row, column] = round(mix_of(best, int(means[row, column]), widths[row]) @ np.arange(widths[row]), 9)
    nodes = explored.decision_nodes[suspects]
    seconds = (space.graph.kinds[nodes] == SECRET) & (explored.decision_views[suspects] != space.graph.details[nodes])
    left = _EXAMPLES
    for cell, reached in _reached(game, space, suspects - seconds):
        chosen = np.where(reached, means[row_of, best.column_of[cell]], np.nan)
        for at in np.flatnonzero(np.fmax.reduceat(chosen, firsts) > np.fmin.reduceat(chosen, firsts))[:left]:
            these = np.flatnonzero((looks == looks[firsts[at]]) & reached)
            these = these[np.argsort(chosen[these], kind="stable")][np.linspace(0, len(these) - 1, _EACH).astype(int)]
            left -= 1
            yield suspects[these], chosen[these]
        if not left:
            return


def _reached(game: PhasedGame, space: Space, decisions: Indexes) -> Iterator[tuple[int, NDArray[np.bool_]]]:
    """Cells, each with which of these decisions can come up there. An argument may only repeat what the score says."""
    anything = with_mistakes(space.explored.widths, first_options(len(space.explored.widths), len(space.in_play)), 1.0)
    try:
        limits.check_following(space, quickly=True)
        meeting = Meeting(game, space, (anything, anything), either_seat=True)
    except NotSolvableError:
        yield from ((cell, np.ones(len(decisions), bool)) for cell in space.playing.cells.tolist())
        return
    for batch in meeting.batches():
        for cells, times in zip(batch.cells, batch.times, strict=True):
            yield from zip(cells.tolist(), times[decisions].T > 0, strict=True)
