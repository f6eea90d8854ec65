"""A set as a race of separate rallies, for rules under which spent cards come back."""

from __future__ import annotations

import numpy as np

from volleysim.championship.accelerator.exact.sweeps import Floats
from volleysim.championship.accelerator.tables.numbering import Cases


def set_chances(cases: Cases, rallies: Floats) -> Floats:
    """The first seat's chance to win the set, from its chance p to win each rally.

        V(score, server) = p V(score + its point, first seat serves) + (1 - p) V(score + the other's, second serves)

    Axes of both: first score, second score, server, the pair of hands as picked.
    """
    race, size = cases.race, cases.score_count + 1
    rallies = np.broadcast_to(rallies, (size, size, *rallies.shape[2:]))
    values: Floats = np.greater.outer(np.arange(size), np.arange(size))[:, :, None, None] * np.ones(rallies.shape)
    scores = np.argwhere(cases.in_play)
    in_deuce = (scores.min(axis=1) == race.target - 1) & (race.win_by > 1)
    _solve_deuce(cases, [(first, second) for first, second in scores[in_deuce].tolist()], rallies, values)
    for total in range(scores.sum(axis=1).max(), -1, -1):
        first, second = scores[~in_deuce & (scores.sum(axis=1) == total)].T
        won, lost = values[first + 1, second, :1], values[first, second + 1, 1:]
        values[first, second] = lost + rallies[first, second] * (won - lost)
    return values


def _solve_deuce(cases: Cases, scores: list[tuple[int, int]], rallies: Floats, values: Floats) -> None:
    """These scores come round again, so their equations are solved together, for each pair of hands."""
    states = [(*score, server) for score in scores for server in range(2)]
    equations = np.tile(np.eye(len(states)), (values.shape[-1], 1, 1))
    known = np.zeros((*equations.shape[:2], 1))
    for at, (first, second, server) in enumerate(states):
        for winner, chance in enumerate((rallies[first, second, server], 1 - rallies[first, second, server])):
            after = (*cases.race.folded(first + 1 - winner, second + winner), winner)
            if after in states:
                equations[:, at, states.index(after)] -= chance
            else:
                known[:, at, 0] += chance * values[after]
    for state, value in zip(states, np.linalg.solve(equations, known)[:, :, 0].T, strict=True):
        values[state] = value
