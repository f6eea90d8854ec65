"""Optimal play: the solution, the pick, best responses, and the worth of each option."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from volleysim.championship.accelerator.exact.induction import Induction
from volleysim.championship.accelerator.exact.positions import check_size
from volleysim.championship.accelerator.exact.refreshing import set_chances
from volleysim.championship.accelerator.tables.numbering import Cases, cases_of
from volleysim.championship.accelerator.tables.strategy import SeatChoices, Strategy
from volleysim.championship.rolls import Stage
from volleysim.championship.rules import Championship
from volleysim.championship.view import ChampionshipView, Hand, spell
from volleysim.core.errors import NotSolvableError
from volleysim.core.policy import TIE
from volleysim.core.solution import Solution
from volleysim.core.zerosum import Equilibrium, equilibrium

#: Solutions with up to this many positions are small enough to keep many of.
_SMALL = 200_000


@dataclass(frozen=True, eq=False)
class Solved:
    cases: Cases
    #: The first seat's chance to win. Axes: first score, second score, server, first hand, second hand.
    values: NDArray[np.float64]
    #: By seat.
    tables: dict[int, SeatChoices]

    def draft(self, start: tuple[int, int]) -> NDArray[np.float64]:
        """The first seat's chance, by the two opening hands."""
        return self.values[*start, 0][np.ix_(*(hands.openings for hands in self.cases.hands))]  # type: ignore[no-any-return]

    def chance(self, score: tuple[int, int], server: int, hands: Sequence[Hand]) -> float:
        if self.cases.race.is_over(*score):
            return float(score[0] > score[1])
        numbers = (self.cases.hands[seat].number[hand] for seat, hand in enumerate(hands))
        return float(self.values[*self.cases.race.folded(*score), server, *numbers])


def solved(rules: Championship) -> Solved:
    """Both seats' best play from every position. The latest solutions are kept."""
    cases = cases_of(rules)
    small = cases.score_count**2 * len(cases.hands[0]) * len(cases.hands[1]) <= _SMALL
    return (_kept_small if small else _kept_large)(rules.replace(start=(0, 0)) if any(rules.start) else rules)


def solve_afresh(rules: Championship, fixed: dict[int, Strategy] | None = None) -> Solved:
    cases = cases_of(rules)
    check_size(cases)
    # If spent cards come back and no seat looks at the score, all rallies are alike.
    alike = cases.refreshes and all(strategy.tables[seat].phases.size == 1 for seat, strategy in (fixed or {}).items())
    induction = Induction(cases_of(rules.replace(target=1, win_by=1, start=(0, 0))) if alike else cases, fixed)
    tables, values = induction.run(), induction.values
    if cases.refreshes:
        values = set_chances(cases, values[:1, :1] if alike else values)
    return Solved(cases, values.reshape(*values.shape[:3], *map(len, cases.hands)), tables)


_kept_small, _kept_large = lru_cache(maxsize=32)(solve_afresh), lru_cache(maxsize=1)(solve_afresh)


@lru_cache(maxsize=32)
def pick(rules: Championship) -> Equilibrium:
    return equilibrium(solved(rules).draft(rules.start))


def optimal(rules: Championship) -> Strategy:
    best, (_, *picks) = solved(rules), pick(rules)
    return Strategy((best.tables[0], best.tables[1]), tuple(picks), np.eye(best.cases.width), reads_score=True)


def solution(rules: Championship) -> Solution:
    best, (value, rows, columns) = solved(rules), pick(rules)
    cases, (first, second) = best.cases, best.cases.hands
    opening = best.values[:-1, :-1, 0][:, :, first.openings[:, None], second.openings]
    by_score = np.where(cases.in_play, opening @ columns @ rows, np.nan)
    picks = {
        spell(first.names[hand]): (float(row), float(column))
        for hand, row, column in zip(first.openings, rows, columns, strict=True)
        if len(rows) > 1 and (row or column)
    }
    side = "the first seat, about to serve" + (" with no card played yet" if cases.width > 1 else "")
    return Solution(rules, value, by_score, side, picks)


def best_response(rules: Championship, opponent: Strategy) -> Strategy:
    cases = cases_of(rules)
    first = solve_afresh(rules, {1: opponent})
    if opponent.tables[0] is opponent.tables[1]:
        # The opponent plays alike from both seats, so the second seat's problem is the first's, seen across the table.
        second = Solved(cases, 1 - first.values.transpose(1, 0, 2, 4, 3)[:, :, ::-1], {1: first.tables[0]})
    else:
        second = solve_afresh(rules, {0: opponent})
    if cases.refreshes and any(map(_pays_to_lose, (first, second))):
        raise NotSolvableError(
            'against this policy it can pay to lose a rally, which the solver for refresh="rally" never tries.',
            advice="Use simulate to try policies against it.",
        )
    worth = first.draft(rules.start) @ opponent.pick_chances(1), -opponent.pick_chances(0) @ second.draft(rules.start)
    picks = tuple(map(first_best, worth))
    return Strategy((first.tables[0], second.tables[1]), picks, np.eye(cases.width), reads_score=True)


def _pays_to_lose(best: Solved) -> bool:
    first, second = np.nonzero(best.cases.in_play)
    won, lost = (best.cases.race.folded(first + 1 - winner, second + winner) for winner in range(2))
    gains = best.values[*won, 0] - best.values[*lost, 1]
    return bool(gains[:, *np.ix_(*(hands.openings for hands in best.cases.hands))].min() < -TIE)


def first_best(worth: NDArray[np.float64]) -> NDArray[np.float64]:
    """A mix that always takes the first option that is as good as the best."""
    return 1.0 * (np.arange(len(worth)) == np.argmax(worth >= worth.max() - TIE))  # type: ignore[no-any-return]


def option_win_chances(rules: Championship, view: ChampionshipView) -> list[float]:
    """The deciding side's chance to win after each option. On the pick, the other side picks by the equilibrium."""
    score = cases_of(rules).race.folded(view.score, view.other_score)
    if view.roll == "pick":
        draft = solved(rules).draft(score if view.serves_first else (score[1], score[0]))
        _, rows, columns = equilibrium(draft)
        return list((draft @ columns if view.serves_first else 1 - rows @ draft).tolist())

    # Seats make no difference once the set is on, so the deciding side takes the first. Only these two hands matter,
    # but the other cards stay in the cases, since one that is spent may have led to this value or these skips.
    held = view.hand, view.other_hand
    cases, values = Cases(rules, held), solved(rules.replace(hands=held)).values
    induction = Induction(cases, values=values.reshape(*values.shape[:3], -1).copy())
    chances = induction.option_values(score, cases.origin[Stage(view.roll, view.skips)] + (view.value or 0))
    if not cases.refreshes:
        return chances
    # Those were the chances to win the rally. The set goes on with the hands as they were picked.
    picked = getattr(view, "picked", None) or held
    best = solved(rules.replace(hands=picked))
    won, lost = (best.chance((score[0] + 1 - winner, score[1] + winner), winner, picked) for winner in range(2))
    return [lost + chance * (won - lost) for chance in chances]
