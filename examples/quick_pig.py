"""Pig with an engine of its own, as a game with hidden cards must be written."""

from dataclasses import dataclass
from types import SimpleNamespace
from typing import ClassVar

from pydantic import Field

from volleysim.core.game import Game, Matchup, Target
from volleysim.core.policy import Mistakes, Policy, Random, not_for


@dataclass(frozen=True)
class Hold(Policy):
    at: int = 20


class QuickPig(Game):
    name = "quick_pig"
    title = "Pig"
    length_unit = "turns"
    built_ins: ClassVar = {Random(): "Holds on a coin flip.", Hold(): "Holds at 20."}
    default_policy = "hold"

    target: Target = Field(100, description="Points that win.")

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
                    log.say(f"{log.names[seat]} banks {total}.")
                    break
            else:
                log.say(f"{log.names[seat]} is bust.")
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
            case Hold(at):
                return lambda view: view.turn_total >= at
            case Mistakes(base, rate):
                chance = self.chance_to_hold(base)
                return lambda view: (1 - rate) * chance(view) + rate / 2
        raise not_for(self.game, policy)

    def players(self, *coins):
        def player(chance, coin):
            return lambda view: "hold" if coin.chance() < chance(view) else "roll"

        return tuple(map(player, self.chances, coins))
