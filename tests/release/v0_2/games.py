"""A user's own code, as it was when release 0.2.0 stored its files. The checkpoints hold digests of it: do not edit."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import ClassVar

from pydantic import Field

import volleysim as vs
from volleysim.core.game import Game, Matchup, Target
from volleysim.core.policy import Mistakes, Policy, Random, not_for


class PairPays(vs.Trolley):
    """A house rule with a field of its own."""

    events = ("defense_pair",)
    pair_points: int = 1

    @vs.phase
    def settle(self, table, offense, defense):
        if defense[0] != defense[1]:
            return super().settle(offense, defense)
        table.count("defense_pair")
        table.end_round(0, self.pair_points)
        table.swap()
        return self.volley()


class Penalties(vs.PhasedGame):
    """A phased game in which best play is a mix."""

    name, length_unit, events = "kept_penalties", "kicks", ("save",)
    target: int = 3
    corner_scores_from: int = 2

    def begin(self):
        return self.kick()

    @vs.phase
    def kick(self, table):
        aims = ("left", "middle", "right")
        aim, dive = table.choose_together(aims, aims)
        on_target = aim == "middle" or table.roll(6)[0] >= self.corner_scores_from
        if aim == dive:
            table.count("save")
        table.end_round(1 if on_target and aim != dive else 0)
        table.swap()
        return self.kick()


def favours_left(view):
    return {"left": 3, "middle": 1} if view.score < view.other_score else "right"


@dataclass(frozen=True)
class Bank(Policy):
    at: int = 10


class Hog(Game):
    """A game that brings its own engine, as the manual's game with hidden cards does."""

    name = "kept_hog"
    title = "Hog"
    length_unit = "turns"
    built_ins: ClassVar = {Random(): "Holds on a coin flip.", Bank(): "Holds at 10."}
    default_policy = "bank"

    target: Target = Field(30, description="Points that win.")

    def event_names(self):
        return ("bust",)

    def play_match(self, players, dice, log):
        score, seat = list(self.start), 0
        while max(score) < self.target:
            total = 0
            while (face := dice.roll(6)[0]) != 1:
                total += face
                view = SimpleNamespace(options=("roll", "hold"), turn_total=total)
                if score[seat] + total >= self.target or players[seat](view) == "hold":
                    score[seat] += total
                    break
            else:
                log.count("bust")
            log.end_step(tuple(score))
            seat = 1 - seat

    def matchup(self, first, second):
        return Seated(self, first, second)


class Seated(Matchup):
    def __init__(self, game, *policies):
        super().__init__(game)
        self.chances = [self.chance_to_hold(policy) for policy in policies]

    def chance_to_hold(self, policy):
        match policy:
            case Random():
                return lambda view: 0.5
            case Bank(at):
                return lambda view: view.turn_total >= at
            case Mistakes(base, rate):
                chance = self.chance_to_hold(base)
                return lambda view: (1 - rate) * chance(view) + rate / 2
        raise not_for(self.game, policy)

    def players(self, *coins):
        def player(chance, coin):
            return lambda view: "hold" if coin.chance() < chance(view) else "roll"

        return tuple(map(player, self.chances, coins))
