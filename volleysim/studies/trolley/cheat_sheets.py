"""A few rules that fit on a card, found from the solution."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from volleysim.core.errors import NotSolvableError
from volleysim.core.estimates import figure
from volleysim.core.policy import Tabulated
from volleysim.derived.accelerating import Accelerator
from volleysim.engines import engine_of
from volleysim.running.exact import evaluate, exploitability
from volleysim.studies.trolley.habits import Die, traits
from volleysim.trolley.accelerator.exact.odds import odds_of
from volleysim.trolley.accelerator.exact.solver import outcome_worth
from volleysim.trolley.accelerator.tables.numbering import tables_of
from volleysim.trolley.accelerator.tables.strategy import Role, Strategy
from volleysim.trolley.rules import Trolley, checked_trolley
from volleysim.trolley.scoring import Hand
from volleysim.trolley.view import keeps

MAX_RULES = 10
MAX_POSITIONS = 200_000
#: A rule must save this share of what the shortest sheet loses, or it is not worth learning.
_WORTHWHILE = 0.004

Masks = NDArray[np.uint8]


@dataclass(frozen=True, eq=False, repr=False)
class CheatSheet(Tabulated):
    """Rules to apply to each die in turn: the first that fits decides. It is a policy like any other."""

    offense: tuple[str, ...]
    defense: tuple[str, ...]
    #: How far below 1/2 its exact chance against `optimal` is, over both seats.
    loss: float
    exploitability: float

    @property
    def rules(self) -> tuple[str, ...]:
        return (*(f"Offense: {rule}" for rule in self.offense), *(f"Defense: {rule}" for rule in self.defense))

    def __repr__(self) -> str:
        lines = ["Look at each of your dice as they were rolled. The first rule that fits it decides."]
        for role, rules in ("offense", self.offense), ("defense", self.defense):
            lines += [f"On {role}:", *(f"  {number}. {rule}" for number, rule in enumerate(rules, 1))]
        return "\n".join(
            [*lines, f"Played this way, you win {figure(0.5 - self.loss, '.1%')} of matches against optimal play."]
        )


def cheat_sheet(game: Trolley) -> CheatSheet:
    """At most ten plain rules for the two roles together that come close to optimal play in this game."""
    game = checked_trolley(game)
    if not isinstance(engine_of(game.replace(win_by=1)), Accelerator):
        raise NotSolvableError(
            "a cheat sheet's words describe the published volley, and these rules play it another way.",
            advice="Use advise for a position.",
        )
    tables = tables_of(game._volley())
    if (positions := len(tables.offense.keeps) * len(tables.defense.hands)) > MAX_POSITIONS:
        raise NotSolvableError(
            f"these dice make {positions:,} positions; a cheat sheet can weigh {MAX_POSITIONS:,} (the limit). "
            "Use fewer dice or sides, or simulate a policy of your own."
        )
    sheets = _sheets(game.replace(win_by=1))
    least_saving = _WORTHWHILE * sum(sheet.cost for sheet in sheets)
    # Each role's closing "any other die" rule counts toward the ten.
    while sum(len(sheet.rules) + 1 for sheet in sheets) < MAX_RULES:
        longer = [sheet.with_one_more() for sheet in sheets]
        savings = [sheet.cost - new.cost for sheet, new in zip(sheets, longer, strict=True)]
        role = int(np.argmax(savings))
        if savings[role] <= least_saving:
            break
        sheets[role] = longer[role]

    offense, defense = (Role.of(sheet.options().reshape(-1, len(tables.defense.hands))) for sheet in sheets)
    policy = Tabulated("cheat_sheet", game, Strategy.pure(offense, defense, tables.width))
    loss = max(0.5 - evaluate(game, policy, "optimal", swap_seats=True).win_rate.value, 0.0)
    attack, guard = (sheet.sentences() for sheet in sheets)
    return CheatSheet(policy.label, game, policy.table, attack, guard, loss, exploitability(game, policy))


class _Positions:
    """One role's positions, what each choice costs in them, and every condition that a rule may have.

    A set of dice in a position is a bit mask, so a condition is one mask for each kind of position.
    """

    def __init__(self, game: Trolley, role: str, pairs: list[tuple[Hand, Hand]], costs: NDArray[np.float64]) -> None:
        count = len(pairs[0][0])
        self.every_die = np.uint8((1 << count) - 1)
        by_hand = {own: _options_by_mask(own) for own in {own for own, _ in pairs}}
        #: Axes: position, mask of the dice kept.
        self.options = np.array([by_hand[own] for own, _ in pairs])
        dice = [Die(face, own[:at].count(face), own, other) for own, other in pairs for at, face in enumerate(own)]
        vocabulary = traits(game._volley(), role)
        holds = np.array([[trait.holds(die) for die in dice] for trait in vocabulary]).reshape(-1, len(pairs), count)
        # Positions that no trait tells apart are of one kind, and are weighed together.
        by_kind, kinds = np.unique(np.packbits(holds, axis=2, bitorder="little")[..., 0], axis=1, return_inverse=True)
        self.kinds = kinds.ravel()
        #: Axes: kind, mask of the dice kept.
        self.costs = np.zeros((by_kind.shape[1], 1 << count))
        np.add.at(self.costs, self.kinds, np.take_along_axis(costs, self.options, axis=1))
        simple = []
        for trait, masks in zip(vocabulary, by_kind, strict=True):
            simple += [(trait.yes, masks), (trait.no, masks ^ self.every_die)]
        paired = [(f"{one} and {other}", left & right) for (one, left), (other, right) in combinations(simple, 2)]
        # Of conditions that mean the same, the first is the simplest.
        distinct = {masks.tobytes(): (words, masks) for words, masks in reversed(simple + paired) if masks.any()}
        self.words, conditions = zip(*sorted(distinct.values(), key=lambda found: len(found[0])), strict=True)
        self.conditions = np.array(conditions)

    def cost(self, kept: Masks) -> Any:
        return self.costs.ravel()[np.arange(len(self.costs)) * self.costs.shape[1] + kept].sum(axis=-1)


class _Rule(NamedTuple):
    condition: int
    keep: bool


@dataclass(frozen=True)
class _Sheet:
    positions: _Positions
    rules: tuple[_Rule, ...]
    keep_the_rest: bool

    @property
    def cost(self) -> float:
        return float(self.positions.cost(self._kept()))

    def with_one_more(self) -> _Sheet:
        """The best insertion, and then each rule chosen again until nothing improves."""
        best = self._best_insertion()
        while True:
            without = (best.rules[:at] + best.rules[at + 1 :] for at in range(len(best.rules)))
            retried = (_Sheet(self.positions, rules, self.keep_the_rest)._best_insertion() for rules in without)
            better = min(retried, key=lambda sheet: sheet.cost)
            if better.cost >= best.cost * (1 - 1e-6):
                return best
            best = better

    def _best_insertion(self) -> _Sheet:
        kept, undecided = self._kept(), np.full(len(self.positions.costs), self.positions.every_die)
        found = []
        for at in range(len(self.rules) + 1):
            for keep in False, True:
                open_to_change = undecided & (~kept if keep else kept)
                moved = np.flatnonzero(open_to_change)
                flipped = kept[moved] ^ (self.positions.conditions[:, moved] & open_to_change[moved])
                changes = (
                    self.positions.costs[moved, flipped].sum(axis=1) - self.positions.costs[moved, kept[moved]].sum()
                )
                condition = int(np.argmax(changes <= changes.min() + 1e-15))
                found.append((changes[condition], at, _Rule(condition, keep)))
            if at < len(self.rules):
                undecided &= ~self.positions.conditions[self.rules[at].condition]
        _, at, rule = min(found)
        return _Sheet(self.positions, (*self.rules[:at], rule, *self.rules[at:]), self.keep_the_rest)

    def _kept(self) -> Masks:
        kept = np.full(len(self.positions.costs), self.positions.every_die * self.keep_the_rest, np.uint8)
        for condition, keep in reversed(self.rules):
            masks = self.positions.conditions[condition]
            kept = kept | masks if keep else kept & ~masks
        return kept

    def options(self) -> NDArray[np.int64]:
        options = self.positions.options
        chosen: NDArray[np.int64] = options[np.arange(len(options)), self._kept()[self.positions.kinds]]
        return chosen

    def sentences(self) -> tuple[str, ...]:
        verbs = {True: "Keep", False: "Re-roll"}
        rules = [f"{verbs[keep]} a die that {self.positions.words[condition]}." for condition, keep in self.rules]
        return (*rules, f"{verbs[self.keep_the_rest]} {'any other' if rules else 'every'} die.")


def _options_by_mask(hand: Hand) -> list[int]:
    kept = (tuple(face for at, face in enumerate(hand) if mask >> at & 1) for mask in range(1 << len(hand)))
    return [keeps(hand).index(keep) for keep in kept]


def _sheets(game: Trolley) -> list[_Sheet]:
    """Each role's best one-rule sheet. A choice costs the win chance that it gives up, times how often it comes up.

    A card cannot follow the score, so outcomes are worth their average over all scores.
    """
    scores = range(0, game.target, 1 + game.target // 50)
    worth = np.mean([outcome_worth(game, score, other) for score in scores for other in scores], axis=0)
    odds = odds_of(game._volley())
    attack, guard, keep_values = odds.tables.offense, odds.tables.defense, odds.keep_values(worth)
    values = odds.best_defense(keep_values)[1]

    # Axes: offense's hand (or keep), defense's hand, option.
    gained, conceded = values[attack.options].transpose(0, 2, 1), keep_values.T[:, guard.options]
    rolled = np.outer(attack.chances, guard.chances)
    best_keeps = np.take_along_axis(attack.options, odds.best_offense(values).choices, axis=1)
    faced = np.zeros(values.shape)
    np.add.at(faced, (best_keeps, np.arange(len(guard.hands))), rolled)
    # An opponent who knows the card can steer into keeps that optimal play avoids, so those count a little too.
    faced = 0.9 * faced + 0.1 * guard.chances / len(faced)
    roles = (
        ("offense", [(a, g) for a in attack.hands for g in guard.hands], rolled, gained),
        ("defense", [(g, a) for a in attack.keeps for g in guard.hands], faced, -conceded),
    )
    sheets = []
    for role, pairs, weights, by_option in roles:
        costs = weights[..., None] * (by_option.max(axis=-1, keepdims=True) - by_option)
        positions = _Positions(game, role, pairs, costs.reshape(len(pairs), -1))
        sheets.append(min((_Sheet(positions, (), keep) for keep in (True, False)), key=lambda sheet: sheet.cost))
    return sheets
