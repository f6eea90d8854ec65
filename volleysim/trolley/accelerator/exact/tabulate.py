"""Turning any policy into a `Strategy`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import numpy as np

from volleysim.core.errors import PolicyError
from volleysim.core.policy import Function, Optimal, Policy, Random, Tabulated, apart_from_mistakes, not_for
from volleysim.core.race import Race
from volleysim.core.tabulation import Choice, Mixes
from volleysim.trolley.accelerator.exact import solver
from volleysim.trolley.accelerator.exact.odds import odds_of
from volleysim.trolley.accelerator.tables.functions import tabulated
from volleysim.trolley.accelerator.tables.numbering import tables_of
from volleysim.trolley.accelerator.tables.strategy import RolePlay, Strategy
from volleysim.trolley.policies import GOALS, Rulebook, Stay, coin_flips, rulebook_defense, rulebook_offense
from volleysim.trolley.rules import Trolley
from volleysim.trolley.scoring import Hand, Volley
from volleysim.trolley.view import keeps


def strategy_of(game: Trolley, policy: Policy, progress: bool | None = None) -> Strategy:
    base, rate = apart_from_mistakes(policy)
    strategy = _without_mistakes(game, base, progress)
    return replace(strategy, mistakes=1 - (1 - strategy.mistakes) * (1 - rate)) if rate else strategy


def _without_mistakes(game: Trolley, policy: Policy, progress: bool | None) -> Strategy:
    if isinstance(policy, Function):
        return tabulated(tables_of(game._volley()), Race.of(game).target, policy, progress)
    if isinstance(policy, Tabulated) and isinstance(policy.table, Strategy):
        return _fitted(game, policy)
    if isinstance(policy, Optimal):
        return solver.optimal(game, progress)
    if policy not in game.built_ins:
        raise not_for(game, policy)
    return _heuristic(game._volley(), policy)


def _fitted(game: Trolley, policy: Tabulated) -> Strategy:
    """A table that was made for other rules, if it holds every case of these."""
    table: Strategy = policy.table
    fields = ["offense_dice", "defense_dice", "sides"]
    if table.reads_score and (table.solved or Race.of(policy.game).target < Race.of(game).target):
        fields.append("target")
    for field in fields:
        made_for, here = getattr(policy.game, field), getattr(game, field)
        if made_for != here:
            raise PolicyError(
                f'policy "{policy.name}" is a table for {field}={made_for}, but these rules have {field}={here}.',
                advice="Make it again for these rules.",
            )
    offense, defense = (
        RolePlay(role.layer_at[: game.target, : game.target], role.layers) for role in (table.offense, table.defense)
    )
    return replace(table, offense=offense, defense=defense)


@lru_cache(maxsize=16)
def _heuristic(rules: Volley, policy: Policy) -> Strategy:
    """A built-in that does not look at the score."""
    if isinstance(policy, Stay):
        return _by_hand(rules, lambda dice: 0)
    if isinstance(policy, Random):
        return _by_hand(rules, coin_flips)
    if isinstance(policy, Rulebook):
        return _rulebook(rules)
    odds, goal = odds_of(rules), GOALS[policy]
    gains = odds.tables.gains
    keep_values = odds.keep_values(np.asarray(goal.worth(gains, 0 * gains), np.float64))
    defense, values = odds.best_defense(keep_values)
    if goal.against_first_options:
        # Whole hands are the first keeps, so these rows have defense standing pat.
        values = np.ascontiguousarray(keep_values[: len(odds.tables.defense.hands)].T)
    return Strategy.pure(
        RolePlay.of(odds.best_offense(values).choices), RolePlay.of(defense.choices), odds.tables.width
    )


def _by_hand(rules: Volley, choose: Callable[[Hand], Choice]) -> Strategy:
    """A strategy that looks only at its own dice."""
    tables = tables_of(rules)
    mixes = Mixes(tables.width)
    attack, guard = (
        np.array([mixes.number(choose(hand)) for hand in side.hands]) for side in (tables.offense, tables.defense)
    )
    offense = np.repeat(attack[:, None], len(guard), axis=1)
    return Strategy(RolePlay.of(offense), RolePlay.of(np.tile(guard, (len(tables.offense.keeps), 1))), mixes.chances())


def _rulebook(rules: Volley) -> Strategy:
    tables = tables_of(rules)
    attack, guards = tables.offense, tables.defense.hands
    offense = [[keeps(dice).index(rulebook_offense(rules, dice, guard)) for guard in guards] for dice in attack.hands]
    defense = [[keeps(dice).index(rulebook_defense(dice, kept)) for dice in guards] for kept in attack.keeps]
    return Strategy.pure(RolePlay.of(np.array(offense)), RolePlay.of(np.array(defense)), tables.width)
