"""Pig, as a game outside the package: roll one die until you hold and bank the total, or throw a 1 and lose it.

Run this file to see its balance.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array

import volleysim as vs
from volleysim.core.chain import Chain
from volleysim.core.fields import between
from volleysim.core.game import Game, Matchup
from volleysim.core.policy import Function, Mistakes, Optimal, Policy, Random, Tabulated, not_for
from volleysim.core.solution import Solution
from volleysim.core.tabulation import Explorer, View

OPTIONS = ("roll", "hold")


@dataclass(frozen=True)
class Hold(Policy):
    """Holds once the turn is worth `at` points."""

    at: int = 20


class PigView(View):
    fields = ("options", "score", "other_score", "turn_total")


class Pig(Game):
    name = "pig"
    title = "Pig"
    length_unit = "turns"
    built_ins: ClassVar = {
        Random(): "holds on a coin flip",
        Hold(): "holds at 20",
        Optimal(): "minimax on the chance to win",
    }
    default_policy = "optimal"
    solvable = True

    # A policy's table has target**3 cells, hence the limit.
    target: Annotated[int, between(1, 150)] = Field(100, description="Points that win.")
    sides: Annotated[int, between(2, 20)] = Field(6, description="The die's sides.")

    def event_names(self):
        return ("bust",)

    def play_match(self, players, dice, log):
        score, seat = list(self.start), 0
        while max(score) < self.target:
            score[seat] += self._play_turn(players[seat], score[seat], score[1 - seat], dice, log, log.names[seat])
            log.end_step(tuple(score))
            seat = 1 - seat

    def _play_turn(self, player, score, other_score, dice, log, name):
        """The points that one turn banks."""
        total = 0
        while (face := dice.roll(self.sides)[0]) != 1:
            total += face
            log.say(f"{name} rolls {face}, for {total}.")
            view = PigView(options=OPTIONS, score=score, other_score=other_score, turn_total=total)
            if score + total >= self.target or player(view) == "hold":
                log.say(f"{name} holds.")
                return total
        log.say(f"{name} rolls 1 and is bust.")
        log.count("bust")
        return 0

    def matchup(self, first, second):
        return PigMatchup(self, (hold_chances(self, first), hold_chances(self, second)))

    def prepare(self, policy, progress=None):
        return policy if policy.reusable else self.tabulate(policy)

    def tabulate(self, policy, progress=None):
        return Tabulated(policy.name, self, hold_chances(self, policy))

    def solve(self):
        wins, _ = best_play(self.target, self.sides)
        return Solution(self, float(wins[self.start]), wins, "the side about to roll")


class PigMatchup(Matchup):
    def __init__(self, game, tables):
        super().__init__(game)
        self.tables = tables

    def players(self, first_coins, second_coins):
        def player(table, coins):
            def decide(view):
                chance = table[view.score + view.turn_total, view.score, view.other_score]
                return "hold" if coins.chance() < chance else "roll"

            return decide

        return player(self.tables[0], first_coins), player(self.tables[1], second_coins)

    def chain(self):
        """A state is the seat to roll and both scores, and a step is one turn."""
        size = self.game.target + self.game.sides
        states = np.arange(2 * size * size).reshape(2, size, size)  # Axes: seat to roll, first score, second score.
        busts, sources, targets, chances = np.zeros(states.size), [], [], []
        for seat, table in enumerate(self.tables):
            own_first = states if seat == 0 else states.transpose(0, 2, 1)
            ends = turn_ends(self.game, table)
            banked, score, other = np.nonzero(ends)
            sources.append(own_first[seat, score, other])
            targets.append(own_first[1 - seat, banked, other])
            chances.append(ends[banked, score, other])
            busts[sources[-1][banked == score]] = chances[-1][banked == score]
        steps = csr_array((np.hstack(chances), (np.hstack(sources), np.hstack(targets))), shape=(states.size,) * 2)
        start = 1.0 * (states == states[0, *self.game.start]).ravel()
        return Chain(start, np.indices(states.shape)[1:].reshape(2, -1).T, steps, busts[:, None])


def hold_chances(game, policy):
    """A policy's chance to hold. Axes: the score that holding would reach, the score, the other score."""
    shape = (game.target,) * 3
    match policy:
        case Random():
            return np.broadcast_to(0.5, shape)
        case Hold(at):
            reach, score, _ = np.indices(shape, sparse=True)
            return np.broadcast_to(reach - score >= at, shape)
        case Optimal():
            return best_play(game.target, game.sides)[1]
        case Mistakes(base, rate):
            return (1 - rate) * hold_chances(game, base) + rate / 2
        case Tabulated(game=Pig(), table=table):
            if len(table) < game.target:
                raise vs.PolicyError(f'"{policy.name}" was tabulated for a target of {len(table)} at most.')
            return table[: game.target, : game.target, : game.target]
        case Function():
            return ask_everywhere(game, policy)
    raise not_for(game, policy)


def ask_everywhere(game, function):
    table, explorer = np.zeros((game.target,) * 3), Explorer(function, PigView)
    for score in range(game.target):
        for reach in range(score + 2, game.target):
            known = {"options": OPTIONS, "score": score, "turn_total": reach - score}
            for case, choice in explorer.explore(known, {"other_score": range(game.target)}):
                chance = choice if isinstance(choice, int) else choice[1]
                table[reach, score, case.get("other_score", slice(None))] = chance
    return table


def turn_ends(game, table):
    """The chance of each score after a turn. Axes: that score, the score before, the other score."""
    target, sides = game.target, game.sides
    mass = np.zeros((target + sides, target, target))
    bust = np.zeros((target, target))
    for reach in range(target):
        rolling = mass[reach] * (1.0 - table[reach])
        mass[reach] *= table[reach]
        rolling[reach] = 1  # A turn opens with a roll.
        bust += rolling / sides
        mass[reach + 2 : reach + sides + 1] += rolling / sides
    mass[range(target), range(target)] = bust
    return mass


@lru_cache(maxsize=8)
def best_play(target, sides):
    """The chance to win of the side about to roll, by both scores, and the optimal table. By value iteration on

    wins[score, other] = roll(score), where
    roll(reach) = (1 - wins[other, score] + sum of best(reach + face) for the faces above 1) / sides,
    best(reach) = 1 at the target, or else max(roll(reach), 1 - wins[other, reach]).
    """
    wins, change = np.full((target, target), 0.5), 1.0
    best, holds = np.ones((target + sides, target, target)), np.zeros((target,) * 3, bool)
    while change > 1e-14:
        handed_over = 1 - wins.T.copy()
        for reach in reversed(range(target)):
            scores = slice(reach + 1)
            roll = (handed_over[scores] + best[reach + 2 : reach + sides + 1, scores].sum(axis=0)) / sides
            holds[reach, scores] = handed_over[reach] > roll + 1e-12
            best[reach, scores] = np.maximum(roll, handed_over[reach])
            wins[reach] = roll[reach]
        change = np.abs(1 - wins.T - handed_over).max()
    return wins, holds


if __name__ == "__main__":
    print(vs.solve(Pig()))
    print(vs.balance(Pig()))
