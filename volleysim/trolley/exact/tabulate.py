"""Turning any policy into a `Strategy`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from math import comb, prod
from typing import TYPE_CHECKING

import numpy as np

from volleysim.core.errors import PolicyError
from volleysim.core.policy import Function, Greedy, Mistakes, Optimal, Policy, Random, Tabulated, not_for
from volleysim.core.progress import Progress
from volleysim.core.tabulation import MAX_CALLS, Choice, Explorer, Mixes
from volleysim.trolley.exact import solver
from volleysim.trolley.exact.odds import odds_of
from volleysim.trolley.match import TrolleyView, keeps
from volleysim.trolley.policies import Rulebook, Safe, Stay, rulebook_defense, rulebook_offense
from volleysim.trolley.scoring import Hand, Volley
from volleysim.trolley.tables.numbering import tables_of
from volleysim.trolley.tables.strategy import Role, Strategy

if TYPE_CHECKING:
    from volleysim.trolley.rules import Trolley


def strategy_of(game: Trolley, policy: Policy, progress: bool | None = None) -> Strategy:
    if isinstance(policy, Mistakes):
        base = strategy_of(game, policy.base, progress)
        return replace(base, mistakes=1 - (1 - base.mistakes) * (1 - policy.rate))
    if isinstance(policy, Function):
        return _tabulated(game, policy, progress)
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
    if table.reads_score and (table.solved or policy.game.target < game.target):
        fields.append("target")
    for field in fields:
        made_for, here = getattr(policy.game, field), getattr(game, field)
        if made_for != here:
            raise PolicyError(
                f'policy "{policy.name}" is a table for {field}={made_for}, but these rules have {field}={here}. '
                "Make it again for these rules."
            )
    offense, defense = (
        Role(role.layer_at[: game.target, : game.target], role.layers) for role in (table.offense, table.defense)
    )
    return replace(table, offense=offense, defense=defense)


@lru_cache(maxsize=16)
def _heuristic(rules: Volley, policy: Policy) -> Strategy:
    """A built-in that does not look at the score."""
    if isinstance(policy, Stay):
        return _by_hand(rules, lambda dice: 0)
    if isinstance(policy, Random):
        return _by_hand(rules, _coin_flips)
    if isinstance(policy, Rulebook):
        return _rulebook(rules)
    odds = odds_of(rules)
    gains = odds.tables.gains.astype(np.float64)
    keep_values = odds.keep_values(np.minimum(gains, 1) if isinstance(policy, Safe) else gains)
    defense, values = odds.best_defense(keep_values)
    if isinstance(policy, Greedy):
        # Whole hands are the first keeps, so these rows have defense standing pat.
        values = np.ascontiguousarray(keep_values[: len(odds.tables.defense.hands)].T)
    return Strategy.pure(Role.of(odds.best_offense(values).choices), Role.of(defense.choices), odds.tables.width)


def _coin_flips(dice: Hand) -> Choice:
    """The chance of each keep when every die is kept on a coin flip."""
    counts = Counter(dice)
    ways = (prod(comb(count, keep.count(face)) for face, count in counts.items()) for keep in keeps(dice))
    return tuple(way / 2 ** len(dice) for way in ways)


def _by_hand(rules: Volley, choose: Callable[[Hand], Choice]) -> Strategy:
    """A strategy that looks only at its own dice."""
    tables = tables_of(rules)
    mixes = Mixes(tables.width)
    attack, guard = (
        np.array([mixes.number(choose(hand)) for hand in side.hands]) for side in (tables.offense, tables.defense)
    )
    offense = np.repeat(attack[:, None], len(guard), axis=1)
    return Strategy(Role.of(offense), Role.of(np.tile(guard, (len(tables.offense.keeps), 1))), mixes.chances())


def _rulebook(rules: Volley) -> Strategy:
    tables = tables_of(rules)
    attack, guards = tables.offense, tables.defense.hands
    offense = [[keeps(dice).index(rulebook_offense(rules, dice, guard)) for guard in guards] for dice in attack.hands]
    defense = [[keeps(dice).index(rulebook_defense(dice, kept)) for dice in guards] for kept in attack.keeps]
    return Strategy.pure(Role.of(np.array(offense)), Role.of(np.array(defense)), tables.width)


def _tabulated(game: Trolley, policy: Function, progress: bool | None) -> Strategy:
    tables = tables_of(game._volley())
    explorer, mixes, guards = Explorer(policy, TrolleyView), Mixes(tables.width), tables.defense.hands
    scores = {"score": range(game.target), "other_score": range(game.target)}
    rows = {"offense": tables.offense.hands, "defense": tables.offense.keeps}
    cases = sum(map(len, rows.values())) * len(guards)
    roles, everywhere = [], slice(None)
    with Progress(progress, cases, f"Tabulating {policy.name}", "positions") as bar:
        for role, attacks in rows.items():
            # A score's axis is opened up only once the function reads that score.
            choices = np.zeros((1, 1, len(attacks), len(guards)), np.uint32)
            for row, attack in enumerate(attacks):
                for column, guard in enumerate(guards):
                    dice, other_dice = (attack, guard) if role == "offense" else (guard, attack)
                    known = {"role": role, "dice": dice, "other_dice": other_dice, "options": keeps(dice)}
                    for read, choice in explorer.explore(known, scores):
                        for axis, name in enumerate(scores) if read else ():
                            if name in read and choices.shape[axis] < game.target:
                                if cases * game.target * choices.shape[1 - axis] > MAX_CALLS:
                                    raise explorer.too_many_cases()
                                choices = np.repeat(choices, game.target, axis)
                        at = read.get("score", everywhere), read.get("other_score", everywhere), row, column
                        choices[at] = mixes.number(choice)
                bar.advance(len(guards))
            roles.append(Role.of(choices))
    return Strategy(roles[0], roles[1], mixes.chances())
