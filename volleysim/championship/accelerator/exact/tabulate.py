"""Makes a strategy of any policy."""

from __future__ import annotations

from dataclasses import replace
from itertools import product
from math import prod

import numpy as np

from volleysim.championship.accelerator.exact import solver
from volleysim.championship.accelerator.exact.positions import check_size
from volleysim.championship.accelerator.tables.functions import tabulated
from volleysim.championship.accelerator.tables.numbering import HOLD, Cases, cases_of
from volleysim.championship.accelerator.tables.strategy import SeatChoices, Strategy, presented
from volleysim.championship.policies import Habit, Never, habit_of
from volleysim.championship.rules import Championship
from volleysim.core.errors import NotSolvableError, PolicyError
from volleysim.core.policy import TIE, Function, Optimal, Policy, Random, Tabulated, apart_from_mistakes, not_for
from volleysim.core.race import Race

#: The most choices that a heuristic's table may hold.
MAX_CHOICES = 200_000_000
#: The most scores, from the start to the target, that a chain may pass through.
MAX_SCORES = 750_000
#: Deuce has about this many positions for each pair of hands, times `win_by` cubed. So many in all take seconds.
_DEUCE_POSITIONS, _QUICK_POSITIONS = 30, 150_000


def strategy_of(rules: Championship, policy: Policy, progress: bool | None = None) -> Strategy:
    base, rate = apart_from_mistakes(policy)
    strategy = _without_mistakes(rules, base, progress)
    return replace(strategy, noise=rate + (1 - rate) * strategy.noise) if rate else strategy


def check_limits(rules: Championship, policy: Policy, exact: bool | str = False) -> None:
    """Refuse at once what would be refused after some work: `policy`'s tables and, if `exact`, its chain.

    `exact="quickly"` also refuses a chain that would take minutes.
    """
    base, cases = apart_from_mistakes(policy)[0], cases_of(rules)
    if exact or base == Optimal():
        check_size(cases)
    if exact and (scores := prod(Race.of(rules).target - score for score in rules.start)) > MAX_SCORES:
        raise NotSolvableError(
            f"a set can pass through {scores:,} scores, and exact results stop at {MAX_SCORES:,} (the limit).",
            advice="Lower the target, or use simulate.",
        )
    # The heuristics spend their cards early in deuce. A policy that keeps them has every part of both hands to follow.
    pairs = 2 ** sum(int(hands.sizes.max()) for hands in cases.hands)
    keeps_cards = isinstance(base, Optimal | Function | Tabulated) and not cases.refreshes and rules.win_by > 1
    if exact == "quickly" and keeps_cards and pairs * _DEUCE_POSITIONS * rules.win_by**3 > _QUICK_POSITIONS:
        raise NotSolvableError(
            f"with cards in hand and win_by={rules.win_by}, deuce would take minutes to follow to its end.",
            advice='Use simulate, or insist with the method "exact".',
        )


def _without_mistakes(rules: Championship, policy: Policy, progress: bool | None) -> Strategy:
    cases = cases_of(rules)
    match policy:
        case Optimal():
            return solver.optimal(rules)
        case Function():
            return tabulated(cases, policy, progress)
        case Tabulated(table=Strategy()):
            return _fitted(cases, policy)
        case Random():
            return replace(strategy_of(rules, Never()), noise=1.0)
    if habit := habit_of(rules, policy):
        return _heuristic(cases, policy, habit)
    raise not_for(rules, policy)


def _heuristic(cases: Cases, policy: Policy, habit: Habit) -> Strategy:
    gains, margins = np.zeros((cases.cell_count, cases.width)), habit.margins
    for stage, origin in cases.origin.items():
        for value, (number, play) in product(cases.values(stage.roll), enumerate(cases.plays[stage.roll], 1)):
            gains[origin + value, number] = habit.gain(stage, value, play)
    leader = np.maximum(*np.indices((len(margins),) * 2))
    # Margins that no gain lies between make the same choices.
    steps = np.unique(gains[gains > 0])
    _, firsts, phase = np.unique(np.searchsorted(steps, np.add(margins, TIE)), return_index=True, return_inverse=True)
    bars = np.add(margins, TIE)[firsts]
    tables, picks = [], []
    for seat, hands in enumerate(cases.hands[: 1 if cases.alike else 2]):
        if (size := len(bars) * len(hands) * cases.cell_count) > MAX_CHOICES:
            raise PolicyError(
                f'policy "{policy.name}" needs a table of {size:,} choices under these rules; '
                f"the limit is {MAX_CHOICES:,}.",
                advice="Lower target or hand_size.",
            )
        rows = np.zeros((len(bars), len(hands), cases.cell_count), np.uint8)
        for stage, numbers, holders in cases.decisions(seat):
            offered = gains[cases.cells(stage), numbers]
            best = offered.max(axis=1)
            choices = np.take(numbers, np.argmax(offered >= best[:, None] - TIE, axis=1))
            rows[:, holders, cases.cells(stage)] = np.where(best > bars[:, None, None], choices, HOLD)
        row_of = np.arange(len(bars) * len(hands), dtype=np.int32).reshape(len(bars), len(hands), 1)
        tables.append(SeatChoices(phase[leader].astype(np.int32), row_of, rows.reshape(-1, cases.cell_count)))
        if habit.strength is None or len(hands.openings) == 1:
            picks.append(np.full(len(hands.openings), 1 / len(hands.openings)))
        else:
            picks.append(solver.first_best(hands.holds[hands.openings] @ [*map(habit.strength, cases.skills)]))
    return Strategy((tables[0], tables[-1]), (picks[0], picks[-1]), np.eye(cases.width), reads_score=len(margins) > 1)


def _fitted(cases: Cases, policy: Tabulated) -> Strategy:
    strategy: Strategy = policy.table
    if policy.game != cases.rules:
        made_for = presented(cases_of(policy.game), strategy.reads_score)
        for fields, shape in presented(cases, strategy.reads_score).items():
            if shape != made_for[fields]:
                raise PolicyError(
                    f'the table "{policy.name}" does not fit these rules: it was made for other {fields}.',
                    advice="Make it again for these rules, or pass the policy that it came from.",
                )
    return strategy
